//! Exact sets and relations of integers, bounded by affine constraints: Presburger arithmetic, as in isl.
//!
//! A [`Conjunction`] is one system of constraints. A [`Relation`], or [`Set`], is a union of them. Both live in a
//! [`Space`] of domain, range and symbol variables, and may have local variables, which are existentially quantified
//! and give strides, `floordiv` and `mod`.
//!
//! - Answers are about integer points, never about a rational relaxation. The few operations that may approximate
//!   return an [`Estimate`].
//! - Numbers are [`Int`]s, which do not overflow.
//! - Whatever can take exponential time takes a [`Budget`], and gives [`OutOfBudget`] when that runs out.
//!
//! Which iterations of `for i in 0..N { A[2i] = A[i] }` read what an earlier one wrote?
//!
//! ```
//! use tahr_presburger::{Budget, Int, Optimum, Relation};
//!
//! let budget = &mut Budget::default();
//! let writes: Relation = "[N] -> { S[i] -> A[2i] : 0 <= i < N }".parse()?;
//! let reads: Relation = "[N] -> { S[i] -> A[i] : 0 <= i < N }".parse()?;
//! let flow = writes.then(&reads.inverse(), budget)?.intersect(&"{ [i] -> [j] : i < j }".parse()?, budget)?;
//!
//! assert!(flow.range().is_equal(&"[N] -> { S[j] : 2 <= j < N and j mod 2 = 0 }".parse()?, budget)?);
//! // The least distance. The columns are: the distance, N, the constant.
//! assert_eq!(flow.deltas().minimum([1, 0, 0], budget)?, Optimum::Finite(Int::ONE));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod bounds;
mod budget;
mod coalesce;
mod compose;
mod conjunction;
mod int;
mod lexicographic;
mod parametric;
mod project;
mod relation;
mod row;
mod simplify;
mod solve;
mod space;
mod subtract;
mod text;

pub use bounds::Bounds;
pub use budget::{Budget, Estimate, OutOfBudget};
pub use conjunction::{Conjunction, Division};
pub use int::Int;
pub use relation::{Relation, Set};
pub use solve::Optimum;
pub use space::{Space, VarKind};
pub use text::ParseError;
