//! The passes that know no dialect by name.

mod canonicalize;
mod cse;
mod inline;
mod licm;
mod mem2reg;
mod sccp;
mod scopes;
mod strip_locations;
mod symbol_dce;

pub use canonicalize::CANONICALIZE;
pub use cse::CSE;
pub use inline::INLINE;
pub use licm::LICM;
pub use mem2reg::MEM2REG;
pub use sccp::SCCP;
pub use strip_locations::STRIP_DEBUGINFO;
pub use symbol_dce::SYMBOL_DCE;

use crate::PassDef;
use crate::saturate::SATURATE;

/// Removes the `unrealized_conversion_cast`s that cancel out.
pub static RECONCILE_CASTS: PassDef =
    PassDef::new("reconcile-unrealized-casts", "Removes the casts that cancel out", |job| {
        crate::reconcile_casts(job.ir, job.root);
        Ok(())
    });

/// Every pass of this module.
pub static PASSES: &[&PassDef] =
    &[&CANONICALIZE, &CSE, &INLINE, &LICM, &MEM2REG, &RECONCILE_CASTS, &SATURATE, &SCCP, &STRIP_DEBUGINFO, &SYMBOL_DCE];
