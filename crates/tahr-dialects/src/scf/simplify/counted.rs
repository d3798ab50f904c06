//! Patterns for the loops that count: `scf.for`, `scf.parallel` and `scf.forall`.

use rustc_hash::FxHashMap;
use tahr_ir::{Block, Builder, Ir, Value};

use super::{forward, kept, retain_operands, retain_results, unless_all};
use crate::mixed::{self, Mixed};
use crate::scf::{For, Forall, Parallel};
use crate::structured::{body, end, inline_body, is_bare, replace_by_body};

/// The most dimensions that nested parallel loops are joined into. It keeps deep nests linear.
const MAX_JOINED_RANK: usize = 32;

/// A loop of no round, of one, or that only yields outer values, is no loop.
pub(crate) fn unwrap_trivial(op: For, b: &mut Builder) -> Option<()> {
    let (block, inits) = (op.body(b), op.init_args(b).to_vec());
    match op.trip_count(b)? {
        0 => b.replace(op, &inits),
        1 => replace_by_body(b, *op, Some(block), &[&[op.lower_bound(b)], &inits[..]].concat()),
        _ if is_bare(block, b) && op.yielded(b).iter().all(|value| value.block(b) != Some(block)) => {
            let yielded = op.yielded(b).to_vec();
            b.replace(op, &yielded);
        }
        _ => return None,
    }
    Some(())
}

/// A carried value that never changes is its initial value, and two that start and go on alike are one.
pub(crate) fn forward_carried(op: For, b: &mut Builder) -> Option<()> {
    let (mut first, mut changed) = (FxHashMap::default(), false);
    for position in 0..op.results(b).len() {
        let (init, yielded) = (op.init_args(b)[position], op.yielded(b)[position]);
        let (argument, result) = (op.iter_args(b)[position], op.results(b)[position]);
        let is_fixed = yielded == init || yielded == argument;
        let equal = if is_fixed { (init, init) } else { *first.entry((init, yielded)).or_insert((argument, result)) };
        changed |= forward(b, argument, equal.0) | forward(b, result, equal.1);
    }
    changed.then_some(())
}

pub(crate) fn drop_unused_carried(op: For, b: &mut Builder) -> Option<()> {
    let is_used = |(argument, result): (&Value, &Value)| !argument.is_unused(b) || !result.is_unused(b);
    let keep = unless_all(op.iter_args(b).iter().zip(op.results(b)).map(is_used))?;
    let (block, terminator) = (op.body(b), op.terminator(b));
    retain_operands(b, terminator, 0, &keep);
    retain_operands(b, *op, 3, &keep);
    b.retain_arguments(block, |position| position == 0 || keep[position - 1]);
    retain_results(b, *op, &keep);
    Some(())
}

/// For each dimension of a box, whether it may have several rounds; `None` if one has no round.
fn repeating([lower, upper, step]: &[Vec<Mixed>; 3], ir: &Ir) -> Option<Vec<bool>> {
    let repeats = |((&lower, &upper), step): ((&Mixed, &Mixed), &Mixed)| match (lower.constant(ir), upper.constant(ir))
    {
        (Some(lower), Some(upper)) if lower < upper => {
            Some(step.constant(ir).and_then(|step| lower.checked_add(step)).is_none_or(|second| second < upper))
        }
        (Some(_), Some(_)) => None,
        _ => (lower != upper).then_some(true),
    };
    lower.iter().zip(upper).zip(step).map(repeats).collect()
}

/// Replaces the counter of each dimension that does not repeat by its lower bound, and says whether any was in use.
fn fix_counters(b: &mut Builder, block: Block, lower: &[Mixed], repeats: &[bool]) -> bool {
    let mut changed = false;
    for (position, bound) in lower.iter().enumerate().filter(|&(position, _)| !repeats[position]) {
        let counter = block.arguments(b)[position];
        if !counter.is_unused(b) {
            let value = bound.materialize(b);
            changed |= forward(b, counter, value);
        }
    }
    changed
}

fn set_bounds(op: Parallel, ir: &mut Ir, bounds: [Vec<Value>; 3]) {
    bounds.iter().enumerate().for_each(|(group, values)| ir.set_operand_group(op, group, values));
}

fn bounds_of(op: Parallel, ir: &Ir) -> [&[Value]; 3] {
    [op.lower_bound(ir), op.upper_bound(ir), op.step(ir)]
}

