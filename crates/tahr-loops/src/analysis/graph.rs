//! The dependences of a nest as a graph.

use petgraph::graph::{DiGraph, NodeIndex};

use super::{Access, Dependence, Nest, Obstacle};

/// A node for each access, whose index is the access's position, and an edge for each dependence.
pub type DependenceGraph<'a> = DiGraph<&'a Access, &'a Dependence>;

impl Nest {
    /// The graph of all [`dependences`](Self::dependences).
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn graph(&self) -> Result<DependenceGraph<'_>, Obstacle> {
        let mut graph = DiGraph::new();
        self.accesses.iter().for_each(|access| _ = graph.add_node(access));
        for dependence in self.dependences()? {
            graph.add_edge(NodeIndex::new(dependence.source), NodeIndex::new(dependence.sink), dependence);
        }
        Ok(graph)
    }
}
