//! Seeded random numbers.
//!
//! A seed gives the same numbers as in MLIR built with GNU's C++ library. That fixes the generator
//! (the 32-bit Mersenne Twister), and also how draws are cut to a range and spent on a shuffle.

use crate::export::{Symbol, export};
use crate::memref::{Descriptor, View};

pub(crate) fn symbols() -> Vec<Symbol> {
    vec![
        export!("rtsrand", fn(seed: u64) -> Box<Twister> = |seed| Box::new(Twister::new(seed))),
        export!("rtrand", fn(twister: &mut Twister, most: u64) -> u64 = Twister::up_to),
        export!("rtdrand", fn(twister: Option<Box<Twister>>) = drop),
        export!(
            "_mlir_ciface_shuffle",
            fn(memref: *const Descriptor, twister: &mut Twister) = fill_with_permutation
        ),
    ]
}

const STATE_WORDS: usize = 624;
const MIDDLE_WORD: usize = 397;
const WORD_MAX: u64 = u32::MAX as u64;

/// MT19937.
struct Twister {
    state: [u32; STATE_WORDS],
    position: usize,
}

impl Twister {
    fn new(seed: u64) -> Self {
        let mut state = [seed as u32; STATE_WORDS];
        for index in 1..STATE_WORDS {
            let previous = state[index - 1];
            state[index] = (previous ^ (previous >> 30)).wrapping_mul(1_812_433_253).wrapping_add(index as u32);
        }
        Twister { state, position: 0 }
    }

    /// The next 32 random bits.
    fn word(&mut self) -> u64 {
        let ahead = |distance| self.state[(self.position + distance) % STATE_WORDS];
        let joined = (ahead(0) & 0x8000_0000) | (ahead(1) & 0x7fff_ffff);
        let mut word = ahead(MIDDLE_WORD) ^ (joined >> 1) ^ ((joined & 1) * 0x9908_b0df);
        self.state[self.position] = word;
        self.position = (self.position + 1) % STATE_WORDS;

        word ^= word >> 11;
        word ^= (word << 7) & 0x9d2c_5680;
        word ^= (word << 15) & 0xefc6_0000;
        u64::from(word ^ (word >> 18))
    }

    /// A uniform number in `0..=most`.
    fn up_to(&mut self, most: u64) -> u64 {
        if most > WORD_MAX {
            loop {
                let number = (self.up_to(most >> 32) << 32) | self.word();
                if number <= most {
                    return number;
                }
            }
        }
        // Lemire's method: scale by multiplying, and reject the draws that would bias the result.
        let count = most + 1;
        loop {
            let scaled = self.word() * count;
            if scaled & WORD_MAX >= (WORD_MAX + 1) % count {
                return scaled >> 32;
            }
        }
    }

    /// The numbers `0..length`, after a forward Fisher-Yates shuffle.
    fn permutation(&mut self, length: u64) -> Vec<u64> {
        let mut numbers: Vec<u64> = (0..length).collect();
        // Where two choices fit in one draw they share it, after an odd one out at the start.
        let paired = length.saturating_mul(length) <= WORD_MAX;
        let mut next = 1;
        while next < length {
            if paired && (length - next).is_multiple_of(2) {
                let both = self.up_to((next + 1) * (next + 2) - 1);
                numbers.swap(next as usize, (both / (next + 2)) as usize);
                numbers.swap(next as usize + 1, (both % (next + 2)) as usize);
                next += 2;
            } else {
                numbers.swap(next as usize, self.up_to(next) as usize);
                next += 1;
            }
        }
        numbers
    }
}

/// # Safety
///
/// `memref` must describe a writable `memref<?xi64>`.
unsafe fn fill_with_permutation(memref: *const Descriptor, twister: &mut Twister) {
    // SAFETY: the caller's promise.
    let view = unsafe { View::<u64>::new(1, memref) };
    view.store(twister.permutation(view.element_count() as u64));
}
