//! Arithmetic on integers and floats, and on vectors and tensors of them.

mod algebra;
mod attributes;
mod cast_folds;
mod casts;
mod compare;
mod constant;
pub(crate) mod elements;
pub(crate) mod evaluate;
pub(crate) mod float_folds;
mod floats;
mod integer_folds;
mod integer_patterns;
mod integers;
mod reduction;
mod select;

pub use attributes::{FastMath, FloatPredicate, IntPredicate, Overflow, RoundingMode};
pub use casts::{
    Bitcast, ExtF, ExtSI, ExtUI, FPToSI, FPToUI, IndexCast, IndexCastUI, SIToFP, ScalingExtF, ScalingTruncF, TruncF,
    TruncI, UIToFP,
};
pub use compare::{CmpF, CmpI};
pub use constant::{Constant, boolean, constant, float, index, integer, materialize_constant};
pub use floats::{AddF, DivF, MaxNumF, MaximumF, MinNumF, MinimumF, MulF, NegF, RemF, SubF};
pub use integers::{
    AddI, AddUIExtended, AndI, CeilDivSI, CeilDivUI, DivSI, DivUI, FloorDivSI, MaxSI, MaxUI, MinSI, MinUI, MulI,
    MulSIExtended, MulUIExtended, OrI, RemSI, RemUI, ShLI, ShRSI, ShRUI, SubI, XOrI,
};
pub(crate) use integers::{SIGNED_DIVISION, UNSIGNED_DIVISION};
pub use reduction::AtomicRmwKind;
pub use select::Select;
use tahr_ir::{CustomDef, DialectDef, Type};

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("arith")
    .summary("Arithmetic, comparisons and casts of integers and floats.")
    .ops(&[constant::OPS, integers::OPS, floats::OPS, casts::OPS, compare::OPS, select::OPS])
    .attributes(&[CustomDef::attr::<FastMath>(), CustomDef::attr::<Overflow>()])
    .materialize_constant(materialize_constant)
    .algebra(algebra::ALGEBRA);

/// `i1` in the shape of `ty`, as a type rule.
pub(crate) fn mask_of(ty: Type) -> Option<Type> {
    Some(if ty.is_vector() || ty.is_tensor() { ty.with_scalar(Type::i1()) } else { Type::i1() })
}
