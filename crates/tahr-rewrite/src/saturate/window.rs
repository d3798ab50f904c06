//! Cutting a block into windows: small groups of related ops, each of which gets an e-graph of its own.

use egg::Id;
use rustc_hash::{FxHashMap, FxHashSet};
use tahr_ir::{Attr, Ir, Op, Value};

use super::graph::{Children, Node};
use super::heads::{self, Head, Heads};
use super::index::Index;

/// The most ops in a window that is held together by what patterns nest.
const LARGE: usize = 40;
/// The most in one that is held together more loosely.
const SMALL: usize = 16;

/// How far from a match an op may be, in values, and still take part.
const REACH: usize = 3;

/// A set of a window's entries.
pub type Mask = u128;

/// The ops that `accepts` among the `seeds` and near them. The rest of a block is not worth a closer look.
pub fn surroundings(mut seeds: Vec<Op>, ir: &Ir, accepts: impl Fn(Op) -> bool) -> FxHashSet<Op> {
    seeds.retain(|&op| accepts(op));
    let (mut found, mut crossed): (FxHashSet<_>, _) = (seeds.iter().copied().collect(), FxHashSet::default());
    for _ in 0..REACH {
        let values = seeds.iter().flat_map(|op| op.operands(ir).iter().chain(op.results(ir)));
        let values = values.filter(|value| value.constant(ir).is_none() && crossed.insert(**value));
        // A value that thousands of blocks use must not be gone through for each of them.
        let near = values.flat_map(|value| value.op(ir).into_iter().chain(value.users(ir).take(LARGE)));
        seeds = near.filter(|&op| !found.contains(&op) && accepts(op) && found.insert(op)).collect();
    }
    found
}

/// Groups the ops, which are of one block and in order. The ties that matter most are made first, so that a full
/// window cuts as few of them as it can.
pub fn windows(ops: &[Op], ir: &Ir, index: &Index) -> Vec<Vec<Op>> {
    let positions: FxHashMap<Value, usize> = ops.iter().enumerate().map(|(at, op)| (op.result(ir), at)).collect();
    let (mut ties, mut last_users) = (<[Vec<(usize, usize)>; 5]>::default(), FxHashMap::default());
    for (user, op) in ops.iter().enumerate() {
        for &operand in op.operands(ir) {
            if let Some(&source) = positions.get(&operand) {
                let (outer, inner) = (op.def(ir), ops[source].def(ir));
                let is_private = operand.single_use(ir).is_some();
                let rank = match index.nests(outer, inner) {
                    true if is_private => usize::from(outer != inner),
                    true => 2,
                    false => 3,
                };
                ties[rank].push((source, user));
            } else if operand.constant(ir).is_none() {
                ties[4].extend(last_users.insert(operand, user).map(|earlier| (earlier, user)));
            }
        }
    }
    let mut groups = Groups { leaders: (0..ops.len()).collect(), sizes: vec![1; ops.len()] };
    for (ties, limit) in ties.iter().zip([LARGE, LARGE, LARGE, SMALL, SMALL]) {
        ties.iter().for_each(|&(a, b)| groups.join(a, b, limit));
    }
    let mut windows = vec![Vec::new(); ops.len()];
    ops.iter().enumerate().for_each(|(position, &op)| windows[groups.leader(position)].push(op));
    windows.retain(|window| !window.is_empty());
    windows
}

struct Groups {
    leaders: Vec<usize>,
    sizes: Vec<usize>,
}

impl Groups {
    fn leader(&self, mut member: usize) -> usize {
        while self.leaders[member] != member {
            member = self.leaders[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize, limit: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        if a != b && self.sizes[a] + self.sizes[b] <= limit {
            self.leaders[a.max(b)] = a.min(b);
            self.sizes[a.min(b)] += self.sizes[a.max(b)];
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Role {
    /// What the op costs; 0 for a value from outside.
    pub cost: u64,
    /// Whether the rest of the program needs its value.
    pub is_root: bool,
    /// Whether it may trap. Rules see what it computes, but it can only stay where it is or go.
    pub is_pinned: bool,
}

/// A window without its place in the program. Equal outlines get equal treatment, which is worked out once.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Outline {
    /// An entry for each op and each value from outside, operands first. Children are positions in this list.
    pub nodes: Vec<Node>,
    pub roles: Vec<Role>,
}

impl Outline {
    pub fn cost(&self) -> u64 {
        self.roles.iter().fold(0, |sum, role| sum.saturating_add(role.cost))
    }

    /// For each entry, the inputs and pinned ops that it depends on.
    ///
    /// A replacement may depend on no others. So all that it uses is defined before it, and it is poison only if the
    /// original was.
    pub fn dependences(&self) -> Vec<Mask> {
        let mut masks: Vec<Mask> = Vec::new();
        for (position, (node, role)) in self.nodes.iter().zip(&self.roles).enumerate() {
            let own = Mask::from(role.cost == 0 || role.is_pinned) << position;
            masks.push(node.children.iter().fold(own, |mask, &child| mask | masks[usize::from(child)]));
        }
        masks
    }
}

pub struct Window {
    pub outline: Outline,
    /// The value of each entry of the outline.
    pub values: Vec<Value>,
}

impl Window {
    /// Describes ops that are in order. It gives `None` if they have too many inputs, or use each other out of order,
    /// as ops in an unreachable block may.
    pub fn new(ops: &[Op], ir: &Ir, heads: &mut Heads) -> Option<Self> {
        let mut window = Self { outline: Outline::default(), values: Vec::new() };
        for &op in ops {
            let children = op.operands(ir).iter().map(|&operand| window.entry(operand, ops, ir, heads));
            let children = children.collect::<Option<Children>>()?;
            let (result, is_pinned) = (op.result(ir), !op.is_speculatable(ir));
            for child in children.iter().filter(|_| is_pinned) {
                let role = &mut window.outline.roles[usize::from(*child)];
                role.is_root = role.cost > 0;
            }
            let is_root = result.is_unused(ir) || result.users(ir).any(|user| !ops.contains(&user));
            let role = Role { cost: heads::cost(op, ir)?, is_root, is_pinned };
            window.push(result, Node::new(heads.intern(Head::of(op, ir)), children), role)?;
        }
        Some(window)
    }

    fn entry(&mut self, value: Value, ops: &[Op], ir: &Ir, heads: &mut Heads) -> Option<Id> {
        if let Some(position) = self.values.iter().position(|&known| known == value) {
            return Some(position.into());
        } else if value.op(ir).is_some_and(|op| ops.contains(&op)) {
            return None;
        }
        let ty = value.ty(ir);
        let constant =
            value.constant(ir).filter(|constant: &Attr| constant.uniform().is_some() && constant.ty() == Some(ty));
        let head = constant.map_or(Head::Leaf(self.values.len(), ty), |constant| Head::Constant(constant, ty));
        self.push(
            value,
            Node::new(heads.intern(head), Children::new()),
            Role { cost: 0, is_root: false, is_pinned: false },
        )
    }

    fn push(&mut self, value: Value, node: Node, role: Role) -> Option<Id> {
        let position = self.values.len();
        self.values.push(value);
        self.outline.nodes.push(node);
        self.outline.roles.push(role);
        (position < Mask::BITS as usize).then(|| position.into())
    }
}
