//! The primitives of one integer of several limbs. Their results may have bits set above the number.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, Opcode};

use super::{Shape, Val};

impl<'e> Val<'e> {
    /// The limbs as words, the lowest first.
    pub(super) fn limbs(self) -> Vec<Self> {
        self.parts().into_iter().map(|limb| self.emitter.value(Shape::WORD, [limb])).collect()
    }

    pub(super) fn with_limbs(self, limbs: impl IntoIterator<Item = Self>) -> Self {
        self.emitter.value(self.shape, limbs.into_iter().map(Val::register))
    }

    /// 1 if this word is below `other`, else 0.
    fn below(self, other: Self) -> Self {
        self.compare(IntCC::UnsignedLessThan, other).resize(64, false)
    }

    /// The sum of three words, and what it carries.
    fn add_with_carry(self, other: Self, carry: Self) -> (Self, Self) {
        let partial = self + other;
        let sum = partial + carry;
        (sum, partial.below(self) + sum.below(partial))
    }

    fn add_limbs(self, other: impl IntoIterator<Item = Self>, carry: i64) -> Self {
        let mut carry = self.emitter.word(carry);
        self.with_limbs(self.limbs().into_iter().zip(other).map(|(left, right)| {
            let sum;
            (sum, carry) = left.add_with_carry(right, carry);
            sum
        }))
    }

    pub(super) fn wide_add(self, other: Self) -> Self {
        self.add_limbs(other.limbs(), 0)
    }

    pub(super) fn wide_sub(self, other: Self) -> Self {
        self.add_limbs(other.limbs().into_iter().map(|limb| !limb), 1)
    }

    pub(super) fn wide_mul(self, other: Self) -> Self {
        let (zero, factors) = (self.emitter.word(0), other.limbs());
        let mut product = vec![zero; factors.len()];
        for (position, left) in self.limbs().into_iter().enumerate() {
            let mut carry = zero;
            for (sum, &right) in product[position..].iter_mut().zip(&factors) {
                (*sum, carry) = sum.add_with_carry(left * right, carry);
                carry = carry + left.binary(Opcode::Umulhi, right);
            }
        }
        self.with_limbs(product)
    }

    /// Moves whole limbs in steps of powers of two, and then the bits between neighbours.
    pub(super) fn wide_shift(self, opcode: Opcode, amount: clif::Value) -> Self {
        let (amount, mut limbs) = (self.emitter.value(Shape::WORD, [amount]), self.limbs());
        let fill =
            if opcode == Opcode::Sshr { limbs[limbs.len() - 1].signed_shr(amount.int(63)) } else { amount.int(0) };
        // With the limbs reversed, a left shift too takes from later ones.
        let (toward, away) = if opcode == Opcode::Ishl { (opcode, Opcode::Ushr) } else { (Opcode::Ushr, Opcode::Ishl) };
        if opcode == Opcode::Ishl {
            limbs.reverse();
        }
        for step in (0..limbs.len().next_power_of_two().ilog2()).map(|bit| 1 << bit) {
            let stays = (amount & (64 * step as i64)).is_zero();
            for index in 0..limbs.len() {
                limbs[index] = stays.select(limbs[index], limbs.get(index + step).copied().unwrap_or(fill));
            }
        }
        for index in 0..limbs.len() {
            // Two shifts, because Cranelift takes an amount modulo 64.
            let next = limbs.get(index + 1).unwrap_or(&fill).binary(away, amount.int(1)).binary(away, !amount);
            limbs[index] = limbs[index].binary(toward, amount) | next;
        }
        if opcode == Opcode::Ishl {
            limbs.reverse();
        }
        self.with_limbs(limbs)
    }

    /// The highest limbs that differ decide.
    pub(super) fn wide_compare(self, condition: IntCC, other: Self) -> Self {
        let (left, right) = (self.limbs(), other.limbs());
        (1..left.len()).fold(left[0].compare(condition.unsigned(), right[0]), |lower, index| {
            let condition = if index == left.len() - 1 { condition } else { condition.unsigned() };
            left[index].compare(IntCC::Equal, right[index]).select(lower, left[index].compare(condition, right[index]))
        })
    }

    /// Long division, a bit at a time. The divisor is not zero.
    pub(super) fn wide_divide(self, opcode: Opcode, divisor: Self) -> Self {
        if opcode == Opcode::Sdiv {
            let quotient = self.abs().wide_divide(Opcode::Udiv, divisor.abs());
            return (self ^ divisor).is_negative().select(-quotient, quotient);
        }
        if opcode == Opcode::Srem {
            let remainder = self.abs().wide_divide(Opcode::Urem, divisor.abs());
            return self.is_negative().select(-remainder, remainder);
        }
        let start = [self, self.int(0), self.emitter.word(self.width().into())];
        let [quotient, remainder, _] = self.emitter.repeat(start, |[bits, remainder, steps]| {
            let doubled = (remainder + remainder) | bits.is_negative().resize(self.width(), false);
            let fits = remainder.is_negative() | doubled.compare(IntCC::UnsignedGreaterThanOrEqual, divisor);
            let steps = steps + -1;
            let bits = (bits + bits) | fits.resize(self.width(), false);
            (!steps.is_zero(), [bits, fits.select(doubled - divisor, doubled), steps])
        });
        if opcode == Opcode::Udiv { quotient } else { remainder }
    }
}
