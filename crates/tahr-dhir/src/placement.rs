//! A model of time on the cluster, which chooses between splitting a loop and a node for it.

use rustc_hash::FxHashMap;
use tahr_dialects::memref;
use tahr_ir::{Ir, Value};

use crate::Cluster;
use crate::dialect::{Mode, Part};
use crate::work::{Estimator, Extent};

/// What a loop does to one buffer.
pub(crate) struct Traffic {
    buffer: Value,
    pub(crate) is_write: bool,
    pub(crate) extent: Extent,
}

/// The largest read and the largest write of each buffer.
pub(crate) fn traffic(ir: &Ir, parts: &[Part], range: Option<(i64, i64)>) -> Vec<Traffic> {
    let mut all = Vec::<Traffic>::new();
    for part in parts {
        let (buffer, is_write) = (memref::underlying_buffer(part.memref, ir), part.mode != Mode::Reads);
        let extent = Estimator::new(ir).extent(part, range);
        match all.iter_mut().find(|known| (known.buffer, known.is_write) == (buffer, is_write)) {
            Some(known) if known.extent.bytes < extent.bytes => known.extent = extent,
            Some(_) => {}
            None => all.push(Traffic { buffer, is_write, extent }),
        }
    }
    all
}

/// When each node is free and where each buffer was last written, after the loops of a function so far.
pub(crate) struct Timeline<'a> {
    cluster: &'a Cluster,
    free: Vec<f64>,
    /// The node, or `None` for all in shares, and the time. Every node has the other buffers.
    written: FxHashMap<Value, (Option<usize>, f64)>,
}

impl<'a> Timeline<'a> {
    pub(crate) fn new(cluster: &'a Cluster) -> Self {
        Self { cluster, free: vec![0.0; cluster.nodes.len()], written: FxHashMap::default() }
    }

    /// The part of the work that the nodes other than one get.
    fn others(&self) -> f64 {
        1.0 - 1.0 / self.free.len() as f64
    }

    /// The time that splitting saves on the work, and what it costs in communication. In a loop that `stays`, each node
    /// gets the same share on every trip, so only borders move.
    pub(crate) fn gain_and_loss(&self, work: f64, traffic: &[Traffic], is_repeated: bool, stays: bool) -> (f64, f64) {
        let (cluster, mut bytes) = (self.cluster, 0.0);
        for Traffic { buffer, is_write, extent } in traffic {
            let own = extent.bytes * self.others();
            let for_all = if extent.is_divided { own } else { own * self.free.len() as f64 };
            bytes += match self.written.get(buffer) {
                _ if is_repeated && stays => 0.0,
                _ if is_repeated => for_all,
                // A result is likely to be gathered in the end.
                _ if *is_write => own,
                Some((Some(_), _)) => for_all,
                // One node would have to gather it.
                Some((None, _)) if extent.is_divided => -own,
                Some((None, _)) => for_all - own,
                None => 0.0,
            };
        }
        let fastest = cluster.nodes.iter().map(|node| node.cost).fold(f64::INFINITY, f64::min);
        // The results of any node but the first would have to be gathered too.
        let results: f64 =
            traffic.iter().filter(|used| used.is_write && !is_repeated).map(|used| used.extent.bytes).sum();
        let alone = (work * cluster.nodes[0].cost).min(work * fastest + results * cluster.byte_cost);
        (alone - work / cluster.speed(), cluster.message_cost + bytes.max(0.0) * cluster.byte_cost)
    }

    /// The node that would be done first, and when.
    pub(crate) fn best_node(&self, work: f64, traffic: &[Traffic]) -> (usize, f64) {
        let done = |node: usize| {
            let ready = |used: &Traffic| {
                let &(writer, time) = self.written.get(&used.buffer)?;
                let transfer = self.cluster.message_cost + used.extent.bytes * self.cluster.byte_cost;
                Some(if writer == Some(node) { time } else { time + transfer })
            };
            (
                node,
                traffic.iter().filter_map(ready).fold(self.free[node], f64::max) + work * self.cluster.nodes[node].cost,
            )
        };
        (1..self.free.len()).map(done).fold(done(0), |best, other| if other.1 < best.1 { other } else { best })
    }

    /// Notes a loop on one node, or split among all. They all wait for one with results.
    pub(crate) fn add(&mut self, node: Option<usize>, done: f64, traffic: &[Traffic], has_results: bool) {
        match node {
            Some(node) if !has_results => self.free[node] = done,
            _ => {
                let latest = self.free.iter().copied().fold(done, f64::max);
                self.free.fill(latest);
            }
        }
        let place = (node, self.free[node.unwrap_or(0)]);
        self.written.extend(traffic.iter().filter(|used| used.is_write).map(|used| (used.buffer, place)));
    }
}
