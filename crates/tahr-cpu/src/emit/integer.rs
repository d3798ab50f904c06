//! The integer primitives, and selection.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;

use super::{Element, Shape, Val, low_bits};

macro_rules! operators {
    ($($trait:ident::$method:ident($left:ident, $right:ident: $type:ty) = $body:expr;)*) => {$(
        impl<'e> $trait<$type> for Val<'e> {
            type Output = Self;

            fn $method(self, $right: $type) -> Self {
                let $left = self;
                $body
            }
        }
    )*};
}

// The operators are those of unsigned integers that wrap.
operators! {
    BitAnd::bitand(left, right: Self) = left.binary(Opcode::Band, right);
    BitOr::bitor(left, right: Self) = left.binary(Opcode::Bor, right);
    BitXor::bitxor(left, right: Self) = left.binary(Opcode::Bxor, right);
    Add::add(left, right: Self) = left.arithmetic(Opcode::Iadd, Opcode::Bxor, Val::wide_add, right);
    Sub::sub(left, right: Self) = left.arithmetic(Opcode::Isub, Opcode::Bxor, Val::wide_sub, right);
    Mul::mul(left, right: Self) = left.arithmetic(Opcode::Imul, Opcode::Band, Val::wide_mul, right);
    Shl::shl(left, right: Self) = left.shift(Opcode::Ishl, right);
    Shr::shr(left, right: Self) = left.shift(Opcode::Ushr, right);
    BitAnd::bitand(left, right: i64) = left.bitand(left.int(right));
    BitOr::bitor(left, right: i64) = left.bitor(left.int(right));
    Add::add(left, right: i64) = left.add(left.int(right));
    Mul::mul(left, right: i64) = left.mul(left.int(right));
    Shl::shl(left, right: u32) = left.shl(left.int(right.into()));
    Shr::shr(left, right: u32) = left.shr(left.int(right.into()));
}

impl Not for Val<'_> {
    type Output = Self;

    fn not(self) -> Self {
        if self.shape.is_plain() || self.shape.is_mask() { self.unary(Opcode::Bnot) } else { self ^ self.int(-1) }
    }
}

impl Neg for Val<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.int(0) - self
    }
}

