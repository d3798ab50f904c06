//! The canonicalisation of branches.
//!
//! Two things keep it from being quadratic. Of two blocks that merge, the smaller moves into the larger. And a chain
//! of blocks that only pass control on is shortened for all its members when it is first followed.

use rustc_hash::FxHashSet;
use tahr_ir::{Attr, Block, Builder, Definition, InsertPoint, Ir, Op, Type, Value};

use super::{Br, CondBr, Edge, Switch};
use crate::{arith, ub};

/// The one branch that leads to `block`, if there is one edge only and it comes from another block.
fn only_branch_to(ir: &Ir, block: Block) -> Option<Op> {
    let &[branch] = block.branches(ir) else { return None };
    (branch.block(ir) != Some(block)).then_some(branch)
}

fn jump(op: Op, b: &mut Builder, (block, values): &Edge) {
    Br::build(b, values, *block);
    b.erase(op);
}

pub(super) fn merge_blocks(op: Br, b: &mut Builder) -> Option<()> {
    let (first, second, values) = (op.block(b)?, op.dest(b), op.dest_operands(b).to_vec());
    only_branch_to(b, second)?;
    // Only in unreachable code can a block get its own arguments, which would then have no definition.
    if values.iter().any(|value| matches!(value.definition(b), Definition::Argument(block, _) if block == second)) {
        return None;
    }
    b.erase(op);
    if first.is_entry(b) || !is_cheaper_to_move(b, first, second) {
        b.inline_block(second, InsertPoint::End(first), &values);
        return Some(());
    }
    for (argument, value) in second.arguments(b).to_vec().into_iter().zip(values) {
        b.replace_uses(argument, value);
    }
    b.retain_arguments(second, |_| false);
    let mut arguments = first.arguments(b).to_vec();
    for argument in &mut arguments {
        let (ty, location) = (argument.ty(b), argument.location(b));
        *argument = b.add_argument(second, ty, location);
    }
    while let Some(&branch) = first.branches(b).last() {
        let position = branch.successors(b).iter().position(|&block| block == first).expect("it branches there");
        b.set_successor(branch, position, second);
    }
    b.insert_block_after(second, first);
    let start = InsertPoint::start(b, second);
    b.inline_block(first, start, &arguments);
    Some(())
}

/// Whether `first` has fewer ops, arguments and incoming edges than `second` has ops.
fn is_cheaper_to_move(ir: &Ir, first: Block, second: Block) -> bool {
    let mut rest = second.ops(ir).skip(first.branches(ir).len() + first.arguments(ir).len());
    first.ops(ir).all(|_| rest.next().is_some()) && rest.next().is_some()
}

/// The branch of a block that does nothing but pass control on to another.
fn forwarder(ir: &Ir, block: Block) -> Option<Br> {
    let branch = block.first(ir)?.cast::<Br>(ir).filter(|branch| branch.dest(ir) != block)?;
    let is_local = |argument: &Value| argument.users(ir).all(|user| user == *branch);
    (branch.attributes(ir).is_empty() && block.arguments(ir).iter().all(is_local)).then_some(branch)
}

/// Where an edge into a forwarding block ends up.
fn step_over(ir: &Ir, block: Block, values: &[Value]) -> Option<Edge> {
    let branch = forwarder(ir, block)?;
    let passed = |&value: &Value| match value.definition(ir) {
        Definition::Argument(owner, position) if owner == block => values[position],
        _ => value,
    };
    Some((branch.dest(ir), branch.dest_operands(ir).iter().map(passed).collect()))
}

/// Makes each block of the chain of forwarders from `start` lead straight to its end. A cycle becomes one block.
fn shorten_chain(ir: &mut Ir, start: Block) {
    let (mut chain, mut seen, mut end) = (Vec::new(), FxHashSet::default(), start);
    while let Some(branch) = forwarder(ir, end).filter(|_| seen.insert(end)) {
        chain.push(branch);
        end = branch.dest(ir);
    }
    for branch in chain.into_iter().rev() {
        if branch.dest(ir) != end
            && let Some((block, values)) = step_over(ir, branch.dest(ir), branch.dest_operands(ir))
        {
            ir.set_successor(branch, 0, block);
            ir.set_operands(branch, &values);
        }
    }
}

/// Moves the edges that enter forwarding blocks on to where those lead; `None` if there are none.
fn skip_forwarders<'a>(ir: &mut Ir, edges: impl IntoIterator<Item = &'a mut Edge>) -> Option<()> {
    let mut changed = false;
    for edge in edges {
        if forwarder(ir, edge.0).is_some() {
            shorten_chain(ir, edge.0);
            *edge = step_over(ir, edge.0, &edge.1).unwrap_or_else(|| edge.clone());
            changed = true;
        }
    }
    changed.then_some(())
}

pub(super) fn thread_jump(op: Br, b: &mut Builder) -> Option<()> {
    let dest = op.dest(b);
    forwarder(b, dest)?;
    shorten_chain(b, dest);
    // If `op` was part of that chain, it is done already.
    if let Some((block, values)) = step_over(b, op.dest(b), op.dest_operands(b)) {
        b.set_successor(op, 0, block);
        b.set_operands(op, &values);
    }
    Some(())
}

