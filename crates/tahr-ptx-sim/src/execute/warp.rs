//! The state of a warp, and which of its threads run next.
//!
//! Threads that are at the same instruction of the same call form a path. A branch splits a path, and paths that meet
//! merge. Any path can wait or run on its own, as on sm_70 and later.

use std::cmp::Reverse;

use crate::program::{Function, GARBAGE, Lanes, Register, Row, each_lane};
use crate::region::Region;
use crate::{Kernel, Launch};

/// The local address of a kernel's frame. It is not 0, so that a null pointer is never valid.
const FIRST_FRAME: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Ready,
    /// Waiting for other threads of the warp.
    Meeting,
    Barrier(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Path {
    pub lanes: Lanes,
    pub frame: usize,
    pub pc: usize,
    pub state: State,
    pub has_yielded: bool,
}

/// One call of a function by some of a warp's threads.
#[derive(Default)]
pub(super) struct Frame {
    pub function: usize,
    pub registers: Vec<Row>,
    /// The calling frame, and its call instruction.
    pub caller: Option<(usize, usize)>,
    pub depth: usize,
    /// The local addresses of the frame's start and end.
    pub base: usize,
    pub end: usize,
    /// The threads that have not left yet.
    pub lanes: Lanes,
}

impl Frame {
    pub fn set(&mut self, register: Register, lane: usize, value: u64) {
        self.registers[register.index][lane] = value & register.mask;
    }
}

pub(super) struct Warp {
    pub first_thread: usize,
    /// The lanes that have a thread. The last warp of a block may lack some.
    pub present: Lanes,
    pub live: Lanes,
    /// `%tid` in x, y and z.
    pub coordinates: [Row; 3],
    pub paths: Vec<Path>,
    pub frames: Vec<Frame>,
    pub free_frames: Vec<usize>,
    /// Each thread's local memory.
    pub stacks: [Region; 32],
    /// The operands of the threads that wait to meet, and last their masks.
    pub offers: [Row; 4],
    /// The instructions left in this turn.
    pub slice: u32,
    pub has_polled: bool,
}

pub(super) fn coordinates(thread: usize, launch: &Launch) -> [usize; 3] {
    let [width, height, _] = launch.block.map(|size| size as usize);
    [thread % width, thread / width % height, thread / width / height]
}

impl Warp {
    pub fn new(first_thread: usize, launch: &Launch) -> Self {
        let axis = |axis: usize| std::array::from_fn(|lane| coordinates(first_thread + lane, launch)[axis] as u64);
        Self {
            first_thread,
            present: Lanes::MAX >> (32 - (launch.threads() - first_thread).min(32)),
            live: 0,
            coordinates: [0, 1, 2].map(axis),
            paths: Vec::new(),
            frames: Vec::new(),
            free_frames: Vec::new(),
            stacks: Default::default(),
            offers: [[0; 32]; 4],
            slice: 0,
            has_polled: false,
        }
    }

    pub fn start(&mut self, kernel: &Kernel) {
        self.live = self.present;
        let frame = self.open_frame(kernel.index, kernel.function(), None, self.live);
        let pc = kernel.function().entry.unwrap_or_default();
        self.paths.push(Path { lanes: self.live, frame, pc, state: State::Ready, has_yielded: false });
    }

    pub fn open_frame(
        &mut self,
        index: usize,
        function: &Function,
        caller: Option<(usize, usize)>,
        lanes: Lanes,
    ) -> usize {
        let outer = caller.map(|(frame, _)| &self.frames[frame]);
        let (start, depth) = outer.map_or((FIRST_FRAME, 0), |outer| (outer.end, outer.depth + 1));
        let base = start.next_multiple_of(function.frame_alignment);
        let end = base + function.frame_size;
        if !function.locals.is_empty() {
            each_lane(lanes).for_each(|lane| self.stacks[lane].renew(base..end));
        }
        let slot = self.free_frames.pop().unwrap_or_else(|| {
            self.frames.push(Frame::default());
            self.frames.len() - 1
        });
        let mut registers = std::mem::take(&mut self.frames[slot].registers);
        registers.clear();
        registers.extend(function.registers.iter().map(|mask| [GARBAGE & mask; 32]));
        self.frames[slot] = Frame { function: index, registers, caller, depth, base, end, lanes };
        slot
    }

    /// Picks the path to run, and merges into it those that have reached the same place.
    #[inline]
    pub fn schedule(&mut self, ranks: &[u32]) -> Option<usize> {
        match self.paths[..] {
            [only] => (only.state == State::Ready).then_some(0),
            _ => self.choose(ranks),
        }
    }

    fn choose(&mut self, ranks: &[u32]) -> Option<usize> {
        let ready = self.paths.iter().filter(|path| path.state == State::Ready);
        let mut best = *ready.min_by_key(|p| (p.has_yielded, Reverse(self.frames[p.frame].depth), ranks[p.pc]))?;
        if best.has_yielded {
            // Every path has had its turn.
            best.has_yielded = false;
            self.paths.iter_mut().for_each(|path| path.has_yielded = false);
        }
        self.paths.retain(|path| {
            let merges = (path.state, path.frame, path.pc) == (State::Ready, best.frame, best.pc);
            best.lanes |= if merges { path.lanes } else { 0 };
            !merges
        });
        self.paths.push(best);
        Some(self.paths.len() - 1)
    }

    /// Gives `lanes` of a path a path of their own, unless they are all of it, and returns that.
    pub fn split(&mut self, path: usize, lanes: Lanes) -> usize {
        if self.paths[path].lanes == lanes {
            return path;
        }
        self.paths[path].lanes &= !lanes;
        self.paths.push(Path { lanes, ..self.paths[path] });
        self.paths.len() - 1
    }

    /// Notes an instruction that a waiting loop might repeat, and brings the end of the turn nearer.
    pub fn poll(&mut self) {
        (self.slice, self.has_polled) = (self.slice.saturating_sub(super::SLICE / 16), true);
    }

    pub fn threads(&self, lanes: Lanes) -> impl Iterator<Item = usize> + use<> {
        let first = self.first_thread;
        each_lane(lanes).map(move |lane| first + lane)
    }

    /// The first thread of `lanes`, which stands for them in a report.
    pub fn leader(&self, lanes: Lanes) -> usize {
        self.first_thread + lanes.trailing_zeros() as usize
    }
}
