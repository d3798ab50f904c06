//! The constraints that loops and conditions put on the iterations inside them.

use tahr_dialects::arith::{self, IntPredicate};
use tahr_dialects::{affine, scf};
use tahr_ir::{AffineBinary, AffineExpr, AffineMap, Block, Ir, Op, Region, Value};

use super::form::Form;
use super::raise::Raiser;
use crate::linear;

/// The most pieces that the domain of an access may have. A condition that would make more is left out.
pub(super) const MOST_PIECES: usize = 12;

/// The most constraints that one bound or condition may give.
const MOST_CONSTRAINTS: usize = 64;

/// How many ops deep a condition, or a minimum of minima, is followed.
const DEEPEST: usize = 4;

/// How many values are looked at to show that one side of a comparison does not wrap.
const MOST_OPERANDS: usize = 256;

/// `form = 0` or `form >= 0`.
#[derive(Clone, Debug)]
pub(super) struct Constraint {
    pub(super) form: Form,
    pub(super) is_equality: bool,
}

/// The points that meet all constraints of some piece.
#[derive(Clone, Debug)]
pub(super) struct Formula {
    pub(super) pieces: Vec<Vec<Constraint>>,
    /// If not, it holds at more points than it should.
    pub(super) is_exact: bool,
}

/// A block, with the iterations in which it runs.
pub(super) struct Scope {
    pub(super) block: Option<Block>,
    pub(super) parent: Option<usize>,
    /// What it adds to the constraints of its parent.
    pub(super) formula: Formula,
    /// The loops around it.
    pub(super) loops: Vec<usize>,
    /// The number of pieces of all formulas together, and whether all are exact.
    pub(super) pieces: usize,
    pub(super) is_exact: bool,
}

impl Formula {
    pub(super) fn always() -> Self {
        Self { pieces: vec![Vec::new()], is_exact: true }
    }

    pub(super) fn never() -> Self {
        Self { pieces: Vec::new(), is_exact: true }
    }

    pub(super) fn unknown() -> Self {
        Self { is_exact: false, ..Self::always() }
    }

    fn single(form: Option<Form>, is_equality: bool) -> Self {
        let of = |form| Self { pieces: vec![vec![Constraint { form, is_equality }]], is_exact: true };
        form.map_or_else(Self::unknown, of)
    }

    /// `high - low >= gap`.
    pub(super) fn ordered(low: &Form, high: &Form, gap: i64) -> Self {
        Self::single(high.plus(low, -1).and_then(|form| form.offset(-gap)), false)
    }

    /// `lhs = rhs`, or the opposite.
    fn equal(lhs: &Form, rhs: &Form, holds: bool) -> Self {
        if holds {
            Self::single(lhs.plus(rhs, -1), true)
        } else {
            Self::ordered(lhs, rhs, 1).or(Self::ordered(rhs, lhs, 1))
        }
    }

    pub(super) fn and(self, other: Self) -> Self {
        let longest = |formula: &Self| formula.pieces.iter().map(Vec::len).max().unwrap_or(0);
        if self.pieces.len() * other.pieces.len() > MOST_PIECES || longest(&self) + longest(&other) > MOST_CONSTRAINTS {
            return Self { is_exact: false, ..self };
        }
        let both = self.pieces.iter().flat_map(|ours| other.pieces.iter().map(|theirs| [&ours[..], theirs].concat()));
        Self { pieces: both.collect(), is_exact: self.is_exact && other.is_exact }
    }

    pub(super) fn or(mut self, other: Self) -> Self {
        self.pieces.extend(other.pieces);
        self.is_exact &= other.is_exact;
        if self.pieces.len() > MOST_PIECES { Self::unknown() } else { self }
    }

    /// Where all of `parts` hold if `are_all_needed`, and else where any does.
    fn join(parts: impl IntoIterator<Item = Self>, are_all_needed: bool) -> Self {
        let parts = parts.into_iter();
        if are_all_needed { parts.fold(Self::always(), Self::and) } else { parts.fold(Self::never(), Self::or) }
    }

    /// Where each of `lower` is less than each of `upper` by `gap` or more, or the opposite.
    pub(super) fn all_ordered(lower: &[Form], upper: &[Form], gap: i64, holds: bool) -> Self {
        if lower.len() * upper.len() > MOST_CONSTRAINTS {
            return Self::unknown();
        }
        let one = |low, high| if holds { Self::ordered(low, high, gap) } else { Self::ordered(high, low, 1 - gap) };
        Self::join(lower.iter().flat_map(|low| upper.iter().map(move |high| one(low, high))), holds)
    }
}

/// A counter that runs from the greatest of `lower` to below the least of `upper`.
pub(super) struct Bounds {
    pub(super) counter: Value,
    pub(super) lower: Vec<Form>,
    pub(super) upper: Vec<Form>,
    step: Option<i64>,
}

