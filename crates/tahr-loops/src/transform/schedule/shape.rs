//! The size of a register tile, from a model of a processor that does two loads and two operations in a cycle.

use tahr_dialects::affine::{For, Load, Store};
use tahr_ir::{Ir, Op, Traits};

use super::Machine;
use super::estimate::{Profile, Rounds};
use super::variation::{Variation, Variations};
use crate::registers::{is_common, widths};

/// The most ops that one tile is unrolled to.
const MOST_OPS: usize = 1000;
/// The cycles before a sum can take its next term.
const LATENCY: f64 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub rows: usize,
    pub vectors: usize,
    pub lanes: usize,
    /// For one round of the innermost loop and one element.
    pub cycles: f64,
}

/// How many things there are that vary in each way.
#[derive(Default)]
struct Counts {
    by_row: usize,
    by_lane: usize,
    by_both: usize,
}

impl Counts {
    fn add(&mut self, variation: Variation, full: Variation) {
        match variation {
            _ if variation == full => self.by_both += 1,
            Variation { by_lane: true, .. } => self.by_lane += 1,
            _ => self.by_row += 1,
        }
    }

    fn total(&self, rows: usize, vectors: usize) -> usize {
        self.by_row * rows + self.by_lane * vectors + self.by_both * rows * vectors
    }
}

/// The share of a loop's tiles that is not idle.
fn usage(rounds: &Rounds, size: usize) -> f64 {
    match rounds.range.constant_count() {
        Some(_) => rounds.count as f64 / rounds.count.next_multiple_of(size as u64) as f64,
        None => 1.0 - size as f64 / (size as f64 + 400.0),
    }
}

impl Shape {
    pub fn columns(&self) -> usize {
        self.vectors * self.lanes
    }

    /// The best shape. `innermost` is the loop that runs most, once the two others have moved out.
    pub fn choose(
        ir: &Ir,
        (root, innermost): (For, For),
        (rows, columns): (Option<&Rounds>, &Rounds),
        (profile, variations): (&Profile, &Variations),
        machine: &Machine,
    ) -> Option<Self> {
        let variation = |op: Op| variations.among(op.operands(ir));
        let ops: Vec<_> =
            root.walk(ir).filter(|op| op.regions(ir).is_empty() && !op.has(ir, Traits::Terminator)).collect();
        let is_address = |op: &Op| op.name(ir).starts_with("affine.");
        let lane_widths = |&op: &Op| match profile.places.iter().find(|place| place.op == op) {
            Some(place) => vec![8 * place.element_bytes(ir) as u32],
            None => widths(ir, op).filter(|_| !is_address(&op)).collect(),
        };
        let widest = ops.iter().filter(|&&op| variation(op).by_lane).flat_map(lane_widths).max()?;
        let suits = |bits: u32| ops.iter().all(|&op| is_common(ir, op, variation(op).by_lane, bits));
        let bits = machine.registers.widest(|bits| u64::from(bits / widest) <= columns.count && suits(bits));
        let (lanes, registers) = ((bits / widest) as usize, if bits >= 512 { 32 } else { 16 });

        let (mut moves, mut work, counter) = (Counts::default(), Counts::default(), profile.loops[&innermost].counter);
        let mut sums = innermost.results(ir).len();
        for &op in ops.iter().filter(|&&op| innermost.contains(ir, op) && !op.has(ir, Traits::ConstantLike)) {
            match profile.places.iter().find(|place| place.op == op) {
                Some(place) if place.follows(counter) => moves.add(variation(op), variations.full),
                Some(_) => sums += usize::from(op.is::<Store>(ir)),
                None if !op.is::<Load>(ir) => work.add(variation(op), variations.full),
                None => {}
            }
        }
        let shapes =
            (1..=if rows.is_some() { 8 } else { 1 }).flat_map(|rows| (1..=8).map(move |vectors| (rows, vectors)));
        let fits = |&(rows, vectors): &(usize, usize)| {
            let held = sums.max(1) * rows * vectors + moves.by_lane * vectors + 2;
            held <= registers && (ops.len() * rows * vectors <= MOST_OPS || rows * vectors == 1)
        };
        let rate = |(height, vectors): (usize, usize)| {
            // A vector comes from further away than a row's number does, and a product and a sum are one operation.
            let loads = moves.total(height, vectors) + moves.by_lane * vectors;
            let cycles = (loads as f64 / 2.0).max(work.total(height, vectors) as f64 / 4.0).max(LATENCY) + 1.0;
            let used = usage(columns, vectors * lanes) * rows.map_or(1.0, |rows| usage(rows, height));
            Self { rows: height, vectors, lanes, cycles: cycles / (height * vectors * lanes) as f64 / used }
        };
        let is_possible = lanes >= 2 && lanes as u64 <= columns.count;
        shapes.filter(fits).map(rate).filter(|_| is_possible).min_by(|a, b| a.cycles.total_cmp(&b.cycles))
    }
}
