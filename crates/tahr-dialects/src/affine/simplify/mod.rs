//! The folds and canonicalisation patterns.

pub(super) mod indexing;
pub(super) mod maps;
