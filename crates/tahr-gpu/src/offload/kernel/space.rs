//! The points that threads stand for.
//!
//! The host computes a box around the iterations of the parallel loops. Where a bound depends on an outer counter, the
//! box is too large, and each thread tests the loop's own bounds.

use tahr_dialects::affine::{self, AppliedMap};
use tahr_dialects::arith::{self, IntPredicate};
use tahr_dialects::mixed::Mixed;
use tahr_ir::{AffineBinary, AffineExpr, AffineKind, Builder, Ir, Mapping, Op, Value, with_stack};

use crate::offload::band::{self, Level};
use crate::offload::{number, strides};

/// How many ops and parts of expressions one bound may be made of.
const LARGEST_BOUND: usize = 256;

/// A bound as a formula of counters.
enum Formula {
    Number(i64),
    Outer(Value),
    /// The counter of a level.
    Counter(usize),
    Sum(Box<[Formula; 2]>),
    /// With a constant on the right, which is positive for all but a product.
    Scaled(Box<Formula>, AffineBinary, i64),
    Least(Vec<Formula>),
    Greatest(Vec<Formula>),
}

struct Reader<'a> {
    ir: &'a Ir,
    root: Op,
    outer: &'a [Level],
    budget: usize,
}

impl Reader<'_> {
    fn value(&mut self, value: Value) -> Option<Formula> {
        let ir = self.ir;
        self.budget = self.budget.checked_sub(1)?;
        if let Some(number) = value.constant_int(ir) {
            return Some(Formula::Number(number));
        } else if !value.is_defined_inside(ir, self.root) {
            return Some(Formula::Outer(value));
        }
        let Some(op) = value.op(ir) else {
            return self.outer.iter().position(|level| level.counter == value).map(Formula::Counter);
        };
        let map = op.attr(ir, "map").and_then(|map| map.as_affine_map());
        let applied = map.map(|map| AppliedMap::new(map, op.operands(ir)));
        let scaled = |formula, factor| Formula::Scaled(Box::new(formula), AffineBinary::Mul, factor);
        Some(match (op.name(ir), op.operands(ir)) {
            ("affine.apply" | "affine.min", _) => Formula::Least(self.results(&applied?)?),
            ("affine.max", _) => Formula::Greatest(self.results(&applied?)?),
            ("arith.addi", &[x, y]) => Formula::Sum(Box::new([self.value(x)?, self.value(y)?])),
            ("arith.subi", &[x, y]) => Formula::Sum(Box::new([self.value(x)?, scaled(self.value(y)?, -1)])),
            ("arith.muli", &[x, y]) => scaled(self.value(x)?, y.constant_int(ir)?),
            ("arith.minsi", &[x, y]) => Formula::Least(vec![self.value(x)?, self.value(y)?]),
            ("arith.maxsi", &[x, y]) => Formula::Greatest(vec![self.value(x)?, self.value(y)?]),
            _ => return None,
        })
    }

    fn results(&mut self, applied: &AppliedMap) -> Option<Vec<Formula>> {
        applied.map.results().iter().map(|&result| self.expression(result, applied)).collect()
    }

    fn expression(&mut self, expression: AffineExpr, applied: &AppliedMap) -> Option<Formula> {
        self.budget = self.budget.checked_sub(1)?;
        match *expression.kind() {
            AffineKind::Constant(number) => Some(Formula::Number(number)),
            AffineKind::Dim(position) => self.value(applied.operands[position as usize]),
            AffineKind::Symbol(position) => self.value(applied.operands[applied.map.dims() + position as usize]),
            AffineKind::Binary(AffineBinary::Add, lhs, rhs) => {
                Some(Formula::Sum(Box::new([self.expression(lhs, applied)?, self.expression(rhs, applied)?])))
            }
            AffineKind::Binary(operator, lhs, rhs) => {
                let number = rhs.as_constant().filter(|&number| number > 0 || operator == AffineBinary::Mul)?;
                Some(Formula::Scaled(Box::new(self.expression(lhs, applied)?), operator, number))
            }
        }
    }
}

/// Whether all `inputs` are the same wherever the loops from `root` inward stand.
fn is_fixed(ir: &Ir, mut inputs: impl Iterator<Item = Value>, root: Op) -> bool {
    inputs.all(|input| input.constant_int(ir).is_some() || !input.is_defined_inside(ir, root))
}

