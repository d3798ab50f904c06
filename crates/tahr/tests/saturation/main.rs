//! Equality saturation: each rule against an evaluator that shares no code with the compiler, and whole programs.
//! `TAHR_SEEDS=5000 cargo test --release --test saturation` runs a long campaign.

#[path = "../common/mod.rs"]
mod common;
mod evaluate;
mod files;
mod programs;
#[path = "../common/random.rs"]
mod random;
mod rules;

use common::seeds;
use random::Random;

impl Random {
    /// Bits that often lie at the edge of a width.
    fn bits(&mut self) -> u64 {
        let power = 1u64 << self.pick(&[0, 1, 2, 3, 7, 8, 31, 32, 63]);
        let noise = (self.below(1 << 31) as u64) << 33 ^ (self.below(1 << 31) as u64) << 8 ^ self.below(256) as u64;
        self.pick(&[power, power - 1, power.wrapping_neg(), !power, noise, noise])
    }
}
