//! Estimates of work and of data. They only steer choices, so a wrong one costs time and nothing else.

use tahr_dialects::affine::{self, For};
use tahr_dialects::scf;
use tahr_ir::interfaces::Loop;
use tahr_ir::{AffineMap, DYNAMIC, Ir, Op, Traits, Value};

use crate::dialect::Part;
use crate::facts::element_bytes;

/// What a size or a bound that only the running program knows is taken to be.
const USUAL_SIZE: i64 = 1024;
/// The work of a call or an elementary function, beside 1 for other ops.
const COSTLY_OP: f64 = 20.0;
const DEEPEST: usize = 12;
/// How many steps of looking through `affine.apply` and counters one value gets.
const FUEL: usize = 3;

/// Evaluates ops with some counters fixed, and the others in the middle of their ranges.
pub(crate) struct Estimator<'a> {
    ir: &'a Ir,
    counters: Vec<(Value, i64)>,
}

impl<'a> Estimator<'a> {
    pub(crate) fn new(ir: &'a Ir) -> Self {
        Self { ir, counters: Vec::new() }
    }

    fn value(&self, value: Value, guess: i64, fuel: usize) -> i64 {
        let ir = self.ir;
        let fixed = self.counters.iter().find(|counter| counter.0 == value).map(|counter| counter.1);
        let derived = || match (value.defined_by::<affine::Apply>(ir), fuel.checked_sub(1)?) {
            (Some(apply), fuel) => self.apply(apply.map(ir), apply.operands(ir), guess, fuel).pop(),
            (None, fuel) => {
                let owner =
                    value.block(ir)?.parent(ir)?.cast::<For>(ir).filter(|op| op.induction_variable(ir) == value)?;
                let (start, end) = self.range_within(owner, fuel);
                Some(start.midpoint(end))
            }
        };
        fixed.or_else(|| value.constant_int(ir)).or_else(derived).unwrap_or(guess)
    }

    fn apply(&self, map: &AffineMap, operands: &[Value], guess: i64, fuel: usize) -> Vec<i64> {
        let inputs: Vec<_> = operands.iter().map(|&operand| Some(self.value(operand, guess, fuel))).collect();
        map.evaluate(&inputs).unwrap_or_default()
    }

    fn range_within(&self, op: For, fuel: usize) -> (i64, i64) {
        let [(lower, starts), (upper, ends)] = op.bounds(self.ir);
        let start = self.apply(lower, starts, 0, fuel).into_iter().max().unwrap_or(0);
        (start, self.apply(upper, ends, USUAL_SIZE, fuel).into_iter().min().unwrap_or(USUAL_SIZE))
    }

    /// The first counter, and the bound that ends the loop.
    pub(crate) fn range(&self, op: For) -> (i64, i64) {
        self.range_within(op, FUEL)
    }

    pub(crate) fn trips(&self, op: Op) -> f64 {
        let ir = self.ir;
        if let Some(op) = op.cast::<For>(ir) {
            let (start, end) = self.range(op);
            ((end as f64 - start as f64) / op.step(ir).max(1) as f64).ceil().max(0.0)
        } else if let Some(count) = op.cast::<scf::For>(ir).and_then(|op| op.trip_count(ir)) {
            count as f64
        } else if op.interface::<Loop>(ir).is_some() {
            USUAL_SIZE as f64
        } else {
            1.0
        }
    }

    /// How many ops run.
    pub(crate) fn work(&mut self, op: Op) -> f64 {
        self.work_within(op, 0)
    }

    /// The work of the iteration that comes after this fraction of all.
    pub(crate) fn iteration(&mut self, op: For, fraction: f64) -> f64 {
        self.iteration_within(op, fraction, 0)
    }

    fn iteration_within(&mut self, op: For, fraction: f64, depth: usize) -> f64 {
        let ((start, end), ir) = (self.range(op), self.ir);
        self.counters.push((op.induction_variable(ir), (start as f64 + (end as f64 - start as f64) * fraction) as i64));
        let work = op.body(ir).ops(ir).map(|inner| self.work_within(inner, depth + 1)).sum();
        self.counters.pop();
        work
    }

    fn work_within(&mut self, op: Op, depth: usize) -> f64 {
        let ir = self.ir;
        let each = match op.cast::<For>(ir) {
            _ if op.has(ir, Traits::ConstantLike) || op.has(ir, Traits::Terminator) => 0.0,
            _ if op.name(ir).starts_with("math.") || op.name(ir) == "func.call" => COSTLY_OP,
            _ if op.regions(ir).is_empty() || depth >= DEEPEST => 1.0,
            // Gauss's two points are exact for work that is at most cubic in the counter.
            Some(op) if depth < 3 && op.induction_variable(ir).users(ir).any(|user| user.is::<For>(ir)) => {
                [0.2113, 0.7887].map(|point| self.iteration_within(op, point, depth)).iter().sum::<f64>() / 2.0
            }
            Some(op) => self.iteration_within(op, 0.5, depth),
            None => op
                .regions(ir)
                .iter()
                .flat_map(|region| region.ops(ir))
                .map(|inner| self.work_within(inner, depth + 1))
                .sum(),
        };
        each * self.trips(op)
    }

    /// The size of the box around what all iterations of a replicate, or a whole task, touch of a part.
    pub(crate) fn extent(&self, part: &Part, range: Option<(i64, i64)>) -> Extent {
        let (ty, rank) = (part.memref.ty(self.ir), part.rank(self.ir));
        let counters = range.into_iter().flat_map(|(start, end)| [start, end.saturating_sub(1)]);
        let symbols = part.symbols.iter().map(|&symbol| self.value(symbol, USUAL_SIZE, FUEL));
        let inputs: Vec<_> = counters.chain(symbols).chain([1]).map(|input| input as f64).collect();
        let length = |(dimension, &size): (usize, &i64)| {
            let (mut start, mut end) = (0.0, if size == DYNAMIC { USUAL_SIZE } else { size } as f64);
            for row in part.rows.iter().filter(|row| (0..rank).all(|other| (row[other] != 0) == (other == dimension))) {
                let rest: f64 = row[rank..].iter().zip(&inputs).map(|(&factor, input)| factor as f64 * input).sum();
                let bound = -rest / row[dimension] as f64;
                (start, end) = if row[dimension] > 0 { (bound.max(start), end) } else { (start, end.min(bound + 1.0)) };
            }
            f64::max(end - start, 1.0)
        };
        let lengths: Vec<_> = ty.shape().unwrap_or_default().iter().enumerate().map(length).collect();
        let elements: f64 = lengths.iter().product();
        Extent {
            elements,
            bytes: elements * element_bytes(ty).unwrap_or(8) as f64,
            is_divided: range.is_some()
                && part.rows.iter().any(|row| row[rank] != 0 && row[..rank].iter().any(|&factor| factor != 0)),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) elements: f64,
    pub(crate) bytes: f64,
    /// Whether each share of a replicate touches only its own piece.
    pub(crate) is_divided: bool,
}
