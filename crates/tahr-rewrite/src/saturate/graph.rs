//! The e-graph, and the flat picture of it that matching and extraction read.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use egg::{Analysis, DidMerge, EGraph, Id, Language};
use smallvec::SmallVec;

use super::heads::{HeadId, Heads, Operand, Operands};

pub type Children = SmallVec<[Id; 3]>;

#[derive(Clone, Debug)]
pub struct Node {
    pub head: HeadId,
    pub children: Children,
    /// The rewrite that made it, for remarks. It is no part of the node's identity.
    pub origin: Option<u32>,
}

impl Node {
    pub fn new(head: HeadId, children: Children) -> Self {
        Self { head, children, origin: None }
    }

    fn key(&self) -> (HeadId, &[Id]) {
        (self.head, &self.children)
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Node {}

impl Ord for Node {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Node {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl Language for Node {
    type Discriminant = ();

    fn discriminant(&self) {}

    fn matches(&self, other: &Self) -> bool {
        self.head == other.head && self.children.len() == other.children.len()
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}

/// Keeps for each class the head of its constant.
#[derive(Default)]
pub struct Constants {
    /// Whether two different constants were found equal, as regrouped floats or a wrong rule can bring about.
    pub contradicted: bool,
}

impl Analysis<Node> for Constants {
    type Data = Option<HeadId>;

    fn make(_: &mut Graph, _: &Node, _: Id) -> Self::Data {
        None
    }

    fn merge(&mut self, kept: &mut Self::Data, other: Self::Data) -> DidMerge {
        self.contradicted |= kept.zip(other).is_some_and(|(a, b)| a != b);
        *kept = kept.or(other);
        // No class learns from its children, so egg need not tell the parents.
        DidMerge(false, false)
    }
}

pub type Graph = EGraph<Node, Constants>;

/// The nodes of each class in one array. Classes keep egg's ids; one that was merged away has no nodes.
#[derive(Default)]
pub struct Snapshot {
    pub nodes: Vec<Node>,
    classes: Vec<(Operand, Range<usize>)>,
}

impl Snapshot {
    /// Each node in a class of its own.
    pub fn of_nodes(nodes: &[Node], heads: &Heads) -> Self {
        let class = |(position, node): (usize, &Node)| (heads[node.head].operand(), position..position + 1);
        Self { nodes: nodes.to_vec(), classes: nodes.iter().enumerate().map(class).collect() }
    }

    /// Leaves out what can only feed endless rewriting: all other forms of a constant, and nodes that use their own class.
    pub fn of_graph(graph: &Graph, heads: &Heads) -> Self {
        let mut snapshot = Self::default();
        for id in (0..graph.nodes().len()).map(Id::from) {
            let (class, start) = (&graph[id], snapshot.nodes.len());
            if class.id == id {
                let is_useful =
                    |node: &&Node| class.data.map_or(!node.children.contains(&id), |head| node.head == head);
                snapshot.nodes.extend(class.nodes.iter().filter(is_useful).cloned());
            }
            let head = class.data.unwrap_or(class.nodes[0].head);
            snapshot.classes.push((heads[head].operand(), start..snapshot.nodes.len()));
        }
        snapshot
    }

    pub fn class_count(&self) -> usize {
        self.classes.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        (0..self.classes.len()).map(Id::from)
    }

    pub fn operand(&self, class: Id) -> Operand {
        self.classes[usize::from(class)].0
    }

    pub fn operands(&self, node: &Node) -> Operands {
        node.children.iter().map(|&child| self.operand(child)).collect()
    }

    /// The positions in `nodes` of the nodes of a class.
    pub fn members(&self, class: Id) -> Range<usize> {
        self.classes[usize::from(class)].1.clone()
    }
}
