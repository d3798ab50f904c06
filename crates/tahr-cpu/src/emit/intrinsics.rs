//! Integer functions that are built from the primitives.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;

use super::Val;

impl Val<'_> {
    /// Applies `change` to each lane, extended to whole limbs, and to the number of bits that this added.
    fn on_whole_limbs(self, change: impl Fn(Self, u32) -> Self) -> Self {
        let padded = self.width().next_multiple_of(64);
        self.map_lanes(|lane| change(lane.resize(padded, false), padded - self.width()).resize(self.width(), false))
    }

    pub fn count_ones(self) -> Self {
        self.on_whole_limbs(|number, _| {
            let counts = number.limbs().into_iter().map(|limb| limb.unary(Opcode::Popcnt));
            counts.reduce(|sum, count| sum + count).expect("a number has a limb")
        })
    }

    /// `Clz` or `Ctz` over limbs, of which the last is where counting starts.
    fn count_zeros(opcode: Opcode, limbs: &[Self]) -> Self {
        let count = |further, &limb: &Self| limb.is_zero().select(further + 64, limb.unary(opcode));
        limbs[1..].iter().fold(limbs[0].unary(opcode), count)
    }

    pub fn leading_zeros(self) -> Self {
        self.on_whole_limbs(|number, padding| Self::count_zeros(Opcode::Clz, &number.limbs()) + -i64::from(padding))
    }

    pub fn trailing_zeros(self) -> Self {
        self.on_whole_limbs(|number, _| {
            let count = Self::count_zeros(Opcode::Ctz, &number.limbs().into_iter().rev().collect::<Vec<_>>());
            count.preferring(IntCC::UnsignedLessThan, count.int(self.width().into()))
        })
    }

    /// `Bswap` or `Bitrev`.
    pub fn reversed(self, opcode: Opcode) -> Self {
        self.on_whole_limbs(|number, padding| {
            number.with_limbs(number.limbs().into_iter().rev().map(|limb| limb.unary(opcode))) >> padding
        })
    }

    /// Shifts the number that has this one above `low`. A left shift gives its high half, and a right one its low half.
    pub fn funnel_shift(self, low: Self, amount: Self, left: bool) -> Self {
        let width = i64::from(self.width());
        let amount = match self.width().is_power_of_two() {
            true => amount & (width - 1),
            false => amount.divide(Opcode::Urem, self.int(width)),
        };
        let rest = self.int(width) - amount;
        let (up, down, unshifted) = if left { (amount, rest, self) } else { (rest, amount, low) };
        amount.is_zero().select(unshifted, (self << up) | (low >> down))
    }

    /// `Iadd`, `Isub` or `Imul`, and whether it overflowed.
    pub fn with_overflow(self, opcode: Opcode, other: Self, signed: bool) -> [Self; 2] {
        match opcode {
            Opcode::Iadd => {
                let sum = self + other;
                match signed {
                    true => [sum, ((sum ^ self) & (sum ^ other)).is_negative()],
                    false => [sum, sum.compare(IntCC::UnsignedLessThan, self)],
                }
            }
            Opcode::Isub => {
                let difference = self - other;
                match signed {
                    true => [difference, ((self ^ other) & (difference ^ self)).is_negative()],
                    false => [difference, self.compare(IntCC::UnsignedLessThan, other)],
                }
            }
            _ => {
                let double = 2 * self.width();
                let exact = self.resize(double, signed) * other.resize(double, signed);
                let product = exact.resize(self.width(), false);
                [product, exact.compare(IntCC::NotEqual, product.resize(double, signed))]
            }
        }
    }

    /// `Iadd`, `Isub` or `Ishl`, stopping at the ends of the range.
    pub fn saturating(self, opcode: Opcode, other: Self, signed: bool) -> Self {
        let [result, overflowed] = if opcode == Opcode::Ishl {
            let shifted = self << other;
            let back = if signed { shifted.signed_shr(other) } else { shifted >> other };
            [shifted, back.compare(IntCC::NotEqual, self)]
        } else {
            self.with_overflow(opcode, other, signed)
        };
        let limit = match signed {
            true => self.is_negative().select(self.sign_bit(), !self.sign_bit()),
            false => self.int(if opcode == Opcode::Isub { 0 } else { -1 }),
        };
        overflowed.select(limit, result)
    }

    /// -1, 0 or 1 in `width` bits, as this is below, at or above `other`.
    pub fn three_way_compare(self, less: IntCC, other: Self, width: u32) -> Self {
        other.compare(less, self).resize(width, false) - self.compare(less, other).resize(width, false)
    }
}
