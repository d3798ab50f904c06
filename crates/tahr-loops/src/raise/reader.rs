//! Reading integer values as affine expressions of counters and symbols.

use rustc_hash::FxHashMap;
use tahr_dialects::affine::{self, AppliedMap, Role, Roles, is_induction_variable};
use tahr_dialects::arith::{CmpI, IndexCast, IntPredicate, Select};
use tahr_ir::AffineBinary::{Add, CeilDiv, FloorDiv, Mod, Mul};
use tahr_ir::{AffineExpr, AffineKind, AffineMap, Builder, Constraint, InsertPoint, Ir, Op, Traits, Type, Value};

use super::term::{Interval, LARGEST_EXPRESSION, Term};
use crate::linear::never_wraps;
use crate::transform::Inputs;

/// How many ops are looked through for one bound, subscript or condition.
const FUEL: usize = 96;

/// No memref has more elements along one dimension, and no loop gets through more rounds.
const MOST_ELEMENTS: i128 = 1 << 52;

#[derive(Default)]
pub(super) struct Reader {
    /// Raising makes no symbol and unmakes none, and only symbols are asked for.
    roles: Roles,
    counters: FxHashMap<Value, Interval>,
    /// The index for each narrow symbol.
    widened: FxHashMap<Value, Value>,
}

impl Reader {
    fn reading<'a>(&'a mut self, ir: &'a Ir, user: Op, inputs: &'a mut Inputs) -> Reading<'a> {
        Reading { reader: self, ir, user, inputs, fuel: FUEL, known: FxHashMap::default() }
    }

    /// Notes the ranges of the counters of `op`, and says whether it is an affine loop.
    pub(super) fn enter_loop(&mut self, ir: &Ir, op: Op) -> bool {
        let dimensions: Vec<_> = if let Some(op) = op.cast::<affine::For>(ir) {
            let bounds = op.bounds(ir);
            vec![(op.induction_variable(ir), bounds, bounds.map(|bound| bound.0.results()), op.step(ir) as i64)]
        } else if let Some(op) = op.cast::<affine::Parallel>(ir) {
            let ([lower, upper], steps) = (op.groups(ir), op.steps(ir));
            let counters = op.induction_variables(ir).iter().enumerate();
            counters.map(|(at, &counter)| (counter, op.bounds(ir), [lower[at], upper[at]], steps[at])).collect()
        } else {
            return false;
        };
        for (counter, bounds, results, step) in dimensions {
            let [lower, upper] = [0, 1].map(|side| {
                let (inputs, (map, operands)) = (&mut Inputs::default(), bounds[side]);
                let mut reading = self.reading(ir, op, inputs);
                let range =
                    |&result| reading.expression(result, map, operands).map_or(Interval::INDEX, |term| term.range);
                results[side].iter().map(range).collect::<Vec<_>>()
            });
            let min = lower.iter().map(|range| range.min).max().unwrap_or(Interval::INDEX.min);
            let reach = lower.iter().map(|range| range.max + MOST_ELEMENTS * i128::from(step)).max();
            let max = upper.iter().map(|range| range.max - 1).chain(reach).min().unwrap_or(Interval::INDEX.max);
            self.counters.insert(counter, Interval { min, max: max.max(min) });
        }
        true
    }

    pub(super) fn read(&mut self, ir: &Ir, user: Op, inputs: &mut Inputs, value: Value) -> Option<Term> {
        self.reading(ir, user, inputs).value(value)
    }

    /// The terms of which `value` is the `which`, "min" or "max". None of them wraps.
    pub(super) fn extremum(
        &mut self,
        ir: &Ir,
        user: Op,
        inputs: &mut Inputs,
        value: Value,
        which: &str,
    ) -> Option<Vec<Term>> {
        self.reading(ir, user, inputs).extremum(value, which)
    }

    /// The constraints that all hold just when `value` is true.
    pub(super) fn condition(
        &mut self,
        ir: &Ir,
        user: Op,
        inputs: &mut Inputs,
        value: Value,
    ) -> Option<Vec<(AffineExpr, Constraint)>> {
        let (mut reading, mut pending, mut all) = (self.reading(ir, user, inputs), vec![value], Vec::new());
        while let Some(value) = pending.pop() {
            reading.fuel = reading.fuel.checked_sub(1)?;
            match value.op(ir)? {
                op if op.name(ir) == "arith.andi" => pending.extend(op.operands(ir).iter().rev()),
                op => all.push(reading.comparison(op.cast(ir)?).map(|(term, kind)| (term.expr, kind))?),
            }
        }
        Some(all)
    }

    /// A map with these results, and just the operands that they use.
    pub(super) fn apply(
        &mut self,
        ir: &mut Ir,
        inputs: &Inputs,
        results: &[AffineExpr],
    ) -> (&'static AffineMap, Vec<Value>) {
        let AppliedMap { map, operands } = inputs.applied(results);
        (map.intern(), operands.into_iter().map(|value| self.as_index(ir, value)).collect())
    }

    fn as_index(&mut self, ir: &mut Ir, value: Value) -> Value {
        if value.ty(ir).is_index() {
            return value;
        }
        *self.widened.entry(value).or_insert_with(|| {
            let (point, location) = (InsertPoint::after_definition(ir, value), value.location(ir));
            IndexCast::emit(&mut Builder::new(ir, point, location), Type::index(), value)
        })
    }
}

