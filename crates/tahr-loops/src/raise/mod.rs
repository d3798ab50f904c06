//! Turning `scf` loops, and the accesses and conditions in them, into affine ops.

mod reader;
mod term;

use reader::Reader;
use tahr_dialects::arith::IndexCast;
use tahr_dialects::{affine, memref, scf};
use tahr_ir::{
    AffineExpr, AffineMap, Attr, Builder, I64List, InsertPoint, IntegerSet, Ir, Op, Result, Step, Traits, Type, Value,
    Walk,
};
use tahr_rewrite::{Job, OptionDef, PassDef};
use term::{Interval, Term};

use crate::analysis::{MAX_DEPTH, Nest};
use crate::transform::{Inputs, group_sizes};

/// Replaces each `scf.for` and `scf.parallel` whose bounds are affine, and the `memref.load`, `memref.store` and
/// `scf.if` ops in affine loops whose operands are. What could wrap where that would show stays as it is.
pub static RAISE_SCF_TO_AFFINE: PassDef =
    PassDef::new("raise-scf-to-affine", "Turns scf loops with affine bounds and indices into affine ops", run)
        .on_functions()
        .options(&[OptionDef::flag(
            "unfold-parallel",
            false,
            "Makes affine.for nests of the parallel loops whose independence analysis can find again",
        )]);

fn run(job: &mut Job) -> Result {
    let (unfolds, ir) = (job.flag("unfold-parallel"), &mut *job.ir);
    if !job.root.has(ir, Traits::AffineScope) {
        return Ok(());
    }
    let (mut reader, mut around, first_new) = (Reader::default(), Vec::<Op>::new(), ir.op_capacity());
    let mut replaced_operands = Vec::new();
    for step in steps(ir, job.root) {
        let op = match step {
            Step::Enter(op) if !op.is_erased(ir) => op,
            Step::Enter(_) => continue,
            Step::Leave(op) => {
                around.pop_if(|innermost| *innermost == op);
                continue;
            }
        };
        let operands = op.operands(ir).to_vec();
        let new = match op.name(ir) {
            // An affine op would lose them when it is lowered.
            _ if !op.attributes(ir).is_empty() => None,
            "scf.for" => raise_for(ir, &mut reader, op),
            "scf.parallel" => raise_parallel(ir, &mut reader, op),
            "scf.if" if !around.is_empty() => raise_if(ir, &mut reader, op),
            "memref.load" | "memref.store" if !around.is_empty() => raise_access(ir, &mut reader, op),
            _ => None,
        };
        replaced_operands.extend(operands.into_iter().filter(|_| new.is_some()));
        around.extend(reader.enter_loop(ir, new.unwrap_or(op)).then_some(op));
    }
    // The casts of narrow counters may have lost all their uses too.
    let casts = ir.ops_since(first_new).filter(|op| !op.is_erased(ir) && op.is::<IndexCast>(ir));
    replaced_operands.extend(casts.map(|cast| cast.result(ir)).collect::<Vec<_>>());
    erase_unused(ir, replaced_operands);
    if unfolds {
        unfold_parallel(ir, job.root);
    }
    Ok(())
}

/// A walk that enters only loops and conditions.
fn steps(ir: &Ir, function: Op) -> Vec<Step> {
    let (mut walk, mut steps) = (Walk::new(function), Vec::new());
    while let Some(step) = walk.next(ir) {
        match step {
            Step::Enter(op) if op != function && !crate::threads::is_host_control(ir, op) => walk.skip_children(),
            _ => {}
        }
        steps.push(step);
    }
    steps
}

fn erase_unused(ir: &mut Ir, mut values: Vec<Value>) {
    while let Some(value) = values.pop() {
        let is_dead = |op: &Op| !op.is_erased(ir) && op.regions(ir).is_empty() && op.is_unused(ir) && op.is_dead(ir);
        if let Some(op) = value.op(ir).filter(is_dead) {
            values.extend(op.operands(ir));
            ir.erase(op);
        }
    }
}

/// The scheduler takes only `affine.for`.
fn unfold_parallel(ir: &mut Ir, function: Op) {
    for step in steps(ir, function) {
        let Step::Enter(op) = step else { continue };
        if op.is_erased(ir) || !op.is::<affine::Parallel>(ir) || op.ancestors(ir).nth(MAX_DEPTH).is_some() {
            continue;
        }
        let (nest, dimensions) = (Nest::new(ir, op), op.regions(ir)[0].arguments(ir).len());
        if nest.loops().len() >= dimensions && (0..dimensions).all(|position| nest.parallelism(ir, position).is_ok()) {
            crate::threads::unfold(ir, op);
        }
    }
}

/// One dimension of a loop.
struct Bounds {
    lower: Vec<Term>,
    upper: Vec<Term>,
    step: i64,
}

fn read_bounds(ir: &Ir, reader: &mut Reader, op: Op, inputs: &mut [Inputs; 2], values: [Value; 3]) -> Option<Bounds> {
    let step = values[2].constant_int(ir).filter(|step| (1..1 << 31).contains(step))?;
    let lower = reader.extremum(ir, op, &mut inputs[0], values[0], "max")?;
    let upper = reader.extremum(ir, op, &mut inputs[1], values[1], "min")?;
    // A narrow counter that wraps past its end goes on, where an index would stop.
    let (end, limits) = (upper.iter().map(|term| term.range.max).min()?, Interval::of_type(values[2].ty(ir))?);
    (limits == Interval::INDEX || end + i128::from(step - 1) <= limits.max).then_some(Bounds { lower, upper, step })
}

