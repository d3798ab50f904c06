//! Exact sets and relations of integers.
#![forbid(unsafe_code)]

mod budget;
mod conjunction;
mod int;
mod project;
mod row;
mod simplify;
mod solve;
mod space;
mod text;

pub use budget::{Budget, Estimate, OutOfBudget};
pub use conjunction::{Conjunction, Division};
pub use int::Int;
pub use solve::Optimum;
pub use space::{Space, VarKind};
