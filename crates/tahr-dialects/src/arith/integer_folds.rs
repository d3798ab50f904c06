//! The folds of the ops on two integers. The rewriter has put the constant of a commutative op on the right.

use tahr_ir::{Attr, Folded, IBig, Int, Ir, Op, OpView, Value};

use super::elements::{fold, is_int, map, pair, splat, uniform_int};
use super::evaluate::{self, Meaning};
use super::{AddI, AndI, MulI, Overflow, SubI, XOrI};

type Constants<'a> = &'a [Option<Attr>];

/// Folds an op whose operands are both constant, or whose right one is `neutral`.
#[inline]
fn binary(op: Op, ir: &Ir, constants: Constants, meaning: Meaning, neutral: fn(&Int) -> bool) -> Option<Folded> {
    if uniform_int(constants[1]).is_some_and(neutral) {
        return Some(op.operand(ir, 0).into());
    }
    fold(op, ir, constants, &|x: &[Int]| evaluate::apply(meaning, &x[0], &x[1]))
}

/// The right operand, if it is a constant that decides the result alone.
fn absorbed(op: Op, ir: &Ir, constants: Constants, absorbs: fn(&Int) -> bool) -> Option<Folded> {
    uniform_int(constants[1]).is_some_and(absorbs).then(|| op.operand(ir, 1).into())
}

fn filled(op: Op, ir: &Ir, value: i8) -> Option<Folded> {
    splat(op.results(ir)[0].ty(ir), value).map(Folded::from)
}

/// The other operand of the `T` that defines `value`, if one of them is `known`.
fn partner<T: OpView>(value: Value, known: Value, ir: &Ir) -> Option<Value> {
    let (lhs, rhs) = pair(value.defined_by::<T>(ir)?.into(), ir);
    if rhs == known { Some(lhs) } else { (lhs == known).then_some(rhs) }
}

/// Whether one operand is the other with every bit flipped.
fn are_complements(op: Op, ir: &Ir) -> bool {
    let flips = |a, b| partner::<XOrI>(a, b, ir).is_some_and(|mask| is_int(mask, ir, Int::is_all_ones));
    let (lhs, rhs) = pair(op, ir);
    flips(lhs, rhs) || flips(rhs, lhs)
}

pub(super) fn add(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    let undone = |difference: Value, term| {
        difference.defined_by::<SubI>(ir).filter(|sub| sub.rhs(ir) == term).map(|sub| sub.lhs(ir).into())
    };
    let (lhs, rhs) = pair(op, ir);
    binary(op, ir, constants, evaluate::ADD, Int::is_zero).or_else(|| undone(lhs, rhs)).or_else(|| undone(rhs, lhs))
}

pub(super) fn subtract(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (lhs, rhs) = pair(op, ir);
    if lhs == rhs {
        return filled(op, ir, 0);
    }
    binary(op, ir, constants, evaluate::SUBTRACT, Int::is_zero).or_else(|| Some(partner::<AddI>(lhs, rhs, ir)?.into()))
}

pub(super) fn multiply(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    absorbed(op, ir, constants, Int::is_zero).or_else(|| binary(op, ir, constants, evaluate::MULTIPLY, Int::is_one))
}

/// `(a * b) / b` is `a` if the product does not wrap.
fn quotient(op: Op, ir: &Ir, constants: Constants, meaning: Meaning, exact: Overflow) -> Option<Folded> {
    binary(op, ir, constants, meaning, Int::is_one).or_else(|| {
        let (lhs, rhs) = pair(op, ir);
        lhs.defined_by::<MulI>(ir).filter(|product| product.overflow_flags(ir).contains(exact))?;
        Some(partner::<MulI>(lhs, rhs, ir)?.into())
    })
}

pub(super) fn divide_unsigned(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    quotient(op, ir, constants, evaluate::DIVIDE_UNSIGNED, Overflow::NUW)
}

pub(super) fn divide_signed(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    quotient(op, ir, constants, evaluate::DIVIDE_SIGNED, Overflow::NSW)
}

fn remainder(op: Op, ir: &Ir, constants: Constants, meaning: Meaning) -> Option<Folded> {
    if uniform_int(constants[1]).is_some_and(Int::is_one) {
        return filled(op, ir, 0);
    }
    binary(op, ir, constants, meaning, |_| false)
}

/// An op that gives `x` for `x` and `x`.
fn idempotent(
    op: Op,
    ir: &Ir,
    constants: Constants,
    meaning: Meaning,
    [neutral, absorbs]: [fn(&Int) -> bool; 2],
) -> Option<Folded> {
    let (lhs, rhs) = pair(op, ir);
    if lhs == rhs {
        return Some(lhs.into());
    }
    absorbed(op, ir, constants, absorbs).or_else(|| binary(op, ir, constants, meaning, neutral))
}

