//! Conversions between floats, and between floats and integers. Each rounds once.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, Opcode, types};

use super::{Element, Val};

impl Val<'_> {
    /// One instruction for each register, giving elements in containers of the same size or a scalar.
    fn converted(self, opcode: Opcode, element: Element) -> Self {
        let shape = self.shape.with_element(element);
        self.map(|part| self.emitter.unary(opcode, shape.register(), part)).viewed_as(shape)
    }

    fn as_float(self, element: Element) -> Self {
        self.bitcast(self.shape.with_element(element))
    }

    /// This float in another format.
    pub fn to_float(self, to: Element) -> Self {
        match (self.shape.element, to) {
            (from, to) if from == to => self,
            (Element::F32, Element::F64) => self.promoted(),
            (Element::F64, Element::F32) => self.demoted(),
            (Element::F64, _) => self.rounded_to_odd().to_float(to),
            (Element::F32, Element::F16) => self.rounded_to_f16(),
            (Element::F32, _) => self.rounded_to_bf16(),
            (Element::F16, _) => self.widened_from_f16().to_float(to),
            _ => (self.to_bits().resize(32, false) << 16).as_float(Element::F32).to_float(to),
        }
    }

    fn promoted(self) -> Self {
        let (emitter, shape) = (self.emitter, self.shape.with_element(Element::F64));
        if shape.lanes == 1 {
            return self.converted(Opcode::Fpromote, Element::F64);
        }
        let half = |index: usize| {
            let register = self.part(index / 2);
            let swapped = || emitter.pick_bytes(register, register, std::array::from_fn(|byte| byte as u8 ^ 8));
            let source = if index.is_multiple_of(2) { register } else { emitter.retype(swapped(), types::F32X4) };
            ins!(emitter, fvpromote_low(source))
        };
        emitter.value(shape, (0..shape.registers()).map(half))
    }

    fn demoted(self) -> Self {
        let (emitter, shape) = (self.emitter, self.shape.with_element(Element::F32));
        if shape.lanes == 1 {
            return self.converted(Opcode::Fdemote, Element::F32);
        }
        let join = |halves: &[clif::Value]| match *halves {
            [low, high] => {
                let picks = std::array::from_fn(|byte| (byte + byte / 8 * 8) as u8);
                emitter.retype(emitter.pick_bytes(low, high, picks), types::F32X4)
            }
            _ => halves[0],
        };
        emitter.value(shape, self.map(|part| ins!(emitter, fvdemote(part))).parts().chunks(2).map(join))
    }

    /// The `f32` toward zero, with its last bit set if that is inexact. Rounding it further is like rounding the `f64`.
    fn rounded_to_odd(self) -> Self {
        let nearest = self.demoted();
        let back = nearest.promoted();
        let too_far = back.magnitude().compare_floats(FloatCC::GreaterThan, self.magnitude());
        let inexact = back.compare_floats(FloatCC::OrderedNotEqual, self);
        nearest.made_odd(too_far, inexact)
    }

    /// The sum toward zero, with its last bit set if that is inexact. Knuth's two-sum finds what rounding has lost.
    pub(super) fn sum_rounded_to_odd(self, other: Self) -> Self {
        let minus = |left: Self, right| left.binary(Opcode::Fsub, right);
        let nearest = self.binary(Opcode::Fadd, other);
        let taken = minus(nearest, self);
        let lost = minus(self, minus(nearest, taken)).binary(Opcode::Fadd, minus(other, taken));
        let inexact = lost.compare_floats(FloatCC::OrderedNotEqual, self.float(0.0));
        nearest.made_odd(inexact & (nearest.to_bits() ^ lost.to_bits()).is_negative(), inexact)
    }

    /// Steps toward zero where rounding to nearest went `too_far`, and sets the last bit where it was `inexact`.
    fn made_odd(self, too_far: Self, inexact: Self) -> Self {
        let width = self.width();
        ((self.to_bits() - too_far.resize(width, false)) | inexact.resize(width, false)).bitcast(self.shape)
    }

    fn rounded_to_bf16(self) -> Self {
        let bits = self.to_bits();
        let rounded = (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
        self.is_nan().select((bits >> 16) | 0x40, rounded).resize(16, false).as_float(Element::BF16)
    }

    fn rounded_to_f16(self) -> Self {
        const REBIAS: i64 = (15 - 127) << 23;
        let magnitude = self.magnitude();
        let bits = magnitude.to_bits();
        let below = |limit: f64| magnitude.compare_floats(FloatCC::LessThan, self.float(limit));
        // The last bit of a sum with 0.5 is worth the smallest subnormal, so the addition does the rounding.
        let subnormal = magnitude.binary(Opcode::Fadd, self.float(0.5)).to_bits() - self.float(0.5).to_bits();
        let normal = (bits + (REBIAS + 0xfff) + ((bits >> 13) & 1)) >> 13;
        let special = self.is_nan().select(((bits >> 13) & 0x3ff) | 0x7e00, bits.int(0x7c00));
        let rounded = below(65536.0).select(below(2f64.powi(-14)).select(subnormal, normal), special);
        (rounded | ((self.to_bits() >> 16) & 0x8000)).resize(16, false).as_float(Element::F16)
    }

    fn widened_from_f16(self) -> Self {
        let bits = self.to_bits().resize(32, false);
        let moved = (bits & 0x7fff) << 13;
        let unscaled = moved.as_float(Element::F32);
        let finite = unscaled.binary(Opcode::Fmul, unscaled.float(2f64.powi(127 - 15))).to_bits();
        let is_finite = moved.compare(IntCC::SignedLessThan, moved.int(0x7c00 << 13));
        (is_finite.select(finite, moved | 0x7f80_0000) | ((bits & 0x8000) << 16)).as_float(Element::F32)
    }

    /// The float nearest to this integer.
    pub fn integer_to_float(self, to: Element, signed: bool) -> Self {
        let width = self.width();
        if to.is_half() && width <= 53 {
            return self.integer_to_float(if width <= 24 { Element::F32 } else { Element::F64 }, signed).to_float(to);
        }
        if self.shape.lanes > 1 && (width > 32 || to != Element::F32) {
            return self.map_lanes(|lane| lane.integer_to_float(to, signed));
        }
        if width > 64 || to.is_half() {
            let magnitude = if signed { self.abs() } else { self }.unsigned_to_float(to);
            return if signed { self.is_negative().select(magnitude.negated(), magnitude) } else { magnitude };
        }
        let container = if self.shape.lanes > 1 || (signed && width <= 32) { 32 } else { 64 };
        let opcode = if signed || width < container { Opcode::FcvtFromSint } else { Opcode::FcvtFromUint };
        self.resize(container, signed).converted(opcode, to)
    }

    /// Converts the leading bits of a long number, of which the last also says whether any later one is set.
    fn unsigned_to_float(self, to: Element) -> Self {
        let kept = if to == Element::F64 { 63 } else { 53 };
        let length = self.int(self.width().into()) - self.leading_zeros();
        let dropped = (length + -kept).preferring(IntCC::SignedGreaterThan, self.int(0));
        let leading = self >> dropped;
        let inexact = (leading << dropped).compare(IntCC::NotEqual, self);
        let digits = (leading.resize(64, false) | inexact.resize(64, false)).integer_to_float(Element::F64, true);
        let exponent = dropped.resize(64, false).preferring(IntCC::SignedLessThan, self.emitter.word(1023));
        digits.binary(Opcode::Fmul, ((exponent + 1023) << 52).as_float(Element::F64)).to_float(to)
    }

    /// This float rounded toward zero. What does not fit gives the nearest end of the range, and a NaN gives zero.
    pub fn to_integer(self, width: u32, signed: bool) -> Self {
        if self.shape.element.is_half() {
            return self.to_float(Element::F32).to_integer(width, signed);
        }
        if self.shape.lanes > 1 && (width > 32 || self.shape.element != Element::F32) {
            return self.map_lanes(|lane| lane.to_integer(width, signed));
        }
        if width > 64 {
            return self.to_float(Element::F64).to_wide_integer(width, signed);
        }
        let opcode = if signed { Opcode::FcvtToSintSat } else { Opcode::FcvtToUintSat };
        let mut number = self.converted(opcode, Element::Int(width.next_multiple_of(32)));
        if width < number.width() && signed {
            let least = -1 << (width - 1);
            number = number.preferring(IntCC::SignedGreaterThan, number.int(least));
            number = number.preferring(IntCC::SignedLessThan, number.int(!least));
        } else if width < number.width() {
            number = number.preferring(IntCC::UnsignedLessThan, number.int(!(-1 << width)));
        }
        number.resize(width, false)
    }

    fn to_wide_integer(self, width: u32, signed: bool) -> Self {
        let bits = self.to_bits();
        let (exponent, negative) = (((bits >> 52) & 0x7ff) + -1023, bits.is_negative());
        let digits = ((bits & ((1 << 52) - 1)) | (1 << 52)).resize(width, false);
        let below = |limit: u32| exponent.compare(IntCC::SignedLessThan, exponent.int(limit.into()));
        let small = self.magnitude().to_integer(64, true).resize(width, false);
        let magnitude = below(52).select(small, digits << (exponent + -52).resize(width, false));
        let (number, least) = if signed { (-magnitude, digits.sign_bit()) } else { (digits.int(0), digits.int(0)) };
        let fits = below((width - u32::from(signed)).min(1024));
        let clamped = fits.select(negative.select(number, magnitude), negative.select(least, !least));
        self.is_nan().select(digits.int(0), clamped)
    }
}
