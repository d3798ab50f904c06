//! Simplifications that follow from the bounds and steps of the loops whose counters are a map's operands.

use tahr_ir::AffineBinary::{Add, CeilDiv, FloorDiv, Mod, Mul};
use tahr_ir::{AffineExpr, AffineKind, Definition, Ir};

use super::flatten::{MAX_SIZE, gcd};
use super::{AppliedMap, For};

impl AppliedMap {
    /// The loop whose counter a dimension stands for.
    fn loop_of(&self, leaf: AffineExpr, ir: &Ir) -> Option<For> {
        let Definition::Argument(block, 0) = self.operand_of(leaf)?.definition(ir) else { return None };
        block.parent(ir)?.cast(ir)
    }

    /// The least and the greatest value that `expr` may have.
    fn range(&self, expr: AffineExpr, ir: &Ir) -> Option<(i64, i64)> {
        let (operator, lhs, rhs) = match *expr.kind() {
            AffineKind::Constant(number) => return Some((number, number)),
            AffineKind::Binary(operator, lhs, rhs) => (operator, lhs, rhs),
            _ => {
                let op = self.loop_of(expr, ir)?;
                let (first, later) = (op.lower_bound_map(ir).as_constant()?, op.trip_count(ir)?.checked_sub(1)?);
                return Some((first, first.checked_add_unsigned(later * op.step(ir) as u64)?));
            }
        };
        let (left, right) = (self.range(lhs, ir), self.range(rhs, ir)?);
        let number = Some(right.0).filter(|&number| number == right.1 && (number > 0 || operator == Mul));
        match operator {
            Add => Some((left?.0.checked_add(right.0)?, left?.1.checked_add(right.1)?)),
            Mod if left.is_none_or(|(low, high)| FloorDiv.apply(low, right.0) != FloorDiv.apply(high, right.0)) => {
                Some((0, number? - 1))
            }
            _ => {
                let ends = (operator.apply(left?.0, number?)?, operator.apply(left?.1, number?)?);
                Some((ends.0.min(ends.1), ends.0.max(ends.1)))
            }
        }
    }

    /// A number of which `expr` is sure to be a multiple.
    fn factor(&self, expr: AffineExpr, ir: &Ir) -> u64 {
        match *expr.kind() {
            AffineKind::Constant(number) => number.unsigned_abs(),
            AffineKind::Binary(Add, lhs, rhs) => gcd(self.factor(lhs, ir), self.factor(rhs, ir)),
            AffineKind::Binary(Mul, lhs, rhs) => self.factor(lhs, ir).checked_mul(self.factor(rhs, ir)).unwrap_or(1),
            AffineKind::Binary(..) => 1,
            _ => self.loop_of(expr, ir).map_or(1, |op| {
                let (step, starts) = (op.step(ir) as i64, op.lower_bound_map(ir).results());
                let common = |common: u64, start: &AffineExpr| match start.as_constant() {
                    Some(number) => gcd(common, number.unsigned_abs()),
                    None if start.is_multiple_of(step) => common,
                    None => 1,
                };
                starts.iter().fold(step as u64, common).max(1)
            }),
        }
    }

    /// `expr` as a multiple of some unit plus a rest that is at least 0 and below the unit: those three.
    fn split_digits(&self, expr: AffineExpr, ir: &Ir) -> Option<(AffineExpr, AffineExpr, u64)> {
        let (lhs, rhs) = expr.as_binary(Add)?;
        [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(multiple, rest)| {
            let ((low, high), unit) = (self.range(rest, ir)?, self.factor(multiple, ir));
            (low >= 0 && (high as u64) < unit).then_some((multiple, rest, unit))
        })
    }

    fn narrow(&self, expr: AffineExpr, ir: &Ir) -> AffineExpr {
        let AffineKind::Binary(operator, lhs, rhs) = *expr.kind() else { return expr };
        let sides = [lhs, rhs].map(|side| self.narrow(side, ir));
        let expr = if sides == [lhs, rhs] { expr } else { AffineExpr::binary(operator, sides[0], sides[1]) };
        let AffineKind::Binary(operator @ (FloorDiv | CeilDiv | Mod), lhs, rhs) = *expr.kind() else { return expr };
        let Some(divisor) = rhs.as_constant().filter(|&divisor| divisor > 0) else { return expr };
        if let Some((number, _)) = self.range(expr, ir).filter(|(low, high)| low == high) {
            return number.into();
        }
        let is_digit = || self.range(lhs, ir).is_some_and(|(low, high)| low >= 0 && high < divisor);
        match (operator, self.split_digits(lhs, ir)) {
            (Mod, _) if is_digit() => lhs,
            (Mod, _) if self.factor(lhs, ir).is_multiple_of(divisor as u64) => 0.into(),
            (Mod, Some((_, rest, unit))) if unit.is_multiple_of(divisor as u64) => rest % divisor,
            (FloorDiv, Some((multiple, _, unit))) if (divisor as u64).is_multiple_of(unit) => {
                multiple.floor_div(divisor)
            }
            _ => expr,
        }
    }

    /// Simplifies the quotients and remainders that the loops decide.
    pub(super) fn narrow_by_loops(&mut self, ir: &Ir) {
        let narrow = |&result: &AffineExpr| if result.size() <= MAX_SIZE { self.narrow(result, ir) } else { result };
        self.set_results(self.map.results().iter().map(narrow).collect());
    }

    /// Drops the results that can never be the only greatest, or the only least.
    pub(super) fn drop_dominated(&mut self, greatest: bool, ir: &Ir) {
        let range = |&result: &AffineExpr| {
            let (low, high) = (result.size() <= MAX_SIZE).then(|| self.range(result, ir))??;
            Some(if greatest { (i128::from(low), i128::from(high)) } else { (-i128::from(high), -i128::from(low)) })
        };
        let ranges: Vec<_> = self.map.results().iter().map(range).collect();
        let lows = ranges.iter().enumerate().filter_map(|(position, range)| Some(((*range)?, position)));
        let Some(((floor, _), best)) = lows.max() else { return };
        let matters = |&position: &usize| position == best || ranges[position].is_none_or(|(_, high)| high > floor);
        self.set_results((0..ranges.len()).filter(matters).map(|position| self.map.results()[position]).collect());
    }
}