fn formulas(ir: &Ir, outer: &[Level], level: &Level, root: Op) -> Option<[Formula; 2]> {
    let mut reader = Reader { ir, root, outer, budget: LARGEST_BOUND };
    Some([Formula::Greatest(reader.results(&level.lower)?), Formula::Least(reader.results(&level.upper)?)])
}

/// Whether the host can compute a range for the counter of `level`, which lies in the levels `outer`, and
/// whether that is worth it.
pub(in crate::offload) fn can_enclose(ir: &Ir, outer: &[Level], level: &Level, root: Op) -> bool {
    // A step that is not positive is allowed in a loop that is never reached.
    let has_safe_step = level.step.as_static().map_or(level.op == root, |step| step > 0);
    // The box around a window that slides with an outer counter, as a tile does, is nearly all empty.
    let slides = |bounds: &[Formula; 2]| (0..outer.len()).any(|at| bounds.iter().all(|bound| bound.uses(at)));
    has_safe_step && (level.op == root || formulas(ir, outer, level, root).is_some_and(|bounds| !slides(&bounds)))
}

impl Formula {
    /// Whether the counter of `level` is in it.
    fn uses(&self, level: usize) -> bool {
        match self {
            Self::Number(_) | Self::Outer(_) => false,
            &Self::Counter(own) => own == level,
            Self::Sum(parts) => parts.iter().any(|part| part.uses(level)),
            Self::Least(parts) | Self::Greatest(parts) => parts.iter().any(|part| part.uses(level)),
            Self::Scaled(part, ..) => part.uses(level),
        }
    }

    /// A number that it does not exceed if `is_upper`, and else one that it is not below.
    fn limit(&self, b: &mut Builder, axes: &[Axis], is_upper: bool) -> Mixed {
        let mut limits = |parts: &[Formula]| Vec::from_iter(parts.iter().map(|part| part.limit(b, axes, is_upper)));
        match self {
            &Self::Number(number) => number.into(),
            &Self::Outer(value) => value.into(),
            &Self::Counter(level) if is_upper => number::sub(b, axes[level].end, 1),
            &Self::Counter(level) => axes[level].first,
            Self::Sum(parts) => limits(&parts[..]).into_iter().fold(0.into(), |x, y| number::add(b, x, y)),
            Self::Least(parts) => limits(parts).into_iter().reduce(|x, y| number::min(b, x, y)).unwrap_or(0.into()),
            Self::Greatest(parts) => limits(parts).into_iter().reduce(|x, y| number::max(b, x, y)).unwrap_or(0.into()),
            &Self::Scaled(ref part, operator, by) => {
                let part = part.limit(b, axes, is_upper == (by >= 0));
                match operator {
                    AffineBinary::Mul => number::mul(b, part, by),
                    AffineBinary::FloorDiv => number::floor_div(b, part, by),
                    AffineBinary::CeilDiv => number::ceil_div(b, part, by),
                    _ => if is_upper { by - 1 } else { 0 }.into(),
                }
            }
        }
    }
}

/// The copy of `value` under `mapping`. The ops in `root` that it needs are repeated here, so they must be harmless.
pub(super) fn recompute(b: &mut Builder, value: Value, root: Op, mapping: &mut Mapping) -> Value {
    if let Some(op) = value.op(b).filter(|&op| mapping.get(value).is_none() && op != root && root.contains(b, op)) {
        with_stack(|| op.operands(b).to_vec().into_iter().for_each(|operand| _ = recompute(b, operand, root, mapping)));
        b.copy(op, mapping);
    }
    mapping.lookup(value)
}

/// The lower bound, the upper bound and the step of `level`, with the values of `mapping`.
pub(in crate::offload) fn bounds(b: &mut Builder, level: &Level, root: Op, mapping: &mut Mapping) -> [Mixed; 3] {
    let mut bound = |b: &mut Builder, applied: &AppliedMap, is_upper: bool| -> Mixed {
        let operands: Vec<_> = applied.operands.iter().map(|&operand| recompute(b, operand, root, mapping)).collect();
        let known = applied.map.evaluate(&operands.iter().map(|operand| operand.constant_int(b)).collect::<Vec<_>>());
        let map = applied.map.clone().intern();
        match known.and_then(|all| if is_upper { all.into_iter().min() } else { all.into_iter().max() }) {
            Some(number) => number.into(),
            None if operands.len() == 1 && applied.map == AppliedMap::from(operands[0]).map => operands[0].into(),
            None if is_upper => affine::Min::emit(b, &operands, map).into(),
            None => affine::Max::emit(b, &operands, map).into(),
        }
    };
    let (lower, upper) = (bound(b, &level.lower, false), bound(b, &level.upper, true));
    [lower, upper, level.step.as_value().map_or(level.step, |step| recompute(b, step, root, mapping).into())]
}

