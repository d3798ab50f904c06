//! Turning nests of mapped `scf.parallel` into launches.
//!
//! Every thread runs the ops that stand around an inner loop, and nothing orders them against that loop. So an inner
//! loop is spread over threads only if those ops have no effects. Any other stays a loop that its thread runs alone.

use tahr_dialects::affine;
use tahr_dialects::arith::{self, IntPredicate};
use tahr_dialects::scf::{self, Parallel};
use tahr_ir::{AffineMap, Builder, InsertPoint, Ir, Op, Result, Value, ensure};
use tahr_rewrite::{Job, PassDef};

use super::map_loops::{MAPPING, outermost_loops};
use crate::gpu::{Launch, LoopDimMap, Processor};

pub(crate) static PASS: PassDef =
    PassDef::new("convert-parallel-loops-to-gpu", "Turns scf.parallel loops with a mapping into gpu.launch", |job| {
        for root in outermost_loops(job.root, job.ir) {
            let nest = plan(root, job)?;
            if !nest.is_empty() {
                convert(&nest, &mut Builder::before(job.ir, root))?;
            }
        }
        Ok(())
    });

/// A number that is known before the launch.
#[derive(Clone, Copy)]
enum Known {
    Constant(i64),
    Outer(Value),
}

/// A dimension that is spread over processors.
struct Spread {
    mapping: LoopDimMap,
    /// The lower bound, a number that the upper bound does not exceed, and the step.
    range: [Known; 3],
    /// Whether the upper bound may be less than that number.
    is_ragged: bool,
}

/// A loop, with `None` for each sequential dimension.
struct Level {
    op: Parallel,
    dimensions: Vec<Option<Spread>>,
}

fn mapping(op: Parallel, ir: &Ir) -> Result<Option<Vec<LoopDimMap>>> {
    let Some(attr) = op.attr(ir, MAPPING) else { return Ok(None) };
    let entries = attr.as_array().and_then(|all| all.iter().map(|one| one.downcast().copied()).collect());
    let entries: Vec<LoopDimMap> = entries.unwrap_or_default();
    let rank = op.step(ir).len();
    ensure!(
        entries.len() == rank,
        op,
        ir,
        "needs '{MAPPING}' to have a #gpu.loop_dim_map for each of {rank} dimensions"
    );
    let is_unary = |map: &AffineMap| (map.dims(), map.symbols(), map.results().len()) == (1, 0, 1);
    let mut taken = Vec::new();
    for entry in entries.iter().filter(|entry| entry.processor != Processor::Sequential) {
        ensure!(
            is_unary(entry.map) && is_unary(entry.bound),
            op,
            ir,
            "needs each 'map' and 'bound' to be like (d0) -> (d0)"
        );
        ensure!(!taken.contains(&entry.processor), op, ir, "maps two dimensions to {}", entry.processor.word());
        taken.push(entry.processor);
    }
    Ok(Some(entries))
}

/// A constant that `value` cannot exceed. Tiling leaves bounds that have one.
fn ceiling(value: Value, ir: &Ir, depth: u32) -> Option<i64> {
    let op = value.op(ir)?;
    let inner = |position| ceiling(op.operand(ir, position), ir, depth.checked_sub(1)?);
    if let Some(least) = op.cast::<affine::Min>(ir) {
        least.map(ir).results().iter().filter_map(|result| result.as_constant()).min()
    } else if op.is::<arith::MinSI>(ir) {
        [0, 1].into_iter().filter_map(inner).min()
    } else if op.is::<arith::MulI>(ir) {
        let factor = |position| op.operand(ir, position).constant_int(ir).filter(|&factor| factor > 0);
        [0, 1].into_iter().find_map(|position| inner(position)?.checked_mul(factor(1 - position)?))
    } else {
        value.constant_int(ir)
    }
}

/// How the loop `op` is spread, or why it cannot be.
fn level(op: Parallel, entries: &[LoopDimMap], outer: &[Level], ir: &Ir) -> Result<Level, &'static str> {
    if !op.results(ir).is_empty() {
        return Err("it has a reduction");
    }
    let root = outer.first().map_or(op, |level| level.op);
    let known = |value: Value| match value.constant_int(ir) {
        Some(number) => Some(Known::Constant(number)),
        None => (!value.is_defined_inside(ir, *root)).then_some(Known::Outer(value)),
    };
    let spread = |(axis, &mapping): (usize, &LoopDimMap)| {
        if mapping.processor == Processor::Sequential {
            return Ok(None);
        }
        let mut others = outer.iter().flat_map(|level| &level.dimensions).flatten();
        if others.any(|other| other.mapping.processor == mapping.processor) {
            return Err("a loop around it has the same processor");
        }
        let upper = op.upper_bound(ir)[axis];
        let limit = known(upper).or_else(|| ceiling(upper, ir, 4).map(Known::Constant));
        match (known(op.lower_bound(ir)[axis]), limit, known(op.step(ir)[axis])) {
            (Some(lower), Some(limit), Some(step)) => {
                Ok(Some(Spread { mapping, range: [lower, limit, step], is_ragged: known(upper).is_none() }))
            }
            _ => Err("its bounds are not known before the launch"),
        }
    };
    Ok(Level { op, dimensions: entries.iter().enumerate().map(spread).collect::<Result<_, _>>()? })
}

