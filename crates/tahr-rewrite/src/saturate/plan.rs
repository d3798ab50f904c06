//! What is to become of a window, and carrying that out.

use std::collections::BTreeSet;

use egg::Id;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tahr_ir::{Builder, InsertPoint, Ir, Op, Traits, Value};

use super::extract::{Extractor, Selection};
use super::graph::{Children, Node};
use super::grow::Grown;
use super::heads::{self, Head, HeadId, Heads};
use super::language::is_flags;
use super::window::{Mask, Outline, Window};

/// One value of the new program.
struct Step {
    head: HeadId,
    operands: SmallVec<[usize; 3]>,
    /// The entry of the outline whose op or constant is just this, and so is kept.
    kept: Option<usize>,
    /// The leaves that it depends on.
    leaves: Mask,
}

pub struct Plan {
    steps: Vec<Step>,
    /// For each entry of the outline, the step that is equal to it.
    equals: Vec<Option<usize>>,
    pub cost: u64,
    /// The positions of the rules that led to it.
    pub rules: BTreeSet<usize>,
}

impl Plan {
    /// The cheapest program in an e-graph, if it is cheaper than the original.
    pub fn new(outline: &Outline, grown: &Grown, heads: &mut Heads) -> Option<Self> {
        let written: Vec<_> = (0..outline.nodes.len()).map(|entry| written(entry, outline, grown, heads)).collect();
        let selection =
            Extractor::new(grown, outline, heads).best(&written).filter(|best| best.cost < outline.cost())?;
        let step_of: FxHashMap<Id, usize> = selection.steps.iter().enumerate().map(|(at, step)| (step.0, at)).collect();
        let steps = selection.steps.iter().map(|&(_, node, leaves)| {
            let kept = written.iter().position(|&written| written == Some(node));
            let node = &grown.snapshot.nodes[node];
            let operands = match kept {
                Some(entry) if !outline.roles[entry].is_pinned => classes_of(&outline.nodes[entry], grown),
                _ => node.children.clone(),
            };
            Step { head: node.head, operands: operands.iter().map(|class| step_of[class]).collect(), kept, leaves }
        });
        let equals = grown.classes.iter().map(|class| step_of.get(class).copied()).collect();
        Some(Self {
            steps: steps.collect(),
            equals,
            cost: selection.cost,
            rules: rules_used(&selection, &written, grown),
        })
    }

    /// Rewrites a window that has the plan's outline. It gives the last op that it has erased, or `None` if it
    /// had to leave the window as it was, since no dialect there can write one of the constants.
    pub fn apply(&self, window: &Window, heads: &Heads, ir: &mut Ir) -> Option<Op> {
        let Window { outline, values } = window;
        let entries = (0..values.len()).filter(|&entry| outline.roles[entry].cost > 0);
        let ops: Vec<(usize, Op)> = entries.filter_map(|entry| Some((entry, values[entry].op(ir)?))).collect();
        let dialects: Vec<_> = ops.iter().map(|(_, op)| op.def(ir).dialect).collect();
        let mut made = vec![None; self.steps.len()];
        for (step, made) in self.steps.iter().zip(&mut made) {
            *made = match heads[step.head] {
                Head::Leaf(entry, _) => Some(values[entry]),
                Head::Constant(value, ty) => {
                    let first = ops[0].1;
                    let is_early = |old: &Value| {
                        old.op(ir).is_some_and(|op| op.block(ir) != first.block(ir) || op.is_before(ir, first))
                    };
                    let old = step.kept.map(|entry| values[entry]).filter(is_early);
                    let mut b = Builder::before(ir, first);
                    let new = || dialects.iter().find_map(|dialect| b.constant_of(dialect, value, ty));
                    Some(old.or_else(new)?)
                }
                Head::Op(..) => None,
            };
        }
        let mut writer = Writer { plan: self, values, heads, made, is_borrowed: vec![false; self.steps.len()] };
        let allowed = outline.dependences();
        // Each value goes where the first op that is equal to it stood, provided that all its leaves are defined there.
        for &(entry, op) in &ops {
            if let Some(step) = self.equals[entry].filter(|&step| self.steps[step].leaves & !allowed[entry] == 0) {
                writer.make(step, op, ir);
            }
        }
        for &(entry, _) in ops.iter().filter(|(entry, _)| outline.roles[*entry].is_root) {
            let step = self.equals[entry].expect("the selection has every root");
            let new = writer.made[step].expect("a root depends only on the leaves that it had");
            if new != values[entry] {
                writer.is_borrowed[step] = true;
                ir.replace_uses(values[entry], new);
            }
        }
        writer.weaken_borrowed(ir);
        let mut last = None;
        for (entry, op) in ops.into_iter().rev() {
            if !writer.made.contains(&Some(values[entry])) {
                ir.erase(op);
                last = last.or(Some(op));
            }
        }
        for (node, value) in outline.nodes.iter().zip(values) {
            if matches!(heads[node.head], Head::Constant(..)) && value.is_unused(ir) {
                value.op(ir).into_iter().for_each(|op| ir.erase(op));
            }
        }
        last
    }
}