impl CondBr {
    /// The edge for true, and the edge for false.
    fn edges(self, ir: &Ir) -> [Edge; 2] {
        [(self.true_dest(ir), self.true_operands(ir).to_vec()), (self.false_dest(ir), self.false_operands(ir).to_vec())]
    }

    /// What the condition is, if it is a constant or the only way here tested it.
    fn known_condition(self, ir: &Ir) -> Option<bool> {
        let (condition, block) = (self.condition(ir), self.block(ir)?);
        condition.constant(ir).and_then(Attr::as_bool).or_else(|| {
            let earlier = only_branch_to(ir, block)?.cast::<Self>(ir)?;
            (earlier.condition(ir) == condition).then(|| earlier.true_dest(ir) == block)
        })
    }
}

pub(super) fn take_known_side(op: CondBr, b: &mut Builder) -> Option<()> {
    let is_dead_end = |block: Block| block.first(b).is_some_and(|first| first.is::<ub::Unreachable>(b));
    let only_way_on = || op.successors(b).iter().position(|&block| is_dead_end(block)).map(|dead| dead == 1);
    let condition = op.known_condition(b).or_else(only_way_on)?;
    let edges = op.edges(b);
    jump(*op, b, &edges[usize::from(!condition)]);
    Some(())
}

pub(super) fn thread_sides(op: CondBr, b: &mut Builder) -> Option<()> {
    op.successors(b).iter().find_map(|&block| forwarder(b, block))?;
    let mut edges = op.edges(b);
    skip_forwarders(b, &mut edges)?;
    for (position, (block, values)) in edges.iter().enumerate() {
        b.set_successor(op, position, *block);
        b.set_operand_group(op, position + 1, values);
    }
    Some(())
}

/// Two edges to one block become one, with a `select` for each value that differs.
pub(super) fn join_sides(op: CondBr, b: &mut Builder) -> Option<()> {
    let is_only_way = op.true_dest(b).branches(b).len() == 2;
    if op.true_dest(b) != op.false_dest(b) || !(is_only_way || op.true_operands(b) == op.false_operands(b)) {
        return None;
    }
    let ([(block, if_true), (_, if_false)], condition) = (op.edges(b), op.condition(b));
    let choose = |(yes, no)| if yes == no { yes } else { arith::Select::emit(b, condition, yes, no) };
    let values = if_true.into_iter().zip(if_false).map(choose).collect();
    jump(*op, b, &(block, values));
    Some(())
}

/// In a block that only one side leads to, the condition is a constant.
pub(super) fn propagate_condition(op: CondBr, b: &mut Builder) -> Option<()> {
    let (condition, mut changed) = (op.condition(b), false);
    condition.uses(b).nth(1)?;
    for (block, truth) in [(op.true_dest(b), true), (op.false_dest(b), false)] {
        if only_branch_to(b, block).is_none() {
            continue;
        }
        let users: Vec<Op> = block.ops(b).filter(|user| user.operands(b).contains(&condition)).collect();
        if users.is_empty() {
            continue;
        }
        let constant = b.constant_of(&arith::DIALECT, Attr::bool(truth), Type::i1())?;
        for user in users {
            let known = |&value: &Value| if value == condition { constant } else { value };
            let operands: Vec<_> = user.operands(b).iter().map(known).collect();
            b.set_operands(user, &operands);
        }
        changed = true;
    }
    changed.then_some(())
}

/// What the one switch that leads to `op` has found out about their common flag: its value, or values it has not.
fn known_flag(op: Switch, ir: &Ir) -> Option<Result<Attr, FxHashSet<Attr>>> {
    let block = op.block(ir)?;
    let earlier = only_branch_to(ir, block)?.cast::<Switch>(ir).filter(|earlier| earlier.flag(ir) == op.flag(ir))?;
    let values = earlier.case_values(ir)?;
    let values = values.as_dense()?;
    let case = earlier.case_destinations(ir).iter().position(|&destination| destination == block);
    Some(case.map(|case| values.get(case)).ok_or_else(|| values.iter().collect()))
}

/// Drops the cases that cannot match or that do what the default does, and skips forwarding blocks.
pub(super) fn simplify_switch(op: Switch, b: &mut Builder) -> Option<()> {
    let (flag, mut default, mut cases) = (op.flag(b), op.default_edge(b), op.cases(b));
    let constant = flag.constant(b).filter(|flag| flag.as_int().is_some());
    let mut impossible = match constant.map(Ok).or_else(|| known_flag(op, b)) {
        Some(Ok(value)) => {
            jump(*op, b, cases.iter().find(|case| case.0 == value).map_or(&default, |case| &case.1));
            return Some(());
        }
        Some(Err(excluded)) => excluded,
        None => FxHashSet::default(),
    };
    let count = cases.len();
    let threaded = skip_forwarders(b, cases.iter_mut().map(|case| &mut case.1).chain([&mut default]));
    cases.retain(|(value, edge)| impossible.insert(*value) && *edge != default);
    if cases.is_empty() {
        jump(*op, b, &default);
    } else if threaded.is_some() || cases.len() < count {
        Switch::with_cases(b, flag, &default, &cases);
        b.erase(op);
    } else {
        return None;
    }
    Some(())
}
