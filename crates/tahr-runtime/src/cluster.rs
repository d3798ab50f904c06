//! What a schedule calls on a cluster.
//!
//! Every rank runs the whole schedule and makes the same calls in the same order. Before some tasks it describes the
//! parts of arrays that they touch, and the exchange then brings each node what it reads and lacks. With no launcher,
//! one process plays all nodes and only counts the bytes.

mod launch;
mod mpi;
mod transfers;

use std::cell::RefCell;
use std::ops::Range;

pub use launch::launcher_rank;
use mpi::World;
use transfers::Transfers;

use crate::directory::{Directory, Layout};
use crate::export::{Symbol, export};

pub(crate) fn symbols() -> Vec<Symbol> {
    vec![
        export!("tahr_dhir_start", fn(nodes: usize, alone: i64) = |nodes, alone| with(|job| job.start(nodes, alone != 0))),
        export!("tahr_dhir_finish", fn() = || with(Job::finish)),
        export!("tahr_dhir_plays", fn(node: usize) -> i64 = |node| with(|job| job.plays(node).into())),
        export!("tahr_dhir_array", fn(base: i64, offset: i64, element: i64) = |base, offset, element| {
            with(|job| job.array = Layout::new(base + offset * element, element, Vec::new()))
        }),
        export!("tahr_dhir_dimension", fn(size: i64, stride: i64) = |size, stride| {
            with(|job| job.array.dimensions.push((size, stride)))
        }),
        export!("tahr_dhir_symbol", fn(value: i64) = |value| with(|job| job.symbols.push(value))),
        export!("tahr_dhir_part", fn(node: i64, mode: i64, table: *const i64, length: usize) = part),
        export!("tahr_dhir_forget", fn() = || with(Job::forget)),
        export!("tahr_dhir_exchange", fn(is_foreign: i64) = |is_foreign| with(|job| job.exchange(is_foreign != 0))),
        export!("tahr_dhir_give", fn(node: usize, bits: i64) = |node, bits| with(|job| job.given.push((node, bits)))),
        export!("tahr_dhir_gather", fn(width: usize) = |width| with(|job| job.gather(width))),
        export!("tahr_dhir_take", fn(node: usize, position: usize) -> i64 = |node, position| {
            with(|job| job.gathered[node][position])
        }),
    ]
}

/// The modes of a part besides 0, which is to read it.
const WRITES: i64 = 1;
const UPDATES: i64 = 2;
const EXPOSES: i64 = 3;

/// The label of bytes that a task only may have written, and that may therefore be a constant.
const UNSURE: usize = 1;

/// By default, one process with nothing to keep track of.
#[derive(Default)]
struct Job {
    nodes: usize,
    /// How many calls of the entry are running.
    depth: usize,
    world: Option<World>,
    directory: Directory,
    /// The array that parts are now of, and the symbols of the next part.
    array: Layout,
    symbols: Vec<i64>,
    transfers: Transfers,
    /// What the coming tasks write, on one node or on all, with its label.
    writes: Vec<(Vec<Range<i64>>, Option<usize>, usize)>,
    /// The arrays whose addresses code outside the compiler's sight may hold.
    exposed: Vec<Range<i64>>,
    given: Vec<(usize, i64)>,
    gathered: Vec<Vec<i64>>,
}

fn with<T>(work: impl FnOnce(&mut Job) -> T) -> T {
    thread_local!(static JOB: RefCell<Job> = RefCell::default());
    JOB.with_borrow_mut(work)
}

/// A negative node stands for all.
///
/// # Safety
///
/// `table` must point to `length` numbers, unless that is 0.
unsafe fn part(node: i64, mode: i64, table: *const i64, length: usize) {
    // SAFETY: the caller's promise.
    let table = if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(table, length) } };
    with(|job| job.part(usize::try_from(node).ok(), mode, table));
}

