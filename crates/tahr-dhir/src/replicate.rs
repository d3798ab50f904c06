//! `--lower-replicate` and `--lower-converge`.

use tahr_dialects::affine::{self, For};
use tahr_dialects::arith::{self, AtomicRmwKind};
use tahr_ir::{AffineExpr, AffineMap, Attr, AttrKind, Builder, Ir, Mapping, Op, Property, Result, Type, Value, ensure};
use tahr_loops::analysis::Nest;
use tahr_rewrite::{Job, PassDef};

use crate::Cluster;
use crate::dialect::{Converge, Part, Replicate, Task, body, parts_of, unwrap};
use crate::regions::have_one_writer;
use crate::work::Estimator;

/// Gives each node a range of iterations whose work is proportional to its speed.
pub(crate) static LOWER_REPLICATE: PassDef =
    PassDef::new("lower-replicate", "Splits each dhir.replicate into a task for each node", run).on_module();

/// Leaves the loop to all nodes. Since each exchange brings only what is lacking, a trip of a stencil moves its borders.
pub(crate) static LOWER_CONVERGE: PassDef =
    PassDef::new("lower-converge", "Replaces each dhir.converge by its loop", |job| {
        let converges: Vec<_> = job.root.walk_post_order(job.ir).filter(|op| op.is::<Converge>(job.ir)).collect();
        converges.into_iter().for_each(|op| unwrap(job.ir, op));
        Ok(())
    });

/// At how many points the work of the iterations is sampled.
const SAMPLES: usize = 256;
/// The denominator of the fractions at which a range with dynamic bounds is cut.
const WHOLE: i64 = 1 << 16;

fn run(job: &mut Job) -> Result {
    let (cluster, ir) = (Cluster::of(job.ir, job.root)?, &mut *job.ir);
    let groups = job.root.walk(ir).filter_map(|op| op.cast::<Task>(ir)?.group(ir));
    let first_group = groups.max().map_or(0, |last| last.wrapping_add(1));
    let replicates: Vec<_> = job.root.walk_post_order(ir).filter(|op| op.is::<Replicate>(ir)).collect();
    (0..).zip(replicates).try_for_each(|(count, op)| split(ir, op, &cluster, first_group.wrapping_add(count)))
}

pub(crate) fn can_be_cut(ir: &Ir, op: For) -> Result<(), &'static str> {
    match op.step(ir) {
        1 => Ok(()),
        2..0x4000_0000 if op.lower_bound_map(ir).results().len() == 1 => Ok(()),
        _ => Err("its step and its lower bound do not tell where a share could start"),
    }
}

/// The fraction of the iterations that comes before each node's share, and then 1.
fn fractions(ir: &Ir, op: For, cluster: &Cluster) -> Vec<f64> {
    let mut estimator = Estimator::new(ir);
    let samples = (estimator.trips(*op) as usize).clamp(1, SAMPLES);
    let work: Vec<_> =
        (0..samples).map(|at| estimator.iteration(op, (at as f64 + 0.5) / samples as f64).clamp(1.0, 1e100)).collect();
    let (per_speed, mut fractions) = (work.iter().sum::<f64>() / cluster.speed(), vec![0.0]);
    // What the shares so far need beyond the samples before this one.
    let (mut sample, mut wanted) = (0, 0.0);
    for node in &cluster.nodes[..cluster.nodes.len() - 1] {
        wanted += per_speed / node.cost;
        while sample + 1 < samples && wanted >= work[sample] {
            (wanted, sample) = (wanted - work[sample], sample + 1);
        }
        fractions.push((sample as f64 + (wanted / work[sample]).min(1.0)) / samples as f64);
    }
    fractions.push(1.0);
    fractions
}

/// The lower and the upper bound as maps of the same operands.
fn joined_bounds(ir: &Ir, op: For) -> (AffineMap, AffineMap, Vec<Value>) {
    let [(lower, starts), (upper, ends)] = op.bounds(ir);
    let inputs = (lower.dims() + upper.dims(), lower.symbols() + upper.symbols());
    let dims: Vec<_> = (0..inputs.0 as u32).map(AffineExpr::dim).collect();
    let symbols: Vec<_> = (0..inputs.1 as u32).map(AffineExpr::symbol).collect();
    let (starts, ends) = (starts.split_at(lower.dims()), ends.split_at(upper.dims()));
    (
        lower.substitute(&dims[..lower.dims()], &symbols[..lower.symbols()], inputs),
        upper.substitute(&dims[lower.dims()..], &symbols[lower.symbols()..], inputs),
        [starts.0, ends.0, starts.1, ends.1].concat(),
    )
}

/// The same, with bounds that lie as far apart as the loop really goes, if symbols can stand for them. A bound such as
/// the largest index, given for "none" or "no limit", would else overflow when the range is cut.
fn tight_bounds(b: &mut Builder, op: For) -> (AffineMap, AffineMap, Vec<Value>) {
    let (lower, upper, operands) = joined_bounds(b, op);
    if lower.dims() > 0 || lower.as_constant().zip(upper.as_constant()).is_some() {
        return (lower, upper, operands);
    }
    let [first, second] = [0, 1].map(AffineExpr::symbol);
    let known_start = lower.as_constant().map(AffineExpr::constant);
    let (start, end) =
        (affine::Max::emit(b, &operands, lower.intern()), affine::Min::emit(b, &operands, upper.intern()));
    let end = affine::Max::emit(b, &[start, end], AffineMap::new(0, 2, [first, second]).intern());
    (AffineMap::new(0, 2, [known_start.unwrap_or(first)]), AffineMap::new(0, 2, [second]), vec![start, end])
}

