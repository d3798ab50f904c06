//! A stretch of memory that knows which of its bytes have been written.

use std::ops::Range;

use crate::error::{Error, ErrorKind, Result, bail};
use crate::program::GARBAGE;
use crate::types::low_bits;

#[derive(Default)]
pub(crate) struct Region {
    pub base: u64,
    pub bytes: Vec<u8>,
    /// One bit for each byte.
    written: Vec<u64>,
}

/// The words of a bit set that `range` touches, each with the mask of its part.
#[inline]
fn words(range: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let count = range.end.saturating_sub(start).min(64 - start % 64);
        let word = (count > 0).then(|| (start / 64, low_bits(count as u32) << (start % 64)));
        start += count;
        word
    })
}

impl Region {
    pub fn new(base: u64, size: usize) -> Result<Self> {
        let mut region = Self { base, ..Self::default() };
        if region.bytes.try_reserve_exact(size).is_err() || region.written.try_reserve(size.div_ceil(64)).is_err() {
            bail!(OutOfMemory, "the host has no room for {size} bytes of device memory");
        }
        region.renew(0..size);
        Ok(region)
    }

    /// Makes `range` unwritten, and the end of the region.
    pub fn renew(&mut self, range: Range<usize>) {
        self.bytes.truncate(range.start);
        self.bytes.resize(range.end, GARBAGE as u8);
        self.written.resize(range.end.div_ceil(64), 0);
        self.mark(range, false);
    }

    /// The offsets of `size` bytes at `address`, if all of them are in the region.
    #[inline]
    pub fn range(&self, address: u64, size: usize) -> Option<Range<usize>> {
        let start = usize::try_from(address.checked_sub(self.base)?).ok()?;
        start.checked_add(size).filter(|&end| end <= self.bytes.len()).map(|end| start..end)
    }

    #[inline]
    pub fn is_written(&self, range: Range<usize>) -> bool {
        words(range).all(|(word, mask)| self.written[word] & mask == mask)
    }

    pub fn is_partly_written(&self, range: Range<usize>) -> bool {
        words(range).any(|(word, mask)| self.written[word] & mask != 0)
    }

    #[inline]
    pub fn mark(&mut self, range: Range<usize>, written: bool) {
        for (word, mask) in words(range) {
            self.written[word] = if written { self.written[word] | mask } else { self.written[word] & !mask };
        }
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        self.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        self.mark(offset..offset + bytes.len(), true);
    }
}

/// What an access does to memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    Write,
    Update,
}

impl Use {
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Update => "atomic update",
        }
    }

    #[cold]
    pub fn out_of_bounds(self, size: usize, offset: u64, place: &str, length: usize) -> Error {
        let (name, offset) = (self.name(), offset as i64);
        let message = format!("out-of-bounds {name} of {size} bytes at offset {offset} of {place} ({length} bytes)");
        Error::new(ErrorKind::OutOfBounds, message)
    }

    #[cold]
    pub fn uninitialised(self, size: usize, offset: usize, place: &str) -> Error {
        let message = format!("{} of uninitialised memory: {size} bytes at offset {offset} of {place}", self.name());
        Error::new(ErrorKind::Uninitialised, message)
    }
}

/// The little-endian number in up to 8 bytes.
#[inline]
pub(crate) fn from_bytes(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
    }
}
