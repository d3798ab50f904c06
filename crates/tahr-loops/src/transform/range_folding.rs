//! Moving what is added to an `scf.for`'s counter, or multiplies it, into the loop's bounds.
//!
//! The new loop has the same rounds only if each factor is positive and no bound wraps. Where constants and types do not
//! show that, the values are tested before the loop.

use tahr_dialects::arith::{self, AddI, AndI, CmpI, IntPredicate, MulI};
use tahr_dialects::scf;
use tahr_ir::interfaces::Loop;
use tahr_ir::{Builder, Ir, Op, Result, Value};
use tahr_rewrite::{Job, PassDef};

use super::Declinable;
use crate::analysis::{Obstacle, copy_unless};

/// Folds additions to the counter of an `scf.for`, and multiplications of it, into the bounds.
pub static SCF_FOR_LOOP_RANGE_FOLDING: PassDef =
    PassDef::new("scf-for-loop-range-folding", "Folds sums and products of a loop's counter into its bounds", run)
        .on_functions();

const LONGEST_CHAIN: usize = 32;

/// A test must let through values of at least this many bits, or it would seldom pass.
const FEWEST_BITS: u32 = 2;

fn run(job: &mut Job) -> Result {
    for op in job.root.walk_post_order(job.ir).filter_map(|op| op.cast::<scf::For>(job.ir)).collect::<Vec<_>>() {
        if !links(job.ir, op).is_empty() {
            let location = op.location(job.ir);
            match fold_range(job.ir, op) {
                Ok(()) => job.remark(location, "range folded"),
                Err(why) => job.remark(location, format_args!("range not folded: {why}")),
            }
        }
    }
    Ok(())
}

/// An op that alone uses the counter or the link before it, and its other operand.
#[derive(Clone, Copy)]
struct Link {
    op: Op,
    other: Value,
    multiplies: bool,
}

fn links(ir: &Ir, op: scf::For) -> Vec<Link> {
    let link = |value: Value| {
        let only = value.single_use(ir).filter(|only| only.user.is::<AddI>(ir) || only.user.is::<MulI>(ir))?;
        let other = only.user.operand(ir, 1 - only.position);
        let is_invariant = other.constant_int(ir).is_some() || !other.is_defined_inside(ir, *op);
        is_invariant.then_some(Link { op: only.user, other, multiplies: only.user.is::<MulI>(ir) })
    };
    std::iter::successors(link(op.induction_variable(ir)), |last| link(last.op.result(ir)))
        .take(LONGEST_CHAIN)
        .collect()
}

/// The least and the greatest value.
type Interval = (i128, i128);

/// What is known of the operands of a loop and its links if each lies within `limit` of 0.
struct Assumption {
    limit: i128,
    /// What must be tested for that to hold.
    tests: Vec<(Value, Interval)>,
}

impl Assumption {
    fn of(&mut self, ir: &Ir, value: Value, least: i128) -> Option<Interval> {
        if let Some(number) = value.constant_int(ir).map(i128::from) {
            return (number >= least).then_some((number, number));
        }
        let (wanted, width) = ((least.max(-self.limit), self.limit), value.ty(ir).width()?);
        let is_extension = |op: &Op| op.is::<arith::IndexCast>(ir) || op.is::<arith::ExtSI>(ir);
        let source = value.op(ir).filter(is_extension).and_then(|op| op.operand(ir, 0).ty(ir).width());
        let half = 1i128 << (source.unwrap_or(width).clamp(1, width) - 1);
        if (-half < wanted.0 || half - 1 > wanted.1) && !self.tests.contains(&(value, wanted)) {
            self.tests.push((value, wanted));
        }
        Some((wanted.0.max(-half), wanted.1.min(half - 1)))
    }