fn split(ir: &mut Ir, replicate: Op, cluster: &Cluster, group: i64) -> Result {
    let op = body(replicate, ir).first(ir).and_then(|op| op.cast::<For>(ir)).expect("a replicate holds a loop");
    let (parts, step) = (parts_of(replicate, ir), op.step(ir) as i64);
    can_be_cut(ir, op).map_err(|why| replicate.error(ir, format_args!("cannot be split: {why}")))?;
    ensure!(
        have_one_writer(ir, op, &parts),
        replicate,
        ir,
        "cannot be split: two nodes might update the same elements"
    );
    let kinds = reductions(ir, replicate, op)?;
    let (fractions, b) = (fractions(ir, op, cluster), &mut Builder::before(ir, replicate));
    let (lower, upper, operands) = tight_bounds(b, op);
    let (start, end) = (lower.results()[0], upper.results()[0]);
    let trips = (end - start).ceil_div(step);
    let cut = |fraction: f64| match trips.as_constant() {
        _ if fraction == 1.0 => start + trips * step,
        Some(trips) => start + AffineExpr::constant((trips as f64 * fraction).round() as i64) * step,
        None => start + (trips * (fraction * WHOLE as f64).round() as i64).floor_div(WHOLE) * step,
    };
    let map = |results: Vec<AffineExpr>| AffineMap::new(lower.dims(), lower.symbols(), results);
    let mut partials = Vec::<Task>::new();
    let shares = fractions.windows(2).map(|share| (cut(share[0]), cut(share[1]))).enumerate();
    for (node, (first, next)) in shares.filter(|(_, (first, next))| first != next) {
        let range = [first, next - step].map(|counter| match counter.as_constant() {
            Some(number) => arith::index(b, number),
            None => affine::Apply::emit(b, &operands, map(vec![counter]).intern()),
        });
        let inits = op.inits(b).to_vec().into_iter().zip(&kinds);
        let inits: Vec<_> =
            inits.map(|(init, &kind)| if partials.is_empty() { init } else { neutral(b, kind, init) }).collect();
        let share = b.copy(*op, &mut Mapping::default());
        // The last cut is at or after the old bound, and with the same iterations before it.
        for (group, name, bound, old) in [(0, "lowerBoundMap", first, &lower), (1, "upperBoundMap", next, &upper)] {
            let results = [bound].into_iter().chain(old.results()[1..].iter().copied()).collect();

            b.set_attr(share, name, Some(Attr::new(AttrKind::AffineMap(map(results)))));
            b.set_operand_group(share, group, &operands);
        }
        b.set_operand_group(share, 2, &inits);
        let own = |part: &Part| {
            Part { symbols: [&range[..], &part.symbols].concat(), ..part.clone() }.tidied(b, part.rank(b))
        };
        let own: Vec<_> = parts.iter().map(own).collect();
        let task = Task::around(b, share, Some(node), &own);
        b.set_attr(task, "group", Some(Attr::integer(Type::i64(), group)));
        partials.push(task);
    }
    let total = |(position, kind): (usize, &AtomicRmwKind)| {
        let each: Vec<_> = partials.iter().map(|task| task.outputs(b)[position]).collect();
        each.into_iter().reduce(|so_far, more| kind.combine(b, so_far, more)).unwrap_or(op.inits(b)[position])
    };
    let totals: Vec<_> = kinds.iter().enumerate().map(total).collect();
    b.replace(replicate, &totals);
    Ok(())
}

/// How each carried value combines. What overflow flags promise of the old partial results need not hold for the new.
fn reductions(ir: &mut Ir, replicate: Op, op: For) -> Result<Vec<AtomicRmwKind>> {
    if op.results(ir).is_empty() {
        return Ok(Vec::new());
    }
    let (nest, mut kinds) = (Nest::new(ir, op), Vec::new());
    for carried in nest.loops().first().map_or(&[][..], |own| &own.carried) {
        kinds.extend(carried.reduction.filter(|reduction| reduction.may_reorder()).map(|reduction| reduction.kind));
        for &update in &carried.updates {
            if update.attr(ir, "overflowFlags").is_some() {
                ir.set_attr(update, "overflowFlags", Some(arith::Overflow::NONE.into_attr()));
            }
        }
    }
    ensure!(
        kinds.len() == op.results(ir).len(),
        replicate,
        ir,
        "carries a value that is no reduction whose order is free"
    );
    Ok(kinds)
}

/// What a later share of a reduction starts from. The first value serves wherever taking it twice does no harm.
fn neutral(b: &mut Builder, kind: AtomicRmwKind, first: Value) -> Value {
    let ty = first.ty(b);
    match kind {
        AtomicRmwKind::AddF => arith::float(b, ty, -0.0),
        AtomicRmwKind::MulF => arith::float(b, ty, 1.0),
        AtomicRmwKind::AddI | AtomicRmwKind::XOrI => arith::integer(b, ty, 0),
        AtomicRmwKind::MulI => arith::integer(b, ty, 1),
        _ => first,
    }
}
