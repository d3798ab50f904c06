//! Rewriting arith ops in terms of simpler ones.

pub(crate) mod division;
mod narrow_floats;
mod rounding;

use tahr_dialects::arith::{self, FastMath, FloatPredicate, IntPredicate};
use tahr_ir::{Builder, FloatKind, Op, OpDef, OpView, Type, Value};
use tahr_rewrite::{Conversion, Converter, OptionDef, PassDef};

/// `--arith-expand`.
pub(crate) static PASS: PassDef = PassDef::new(
    "arith-expand",
    "Rewrites rounding divisions, minima, maxima and unusual casts with simpler ops",
    |job| {
        let formats = [
            ("include-bf16", FloatKind::BF16),
            ("include-f8e8m0", FloatKind::F8E8M0FNU),
            ("include-f4e2m1", FloatKind::F4E2M1FN),
        ];
        let chosen = formats.map(|(option, kind)| job.flag(option).then_some(kind));
        let mut conversion = Conversion::default();
        add_float_casts(&mut conversion, move |kind| chosen.contains(&Some(kind)));
        for (def, divide) in division::ROUNDED {
            add_binary(&mut conversion, def, move |_, b, lhs, rhs| divide(&division::ARITH, b, lhs, rhs));
        }
        add_extrema(&mut conversion);
        conversion.run(job)
    },
)
.options(&[
    OptionDef::flag("include-bf16", false, "Casts to and from bf16 with integer ops"),
    OptionDef::flag("include-f8e8m0", false, "Casts to and from f8E8M0FNU with integer ops"),
    OptionDef::flag("include-f4e2m1", false, "Casts to and from f4E2M1FN with integer ops"),
]);

/// Adds the patterns for casts that scale, that round in a direction, or that involve a format that `is_emulated`.
pub(crate) fn add_float_casts(conversion: &mut Conversion, is_emulated: impl Fn(FloatKind) -> bool + Copy + 'static) {
    let emulated = move |ty: Type| ty.scalar().as_float().filter(|&kind| is_emulated(kind));
    conversion
        .add(move |op: arith::ExtF, b, c| {
            let (input, ty) = (op.input(b), op.out(b).ty(b));
            let wide = match emulated(input.ty(b)) {
                Some(kind) => narrow_floats::widen(b, input, kind)?,
                None => emulated(ty).map(|_| convert_float(b, input, Type::f32()))?,
            };
            let result = convert_float(b, wide, ty.scalar());
            replace(op, b, c, result)
        })
        .add(|op: arith::TruncF, b, c| rounding::in_direction(op, b).and_then(|result| replace(op, b, c, result)))
        .add(move |op: arith::TruncF, b, c| {
            let (input, ty) = (op.input(b), op.out(b).ty(b));
            let result = match emulated(ty) {
                Some(kind) => narrow_floats::narrow(b, input, kind, op.roundingmode(b))?,
                None => {
                    let wide = emulated(input.ty(b)).map(|_| convert_float(b, input, Type::f32()))?;
                    let mode = op.roundingmode(b);
                    arith::TruncF::build(b, ty, wide).set_roundingmode(b, mode).out(b)
                }
            };
            replace(op, b, c, result)
        })
        .add(|op: arith::ScalingExtF, b, c| {
            let (input, ty) = (op.input(b), op.out(b).ty(b));
            let factor = scale(*op, b, ty)?;
            let wide = convert_float(b, input, ty.scalar());
            let flags = FastMath::of(*op, b);
            let result = arith::MulF::build(b, wide, factor).set_fastmath(b, flags).result(b);
            replace(op, b, c, result)
        })
        .add(|op: arith::ScalingTruncF, b, c| {
            let (input, ty, mode, flags) = (op.input(b), op.out(b).ty(b), op.roundingmode(b), op.fastmath(b));
            let divisor = scale(*op, b, input.ty(b))?;
            let scaled = arith::DivF::build(b, input, divisor).set_fastmath(b, flags.unwrap_or_default()).result(b);
            let result = arith::TruncF::build(b, ty, scaled).set_roundingmode(b, mode).set_fastmath(b, flags).out(b);
            replace(op, b, c, result)
        });
}

fn replace(op: impl Into<Op>, b: &mut Builder, c: &mut Converter, result: Value) -> Option<()> {
    c.replace(b, op, &[result])
}

/// Whether constants of the type can be written, which the expansions need.
fn has_constants(ty: Type) -> bool {
    !ty.is_tensor() || ty.element_count().is_some()
}

