//! The conversions to the llvm dialect, and what they share.

pub mod descriptor;
pub mod offsets;
pub mod types;
