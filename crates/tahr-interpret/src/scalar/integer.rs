//! Integer arithmetic: the exact result in unbounded numbers, wrapped to the width.

use dashu_int::ops::{Abs, BitTest, UnsignedAbs};
use tahr_ir::{IBig, Int};

use super::Site;
use crate::{Datum, Eval, Fault};

fn pair(x: &[Datum]) -> Eval<(&Int, &Int)> {
    Ok((x[0].as_int()?, x[1].as_int()?))
}

/// `exact` of two operands that are read as signed.
pub(crate) fn signed(x: &[Datum], exact: impl Fn(&IBig, &IBig) -> IBig) -> Eval<Datum> {
    let (a, b) = pair(x)?;
    Ok(Datum::int(a.width(), exact(a.signed(), b.signed())))
}

/// `exact` of two operands that are read as unsigned.
pub(crate) fn unsigned(x: &[Datum], exact: impl Fn(IBig, IBig) -> IBig) -> Eval<Datum> {
    let (a, b) = pair(x)?;
    Ok(Datum::int(a.width(), exact(a.unsigned(), b.unsigned())))
}

/// Whether the exact result does not fit the width of the operands.
pub(crate) fn overflows(x: &[Datum], is_signed: bool, exact: impl Fn(&IBig, &IBig) -> IBig) -> Eval<Datum> {
    let read = |number: &Int| if is_signed { number.signed().clone() } else { number.unsigned() };
    let (a, b) = pair(x)?;
    let result = exact(&read(a), &read(b));
    Ok(Datum::bool(read(&Int::new(a.width(), result.clone())) != result))
}

/// The exact result, or the nearest that fits.
pub(crate) fn saturating(x: &[Datum], is_signed: bool, exact: impl Fn(&IBig, &IBig) -> IBig) -> Eval<Datum> {
    let width = x[0].as_int()?.width();
    let (least, most) = (Int::signed_min(width), Int::signed_max(width));
    match is_signed {
        true => signed(x, |a, b| exact(a, b).clamp(least.signed().clone(), most.signed().clone())),
        false => unsigned(x, |a, b| exact(&a, &b).clamp(IBig::ZERO, Int::new(width, -1).unsigned())),
    }
}

fn wrapping(x: &[Datum], site: &Site, exact: impl Fn(&IBig, &IBig) -> IBig) -> Eval<Datum> {
    if site.no_signed_wrap && overflows(x, true, &exact)?.as_bool()? {
        site.poison("a signed overflow under 'nsw'")
    } else if site.no_unsigned_wrap && overflows(x, false, &exact)?.as_bool()? {
        site.poison("an unsigned overflow under 'nuw'")
    } else {
        signed(x, exact)
    }
}

pub(crate) fn add(x: &[Datum], site: &Site) -> Eval<Datum> {
    wrapping(x, site, |a, b| a + b)
}

pub(crate) fn subtract(x: &[Datum], site: &Site) -> Eval<Datum> {
    wrapping(x, site, |a, b| a - b)
}

pub(crate) fn multiply(x: &[Datum], site: &Site) -> Eval<Datum> {
    wrapping(x, site, |a, b| a * b)
}

pub(crate) fn and(x: &[Datum], _: &Site) -> Eval<Datum> {
    signed(x, |a, b| a & b)
}

pub(crate) fn or(x: &[Datum], site: &Site) -> Eval<Datum> {
    if site.promise && and(x, site)?.as_bool()? {
        return site.poison("common bits under 'disjoint'");
    }
    signed(x, |a, b| a | b)
}

pub(crate) fn xor(x: &[Datum], _: &Site) -> Eval<Datum> {
    signed(x, |a, b| a ^ b)
}

pub(crate) fn max_signed(x: &[Datum], _: &Site) -> Eval<Datum> {
    signed(x, |a, b| a.max(b).clone())
}

pub(crate) fn min_signed(x: &[Datum], _: &Site) -> Eval<Datum> {
    signed(x, |a, b| a.min(b).clone())
}

pub(crate) fn max_unsigned(x: &[Datum], _: &Site) -> Eval<Datum> {
    unsigned(x, IBig::max)
}

pub(crate) fn min_unsigned(x: &[Datum], _: &Site) -> Eval<Datum> {
    unsigned(x, IBig::min)
}

/// What a division gives.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Division {
    TowardZero,
    Down,
    Up,
    Remainder,
}

/// The operands may be poison: a divisor that is poison could be zero, so it is a fault.
pub(crate) fn divide(x: &[Datum], site: &Site, is_signed: bool, wanted: Division) -> Eval<Datum> {
    if !x[1].as_bool()? {
        return Err(Fault::undefined("division by zero"));
    } else if x[0].is_poison() {
        return Ok(x[0].clone());
    }
    let (a, b) = pair(x)?;
    let width = a.width();
    if is_signed && wanted != Division::Remainder && b.is_all_ones() && *a == Int::signed_min(width) {
        return Err(Fault::undefined(format_args!("signed division overflows: {} / -1", a.signed())));
    }
    let (a, b) = if is_signed { (a.signed().clone(), b.signed().clone()) } else { (a.unsigned(), b.unsigned()) };
    let (quotient, remainder) = (&a / &b, &a % &b);
    let (is_exact, is_negative) = (remainder.is_zero(), (a < IBig::ZERO) != (b < IBig::ZERO));
    let result = match wanted {
        _ if site.promise && !is_exact => return site.poison("a remainder under 'exact'"),
        Division::Remainder => remainder,
        Division::Down if !is_exact && is_negative => quotient - 1,
        Division::Up if !is_exact && !is_negative => quotient + 1,
        _ => quotient,
    };
    Ok(Datum::int(width, result))
}

