//! The folds and patterns. As in MLIR, an op is folded only if a target with 32-bit indices would agree.

use std::cmp::Ordering;

use tahr_ir::{Attr, Builder, Folded, Int, Ir, Op, Value};

use super::{CastS, Cmp, Constant, MaxS, MaxU, MinS, MinU, Predicate, Sub};
use crate::arith::IntPredicate;
use crate::arith::elements::{is_int, pair, uniform_int};
use crate::arith::evaluate::{self, Meaning};

fn narrowed(value: &Int) -> Int {
    Int::new(32, value.signed().clone())
}

fn portable(meaning: Meaning, constants: &[Option<Attr>]) -> Option<Folded> {
    let (lhs, rhs) = (uniform_int(constants[0])?, uniform_int(constants[1])?);
    let result = evaluate::apply(meaning, lhs, rhs)?;
    let agrees = evaluate::apply(meaning, &narrowed(lhs), &narrowed(rhs))? == narrowed(&result);
    result.to_i64().filter(|_| agrees).map(|result| Attr::index(result).into())
}

/// Declares folds by their meaning, and by the right operands for which the result is the operand at some position.
macro_rules! folds {
    ($($name:ident = $meaning:ident $(, $special:literal => $position:literal)*;)*) => {$(
        pub(super) fn $name(_op: Op, _ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
            $(if constants[1].and_then(Attr::as_i64) == Some($special) {
                return Some(_op.operand(_ir, $position).into());
            })*
            portable(evaluate::$meaning, constants)
        }
    )*};
}

folds! {
    add = ADD, 0 => 0;
    subtract = SUBTRACT, 0 => 0;
    multiply = MULTIPLY, 1 => 0, 0 => 1;
    divide_signed = DIVIDE_SIGNED;
    divide_unsigned = DIVIDE_UNSIGNED;
    ceil_divide_signed = CEIL_DIVIDE_SIGNED;
    ceil_divide_unsigned = CEIL_DIVIDE_UNSIGNED;
    floor_divide_signed = FLOOR_DIVIDE_SIGNED;
    remainder_signed = REMAINDER_SIGNED;
    remainder_unsigned = REMAINDER_UNSIGNED;
    max_signed = MAX_SIGNED;
    max_unsigned = MAX_UNSIGNED;
    min_signed = MIN_SIGNED;
    min_unsigned = MIN_UNSIGNED;
    shift_left = SHIFT_LEFT;
    shift_right_signed = SHIFT_RIGHT_SIGNED;
    shift_right_unsigned = SHIFT_RIGHT_UNSIGNED;
    and = AND;
    or = OR;
    xor = XOR;
}

pub(super) fn cast(op: Op, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let (value, ty) = (uniform_int(constants[0])?, op.result(ir).ty(ir));
    let convert =
        |value: &Int| Attr::integer(ty, if op.is::<CastS>(ir) { value.signed().clone() } else { value.unsigned() });
    Some(convert(value)).filter(|&result| ty.is_index() || result == convert(&narrowed(value))).map(Folded::from)
}

pub(super) fn compare(op: Cmp, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let ((lhs, rhs), predicate) = (pair(*op, ir), IntPredicate::from(op.pred(ir)));
    if lhs == rhs {
        return Some(Attr::bool(predicate.accepts(Ordering::Equal)).into());
    }
    let limit = uniform_int(constants[1])?;
    let decide = |resize: fn(&Int) -> Int| match uniform_int(constants[0]) {
        Some(value) => Some(predicate.holds(&resize(value), &resize(limit))),
        None => decide_on_range(predicate, range(lhs.op(ir)?, ir, resize)?, &resize(limit)),
    };
    decide(Int::clone).filter(|&outcome| Some(outcome) == decide(narrowed)).map(|outcome| Attr::bool(outcome).into())
}

/// The ends of what a minimum or maximum with a constant can be. The values between wrap from -1 to 0, and from the
/// greatest signed one to the least.
fn range(op: Op, ir: &Ir, resize: fn(&Int) -> Int) -> Option<[Int; 2]> {
    let bound = resize(uniform_int(op.operands(ir).get(1)?.constant(ir))?);
    let width = bound.width();
    Some(match () {
        () if op.is::<MaxS>(ir) => [bound, Int::signed_max(width)],
        () if op.is::<MaxU>(ir) => [bound, Int::new(width, -1)],
        () if op.is::<MinS>(ir) => [Int::signed_min(width), bound],
        () if op.is::<MinU>(ir) => [Int::new(width, 0), bound],
        () => return None,
    })
}

/// The outcome, if it is the same for the whole range.
fn decide_on_range(predicate: IntPredicate, [low, high]: [Int; 2], limit: &Int) -> Option<bool> {
    let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
    let is_unsigned = if is_equality { low.signed() > high.signed() } else { predicate.is_unsigned() };
    let at_most = if is_unsigned { IntPredicate::Ule } else { IntPredicate::Sle };
    let outcome = predicate.holds(&low, limit);
    let is_inside = at_most.holds(&low, limit) && at_most.holds(limit, &high);
    let is_uniform =
        outcome == predicate.holds(&high, limit) && (!is_inside || outcome == predicate.holds(limit, limit));
    (at_most.holds(&low, &high) && is_uniform).then_some(outcome)
}

/// `(x op c) op d` becomes `x op (c op d)`, for an associative op.
pub(super) fn merge_constants(op: Op, b: &mut Builder) -> Option<()> {
    let earlier = op.operand(b, 0).op(b).filter(|&earlier| earlier != op && earlier.def(b) == op.def(b))?;
    let (term, first) = pair(earlier, b);
    let constants = [Some(first.constant(b)?), Some(op.operand(b, 1).constant(b)?)];
    let merged = op.def(b).fold?(op, b, &constants)?.as_attr()?.as_i64()?;
    let merged = Constant::emit(b, merged as isize);
    b.set_operands(op, &[term, merged]);
    Some(())
}

/// `x - y == 0` becomes `x == y`. An order does not carry over, since the difference may wrap.
pub(super) fn compare_difference(op: Cmp, b: &mut Builder) -> Option<()> {
    let (lhs, rhs) = matches!(op.pred(b), Predicate::Eq | Predicate::Ne).then(|| pair(*op, b))?;
    let terms = |difference: Value, zero| {
        difference.defined_by::<Sub>(b).filter(|_| is_int(zero, b, Int::is_zero)).map(|sub| pair(*sub, b))
    };
    let (x, y) = terms(lhs, rhs).or_else(|| terms(rhs, lhs).map(|(x, y)| (y, x)))?;
    b.set_operands(op, &[x, y]);
    Some(())
}