impl Raiser<'_> {
    /// The dimensions of a counted loop.
    pub(super) fn bounds(&mut self, op: Op) -> Option<Vec<Bounds>> {
        let ir = self.ir;
        if let Some(op) = op.cast::<affine::For>(ir) {
            let [lower, upper] = op.bounds(ir);
            let lower = self.extreme_of_results(lower, lower.0.results(), true);
            let upper = self.extreme_of_results(upper, upper.0.results(), false);
            Some(vec![Bounds { counter: op.induction_variable(ir), lower, upper, step: Some(op.step(ir) as i64) }])
        } else if let Some(op) = op.cast::<affine::Parallel>(ir) {
            let ([lower, upper], groups) = (op.bounds(ir), op.groups(ir));
            let dimension = |(position, &counter): (usize, &Value)| Bounds {
                counter,
                lower: self.extreme_of_results(lower, groups[0][position], true),
                upper: self.extreme_of_results(upper, groups[1][position], false),
                step: Some(op.steps(ir)[position]),
            };
            Some(op.induction_variables(ir).iter().enumerate().map(dimension).collect())
        } else if let Some(forall) = op.cast::<scf::Forall>(ir) {
            let [lower, upper, steps] = forall.bounds(ir);
            let mut form = |bound: tahr_dialects::mixed::Mixed, is_max| match bound.as_value() {
                Some(value) => self.extreme(value, is_max, DEEPEST),
                None => vec![bound.or_dynamic().into()],
            };
            let dimension = |(at, &counter): (usize, &Value)| Bounds {
                counter,
                lower: form(lower[at], true),
                upper: form(upper[at], false),
                step: steps[at].constant(ir),
            };
            Some(forall.induction_variables(ir).iter().enumerate().map(dimension).collect())
        } else if op.is::<scf::For>(ir) || op.is::<scf::Parallel>(ir) {
            let [lower, upper, steps] = [0, 1, 2].map(|group| op.operand_group(ir, group));
            // Between bounds that are not negative, an unsigned loop counts as a signed one does.
            let is_signed = op.attr(ir, "unsignedCmp").is_none()
                || op.operands(ir)[..3].iter().all(|bound| bound.constant_int(ir) >= Some(0));
            let dimension = |(at, &counter): (usize, &Value)| Bounds {
                counter,
                lower: self.extreme(lower[at], true, DEEPEST),
                upper: self.extreme(upper[at], false, DEEPEST),
                step: steps[at].constant_int(ir),
            };
            is_signed
                .then(|| op.regions(ir)[0].arguments(ir)[..lower.len()].iter().enumerate().map(dimension).collect())
        } else {
            None
        }
        // A step of 0 gives one value of the counter to many iterations.
        .filter(|dimensions: &Vec<Bounds>| dimensions.iter().all(|bounds| bounds.step.is_none_or(|step| step > 0)))
    }

    /// The forms whose greatest, or least, is that of some results of a map.
    fn extreme_of_results(
        &mut self,
        applied: (&AffineMap, &[Value]),
        results: &[AffineExpr],
        is_max: bool,
    ) -> Vec<Form> {
        let (map, operands) = applied;
        let mut forms = Vec::new();
        for &result in results {
            match *result.kind() {
                tahr_ir::AffineKind::Symbol(at) => {
                    forms.extend(self.extreme(operands[map.dims() + at as usize], is_max, 1))
                }
                _ => forms.push(self.result(map, result, operands)),
            }
        }
        forms
    }

    /// The forms whose greatest, or least, is `value`.
    fn extreme(&mut self, value: Value, is_max: bool, depth: usize) -> Vec<Form> {
        let ir = self.ir;
        let Some(op) = value.op(ir).filter(|_| depth > 0) else { return vec![self.value(value)] };
        let (of_map, of_two) = match is_max {
            true => (op.is::<affine::Max>(ir), op.is::<arith::MaxSI>(ir)),
            false => (op.is::<affine::Min>(ir), op.is::<arith::MinSI>(ir)),
        };
        match op.attr(ir, "map").and_then(|map| map.as_affine_map()) {
            Some(map) if of_map && map.results().len() <= MOST_CONSTRAINTS => self.results(map, op.operands(ir)),
            _ if of_two => op.operands(ir).iter().flat_map(|&part| self.extreme(part, is_max, depth - 1)).collect(),
            _ => vec![self.value(value)],
        }
    }

    /// The values that the counter takes.
    pub(super) fn range(&mut self, bounds: &Bounds) -> Formula {
        let (counter, lower) = ([self.value(bounds.counter)], &bounds.lower);
        let within =
            Formula::all_ordered(lower, &counter, 0, true).and(Formula::all_ordered(&counter, &bounds.upper, 1, true));
        let step = match bounds.step {
            Some(1) => return within,
            Some(step) if lower.len() <= MOST_PIECES => step,
            _ => return within.and(Formula::unknown()),
        };
        let from = |start: &Form| {
            let offset = counter[0].plus(start, -1);
            let remainder = offset.and_then(|offset| self.variables.apply(AffineBinary::Mod, offset, step.into()));
            let others: Vec<_> = lower.iter().filter(|&other| other != start).cloned().collect();
            Formula::single(remainder, true).and(Formula::all_ordered(&others, std::slice::from_ref(start), 0, true))
        };
        within.and(Formula::join(lower.iter().map(from), false))
    }

    /// When a region of an op that is no loop runs.
    pub(super) fn guard(&mut self, op: Op, region: Region) -> Formula {
        let (ir, holds) = (self.ir, op.regions(self.ir)[0] == region);
        if let Some(choice) = op.cast::<affine::If>(ir) {
            let (set, zero) = (choice.condition(ir), Form::default());
            let one = |(expression, kind)| {
                let form = self.result(set.map(), expression, op.operands(ir));
                match kind {
                    tahr_ir::Constraint::Zero => Formula::equal(&form, &zero, holds),
                    tahr_ir::Constraint::NonNegative if holds => Formula::ordered(&zero, &form, 0),
                    tahr_ir::Constraint::NonNegative => Formula::ordered(&form, &zero, 1),
                }
            };
            let parts: Vec<_> = set.constraints().map(one).collect();
            if holds || parts.len() <= MOST_PIECES { Formula::join(parts, holds) } else { Formula::unknown() }
        } else if op.is::<scf::If>(ir) {
            self.condition(op.operand(ir, 0), holds, DEEPEST)
        } else if op.is::<scf::ExecuteRegion>(ir) || op.is::<tahr_dialects::memref::AllocaScope>(ir) {
            Formula::always()
        } else {
            Formula::unknown()
        }
    }

    /// Where an `i1` is `holds`.
    fn condition(&mut self, value: Value, holds: bool, depth: usize) -> Formula {
        let ir = self.ir;
        if let Some(constant) = value.constant(ir).and_then(|constant| constant.as_bool()) {
            return if constant == holds { Formula::always() } else { Formula::never() };
        }
        let Some((op, &[lhs, rhs])) = value.op(ir).filter(|_| depth > 0).map(|op| (op, op.operands(ir))) else {
            return Formula::unknown();
        };
        if op.is::<arith::AndI>(ir) || op.is::<arith::OrI>(ir) {
            let parts = [lhs, rhs].map(|part| self.condition(part, holds, depth - 1));
            return Formula::join(parts, op.is::<arith::AndI>(ir) == holds);
        } else if op.is::<arith::XOrI>(ir) && rhs.constant(ir).and_then(|flag| flag.as_bool()) == Some(true) {
            return self.condition(lhs, !holds, depth - 1);
        }
        if may_wrap(ir, lhs) || may_wrap(ir, rhs) {
            return Formula::unknown();
        }
        let (low, high, gap) = match op.cast::<arith::CmpI>(ir).map(|compare| compare.predicate(ir)) {
            Some(IntPredicate::Eq) => return Formula::equal(&self.value(lhs), &self.value(rhs), holds),
            Some(IntPredicate::Ne) => return Formula::equal(&self.value(lhs), &self.value(rhs), !holds),
            Some(IntPredicate::Slt) => (lhs, rhs, 1),
            Some(IntPredicate::Sle) => (lhs, rhs, 0),
            Some(IntPredicate::Sgt) => (rhs, lhs, 1),
            Some(IntPredicate::Sge) => (rhs, lhs, 0),
            _ => return Formula::unknown(),
        };
        Formula::all_ordered(&self.extreme(low, true, 1), &self.extreme(high, false, 1), gap, holds)
    }
}

/// Whether the form of `value` takes in arithmetic on data that makes no promise. That may well wrap, as in a hash or a
/// test for overflow, where arithmetic on indices does not.
fn may_wrap(ir: &Ir, value: Value) -> bool {
    let mut pending = vec![value];
    for _ in 0..MOST_OPERANDS {
        let Some(value) = pending.pop() else { return false };
        let Some(op) = value.op(ir) else { continue };
        let is_sum = linear::parts(ir, value).is_some();
        if is_sum && op.operands(ir).len() == 2 && !value.ty(ir).is_index() && !linear::never_wraps(ir, op) {
            return true;
        }
        let is_read = matches!(
            op.name(ir).split_once('.').unwrap_or_default(),
            ("arith", "floordivsi" | "ceildivsi" | "minsi" | "maxsi")
                | ("affine", "apply" | "min" | "max" | "linearize_index" | "delinearize_index")
        );
        pending.extend(op.operands(ir).iter().filter(|_| is_sum || is_read));
    }
    true
}