fn is_least(value: &Int) -> bool {
    *value == Int::signed_min(value.width())
}

fn is_greatest(value: &Int) -> bool {
    *value == Int::signed_max(value.width())
}

/// Declares folds that only hand a meaning and its special constants to one of the functions above.
macro_rules! folds {
    ($($name:ident = $shape:ident($meaning:ident $(, $special:expr)?);)*) => {$(
        pub(super) fn $name(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
            $shape(op, ir, constants, evaluate::$meaning $(, $special)?)
        }
    )*};
}

folds! {
    ceil_divide_unsigned = binary(CEIL_DIVIDE_UNSIGNED, Int::is_one);
    ceil_divide_signed = binary(CEIL_DIVIDE_SIGNED, Int::is_one);
    floor_divide_signed = binary(FLOOR_DIVIDE_SIGNED, Int::is_one);
    remainder_unsigned = remainder(REMAINDER_UNSIGNED);
    remainder_signed = remainder(REMAINDER_SIGNED);
    shift_left = binary(SHIFT_LEFT, Int::is_zero);
    shift_right_unsigned = binary(SHIFT_RIGHT_UNSIGNED, Int::is_zero);
    shift_right_signed = binary(SHIFT_RIGHT_SIGNED, Int::is_zero);
    max_signed = idempotent(MAX_SIGNED, [is_least, is_greatest]);
    min_signed = idempotent(MIN_SIGNED, [is_greatest, is_least]);
    max_unsigned = idempotent(MAX_UNSIGNED, [Int::is_zero, Int::is_all_ones]);
    min_unsigned = idempotent(MIN_UNSIGNED, [Int::is_all_ones, Int::is_zero]);
}

pub(super) fn and(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    if are_complements(op, ir) {
        return filled(op, ir, 0);
    }
    let (lhs, rhs) = pair(op, ir);
    let repeated = |inner, mask| partner::<AndI>(inner, mask, ir).map(|_| inner.into());
    idempotent(op, ir, constants, evaluate::AND, [Int::is_all_ones, Int::is_zero])
        .or_else(|| repeated(lhs, rhs))
        .or_else(|| repeated(rhs, lhs))
}

pub(super) fn or(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    if are_complements(op, ir) {
        return filled(op, ir, -1);
    }
    idempotent(op, ir, constants, evaluate::OR, [Int::is_zero, Int::is_all_ones])
}

pub(super) fn xor(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (lhs, rhs) = pair(op, ir);
    if lhs == rhs {
        return filled(op, ir, 0);
    }
    binary(op, ir, constants, evaluate::XOR, Int::is_zero)
        .or_else(|| Some(partner::<XOrI>(lhs, rhs, ir).or_else(|| partner::<XOrI>(rhs, lhs, ir))?.into()))
}

/// Folds an op whose results are the low bits of an exact answer and the bits above them.
fn wide(op: Op, ir: &Ir, constants: Constants, exact: fn(&Int, &Int) -> IBig) -> Option<Folded> {
    let part = |position: usize| {
        let ty = op.results(ir)[position].ty(ir);
        let width = ty.scalar().width()?;
        map(ty, constants, &|x: &[Int]| {
            Some(Int::new(width, exact(&x[0], &x[1]) >> (position * x[0].width() as usize)))
        })
    };
    Some(Folded::Many(vec![part(0)?, part(1)?]))
}

/// The left operand, with nothing above it.
fn unchanged(op: Op, ir: &Ir) -> Option<Folded> {
    Some(Folded::Many(vec![op.operand(ir, 0).into(), splat(op.results(ir)[1].ty(ir), 0)?.into()]))
}

pub(super) fn add_with_carry(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    if uniform_int(constants[1]).is_some_and(Int::is_zero) {
        return unchanged(op, ir);
    }
    wide(op, ir, constants, |a, b| a.unsigned() + b.unsigned())
}

pub(super) fn multiply_wide_signed(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    match absorbed(op, ir, constants, Int::is_zero) {
        Some(zero) => Some(Folded::Many(vec![zero; 2])),
        None => wide(op, ir, constants, |a, b| a.signed() * b.signed()),
    }
}

pub(super) fn multiply_wide_unsigned(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    match absorbed(op, ir, constants, Int::is_zero) {
        Some(zero) => Some(Folded::Many(vec![zero; 2])),
        None if uniform_int(constants[1]).is_some_and(Int::is_one) => unchanged(op, ir),
        None => wide(op, ir, constants, |a, b| a.unsigned() * b.unsigned()),
    }
}
