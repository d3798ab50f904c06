//! Cutting a loop into shares.

use rustc_hash::FxHashMap;
use tahr_dialects::arith::{self, AddI, CmpI, DivUI, IndexCast, IntPredicate, MaxSI, MaxUI, MinUI, MulI, Select, SubI};
use tahr_dialects::scf::For;
use tahr_ir::interfaces::Loop;
use tahr_ir::{Attr, Builder, InsertPoint, Ir, Mapping, Op, Traits, Type, Value};

use super::SHARES;
use super::choose::Limits;
use super::cost::{Cost, FUEL, SOME_ROUNDS, weight};
use crate::analysis::copy_unless;

/// A loop that is just worth threads has this many shares.
const FEWEST_SHARES: i64 = 8;

/// Enough shares for each thread that the last one is a small part of its work.
const SHARES_PER_THREAD: f64 = 64.0;

/// The shares of an innermost loop are multiples of this many rounds, and so of whole vectors and cache lines.
const ALIGNED_ROUNDS: i64 = 64;

/// Estimates stop growing here, so that the product of two cannot wrap.
const CEILING: i64 = 1 << 30;

/// Puts a loop over shares around `op`, which then runs the rounds of one share.
pub(super) fn into_shares(ir: &mut Ir, op: For, cost: Cost, limits: Limits) {
    let b = &mut Builder::before(ir, op);
    let least_work = (limits.least_work as i64).min(CEILING);
    let range = Range::new(b, [op.lower_bound(b), op.upper_bound(b), op.step(b)]);
    let rounds = range.rounds(b);
    let per_round = match cost.work_is_guessed {
        true => Estimate { root: op, known: FxHashMap::default(), fuel: 0 }.round(b, op, range),
        false => arith::index(b, (cost.per_round as i64).clamp(1, CEILING)),
    };
    let (work, least) = (product(b, rounds, per_round), arith::index(b, least_work));
    let is_large = CmpI::emit(b, work, least, IntPredicate::Uge);
    if cost.is_guessed() && !cost.holds_loops {
        // Beside a short innermost loop even a call would show.
        copy_unless(b, is_large, &[*op]);
        b.point = InsertPoint::Before(*op);
    }

    let least_share = arith::index(b, (least_work / FEWEST_SHARES).max(1));
    let most_shares = arith::index(b, (SHARES_PER_THREAD * limits.threads).min(CEILING as f64) as i64);
    let (worthwhile, few_enough) = (divide_up(b, least_share, per_round), divide_up(b, rounds, most_shares));
    let mut size = MaxUI::emit(b, worthwhile, few_enough);
    if !cost.holds_loops && cost.per_round * ALIGNED_ROUNDS as f64 <= limits.least_work {
        let unit = arith::index(b, ALIGNED_ROUNDS);
        let units = divide_up(b, size, unit);
        size = MulI::emit(b, units, unit);
    }
    let (zero, one, many) = (arith::index(b, 0), arith::index(b, 1), divide_up(b, rounds, size));
    let (at_most_one, stride) = (MinUI::emit(b, many, one), MulI::emit(b, size, range.step));
    let shares = Select::emit(b, is_large, many, at_most_one);
    let last = SubI::emit(b, shares, one);

    let outer = For::with_body(b, zero, shares, one, &[], |b, share, _| {
        let offset = MulI::emit(b, share, stride);
        let first = AddI::emit(b, range.lower, offset);
        let (next, is_last) = (AddI::emit(b, first, stride), CmpI::emit(b, share, last, IntPredicate::Eq));
        let (end, ty) = (Select::emit(b, is_last, range.upper, next), op.step(b).ty(b));
        for (position, bound) in [first, end].into_iter().enumerate() {
            let bound = cast(b, bound, ty);
            b.set_operand(op, position, bound);
        }
        Vec::new()
    });
    let end = outer.terminator(b);
    b.insert(*op, InsertPoint::Before(end));
    b.set_attr(outer, SHARES, Some(Attr::unit()));
}

fn cast(b: &mut Builder, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { IndexCast::emit(b, ty, value) }
}

/// Unsigned. The divisor must not be 0.
fn divide_up(b: &mut Builder, dividend: Value, divisor: Value) -> Value {
    let one = arith::index(b, 1);
    let is_any = MinUI::emit(b, dividend, one);
    let less = SubI::emit(b, dividend, is_any);
    let quotient = DivUI::emit(b, less, divisor);
    AddI::emit(b, quotient, is_any)
}

