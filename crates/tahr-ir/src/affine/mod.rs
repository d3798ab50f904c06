//! Affine expressions, maps and sets: the builtin way to describe loop bounds, subscripts and layouts.

mod algebra;
mod expr;
mod map;

pub use expr::{AffineBinary, AffineExpr, AffineKind};
pub use map::{AffineMap, Constraint, IntegerSet};
