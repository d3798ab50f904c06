//! The ops named `llvm.intr.*`, which LLVM IR writes as calls.

pub(super) mod float;
pub(super) mod integer;
pub(super) mod system;
pub(super) mod vector;