struct Reading<'a> {
    reader: &'a mut Reader,
    ir: &'a Ir,
    user: Op,
    inputs: &'a mut Inputs,
    fuel: usize,
    known: FxHashMap<Value, Option<Term>>,
}

impl Reading<'_> {
    fn value(&mut self, value: Value) -> Option<Term> {
        let (ir, limits) = (self.ir, Interval::of_type(value.ty(self.ir))?);
        if let Some(number) = value.constant_int(ir) {
            return Some(Term::constant(number));
        } else if is_induction_variable(value, ir) {
            let range = self.reader.counters.get(&value).copied().unwrap_or(limits);
            return Some(Term::leaf(self.inputs.dim(value), range));
        } else if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let mut term = value.op(ir).and_then(|op| self.result(op, limits));
        // A symbol is exact however it came about.
        if self.is_symbol(value) && term.is_none_or(|term| term.may_wrap) {
            let is_size = value.op(ir).is_some_and(|op| op.name(ir) == "memref.dim");
            let range = if is_size { Interval { min: 0, max: MOST_ELEMENTS } } else { limits };
            term = Some(Term::leaf(self.inputs.symbol(value), range));
        }
        self.known.insert(value, term);
        term
    }

    fn is_symbol(&mut self, value: Value) -> bool {
        let ir = self.ir;
        if value.ty(ir).is_index() {
            return self.reader.roles.of(value, self.user, ir) == Role::Symbol;
        }
        value.block(ir).and_then(|block| block.parent(ir)).is_some_and(|op| op.has(ir, Traits::AffineScope))
            && value.op(ir).is_none_or(|op| !op.has(ir, Traits::Terminator))
    }

    fn result(&mut self, op: Op, limits: Interval) -> Option<Term> {
        self.fuel = self.fuel.checked_sub(1)?;
        let (ir, operands) = (self.ir, op.operands(self.ir));
        if let Some(apply) = op.cast::<affine::Apply>(ir) {
            return self.expression(apply.map(ir).results()[0], apply.map(ir), operands);
        } else if op.is::<Select>(ir) {
            // Such are the corrections for negative numbers in a lowered `mod` or `floordiv`.
            let (side, kind) = self.comparison(operands[0].defined_by(ir)?)?;
            let is_true = kind != Constraint::Zero && side.range.min >= 0;
            return if is_true {
                self.value(operands[1])
            } else {
                (side.range.max < 0).then(|| self.value(operands[2]))?
            };
        }
        let name = op.name(ir).strip_prefix("arith.")?;
        let lhs = self.value(*operands.first()?)?;
        let mut rhs = || self.value(operands[1]);
        let power = |bits: Term| {
            bits.expr.as_constant().filter(|bits| (0..31).contains(bits)).map(|bits| Term::constant(1 << bits))
        };
        let term = match name {
            "index_cast" | "extsi" | "trunci" => lhs,
            "index_castui" | "extui" if lhs.is_natural() => lhs,
            "addi" => lhs.apply(Add, rhs()?)?,
            "subi" => lhs.minus(rhs()?)?,
            "muli" => lhs.apply(Mul, rhs()?)?,
            "shli" => lhs.apply(Mul, power(rhs()?)?)?,
            "floordivsi" => lhs.apply(FloorDiv, rhs()?)?,
            "ceildivsi" => lhs.apply(CeilDiv, rhs()?)?,
            "shrsi" => lhs.apply(FloorDiv, power(rhs()?)?)?,
            "divsi" | "divui" if lhs.is_natural() => lhs.apply(FloorDiv, rhs()?)?,
            "remsi" | "remui" if lhs.is_natural() => lhs.apply(Mod, rhs()?)?,
            "shrui" if lhs.is_natural() => lhs.apply(FloorDiv, power(rhs()?)?)?,
            _ => return None,
        };
        term.stored(limits, never_wraps(ir, op))
    }

    /// Affine ops promise not to wrap.
    fn expression(&mut self, expr: AffineExpr, map: &AffineMap, operands: &[Value]) -> Option<Term> {
        match *expr.kind() {
            _ if expr.size() > LARGEST_EXPRESSION => None,
            AffineKind::Constant(number) => Some(Term::constant(number)),
            AffineKind::Dim(position) => self.value(operands[position as usize]),
            AffineKind::Symbol(position) => self.value(operands[map.dims() + position as usize]),
            AffineKind::Binary(operator, lhs, rhs) => tahr_ir::with_stack(|| {
                let lhs = self.expression(lhs, map, operands)?;
                lhs.apply(operator, self.expression(rhs, map, operands)?)?.stored(Interval::INDEX, true)
            }),
        }
    }

    fn extremum(&mut self, value: Value, which: &str) -> Option<Vec<Term>> {
        let parts = value.op(self.ir).and_then(|op| self.parts_of_extremum(op, which));
        parts.or_else(|| Some(vec![self.value(value)?.exact()?]))
    }

    fn parts_of_extremum(&mut self, op: Op, which: &str) -> Option<Vec<Term>> {
        self.fuel = self.fuel.checked_sub(1)?;
        let (operands, (dialect, name)) = (op.operands(self.ir), op.name(self.ir).split_once('.')?);
        match (dialect, name.strip_prefix(which)?) {
            ("arith", "si") => Some([self.extremum(operands[0], which)?, self.extremum(operands[1], which)?].concat()),
            ("arith", "ui") => {
                let all = [self.extremum(operands[0], which)?, self.extremum(operands[1], which)?].concat();
                all.iter().all(|term| term.is_natural()).then_some(all)
            }
            ("affine", "") => {
                let map = op.attr(self.ir, "map")?.as_affine_map().filter(|map| !map.results().is_empty())?;
                map.results().iter().map(|&result| self.expression(result, map, operands)?.exact()).collect()
            }
            _ => None,
        }
    }

    /// A term that is zero, or not negative, just when the comparison holds.
    fn comparison(&mut self, op: CmpI) -> Option<(Term, Constraint)> {
        use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let (ir, predicate) = (self.ir, op.predicate(self.ir));
        let (lhs, rhs) = (self.value(op.operand(ir, 0))?, self.value(op.operand(ir, 1))?);
        if predicate.is_unsigned() && !(lhs.is_natural() && rhs.is_natural()) {
            return None;
        }
        let (side, kind) = match predicate {
            Eq => (lhs.minus(rhs)?, Constraint::Zero),
            Sge | Uge => (lhs.minus(rhs)?, Constraint::NonNegative),
            Sle | Ule => (rhs.minus(lhs)?, Constraint::NonNegative),
            Sgt | Ugt => (lhs.minus(rhs)?.apply(Add, Term::constant(-1))?, Constraint::NonNegative),
            Slt | Ult => (rhs.minus(lhs)?.apply(Add, Term::constant(-1))?, Constraint::NonNegative),
            Ne => return None,
        };
        Some((side.exact()?, kind))
    }
}
