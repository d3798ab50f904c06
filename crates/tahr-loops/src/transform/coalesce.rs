//! Coalescing: one loop over all points of a rectangular band, in their old order.

use rustc_hash::FxHashSet;
use tahr_dialects::affine::{DelinearizeIndex, For};
use tahr_dialects::arith::{self, AddI, CeilDivSI, IndexCast, IndexCastUI, MaxSI, MulI, SubI};
use tahr_dialects::mixed::{self, Mixed};
use tahr_dialects::scf;
use tahr_ir::{AffineExpr, Builder, Ir, Op, Result, Type, Value};
use tahr_rewrite::{Job, PassDef};

use super::Declinable;
use super::band::{Band, Plan, band_from, inits_of};
use super::inputs::{Inputs, mentions};
use super::range::{End, Range, can_be_one};
use crate::analysis::Obstacle;

/// Joins perfectly nested `affine.for` or `scf.for` loops into one.
pub static AFFINE_LOOP_COALESCING: PassDef =
    PassDef::new("affine-loop-coalescing", "Joins perfectly nested loops with independent bounds", run).on_functions();

fn run(job: &mut Job) -> Result {
    let is_loop = |ir: &Ir, op: Op| op.is::<For>(ir) || op.is::<scf::For>(ir);
    let mut joined = FxHashSet::<Op>::default();
    for root in job.root.walk(job.ir).filter(|&op| is_loop(job.ir, op)).collect::<Vec<_>>() {
        if joined.contains(&root) {
            continue;
        }
        let (band, location) = (band_from(job.ir, root), root.location(job.ir));
        let holds_loop = root.regions(job.ir)[0].ops(job.ir).any(|op| op.def(job.ir) == root.def(job.ir));
        let imperfect = "it does more than run the loop inside it, or looks at what that carries";
        let mut outcome = Err(Obstacle::new(imperfect));
        for depth in (2..=band.len()).rev() {
            outcome = outcome.or_else(|_| coalesce(job.ir, &band[..depth]).map(|_| depth));
        }
        match outcome {
            Ok(depth) => {
                joined.extend(&band[..depth]);
                job.remark(location, format_args!("{depth} loops coalesced"));
            }
            Err(why) if holds_loop => job.remark(location, format_args!("loop not coalesced: {why}")),
            Err(_) => {}
        }
    }
    Ok(())
}

/// Replaces perfectly nested loops, all `affine.for` or all `scf.for` and outermost first, by one loop, and gives it.
///
/// # Errors
/// If they are not nested perfectly, or a loop's bounds depend on another's counter.
pub fn coalesce(ir: &mut Ir, loops: &[Op]) -> Declinable<Op> {
    match loops.first() {
        Some(first) if first.is::<For>(ir) => coalesce_affine(ir, Band::new(ir, loops)?),
        Some(first) if first.is::<scf::For>(ir) => coalesce_scf(ir, Band::new(ir, loops)?),
        _ => Err(Obstacle::new("it is not a counted loop")),
    }
}

const DEPENDENT_BOUNDS: &str = "the bounds of an inner loop change with an outer one";

/// The product of the numbers of rounds that are known must be far from overflow.
fn check_product(counts: impl Iterator<Item = Option<i64>>) -> Declinable<()> {
    let product = counts.flatten().try_fold(1i64, |product, count| product.checked_mul(count.max(1)));
    product.filter(|&product| product < 1 << 60).map(drop).ok_or_else(|| Obstacle::new("it has too many rounds"))
}

fn coalesce_affine(ir: &mut Ir, mut band: Band) -> Declinable<Op> {
    let mut inputs = Inputs::default();
    let loops = band.ranges(ir, &mut inputs)?;
    for (_, range) in &loops {
        if range.bounds().any(|bound| loops.iter().any(|(counter, _)| mentions(bound, *counter))) {
            return Err(Obstacle::new(DEPENDENT_BOUNDS));
        }
        if !can_be_one(&range.lower) || range.counts().iter().any(|count| count.has_dims()) {
            return Err(Obstacle::new("a number of rounds depends on a counter, so it cannot divide in an affine map"));
        }
    }
    check_product(loops.iter().map(|(_, range)| range.constant_count()))?;
    band.hoist(ir);
    let b = &mut Builder::before(ir, band.loops[0]);
    let counter = inputs.planned();
    let (mut plan, mut total, mut rest) = (Plan::default(), AffineExpr::constant(1), counter);
    for (level, (_, range)) in loops.iter().enumerate().rev() {
        let count = End::Least.as_one(b, &mut inputs, &range.counts());
        let mut at_least = |b: &mut Builder, least: i64| {
            let candidates = End::Greatest.among([count, least.into()]);
            if least == 0 && inputs.is_natural(b, count) {
                count
            } else {
                End::Greatest.as_one(b, &mut inputs, &candidates)
            }
        };
        // Two negative counts must not make a positive one, and no divisor may be 0 even in code that never runs.
        total = total * at_least(b, 0);
        let mut digit = rest;
        if level > 0 {
            let divisor = at_least(b, 1);
            (digit, rest) = (rest % divisor, rest.floor_div(divisor));
        }
        plan.old_counters.insert(0, digit * range.step + End::Greatest.as_one(b, &mut inputs, &range.lower));
    }
    plan.loops.push((counter, Range::new(vec![0.into()], vec![total], 1)));
    Ok(*band.rebuild(b, &mut inputs, &plan)[0])
}

