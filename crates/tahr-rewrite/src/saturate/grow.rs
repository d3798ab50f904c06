//! Applying rules to a window's e-graph until nothing is new or the budget is spent.

use std::collections::BTreeMap;

use egg::Id;
use smallvec::SmallVec;
use tahr_ir::Traits;

use super::graph::{Children, Graph, Node, Snapshot};
use super::heads::{Head, Heads, Simpler};
use super::index::{Entry, Index};
use super::instance::{Instance, Refusal};
use super::matcher::Match;
use super::window::Outline;

/// How many nodes matching may look at in a window, for each node that the window may have.
const FUEL_PER_NODE: usize = 500;
/// How many it may look at for each step.
const FUEL_PER_STEP: usize = 50;

#[derive(Clone, Copy)]
pub struct Budget {
    pub nodes: usize,
    pub iterations: usize,
    /// No round starts after this many steps.
    pub steps: usize,
}

impl Budget {
    /// The share of a window. Cheap ops have little to gain, so they get few nodes each.
    fn scaled_to(self, outline: &Outline) -> Self {
        let earned = 64 + 8 * outline.nodes.len() as u64 + outline.cost() / 64;
        Self { nodes: self.nodes.min(earned.try_into().unwrap_or(usize::MAX)), ..self }
    }
}

/// One application of a rule.
pub struct Rewrite {
    pub rule: usize,
    /// The rewrites that made what it matched.
    pub premises: SmallVec<[u32; 4]>,
    /// The class that it matched, if it joined that to one that was there already.
    pub joined: Option<Id>,
}

/// An e-graph that has stopped growing.
pub struct Grown {
    pub graph: Graph,
    pub snapshot: Snapshot,
    /// The class of each entry of the outline.
    pub classes: Vec<Id>,
    pub rewrites: Vec<Rewrite>,
}

pub struct Grower<'a, 'context> {
    index: &'a Index<'a>,
    heads: &'a mut Heads<'context>,
    /// For each rule that gave ill-formed IR, the first reason.
    faults: &'a mut BTreeMap<usize, String>,
    graph: Graph,
    rewrites: Vec<Rewrite>,
}

impl<'a, 'context> Grower<'a, 'context> {
    pub fn new(index: &'a Index<'a>, heads: &'a mut Heads<'context>, faults: &'a mut BTreeMap<usize, String>) -> Self {
        Self { index, heads, faults, graph: Graph::default(), rewrites: Vec::new() }
    }

    /// Gives `None` if no rule matches, or if the rules contradict each other.
    /// It adds to `spent` a step for each node in each round, and for each match.
    pub fn grow(mut self, outline: &Outline, budget: Budget, spent: &mut usize) -> Option<Grown> {
        let budget = budget.scaled_to(outline);
        let mut fuel = [budget.nodes.saturating_mul(FUEL_PER_NODE).min(budget.steps.saturating_mul(FUEL_PER_STEP)); 2];
        let last_step = spent.saturating_add(budget.steps);

        let start = Snapshot::of_nodes(&outline.nodes, self.heads);
        let finds = |shrinking| !self.index.search(shrinking, &start, self.heads, &mut { fuel[0] }).is_empty();
        if budget.iterations == 0 || budget.nodes == 0 || !(finds(true) || finds(false)) {
            return None;
        }
        let classes = self.seed(outline);
        let mut snapshot = self.settle();
        for _ in 0..budget.iterations {
            let mut changed = self.fold(&snapshot);
            *spent += snapshot.nodes.len();
            // Rules that shrink have their own fuel and more room, so that they can reap what the others have sown.
            for (shrinking, limit) in [(true, budget.nodes.saturating_mul(2)), (false, budget.nodes)] {
                let Some(room) = limit.checked_sub(snapshot.nodes.len()) else { continue };
                let end = self.graph.nodes().len().saturating_add(room);
                for (entry, found) in
                    self.index.search(shrinking, &snapshot, self.heads, &mut fuel[usize::from(shrinking)])
                {
                    *spent += 1;
                    changed |= self.graph.nodes().len() < end && self.apply(entry, found, &snapshot);
                }
            }
            if !changed {
                break;
            }
            snapshot = self.settle();
            if *spent >= last_step {
                break;
            }
        }
        let classes = classes.iter().map(|&class| self.graph.find(class)).collect();
        let Self { graph, rewrites, .. } = self;
        (!graph.analysis.contradicted).then_some(Grown { graph, snapshot, classes, rewrites })
    }

