//! Passes that other crates implement, under the names that users of Mountain Goat type.

use tahr_ir::Result;
use tahr_rewrite::{Job, OptionDef, PassDef};

/// Adds `fastmath` flags to the ops of `mg`, `arith` and `math`.
pub static SET_FASTMATH: PassDef = PassDef::new("mg-set-fastmath", "Adds fastmath flags to every float op", |job| {
    job.delegate(&tahr_loops::ASSUME_FAST_MATH, &[("flags", job.text("flags"))])
})
.options(&[OptionDef::text("flags", "reassoc,contract", "The flags, with commas between them")]);

/// `--convert-scf-to-cf`, which takes linear time in any order.
pub static SCF_TO_CF_REVERSE: PassDef =
    PassDef::new("mg-scf-to-cf-reverse", "The same as --convert-scf-to-cf", |job| lower(job, "convert-scf-to-cf", &[]));

/// `--convert-cf-to-llvm` with assertions that report on standard error.
pub static LOWER_ASSERT_TO_STDERR: PassDef =
    PassDef::new("mg-lower-assert-to-stderr", "The same as --convert-cf-to-llvm=on-failure=tahr", |job| {
        lower(job, "convert-cf-to-llvm", &[("on-failure", "tahr")])
    });

fn lower(job: &mut Job, name: &str, options: &[(&str, &str)]) -> Result {
    job.delegate(tahr_lower::PASSES.iter().find(|pass| pass.name() == name).expect("the pass exists"), options)
}
