//! Loops on several threads.
//!
//! It takes two passes. [`SHARE_LOOPS`] picks loops while dependences can still be found, and cuts each into *shares*:
//! an ordinary loop that counts the shares now stands around it. [`OUTLINE_SHARES`] moves that loop into a function for
//! the runtime's pool. The optimisations between the two see constants, allocations and aliasing as they always do.

mod choose;
mod cost;
mod cut;
mod declared;
mod outline;

use choose::{Chooser, Limits};
pub(crate) use declared::{is_host_control, unfold};
pub use outline::OUTLINE_SHARES;
use tahr_dialects::scf;
use tahr_ir::{Attr, Ir, Op, Result, ensure};
use tahr_rewrite::{Job, OptionDef, PassDef};

/// Marks a loop whose rounds may run in any order, or at once.
const INDEPENDENT: &str = "tahr.independent";

/// Marks a loop over shares. It counts from 0 in steps of 1.
const SHARES: &str = "tahr.shares";

const THREADS: OptionDef =
    OptionDef::integer("threads", "0", "How many threads run a loop; 0 leaves it to the runtime");

/// How many threads to plan for when only the runtime will know.
const USUAL_THREADS: i64 = 8;

/// Cuts the outermost worthwhile parallel loop of each nest into shares, and leaves a remark on the nest.
///
/// It turns parallel ops without results into nests of plain loops, and lowers the affine ops of a function in which
/// it cuts a loop.
pub static SHARE_LOOPS: PassDef =
    PassDef::new("share-loops", "Cuts parallel loops into shares for threads", run).on_functions().options(&[
        THREADS,
        OptionDef::integer("least-work", "200000", "The fewest simple operations for which threads are woken"),
    ]);

/// Records that the rounds of a loop may run in any order, where no later analysis could tell.
pub(crate) fn mark_independent(ir: &mut Ir, op: Op) {
    ir.set_attr(op, INDEPENDENT, Some(Attr::unit()));
}

fn natural(job: &Job, option: &str) -> Result<i64> {
    let number = job.integer(option);
    ensure!(number >= 0, job.root, job.ir, "cannot be given to threads: {option} must not be negative");
    Ok(number)
}

fn run(job: &mut Job) -> Result {
    let (threads, least_work) = (natural(job, "threads")?, natural(job, "least-work")? as f64);
    let limits = Limits { threads: if threads == 0 { USUAL_THREADS } else { threads } as f64, least_work };
    for op in declared::on_host(job.ir, job.root) {
        unfold(job.ir, op).into_iter().for_each(|made| mark_independent(job.ir, made));
    }
    let chosen = if threads == 1 { Vec::new() } else { Chooser::new(job, limits).run() };
    for op in job.root.walk(job.ir).filter(|op| op.attr(job.ir, INDEPENDENT).is_some()).collect::<Vec<_>>() {
        job.ir.set_attr(op, INDEPENDENT, None);
    }
    if !chosen.is_empty() {
        // The bounds of a share are not affine. A body keeps its handle when its loop is lowered.
        job.delegate(&tahr_lower::LOWER_AFFINE, &[])?;
    }
    for choice in chosen {
        if let Some(op) = choice.body.parent(job.ir).and_then(|op| op.cast::<scf::For>(job.ir)) {
            cut::into_shares(job.ir, op, choice.cost, limits);
        }
    }
    Ok(())
}
