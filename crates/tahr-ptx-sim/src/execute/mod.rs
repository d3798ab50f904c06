//! Runs a launch: block after block, and within a block each warp in turn for a slice of instructions.

mod access;
mod barrier;
mod builtin;
mod call;
mod collective;
mod printf;
mod races;
mod step;
mod warp;

use std::io::Write;

use barrier::Arrivals;
use races::Races;
use warp::Warp;

use crate::error::{Error, Result, bail};
use crate::memory::GlobalMemory;
use crate::program::{Program, Row};
use crate::region::Region;
use crate::{Counters, Kernel, Launch, Options};

/// How many instructions a warp issues before the next one has its turn.
const SLICE: u32 = 4096;

/// The running block, and all that its warps share.
struct Block<'a> {
    kernel: &'a Kernel,
    program: &'a Program,
    launch: Launch,
    options: Options,
    index: [u32; 3],
    global: &'a mut GlobalMemory,
    parameters: Region,
    /// By slot. The variables that the kernel does not use are empty.
    shared: Vec<Region>,
    races: Races,
    barriers: [Arrivals; barrier::BARRIERS],
    /// The registers of all calls in progress.
    stacked_registers: usize,
    /// The operands of the current instruction.
    inputs: [Row; 4],
    counters: Counters,
    output: &'a mut dyn Write,
}

pub(crate) fn run(
    kernel: &Kernel,
    launch: Launch,
    parameters: Region,
    global: &mut GlobalMemory,
    options: Options,
    output: &mut dyn Write,
) -> Result<Counters> {
    let program = &*kernel.module.program;
    let used = &kernel.function().used_shared;
    let mut shared = Vec::new();
    for &slot in used {
        let variable = &program.shared[slot];
        shared.resize_with(slot, Region::default);
        shared
            .push(Region::new(variable.address, if slot == 0 { launch.shared_bytes as usize } else { variable.size })?);
    }
    let mut block = Block {
        kernel,
        program,
        launch,
        options,
        index: [0; 3],
        global,
        parameters,
        races: Races::new(&shared, launch.threads(), options.check_races),
        shared,
        barriers: Default::default(),
        stacked_registers: 0,
        inputs: [[0; 32]; 4],
        counters: Counters::default(),
        output,
    };
    let mut warps: Vec<_> = (0..launch.threads()).step_by(32).map(|first| Warp::new(first, &launch)).collect();
    for z in 0..launch.grid[2] {
        for y in 0..launch.grid[1] {
            for x in 0..launch.grid[0] {
                block.index = [x, y, z];
                block.run(&mut warps).map_err(|error| error.by(block.describe()))?;
            }
        }
    }
    Ok(block.counters)
}

impl Block<'_> {
    fn run(&mut self, warps: &mut [Warp]) -> Result<()> {
        self.shared.iter_mut().for_each(|region| region.renew(0..region.bytes.len()));
        self.races.synchronise_all();
        self.barriers = Default::default();
        warps.iter_mut().for_each(|warp| warp.start(self.kernel));
        let limit = self.counters.instructions.saturating_add(self.options.instruction_limit);
        while warps.iter().any(|warp| warp.live != 0) {
            let before = self.counters.instructions;
            let mut released = false;
            for index in 0..warps.len() {
                self.run_slice(&mut warps[index], limit)?;
                released |= self.release_barriers(warps)?;
            }
            if self.counters.instructions == before && !released {
                return Err(self.deadlock(warps));
            }
        }
        Ok(())
    }

    fn run_slice(&mut self, warp: &mut Warp, limit: u64) -> Result<()> {
        (warp.slice, warp.has_polled) = (SLICE, false);
        while let Some(path) = warp.schedule(&self.program.ranks) {
            if warp.slice == 0 {
                // Threads that keep polling may be waiting for others of their own warp.
                warp.paths[path].has_yielded |= warp.has_polled;
                break;
            }
            let position = self.program.code[warp.paths[path].pc].position;
            self.issue(warp, limit).and_then(|()| self.step(warp, path)).map_err(|error| error.at(position))?;
        }
        Ok(())
    }

    fn issue(&mut self, warp: &mut Warp, limit: u64) -> Result<()> {
        if self.counters.instructions >= limit {
            bail!(InstructionLimit, "the block is still running after {} instructions", self.options.instruction_limit);
        }
        self.counters.instructions += 1;
        warp.slice -= 1;
        Ok(())
    }

    fn describe(&self) -> String {
        let [x, y, z] = self.index;
        format!("kernel '{}', block ({x}, {y}, {z})", self.kernel.name())
    }

    fn describe_thread(&self, thread: usize) -> String {
        let [x, y, z] = warp::coordinates(thread, &self.launch);
        format!("thread ({x}, {y}, {z})")
    }

    #[cold]
    fn blame(&self, error: Error, thread: usize) -> Error {
        error.by(format!("{}, {}", self.describe(), self.describe_thread(thread)))
    }
}
