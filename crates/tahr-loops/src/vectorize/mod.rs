//! The vectoriser of innermost `scf.for` loops.
//!
//! A loop becomes up to three. The first takes several vectors in each round, with an accumulator for each, so that the
//! additions of a sum do not wait for one another. The second takes one vector. The third is the original, which starts
//! where they stopped. It does all the work when the memrefs turn out at run time to overlap, so there is no fourth copy.
//!
//! Within a vector, the ops keep their order and each handles all lanes at once. A carried value whose ops may be
//! reordered is a reduction, kept in a vector until the end. Any other is updated lane by lane in the source's order,
//! which keeps every bit; only the work that feeds it is done on vectors.

mod access;
mod body;
mod carried;
mod cost;
mod dependence;
mod emit;
mod overlap;
mod round;

use body::Body;
use cost::Shape;
use tahr_dialects::scf;
use tahr_ir::interfaces::Loop;
use tahr_ir::{Ir, Op, Result, ensure};
use tahr_rewrite::{Job, OptionDef, PassDef};

use crate::analysis::behind_tests;
use crate::registers::Registers;

/// Why a loop stays as it is, in words that follow "loop not vectorised: ".
type Refusable<T> = std::result::Result<T, String>;

/// Vectorises innermost `scf.for` loops, and leaves a remark on every loop.
pub static VECTORIZE_LOOPS: PassDef =
    PassDef::new("vectorize-loops", "Vectorises innermost scf.for loops", run).on_functions().options(&[
        Registers::VECTOR_BITS,
        Registers::WIDE_BITS,
        OptionDef::integer("accumulators", "8", "The most vector registers that hold a loop's partial results"),
        OptionDef::flag("force", false, "Vectorises wherever it is legal, even if it does not seem to pay"),
    ]);

struct Target {
    registers: Registers,
    accumulators: u32,
    force: bool,
}

fn run(job: &mut Job) -> Result {
    let (registers, accumulators) = (Registers::of(job)?, job.integer("accumulators"));
    ensure!(
        (1..=32).contains(&accumulators),
        job.root,
        job.ir,
        "cannot be vectorised: accumulators must be from 1 to 32"
    );
    let target = Target { registers, accumulators: accumulators as u32, force: job.flag("force") };
    let loops: Vec<_> = job.root.walk(job.ir).filter(|op| op.interface::<Loop>(job.ir).is_some()).collect();
    for op in loops {
        match vectorize(job.ir, op, &target) {
            Ok(how) => job.remark(op.location(job.ir), format_args!("loop vectorised: {how}")),
            Err(why) => job.remark(op.location(job.ir), format_args!("loop not vectorised: {why}")),
        }
    }
    Ok(())
}

fn vectorize(ir: &mut Ir, op: Op, target: &Target) -> Refusable<String> {
    let for_op = op.cast::<scf::For>(ir).ok_or_else(|| format!("it is '{}', not 'scf.for'", op.name(ir)))?;
    let body = Body::analyse(ir, for_op)?;
    let shape = Shape::choose(ir, &body, target)?;
    let tests = dependence::overlap_tests(ir, &body, shape.lanes)?;
    if !target.force && for_op.trip_count(ir).is_some_and(|rounds| rounds < 4 * tests.len() as u64) {
        return Err("it has too few rounds to pay for testing whether its memrefs overlap".into());
    }
    emit::emit(ir, &body, shape, &tests);

    let mut how = format!("width {}", shape.lanes);
    let reordered = body.carried.iter().filter(|carried| carried.reduction.is_some()).count();
    let plural = |count: usize| if count == 1 { "" } else { "s" };
    how += &match reordered * shape.vectors as usize {
        0 => format!(", {} vector{} in each round", shape.vectors, plural(shape.vectors as usize)),
        count => format!(", {count} accumulator{}", plural(count)),
    };
    if reordered < body.carried.len() {
        how += ", a carried value updated in order";
    }
    Ok(how + &behind_tests(tests.len()))
}
