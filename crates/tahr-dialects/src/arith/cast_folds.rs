//! The folds and patterns of the casts.

use std::cmp::Ordering;

use tahr_ir::{Attr, Builder, Float, FloatKind, Folded, IBig, Int, Ir, Op, OpView, Type, Value};

use super::elements::{fold, uniform_int};
use super::float_folds::exactly;
use super::integer_patterns::{emit, replace};
use super::{
    Bitcast, ExtF, ExtSI, ExtUI, FPToSI, FastMath, IndexCast, Overflow, SIToFP, ShRSI, ShRUI, TruncF, TruncI, UIToFP,
};

type Constants<'a> = &'a [Option<Attr>];

fn width(value: Value, ir: &Ir) -> u32 {
    value.ty(ir).scalar().width().unwrap_or(0)
}

fn format(value: Value, ir: &Ir) -> Option<FloatKind> {
    value.ty(ir).scalar().as_float()
}

/// The operand of the `T` that defines the operand of `op`.
fn source<T: OpView>(op: Op, ir: &Ir) -> Option<Value> {
    let earlier: Op = op.operand(ir, 0).defined_by::<T>(ir)?.into();
    (earlier != op).then(|| earlier.operand(ir, 0))
}

/// `value`, if it has the type that `op` gives.
fn if_fits(value: Option<Value>, op: Op, ir: &Ir) -> Option<Folded> {
    value.filter(|value| value.ty(ir) == op.result(ir).ty(ir)).map(Folded::from)
}

fn read(value: &Int, signed: bool) -> IBig {
    if signed { value.signed().clone() } else { value.unsigned() }
}

fn resize(op: Op, ir: &Ir, constants: Constants, signed: bool) -> Option<Folded> {
    let width = width(op.result(ir), ir);
    fold(op, ir, constants, &|x: &[Int]| Some(Int::new(width, read(&x[0], signed))))
}

pub(super) fn extend(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    resize(op, ir, constants, op.is::<ExtSI>(ir))
}

pub(super) fn truncate(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    if_fits(source::<ExtSI>(op, ir).or(source::<ExtUI>(op, ir)), op, ir).or_else(|| resize(op, ir, constants, true))
}

/// A cast there and back is none, unless the type between is too narrow.
pub(super) fn index_cast(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    let between = op.operand(ir, 0);
    let original = between.op(ir).filter(|earlier| earlier.def(ir) == op.def(ir)).map(|earlier| earlier.operand(ir, 0));
    if_fits(original.filter(|&original| width(original, ir) <= width(between, ir)), op, ir)
        .or_else(|| resize(op, ir, constants, op.is::<IndexCast>(ir)))
}

/// Whether every value of one format is a value of the other.
fn holds_all(wide: FloatKind, narrow: FloatKind) -> bool {
    use FloatKind::{F32, F64, F80, F128};
    narrow.width() < wide.width() && matches!(wide, F32 | F64 | F80 | F128)
        || narrow.width() <= 8 && narrow != FloatKind::F8E8M0FNU && wide.width() >= 16
}

/// What an exact `extf` before `op` widens.
fn widened_source(op: Op, ir: &Ir) -> Option<Value> {
    let original = source::<ExtF>(op, ir)?;
    holds_all(format(op.operand(ir, 0), ir)?, format(original, ir)?).then_some(original)
}

/// As in MLIR, only a constant that needs no rounding is converted.
fn convert_float(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    let kind = format(op.result(ir), ir)?;
    fold(op, ir, constants, &|x: &[Float]| exactly(x[0], kind))
}

pub(super) fn extend_float(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    let contracts = |op| FastMath::of(op, ir).contains(FastMath::CONTRACT);
    let original =
        source::<TruncF>(op, ir).filter(|_| contracts(op) && op.operand(ir, 0).op(ir).is_some_and(contracts));
    if_fits(original, op, ir).or_else(|| convert_float(op, ir, constants))
}

pub(super) fn truncate_float(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    if_fits(widened_source(op, ir), op, ir).or_else(|| convert_float(op, ir, constants))
}

pub(super) fn to_float(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (kind, signed) = (format(op.result(ir), ir)?, op.is::<SIToFP>(ir));
    fold(op, ir, constants, &|x: &[Int]| Some(Float::from_integer(kind, &read(&x[0], signed))))
}

