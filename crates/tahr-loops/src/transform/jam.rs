//! Unrolling and jamming: several rounds of a loop at once, which share the loops inside it.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::affine::For;
use tahr_dialects::arith::{self, AtomicRmwKind, FastMath};
use tahr_dialects::vector::CombiningKind;
use tahr_ir::{Attr, Builder, Ir, Mapping, Op, Result, Value};
use tahr_rewrite::{Job, OptionDef, PassDef};

use super::groups::{check_groups, in_groups};
use super::inputs::{Inputs, replaced};
use super::legality::{allow_overflow, breaks_side_by_side, check_traps, too_deep};
use super::nests::{DEEPEST_NEST, body_ops, holds_loops, nests_to_reorder};
use super::overlay::{Member, can_overlay, overlay};
use super::range::{Range, looked_up, offset_counter};
use super::unroll::promote_single_round;
use super::{Declinable, Transformed, number_in, report, unroll};
use crate::analysis::{Carried, Nest, Obstacle, version};

/// Unrolls outermost affine loops, and joins the copies of the loops inside them.
pub static AFFINE_LOOP_UNROLL_JAM: PassDef =
    PassDef::new("affine-loop-unroll-jam", "Unrolls outermost affine loops and joins the copies of inner ones", run)
        .on_functions()
        .options(&[OptionDef::integer("unroll-jam-factor", "4", "How many rounds become one")]);

fn run(job: &mut Job) -> Result {
    let factor = number_in(job, "unroll-jam-factor", 1)?;
    for op in nests_to_reorder(job.ir, job.root) {
        let (location, outcome) = (op.location(job.ir), unroll_and_jam(job.ir, op, factor));
        report(job, location, "unrolled and jammed", &format!(" by {factor}"), outcome);
    }
    Ok(())
}

/// A carried reduction that would hold back an inner loop. Each round gets a partial result of its own instead.
struct Partial {
    kind: CombiningKind,
    fastmath: FastMath,
    identity: Attr,
}

impl Partial {
    fn of(ir: &Ir, carried: &Carried) -> Option<Self> {
        let (ty, reduction) = (carried.argument.ty(ir), carried.reduction.filter(|how| how.may_reorder())?);
        // The identity of a float minimum or maximum is not finite, which the flags may forbid.
        let is_plain = !ty.scalar().is_float() || matches!(reduction.kind, AtomicRmwKind::AddF | AtomicRmwKind::MulF);
        let first_user = carried.argument.users(ir).next();
        let holds_back = std::iter::successors(first_user, |op| op.next(ir)).any(|op| op.is::<For>(ir));
        let kind =
            CombiningKind::ALL.iter().copied().find(|kind| kind.to_arith(ty.scalar()) == Some(reduction.kind))?;
        (is_plain && holds_back).then_some(Self { kind, fastmath: reduction.fastmath, identity: kind.identity(ty)? })
    }
}

/// A body is cut into loops that the rounds share, and runs of other ops, which the rounds do one after another.
struct Jam {
    op: For,
    factor: i64,
    step: i64,
    inputs: Inputs,
    /// One for each carried value.
    partials: Vec<Option<Partial>>,
    /// Each shared loop as each round has it, in terms of the first round's counter.
    shared: FxHashMap<Op, Vec<Member>>,
    /// The number of the run that each op lies in, in the order of the text.
    runs: FxHashMap<Op, usize>,
    last_run: usize,
}

impl Jam {
    /// `counters` are those of the loops from `self.op` to `outer`.
    fn cut(&mut self, ir: &Ir, outer: For, counters: &mut Vec<Value>) {
        counters.push(outer.induction_variable(ir));
        // A round can use what the one before hands on only once that has ended, so the rest is one run.
        let carried = if *outer == *self.op { outer.iter_args(ir) } else { &[] };
        let handed_on = carried.iter().zip(&self.partials).filter(|pair| pair.1.is_none());
        let users: FxHashSet<_> = handed_on.flat_map(|pair| pair.0.users(ir)).collect();
        let mut is_serial = false;
        for op in body_ops(ir, outer.body(ir)) {
            is_serial |= !users.is_empty() && op.walk(ir).any(|inner| users.contains(&inner));
            let inner = op.cast::<For>(ir).filter(|_| !is_serial && counters.len() <= DEEPEST_NEST);
            match inner.and_then(|inner| Some((inner, self.members(ir, inner, counters)?))) {
                Some((inner, members)) => {
                    self.shared.insert(op, members);
                    self.last_run += 1;
                    self.cut(ir, inner, counters);
                    self.last_run += 1;
                }
                None => self.runs.extend(op.walk(ir).map(|inner| (inner, self.last_run))),
            }
        }
        counters.pop();
    }

    fn members(&mut self, ir: &Ir, op: For, counters: &[Value]) -> Option<Vec<Member>> {
        let (range, counter) = (Range::of(ir, op, &mut self.inputs).ok()?, self.inputs.dim(counters[0]));
        let dims = range.bounds().flat_map(|bound| bound.nodes()).filter(|node| node.as_dim().is_some());
        let is_known = |value: Value| counters.contains(&value) || !value.is_defined_inside(ir, *self.op);
        dims.filter_map(|dim| self.inputs.value(dim)).all(is_known).then_some(())?;
        let member = |round: i64| {
            let range = range.map(|bound| replaced(bound, &[(counter, counter + round * self.step)]));
            Member { op, shift: 0, range }
        };
        Some((0..self.factor).map(member).collect::<Vec<_>>()).filter(|members| can_overlay(members))
    }

