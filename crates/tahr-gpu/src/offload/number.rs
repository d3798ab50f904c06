//! Arithmetic on indices, which emits nothing for what is known while compiling.

use tahr_dialects::arith::{self, IntPredicate};
use tahr_dialects::mixed::Mixed;
use tahr_ir::{Builder, Value};

type Emit = fn(&mut Builder, Value, Value) -> Value;

fn apply(b: &mut Builder, x: Mixed, y: Mixed, fold: fn(i64, i64) -> Option<i64>, emit: Emit) -> Mixed {
    if let Some(known) = x.constant(b).zip(y.constant(b)).and_then(|(x, y)| fold(x, y)) {
        return known.into();
    }
    let (x, y) = (x.materialize(b), y.materialize(b));
    emit(b, x, y).into()
}

pub(super) fn add(b: &mut Builder, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
    match (x.into().folded(b), y.into().folded(b)) {
        (Mixed::Static(0), other) | (other, Mixed::Static(0)) => other,
        (x, y) => apply(b, x, y, i64::checked_add, arith::AddI::emit),
    }
}

pub(super) fn sub(b: &mut Builder, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
    match (x.into(), y.into().folded(b)) {
        (x, Mixed::Static(0)) => x,
        (x, y) => apply(b, x, y, i64::checked_sub, arith::SubI::emit),
    }
}

pub(super) fn mul(b: &mut Builder, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
    match (x.into().folded(b), y.into().folded(b)) {
        (Mixed::Static(1), other) | (other, Mixed::Static(1)) => other,
        (x, y) => apply(b, x, y, i64::checked_mul, arith::MulI::emit),
    }
}

pub(super) fn min(b: &mut Builder, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
    apply(b, x.into(), y.into(), |x, y| Some(x.min(y)), arith::MinSI::emit)
}

pub(super) fn max(b: &mut Builder, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
    apply(b, x.into(), y.into(), |x, y| Some(x.max(y)), arith::MaxSI::emit)
}

/// For a positive `y`, as are the other divisions.
pub(super) fn floor_div(b: &mut Builder, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
    match (x.into(), y.into().folded(b)) {
        (x, Mixed::Static(1)) => x,
        (x, y) => apply(b, x, y, i64::checked_div_euclid, arith::FloorDivSI::emit),
    }
}

pub(super) fn ceil_div(b: &mut Builder, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
    match (x.into(), y.into().folded(b)) {
        (x, Mixed::Static(1)) => x,
        (x, y) => apply(b, x, y, |x, y| x.checked_add(y - 1)?.checked_div_euclid(y), arith::CeilDivSI::emit),
    }
}

/// How many rounds a loop has.
pub(super) fn rounds(b: &mut Builder, lower: Mixed, upper: Mixed, step: Mixed) -> Mixed {
    let upper = max(b, upper, lower);
    let length = sub(b, upper, lower);
    ceil_div(b, length, step)
}

pub(super) fn product(b: &mut Builder, factors: impl IntoIterator<Item = Mixed>) -> Mixed {
    factors.into_iter().fold(Mixed::Static(1), |product, factor| mul(b, product, factor))
}

/// The digits of `number`, which is less than the product of `bases`. The last digit changes fastest.
pub(super) fn digits(b: &mut Builder, number: Value, bases: &[Mixed]) -> Vec<Value> {
    use tahr_ir::Type;
    // A GPU divides 32 bits several times as fast as 64.
    let total = bases.iter().try_fold(1i64, |total, base| total.checked_mul(base.constant(b)?));
    let is_narrow = bases.len() > 1 && total.is_some_and(|total| (1..=i32::MAX.into()).contains(&total));
    let (mut rest, mut digits) = (number, Vec::new());
    if is_narrow {
        rest = arith::IndexCastUI::emit(b, Type::i32(), rest);
    }
    for &base in bases.iter().skip(1).rev() {
        let base = match base.constant(b) {
            Some(base) if is_narrow => arith::integer(b, Type::i32(), base),
            _ => base.materialize(b),
        };
        digits.push(arith::RemUI::emit(b, rest, base));
        rest = arith::DivUI::emit(b, rest, base);
    }
    digits.extend(bases.first().map(|_| rest));
    let widen = |digit| if is_narrow { arith::IndexCastUI::emit(b, Type::index(), digit) } else { digit };
    digits.into_iter().rev().map(widen).collect()
}

pub(super) fn compare(b: &mut Builder, x: impl Into<Mixed>, predicate: IntPredicate, y: impl Into<Mixed>) -> Value {
    let (x, y) = (x.into().materialize(b), y.into().materialize(b));
    arith::CmpI::emit(b, x, y, predicate)
}

/// Whether all `tests` hold; `None` if there are none.
pub(super) fn all(b: &mut Builder, tests: impl IntoIterator<Item = Value>) -> Option<Value> {
    tests.into_iter().reduce(|all, test| arith::AndI::emit(b, all, test))
}
