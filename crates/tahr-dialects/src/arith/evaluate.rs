//! What the integer ops give for two numbers of one width, before wrapping; `None` where they are undefined.

use tahr_ir::{IBig, Int};

/// The meaning of an op on two integers.
pub(crate) type Meaning = fn(&Int, &Int) -> Option<IBig>;

/// The result, wrapped to the operands' width.
#[inline]
pub(crate) fn apply(meaning: Meaning, lhs: &Int, rhs: &Int) -> Option<Int> {
    Some(Int::new(lhs.width(), meaning(lhs, rhs)?))
}

pub(crate) const ADD: Meaning = |a, b| Some(a.signed() + b.signed());
pub(crate) const SUBTRACT: Meaning = |a, b| Some(a.signed() - b.signed());
pub(crate) const MULTIPLY: Meaning = |a, b| Some(a.signed() * b.signed());
pub(crate) const AND: Meaning = |a, b| Some(a.signed() & b.signed());
pub(crate) const OR: Meaning = |a, b| Some(a.signed() | b.signed());
pub(crate) const XOR: Meaning = |a, b| Some(a.signed() ^ b.signed());

pub(crate) const MAX_SIGNED: Meaning = |a, b| Some(a.signed().max(b.signed()).clone());
pub(crate) const MIN_SIGNED: Meaning = |a, b| Some(a.signed().min(b.signed()).clone());
pub(crate) const MAX_UNSIGNED: Meaning = |a, b| Some(a.unsigned().max(b.unsigned()));
pub(crate) const MIN_UNSIGNED: Meaning = |a, b| Some(a.unsigned().min(b.unsigned()));

pub(crate) const SHIFT_LEFT: Meaning = |a, b| Some(a.signed() << distance(b)?);
pub(crate) const SHIFT_RIGHT_SIGNED: Meaning = |a, b| Some(a.signed() >> distance(b)?);
pub(crate) const SHIFT_RIGHT_UNSIGNED: Meaning = |a, b| Some(a.unsigned() >> distance(b)?);

pub(crate) const DIVIDE_UNSIGNED: Meaning = |a, b| Some(a.unsigned() / divisor(b)?);
pub(crate) const CEIL_DIVIDE_UNSIGNED: Meaning = |a, b| divisor(b).map(|b| (a.unsigned() + &b - 1) / b);
pub(crate) const REMAINDER_UNSIGNED: Meaning = |a, b| Some(a.unsigned() % divisor(b)?);
pub(crate) const REMAINDER_SIGNED: Meaning = |a, b| (!b.is_zero()).then(|| a.signed() % b.signed());
pub(crate) const DIVIDE_SIGNED: Meaning = |a, b| divide(a, b, 0);
pub(crate) const CEIL_DIVIDE_SIGNED: Meaning = |a, b| divide(a, b, 1);
pub(crate) const FLOOR_DIVIDE_SIGNED: Meaning = |a, b| divide(a, b, -1);

fn distance(amount: &Int) -> Option<usize> {
    amount.to_u64().filter(|&bits| bits < amount.width().into()).map(|bits| bits as usize)
}

fn divisor(value: &Int) -> Option<IBig> {
    (!value.is_zero()).then(|| value.unsigned())
}

/// The signed quotient, rounded up for a `direction` of 1, down for -1 and toward zero for 0.
fn divide(a: &Int, b: &Int, direction: i8) -> Option<IBig> {
    if b.is_zero() || (b.is_all_ones() && *a == Int::signed_min(a.width())) {
        return None;
    }
    let quotient = a.signed() / b.signed();
    let sign = if a.is_negative() == b.is_negative() { 1 } else { -1 };
    let moves = sign == direction && &quotient * b.signed() != *a.signed();
    Some(if moves { quotient + direction } else { quotient })
}