/// The loops from `root` inward that the launch takes the place of.
fn plan(root: Parallel, job: &mut Job) -> Result<Vec<Level>> {
    // Six processors can be dealt out within a few levels, and each further one costs a look at all inside it.
    const MAX_LEVELS: usize = 16;
    let (mut nest, mut next) = (Vec::new(), Some(root));
    while let Some(op) = next.take().filter(|_| nest.len() < MAX_LEVELS) {
        let ir = &*job.ir;
        let Some(entries) = mapping(op, ir)? else { break };
        let is_harmless = |other: Op| other == *op || other.has_no_effects(ir);
        let is_alone = op == root || op.block(ir).is_some_and(|block| block.ops(ir).all(is_harmless));
        match if is_alone { level(op, &entries, &nest, ir) } else { Err("ops beside it have effects") } {
            Ok(level) => {
                nest.push(level);
                next = op.body(ir).ops(ir).find_map(|inner| inner.cast(ir));
            }
            Err(why) => job.remark(op.location(ir), format_args!("this loop is not spread over the GPU: {why}")),
        }
    }
    Ok(nest)
}

fn apply(map: &AffineMap, input: Value, b: &mut Builder) -> Result<Value> {
    affine::expand_expr(b, map.results()[0], &[input], &[])
}

/// The number of processors, which is not positive for an empty loop.
fn processor_count(spread: &Spread, b: &mut Builder) -> Result<Value> {
    let value = |known, b: &mut Builder| match known {
        Known::Constant(number) => arith::index(b, number),
        Known::Outer(value) => value,
    };
    let rounds = match spread.range {
        [Known::Constant(lower), Known::Constant(upper), Known::Constant(step)] if step > 0 => {
            let rounds = (i128::from(upper) - i128::from(lower) + i128::from(step) - 1) / i128::from(step);
            let rounds = rounds.clamp(0, i64::MAX.into()) as i64;
            let count = spread.mapping.bound.evaluate(&[Some(rounds)]);
            if let Some(count) = count {
                return Ok(arith::index(b, count[0]));
            }
            arith::index(b, rounds)
        }
        [Known::Constant(0), upper, Known::Constant(1)] => value(upper, b),
        range => {
            let ([lower, upper, step], one) = (range.map(|known| value(known, b)), arith::index(b, 1));
            let (length, slack) = (arith::SubI::emit(b, upper, lower), arith::SubI::emit(b, step, one));
            let padded = arith::AddI::emit(b, length, slack);
            arith::DivSI::emit(b, padded, step)
        }
    };
    apply(spread.mapping.bound, rounds, b)
}

/// Moves the builder into a new `scf.if`.
fn enter_if(condition: Value, b: &mut Builder) {
    let block = scf::If::with_then(b, condition, |_| {}).then_block(b);
    b.point = InsertPoint::start(b, block);
}

fn convert(nest: &[Level], b: &mut Builder) -> Result {
    let mut sizes = [arith::index(b, 1); 6];
    for spread in nest.iter().flat_map(|level| &level.dimensions).flatten() {
        sizes[spread.mapping.processor as usize] = processor_count(spread, b)?;
    }
    // A loop may have no rounds, but a launch must have threads.
    let doubtful: Vec<_> = sizes.into_iter().filter(|size| size.constant_int(b).is_none_or(|size| size <= 0)).collect();
    if !doubtful.is_empty() {
        let zero = arith::index(b, 0);
        let tests: Vec<_> = doubtful.iter().map(|&size| arith::CmpI::emit(b, size, zero, IntPredicate::Sgt)).collect();
        let all = tests[1..].iter().fold(tests[0], |all, &test| arith::AndI::emit(b, all, test));
        enter_if(all, b);
    }
    let [gx, gy, gz, bx, by, bz] = sizes;
    let launch = Launch::create(b, [gx, gy, gz], [bx, by, bz]);
    let (root, start) = (*nest[0].op, InsertPoint::start(b, launch.body(b)));
    b.detach(root);
    b.insert(root, start);
    let ids = [launch.block_ids(b), launch.thread_ids(b)].concat();
    nest.iter().try_for_each(|level| dissolve(level, &ids, &mut Builder::before(b, level.op)))
}

/// Replaces a loop by the rounds that the processor with the given `ids` runs.
fn dissolve(Level { op, dimensions }: &Level, ids: &[Value], b: &mut Builder) -> Result {
    let mut counters = Vec::new();
    for (axis, dimension) in dimensions.iter().enumerate() {
        let (lower, upper, step) = (op.lower_bound(b)[axis], op.upper_bound(b)[axis], op.step(b)[axis]);
        let Some(spread) = dimension else {
            let sequence = scf::For::with_body(b, lower, upper, step, &[], |_, _, _| Vec::new());
            counters.push(sequence.induction_variable(b));
            b.point = InsertPoint::start(b, sequence.body(b));
            continue;
        };
        let round = apply(spread.mapping.map, ids[spread.mapping.processor as usize], b)?;
        let distance = if step.constant_int(b) == Some(1) { round } else { arith::MulI::emit(b, round, step) };
        let counter = if lower.constant_int(b) == Some(0) { distance } else { arith::AddI::emit(b, distance, lower) };
        if spread.is_ragged {
            enter_if(arith::CmpI::emit(b, counter, upper, IntPredicate::Slt), b);
        }
        counters.push(counter);
    }
    let (body, end, point) = (op.body(b), op.reduce(b), b.point);
    b.erase(end);
    b.inline_block(body, point, &counters);
    b.erase(*op);
    Ok(())
}
