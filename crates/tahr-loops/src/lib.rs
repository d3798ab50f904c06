//! Loop optimisations.
#![forbid(unsafe_code)]

use tahr_rewrite::PassDef;

/// Every pass of this crate.
pub static PASSES: &[&PassDef] = &[];
