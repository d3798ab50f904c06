//! How much work a loop is likely to be, in simple operations.
//!
//! Each counter is taken to stand in the middle of its range, which gives the mean for a triangular nest.

use rustc_hash::FxHashMap;
use tahr_dialects::{affine, scf};
use tahr_ir::{AffineMap, Ir, Op, Value};

/// What a number that is known only at run time is taken to be. It is large, so that what looks small is small.
const LARGE: i64 = 1 << 20;

/// The rounds of an inner loop of which nothing can be said.
pub(super) const SOME_ROUNDS: i64 = 16;

/// How many ops are looked through for one bound.
pub(super) const FUEL: usize = 64;

/// The estimate for one execution of a loop.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cost {
    pub rounds: f64,
    pub per_round: f64,
    /// Whether `rounds` depends on what is known only at run time.
    pub rounds_are_guessed: bool,
    /// The same for `per_round`.
    pub work_is_guessed: bool,
    pub holds_loops: bool,
}

impl Cost {
    pub(super) fn total(self) -> f64 {
        self.rounds * self.per_round
    }

    pub(super) fn is_guessed(self) -> bool {
        self.rounds_are_guessed || self.work_is_guessed
    }
}

/// The work of an op, without its regions. Scalar arithmetic counts least, since it is likely to be vectorised.
pub(super) fn weight(ir: &Ir, op: Op) -> i64 {
    let is_vector = op.operands(ir).iter().chain(op.results(ir)).any(|value| value.ty(ir).is_vector());
    let scalar = match op.name(ir).split_once('.').unwrap_or_default() {
        (_, "constant" | "yield" | "dim") => 0,
        ("math", "absf" | "absi" | "fma") => 1,
        ("math", _) | ("func", _) => 16,
        ("arith", name) if name.contains("div") || name.contains("rem") => 4,
        _ => 1,
    };
    if is_vector { 3 * scalar } else { scalar }
}

pub(super) fn is_counted(ir: &Ir, op: Op) -> bool {
    op.is::<affine::For>(ir) || op.is::<scf::For>(ir)
}

/// The cost of `root` and of each counted loop in it. The caller limits the depth of the regions.
pub(super) fn of_nest(ir: &Ir, root: Op) -> FxHashMap<Op, Cost> {
    let mut estimator = Estimator { ir, root, known: FxHashMap::default(), costs: FxHashMap::default(), fuel: 0 };
    estimator.op(root);
    estimator.costs
}

#[derive(Clone, Copy)]
struct Number {
    value: i64,
    is_guessed: bool,
}

impl Number {
    const UNKNOWN: Self = Self { value: LARGE, is_guessed: true };

    fn sure(value: i64) -> Self {
        Self { value, is_guessed: false }
    }

    fn with(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        Self { value: combine(self.value, other.value), is_guessed: self.is_guessed || other.is_guessed }
    }
}

struct Estimator<'a> {
    ir: &'a Ir,
    root: Op,
    known: FxHashMap<Value, Number>,
    costs: FxHashMap<Op, Cost>,
    fuel: usize,
}