    fn copy_run(&self, b: &mut Builder, ops: &[Op], first: Value, round: usize, mapping: &mut Mapping) {
        let counter = offset_counter(b, first, round as i64 * self.step);
        mapping.insert(self.op.induction_variable(b), counter);
        ops.iter().for_each(|&op| _ = b.copy(op, mapping));
        // The next round may yet get the counter as a carried value.
        let is_yielded = self.op.yielded(b).contains(&self.op.induction_variable(b));
        if let Some(unused) = counter.op(b).filter(|_| counter.is_unused(b) && !is_yielded) {
            b.erase(unused);
        }
    }

    /// Copies the body for a group of rounds, and gives the carried values after it.
    fn copy_group(&self, b: &mut Builder, first: Value, carried: &[Value]) -> Vec<Value> {
        let (ops, arguments) = (body_ops(b, self.op.body(b)), self.op.iter_args(b).to_vec());
        let (joint, last) =
            ops.split_at(ops.iter().rposition(|op| self.shared.contains_key(op)).map_or(0, |at| at + 1));
        let (mut mappings, mut carried) = (vec![Mapping::default(); self.factor as usize], carried.to_vec());
        mappings[0].insert_all(&arguments, &carried);
        for (&argument, partial) in arguments.iter().zip(&self.partials) {
            if let Some(identity) = partial.as_ref().map(|partial| arith::constant(b, partial.identity)) {
                mappings[1..].iter_mut().for_each(|mapping| mapping.insert(argument, identity));
            }
        }
        self.copy(b, joint, first, &mut mappings);
        for (round, mapping) in mappings.iter_mut().enumerate() {
            let handed_on = (0..carried.len()).filter(|&slot| self.partials[slot].is_none());
            handed_on.for_each(|slot| mapping.insert(arguments[slot], carried[slot]));
            self.copy_run(b, last, first, round, mapping);
            for (slot, own) in looked_up(mapping, self.op.yielded(b)).into_iter().enumerate() {
                carried[slot] = match &self.partials[slot] {
                    Some(partial) if round > 0 => partial.kind.emit(b, carried[slot], own, partial.fastmath),
                    _ => own,
                };
            }
        }
        carried
    }

    /// Copies `ops` for all rounds. `first` is the counter of the first.
    fn copy(&self, b: &mut Builder, ops: &[Op], first: Value, mappings: &mut [Mapping]) {
        for run in ops.chunk_by(|a, b| !self.shared.contains_key(a) && !self.shared.contains_key(b)) {
            let Some(members) = self.shared.get(&run[0]) else {
                mappings
                    .iter_mut()
                    .enumerate()
                    .for_each(|(round, mapping)| self.copy_run(b, run, first, round, mapping));
                continue;
            };
            let own = self.op.induction_variable(b);
            let counters: Vec<_> = (0..self.factor).map(|round| offset_counter(b, first, round * self.step)).collect();
            let restore = |mappings: &mut [Mapping]| {
                mappings.iter_mut().zip(&counters).for_each(|(mapping, &counter)| mapping.insert(own, counter));
            };
            restore(mappings);
            overlay(b, self.inputs.mapped(&mappings[0]), members, mappings, |b, mappings| {
                let ops = body_ops(b, members[0].op.body(b));
                self.copy(b, &ops, first, mappings);
                restore(mappings);
            });
            for &counter in counters.iter().filter(|&&counter| counter != first) {
                if let Some(unused) = counter.op(b).filter(|_| counter.is_unused(b)) {
                    b.erase(unused);
                }
            }
        }
    }
}

/// Makes each round of `op` do the work of `factor` rounds, with one copy of each inner loop for all of them. Inner
/// loops whose bounds depend on the counter share the rounds that they have in common. A reduction that is threaded
/// through an inner loop gets a partial result for each round, if its order is free. The result is as for [`unroll`].
///
/// # Errors
/// If a dependence would go backwards, no inner loop can be shared, or as for [`unroll`].
pub fn unroll_and_jam(ir: &mut Ir, op: For, factor: i64) -> Declinable<Transformed> {
    if factor == 1 || !holds_loops(ir, op) {
        return unroll(ir, op, factor);
    }
    let mut inputs = Inputs::default();
    let range = Range::of(ir, op, &mut inputs)?;
    check_groups(ir, op, &range, factor)?;
    let nest = Nest::new(ir, op);
    let carried = &nest.loops().first().ok_or_else(too_deep)?.carried;
    let (partials, (shared, runs)) = (carried.iter().map(|own| Partial::of(ir, own)).collect(), Default::default());
    let mut jam = Jam { op, factor, step: range.step, inputs: Inputs::default(), partials, shared, runs, last_run: 0 };
    jam.cut(ir, op, &mut Vec::new());
    if jam.shared.is_empty() {
        return Err(Obstacle::new(
            "each inner loop waits for a carried value, is conditional, or has no common rounds",
        ));
    }
    let overlaps = nest.check(ir, |dependence| {
        let [source, sink] =
            [dependence.source, dependence.sink].map(|access| jam.runs.get(&nest.accesses()[access].op));
        let sink_leads = source.zip(sink).is_none_or(|(source, sink)| sink < source);
        breaks_side_by_side(&nest, dependence, (factor - 1) * range.step, |op| jam.shared.contains_key(&op), sink_leads)
    })?;
    check_traps(ir, &nest)?;
    version(ir, &[*op], &overlaps)?;

    let reordered = carried.iter().zip(&jam.partials).filter(|pair| pair.1.is_some());
    reordered.flat_map(|pair| &pair.0.updates).for_each(|&update| allow_overflow(ir, update));
    let grouped = in_groups(ir, op, (&inputs, &range), factor, |b, first, carried| jam.copy_group(b, first, carried));
    let main = Some(grouped.main).filter(|&main| !promote_single_round(ir, main));
    Ok(Transformed::new(main.into_iter().chain(grouped.rest).collect(), overlaps.len()))
}