/// One side of the box.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    first: Mixed,
    end: Mixed,
    step: Mixed,
    pub(super) count: Mixed,
    /// Whether it has points that are no iterations.
    pub(super) is_loose: bool,
}

pub(super) struct Space {
    pub(super) levels: Vec<Level>,
    pub(super) axes: Vec<Axis>,
    /// The levels, with the one that neighbouring threads should differ in at the end.
    pub(super) order: Vec<usize>,
}

impl Space {
    /// Computes the box on the host.
    pub(super) fn new(b: &mut Builder, levels: Vec<Level>) -> Self {
        let (root, mut axes) = (levels[0].op, Vec::new());
        for (position, level) in levels.iter().enumerate() {
            let is_loose = !is_fixed(b, level.inputs(), root);
            let [first, end, step] = if is_loose {
                let [lower, upper] = formulas(b, &levels[..position], level, root).expect("the level was checked");
                [lower.limit(b, &axes, false), upper.limit(b, &axes, true), 1.into()]
            } else {
                bounds(b, level, root, &mut Mapping::default())
            };
            axes.push(Axis { first, end, step, count: number::rounds(b, first, end, step), is_loose });
        }
        let mut order: Vec<_> = (0..levels.len()).collect();
        order.sort_by_cached_key(|&level| {
            (axes[level].count != 1.into(), strides::coalescing(b, root, levels[level].counter))
        });
        Self { levels, axes, order }
    }

    pub(super) fn root(&self) -> Op {
        self.levels[0].op
    }

    /// The innermost of the loops, whose body is the work of one point.
    pub(super) fn last(&self) -> Op {
        self.levels[self.levels.len() - 1].op
    }

    /// The counter that neighbouring threads differ in.
    pub(super) fn fastest(&self) -> Value {
        self.levels[self.order[self.order.len() - 1]].counter
    }

    pub(super) fn count(&self, b: &mut Builder) -> Mixed {
        number::product(b, self.axes.iter().map(|axis| axis.count))
    }

    /// Gives the counter of `level` the value that it has at a position along its axis.
    pub(super) fn set(&self, b: &mut Builder, level: usize, position: Mixed, mapping: &mut Mapping) {
        let distance = number::mul(b, position, self.axes[level].step);
        mapping.insert(self.levels[level].counter, number::add(b, self.axes[level].first, distance).materialize(b));
    }

    /// The counters of the point with a number.
    pub(super) fn point(&self, b: &mut Builder, number: Value) -> Mapping {
        let (bases, mut mapping) =
            (Vec::from_iter(self.order.iter().map(|&at| self.axes[at].count)), Mapping::default());
        for (&level, digit) in self.order.iter().zip(number::digits(b, number, &bases)) {
            self.set(b, level, digit.into(), &mut mapping);
        }
        mapping
    }

    /// Whether a point of the box is an iteration, as tests that must all hold.
    pub(super) fn tests(&self, b: &mut Builder, point: &mut Mapping) -> Vec<Value> {
        let mut tests = Vec::new();
        for (level, _) in self.levels.iter().zip(&self.axes).filter(|pair| pair.1.is_loose) {
            let ([lower, upper, step], counter) = (bounds(b, level, self.root(), point), point.lookup(level.counter));
            tests.push(number::compare(b, counter, IntPredicate::Sge, lower));
            tests.push(number::compare(b, counter, IntPredicate::Slt, upper));
            if step != 1.into() {
                let (distance, step) = (number::sub(b, counter, lower).materialize(b), step.materialize(b));
                let rest = arith::RemUI::emit(b, distance, step);
                tests.push(number::compare(b, rest, IntPredicate::Eq, 0));
            }
        }
        tests
    }

    /// The ops of one point: those between the loops, and then the innermost body.
    pub(super) fn ops(&self, ir: &Ir) -> Vec<Op> {
        let mut loops: Vec<_> = self.levels.iter().map(|level| level.op).collect();
        loops.dedup();
        loops.iter().flat_map(|&op| band::body_ops(ir, op)).filter(|op| !loops.contains(op)).collect()
    }
}