impl Estimator<'_> {
    fn op(&mut self, op: Op) -> Cost {
        let (ir, rounds) = (self.ir, self.rounds(op));
        let mut cost = Cost {
            rounds: rounds.map_or(1.0, |rounds| rounds.value as f64),
            per_round: weight(ir, op) as f64,
            rounds_are_guessed: rounds.is_some_and(|rounds| rounds.is_guessed),
            work_is_guessed: false,
            holds_loops: false,
        };
        let mut costliest = 0.0;
        for region in op.regions(ir) {
            let mut sum = 0.0;
            for inner in region.ops(ir) {
                let part = self.op(inner);
                sum += part.total();
                cost.work_is_guessed |= part.is_guessed();
                cost.holds_loops |= part.holds_loops || inner.interface::<tahr_ir::interfaces::Loop>(ir).is_some();
            }
            costliest = f64::max(costliest, sum);
        }
        cost.per_round += costliest;
        self.costs.extend(is_counted(ir, op).then_some((op, cost)));
        cost
    }

    /// `None` if the op is no loop.
    fn rounds(&mut self, op: Op) -> Option<Number> {
        let ir = self.ir;
        op.interface::<tahr_ir::interfaces::Loop>(ir)?;
        self.fuel = FUEL;
        let (counter, lower, upper, step) = if let Some(op) = op.cast::<affine::For>(ir) {
            let [lower, upper] = op.bounds(ir);
            let (lower, upper) = (self.map(lower, i64::max), self.map(upper, i64::min));
            (op.induction_variable(ir), lower, upper, Number::sure(op.step(ir) as i64))
        } else if let Some(op) = op.cast::<scf::For>(ir) {
            let [lower, upper, step] = [op.lower_bound(ir), op.upper_bound(ir), op.step(ir)].map(|x| self.value(x));
            (op.induction_variable(ir), lower, upper, if step.is_guessed { Number { value: 1, ..step } } else { step })
        } else {
            return Some(Number { value: SOME_ROUNDS, is_guessed: true });
        };
        self.known.insert(counter, lower.with(upper, i64::midpoint));
        let span = upper.with(lower, i64::saturating_sub);
        let rounds = span.with(step, |span, step| (span.max(0) as u64).div_ceil(step.max(1) as u64) as i64);
        // Two unknown numbers may have cancelled.
        Some(match rounds {
            Number { value: ..=2, is_guessed: true } if op == self.root => Number::UNKNOWN,
            Number { value: ..=2, is_guessed: true } => Number { value: SOME_ROUNDS, is_guessed: true },
            _ => rounds,
        })
    }

    fn map(&mut self, (map, operands): (&AffineMap, &[Value]), pick: fn(i64, i64) -> i64) -> Number {
        let inputs: Vec<_> = operands.iter().map(|&operand| self.value(operand)).collect();
        let results = map.evaluate(&inputs.iter().map(|input| Some(input.value)).collect::<Vec<_>>());
        let is_guessed = inputs.iter().any(|input| input.is_guessed);
        results
            .and_then(|all| all.into_iter().reduce(pick))
            .map_or(Number::UNKNOWN, |value| Number { value, is_guessed })
    }

    fn value(&mut self, value: Value) -> Number {
        if let Some(known) = value.constant_int(self.ir).map(Number::sure).or(self.known.get(&value).copied()) {
            return known;
        }
        let number = value.op(self.ir).and_then(|op| self.result(op)).unwrap_or(Number::UNKNOWN);
        self.known.insert(value, number);
        number
    }

    fn result(&mut self, op: Op) -> Option<Number> {
        self.fuel = self.fuel.checked_sub(1)?;
        let (ir, operands) = (self.ir, op.operands(self.ir));
        let map = || Some((op.attr(ir, "map")?.as_affine_map()?, operands));
        let combine: fn(i64, i64) -> i64 = match op.name(ir) {
            "affine.apply" | "affine.min" => return Some(self.map(map()?, i64::min)),
            "affine.max" => return Some(self.map(map()?, i64::max)),
            "arith.index_cast" | "arith.extsi" | "arith.extui" => return Some(self.value(operands[0])),
            "arith.addi" => i64::saturating_add,
            "arith.subi" => i64::saturating_sub,
            "arith.muli" => i64::saturating_mul,
            "arith.minsi" | "arith.minui" => i64::min,
            "arith.maxsi" | "arith.maxui" => i64::max,
            "arith.divsi" | "arith.divui" | "arith.floordivsi" | "arith.ceildivsi" => |lhs, rhs| lhs / rhs.max(1),
            _ => return None,
        };
        Some(self.value(operands[0]).with(self.value(operands[1]), combine))
    }
}
