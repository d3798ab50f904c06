//! Properties: the attributes that an op's definition names, seen as Rust values.

use crate::{AffineMap, Attr, AttrKind, IntegerSet, Parser, Printer, Result, Type, TypeKind};

/// A Rust type in which a property is read and written. The op stores it as an attribute.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be a property, since it does not implement `Property`")]
pub trait Property: Sized {
    /// Its check and its syntax.
    const KIND: PropertyKind;

    /// The value, if the attribute is of the right kind.
    fn from_attr(attr: Attr) -> Option<Self>;

    /// The attribute that stands for the value.
    fn into_attr(self) -> Attr;
}

/// What the verifier, parser and printer need to know of a [`Property`] type.
#[derive(Clone, Copy)]
pub struct PropertyKind {
    pub(crate) summary: &'static str,
    pub(crate) accepts: fn(Attr) -> bool,
    pub(crate) parse: fn(&mut Parser) -> Result<Attr>,
    pub(crate) print: fn(&mut Printer, Attr),
}

impl PropertyKind {
    /// The kind of `T`, written in formats like any attribute. `summary` completes "must be ...".
    pub const fn of<T: Property>(summary: &'static str) -> Self {
        Self {
            summary,
            accepts: |attr| T::from_attr(attr).is_some(),
            parse: |p| p.attr(),
            print: |p, attr| p.attr(attr),
        }
    }

    /// The words that complete "must be ...".
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// The same with its own syntax in formats.
    pub const fn syntax(self, parse: fn(&mut Parser) -> Result<Attr>, print: fn(&mut Printer, Attr)) -> Self {
        Self { parse, print, ..self }
    }
}

/// Whether an op must have a property.
#[derive(Clone, Copy)]
pub enum Presence {
    /// `name: T`.
    Required,
    /// `name?: T`.
    Optional,
    /// `name: T = value`: the default is stored when the op is created.
    Filled(fn() -> Attr),
    /// `name?: T = value`: the default is what its absence means.
    Implied(fn() -> Attr),
}

/// A property of an op.
pub struct PropertyDef {
    /// Its name in the generic form.
    pub name: &'static str,
    /// Its check and its syntax.
    pub kind: &'static PropertyKind,
    /// Whether it must be there.
    pub presence: Presence,
    /// A further check, with words that complete "must be ...".
    pub constraint: Option<(&'static str, AttrTest)>,
}

type AttrTest = fn(Attr) -> bool;

impl PropertyDef {
    #[inline]
    pub(crate) fn filled(&self, given: Option<Attr>) -> Option<Attr> {
        match (given, self.presence) {
            (None, Presence::Filled(default)) => Some(default()),
            _ => given,
        }
    }

    /// Whether the property can have this value.
    pub fn accepts(&self, value: Attr) -> bool {
        (self.kind.accepts)(value) && self.constraint.is_none_or(|(_, accepts)| accepts(value))
    }

    /// Reads a value as an assembly format does.
    pub fn parse(&self, p: &mut Parser) -> Result<Attr> {
        (self.kind.parse)(p)
    }

    /// The value that it has where none is given.
    pub fn default(&self) -> Option<Attr> {
        if let Presence::Filled(default) | Presence::Implied(default) = self.presence { Some(default()) } else { None }
    }

