//! The report as a graph for Graphviz.

use super::super::describe::{at, listed};
use super::super::{Basis, Nest};
use super::Report;

impl Report<'_> {
    /// The dependence graphs in Graphviz's language, a cluster for each nest. An edge is dashed if it is assumed, and
    /// dotted if it takes memrefs that overlap.
    pub fn to_dot(&self) -> String {
        let clusters = self.nests.iter().enumerate().map(|(number, nest)| self.cluster(number, nest));
        format!("digraph dependences {{\n  node [shape=box];\n{}}}\n", clusters.collect::<String>())
    }

    fn cluster(&self, number: usize, nest: &Nest) -> String {
        let function = self.function_of(nest).map(|name| format!(" in @{name}")).unwrap_or_default();
        let (dependences, place) = (nest.dependences(), at(nest.roots[0].location(self.ir)));
        let failure = dependences.as_ref().err().map(|why| format!(": {why}")).unwrap_or_default();
        let mut lines = vec![format!("label={}", quoted(&format!("nest{place}{function}{failure}")))];
        for access in 0..nest.accesses.len() {
            lines.push(format!("n{number}_{access} [label={}]", quoted(&self.access_in_words(nest, access))));
        }
        let mut last_overlap = None;
        for dependence in dependences.unwrap_or_default() {
            let (source, sink) = (dependence.source, dependence.sink);
            let distances = format!("{} ({})", dependence.kind, listed(&dependence.distances, ", "));
            let (label, style) = match dependence.basis {
                Basis::Exact => (distances, "solid"),
                Basis::Assumed => (distances, "dashed"),
                // One edge stands for all depths.
                Basis::Overlap(_) if last_overlap.replace((source, sink)) == Some((source, sink)) => continue,
                Basis::Overlap(_) => (dependence.kind.to_string(), "dotted"),
            };
            lines.push(format!("n{number}_{source} -> n{number}_{sink} [label={}, style={style}]", quoted(&label)));
        }
        let body: String = lines.iter().map(|line| format!("    {line};\n")).collect();
        format!("  subgraph cluster_{number} {{\n{body}  }}\n")
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