pub(crate) fn drop_parallel_dimensions(op: Parallel, b: &mut Builder) -> Option<()> {
    let bounds = bounds_of(op, b).map(|values| values.iter().map(|&value| value.into()).collect());
    let (block, mut results) = (op.body(b), op.init_vals(b).to_vec());
    if let Some(repeats) = repeating(&bounds, b) {
        let repeats = unless_all(repeats.into_iter())?;
        fix_counters(b, block, &bounds[0], &repeats);
        b.retain_arguments(block, |position| repeats[position]);
        if repeats.contains(&true) {
            let bounds = bounds_of(op, b).map(|values| kept(values, &repeats));
            set_bounds(op, b, bounds);
            return Some(());
        }
        let (reduce, point) = (op.reduce(b), b.point);
        b.inline_block(block, point, &[]);
        for (position, result) in results.iter_mut().enumerate() {
            let (reduction, value) = (body(reduce.reductions(b)[position], b), reduce.values(b)[position]);
            *result = inline_body(b, reduction, &[*result, value])[0];
        }
        b.erase(reduce);
    }
    b.replace(op, &results);
    Some(())
}

/// A loop that holds nothing but another, whose bounds do not depend on it, takes that one's dimensions.
pub(crate) fn join_parallel_nest(outer: Parallel, b: &mut Builder) -> Option<()> {
    let block = outer.body(b);
    let inner = block.first(b)?.cast::<Parallel>(b).filter(|inner| inner.next(b) == block.last(b))?;
    let is_independent = inner.operands(b).iter().all(|operand| operand.block(b) != Some(block));
    let fits = outer.step(b).len() + inner.step(b).len() <= MAX_JOINED_RANK;
    if !is_independent || !fits || !outer.results(b).is_empty() || !inner.results(b).is_empty() {
        return None;
    }
    let bounds = [0, 1, 2].map(|group| [outer.operand_group(b, group), inner.operand_group(b, group)].concat());
    set_bounds(outer, b, bounds);
    let (contents, old) = (inner.body(b), inner.induction_variables(b).to_vec());
    let mut counters = Vec::new();
    for counter in old {
        let (ty, location) = (counter.ty(b), counter.location(b));
        counters.push(b.add_argument(block, ty, location));
    }
    replace_by_body(&mut Builder::before(b, inner), *inner, Some(contents), &counters);
    Some(())
}

fn set_forall_bounds(op: Forall, ir: &mut Ir, bounds: &[Vec<Mixed>; 3]) {
    let [lower, upper, step] = bounds.each_ref().map(|list| mixed::split(list));
    op.set_dynamic_lower_bound(ir, &lower.0).set_static_lower_bound(ir, lower.1);
    op.set_dynamic_upper_bound(ir, &upper.0).set_static_upper_bound(ir, upper.1);
    op.set_dynamic_step(ir, &step.0).set_static_step(ir, step.1);
}

pub(crate) fn fold_forall_bounds(op: Forall, b: &mut Builder) -> Option<()> {
    let mut bounds = op.bounds(b);
    let changed = bounds.iter_mut().fold(false, |changed, list| changed | mixed::fold_constants(list, b, |_| true));
    changed.then(|| set_forall_bounds(op, b, &bounds))
}

pub(crate) fn drop_forall_dimensions(op: Forall, b: &mut Builder) -> Option<()> {
    let (mut bounds, block, outputs) = (op.bounds(b), op.body(b), op.outputs(b).to_vec());
    // Dimensions that are mapped to hardware stay, since they decide which processors work.
    let is_mapped = op.mapping(b).is_some_and(|mapping| !mapping.is_empty());
    let Some(repeats) = repeating(&bounds, b) else {
        return (!is_mapped).then(|| b.replace(op, &outputs));
    };
    let changed = fix_counters(b, block, &bounds[0], &repeats);
    let updates_nothing = end(block, b).regions(b)[0].ops(b).next().is_none();
    let dissolves = !repeats.contains(&true) && updates_nothing;
    if is_mapped || !(dissolves || repeats.contains(&false)) {
        return changed.then_some(());
    }
    b.retain_arguments(block, |position| repeats.get(position) != Some(&false));
    if dissolves {
        inline_body(b, block, &outputs);
        b.replace(op, &outputs);
        return Some(());
    }
    for list in &mut bounds {
        let mut repeats = repeats.iter();
        list.retain(|_| repeats.next() == Some(&true));
    }
    set_forall_bounds(op, b, &bounds);
    Some(())
}