    /// `value`, unless it is the default, which custom forms leave out.
    pub fn unless_default(&self, value: Option<Attr>) -> Option<Attr> {
        value.filter(|&value| Some(value) != self.default())
    }
}

/// What the getters of typed views come down to, for a property that is required or has a default.
#[doc(hidden)]
#[inline]
pub fn read_property<T: Property>(op: crate::Op, ir: &crate::Ir, slot: usize) -> T {
    let attr = op.properties(ir)[slot].or_else(|| op.def(ir).properties[slot].default());
    attr.and_then(T::from_attr).expect("an op that verifies has its properties")
}

macro_rules! properties {
    ($($ty:ty: $summary:literal, $from:expr, $into:expr $(, $parse:expr, $print:expr)?;)*) => {$(
        impl Property for $ty {
            const KIND: PropertyKind = PropertyKind::of::<Self>($summary)$(.syntax($parse, $print))?;

            #[inline]
            fn from_attr(attr: Attr) -> Option<Self> {
                let from: fn(Attr) -> Option<Self> = $from;
                from(attr)
            }

            fn into_attr(self) -> Attr {
                let into: fn(Self) -> Attr = $into;
                into(self)
            }
        }
    )*};
}

fn integer_of(attr: Attr, ty: Type) -> Option<i64> {
    attr.as_i64().filter(|_| attr.ty() == Some(ty))
}

fn print_bare(p: &mut Printer, attr: Attr) {
    p.attr_without_type(attr);
}

properties! {
    Attr: "an attribute", Some, |attr| attr;
    (): "a unit attribute", |attr| matches!(attr.kind(), AttrKind::Unit).then_some(()), |()| Attr::unit();
    bool: "true or false", Attr::as_bool, Attr::bool;
    i32: "an i32", |attr| integer_of(attr, Type::i32())?.try_into().ok(), |value| Attr::integer(Type::i32(), value),
        |p| p.attr_of_type(Type::i32()), print_bare;
    i64: "an i64", |attr| integer_of(attr, Type::i64()), |value| Attr::integer(Type::i64(), value),
        |p| p.attr_of_type(Type::i64()), print_bare;
    isize: "an index", |attr| integer_of(attr, Type::index())?.try_into().ok(), |value| Attr::index(value as i64),
        |p| p.attr_of_type(Type::index()), print_bare;
    f64: "an f64", |attr| attr.as_float().filter(|_| attr.ty() == Some(Type::f64())).map(|value| value.to_f64()),
        |value| Attr::float(Type::f64(), value), |p| p.attr_of_type(Type::f64()), print_bare;
    &'static str: "a string", Attr::as_str, Attr::string, |p| p.string().map(Attr::string), print_bare;
    &'static [u8]: "a string", Attr::as_bytes, Attr::string, |p| p.string().map(Attr::string), print_bare;
    Type: "a type", Attr::as_type, Attr::from;
    &'static crate::FunctionType: "a function type", |attr| attr.as_type()?.as_function(),
        |function| Type::new(TypeKind::Function(function.clone())).into();
    &'static [Attr]: "a list of attributes", Attr::as_array, |elements| Attr::array(elements.iter().copied());
    &'static AffineMap: "an affine map", Attr::as_affine_map, |map| map.clone().into();
    &'static IntegerSet: "an integer set", Attr::as_integer_set, |set| set.clone().into();
}

/// Property types for the attributes that have no plain Rust type of their own.
pub mod wrappers {
    use std::borrow::Cow;
    use std::ops::Deref;

    use super::{Attr, AttrKind, Parser, Printer, Property, PropertyKind, Result, Type};
    use crate::{TokenKind, intern};

    /// `@name`, a reference to a symbol of the nearest table.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct FlatSymbol(pub &'static str);

    /// A string that names a symbol and is written `@name` in formats: the type of `sym_name`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct SymbolName(pub &'static str);

    impl From<&str> for FlatSymbol {
        fn from(name: &str) -> Self {
            Self(intern(name))
        }
    }

    impl From<&str> for SymbolName {
        fn from(name: &str) -> Self {
            Self(intern(name))
        }
    }

    macro_rules! integer_lists {
        ($($(#[$doc:meta])* $name:ident,)*) => {$(
            $(#[$doc])*
            #[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
            pub struct $name(Cow<'static, [i64]>);

            impl Deref for $name {
                type Target = [i64];

                fn deref(&self) -> &[i64] {
                    &self.0
                }
            }

            impl<T: Into<Vec<i64>>> From<T> for $name {
                fn from(values: T) -> Self {
                    Self(values.into().into())
                }
            }
        )*};
    }

    integer_lists! {
        /// `array<i64: 1, 2>`, written `[1, 2]` in formats.
        DenseI64,
        /// `array<i32: 1, 2>`, written `[1, 2]` in formats.
        DenseI32,
        /// `[1, 2]`: a list of `i64` attributes.
        I64List,
    }

    fn parse_dense(p: &mut Parser, element: Type) -> Result<Attr> {
        if p.at("array") || p.peek().kind == TokenKind::Hash {
            return p.attr();
        }
        let values = p.list("[", "]", |p| p.dense_array_element(element))?;
        Ok(Attr::dense_array(element, values))
    }

    fn print_dense(p: &mut Printer, attr: Attr) {
        if let AttrKind::DenseArray(_, values) = attr.kind() {
            p.list("[", "]", values, |p, value| p.integer(*value));
        }
    }

    properties! {
        FlatSymbol: "a symbol reference with no nested name",
            |attr| if let [name] = attr.as_symbol()? { Some(Self(name)) } else { None }, |name| Attr::symbol(name.0);
        SymbolName: "a string", |attr| attr.as_str().map(Self), |name| Attr::string(name.0),
            |p| p.symbol_name().map(Attr::string), |p, attr| p.symbol_name(attr.as_str().unwrap_or_default());
        DenseI64: "an array<i64>", |attr| Some(Self(attr.as_dense_array(Type::i64())?.into())),
            |values| Attr::dense_array(Type::i64(), values.iter().copied()), |p| parse_dense(p, Type::i64()), print_dense;
        DenseI32: "an array<i32>", |attr| Some(Self(attr.as_dense_array(Type::i32())?.into())),
            |values| Attr::dense_array(Type::i32(), values.iter().copied()), |p| parse_dense(p, Type::i32()), print_dense;
        I64List: "a list of i64",
            |attr| attr.as_array()?.iter().map(|&element| i64::from_attr(element)).collect::<Option<_>>().map(Self),
            |values| Attr::array(values.iter().map(|value| value.into_attr()));
    }
}
