//! Improves what Cranelift's optimiser leaves.

pub(crate) fn tune(_context: &mut cranelift_codegen::Context) {}
