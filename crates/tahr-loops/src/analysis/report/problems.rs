//! The report as the integer problems behind it.

use super::super::{Nest, Target, search};
use super::Report;

impl Report<'_> {
    /// A line for each problem that the dependences come from, such as `S0 S1 1..3 { [i, j, k] -> [i', j', k'] : ... }`:
    /// the two accesses, the depths at which the distance is open, and the iterations in which their subscripts are equal.
    pub fn to_problems(&self) -> String {
        self.nests.iter().filter(|nest| nest.dependences().is_ok()).flat_map(problems).collect()
    }
}

fn problems(nest: &Nest) -> impl Iterator<Item = String> {
    let are_comparable = |&(source, sink): &(usize, usize)| {
        let (source, sink) = (&nest.accesses[source], &nest.accesses[sink]);
        let have_subscripts = source.subscripts.is_some() && sink.subscripts.is_some();
        matches!(source.target, Target::Memref(_)) && source.target == sink.target && have_subscripts
    };
    search::pairs(nest, 0..nest.accesses.len()).filter(are_comparable).flat_map(move |(source, sink)| {
        search::orders(nest, (source, sink), 0).map(move |order| {
            let pairs = nest.coincidences(source, sink, order).points;
            format!("S{source} S{sink} {}..{} {pairs}\n", order.shared, nest.common_loops(source, sink).len())
        })
    })
}
