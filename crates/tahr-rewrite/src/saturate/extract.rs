//! Choosing a node for each class, so that all roots together cost little with shared work counted once.
//!
//! The best choice is NP-hard to find. This makes three starts: the program as it is written; each root's cheapest tree
//! given the roots before it; and the same where a class's cost is split among all that could use it, which finds work
//! that pays only when it is shared. From each it goes through the classes in use, and gives each its cheapest tree
//! where all that stays in use without it is free. A change stands only if the true total falls.

use egg::Id;
use tahr_ir::with_stack;

use super::graph::Node;
use super::grow::Grown;
use super::heads::{Head, Heads};
use super::window::{Mask, Outline};

/// How often the classes are gone through at most.
const ROUNDS: usize = 4;

/// For each class, the position of its node in the snapshot.
type Choice = Vec<Option<usize>>;

/// The nodes that compute all roots.
pub struct Selection {
    pub cost: u64,
    /// The classes in use, each after its children, with the position of the node and the leaves that it depends on.
    pub steps: Vec<(Id, usize, Mask)>,
}

#[derive(Clone, Copy)]
enum Visit {
    Unseen,
    /// It is being worked on, or cannot be used.
    Barred,
    Done(u64, Mask),
}

pub struct Extractor<'a> {
    grown: &'a Grown,
    /// For each node, its own cost and the leaf that it is; `None` if it must not be chosen.
    prices: Vec<Option<(u64, Mask)>>,
    /// The class of each root, and the leaves that it may depend on.
    roots: Vec<(Id, Mask)>,
}

impl<'a> Extractor<'a> {
    pub fn new(grown: &'a Grown, outline: &Outline, heads: &mut Heads) -> Self {
        let price = |node: &Node| match heads[node.head] {
            Head::Leaf(position, _) => Some((outline.roles[position].cost, 1 << position)),
            Head::Constant(..) => Some((0, 0)),
            Head::Op(..) => Some((heads.facts(node.head, grown.snapshot.operands(node)).ok()?.cost?, 0)),
        };
        let entries = grown.classes.iter().copied().zip(outline.dependences()).zip(&outline.roles);
        let roots = entries.filter(|(_, role)| role.is_root).map(|(root, _)| root).collect();
        Self { grown, prices: grown.snapshot.nodes.iter().map(price).collect(), roots }
    }

    /// The cheapest selection that it finds. `written` has the position of each entry's own node.
    pub fn best(&self, written: &[Option<usize>]) -> Option<Selection> {
        let mut original = self.blank();
        for (&class, &node) in self.grown.classes.iter().zip(written) {
            let first = &mut original[usize::from(class)];
            *first = first.or(node).or(self.grown.snapshot.members(class).next());
        }
        let starts = [Some(original), self.root_by_root(&[]), self.root_by_root(&self.sharers())].into_iter().flatten();
        starts.filter_map(|choice| self.improve(choice)).min_by_key(|selection| selection.cost)
    }

    fn blank(&self) -> Choice {
        vec![None; self.grown.snapshot.class_count()]
    }

    fn unseen(&self) -> Vec<Visit> {
        vec![Visit::Unseen; self.grown.snapshot.class_count()]
    }

