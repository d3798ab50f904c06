//! Float arithmetic. Half floats are computed in `f32`, which has bits enough for rounding twice to be harmless.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{InstructionData, Opcode};

use super::{Element, Val};

/// One of the four kinds of minimum and maximum. All put -0 below +0.
#[derive(Clone, Copy)]
pub(crate) struct Extremum {
    pub greatest: bool,
    /// Whether a NaN gives way to a number.
    pub skips_nan: bool,
}

/// What an op's fast-math flags promise.
#[derive(Clone, Copy, Default)]
pub(crate) struct Relaxed {
    pub no_nans: bool,
    pub no_signed_zeros: bool,
    pub reassociate: bool,
}

impl Val<'_> {
    /// The same number in a format that the machine computes with.
    fn computable(self) -> Self {
        if self.shape.element.is_half() { self.to_float(Element::F32) } else { self }
    }

    /// `Sqrt`, `Ceil`, `Floor`, `Trunc` or `Nearest`.
    pub fn float_unary(self, opcode: Opcode) -> Self {
        self.computable().unary(opcode).to_float(self.shape.element)
    }

    /// `Fadd`, `Fsub`, `Fmul` or `Fdiv`.
    pub fn float_binary(self, opcode: Opcode, other: Self) -> Self {
        self.computable().binary(opcode, other.computable()).to_float(self.shape.element)
    }

    pub fn negated(self) -> Self {
        if self.shape.element.is_half() { self ^ self.sign_bit() } else { self.unary(Opcode::Fneg) }
    }

    pub fn magnitude(self) -> Self {
        if self.shape.element.is_half() { self & 0x7fff } else { self.unary(Opcode::Fabs) }
    }

    pub fn copy_sign(self, sign: Self) -> Self {
        self.magnitude() | (sign & sign.sign_bit())
    }

    /// `self * factor + addend`, rounded once.
    pub fn fused_multiply_add(self, factor: Self, addend: Self) -> Self {
        if self.shape.element.is_half() {
            let [left, right, addend] = [self, factor, addend].map(|value| value.to_float(Element::F64));
            // The product is exact. Only a `bf16` can be so much smaller that an `f64` loses it, and yet break a tie.
            let sum = match self.shape.element {
                Element::BF16 => left.binary(Opcode::Fmul, right).sum_rounded_to_odd(addend),
                _ => left.fused_multiply_add(right, addend),
            };
            return sum.to_float(self.shape.element);
        }
        let mut addends = addend.parts().into_iter();
        self.zip(factor, |left, right| ins!(self.emitter, fma(left, right, addends.next().expect("as many registers"))))
    }

    /// Rounds to an integer, halves away from zero.
    pub fn round(self) -> Self {
        let number = self.computable();
        let below_half = if number.width() == 32 { 0.5f32.next_down().into() } else { 0.5f64.next_down() };
        let nudged = number.binary(Opcode::Fadd, number.float(below_half).copy_sign(number));
        nudged.unary(Opcode::Trunc).to_float(self.shape.element)
    }

    pub fn compare_floats(self, condition: FloatCC, other: Self) -> Self {
        use FloatCC::*;
        let (left, right) = (self.computable(), other.computable());
        // The conditions that Cranelift has on every target, for vectors too, make up the others.
        match condition {
            Equal | NotEqual | LessThan | LessThanOrEqual | GreaterThan | GreaterThanOrEqual | Ordered | Unordered => {
                let compared = left.zip(right, |left, right| ins!(self.emitter, fcmp(condition, left, right)));
                compared.viewed_as(left.shape.truth())
            }
            OrderedNotEqual => left.compare_floats(LessThan, right) | right.compare_floats(LessThan, left),
            _ => !left.compare_floats(condition.complement(), right),
        }
    }

    pub fn is_nan(self) -> Self {
        self.compare_floats(FloatCC::Unordered, self)
    }

    /// This scalar in every lane of a register. x86 has branch-free choices between floats only for vectors.
    fn broadcast(self) -> Self {
        self.splat(self.shape.with_lanes(self.shape.lanes_per_register()))
    }

    /// Chooses between two scalar floats without a branch.
    pub(super) fn select_float(self, chosen: Self, otherwise: Self) -> Self {
        let emitter = self.emitter;
        match emitter.definition(self.register()) {
            Some(InstructionData::FloatCompare { args, cond, .. })
                if emitter.type_of(args[0]) == chosen.shape.container =>
            {
                let [left, right] = args.map(|operand| emitter.value(chosen.shape, [operand]).broadcast());
                left.compare_floats(cond, right).select(chosen.broadcast(), otherwise.broadcast()).lane(0)
            }
            _ => self.select(chosen.to_bits(), otherwise.to_bits()).bitcast(chosen.shape),
        }
    }

    pub fn extremum(self, kind: Extremum, relaxed: Relaxed, other: Self) -> Self {
        let (emitter, element) = (self.emitter, self.shape.element);
        if element.is_half() {
            return self.computable().extremum(kind, relaxed, other.computable()).to_float(element);
        }
        if emitter.machine.x86 && self.shape.lanes == 1 {
            return self.broadcast().extremum(kind, relaxed, other.broadcast()).lane(0);
        }
        let (left, right) = if self.known_bits().is_some() { (other, self) } else { (self, other) };
        if right.known_bits() == Some(0) && relaxed.no_signed_zeros && !kind.skips_nan && emitter.machine.x86 {
            // x86's own instruction gives its second operand if that is a NaN.
            return right.extremum_of_numbers(kind.greatest, relaxed, left);
        }
        if kind.greatest && right.known_bits() == Some(0) && emitter.machine.x86 {
            return left.rectified(kind.skips_nan, relaxed);
        }
        let ordinary = match emitter.machine.x86 {
            true => left.extremum_of_numbers(kind.greatest, relaxed, right),
            false => left.binary(if kind.greatest { Opcode::Fmax } else { Opcode::Fmin }, right),
        };
        if relaxed.no_nans || !(kind.skips_nan || emitter.machine.x86) {
            ordinary
        } else if kind.skips_nan {
            left.is_nan().select(right, right.is_nan().select(left, ordinary))
        } else {
            left.compare_floats(FloatCC::Unordered, right).select(left.binary(Opcode::Fadd, right), ordinary)
        }
    }

    /// The maximum of a vector and +0, by clearing lanes.
    ///
    /// Read as signed integers, the negative numbers are those up to minus infinity, and all NaNs lie above. Comparing
    /// so leaves the float units, which some processors share between comparisons and additions, to the additions.
    fn rectified(self, skips_nan: bool, relaxed: Relaxed) -> Self {
        let (bits, is_single) = (self.to_bits(), self.shape.element == Element::F32);
        let kept = match (is_single, skips_nan) {
            (true, _) if relaxed.no_nans => {
                return bits.preferring(IntCC::SignedGreaterThan, bits.int(0)).bitcast(self.shape);
            }
            (_, true) => self.compare_floats(FloatCC::GreaterThan, self.float(0.0)),
            (true, false) => bits.compare(IntCC::SignedGreaterThan, bits.int(f32::NEG_INFINITY.to_bits().into())),
            (false, false) => !self.compare_floats(FloatCC::LessThanOrEqual, self.float(0.0)),
        };
        self & kept.viewed_as(bits.shape).bitcast(self.shape)
    }

    /// x86's own minimum and maximum give the second of two zeros, so both orders are taken and their signs merged.
    fn extremum_of_numbers(self, greatest: bool, relaxed: Relaxed, other: Self) -> Self {
        let pick = |first: Self, second: Self| {
            let (low, high) = if greatest { (second, first) } else { (first, second) };
            low.compare_floats(FloatCC::LessThan, high).select(first, second)
        };
        match (relaxed.no_signed_zeros, greatest) {
            (true, _) => pick(self, other),
            (false, true) => pick(self, other) & pick(other, self),
            (false, false) => pick(self, other) | pick(other, self),
        }
    }

    /// Calls the C library's function of floats for each lane. `name` is that of the `double` version.
    pub fn math_call(name: &str, operands: &[Self]) -> Self {
        let (first, element) = (operands[0], operands[0].shape.element);
        let name = tahr_ir::intern(&format!("{name}{}", if element == Element::F64 { "" } else { "f" }));
        let operands: Vec<_> = operands.iter().map(|operand| operand.computable()).collect();
        let call = |index| {
            let lanes: Vec<_> = operands.iter().map(|operand| operand.lane(index % operand.shape.lanes)).collect();
            first.emitter.call_c(name, &lanes, &[lanes[0].shape])[0]
        };
        Self::from_lanes(&(0..first.shape.lanes).map(call).collect::<Vec<_>>()).to_float(element)
    }

    /// A power with one integer exponent, by the repeated squaring that LLVM's runtime does.
    pub fn integer_power(self, exponent: Self) -> Self {
        let (base, exponent) = (self.computable(), exponent.resize(64, true));
        let [power, ..] = self.emitter.repeat([base.float(1.0), base, exponent.abs()], |[power, square, bits]| {
            let power = (bits & 1).is_zero().select(power, power.binary(Opcode::Fmul, square));
            let bits = bits >> 1;
            (!bits.is_zero(), [power, square.binary(Opcode::Fmul, square), bits])
        });
        exponent.is_negative().select(base.float(1.0).binary(Opcode::Fdiv, power), power).to_float(self.shape.element)
    }

    /// Whether the number is in one of `classes`: bits 0 to 9 stand for signalling and quiet NaNs, then for
    /// the infinite, normal, subnormal and zero numbers that are negative, and for the positive ones in reverse.
    pub fn is_in_class(self, classes: u64) -> Self {
        let fraction = match self.shape.element {
            Element::F16 => 10,
            Element::BF16 => 7,
            Element::F32 => 23,
            _ => 52,
        };
        let (magnitude, negative) = (self.magnitude().to_bits(), self.to_bits().is_negative());
        let sign = 1u64 << (self.width() - 1);
        let (normal, infinity) = (1 << fraction, sign - (1 << fraction));
        let quiet = infinity + normal / 2;
        let finite = [0..1, 1..normal, normal..infinity, infinity..infinity + 1];
        let test = |class: usize| {
            let range = match class {
                0 => infinity + 1..quiet,
                1 => quiet..sign,
                2..6 => finite[5 - class].clone(),
                _ => finite[class - 6].clone(),
            };
            let length = magnitude.int((range.end - range.start) as i64);
            let inside = (magnitude + -(range.start as i64)).compare(IntCC::UnsignedLessThan, length);
            match class {
                0..2 => inside,
                2..6 => inside & negative,
                _ => inside & !negative,
            }
        };
        (0..10).filter(|class| classes >> class & 1 == 1).map(test).fold(negative.int(0), |any, test| any | test)
    }
}
