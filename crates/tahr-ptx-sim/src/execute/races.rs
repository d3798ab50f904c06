//! Finds races in shared memory, whatever order the threads happened to run in.
//!
//! Every synchronisation advances a clock. Each cell of memory remembers two writes and two reads, with their
//! threads and times. A barrier of the whole block puts all earlier accesses in order. Anything less (a warp's barrier,
//! a named one, a fence) is followed with vector clocks, which the threads that synchronised together share.

use std::ops::Range;
use std::rc::Rc;

use crate::region::{Region, Use};

/// Memory starts with one cell for each word. The first narrower access splits them all.
const WORD_SHIFT: u32 = 2;

/// One thread's access. One at time 0 comes before all others.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    time: u64,
    pub pc: u32,
    pub thread: u16,
    pub usage: Use,
    strong: bool,
}

impl Touch {
    pub fn new(thread: usize, pc: usize, usage: Use, strong: bool) -> Self {
        Self { time: 0, pc: pc as u32, thread: thread as u16, usage, strong }
    }
}

#[derive(Clone, Copy)]
struct Cell {
    writes: [Touch; 2],
    reads: [Touch; 2],
    /// Several threads have stored the same value, so each may read it back.
    is_agreed: bool,
}

struct Shadow {
    cells: Vec<Cell>,
    shift: u32,
}

/// For each thread, the time before which its accesses are known to be over.
type Knowledge = Rc<[u64]>;

struct Order {
    now: u64,
    last_block_barrier: u64,
    known: Vec<Knowledge>,
    /// What fences have made known.
    published: Knowledge,
}

impl Order {
    #[inline]
    fn precedes(&self, earlier: &Touch, thread: u16) -> bool {
        earlier.time < self.last_block_barrier
            || earlier.thread == thread
            || earlier.time < self.known[thread as usize][earlier.thread as usize]
    }

    /// Keeps `touch` in place of one that it covers. Failing that, it prefers two from different warps.
    #[inline]
    fn remember(&self, kept: &mut [Touch; 2], touch: Touch) {
        if self.precedes(&kept[0], touch.thread) {
            kept[0] = touch;
        } else if touch.thread / 32 != kept[0].thread / 32 || self.precedes(&kept[1], touch.thread) {
            kept[1] = touch;
        }
    }

    /// All that `threads` have done or know of, added to `start`.
    fn gather(&mut self, start: &[u64], threads: &[usize]) -> Knowledge {
        self.now += 1;
        let (mut all, mut previous) = (start.to_vec(), None);
        for &thread in threads {
            let known = &self.known[thread];
            if !previous.replace(known).is_some_and(|previous| Rc::ptr_eq(previous, known)) {
                all.iter_mut().zip(known.iter()).for_each(|(time, &other)| *time = other.max(*time));
            }
            all[thread] = self.now;
        }
        all.into()
    }
}

pub(super) struct Races {
    /// By slot of shared memory; empty if there is nothing to check.
    shadows: Vec<Shadow>,
    order: Order,
}

impl Races {
    pub fn new(shared: &[Region], threads: usize, enabled: bool) -> Self {
        let never = Touch::new(0, 0, Use::Read, false);
        let cell = Cell { writes: [never; 2], reads: [never; 2], is_agreed: false };
        let shadow = |region: &Region| Shadow { cells: vec![cell; region.bytes.len().div_ceil(4)], shift: WORD_SHIFT };
        let needed = enabled && shared.iter().any(|region| !region.bytes.is_empty());
        let nothing: Knowledge = vec![0; threads].into();
        Self {
            shadows: if needed { shared.iter().map(shadow).collect() } else { Vec::new() },
            order: Order { now: 1, last_block_barrier: 1, known: vec![nothing.clone(); threads], published: nothing },
        }
    }

    pub fn synchronise_all(&mut self) {
        self.order.now += 1;
        self.order.last_block_barrier = self.order.now;
    }

    /// Puts what `arrived` have done before what `waited` do next.
    pub fn synchronise(&mut self, arrived: &[usize], waited: &[usize]) {
        if !self.shadows.is_empty() {
            let all = self.order.gather(&vec![0; self.order.known.len()], arrived);
            waited.iter().for_each(|&thread| self.order.known[thread] = all.clone());
        }
    }

    /// Puts what came before any earlier fence before what `threads` do next.
    pub fn fence(&mut self, threads: impl Iterator<Item = usize>) {
        if !self.shadows.is_empty() {
            let (threads, earlier) = (Vec::from_iter(threads), self.order.published.clone());
            self.order.published = self.order.gather(&earlier, &threads);
            threads.iter().for_each(|&thread| self.order.known[thread] = self.order.published.clone());
        }
    }

    /// Notes an access, and gives an earlier one that it races with. `changes` is false for a store of the value that
    /// memory holds already.
    #[inline]
    pub fn record(&mut self, slot: usize, range: Range<usize>, mut touch: Touch, changes: bool) -> Option<Touch> {
        let (shadow, order) = (self.shadows.get_mut(slot)?, &self.order);
        if shadow.shift != 0 && !(range.start | range.end).is_multiple_of(4) {
            *shadow = Shadow { cells: shadow.cells.iter().flat_map(|&cell| [cell; 4]).collect(), shift: 0 };
        }
        touch.time = order.now;
        let races = |earlier: &Touch| !(order.precedes(earlier, touch.thread) || (earlier.strong && touch.strong));
        for cell in &mut shadow.cells[range.start >> shadow.shift..range.end >> shadow.shift] {
            let racing_write = cell.writes.iter().copied().find(races);
            if touch.usage == Use::Read {
                if racing_write.is_some() && !cell.is_agreed {
                    return racing_write;
                }
                order.remember(&mut cell.reads, touch);
            } else {
                cell.is_agreed = !changes && racing_write.is_some_and(|write| write.usage == Use::Write);
                let earlier = racing_write.or_else(|| cell.reads.iter().copied().find(races));
                if earlier.is_some() && !cell.is_agreed {
                    return earlier;
                }
                order.remember(&mut cell.writes, touch);
            }
        }
        None
    }
}