    fn children(&self, node: usize) -> &'a [Id] {
        &self.grown.snapshot.nodes[node].children
    }

    /// For each class, how many classes have a node that uses it.
    fn sharers(&self) -> Vec<u64> {
        let snapshot = &self.grown.snapshot;
        let (mut counts, mut last_user) = (vec![0; snapshot.class_count()], vec![None; snapshot.class_count()]);
        for user in snapshot.ids() {
            for child in snapshot.members(user).flat_map(|node| self.children(node)).map(|&child| usize::from(child)) {
                counts[child] += u64::from(last_user[child].replace(user) != Some(user));
            }
        }
        counts
    }

    fn root_by_root(&self, sharers: &[u64]) -> Option<Choice> {
        let mut choice = self.blank();
        for (count, &(root, _)) in self.roots.iter().enumerate() {
            let allowed =
                self.roots.iter().filter(|other| other.0 == root).fold(Mask::MAX, |mask, other| mask & other.1);
            let mut visits = self.unseen();
            for (class, _, mask) in self.select(&choice, &self.roots[..count])?.steps {
                visits[usize::from(class)] = Visit::Done(0, mask);
            }
            self.cheapest(root, allowed, sharers, &mut visits, &mut choice)?;
        }
        Some(choice)
    }

    fn improve(&self, mut choice: Choice) -> Option<Selection> {
        let mut best = self.select(&choice, &self.roots)?;
        for _ in 0..ROUNDS {
            let before = best.cost;
            for class in best.steps.iter().rev().map(|step| step.0).collect::<Vec<_>>() {
                if let Some(other) = self.rechoose(class, &choice, &best)
                    && let Some(better) = self.select(&other, &self.roots).filter(|other| other.cost < best.cost)
                {
                    (choice, best) = (other, better);
                }
            }
            if best.cost == before {
                break;
            }
        }
        Some(best)
    }

    /// The choice in which `class` has its cheapest tree, given what the other classes in use need.
    fn rechoose(&self, class: Id, choice: &Choice, current: &Selection) -> Option<Choice> {
        let &(_, node, _) = current.steps.iter().find(|step| step.0 == class)?;
        if self.prices[node]?.0 == 0 {
            return None;
        }
        // What each class may depend on, for those that the roots reach without going through `class`.
        let mut needs: Vec<Option<Mask>> = vec![None; choice.len()];
        let restrict = |need: &mut Option<Mask>, mask: Mask| *need = Some(need.map_or(mask, |need| need & mask));
        self.roots.iter().for_each(|&(root, mask)| restrict(&mut needs[usize::from(root)], mask));
        for &(user, node, _) in current.steps.iter().rev().filter(|step| step.0 != class) {
            let Some(mask) = needs[usize::from(user)] else { continue };
            self.children(node).iter().for_each(|&child| restrict(&mut needs[usize::from(child)], mask));
        }
        let mut visits = self.unseen();
        for &(other, node, mask) in current.steps.iter().filter(|step| step.0 != class) {
            let is_above = |child: &Id| *child == class || matches!(visits[usize::from(*child)], Visit::Barred);
            if self.children(node).iter().any(is_above) {
                visits[usize::from(other)] = Visit::Barred;
            } else if needs[usize::from(other)].is_some() {
                visits[usize::from(other)] = Visit::Done(0, mask);
            }
        }
        let mut other = choice.clone();
        self.cheapest(class, needs[usize::from(class)]?, &[], &mut visits, &mut other)?;
        Some(other)
    }

    /// Chooses the cheapest tree for a class among those that depend only on `allowed`, and gives its cost and leaves.
    fn cheapest(
        &self,
        class: Id,
        allowed: Mask,
        sharers: &[u64],
        visits: &mut [Visit],
        choice: &mut Choice,
    ) -> Option<(u64, Mask)> {
        let slot = usize::from(class);
        match visits[slot] {
            Visit::Unseen => visits[slot] = Visit::Barred,
            Visit::Barred => return None,
            Visit::Done(cost, mask) => return (mask & !allowed == 0).then_some((cost, mask)),
        }
        let mut tree = |node: usize| {
            let (mut cost, mut mask) = self.prices[node].filter(|price| price.1 & !allowed == 0)?;
            let children = self.children(node);
            for (_, &child) in children.iter().enumerate().filter(|(at, child)| !children[..*at].contains(child)) {
                let below = with_stack(|| self.cheapest(child, allowed, sharers, visits, choice))?;
                let share = below.0 / sharers.get(usize::from(child)).unwrap_or(&1);
                (cost, mask) = (cost.saturating_add(share), mask | below.1);
            }
            Some((cost, self.grown.snapshot.nodes[node].origin, node, mask))
        };
        // Of equal trees, the one that the fewest rewrites led to.
        let (cost, _, node, mask) = self.grown.snapshot.members(class).filter_map(&mut tree).min()?;
        (visits[slot], choice[slot]) = (Visit::Done(cost, mask), Some(node));
        Some((cost, mask))
    }

    /// What `roots` need under a choice, unless that has a cycle or gives a root a leaf that it may not have.
    fn select(&self, choice: &Choice, roots: &[(Id, Mask)]) -> Option<Selection> {
        let (mut selection, mut visits) = (Selection { cost: 0, steps: Vec::new() }, self.unseen());
        let mut fits = |&(root, allowed): &(Id, Mask)| {
            self.follow(root, choice, &mut visits, &mut selection).is_some_and(|mask| mask & !allowed == 0)
        };
        roots.iter().all(&mut fits).then_some(selection)
    }

    fn follow(&self, class: Id, choice: &Choice, visits: &mut [Visit], selection: &mut Selection) -> Option<Mask> {
        let slot = usize::from(class);
        match visits[slot] {
            Visit::Unseen => visits[slot] = Visit::Barred,
            Visit::Barred => return None,
            Visit::Done(_, mask) => return Some(mask),
        }
        let node = choice[slot]?;
        let (cost, mut mask) = self.prices[node]?;
        for &child in self.children(node) {
            mask |= with_stack(|| self.follow(child, choice, visits, selection))?;
        }
        visits[slot] = Visit::Done(cost, mask);
        selection.cost = selection.cost.saturating_add(cost);
        selection.steps.push((class, node, mask));
        Some(mask)
    }
}