pub(super) fn to_integer(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (width, signed) = (width(op.result(ir), ir), op.is::<FPToSI>(ir));
    fold(op, ir, constants, &|x: &[Float]| {
        let whole = x[0].to_integer()?;
        Some(Int::new(width, whole.clone())).filter(|wrapped| read(wrapped, signed) == whole)
    })
}

pub(super) fn bitcast(op: Bitcast, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (op, input, out) = (*op, op.input(ir), op.out(ir));
    let as_integer = |x: &[Float]| Some(Int::new(x[0].kind().width(), x[0].bits()));
    if_fits(Some(input), op, ir).or_else(|| match (format(input, ir), format(out, ir)) {
        (Some(_), Some(kind)) => fold(op, ir, constants, &|x: &[Float]| Some(Float::from_bits(kind, x[0].bits()))),
        (Some(_), None) => fold(op, ir, constants, &as_integer),
        (None, Some(kind)) => {
            fold(op, ir, constants, &|x: &[Int]| Some(Float::from_bits(kind, x[0].unsigned().try_into().ok()?)))
        }
        (None, None) => None,
    })
}

/// A cast reads past a `T` before it.
pub(super) fn skip<T: OpView>(op: Op, b: &mut Builder) -> Option<()> {
    let original = source::<T>(op, b)?;
    b.set_operand(op, 0, original);
    Some(())
}

/// `op` and the `T` before it become one `T`.
fn stretch<T: OpView>(op: Op, b: &mut Builder, original: Value) -> Option<()> {
    let merged = emit(b, T::DEF, op.result(b).ty(b), &[original]);
    replace(b, op, merged)
}

/// After an `extui` the sign is zero.
pub(super) fn extend_zero_sign(op: Op, b: &mut Builder) -> Option<()> {
    stretch::<ExtUI>(op, b, source::<ExtUI>(op, b)?)
}

/// A truncation of an extension `T` is a shorter one of the two.
pub(super) fn truncate_extension<T: OpView>(op: Op, b: &mut Builder) -> Option<()> {
    let original = source::<T>(op, b)?;
    match width(original, b).cmp(&width(op.result(b), b)) {
        Ordering::Less => stretch::<T>(op, b, original),
        Ordering::Equal => None,
        Ordering::Greater => stretch::<TruncI>(op, b, original),
    }
}

pub(super) fn merge_truncations(op: TruncI, b: &mut Builder) -> Option<()> {
    let flags = op.overflow_flags(b) & op.input(b).defined_by::<TruncI>(b)?.overflow_flags(b);
    op.set_overflow_flags(b, flags);
    skip::<TruncI>(*op, b)
}

/// A shift need not bring in the sign if just those bits are then cut off.
pub(super) fn truncate_signed_shift(op: TruncI, b: &mut Builder) -> Option<()> {
    let shift = op.input(b).defined_by::<ShRSI>(b)?;
    let (value, amount, exact) = (shift.lhs(b), shift.rhs(b), shift.is_exact(b));
    let cut = width(value, b) - width(op.out(b), b);
    uniform_int(amount.constant(b)).filter(|amount| amount.to_u64() == Some(cut.into()))?;
    let shifted = ShRUI::build(b, value, amount).set_is_exact(b, exact).result(b);
    op.set_input(b, shifted).set_overflow_flags(b, Overflow::NONE);
    Some(())
}

/// A float that was widened exactly is narrowed directly.
pub(super) fn truncate_widened(op: TruncF, b: &mut Builder) -> Option<()> {
    widened_source(*op, b).filter(|&original| width(original, b) > width(op.out(b), b))?;
    skip::<ExtF>(*op, b)
}

/// An integer goes to the narrower format directly, if the first step did not round. Formats of less than 16 bits can be
/// reached only from other floats.
pub(super) fn truncate_converted(op: TruncF, b: &mut Builder) -> Option<()> {
    let conversion = op.input(b).op(b).filter(|earlier| earlier.is::<SIToFP>(b) || earlier.is::<UIToFP>(b))?;
    let (original, is_tiny) = (conversion.operand(b, 0), width(op.out(b), b) < 16);
    if is_tiny || op.roundingmode(b).is_some() || !converts_exactly(original.ty(b), format(op.input(b), b)?) {
        return None;
    }
    let direct = emit(b, conversion.def(b), op.out(b).ty(b), &[original]);
    replace(b, op, direct)
}

/// Whether the format has every value of the integer type, read either way.
pub(super) fn converts_exactly(integer: Type, kind: FloatKind) -> bool {
    kind.width() >= 16 && integer.scalar().width().is_some_and(|width| width <= kind.precision())
}
