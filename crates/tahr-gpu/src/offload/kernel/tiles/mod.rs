//! A block for each tile of points, whose inner loop takes its operands from shared memory.
//!
//! It suits a loop that only reads, and whose loads each depend on at most one of two parallel counters: the row and
//! the column. That is a matrix product, whatever is computed from the operands. The block fetches a slab of each
//! operand, with neighbouring threads at neighbouring addresses. Each thread then runs the slab's rounds, in their
//! order, for a few rows and columns that it keeps in registers. With no column, the same serves an ordered sum along rows.

mod block;

use rustc_hash::FxHashMap;
use tahr_ir::{Builder, Ir, Op, Value};

use self::block::Tile;
use super::{Grid, Space, WARP, share_out};
use crate::offload::band::{self, Level};
use crate::offload::strides::{Stride, place, stride};
use crate::offload::support::{is_load, is_scalar};
use crate::offload::{Options, number, roots};

/// The rounds of the inner loop in one slab.
const DEPTH: i64 = 16;
/// The threads along each side of a product's tile.
const SIDE: i64 = 16;
/// The most values that one thread carries along each side.
const MOST_PER_THREAD: i64 = 4;
const SHARED_BYTES: i64 = 48 << 10;
/// The ops of a point are repeated for each row and column of a thread.
const MOST_OPS: usize = 256;

/// What a value depends on: a bit for each level, and this one for all that cannot be computed again elsewhere.
const OPAQUE: u64 = 1 << 63;

/// The rows or the columns of a tile.
#[derive(Clone, Copy)]
struct Side {
    level: Option<usize>,
    threads: i64,
    per_thread: i64,
}

impl Side {
    const NONE: Self = Self { level: None, threads: 1, per_thread: 1 };

    fn length(self) -> i64 {
        self.threads * self.per_thread
    }
}

pub(super) struct Tiling {
    inner: Level,
    /// The rows and the columns.
    sides: [Side; 2],
    /// Each load of the inner loop, with the side that it varies along.
    loads: Vec<(Op, Option<usize>)>,
    /// The values from before the inner loop that are needed later and cannot be computed again.
    kept: Vec<Value>,
}

fn influences(ir: &Ir, space: &Space, inner: &Level) -> FxHashMap<Value, u64> {
    let mut found: FxHashMap<_, _> =
        space.levels.iter().zip(0..).map(|(level, bit)| (level.counter, 1 << bit)).collect();
    found.extend(band::carried(ir, inner.op).iter().map(|&value| (value, OPAQUE)));
    for op in space.ops(ir).into_iter().chain(band::body_ops(ir, inner.op)) {
        let is_repeatable = op.regions(ir).is_empty() && op.is_speculatable(ir);
        let inputs = op.operands(ir).iter().filter_map(|operand| found.get(operand)).fold(0, |all, bits| all | bits);
        found.extend(op.results(ir).iter().map(|&result| (result, if is_repeatable { inputs } else { OPAQUE })));
    }
    found
}

