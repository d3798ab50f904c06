//! Hash maps from handles that keep neighbours together.
//!
//! Handles that are made together are looked up together. An ordinary hash scatters them, so that a large function
//! costs a cache miss for each. This one scatters only runs of sixteen.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

pub(crate) type HandleMap<K, V> = HashMap<K, V, BuildHasherDefault<HandleHasher>>;

#[derive(Default)]
pub(crate) struct HandleHasher(u32);

impl Hasher for HandleHasher {
    fn write(&mut self, _: &[u8]) {
        unreachable!("a handle is one `u32`");
    }

    #[inline]
    fn write_u32(&mut self, handle: u32) {
        self.0 = handle;
    }

    /// The table takes its position from the low bits, and a tag for telling neighbours apart from the high ones.
    #[inline]
    fn finish(&self) -> u64 {
        const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
        let (handle, run) = (u64::from(self.0), u64::from(self.0 >> 4));
        let position = (run.wrapping_mul(GOLDEN) >> 32) + (handle & 15);
        handle.wrapping_mul(GOLDEN) >> 57 << 57 | position
    }
}