impl Job {
    fn start(&mut self, nodes: usize, is_alone: bool) {
        if self.world.is_none() {
            // A failed check may have left the state of an earlier run.
            *self = Self { nodes, world: launch::join(nodes), transfers: Transfers::logged(), ..Self::default() };
        }
        self.depth += 1;
        if is_alone {
            self.finish();
        }
    }

    /// Only rank 0 comes back, so that the entry's result is reported once.
    fn finish(&mut self) {
        self.depth = self.depth.saturating_sub(1);
        if self.depth == 0
            && let Some(world) = std::mem::take(self).world
        {
            let rank = world.rank;
            world.leave();
            if rank != 0 {
                std::process::exit(0);
            }
        }
    }

    fn plays(&self, node: usize) -> bool {
        self.world.as_ref().is_none_or(|world| world.rank == node)
    }

    /// A row of `table` has a factor for each subscript and each symbol, and a constant.
    fn part(&mut self, node: Option<usize>, mode: i64, table: &[i64]) {
        let (symbols, extent) = (std::mem::take(&mut self.symbols), self.array.extent());
        let changes_nothing = (mode == 0 || node.is_none()) && self.directory.is_everywhere(extent.clone());
        if self.nodes < 2 || changes_nothing {
            return;
        } else if mode == EXPOSES {
            return self.exposed.extend((!extent.is_empty() && !self.exposed.contains(&extent)).then_some(extent));
        }
        let rank = self.array.dimensions.len();
        let substitute = |row: &[i64]| {
            let terms = row[rank..].iter().zip(symbols.iter().chain(&[1]));
            let constant: i128 = terms.map(|(&factor, &value)| i128::from(factor) * i128::from(value)).sum();
            [&row[..rank], &[constant.clamp(i64::MIN.into(), i64::MAX.into()) as i64]].concat()
        };
        let constraints: Vec<_> = table.chunks(rank + symbols.len() + 1).map(substitute).collect();
        let runs = self.array.runs(&constraints, usize::MAX).unwrap_or_default();
        self.touch(runs, node, mode);
    }

    fn touch(&mut self, runs: Vec<Range<i64>>, node: Option<usize>, mode: i64) {
        for reader in node.map_or(0..self.nodes, |node| node..node + 1).filter(|_| mode != WRITES) {
            self.transfers.add(self.directory.read(&runs, reader), reader);
        }
        if mode != 0 {
            self.writes.push((runs, node, if mode == UPDATES { UNSURE } else { 0 }));
        }
    }

    fn forget(&mut self) {
        let extent = self.array.extent();
        self.exposed.retain(|exposed| exposed.end <= extent.start || extent.end <= exposed.start);
        self.directory.forget(extent);
    }

    /// Foreign code may touch all that is exposed, or read a clock, so all nodes first finish what came before.
    fn exchange(&mut self, is_foreign: bool) {
        for exposed in if is_foreign { self.exposed.clone() } else { Vec::new() } {
            self.touch(vec![exposed], Some(0), UPDATES);
        }
        // SAFETY: the pieces are of live arrays, which the compiled code has described and does not touch meanwhile.
        unsafe { self.transfers.carry_out(self.world.as_ref()) };
        for (runs, node, label) in self.writes.drain(..) {
            match node {
                Some(node) => self.directory.write(&runs, node, label),
                None => runs.into_iter().for_each(|run| self.directory.forget(run)),
            }
        }
        self.world.iter().filter(|_| is_foreign).for_each(World::barrier);
    }

    /// Hands every node what each has given, which is at most `width` values.
    fn gather(&mut self, width: usize) {
        self.gathered.clear();
        if let Some(world) = &self.world {
            let mut own: Vec<_> = self.given.drain(..).map(|given| given.1).collect();
            own.resize(width, 0);
            self.gathered.extend(world.all_gather(&own).chunks(width).map(<[i64]>::to_vec));
        }
        for (node, bits) in self.given.drain(..) {
            self.gathered.resize(self.gathered.len().max(node + 1), Vec::new());
            self.gathered[node].push(bits);
        }
    }
}
