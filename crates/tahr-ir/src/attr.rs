//! Attributes: interned compile-time values.

use dashu_int::IBig;

use crate::custom::{Custom, CustomValue};
use crate::intern::{Interner, compare_by_address};
use crate::{AffineMap, Dense, Float, Int, IntegerSet, Location, StridedLayout, Type, intern};

/// A compile-time value. Equal attributes are the same handle.
///
/// ```
/// use tahr_ir::{Attr, Type};
/// let limit = Attr::integer(Type::i32(), 7);
/// assert_eq!((limit.as_i64(), limit.to_string()), (Some(7), "7 : i32".into()));
/// ```
#[derive(Clone, Copy)]
pub struct Attr(&'static AttrKind);
compare_by_address!(Attr);

/// An entry of a dictionary.
pub type NamedAttr = (&'static str, Attr);

/// What an [`Attr`] is made of.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttrKind {
    /// `unit`, which says something by being there.
    Unit,
    /// `7 : i32`, or `true`.
    Integer(Int, Type),
    /// `1.5 : f32`.
    Float(Float, Type),
    /// `"text"`: any bytes, and rarely a type.
    String(Vec<u8>, Option<Type>),
    /// A type used as an attribute.
    Type(Type),
    /// `[1, "two"]`.
    Array(Vec<Attr>),
    /// `{a = 1, b}`, sorted by name.
    Dictionary(Vec<NamedAttr>),
    /// `@outer::@inner`; never empty.
    Symbol(Vec<&'static str>),
    /// `affine_map<...>`.
    AffineMap(AffineMap),
    /// `affine_set<...>`.
    IntegerSet(IntegerSet),
    /// `strided<[4, 1], offset: ?>`.
    Strided(StridedLayout),
    /// `array<i32: 1, 2>`: the element type, and the integers' values or the floats' bits.
    DenseArray(Type, Vec<i64>),
    /// `dense<[1, 2]> : tensor<2xi32>`.
    Dense(Dense),
    /// `dense<["a", "b"]> : T`; a single string stands for all.
    DenseStrings(Vec<Vec<u8>>, Type),
    /// `dense_resource<key> : T`, whose bytes are in [`Module::resources`](crate::Module::resources).
    DenseResource(&'static str, Type),
    /// `sparse<indices, values> : T`; the first two are dense attributes.
    Sparse(Attr, Attr, Type),
    /// `distinct[0]<...>`: a number that no other has, and the attribute inside.
    Distinct(u64, Attr),
    /// `loc(...)`.
    Location(Location),
    /// An attribute of an unregistered dialect: the dialect's name, the text after it, and rarely a type.
    Opaque(&'static str, &'static str, Option<Type>),
    /// An attribute that a dialect defines; see [`Attr::downcast`].
    Custom(CustomValue),
}

impl Attr {
    /// Interns an attribute.
    pub fn new(kind: AttrKind) -> Self {
        static ATTRIBUTES: Interner<AttrKind> = Interner::new();
        Self(ATTRIBUTES.intern(kind))
    }

    /// `unit`.
    pub fn unit() -> Self {
        Self::new(AttrKind::Unit)
    }

    /// `value` wrapped to an integer or `index` type, or a splat of it if `ty` is a vector or tensor of such.
    ///
    /// # Panics
    /// If `ty` is none of these.
    pub fn integer(ty: Type, value: impl Into<IBig>) -> Self {
        let scalar = ty.scalar();
        let width = scalar.width().filter(|_| !scalar.is_float()).expect("an integer attribute needs an integer type");
        Self::new(AttrKind::Integer(Int::new(width, value), scalar)).splat_to(ty)
    }

    /// `value` rounded to a float type, or a splat of it if `ty` is a vector or tensor of floats.
    ///
    /// # Panics
    /// If `ty` is none of these.
    pub fn float(ty: Type, value: f64) -> Self {
        let kind = ty.scalar().as_float().expect("a float attribute needs a float type");
        Self::from(Float::from_f64(kind, value)).splat_to(ty)
    }

    /// The zero of an integer, `index` or float type, or of a vector or tensor of such.
    pub fn zero(ty: Type) -> Option<Self> {
        match ty.scalar() {
            _ if ty.is_memref() => None,
            scalar if scalar.is_float() => Some(Self::float(ty, 0.0)),
            scalar => scalar.is_integer_or_index().then(|| Self::integer(ty, 0)),
        }
    }

    /// `true` or `false`.
    pub fn bool(value: bool) -> Self {
        Self::integer(Type::i1(), u8::from(value))
    }

    /// An integer of type `index`.
    pub fn index(value: i64) -> Self {
        Self::integer(Type::index(), value)
    }

    /// A string.
    pub fn string(bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(AttrKind::String(bytes.into(), None))
    }

    /// `@name`.
    pub fn symbol(name: &str) -> Self {
        Self::new(AttrKind::Symbol(vec![intern(name)]))
    }

    /// A list of attributes.
    pub fn array(elements: impl IntoIterator<Item = Attr>) -> Self {
        Self::new(AttrKind::Array(elements.into_iter().collect()))
    }

    /// A dictionary. Of entries with the same name, the first is kept.
    pub fn dictionary(entries: impl IntoIterator<Item = NamedAttr>) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_key(|entry| entry.0);
        entries.dedup_by_key(|entry| entry.0);
        Self::new(AttrKind::Dictionary(entries))
    }

    /// `array<T: ...>` for an integer type `T`.
    pub fn dense_array(element: Type, values: impl IntoIterator<Item = i64>) -> Self {
        Self::new(AttrKind::DenseArray(element, values.into_iter().collect()))
    }

    /// Interns a dialect's own attribute.
    pub fn custom(value: impl Custom) -> Self {
        Self::new(AttrKind::Custom(CustomValue::new(value)))
    }

    /// This number in every element if `ty` is a shaped type, else the number itself.
    pub fn splat_to(self, ty: Type) -> Self {
        if ty.element().is_some() { Dense::new(ty, [self]).into() } else { self }
    }

    /// The parts of the attribute.
    pub fn kind(self) -> &'static AttrKind {
        self.0
    }

    /// The type of the value that the attribute stands for, if it has one.
    pub fn ty(self) -> Option<Type> {
        match self.0 {
            AttrKind::Integer(_, ty)
            | AttrKind::Float(_, ty)
            | AttrKind::DenseStrings(_, ty)
            | AttrKind::DenseResource(_, ty)
            | AttrKind::Sparse(_, _, ty) => Some(*ty),
            AttrKind::String(_, ty) | AttrKind::Opaque(_, _, ty) => Some(ty.unwrap_or_else(Type::none)),
            AttrKind::Dense(dense) => Some(dense.ty()),
            _ => None,
        }
    }

    /// The dialect's own attribute `T`, if this is one.
    pub fn downcast<T: Custom>(self) -> Option<&'static T> {
        if let AttrKind::Custom(value) = self.0 { value.downcast() } else { None }
    }

    /// The bits, if this is an integer.
    pub fn as_int(self) -> Option<&'static Int> {
        if let AttrKind::Integer(value, _) = self.0 { Some(value) } else { None }
    }

    /// The signed value, if this is an integer that fits. `true` is -1.
    pub fn as_i64(self) -> Option<i64> {
        self.as_int()?.to_i64()
    }

    /// The truth value, if this is an integer of one bit.
    pub fn as_bool(self) -> Option<bool> {
        self.as_int().filter(|value| value.width() == 1).map(Int::is_one)
    }

    /// The value, if this is a float.
    pub fn as_float(self) -> Option<Float> {
        if let AttrKind::Float(value, _) = self.0 { Some(*value) } else { None }
    }

    /// The bytes, if this is a string.
    pub fn as_bytes(self) -> Option<&'static [u8]> {
        if let AttrKind::String(bytes, _) = self.0 { Some(bytes) } else { None }
    }

    /// The text, if this is a string in UTF-8.
    pub fn as_str(self) -> Option<&'static str> {
        str::from_utf8(self.as_bytes()?).ok()
    }

    /// The type, if this attribute is one.
    pub fn as_type(self) -> Option<Type> {
        if let AttrKind::Type(ty) = self.0 { Some(*ty) } else { None }
    }

    /// The elements, if this is a list of attributes.
    pub fn as_array(self) -> Option<&'static [Attr]> {
        if let AttrKind::Array(elements) = self.0 { Some(elements) } else { None }
    }

    /// The entries in order of name, if this is a dictionary.
    pub fn as_dictionary(self) -> Option<&'static [NamedAttr]> {
        if let AttrKind::Dictionary(entries) = self.0 { Some(entries) } else { None }
    }

    /// The entry `name`, if this is a dictionary that has it.
    pub fn get(self, name: &str) -> Option<Attr> {
        let entries = self.as_dictionary()?;
        entries.binary_search_by_key(&name, |entry| entry.0).ok().map(|index| entries[index].1)
    }

    /// The names from the outermost in, if this is a symbol reference.
    pub fn as_symbol(self) -> Option<&'static [&'static str]> {
        if let AttrKind::Symbol(path) = self.0 { Some(path) } else { None }
    }

    /// The map, if this is one.
    pub fn as_affine_map(self) -> Option<&'static AffineMap> {
        if let AttrKind::AffineMap(map) = self.0 { Some(map) } else { None }
    }

    /// The set, if this is one.
    pub fn as_integer_set(self) -> Option<&'static IntegerSet> {
        if let AttrKind::IntegerSet(set) = self.0 { Some(set) } else { None }
    }

    /// The values, if this is an `array<T: ...>` of the given element type.
    pub fn as_dense_array(self, element: Type) -> Option<&'static [i64]> {
        match self.0 {
            AttrKind::DenseArray(ty, values) if *ty == element => Some(values),
            _ => None,
        }
    }

    /// The elements, if this is `dense<...>` of numbers.
    pub fn as_dense(&self) -> Option<&Dense> {
        if let AttrKind::Dense(dense) = self.0 { Some(dense) } else { None }
    }

    /// This integer or float, or the one that fills this splat.
    pub fn uniform(self) -> Option<Attr> {
        match self.0 {
            AttrKind::Integer(..) | AttrKind::Float(..) => Some(self),
            AttrKind::Dense(dense) if dense.is_splat() => Some(dense.get(0)),
            _ => None,
        }
    }
}

macro_rules! attr_from {
    ($($source:ty => $kind:expr,)*) => {$(
        impl From<$source> for Attr {
            fn from(value: $source) -> Self {
                Self::new($kind(value))
            }
        }
    )*};
}

attr_from! {
    Type => AttrKind::Type,
    AffineMap => AttrKind::AffineMap,
    IntegerSet => AttrKind::IntegerSet,
    StridedLayout => AttrKind::Strided,
    Dense => AttrKind::Dense,
    Location => AttrKind::Location,
}

impl From<Float> for Attr {
    fn from(value: Float) -> Self {
        Self::new(AttrKind::Float(value, Type::float(value.kind())))
    }
}
