//! Placing buffers in one piece of memory while compiling: each takes the smallest gap that holds it.

use std::collections::{BTreeMap, BTreeSet};

/// What every offset is a multiple of.
const ALIGNMENT: u128 = 16;

/// Its numbers are bytes, and wide enough for any sum of sizes.
#[derive(Default)]
pub(super) struct Arena {
    /// How much is needed for all that was placed so far.
    pub(super) size: u128,
    /// The length of the gap at each offset. No two touch.
    gaps: BTreeMap<u128, u128>,
    /// The same gaps as pairs of length and offset.
    by_length: BTreeSet<(u128, u128)>,
}

impl Arena {
    fn close(&mut self, offset: u128) -> Option<u128> {
        let length = self.gaps.remove(&offset)?;
        self.by_length.remove(&(length, offset));
        Some(length)
    }

    fn open(&mut self, offset: u128, length: u128) {
        if length > 0 {
            self.gaps.insert(offset, length);
            self.by_length.insert((length, offset));
        }
    }

    /// The offset of the gap that ends at `end`, or else `end`.
    fn gap_before(&self, end: u128) -> u128 {
        let last = self.gaps.range(..end).next_back();
        last.filter(|&(offset, length)| offset + length == end).map_or(end, |(&offset, _)| offset)
    }

    /// Gives the offset of a new buffer.
    pub(super) fn place(&mut self, bytes: u128) -> u128 {
        let bytes = bytes.max(1).next_multiple_of(ALIGNMENT);
        let fitting = self.by_length.range((bytes, 0)..).next();
        let offset = fitting.map_or_else(|| self.gap_before(self.size), |gap| gap.1);
        let length = self.close(offset).unwrap_or(0);
        self.open(offset + bytes, length.saturating_sub(bytes));
        self.size = self.size.max(offset + bytes);
        offset
    }

    /// Undoes [`place`](Self::place).
    pub(super) fn free(&mut self, offset: u128, bytes: u128) {
        let (start, end) = (self.gap_before(offset), offset + bytes.max(1).next_multiple_of(ALIGNMENT));
        self.close(start);
        let after = self.close(end).unwrap_or(0);
        self.open(start, end + after - start);
    }
}

#[cfg(test)]
mod tests {
    use super::Arena;

    #[test]
    fn gaps_join_and_grow_at_the_end() {
        let mut arena = Arena::default();
        assert_eq!([16, 8, 32, 16].map(|bytes| arena.place(bytes)), [0, 16, 32, 64]);
        [(0, 16), (32, 32), (16, 8)].into_iter().for_each(|(offset, bytes)| arena.free(offset, bytes));
        assert_eq!((arena.place(48), arena.size), (0, 80));
        arena.free(64, 16);
        assert_eq!((arena.place(64), arena.size), (48, 112));
    }
}