fn expressions<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Vec<AffineExpr> {
    terms.into_iter().map(|term| term.expr).collect()
}

fn raise_for(ir: &mut Ir, reader: &mut Reader, op: Op) -> Option<Op> {
    let (old, mut inputs) = (op.cast::<scf::For>(ir)?, Default::default());
    let bounds = read_bounds(ir, reader, op, &mut inputs, [old.lower_bound(ir), old.upper_bound(ir), old.step(ir)])?;
    if old.unsigned_cmp(ir) && bounds.lower.iter().chain(&bounds.upper).any(|term| term.range.min < 0) {
        return None;
    }
    let (lower, lower_operands) = reader.apply(ir, &inputs[0], &expressions(&bounds.lower));
    let (upper, upper_operands) = reader.apply(ir, &inputs[1], &expressions(&bounds.upper));
    let (inits, counter) = (old.init_args(ir).to_vec(), old.induction_variable(ir));
    let (types, ty, start) = (ir.types(&inits), counter.ty(ir), InsertPoint::start(ir, old.body(ir)));
    let b = &mut Builder::before(ir, op);
    if !ty.is_index() {
        b.set_type(counter, Type::index());
        let narrow = IndexCast::build(&mut b.at(start), ty, counter);
        let result = narrow.result(b);
        b.replace_uses_if(counter, result, |_, usage| usage.user != *narrow);
    }
    let step = bounds.step as isize;
    let new = affine::For::build(b, &types, &lower_operands, &upper_operands, &inits, lower, upper, step);
    Some(take_over(b, op, *new))
}

fn raise_parallel(ir: &mut Ir, reader: &mut Reader, op: Op) -> Option<Op> {
    let (old, mut inputs) = (op.cast::<scf::Parallel>(ir).filter(|_| op.results(ir).is_empty())?, Default::default());
    let read = |at: usize| {
        read_bounds(ir, reader, op, &mut inputs, [old.lower_bound(ir)[at], old.upper_bound(ir)[at], old.step(ir)[at]])
    };
    let all: Vec<_> = (0..old.step(ir).len()).map(read).collect::<Option<_>>()?;
    let mut side = |inputs: &Inputs, terms: fn(&Bounds) -> &Vec<Term>| {
        let (map, operands) = reader.apply(ir, inputs, &expressions(all.iter().flat_map(terms)));
        (map, group_sizes(all.iter().map(|bounds| terms(bounds).len())), operands)
    };
    let (lower, upper) = (side(&inputs[0], |bounds| &bounds.lower), side(&inputs[1], |bounds| &bounds.upper));
    let steps = I64List::from(all.iter().map(|bounds| bounds.step).collect::<Vec<_>>());
    let (b, operands) = (&mut Builder::before(ir, op), [lower.2, upper.2].concat());
    let kinds: &'static [Attr] = &[];
    let new = affine::Parallel::build(b, &[], &operands, kinds, lower.0, lower.1, upper.0, upper.1, steps);
    Some(take_over(b, op, *new))
}

fn raise_if(ir: &mut Ir, reader: &mut Reader, op: Op) -> Option<Op> {
    let mut inputs = Inputs::default();
    let (sides, kinds): (Vec<_>, Vec<_>) =
        reader.condition(ir, op, &mut inputs, op.operand(ir, 0))?.into_iter().unzip();
    if !sides.iter().any(|side| side.has_dims()) {
        return None;
    }
    let (map, operands) = reader.apply(ir, &inputs, &sides);
    let set = IntegerSet::new(map.dims(), map.symbols(), map.results().iter().copied().zip(kinds));
    let (types, b) = (ir.types(op.results(ir)), &mut Builder::before(ir, op));
    let new = affine::If::build(b, &types, &operands, set.intern());
    Some(take_over(b, op, *new))
}

fn raise_access(ir: &mut Ir, reader: &mut Reader, op: Op) -> Option<Op> {
    let (is_store, mut inputs) = (op.is::<memref::Store>(ir), Inputs::default());
    let (memref, indices) = op.operands(ir)[usize::from(is_store)..].split_first().map(|pair| (*pair.0, pair.1))?;
    if op.attr(ir, "nontemporal").and_then(Attr::as_bool) == Some(true) || op.attr(ir, "alignment").is_some() {
        return None;
    }
    let terms: Vec<_> = indices.iter().map(|&index| reader.read(ir, op, &mut inputs, index)).collect::<Option<_>>()?;
    let (map, operands): (&'static AffineMap, _) = reader.apply(ir, &inputs, &expressions(&terms));
    let (first, b) = (op.operand(ir, 0), &mut Builder::before(ir, op));
    let new = match is_store {
        true => *affine::Store::build(b, first, memref, &operands, map),
        false => *affine::Load::build(b, memref, &operands, map),
    };
    Some(take_over(b, op, new))
}

/// Gives `new` the regions and the uses of `old`.
fn take_over(b: &mut Builder, old: Op, new: Op) -> Op {
    for position in 0..old.regions(b).len() {
        let (from, to) = (old.regions(b)[position], new.regions(b)[position]);
        b.move_blocks(from, to);
        if let Some(end) = to.entry(b).and_then(|body| body.last(b)) {
            let values = end.operands(b).to_vec();
            affine::Yield::build(&mut Builder::before(b, end), &values);
            b.erase(end);
        }
    }
    let results = new.results(b).to_vec();
    b.replace(old, &results);
    new
}
