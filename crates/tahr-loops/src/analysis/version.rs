//! Keeping the original ops behind a run-time test, so that a transform may assume that memrefs do not overlap.
//!
//! The `scf.if` that does so is marked. Its two branches mean the same whenever its condition holds, and the second is
//! right in any case. So a later transform can add its own tests to the condition, and there is never a third copy.

use rustc_hash::FxHashSet;
use tahr_dialects::{affine, arith, memref, scf};
use tahr_ir::{Attr, Builder, InsertPoint, Ir, Mapping, Op, Traits, Value};

use super::{MAX_DEPTH, Obstacle, Overlap, overlap};

const MARK: &str = "tahr.versioned";

/// More tests than this are likely to cost more than a transform gains.
const MOST_TESTS: usize = 64;

/// Makes `ops`, which follow one another in a block, run only if no pair of `overlaps` overlaps; a copy runs otherwise.
/// The handles stay valid and name the ops that may now be transformed. With no pairs, nothing changes.
///
/// # Errors
/// If the test cannot be made. Nothing has changed then.
pub fn version(ir: &mut Ir, ops: &[Op], overlaps: &[Overlap]) -> Result<(), Obstacle> {
    Versioner::default().version(ir, ops, overlaps)
}

/// Whether `op` is in the copy that [`version`] keeps for memrefs that overlap.
pub fn is_fallback(ir: &Ir, op: Op) -> bool {
    versions_around(ir, op).any(|(_, is_fallback)| is_fallback)
}

/// The marked conditions that are near `op`, the innermost first, and whether `op` is in the second branch.
fn versions_around(ir: &Ir, op: Op) -> impl Iterator<Item = (scf::If, bool)> {
    std::iter::once(op).chain(op.ancestors(ir)).take(2 * MAX_DEPTH).filter_map(move |child| {
        let choice = child.parent(ir)?.cast::<scf::If>(ir).filter(|choice| choice.attr(ir, MARK).is_some())?;
        Some((choice, child.parent_region(ir) == Some(choice.else_region(ir))))
    })
}

/// Does what [`version`] does, but tests no pair twice in one condition.
#[derive(Default)]
pub(crate) struct Versioner {
    tested: FxHashSet<(Op, Overlap)>,
}

impl Versioner {
    pub(crate) fn version(&mut self, ir: &mut Ir, ops: &[Op], overlaps: &[Overlap]) -> Result<(), Obstacle> {
        let (Some(&first), Some(example)) = (ops.first(), overlaps.first()) else { return Ok(()) };
        let refusal = |why: &str| Err(Obstacle::new(format!("{}, and {why}", example.describe(ir))));
        let are_known_before = |op: Op| overlaps.iter().all(|overlap| overlap.is_known_before(ir, op));
        let outer = versions_around(ir, first).map(|(choice, _)| choice).find(|&choice| are_known_before(*choice));
        if is_fallback(ir, first) {
            return refusal("this is the copy that runs if memrefs do");
        } else if overlaps.len() > MOST_TESTS {
            return refusal(&format!("so may over {MOST_TESTS} other pairs; mark arguments as llvm.noalias"));
        } else if outer.is_none() && !are_known_before(first) {
            return refusal("not all memrefs are known early enough for a run-time test");
        } else if outer.is_none() && ops.iter().any(|&op| gives_symbol_to(ir, op, ops)) {
            return refusal("a run-time test would keep a value from being an affine symbol");
        }

        let is_new = |overlap: &Overlap| outer.is_none_or(|outer| !self.tested.contains(&(*outer, *overlap)));
        let untested: Vec<_> = overlaps.iter().copied().filter(is_new).collect();
        let b = &mut Builder::before(ir, outer.map_or(first, |outer| *outer));
        let Some(test) = overlap::none_overlaps(b, &untested) else { return Ok(()) };
        let choice = match outer {
            Some(outer) => {
                let both = arith::AndI::emit(b, outer.condition(b), test);
                b.set_operand(outer, 0, both);
                outer
            }
            None => {
                let choice = copy_unless(b, test, ops);
                b.set_attr(choice, MARK, Some(Attr::unit()));
                choice
            }
        };
        self.tested.extend(untested.into_iter().map(|overlap| (*choice, overlap)));
        Ok(())
    }
}

/// Whether one of `ops` uses a result of `op` that may be an affine symbol only because of where it stands.
fn gives_symbol_to(ir: &Ir, op: Op, ops: &[Op]) -> bool {
    let measures_outside = || op.is::<memref::Dim>(ir) && op.operand(ir, 0).op(ir).is_none_or(|op| !ops.contains(&op));
    let is_pure_index = || op.regions(ir).is_empty() && op.is_speculatable(ir);
    let stays_symbol = op.has(ir, Traits::ConstantLike)
        || measures_outside()
        || ((op.is::<affine::Apply>(ir) || is_pure_index()) && op.operands(ir).iter().all(|x| x.ty(ir).is_index()));
    let is_used_inside = |result: &Value| {
        (result.ty(ir).is_index() || result.ty(ir).is_memref())
            && result.users(ir).any(|user| ops.iter().any(|op| op.contains(ir, user)))
    };
    ops.len() > 1 && !stays_symbol && op.results(ir).iter().any(is_used_inside)
}

/// Makes `ops` run only if `condition` holds, and a copy of them otherwise.
pub(crate) fn copy_unless(b: &mut Builder, condition: Value, ops: &[Op]) -> scf::If {
    wrap_in_if(b, condition, ops, |b, results| {
        let mut mapping = Mapping::default();
        ops.iter().for_each(|&op| _ = b.copy(op, &mut mapping));
        results.iter().map(|&result| mapping.lookup(result)).collect()
    })
}

/// Moves `ops` into the first branch of a new `scf.if`. `otherwise` fills the second: it gets the results of `ops`,
/// and gives what stands for them.
pub(crate) fn wrap_in_if(
    b: &mut Builder,
    condition: Value,
    ops: &[Op],
    otherwise: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>,
) -> scf::If {
    let results: Vec<_> = ops.iter().flat_map(|op| op.results(b)).copied().collect();
    let choice =
        scf::If::with_branches(b, &b.types(&results), condition, |_| results.clone(), |b| otherwise(b, &results));
    let end = choice.then_block(b).last(b).expect("a branch ends by yielding");
    ops.iter().for_each(|&op| b.insert(op, InsertPoint::Before(end)));
    for (position, &result) in results.iter().enumerate() {
        let joined = choice.results(b)[position];
        b.replace_uses_if(result, joined, |ir, usage| !choice.contains(ir, usage.user));
    }
    b.point = InsertPoint::Before(*choice);
    choice
}
