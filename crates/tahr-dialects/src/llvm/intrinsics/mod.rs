//! The ops named `llvm.intr.*`, which LLVM IR writes as calls.

pub(super) mod float;
pub(super) mod integer;
pub(super) mod notes;
pub(super) mod predicated;
pub(super) mod rare;
pub(super) mod system;
pub(super) mod vector;