fn capped(b: &mut Builder, amount: Value) -> Value {
    let ceiling = arith::index(b, CEILING);
    MinUI::emit(b, amount, ceiling)
}

fn product(b: &mut Builder, rounds: Value, per_round: Value) -> Value {
    let (rounds, per_round) = (capped(b, rounds), capped(b, per_round));
    let exact = MulI::emit(b, rounds, per_round);
    capped(b, exact)
}

/// The bounds of a loop as indices, with a step that is safe to divide by.
#[derive(Clone, Copy)]
struct Range {
    lower: Value,
    upper: Value,
    step: Value,
}

impl Range {
    fn new(b: &mut Builder, bounds: [Value; 3]) -> Self {
        let ([lower, upper, step], one) = (bounds.map(|bound| cast(b, bound, Type::index())), arith::index(b, 1));
        Self { lower, upper, step: MaxSI::emit(b, step, one) }
    }

    /// Unsigned.
    fn span(self, b: &mut Builder) -> Value {
        let end = MaxSI::emit(b, self.lower, self.upper);
        SubI::emit(b, end, self.lower)
    }

    /// Unsigned.
    fn rounds(self, b: &mut Builder) -> Value {
        let span = self.span(b);
        divide_up(b, span, self.step)
    }
}

/// Computes before a loop what [`cost`](super::cost) could only guess.
struct Estimate {
    root: For,
    /// For values inside the loop, what they are in a middle round.
    known: FxHashMap<Value, Option<Value>>,
    fuel: usize,
}

impl Estimate {
    /// The work of a middle round; at least 1.
    fn round(&mut self, b: &mut Builder, op: For, range: Range) -> Value {
        let (span, two, counter) = (range.span(b), arith::index(b, 2), op.induction_variable(b));
        let half = DivUI::emit(b, span, two);
        let (middle, ty) = (AddI::emit(b, range.lower, half), counter.ty(b));
        self.known.insert(counter, Some(cast(b, middle, ty)));
        self.regions(b, *op)
    }

    fn regions(&mut self, b: &mut Builder, op: Op) -> Value {
        let mut costliest = arith::index(b, 1);
        for region in op.regions(b).to_vec() {
            let ops: Vec<_> = region.ops(b).collect();
            let mut sum = arith::index(b, ops.iter().map(|&op| weight(b, op)).sum());
            for op in ops {
                if !op.regions(b).is_empty() {
                    let part = self.op(b, op);
                    sum = AddI::emit(b, sum, part);
                }
            }
            costliest = MaxUI::emit(b, costliest, sum);
        }
        costliest
    }

    fn op(&mut self, b: &mut Builder, op: Op) -> Value {
        self.fuel = FUEL;
        let counted = op.cast::<For>(b).and_then(|op| {
            let bounds = [op.lower_bound(b), op.upper_bound(b), op.step(b)].map(|bound| self.value(b, bound));
            Some((op, Range::new(b, [bounds[0]?, bounds[1]?, bounds[2]?])))
        });
        let (rounds, per_round) = match counted {
            Some((op, range)) => (range.rounds(b), self.round(b, op, range)),
            None if op.interface::<Loop>(b).is_some() => (arith::index(b, SOME_ROUNDS), self.regions(b, op)),
            None => return self.regions(b, op),
        };
        product(b, rounds, per_round)
    }

    fn value(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        if !value.is_defined_inside(b, *self.root) {
            return Some(value);
        } else if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let copy = self.copy(b, value);
        self.known.insert(value, copy);
        copy
    }

    fn copy(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        self.fuel = self.fuel.checked_sub(1)?;
        let is_pure = |op: &Op| op.regions(b).is_empty() && op.has(b, Traits::NoMemoryEffect) && op.is_speculatable(b);
        let (op, mut mapping) = (value.op(b).filter(is_pure)?, Mapping::default());
        for operand in op.operands(b).to_vec() {
            mapping.insert(operand, self.value(b, operand)?);
        }
        // The program may never compute this, so it has promised nothing about it.
        let copy = b.copy(op, &mut mapping);
        if copy.attr(b, "overflowFlags").is_some() {
            b.set_attr(copy, "overflowFlags", Some(tahr_ir::Property::into_attr(arith::Overflow::NONE)));
        }
        Some(mapping.lookup(value))
    }
}