    /// Whether every bound, and the counter after the last round, keeps its sign and size after each link.
    fn suffices(&mut self, ir: &Ir, op: scf::For, links: &[Link]) -> Option<()> {
        let most = (1i128 << (op.step(ir).ty(ir).width().filter(|width| (2..=64).contains(width))? - 1)) - 1;
        let least = if op.unsigned_cmp(ir) { 0 } else { -most - 1 };
        let (lower, upper) = (self.of(ir, op.lower_bound(ir), least)?, self.of(ir, op.upper_bound(ir), least)?);
        let (mut low, mut high, mut step) =
            (lower.0.min(upper.0), lower.1.max(upper.1), self.of(ir, op.step(ir), 1)?.1);
        for link in links {
            let other = self.of(ir, link.other, if link.multiplies { 1 } else { least })?;
            (low, high, step) = match link.multiplies {
                true => ((low * other.0).min(low * other.1), (high * other.0).max(high * other.1), step * other.1),
                false => (low + other.0, high + other.1, step),
            };
            (low >= least && high + step - 1 <= most && step <= most).then_some(())?;
        }
        Some(())
    }
}

/// Folds into the bounds of `op` the additions and multiplications that are the only use of its counter.
///
/// # Errors
/// If there is none, a factor is not positive, or a bound would wrap. Also if that needs a test and the loop holds
/// another, since each test doubles the code.
pub fn fold_range(ir: &mut Ir, op: scf::For) -> Declinable<()> {
    let links = links(ir, op);
    let is_innermost = || !op.region(ir).walk(ir).any(|inner| inner.interface::<Loop>(ir).is_some());
    let tests_for = |count: usize| {
        let tests = (FEWEST_BITS..63).rev().find_map(|bits| {
            let mut assumption = Assumption { limit: 1 << bits, tests: Vec::new() };
            assumption.suffices(ir, op, &links[..count]).map(|()| assumption.tests)
        })?;
        (tests.is_empty() || is_innermost()).then_some((count, tests))
    };
    let Some((count, tests)) = (1..=links.len()).rev().find_map(tests_for) else {
        return Err(Obstacle::new(match links.first() {
            None => "no sum or product is the only use of its counter",
            Some(link) if link.multiplies && link.other.constant_int(ir).is_some_and(|n| n <= 0) => {
                "the factor is not positive"
            }
            Some(_) => "its bounds might wrap",
        }));
    };
    keep_original_unless(ir, op, &tests);
    let b = &mut Builder::before(ir, op);
    for link in &links[..count] {
        let (ty, mut bounds) = (link.other.ty(b), [op.lower_bound(b), op.upper_bound(b), op.step(b)]);
        let inner = link.other.constant_int(b).filter(|_| link.other.is_defined_inside(b, *op));
        let other = inner.map_or(link.other, |number| arith::integer(b, ty, number));
        match link.multiplies {
            true => bounds = bounds.map(|bound| MulI::emit(b, bound, other)),
            false => bounds[..2].iter_mut().for_each(|bound| *bound = AddI::emit(b, *bound, other)),
        }
        bounds.into_iter().enumerate().for_each(|(position, bound)| b.set_operand(op, position, bound));
        let counter = op.induction_variable(b);
        b.replace(link.op, &[counter]);
    }
    Ok(())
}

/// Makes `op` run only if each value lies in its interval, and a copy of it otherwise.
fn keep_original_unless(ir: &mut Ir, op: scf::For, tests: &[(Value, Interval)]) {
    let b = &mut Builder::before(ir, op);
    let mut all = None;
    for &(value, (low, high)) in tests {
        let (ty, half) = (value.ty(b), 1i128 << (value.ty(b).width().unwrap_or(64) - 1));
        let sides = [(low > -half, low, IntPredicate::Sge), (high < half - 1, high, IntPredicate::Sle)];
        for (_, limit, predicate) in sides.into_iter().filter(|side| side.0) {
            let limit = arith::integer(b, ty, limit);
            let holds = CmpI::emit(b, value, limit, predicate);
            all = Some(all.map_or(holds, |earlier| AndI::emit(b, earlier, holds)));
        }
    }
    if let Some(all) = all {
        copy_unless(b, all, &[*op]);
    }
}