/// The number of rounds as an `index`, which holds the span of any narrower counter.
fn count_of(b: &mut Builder, op: scf::For) -> Mixed {
    if let Some(count) = op.trip_count(b) {
        return Mixed::Static(count as i64);
    }
    let (starts_at_zero, has_unit_step) = (op.lower_bound(b).constant_int(b) == Some(0), has_unit_step(b, op));
    let bounds = [op.lower_bound(b), op.upper_bound(b), op.step(b)];
    let widened = |value: Value| match value.ty(b).is_index() {
        true => value,
        false if op.unsigned_cmp(b) => IndexCastUI::emit(b, Type::index(), value),
        false => IndexCast::emit(b, Type::index(), value),
    };
    let [lower, upper, step] = bounds.map(widened);
    let end = MaxSI::emit(b, upper, lower);
    let span = if starts_at_zero { end } else { SubI::emit(b, end, lower) };
    if has_unit_step {
        return Mixed::Dynamic(span);
    }
    // The step of a loop that is never reached may be anything.
    let step = positive(b, Mixed::Dynamic(step)).materialize(b);
    Mixed::Dynamic(CeilDivSI::emit(b, span, step))
}

fn has_unit_step(ir: &Ir, op: scf::For) -> bool {
    op.step(ir).constant_int(ir) == Some(1)
}

fn positive(b: &mut Builder, number: Mixed) -> Mixed {
    if let Some(constant) = number.constant(b) {
        return Mixed::Static(constant.max(1));
    }
    let (value, one) = (number.materialize(b), arith::index(b, 1));
    Mixed::Dynamic(MaxSI::emit(b, value, one))
}

fn counter_of(b: &mut Builder, op: scf::For, round: Value) -> Value {
    let (lower, step) = (op.lower_bound(b), op.step(b));
    let ty = lower.ty(b);
    let round = if ty.is_index() { round } else { IndexCast::emit(b, ty, round) };
    let distance = if has_unit_step(b, op) { round } else { MulI::emit(b, round, step) };
    if lower.constant_int(b) == Some(0) { distance } else { AddI::emit(b, distance, lower) }
}

fn coalesce_scf(ir: &mut Ir, mut band: Band) -> Declinable<Op> {
    let loops: Vec<scf::For> = band.loops.iter().filter_map(|op| op.cast(ir)).collect();
    for op in &loops {
        if !op.operands(ir)[..3].iter().all(|&bound| band.is_invariant(bound)) {
            return Err(Obstacle::new(DEPENDENT_BOUNDS));
        }
        if op.trip_count(ir).is_none() && op.step(ir).ty(ir).width() > Some(64 - u32::from(op.unsigned_cmp(ir))) {
            return Err(Obstacle::new("its number of rounds may not fit an index"));
        }
    }
    check_product(loops.iter().map(|op| op.trip_count(ir).map(|count| count.try_into().unwrap_or(i64::MAX))))?;
    band.hoist(ir);
    let inits = inits_of(ir, band.loops[0]).to_vec();
    let b = &mut Builder::before(ir, band.loops[0]);
    let counts: Vec<_> = loops.iter().map(|&op| count_of(b, op)).collect();
    let known = counts.iter().filter_map(|count| count.as_static()).product();
    let mut factors: Vec<_> = counts.iter().filter_map(|count| count.as_value()).collect();
    if known != 1 || factors.is_empty() {
        factors.push(arith::index(b, known));
    }
    let total = factors[1..].iter().fold(factors[0], |product, &factor| MulI::emit(b, product, factor));
    let basis: Vec<_> = counts.iter().map(|&count| positive(b, count)).collect();
    let (zero, one) = (arith::index(b, 0), arith::index(b, 1));
    let new = scf::For::with_body(b, zero, total, one, &inits, |b, counter, carried| {
        let (values, numbers) = mixed::split(&basis);
        let digits = DelinearizeIndex::build(b, &vec![Type::index(); loops.len()], counter, &values, numbers);
        let digits = digits.multi_index(b).to_vec();
        let counters: Vec<_> = loops.iter().zip(digits).map(|(&op, digit)| counter_of(b, op, digit)).collect();
        band.move_body(b, &counters, carried)
    });
    let results = new.results(b).to_vec();
    band.retire(b, &results);
    Ok(*new)
}