/// Gives `shift` the amount, if that is less than the width.
pub(crate) fn shifted(x: &[Datum], site: &Site, shift: impl Fn(usize) -> Eval<Datum>) -> Eval<Datum> {
    let (a, b) = pair(x)?;
    match usize::try_from(b.unsigned()) {
        Ok(amount) if amount < a.width() as usize => shift(amount),
        _ => site.poison("a shift by the width or more"),
    }
}

pub(crate) fn shift_left(x: &[Datum], site: &Site) -> Eval<Datum> {
    shifted(x, site, |amount| wrapping(x, site, |a, _| a << amount))
}

pub(crate) fn shift_right(x: &[Datum], site: &Site, is_signed: bool) -> Eval<Datum> {
    shifted(x, site, |amount| {
        let a = x[0].as_int()?;
        let number = if is_signed { a.signed().clone() } else { a.unsigned() };
        if site.promise && (&number >> amount) << amount != number {
            return site.poison("lost bits under 'exact'");
        }
        Ok(Datum::int(a.width(), number >> amount))
    })
}

/// Shifts the two first operands as one number, and gives the half that they were shifted into.
pub(crate) fn funnel_shift(x: &[Datum], is_left: bool) -> Eval<Datum> {
    let width = x[0].as_int()?.width() as usize;
    let amount = usize::try_from(x[2].as_int()?.unsigned() % IBig::from(width.max(1))).unwrap_or(0);
    unsigned(x, |high, low| (high << width | low) >> if is_left { width - amount } else { amount })
}

pub(crate) fn compare(x: &[Datum], site: &Site) -> Eval<Datum> {
    let (a, b) = pair(x)?;
    // eq, ne, then lt, le, gt and ge, first signed and then unsigned.
    let order = if site.predicate < 6 { a.signed().cmp(b.signed()) } else { a.unsigned().cmp(&b.unsigned()) };
    Ok(Datum::bool(match site.predicate {
        0 => order.is_eq(),
        1 => order.is_ne(),
        2 | 6 => order.is_lt(),
        3 | 7 => order.is_le(),
        4 | 8 => order.is_gt(),
        _ => order.is_ge(),
    }))
}

pub(crate) fn absolute(x: &[Datum], site: &Site) -> Eval<Datum> {
    let a = x[0].as_int()?;
    if site.promise && *a == Int::signed_min(a.width()) {
        return site.poison("the absolute value of the least integer");
    }
    Ok(Datum::int(a.width(), a.signed().abs()))
}

/// The bits, lowest first.
pub(crate) fn bits_of(x: &Datum) -> Eval<impl DoubleEndedIterator<Item = bool> + ExactSizeIterator + use<>> {
    let (width, number) = (x.as_int()?.width() as usize, x.as_int()?.unsigned().unsigned_abs());
    Ok((0..width).map(move |position| number.bit(position)))
}

pub(crate) fn count_zeros(x: &[Datum], site: &Site, is_leading: bool) -> Eval<Datum> {
    if site.promise && !x[0].as_bool()? {
        return site.poison("counting the zeros of zero");
    }
    let (bits, is_clear) = (bits_of(&x[0])?, |bit: &bool| !bit);
    let count = if is_leading { bits.rev().take_while(is_clear).count() } else { bits.take_while(is_clear).count() };
    Ok(Datum::int(site.width(), count))
}

/// Reverses the order of the groups of `size` bits.
pub(crate) fn reverse(x: &[Datum], size: usize) -> Eval<Datum> {
    let (a, mask) = (x[0].as_int()?, (IBig::ONE << size) - IBig::ONE);
    let groups = (0..a.width() as usize).step_by(size).map(|start| a.unsigned() >> start & &mask);
    Ok(Datum::int(a.width(), groups.fold(IBig::ZERO, |reversed, group| reversed << size | group)))
}

pub(crate) fn power(x: &[Datum], _: &Site) -> Eval<Datum> {
    let (base, exponent) = pair(x)?;
    if exponent.is_negative() && base.is_zero() {
        return Err(Fault::undefined("division by zero: a negative power of zero"));
    } else if exponent.is_negative() && !base.signed().abs().is_one() {
        return Ok(Datum::int(base.width(), 0));
    }
    // For 1 and -1 only the lowest bit of the exponent counts, so its sign does not.
    let square_and_multiply = |result: Int, bit| {
        let square = result.signed() * result.signed();
        Int::new(base.width(), if bit { square * base.signed() } else { square })
    };
    Ok(Datum::Int(bits_of(&x[1])?.rev().fold(Int::new(base.width(), 1), square_and_multiply)))
}

/// Extends with the sign, or truncates.
pub(crate) fn resize_signed(x: &[Datum], site: &Site) -> Eval<Datum> {
    let a = x[0].as_int()?;
    let resized = Int::new(site.width(), a.signed().clone());
    if (site.no_signed_wrap && resized.signed() != a.signed())
        || (site.no_unsigned_wrap && resized.unsigned() != a.unsigned())
    {
        return site.poison("a truncation that loses bits under 'nsw' or 'nuw'");
    }
    Ok(Datum::Int(resized))
}

/// The operand as an unsigned number, given to `convert`.
pub(crate) fn as_unsigned(x: &[Datum], site: &Site, convert: impl Fn(IBig) -> Eval<Datum>) -> Eval<Datum> {
    let a = x[0].as_int()?;
    if site.promise && a.is_negative() { site.poison("a negative number under 'nneg'") } else { convert(a.unsigned()) }
}
