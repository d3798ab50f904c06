//! Equality saturation: each rule against an evaluator that shares no code with the compiler, and whole programs.
//! `TAHR_SEEDS=5000 cargo test --release --test saturation` runs a long campaign.

#[path = "../common/mod.rs"]
mod common;
mod evaluate;
mod files;
mod programs;
mod rules;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Bits that often lie at the edge of a width.
    fn bits(&mut self) -> u64 {
        let power = 1u64 << self.pick(&[0, 1, 2, 3, 7, 8, 31, 32, 63]);
        let noise = (self.below(1 << 31) as u64) << 33 ^ (self.below(1 << 31) as u64) << 8 ^ self.below(256) as u64;
        self.pick(&[power, power - 1, power.wrapping_neg(), !power, noise, noise])
    }
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("TAHR_SEEDS").map_or(usual, |count| count.parse().unwrap())
}
