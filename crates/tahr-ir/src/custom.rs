//! Types and attributes that dialects define.

use std::any::Any;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use crate::{Attr, AttrKind, Interfaces, Parser, Printer, Result, Type, TypeKind, interfaces};

/// The contents of a dialect's own type or attribute. List it in the dialect's `types` or `attributes`.
/// [`ops!`](crate::ops) writes this for a type or attribute whose syntax is a list of parameters.
///
/// ```
/// use tahr_ir::{Custom, Parser, Printer, Result, Type};
///
/// #[derive(Debug, PartialEq, Eq, Hash)]
/// struct Poly(u32);
///
/// impl Custom for Poly {
///     const NAME: &str = "toy.poly";
///     fn parse(p: &mut Parser) -> Result<Self> {
///         p.between("<", ">", Parser::integer).map(Poly)
///     }
///     fn print(&self, p: &mut Printer) {
///         write!(p, "<{}>", self.0);
///     }
/// }
///
/// assert_eq!(Type::custom(Poly(3)).to_string(), "!toy.poly<3>");
/// ```
pub trait Custom: Any + Debug + Eq + Hash + Send + Sync {
    /// `dialect.mnemonic`.
    const NAME: &'static str;
    /// What the dialect's reference says of it.
    const DOC: &'static str = "";
    /// The [interfaces] that it implements.
    const INTERFACES: Interfaces = &[];

    /// Reads what follows the mnemonic.
    fn parse(p: &mut Parser) -> Result<Self>
    where
        Self: Sized;

    /// Writes what follows the mnemonic.
    fn print(&self, p: &mut Printer);

    /// For an attribute, the name under which the printer hoists it to the top of the file.
    fn alias(&self) -> Option<&'static str> {
        None
    }

    /// For a type, whether it may be the element of a vector or a memref.
    fn is_element(&self) -> bool {
        false
    }
}

/// [`Custom`] in a form that can stand behind a pointer.
pub(crate) trait Erased: Any + Debug + Send + Sync {
    fn name(&self) -> &'static str;
    fn interfaces(&self) -> Interfaces;
    fn print(&self, p: &mut Printer);
    fn alias(&self) -> Option<&'static str>;
    fn is_element(&self) -> bool;
    fn equals(&self, other: &dyn Any) -> bool;
    fn hash_into(&self, state: &mut dyn Hasher);
}

impl<T: Custom> Erased for T {
    fn name(&self) -> &'static str {
        T::NAME
    }

    fn interfaces(&self) -> Interfaces {
        T::INTERFACES
    }

    fn print(&self, p: &mut Printer) {
        Custom::print(self, p);
    }

    fn alias(&self) -> Option<&'static str> {
        Custom::alias(self)
    }

    fn is_element(&self) -> bool {
        Custom::is_element(self)
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn hash_into(&self, mut state: &mut dyn Hasher) {
        (T::NAME, self).hash(&mut state);
    }
}

/// Some dialect's [`Custom`] value, inside a type or an attribute.
#[derive(Debug)]
pub struct CustomValue(pub(crate) Box<dyn Erased>);

impl CustomValue {
    pub(crate) fn new(value: impl Custom) -> Self {
        Self(Box::new(value))
    }

    /// `dialect.mnemonic`.
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    pub(crate) fn downcast<T: Custom>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

impl Type {
    /// The interface `I` of a dialect's type, if it has that.
    pub fn interface<I: Any>(self) -> Option<&'static I> {
        if let TypeKind::Custom(value) = self.kind() { interfaces::find(value.0.interfaces()) } else { None }
    }
}

impl Attr {
    /// The interface `I` of a dialect's attribute, if it has that.
    pub fn interface<I: Any>(self) -> Option<&'static I> {
        if let AttrKind::Custom(value) = self.kind() { interfaces::find(value.0.interfaces()) } else { None }
    }
}

impl PartialEq for CustomValue {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(&*other.0)
    }
}

impl Eq for CustomValue {}

impl Hash for CustomValue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash_into(state);
    }
}

/// How the parser finds and reads one of a dialect's types (`H` is [`Type`]) or attributes (`H` is [`Attr`]).
#[derive(Clone, Copy)]
pub struct CustomDef<H> {
    pub(crate) name: &'static str,
    doc: &'static str,
    pub(crate) parse: fn(&mut Parser) -> Result<H>,
}

impl<H> CustomDef<H> {
    /// An entry whose parser may give any type or attribute. `name` is `dialect.mnemonic`.
    pub const fn new(name: &'static str, parse: fn(&mut Parser) -> Result<H>) -> Self {
        Self { name, doc: "", parse }
    }

    /// `dialect.mnemonic`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What the dialect's reference says of it.
    pub fn doc(&self) -> &'static str {
        self.doc
    }
}

impl CustomDef<Type> {
    /// The entry for the type `T`.
    pub const fn ty<T: Custom>() -> Self {
        Self { doc: T::DOC, ..Self::new(T::NAME, |p| T::parse(p).map(Type::custom)) }
    }
}

impl CustomDef<Attr> {
    /// The entry for the attribute `T`.
    pub const fn attr<T: Custom>() -> Self {
        Self { doc: T::DOC, ..Self::new(T::NAME, |p| T::parse(p).map(Attr::custom)) }
    }
}
