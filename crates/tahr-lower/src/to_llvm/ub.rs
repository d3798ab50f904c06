//! From the ub dialect to the llvm dialect.

use tahr_dialects::{llvm, ub};
use tahr_rewrite::{Conversion, PassDef};

/// `--convert-ub-to-llvm`.
pub(crate) static PASS: PassDef =
    PassDef::new("convert-ub-to-llvm", "Converts ub ops to the llvm dialect", |job| super::run(job, populate))
        .options(&[super::INDEX_BITWIDTH]);

/// Adds the patterns.
pub(crate) fn populate(conversion: &mut Conversion) {
    conversion
        .add(|op: ub::Poison, b, c| {
            let ty = c.ty(op.result(b).ty(b))?;
            let poison = llvm::Poison::emit(b, ty);
            c.replace(b, op, &[poison])
        })
        .add(|op: ub::Unreachable, b, c| {
            llvm::Unreachable::build(b);
            c.replace(b, op, &[])
        });
}
