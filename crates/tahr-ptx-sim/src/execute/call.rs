//! Calls, returns and exits.

use super::Block;
use super::step::Site;
use super::warp::{Path, Warp};
use crate::error::{Error, ErrorKind, Result, bail};
use crate::memory::FUNCTION_WINDOW;
use crate::parse::MOST_LOCAL_BYTES;
use crate::program::{Action, Lanes, Slot, each_lane};
use crate::region::from_bytes;

const DEEPEST_CALL: usize = 1024;
/// With 256 bytes to a warp's register, this bounds the memory that a block's recursion can take.
const MOST_STACKED_REGISTERS: usize = 1 << 20;

impl Warp {
    /// The value in a slot of at most 8 bytes.
    pub(super) fn read_slot(&self, frame: usize, lane: usize, slot: Slot) -> u64 {
        let frame = &self.frames[frame];
        match slot {
            Slot::Immediate(value) => value,
            Slot::Register(register, _) => frame.registers[register.index][lane],
            Slot::Memory { offset, size } => from_bytes(&self.stacks[lane].bytes[frame.base + offset..][..size]),
        }
    }

    pub(super) fn write_slot(&mut self, frame: usize, lane: usize, slot: Slot, value: u64) {
        let frame = &mut self.frames[frame];
        match slot {
            Slot::Immediate(_) => {}
            Slot::Register(register, _) => frame.set(register, lane, value),
            Slot::Memory { offset, size } => self.stacks[lane].write(frame.base + offset, &value.to_le_bytes()[..size]),
        }
    }

    /// Copies the slots of one frame to those of another, whose sizes have been checked.
    fn pass(&mut self, lanes: Lanes, (from, sources): (usize, &[Slot]), (to, targets): (usize, &[Slot])) {
        for (&source, &target) in sources.iter().zip(targets) {
            for lane in each_lane(lanes) {
                if let (Slot::Memory { offset: source, size }, Slot::Memory { offset: target, .. }) = (source, target) {
                    let (source, target) = (self.frames[from].base + source, self.frames[to].base + target);
                    self.stacks[lane].bytes.copy_within(source..source + size, target);
                    self.stacks[lane].mark(target..target + size, true);
                } else {
                    self.write_slot(to, lane, target, self.read_slot(from, lane, source));
                }
            }
        }
    }
}

impl Block<'_> {
    pub(super) fn call(
        &mut self,
        warp: &mut Warp,
        path: usize,
        site: Site,
        address: u64,
        arguments: &[Slot],
        results: &[Slot],
    ) -> Result<()> {
        let index = address.wrapping_sub(FUNCTION_WINDOW) as usize;
        let Some(callee) = self.program.functions.get(index) else {
            bail!(Undefined, "a call of {address:#x}, which is not the address of a function");
        };
        callee.check_call(arguments, results).map_err(|error| Error::new(ErrorKind::Undefined, error.message()))?;
        let entry = match (callee.entry, callee.builtin) {
            (Some(entry), _) => entry,
            (None, Some(builtin)) => return self.call_builtin(warp, site, builtin, arguments, results),
            (None, None) => bail!(Undefined, "the function '{}' is called, but not defined", callee.name),
        };
        let caller = &warp.frames[site.frame];
        self.stacked_registers += callee.registers.len();
        if caller.depth >= DEEPEST_CALL
            || caller.end + callee.frame_size > MOST_LOCAL_BYTES
            || self.stacked_registers > MOST_STACKED_REGISTERS
        {
            bail!(StackOverflow, "stack overflow in a call of '{}', {} calls deep", callee.name, caller.depth + 1);
        }
        let frame = warp.open_frame(index, callee, Some((site.frame, site.pc)), site.lanes);
        warp.pass(site.lanes, (site.frame, arguments), (frame, &callee.parameters));
        let calling = warp.split(path, site.lanes);
        (warp.paths[calling].frame, warp.paths[calling].pc) = (frame, entry);
        Ok(())
    }

    pub(super) fn return_from(&mut self, warp: &mut Warp, path: usize, lanes: Lanes) {
        let frame = warp.paths[path].frame;
        let Some((caller, call)) = warp.frames[frame].caller else { return self.exit(warp, path, lanes) };
        if let Action::Call { results, .. } = &self.program.code[call].action {
            warp.pass(lanes, (frame, &self.program.functions[warp.frames[frame].function].results), (caller, results));
        }
        self.leave(warp, frame, lanes);
        let returning = warp.split(path, lanes);
        (warp.paths[returning].frame, warp.paths[returning].pc) = (caller, call + 1);
    }

    pub(super) fn exit(&mut self, warp: &mut Warp, path: usize, lanes: Lanes) {
        let exiting = warp.split(path, lanes);
        let Path { frame, .. } = warp.paths.swap_remove(exiting);
        let mut next = Some(frame);
        while let Some(frame) = next {
            self.leave(warp, frame, lanes);
            next = warp.frames[frame].caller.map(|(caller, _)| caller);
        }
        warp.live &= !lanes;
        // Others may have been waiting for these threads.
        self.meet(warp);
    }

    fn leave(&mut self, warp: &mut Warp, index: usize, lanes: Lanes) {
        let frame = &mut warp.frames[index];
        frame.lanes &= !lanes;
        if frame.lanes == 0 {
            self.stacked_registers -= frame.caller.map_or(0, |_| frame.registers.len());
            warp.free_frames.push(index);
        }
    }
}
