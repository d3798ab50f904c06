//! The parameters of the types and attributes that [`ops!`](crate::ops) declares.

use crate::{Attr, Parser, Printer, Result, Type, intern};

/// A Rust type that can be a parameter of a declared type or attribute. It must also be `Clone`, `Debug`, `Eq` and `Hash`.
///
/// Integers, `bool`, `&'static str`, [`Type`], [`Attr`], the enums of [`enum_property!`](crate::enum_property) and a `Vec`
/// of any of them, which is written `[a, b]`, are parameters. A float is held as an [`Attr`].
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be a parameter, since it does not implement `Parameter`")]
pub trait Parameter: Sized {
    /// Reads a value.
    fn parse_parameter(p: &mut Parser) -> Result<Self>;

    /// Writes it so that it reads back.
    fn print_parameter(&self, p: &mut Printer);
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Parameter for $ty {
            fn parse_parameter(p: &mut Parser) -> Result<Self> {
                p.integer()
            }

            fn print_parameter(&self, p: &mut Printer) {
                write!(p, "{self}");
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl Parameter for bool {
    fn parse_parameter(p: &mut Parser) -> Result<Self> {
        crate::def::parse_case(p, &["false", "true"]).map(|case| case == 1)
    }

    fn print_parameter(&self, p: &mut Printer) {
        write!(p, "{self}");
    }
}

impl Parameter for &'static str {
    fn parse_parameter(p: &mut Parser) -> Result<Self> {
        let place = p.location();
        let text = String::from_utf8(p.string()?);
        text.map(|text| intern(&text)).map_err(|_| crate::Diagnostic::error(place, "this string must be UTF-8"))
    }

    fn print_parameter(&self, p: &mut Printer) {
        p.string(self.as_bytes());
    }
}

impl Parameter for Type {
    fn parse_parameter(p: &mut Parser) -> Result<Self> {
        p.ty()
    }

    fn print_parameter(&self, p: &mut Printer) {
        p.ty(*self);
    }
}

impl Parameter for Attr {
    fn parse_parameter(p: &mut Parser) -> Result<Self> {
        p.attr()
    }

    fn print_parameter(&self, p: &mut Printer) {
        p.attr(*self);
    }
}

impl<T: Parameter> Parameter for Vec<T> {
    fn parse_parameter(p: &mut Parser) -> Result<Self> {
        p.list("[", "]", T::parse_parameter)
    }

    fn print_parameter(&self, p: &mut Printer) {
        p.list("[", "]", self, |p, item| item.print_parameter(p));
    }
}
