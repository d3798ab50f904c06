//! Counting and rearranging the bits of integers.

use super::{I32, Kind, Val};

impl Val<'_> {
    fn count(self, name: &str) -> Self {
        self.writer.compute(I32, &format!("{name}.b{}", self.container()), &[self.widened(false).in_register()])
    }

    fn spare_bits(self) -> i64 {
        (self.container() - self.width()).into()
    }

    pub fn leading_zeros(self) -> Self {
        (self.count("clz") - self.spare_bits()).resize(self.width(), false)
    }

    pub fn count_ones(self) -> Self {
        self.count("popc").resize(self.width(), false)
    }

    pub fn reversed(self) -> Self {
        let whole = self.widened(false).in_register();
        let reversed = self.writer.compute(whole.kind, &format!("brev.b{}", whole.width()), &[whole]);
        (reversed >> self.spare_bits()).resize(self.width(), false)
    }

    pub fn with_bytes_swapped(self) -> Self {
        let last = i64::from(self.width()) - 8;
        (0..=last)
            .step_by(8)
            .fold(self.with(0), |swapped, start| swapped | (((self >> start) & 0xff) << (last - start)))
    }

    /// Shifts this and `low` as one number, and gives the half toward which the bits move.
    pub fn funnel_shift(self, low: Self, amount: Self, is_left: bool) -> Self {
        let width = self.width();
        let [high, low, amount] = [self, low, amount].map(|operand| operand.widened(false));
        let whole = amount.with_bits(width.into());
        let amount = amount.divide("rem", whole, false);
        let [up, down] = if is_left { [amount, whole - amount] } else { [whole - amount, amount] };
        ((high << up) | (low >> down)).resize(width, false)
    }

    /// The scalars of the kind `to` that have the same bits as `parts`, the first lowest.
    pub fn regroup(parts: &[Self], to: Kind) -> Vec<Self> {
        let (from, width) = (parts.first().map_or(1, |part| part.width() as usize), to.width() as usize);
        let gather = |start: usize| {
            let pieces = (start / from..(start + width).div_ceil(from)).map(|index| {
                let (bits, at) = (parts[index].bits(), index * from);
                (bits >> start.saturating_sub(at) as i64).resize(to.width(), false) << at.saturating_sub(start) as i64
            });
            pieces.reduce(|all, piece| all | piece).map(|bits| bits.reinterpret(to))
        };
        (0..parts.len() * from).step_by(width).filter_map(gather).collect()
    }
}