    fn seed(&mut self, outline: &Outline) -> Vec<Id> {
        let mut classes: Vec<Id> = Vec::new();
        for (position, (node, role)) in outline.nodes.iter().zip(&outline.roles).enumerate() {
            let class = self
                .add(Node::new(node.head, node.children.iter().map(|&child| classes[usize::from(child)]).collect()));
            if role.is_pinned {
                let head = self.heads.intern(Head::Leaf(position, self.heads[node.head].operand().ty));
                let itself = self.add(Node::new(head, Children::new()));
                self.graph.union(class, itself);
            }
            classes.push(class);
        }
        classes
    }

    fn settle(&mut self) -> Snapshot {
        self.graph.rebuild();
        Snapshot::of_graph(&self.graph, self.heads)
    }

    fn add(&mut self, node: Node) -> Id {
        match (&self.heads[node.head], &node.children[..]) {
            (Head::Op(def, ..), &[lhs, rhs]) if def.traits.contains(Traits::Commutative) => {
                let mirrored = self.graph.lookup(Node::new(node.head, [rhs, lhs][..].into()));
                mirrored.unwrap_or_else(|| self.graph.add(node))
            }
            (Head::Constant(..), _) => {
                let (head, class) = (node.head, self.graph.add(node));
                self.graph[class].data = Some(head);
                class
            }
            _ => self.graph.add(node),
        }
    }

    fn join(&mut self, a: Id, b: Id) -> bool {
        // Regrouped floats may round to different constants, and are not equal for all that.
        (self.graph[a].data.is_none() || self.graph[b].data.is_none()) && self.graph.union(a, b)
    }

    /// Applies the ops' own folds where an operand is constant.
    fn fold(&mut self, snapshot: &Snapshot) -> bool {
        let mut changed = false;
        for class in snapshot.ids() {
            for node in &snapshot.nodes[snapshot.members(class)] {
                if node.children.iter().all(|&child| snapshot.operand(child).constant.is_none()) {
                    continue;
                }
                let simpler =
                    match self.heads.facts(node.head, snapshot.operands(node)).ok().and_then(|facts| facts.folds_to) {
                        Some(Simpler::Operand(position)) => node.children[position],
                        Some(Simpler::Constant(value)) => {
                            let head = self.heads.intern(Head::Constant(value, snapshot.operand(class).ty));
                            self.add(Node::new(head, Children::new()))
                        }
                        None => continue,
                    };
                changed |= self.join(class, simpler);
            }
        }
        changed
    }

    fn apply(&mut self, entry: Entry, found: Match, snapshot: &Snapshot) -> bool {
        let instance = match Instance::build(entry.rule, &found, snapshot, self.heads) {
            Ok(instance) => instance,
            Err(refusal) => {
                if let Refusal::IllFormed(reason) = refusal {
                    self.faults.entry(entry.position).or_insert(reason);
                }
                return false;
            }
        };
        let (origin, known) = (Some(self.rewrites.len() as u32), self.graph.nodes().len());
        let resolve =
            |added: &[Id], id: Id| usize::from(id).checked_sub(snapshot.class_count()).map_or(id, |new| added[new]);
        let mut added = Children::new();
        for node in instance.nodes {
            let children = node.children.iter().map(|&child| resolve(&added, child)).collect();
            added.push(self.add(Node { children, origin, ..node }));
        }
        let root = resolve(&added, instance.root);
        let changed = self.join(found.class, root);
        if changed || self.graph.nodes().len() > known {
            let joined = (changed && usize::from(root) < known).then_some(found.class);
            self.rewrites.push(Rewrite { rule: entry.position, premises: found.premises, joined });
        }
        changed
    }
}
