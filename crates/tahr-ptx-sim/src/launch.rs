//! The sizes of a launch, and those that hardware refuses.

use crate::error::{Result, bail};
use crate::program::{Function, Program};

const MOST_THREADS: u64 = 1024;
const LARGEST_BLOCK: [u32; 3] = [1024, 1024, 64];
const LARGEST_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
pub(crate) const MOST_STATIC_SHARED: usize = 48 << 10;

/// The sizes of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// The number of blocks in x, y and z.
    pub grid: [u32; 3],
    /// The number of threads of a block in x, y and z.
    pub block: [u32; 3],
    /// The bytes of dynamic shared memory of a block.
    pub shared_bytes: u32,
}

impl Launch {
    /// A launch with no dynamic shared memory.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid, block, shared_bytes: 0 }
    }

    /// The same launch with dynamic shared memory.
    pub fn with_shared_bytes(self, shared_bytes: u32) -> Self {
        Self { shared_bytes, ..self }
    }

    pub(crate) fn threads(&self) -> usize {
        self.block.iter().map(|&size| size as usize).product()
    }

    pub(crate) fn check(&self, program: &Program, kernel: &Function) -> Result<()> {
        for (what, sizes, limits) in [("grid", self.grid, LARGEST_GRID), ("block", self.block, LARGEST_BLOCK)] {
            for ((size, limit), axis) in sizes.into_iter().zip(limits).zip(["x", "y", "z"]) {
                if !(1..=limit).contains(&size) {
                    bail!(InvalidLaunch, "the {what}'s size in {axis} is {size}, but must be from 1 to {limit}");
                }
            }
        }
        let threads = self.threads() as u64;
        if threads > MOST_THREADS {
            bail!(InvalidLaunch, "a block has {threads} threads, but hardware allows {MOST_THREADS}");
        }
        if let Some(most) = kernel.most_threads.filter(|&most| threads > most) {
            bail!(InvalidLaunch, "a block has {threads} threads, but the kernel's .maxntid allows {most}");
        }
        if let Some(required) = kernel.required_block.filter(|&required| required != self.block.map(u64::from)) {
            bail!(InvalidLaunch, "the block is {:?}, but the kernel's .reqntid demands {required:?}", self.block);
        }
        let shared = static_shared_bytes(program, kernel) + self.shared_bytes as usize;
        let (chip, most) = (program.chip, most_shared(program.chip));
        if shared > most {
            bail!(InvalidLaunch, "a block needs {shared} bytes of shared memory, but sm_{chip} has {most}");
        }
        Ok(())
    }
}

/// The most shared memory that a block can ask for.
fn most_shared(chip: u32) -> usize {
    let kibibytes = match chip {
        ..70 => 48,
        70..75 => 96,
        75..80 => 64,
        80 | 87 => 163,
        90..120 => 227,
        _ => 99,
    };
    kibibytes << 10
}

pub(crate) fn static_shared_bytes(program: &Program, kernel: &Function) -> usize {
    let variables = kernel.used_shared.iter().map(|&index| &program.shared[index]);
    variables.fold(0, |end, variable| end.next_multiple_of(variable.alignment) + variable.size)
}
