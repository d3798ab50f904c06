//! The types that an operand or result may have.

use crate::{Type, TypeKind};

/// A set of types, with words for it.
#[derive(Clone, Copy)]
pub struct TypeConstraint(Kind);

#[derive(Clone, Copy)]
enum Kind {
    Test(&'static str, fn(Type) -> bool),
    Exact(fn() -> Type),
}

impl TypeConstraint {
    /// The types that pass `test`. `summary` completes "must be ...".
    pub const fn new(summary: &'static str, test: fn(Type) -> bool) -> Self {
        Self(Kind::Test(summary, test))
    }

    /// A single type, which the syntax then need not spell.
    pub const fn exact(ty: fn() -> Type) -> Self {
        Self(Kind::Exact(ty))
    }

    /// Whether `ty` is in the set.
    #[inline]
    pub fn accepts(&self, ty: Type) -> bool {
        match self.0 {
            Kind::Test(_, test) => test(ty),
            Kind::Exact(only) => ty == only(),
        }
    }

    /// The type, if there is a single one.
    pub fn only(&self) -> Option<Type> {
        if let Kind::Exact(only) = self.0 { Some(only()) } else { None }
    }
}

impl std::fmt::Display for TypeConstraint {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0 {
            Kind::Test(summary, _) => out.write_str(summary),
            Kind::Exact(only) => only().fmt(out),
        }
    }
}

/// The element of a vector or tensor, and any other type itself.
fn lane(ty: Type) -> Type {
    if ty.is_memref() { ty } else { ty.scalar() }
}

macro_rules! constraints {
    ($($name:ident = $summary:literal, $test:expr;)*) => {$(
        #[doc = concat!("Accepts ", $summary, ".")]
        pub const $name: TypeConstraint = TypeConstraint::new($summary, $test);
    )*};
}

constraints! {
    ANY = "any type", |_| true;
    INTEGER = "an integer", Type::is_integer;
    SIGNLESS = "a signless integer", Type::is_signless_integer;
    SIGNLESS_OR_INDEX = "a signless integer or an index", |ty| ty.is_signless_integer() || ty.is_index();
    FLOAT = "a float", Type::is_float;
    BOOL_LIKE = "i1, or a vector or tensor of i1", |ty| lane(ty) == Type::i1();
    SIGNLESS_LIKE = "a signless integer, or a vector or tensor of them", |ty| lane(ty).is_signless_integer();
    SIGNLESS_OR_INDEX_LIKE = "a signless integer or an index, or a vector or tensor of them",
        |ty| SIGNLESS_OR_INDEX.accepts(lane(ty));
    FLOAT_LIKE = "a float, or a vector or tensor of floats", |ty| lane(ty).is_float();
    VECTOR = "a vector", Type::is_vector;
    TENSOR = "a tensor", Type::is_tensor;
    MEMREF = "a ranked memref", |ty| ty.as_memref().is_some();
    ANY_MEMREF = "a memref", Type::is_memref;
    FUNCTION = "a function type", |ty| matches!(ty.kind(), TypeKind::Function(_));
}
