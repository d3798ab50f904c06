//! Types: interned, immutable, and compared in one instruction.

use std::sync::LazyLock;

use crate::custom::{Custom, CustomValue};
use crate::intern::{Interner, compare_by_address};
use crate::{Attr, FloatKind, MemRefType, TensorType, VectorType};

/// The type of a value. Equal types are the same handle.
///
/// ```
/// use tahr_ir::Type;
/// let row = Type::vector(&[4], Type::f32());
/// assert_eq!(row.with_scalar(Type::i1()).to_string(), "vector<4xi1>");
/// ```
#[derive(Clone, Copy)]
pub struct Type(&'static TypeKind);
compare_by_address!(Type);

/// What a [`Type`] is made of.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// `i32`, `si8`, `ui64`: the width in bits and the signedness.
    Integer(u32, Signedness),
    /// `index`, an integer of 64 bits on every target.
    Index,
    /// `f32` and the other float formats.
    Float(FloatKind),
    /// `none`.
    None,
    /// `complex<f32>`.
    Complex(Type),
    /// `tuple<i32, f32>`.
    Tuple(Vec<Type>),
    /// `(i32) -> f32`.
    Function(FunctionType),
    /// `vector<4xf32>`.
    Vector(VectorType),
    /// `tensor<?x4xf32>`.
    Tensor(TensorType),
    /// `tensor<*xf32>`.
    UnrankedTensor(Type),
    /// `memref<?x4xf32>`.
    MemRef(MemRefType),
    /// `memref<*xf32>`: the element type and the memory space.
    UnrankedMemRef(Type, Option<Attr>),
    /// A type of an unregistered dialect: the dialect's name and the text after it.
    Opaque(&'static str, &'static str),
    /// A type that a dialect defines; see [`Type::downcast`].
    Custom(CustomValue),
}

/// Whether an integer type says how to read its top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`.
    Signed,
    /// `ui32`.
    Unsigned,
}

/// A function's signature.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    /// The argument types.
    pub inputs: Vec<Type>,
    /// The result types.
    pub results: Vec<Type>,
}

macro_rules! common_types {
    ($($name:ident = $kind:expr,)*) => {$(
        #[doc = concat!("`", stringify!($name), "`.")]
        pub fn $name() -> Self {
            static TYPE: LazyLock<Type> = LazyLock::new(|| Type::new($kind));
            *TYPE
        }
    )*};
}

impl Type {
    /// Interns a type.
    pub fn new(kind: TypeKind) -> Self {
        static TYPES: Interner<TypeKind> = Interner::new();
        Self(TYPES.intern(kind))
    }

    common_types! {
        i1 = TypeKind::Integer(1, Signedness::Signless),
        i8 = TypeKind::Integer(8, Signedness::Signless),
        i16 = TypeKind::Integer(16, Signedness::Signless),
        i32 = TypeKind::Integer(32, Signedness::Signless),
        i64 = TypeKind::Integer(64, Signedness::Signless),
        index = TypeKind::Index,
        f16 = TypeKind::Float(FloatKind::F16),
        bf16 = TypeKind::Float(FloatKind::BF16),
        f32 = TypeKind::Float(FloatKind::F32),
        f64 = TypeKind::Float(FloatKind::F64),
        none = TypeKind::None,
    }

    /// The signless integer type of a width.
    pub fn integer(width: u32) -> Self {
        Self::new(TypeKind::Integer(width, Signedness::Signless))
    }

    /// The type of a float format.
    pub fn float(kind: FloatKind) -> Self {
        Self::new(TypeKind::Float(kind))
    }

    /// A function type.
    pub fn function(inputs: &[Type], results: &[Type]) -> Self {
        Self::new(TypeKind::Function(FunctionType { inputs: inputs.to_vec(), results: results.to_vec() }))
    }

    /// Interns a dialect's own type.
    pub fn custom(value: impl Custom) -> Self {
        Self::new(TypeKind::Custom(CustomValue::new(value)))
    }

    /// The parts of the type.
    pub fn kind(self) -> &'static TypeKind {
        self.0
    }

    /// The dialect's own type `T`, if this is one.
    pub fn downcast<T: Custom>(self) -> Option<&'static T> {
        if let TypeKind::Custom(value) = self.0 { value.downcast() } else { None }
    }

    /// The signature, if this is a function type.
    pub fn as_function(self) -> Option<&'static FunctionType> {
        if let TypeKind::Function(function) = self.0 { Some(function) } else { None }
    }

    /// The format, if this is a float type.
    pub fn as_float(self) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = self.0 { Some(*kind) } else { None }
    }

    /// Whether this is a float type.
    pub fn is_float(self) -> bool {
        self.as_float().is_some()
    }

    /// Whether this is `index`.
    pub fn is_index(self) -> bool {
        matches!(self.0, TypeKind::Index)
    }

    /// The signedness, if this is an integer type other than `index`.
    pub fn signedness(self) -> Option<Signedness> {
        if let TypeKind::Integer(_, signedness) = self.0 { Some(*signedness) } else { None }
    }

    /// Whether this is an integer type of any signedness, `index` aside.
    pub fn is_integer(self) -> bool {
        self.signedness().is_some()
    }

    /// Whether this is `i1`, `i32` or the like.
    pub fn is_signless_integer(self) -> bool {
        self.signedness() == Some(Signedness::Signless)
    }

    /// Whether this is an integer type or `index`.
    pub fn is_integer_or_index(self) -> bool {
        self.is_integer() || self.is_index()
    }

    /// The number of bits of an integer, `index` or float type.
    pub fn width(self) -> Option<u32> {
        match self.0 {
            TypeKind::Integer(width, _) => Some(*width),
            TypeKind::Index => Some(64),
            TypeKind::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }
}