/// Casts floats to the format `to`, which must be theirs or of another width.
pub(crate) fn convert_float(b: &mut Builder, value: Value, to: Type) -> Value {
    let from = value.ty(b);
    match from.scalar().width().cmp(&to.width()) {
        std::cmp::Ordering::Equal => value,
        std::cmp::Ordering::Less => arith::ExtF::emit(b, from.with_scalar(to), value),
        std::cmp::Ordering::Greater => arith::TruncF::emit(b, from.with_scalar(to), value),
    }
}

/// The power of two that a scaling cast's second operand stands for, as a `ty`.
fn scale(op: Op, b: &mut Builder, ty: Type) -> Option<Value> {
    let (given, exponent) = (op.operand(b, 1), Type::float(FloatKind::F8E8M0FNU));
    let (format, is_wide) = (given.ty(b).scalar(), |ty: Type| ty.scalar().width() > Some(8));
    if given.ty(b) != ty.with_scalar(format) || !is_wide(ty) || !(format == exponent || is_wide(format)) {
        return None;
    }
    let power = convert_float(b, given, exponent);
    Some(convert_float(b, power, ty.scalar()))
}

fn add_binary(
    conversion: &mut Conversion,
    def: &'static OpDef,
    expand: impl Fn(Op, &mut Builder, Value, Value) -> Value + 'static,
) {
    conversion.add_for(def, move |op, b, c| {
        let (lhs, rhs) = (op.operand(b, 0), op.operand(b, 1));
        let result = has_constants(lhs.ty(b)).then(|| expand(op, b, lhs, rhs))?;
        replace(op, b, c, result)
    });
}

fn add_extrema(conversion: &mut Conversion) {
    use {FloatPredicate as Float, IntPredicate as Int};
    let integers = [
        (arith::MaxSI::DEF, Int::Sgt),
        (arith::MaxUI::DEF, Int::Ugt),
        (arith::MinSI::DEF, Int::Slt),
        (arith::MinUI::DEF, Int::Ult),
    ];
    for (def, wins) in integers {
        add_binary(conversion, def, move |_, b, lhs, rhs| {
            let is_left = arith::CmpI::emit(b, lhs, rhs, wins);
            arith::Select::emit(b, is_left, lhs, rhs)
        });
    }
    let floats = [
        (arith::MaximumF::DEF, Float::Ugt, false),
        (arith::MinimumF::DEF, Float::Ult, false),
        (arith::MaxNumF::DEF, Float::Ugt, true),
        (arith::MinNumF::DEF, Float::Ult, true),
    ];
    for (def, wins, skips_nan) in floats {
        add_binary(conversion, def, move |op, b, lhs, rhs| {
            let is_left = arith::CmpF::emit(b, lhs, rhs, wins);
            let chosen = arith::Select::emit(b, is_left, lhs, rhs);
            // The comparison prefers `lhs` whenever there is a NaN.
            let suspect = if skips_nan { lhs } else { rhs };
            let is_right = arith::CmpF::emit(b, suspect, suspect, Float::Uno);
            let chosen = arith::Select::emit(b, is_right, rhs, chosen);
            if FastMath::of(op, b).contains(FastMath::NSZ) { chosen } else { order_zeros(b, [lhs, rhs], wins, chosen) }
        });
    }
}

/// Two zeros compare as equal, but the greater has a sign only if both have, and the lesser if either has.
fn order_zeros(b: &mut Builder, operands: [Value; 2], wins: FloatPredicate, chosen: Value) -> Value {
    let [lhs, rhs] = operands.map(|operand| to_bits(b, operand));
    let merged =
        if wins == FloatPredicate::Ugt { arith::AndI::emit(b, lhs, rhs) } else { arith::OrI::emit(b, lhs, rhs) };
    let merged = arith::Bitcast::emit(b, chosen.ty(b), merged);
    let are_equal = arith::CmpF::emit(b, operands[0], operands[1], FloatPredicate::Oeq);
    arith::Select::emit(b, are_equal, merged, chosen)
}

/// Floats as integers of their width.
fn to_bits(b: &mut Builder, value: Value) -> Value {
    let ty = value.ty(b);
    arith::Bitcast::emit(b, ty.with_scalar(Type::integer(ty.scalar().width().unwrap_or(0))), value)
}

/// An op on two integers, of which the second is a constant.
fn with_constant(b: &mut Builder, op: fn(&mut Builder, Value, Value) -> Value, lhs: Value, rhs: u128) -> Value {
    let rhs = arith::integer(b, lhs.ty(b), rhs);
    op(b, lhs, rhs)
}

fn compare_with(b: &mut Builder, lhs: Value, predicate: IntPredicate, rhs: u128) -> Value {
    let rhs = arith::integer(b, lhs.ty(b), rhs);
    arith::CmpI::emit(b, lhs, rhs, predicate)
}
