//! The passes that know no dialect by name.

mod canonicalize;
mod cse;

pub use canonicalize::CANONICALIZE;
pub use cse::CSE;

use crate::PassDef;

/// Removes the `unrealized_conversion_cast`s that cancel out.
pub static RECONCILE_CASTS: PassDef =
    PassDef::new("reconcile-unrealized-casts", "Removes the casts that cancel out", |job| {
        crate::reconcile_casts(job.ir, job.root);
        Ok(())
    });

/// Every pass of this module.
pub static PASSES: &[&PassDef] = &[&CANONICALIZE, &CSE, &RECONCILE_CASTS];
