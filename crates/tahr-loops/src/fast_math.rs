//! Giving a whole program the freedoms that `fastmath` flags give one op.

use tahr_dialects::arith::FastMath;
use tahr_ir::{Diagnostic, Property, Result};
use tahr_rewrite::{Job, OptionDef, PassDef};

/// Adds `fastmath` flags to every op that takes those of the arith dialect.
pub static ASSUME_FAST_MATH: PassDef = PassDef::new("assume-fast-math", "Adds fastmath flags to every float op", run)
    .options(&[OptionDef::text("flags", "fast", "The flags, with commas between them")]);

fn run(job: &mut Job) -> Result {
    let mut added = FastMath::NONE;
    for word in job.text("flags").split(',') {
        let unknown = || Diagnostic::error(job.root.location(job.ir), format_args!("'{word}' is not a fastmath flag"));
        added = added | FastMath::from_word(word).ok_or_else(unknown)?;
    }
    for op in job.root.walk(job.ir).collect::<Vec<_>>() {
        // The type check keeps the flags off an integer reduction, which has the property too.
        let has_floats =
            op.operands(job.ir).iter().chain(op.results(job.ir)).any(|value| value.ty(job.ir).scalar().is_float());
        if let Some(own) = op.attr(job.ir, "fastmath").and_then(FastMath::from_attr).filter(|_| has_floats) {
            job.ir.set_attr(op, "fastmath", Some((own | added).into_attr()));
        }
    }
    Ok(())
}
