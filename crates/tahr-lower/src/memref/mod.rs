//! Passes that rewrite memref ops into simpler ones.

pub(crate) mod aliases;
pub(crate) mod expand;
pub(crate) mod geometry;
pub(crate) mod metadata;
