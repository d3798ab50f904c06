//! Arithmetic on integers and floats, and on vectors and tensors of them.

mod attributes;
mod casts;
mod compare;
mod constant;
mod floats;
mod integers;
mod reduction;

pub use attributes::{FastMath, FloatPredicate, IntPredicate, Overflow, RoundingMode};
pub use casts::{
    Bitcast, ExtF, ExtSI, ExtUI, FPToSI, FPToUI, IndexCast, IndexCastUI, SIToFP, ScalingExtF, ScalingTruncF, TruncF,
    TruncI, UIToFP,
};
pub use compare::{CmpF, CmpI, Select};
pub use constant::{Constant, boolean, constant, float, index, integer, materialize_constant};
pub use floats::{AddF, DivF, MaxNumF, MaximumF, MinNumF, MinimumF, MulF, NegF, RemF, SubF};
pub use integers::{
    AddI, AddUIExtended, AndI, CeilDivSI, CeilDivUI, DivSI, DivUI, FloorDivSI, MaxSI, MaxUI, MinSI, MinUI, MulI,
    MulSIExtended, MulUIExtended, OrI, RemSI, RemUI, ShLI, ShRSI, ShRUI, SubI, XOrI,
};
pub(crate) use integers::{SIGNED_DIVISION, UNSIGNED_DIVISION};
pub use reduction::AtomicRmwKind;
use tahr_ir::{CustomDef, DialectDef, Type};

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("arith")
    .ops(&[constant::OPS, integers::OPS, floats::OPS, casts::OPS, compare::OPS])
    .attributes(&[CustomDef::attr::<FastMath>(), CustomDef::attr::<Overflow>()])
    .materialize_constant(materialize_constant);

/// `i1` in the shape of `ty`, as a type rule.
pub(crate) fn mask_of(ty: Type) -> Option<Type> {
    Some(if ty.is_vector() || ty.is_tensor() { ty.with_scalar(Type::i1()) } else { Type::i1() })
}
