//! The sequence numbers that answer "which op comes first" in constant time.

use super::{Ir, Op};

/// The gap left after an appended op.
const STRIDE: u64 = 1 << 28;
/// The gap left before an op inserted between two. It is small, since more usually follow at the same place.
const STEP: u64 = 1 << 12;

impl Ir {
    /// Numbers an op that was just linked between its neighbours.
    pub(super) fn number(&mut self, op: Op) {
        let low = op.prev(self).map_or(0, |prev| self.ops[prev].order);
        match op.next(self).map(|next| self.ops[next].order - low) {
            None => self.ops[op].order = low + STRIDE,
            Some(gap) if gap > 1 => self.ops[op].order = low + (gap / 2).min(STEP),
            Some(_) => self.spread(op, low),
        }
    }

    /// Renumbers the shortest run from `first` whose span exceeds the square of its length. This is Dietz and
    /// Sleator's rule, under which an insertion costs logarithmic time on average, wherever it is.
    fn spread(&mut self, first: Op, low: u64) {
        let (mut count, mut end) = (2, first.next(self));
        while let Some(next) = end.filter(|&next| self.ops[next].order - low <= count * count) {
            (count, end) = (count + 1, next.next(self));
        }
        let gap = end.map_or(STRIDE, |end| (self.ops[end].order - low) / count);
        let (mut order, mut current) = (low, Some(first));
        while let Some(op) = current.filter(|_| current != end) {
            order += gap;
            self.ops[op].order = order;
            current = op.next(self);
        }
    }
}
