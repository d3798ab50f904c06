//! Interchange for a triangular solve, where a loop's body is a sum over the rounds before it and then a last step.
//!
//! ```text
//! for j { for k < j { term(j, k) }; finish(j) }    becomes    for k { finish(k); for j > k { term(j, k) } }
//! ```

use tahr_dialects::affine::For;
use tahr_ir::{Builder, Mapping};

use super::super::inputs::mentions;
use super::super::legality::{check_traps, distance};
use super::super::nests::{body_ops, holds_loops};
use super::super::range::{Range, copy_round};
use super::Scheduler;
use super::estimate::{Profile, Rounds};
use crate::analysis::{Condition, Dependence, Nest};

impl Scheduler<'_, '_> {
    /// Does so if that makes the terms' accesses contiguous.
    pub(super) fn turn_triangle(&mut self, root: For, profile: &Profile) -> Option<()> {
        let ir = &mut *self.job.ir;
        let ops = body_ops(ir, root.body(ir));
        let (inner, finish) = ops.split_first().and_then(|(first, rest)| Some((first.cast::<For>(ir)?, rest)))?;
        let (outer, terms) = (&profile.loops[&root], &profile.loops[&inner]);
        let is_plain = |op: For| op.results(ir).is_empty() && profile.loops[&op].range.step == 1;
        let is_triangle = terms.range.upper == [outer.counter]
            && terms.range.lower == outer.range.lower
            && !terms.range.lower.iter().any(|&bound| mentions(bound, outer.counter));
        let jumps = |rounds: &Rounds| {
            profile.hot().filter(|it| it.follows(rounds.counter) && !it.is_contiguous(ir, rounds.counter)).count()
        };
        let is_simple = !holds_loops(ir, inner) && finish.iter().all(|op| op.regions(ir).is_empty());
        (is_plain(root) && is_plain(inner) && is_triangle && is_simple && jumps(outer) < jumps(terms)).then_some(())?;

        let nest = Nest::new(ir, root);
        let depth = |access: usize| nest.accesses()[access].loops.len();
        nest.accesses().iter().all(|access| access.loops.len() <= 2).then_some(())?;
        let is_reversed = |dependence: &Dependence| match (depth(dependence.source), depth(dependence.sink)) {
            (2, 2) => nest.exists(dependence, &[distance(Condition::at_most(-1), 1)]),
            (1, 2) => nest.exists(dependence, &[Condition::at_most(-1).sink(1, 1).source(0, -1)]),
            _ => false,
        };
        let overlaps = nest.check(ir, is_reversed).ok()?;
        check_traps(ir, &nest).ok()?;
        self.versioner.version(ir, &[*root], &overlaps).ok()?;

        let (at, inputs) = (root.location(ir), &mut profile.inputs.clone());
        let b = &mut Builder::before(ir, root);
        outer.range.emit(b, &profile.inputs, &[], |b, term, _| {
            let mut mapping = Mapping::default();
            mapping.insert(root.induction_variable(b), term);
            finish.iter().for_each(|&op| _ = b.copy(op, &mut mapping));
            let later = Range::new(vec![inputs.dim(term) + 1], outer.range.upper.clone(), 1);
            later.emit(b, inputs, &[], |b, counter, _| {
                mapping.insert(root.induction_variable(b), counter);
                copy_round(b, inner, &mut mapping, |_| term, &[])
            });
            Vec::new()
        });
        b.erase(root);
        self.remark(at, "interchanged with the loop over its earlier rounds");
        Some(())
    }
}
