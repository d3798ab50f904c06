//! The integers and floats that attributes hold.

mod decimal;
mod float;
mod int;

pub use float::{Float, FloatKind};
pub use int::Int;