impl Val<'_> {
    fn arithmetic(self, opcode: Opcode, on_bits: Opcode, wide: fn(Self, Self) -> Self, other: Self) -> Self {
        match self.width() {
            1 => self.binary(on_bits, other),
            // x86 multiplies no vectors of bytes.
            ..=8 if opcode == Opcode::Imul && self.shape.is_packed() && self.emitter.machine.x86 => {
                (self.resize(16, false) * other.resize(16, false)).resize(self.width(), false)
            }
            ..=64 => self.binary(opcode, other).canonical(),
            _ => self.zip_lanes(other, |left, right| wide(left, right).canonical()),
        }
    }

    /// How many bits of the container, or of the highest limb, lie above the number.
    fn spare_bits(self) -> u32 {
        if self.shape.is_mask() { 0 } else { self.shape.container.bits() * self.shape.limbs() as u32 - self.width() }
    }

    /// Clears the bits above the number.
    pub fn canonical(self) -> Self {
        if self.spare_bits() == 0 { self } else { self & self.int(-1) }
    }

    /// Fills the bits above the number with its sign. The result is not canonical, and so only for primitives.
    pub(super) fn sign_filled(self) -> Self {
        let (emitter, spare, limbs) = (self.emitter, i64::from(self.spare_bits()), self.shape.limbs());
        if spare == 0 {
            return self;
        }
        let fill = |(index, part)| match index % limbs == limbs - 1 {
            true => ins!(emitter, sshr_imm_u(ins!(emitter, ishl_imm_u(part, spare)), spare)),
            false => part,
        };
        emitter.value(self.shape, self.parts().into_iter().enumerate().map(fill))
    }

    /// Cuts or extends each lane to `width` bits.
    pub fn resize(self, width: u32, signed: bool) -> Self {
        let (emitter, from, to) = (self.emitter, self.shape, self.shape.with_element(Element::Int(width)));
        let signed = signed && width > from.width();
        if width == from.width() {
            return self;
        }
        if from.lanes > 1 && (from.is_wide() || to.is_wide()) {
            return self.map_lanes(|lane| lane.resize(width, signed));
        }
        if to.is_mask() {
            return (self & 1).compare(IntCC::NotEqual, self.int(0));
        }
        let source = if signed { self.sign_filled() } else { self };
        let resized = if from.is_packed() {
            source.repack(to.container, signed || from.is_mask()).viewed_as(to)
        } else {
            let mut limbs = source.parts();
            limbs.truncate(to.limbs());
            limbs[0] = emitter.fit(limbs[0], to.container, signed);
            if let (true, Some(&top)) = (limbs.len() < to.limbs(), limbs.last()) {
                let fill = if signed { ins!(emitter, sshr_imm_u(top, 63)) } else { emitter.word(0).register() };
                limbs.resize(to.limbs(), fill);
            }
            emitter.value(to, limbs)
        };
        match (signed || width < from.width(), from.is_mask()) {
            (true, _) => resized.canonical(),
            (false, true) => resized & 1,
            (false, false) => resized,
        }
    }

    /// The arithmetic shift to the right.
    pub fn signed_shr(self, amount: Self) -> Self {
        self.shift(Opcode::Sshr, amount)
    }

    fn shift(self, opcode: Opcode, amount: Self) -> Self {
        if self.width() == 1 {
            return self;
        }
        // Cranelift shifts all lanes of a vector by one amount.
        let uniform = amount.uniform_register();
        if uniform.is_none() && self.shape.lanes > 1 {
            return self.zip_lanes(amount, |lane, amount| lane.shift(opcode, amount));
        }
        let source = if opcode == Opcode::Sshr { self.sign_filled() } else { self };
        let shifted = match uniform {
            Some(amount) => source.map(|part| self.emitter.binary(opcode, part, amount)),
            None => source.wide_shift(opcode, amount.register()),
        };
        if opcode == Opcode::Ushr { shifted } else { shifted.canonical() }
    }

    pub fn compare(self, condition: IntCC, other: Self) -> Self {
        let is_signed = condition.unsigned() != condition;
        let [left, right] = [self, other].map(|value| if is_signed { value.sign_filled() } else { value });
        if self.shape.is_wide() {
            return left.zip_lanes(right, |left, right| left.wide_compare(condition, right));
        }
        left.zip(right, |left, right| ins!(self.emitter, icmp(condition, left, right))).viewed_as(self.shape.truth())
    }

    pub fn is_zero(self) -> Self {
        self.compare(IntCC::Equal, self.int(0))
    }

    pub fn is_negative(self) -> Self {
        self.compare(IntCC::SignedLessThan, self.int(0))
    }

    /// Whether every lane of a mask is set.
    pub fn all(self) -> Self {
        let emitter = self.emitter;
        if !self.shape.is_mask() || !self.shape.lanes.is_multiple_of(self.shape.lanes_per_register()) {
            return self.reduce(|left, right| left & right);
        }
        let common = self.parts().into_iter().reduce(|left, right| ins!(emitter, band(left, right)));
        emitter.value(Shape::BOOL, common.map(|common| ins!(emitter, vall_true(common))))
    }

    /// Chooses by this truth value or mask between two values of any one type.
    pub fn select(self, chosen: Self, otherwise: Self) -> Self {
        let (emitter, shape) = (self.emitter, chosen.shape);
        if self.shape.lanes == 1 {
            if emitter.machine.x86 && shape.register().is_float() {
                return self.select_float(chosen, otherwise);
            }
            return chosen.zip(otherwise, |first, second| ins!(emitter, select(self.register(), first, second)));
        }
        if shape.is_wide() {
            let mut conditions = self.lanes();
            return chosen
                .zip_lanes(otherwise, |first, second| conditions.next().expect("as many lanes").select(first, second));
        }
        let mut masks = self.in_container(shape.container.as_int()).parts().into_iter();
        chosen.zip(otherwise, |first, second| {
            let mask = emitter.retype(masks.next().expect("as many registers"), shape.register());
            ins!(emitter, bitselect(mask, first, second))
        })
    }

    /// Whichever of the two has `condition` to the other: their minimum or maximum.
    pub fn preferring(self, condition: IntCC, other: Self) -> Self {
        let opcode = match condition {
            IntCC::SignedLessThan => Opcode::Smin,
            IntCC::SignedGreaterThan => Opcode::Smax,
            IntCC::UnsignedLessThan => Opcode::Umin,
            _ => Opcode::Umax,
        };
        match self.shape.is_packed() && self.shape.is_plain() && self.width() < 64 {
            true => self.binary(opcode, other),
            false => self.compare(condition, other).select(self, other),
        }
    }

    pub fn abs(self) -> Self {
        if self.shape.is_plain() { self.unary(Opcode::Iabs) } else { self.is_negative().select(-self, self) }
    }

    /// `Udiv`, `Sdiv`, `Urem` or `Srem`. A zero divisor is a failed check, and the one quotient that overflows wraps.
    pub fn divide(self, opcode: Opcode, divisor: Self) -> Self {
        if self.shape.lanes > 1 {
            return self.zip_lanes(divisor, |lane, divisor| lane.divide(opcode, divisor));
        }
        let known = divisor.known_bits();
        if known.is_none_or(|bits| bits == 0) {
            self.emitter.fail_if(divisor.is_zero(), "integer division by zero");
        }
        if self.shape.is_wide() {
            return self.wide_divide(opcode, divisor);
        }
        if matches!(opcode, Opcode::Udiv | Opcode::Urem) {
            return self.binary(opcode, divisor);
        }
        if !self.shape.is_plain() || known.is_some_and(|bits| bits != low_bits(self.width())) {
            return self.sign_filled().binary(opcode, divisor.sign_filled()).canonical();
        }
        let minus_one = divisor.compare(IntCC::Equal, self.int(-1));
        minus_one.select(-self, self).binary(opcode, minus_one.select(self.int(1), divisor))
    }
}
