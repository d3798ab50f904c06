//! Executes one instruction for one path.

use super::Block;
use super::warp::{Path, Warp};
use crate::error::{Error, ErrorKind, Result};
use crate::program::{Action, Lanes, Operand, Row, Special, each_lane, lanes_where};

impl Block<'_> {
    pub(super) fn step(&mut self, warp: &mut Warp, path: usize) -> Result<()> {
        let Path { mut lanes, frame, pc, .. } = warp.paths[path];
        let instruction = &self.program.code[pc];
        warp.paths[path].pc += 1;
        if let Some(guard) = instruction.guard {
            self.fetch(0, warp, frame, guard);
            lanes = lanes_where(lanes, |lane| self.inputs[0][lane] != 0);
            if lanes == 0 {
                return Ok(());
            }
        }
        match &instruction.action {
            Action::Compute { operands, results } => {
                for (index, &operand) in operands.iter().enumerate() {
                    self.fetch(index, warp, frame, operand);
                }
                for (register, formula) in results {
                    formula(&self.inputs, lanes, register.mask, &mut warp.frames[frame].registers[register.index]);
                }
            }
            Action::Load { access, targets } => self.load(warp, Site { frame, pc, lanes }, access, targets)?,
            Action::Store { access, values } => self.store(warp, Site { frame, pc, lanes }, access, values)?,
            Action::Atomic { access, target, operands, update } => {
                self.atomic(warp, Site { frame, pc, lanes }, access, *target, *operands, update)?;
            }
            Action::Branch(target) => self.jump(warp, path, lanes, *target),
            Action::BranchTable { index, targets } => {
                for (choice, lanes) in groups(self.row(warp, frame, *index), lanes) {
                    let Some(&target) = targets.get(choice as usize) else {
                        let message = format!("a branch to entry {choice} of a table of {}", targets.len());
                        return Err(self.blame(Error::new(ErrorKind::Undefined, message), warp.leader(lanes)));
                    };
                    self.jump(warp, path, lanes, target);
                }
            }
            Action::Call { callee, arguments, results } => {
                for (address, lanes) in groups(self.row(warp, frame, *callee), lanes) {
                    self.call(warp, path, Site { frame, pc, lanes }, address, arguments, results)
                        .map_err(|error| self.blame(error, warp.leader(lanes)))?;
                }
            }
            Action::Return => self.return_from(warp, path, lanes),
            Action::Exit => self.exit(warp, path, lanes),
            Action::Trap => {
                return Err(self.blame(Error::new(ErrorKind::Trap, "the kernel executed a trap"), warp.leader(lanes)));
            }
            Action::Barrier(barrier) => {
                self.arrive(warp, path, lanes, barrier).map_err(|error| self.blame(error, warp.leader(lanes)))?;
            }
            Action::Collective(collective) => self.offer(warp, path, lanes, collective)?,
            Action::ActiveMask(target) => {
                each_lane(lanes).for_each(|lane| warp.frames[frame].set(*target, lane, lanes.into()));
            }
            Action::Fence => self.races.fence(warp.threads(lanes)),
            Action::Sleep => warp.poll(),
        }
        Ok(())
    }

    fn jump(&mut self, warp: &mut Warp, path: usize, lanes: Lanes, target: usize) {
        let taken = warp.split(path, lanes);
        self.counters.divergent_branches += u64::from(taken != path);
        warp.paths[taken].pc = target;
    }

    /// Puts an operand's values in the row `index` of the inputs.
    #[inline]
    fn fetch(&mut self, index: usize, warp: &Warp, frame: usize, operand: Operand) {
        match operand {
            Operand::Register(register) => self.inputs[index] = warp.frames[frame].registers[register],
            Operand::Immediate(value) => self.inputs[index].fill(value),
            _ => self.inputs[index] = self.row(warp, frame, operand),
        }
    }

    pub(super) fn row(&self, warp: &Warp, frame: usize, operand: Operand) -> Row {
        let frame = &warp.frames[frame];
        let uniform = match operand {
            Operand::Register(register) => return frame.registers[register],
            Operand::Not(register) => return frame.registers[register].map(|value| value ^ 1),
            Operand::Immediate(value) => value,
            Operand::Local(offset) => offset.wrapping_add(frame.base as u64),
            Operand::Global(index, offset) => self.kernel.module.globals[index].wrapping_add(offset),
            Operand::Special(special) => match special {
                Special::Thread(axis) => return warp.coordinates[axis],
                Special::Lane => return std::array::from_fn(|lane| lane as u64),
                Special::LaneMask(parts) => {
                    let part = |lane: usize, other: usize| parts[(other.cmp(&lane) as isize + 1) as usize];
                    return std::array::from_fn(|lane| lanes_where(Lanes::MAX, |other| part(lane, other)).into());
                }
                Special::BlockSize(axis) => self.launch.block[axis].into(),
                Special::Block(axis) => self.index[axis].into(),
                Special::GridSize(axis) => self.launch.grid[axis].into(),
                Special::Warp => warp.first_thread as u64 / 32,
                Special::DynamicSharedSize => self.launch.shared_bytes.into(),
                Special::Clock { mask } => self.counters.instructions & mask,
            },
        };
        [uniform; 32]
    }
}

/// The threads that execute an instruction, and where they are.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub frame: usize,
    pub pc: usize,
    pub lanes: Lanes,
}

/// Each distinct value of `row` among `lanes`, with the lanes that hold it.
pub(super) fn groups(row: Row, mut lanes: Lanes) -> impl Iterator<Item = (u64, Lanes)> {
    std::iter::from_fn(move || {
        let value = row[each_lane(lanes).next()?];
        let group = lanes_where(lanes, |lane| row[lane] == value);
        lanes &= !group;
        Some((value, group))
    })
}