impl Tiling {
    pub(super) fn find(ir: &Ir, space: &Space) -> Option<Self> {
        let (ops, written) = (space.ops(ir), roots::touched(ir, space.root()));
        if space.root().walk(ir).nth(MOST_OPS).is_some() || space.levels.len() > 32 {
            return None;
        }
        let is_plain = |op: Op| op.regions(ir).is_empty() && op.is_speculatable(ir);
        let is_loose = space.axes.iter().any(|axis| axis.is_loose);
        // Outside the iterations, a view that depends on them may lie anywhere.
        let can_fetch = |memref: Value| {
            !(written.contains(&(roots::root_of(ir, memref), true))
                || is_loose && memref.is_defined_inside(ir, space.root()))
        };
        let is_steady = |op: Op| is_load(ir, op) && can_fetch(place(ir, op).0);
        let only_reads = |level: &Level| {
            level.rounds(ir).is_none_or(|rounds| rounds >= DEPTH)
                && level.step.as_static().is_some_and(|step| step > 0)
                && (1..=2).contains(&level.op.results(ir).len())
                && band::body_ops(ir, level.op).into_iter().all(|op| is_plain(op) || is_steady(op))
        };
        let inner = ops.iter().filter_map(|&op| Level::of_for(ir, op)).find(only_reads)?;
        let influences = influences(ir, space, &inner);
        let of =
            |values: &[Value]| values.iter().filter_map(|value| influences.get(value)).fold(0, |all, bits| all | bits);
        let loads: Vec<_> = band::body_ops(ir, inner.op).into_iter().filter(|&op| is_load(ir, op)).collect();
        let (masks, uniform) =
            (Vec::from_iter(loads.iter().map(|load| of(load.operands(ir)))), of(&Vec::from_iter(inner.inputs())));
        if masks.iter().fold(uniform, |all, mask| all | mask) & OPAQUE != 0 {
            return None;
        }
        let is_side = |&level: &usize| {
            uniform >> level & 1 == 0
                && masks.iter().any(|mask| mask >> level & 1 != 0)
                && space.axes[level].count.as_static().is_none_or(|count| count >= SIDE)
        };
        let candidates: Vec<_> = space.order.iter().rev().copied().filter(is_side).collect();
        let pairs = candidates.iter().flat_map(|&column| candidates.iter().map(move |&row| [row, column]));
        let mut pairs = pairs.filter(|&[row, column]| masks.iter().all(|mask| mask >> row & mask >> column & 1 == 0));
        let sides = match pairs.next() {
            Some(levels) => levels.map(|level| {
                let most = MOST_PER_THREAD / inner.op.results(ir).len() as i64;
                let per_thread = space.axes[level].count.as_static().map_or(most, |count| (count / SIDE).min(most));
                Side { level: Some(level), threads: SIDE, per_thread }
            }),
            None => {
                let row = *candidates.first().filter(|&&row| space.levels[row].counter == space.fastest())?;
                let runs_along_row = |&load: &Op| {
                    stride(ir, load, inner.counter) == Stride::Unit && stride(ir, load, space.fastest()) == Stride::Far
                };
                let rows = Side { level: Some(row), threads: 2 * WARP, per_thread: 1 };
                loads.iter().any(runs_along_row).then_some([rows, Side::NONE])?
            }
        };
        let side_of = |mask: u64| sides.iter().position(|side| side.level.is_some_and(|level| mask >> level & 1 != 0));
        let before = ops.iter().take_while(|&&op| op != inner.op).flat_map(|op| op.results(ir)).copied();
        let last_prologue_op = inner.op.prev(ir);
        let is_needed_later = |value: &Value| {
            let top = |user: Op| {
                std::iter::once(user).chain(user.ancestors(ir)).find(|op| op.block(ir) == inner.op.block(ir))
            };
            value.users(ir).filter_map(top).any(|user| last_prologue_op.is_none_or(|last| last.is_before(ir, user)))
        };
        let kept: Vec<_> = before.filter(|value| influences[value] & OPAQUE != 0).filter(is_needed_later).collect();
        let loads = loads.into_iter().zip(masks).map(|(load, mask)| (load, side_of(mask))).collect();
        let tiling = Self { inner, sides, loads, kept };
        let bytes: i64 = tiling.loads.iter().map(|&(_, side)| 8 * DEPTH * (tiling.side(side).length() + 1)).sum();
        let keeps_numbers = tiling.kept.iter().all(|value| is_scalar(value.ty(ir)));
        (bytes <= SHARED_BYTES && keeps_numbers && tiling.kept.len() <= 3).then_some(tiling)
    }

    pub(super) fn is_product(&self) -> bool {
        self.sides[1].level.is_some()
    }

    fn side(&self, side: Option<usize>) -> Side {
        side.map_or(Side::NONE, |side| self.sides[side])
    }

    fn threads(&self) -> i64 {
        self.sides[0].threads * self.sides[1].threads
    }

    pub(super) fn emit(&self, b: &mut Builder, space: &Space, options: Options) -> String {
        let length =
            |level: usize| self.sides.iter().find(|side| side.level == Some(level)).map_or(1, |side| side.length());
        let counts: Vec<_> =
            space.order.iter().map(|&at| number::ceil_div(b, space.axes[at].count, length(at))).collect();
        let count = number::product(b, counts.iter().copied());
        let grid = Grid::new(b, count, options.most_blocks, self.threads());
        // An odd length puts the elements of one line into different banks.
        let slab = |&(load, side): &(Op, _)| {
            let element = load.result(b).ty(b);
            grid.shared_buffer(b, &[DEPTH, self.side(side).length() | 1], element)
        };
        let slabs = self.loads.iter().map(slab).collect();
        let mut tile = Tile { tiling: self, space, thread: grid.thread, slabs, origin: vec![0.into(); counts.len()] };
        share_out(&mut grid.inside(b), [grid.block.into(), grid.blocks, count], &[], |b, number, _| {
            for (&level, digit) in space.order.iter().zip(number::digits(b, number, &counts)) {
                tile.origin[level] = number::mul(b, digit, length(level));
            }
            tile.emit(b);
            Vec::new()
        });
        let [rows, columns] = self.sides;
        match self.is_product() {
            true => format!(
                "a product in tiles of {}x{}, with {}x{} for each thread",
                rows.length(),
                columns.length(),
                rows.per_thread,
                columns.per_thread
            ),
            false => "a thread for each row, which is read through shared memory".into(),
        }
    }
}