fn classes_of(node: &Node, grown: &Grown) -> Children {
    node.children.iter().map(|&child| grown.classes[usize::from(child)]).collect()
}

/// The position in the snapshot of the node that an entry of the outline is.
fn written(entry: usize, outline: &Outline, grown: &Grown, heads: &Heads) -> Option<usize> {
    let (head, children) = (outline.nodes[entry].head, classes_of(&outline.nodes[entry], grown));
    let commutes =
        matches!(heads[head], Head::Op(def, ..) if def.traits.contains(Traits::Commutative) && children.len() == 2);
    grown.snapshot.members(grown.classes[entry]).find(|&position| {
        let node = &grown.snapshot.nodes[position];
        if outline.roles[entry].is_pinned {
            return matches!(heads[node.head], Head::Leaf(leaf, _) if leaf == entry);
        }
        node.head == head && (node.children == children || (commutes && node.children.iter().eq(children.iter().rev())))
    })
}

/// The rules that made the chosen nodes or made a class differ from what was written, and those that prepared for them.
fn rules_used(selection: &Selection, written: &[Option<usize>], grown: &Grown) -> BTreeSet<usize> {
    let mut pending = Vec::new();
    for &(class, node, _) in &selection.steps {
        let origin = grown.snapshot.nodes[node].origin;
        pending.extend(origin);
        let mut originals = grown.classes.iter().zip(written).filter(|entry| *entry.0 == class);
        if origin.is_none() && originals.any(|entry| *entry.1 != Some(node)) {
            let joins = |joined: Id| grown.graph.find(joined) == class;
            pending.extend(
                (0..).zip(&grown.rewrites).filter(|(_, rewrite)| rewrite.joined.is_some_and(joins)).map(|(at, _)| at),
            );
        }
    }
    let (mut rules, mut seen) = (BTreeSet::new(), vec![false; grown.rewrites.len()]);
    while let Some(position) = pending.pop() {
        if !std::mem::replace(&mut seen[position as usize], true) {
            let rewrite = &grown.rewrites[position as usize];
            rules.insert(rewrite.rule);
            pending.extend(&rewrite.premises);
        }
    }
    rules
}

struct Writer<'a> {
    plan: &'a Plan,
    values: &'a [Value],
    heads: &'a Heads<'a>,
    made: Vec<Option<Value>>,
    /// Whether a step has a use that its op did not have before.
    is_borrowed: Vec<bool>,
}

impl Writer<'_> {
    /// The value of a step. If it has none yet, its ops go before `place`.
    fn make(&mut self, position: usize, place: Op, ir: &mut Ir) -> Value {
        if let Some(value) = self.made[position] {
            return value;
        }
        let step = &self.plan.steps[position];
        let operands: SmallVec<[Value; 6]> =
            step.operands.iter().map(|&operand| tahr_ir::with_stack(|| self.make(operand, place, ir))).collect();
        let kept = step.kept.and_then(|entry| self.values[entry].op(ir));
        for (at, &operand) in step.operands.iter().enumerate() {
            self.is_borrowed[operand] |= kept.is_none_or(|op| op.operand(ir, at) != operands[at]);
        }
        let op = match (kept, &self.heads[step.head]) {
            (Some(op), _) => {
                ir.set_operands(op, &operands);
                op
            }
            (None, Head::Op(def, properties, ty)) => {
                let mut state = heads::state(def, properties, self.heads.flags, place.location(ir));
                (state.operands, state.result_types) = (operands, [*ty][..].into());
                ir.create(state)
            }
            (None, _) => unreachable!("leaves and constants are made first"),
        };
        ir.insert(op, InsertPoint::Before(place));
        *self.made[position].insert(op.result(ir))
    }

    /// An op's promises and extra fastmath flags were given for its old uses, so it loses them if it serves a new one.
    fn weaken_borrowed(&mut self, ir: &mut Ir) {
        for (position, step) in self.plan.steps.iter().enumerate().rev() {
            if !self.is_borrowed[position] {
                continue;
            }
            step.operands.iter().for_each(|&operand| self.is_borrowed[operand] = true);
            if let (Some(op), Head::Op(def, properties, _)) =
                (step.kept.and_then(|entry| self.values[entry].op(ir)), &self.heads[step.head])
            {
                let plain = heads::state(def, properties, self.heads.flags, op.location(ir)).properties;
                for (slot, property) in
                    def.properties.iter().enumerate().filter(|(_, property)| is_flags(def, property))
                {
                    ir.set_property(op, slot, plain[slot].or_else(|| property.default()));
                }
            }
        }
    }
}
