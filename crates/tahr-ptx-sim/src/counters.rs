//! What a launch did.

use crate::program::{Lanes, Row, each_lane};

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// Counts of what one launch did. They are the same on every run.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Counters {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl Counters {
            /// Each counter with its field's name.
            pub fn named(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                [$((stringify!($name), self.$name)),*].into_iter()
            }
        }
    };
}

counters! {
    /// Instructions issued, one for each group of a warp's threads that executes together.
    instructions,
    /// Branches that split a warp.
    divergent_branches,
    /// Block-wide and named barriers that were passed, one for each block.
    barriers,
    /// Loads from global memory, one for each thread. A vector load is one load.
    global_loads,
    /// The bytes that those loads asked for.
    global_load_bytes,
    /// The distinct 32-byte sectors that each warp's load touched. No cache is modelled.
    global_load_transactions,
    /// Stores to global memory, one for each thread.
    global_stores,
    /// The distinct 32-byte sectors that each warp's store touched.
    global_store_transactions,
    /// Atomic operations in any memory, one for each thread.
    atomics,
    /// Loads from shared memory, one for each thread.
    shared_loads,
    /// Stores to shared memory, one for each thread.
    shared_stores,
    /// The extra passes that shared accesses took because threads wanted different words of one bank.
    bank_conflicts,
    /// Shuffles, one for each thread.
    shuffles,
}

const SECTOR_BYTES: u64 = 32;
const BANKS: usize = 32;
const BANK_BYTES: u64 = 4;

/// The number of sectors that aligned accesses at `addresses` touch.
pub(crate) fn transactions(addresses: &Row, lanes: Lanes) -> u64 {
    let (mut sectors, mut count, mut highest) = ([0; 32], 0, 0);
    for lane in each_lane(lanes) {
        let sector = addresses[lane] / SECTOR_BYTES;
        // Most accesses ascend, and need no search.
        if count == 0 || sector > highest || (sector < highest && !sectors[..count].contains(&sector)) {
            sectors[count] = sector;
            count += 1;
            highest = highest.max(sector);
        }
    }
    count as u64
}

/// The extra passes for aligned accesses of `size` bytes. Wide ones are served a half or a quarter of a warp at a time.
pub(crate) fn bank_conflicts(addresses: &Row, lanes: Lanes, size: usize) -> u64 {
    let group = (BANKS * BANK_BYTES as usize / size).clamp(1, 32);
    let mut conflicts = 0;
    for first in (0..32).step_by(group) {
        let lanes = lanes & (Lanes::MAX >> (32 - group)) << first;
        let (mut first_word, mut passes) = ([0; BANKS], [0u8; BANKS]);
        let (mut other_words, mut others) = ([0; 32], 0);
        for lane in each_lane(lanes) {
            let word = addresses[lane] / BANK_BYTES;
            let bank = word as usize % BANKS;
            if passes[bank] == 0 {
                (first_word[bank], passes[bank]) = (word, 1);
            } else if first_word[bank] != word && !other_words[..others].contains(&word) {
                other_words[others] = word;
                others += 1;
                passes[bank] += 1;
            }
        }
        conflicts += u64::from(passes.into_iter().fold(1, u8::max)) - 1;
    }
    conflicts
}
