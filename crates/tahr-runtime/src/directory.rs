//! Which nodes of a cluster hold the current value of which bytes.
//!
//! Every rank keeps the same directory over its own addresses, so both ends of a transfer know of it without asking.
//! The compiler keeps one over made-up addresses to count bytes.
//!
//! ```
//! use tahr_runtime::directory::{Directory, Layout};
//!
//! let matrix = Layout::new(0, 8, vec![(4, 10), (10, 1)]);
//! let rows = |first: i64, last: i64| matrix.runs(&[vec![1, 0, -first], vec![-1, 0, last]], usize::MAX).unwrap();
//! let mut directory = Directory::default();
//! directory.write(&rows(0, 1), 0, 0);
//! directory.write(&rows(2, 3), 1, 0);
//! // Node 1 lacks only row 1, and only once.
//! assert_eq!(directory.read(&rows(1, 3), 1)[0].bytes, 80..160);
//! assert!(directory.read(&rows(1, 3), 1).is_empty());
//! ```

mod layout;

use std::collections::BTreeMap;
use std::ops::Range;

pub use layout::Layout;

/// The bytes that some nodes lack. Every node has all others.
#[derive(Default)]
pub struct Directory {
    /// By first address. They never join, since arrays that are neighbours on one rank are not on another.
    entries: BTreeMap<i64, Entry>,
}

#[derive(Clone)]
struct Entry {
    end: i64,
    owner: usize,
    label: usize,
    copies: Vec<usize>,
}

/// Bytes that one node wrote last.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Piece {
    /// Their addresses.
    pub bytes: Range<i64>,
    /// The node.
    pub owner: usize,
    /// What [`Directory::write`] was given.
    pub label: usize,
}

impl Directory {
    /// Whether every node has all of `bytes`.
    pub(crate) fn is_everywhere(&self, bytes: Range<i64>) -> bool {
        self.entries.range(..bytes.end).next_back().is_none_or(|(_, entry)| entry.end <= bytes.start)
    }

    /// The pieces of `runs` that a single node wrote last. Runs ascend and do not overlap.
    pub fn written(&self, runs: &[Range<i64>]) -> Vec<Piece> {
        self.pieces(runs, |_| true)
    }

    /// The pieces of `runs` that `node` lacks. From now on it has them.
    pub fn read(&mut self, runs: &[Range<i64>], node: usize) -> Vec<Piece> {
        let missing = self.pieces(runs, |entry| entry.owner != node && !entry.copies.contains(&node));
        for piece in &missing {
            self.cut(piece.bytes.start);
            self.cut(piece.bytes.end);
            self.entries.range_mut(piece.bytes.clone()).for_each(|(_, entry)| entry.copies.push(node));
        }
        missing
    }

    /// Notes that `owner` alone has `runs`.
    pub fn write(&mut self, runs: &[Range<i64>], owner: usize, label: usize) {
        // In a stencil nearly all is as the last step left it.
        let kept = self.pieces(runs, |entry| entry.owner == owner && entry.label == label && entry.copies.is_empty());
        let mut kept = kept.into_iter().peekable();
        for run in runs {
            let mut covered = 0;
            while let Some(piece) = kept.next_if(|piece| piece.bytes.start < run.end) {
                covered += piece.bytes.end - piece.bytes.start;
            }
            if covered < run.end - run.start {
                self.forget(run.clone());
                self.entries.insert(run.start, Entry { end: run.end, owner, label, copies: Vec::new() });
            }
        }
    }

    /// Notes that every node has `bytes`, or that none needs them.
    pub fn forget(&mut self, bytes: Range<i64>) {
        if !bytes.is_empty() && !self.is_everywhere(bytes.clone()) {
            self.cut(bytes.start);
            self.cut(bytes.end);
            self.entries.extract_if(bytes, |_, _| true).for_each(drop);
        }
    }

    fn cut(&mut self, address: i64) {
        if let Some((_, entry)) = self.entries.range_mut(..address).next_back().filter(|last| last.1.end > address) {
            let rest = entry.clone();
            entry.end = address;
            self.entries.insert(address, rest);
        }
    }

    fn pieces(&self, mut runs: &[Range<i64>], is_wanted: impl Fn(&Entry) -> bool) -> Vec<Piece> {
        let (Some(first), Some(last)) = (runs.first(), runs.last()) else { return Vec::new() };
        let from = self.entries.range(..=first.start).next_back().map_or(first.start, |entry| *entry.0);
        let mut pieces = Vec::new();
        for (&start, entry) in self.entries.range(from..last.end).filter(|entry| is_wanted(entry.1)) {
            runs = &runs[runs.iter().take_while(|run| run.end <= start).count()..];
            let common = runs.iter().take_while(|run| run.start < entry.end);
            pieces.extend(common.map(|run| Piece {
                bytes: run.start.max(start)..run.end.min(entry.end),
                owner: entry.owner,
                label: entry.label,
            }));
        }
        pieces
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_table_of_every_byte() {
        let mut state = 7u64;
        let mut random = |below: i64| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as i64 % below
        };
        let (mut directory, mut holders) = (Directory::default(), [0b111u8; 2 * 6 * 7]);
        for _ in 0..4000 {
            let (start, dimensions) =
                [(0, [(6, 7), (7, 1)]), (0, [(7, 1), (6, 7)]), (82, [(3, -14), (4, -2)])][random(3) as usize];
            let rows: Vec<_> = (0..random(4)).map(|_| vec![random(5) - 2, random(5) - 2, random(14) - 3]).collect();
            let mut expected = Vec::new();
            for (i, j) in (0..dimensions[0].0).flat_map(|i| (0..dimensions[1].0).map(move |j| (i, j))) {
                let address = start + 2 * (i * dimensions[0].1 + j * dimensions[1].1);
                if rows.iter().all(|row| row[0] * i + row[1] * j + row[2] >= 0) {
                    expected.extend([address, address + 1]);
                }
            }
            expected.sort_unstable();
            let runs = Layout::new(start, 2, dimensions.to_vec()).runs(&rows, usize::MAX).unwrap();
            assert_eq!(Vec::from_iter(runs.iter().cloned().flatten()), expected);
            let node = random(3) as usize;
            match random(5) {
                0 => {
                    runs.into_iter().for_each(|run| directory.forget(run));
                    expected.iter().for_each(|&byte| holders[byte as usize] = 0b111);
                }
                1 | 2 => {
                    directory.write(&runs, node, 0);
                    expected.iter().for_each(|&byte| holders[byte as usize] = 1 << node);
                }
                _ => {
                    expected.retain(|&byte| holders[byte as usize] & 1 << node == 0);
                    let pieces = directory.read(&runs, node);
                    assert_eq!(Vec::from_iter(pieces.iter().flat_map(|piece| piece.bytes.clone())), expected);
                    for piece in pieces {
                        assert!(piece.bytes.clone().all(|byte| holders[byte as usize] & 1 << piece.owner != 0));
                        piece.bytes.for_each(|byte| holders[byte as usize] |= 1 << node);
                    }
                }
            }
        }
    }
}
