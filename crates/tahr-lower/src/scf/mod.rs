//! The conversions of structured control flow: to branches, and from one kind of loop to another.

mod loops;
mod to_cf;

pub(crate) use loops::ensure_dimension;
use tahr_ir::{Builder, Op, OpView, Result};
use tahr_rewrite::{Job, OptionDef, PassDef};

/// Replaces every op of `scf` by blocks and branches.
pub static SCF_TO_CF: PassDef =
    PassDef::new("convert-scf-to-cf", "Replaces structured control flow by blocks and branches", to_cf::run)
        .on_functions()
        .options(&[OptionDef::flag("allow-pattern-rollback", true, "Accepted for compatibility: nothing is undone")]);

/// Replaces each `scf.forall` by an `scf.parallel`.
pub static FORALL_TO_PARALLEL: PassDef =
    PassDef::new("scf-forall-to-parallel", "Replaces scf.forall by scf.parallel", |job| {
        replace_each(job, loops::forall_to_parallel)
    })
    .on_functions();

/// Replaces each `scf.forall` by a nest of `scf.for`.
pub static FORALL_TO_FOR: PassDef = PassDef::new("scf-forall-to-for", "Replaces scf.forall by nested scf.for", |job| {
    replace_each(job, |b, op| loops::forall_to_nest(b, op).map(drop))
})
.on_functions();

/// Replaces each `scf.for` by an `scf.while`.
pub static FOR_TO_WHILE: PassDef = PassDef::new("scf-for-to-while", "Replaces scf.for by scf.while", |job| {
    replace_each(job, |b, op| {
        loops::for_to_while(b, op);
        Ok(())
    })
})
.on_functions();

fn replace_each<T: OpView>(job: &mut Job, replace: fn(&mut Builder, T) -> Result) -> Result {
    let ops: Vec<T> = job.root.walk(job.ir).skip(1).filter_map(|op: Op| op.cast(job.ir)).collect();
    ops.into_iter().try_for_each(|op| replace(&mut Builder::before(job.ir, op), op))
}
