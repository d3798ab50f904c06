//! Cutting branches and blocks.

use tahr_ir::interfaces::{Branch, Inlinable};
use tahr_ir::{Builder, Context, InsertPoint, Ir, Module, Op, OpState};

use crate::search::{Cut, last_to_first};
use crate::values::{any_at, release};

fn branches(module: &Module) -> impl Iterator<Item = Op> {
    last_to_first(module).filter(|op| !op.successors(&module.ir).is_empty())
}

/// All ways out of a branch but one.
pub(crate) fn choose_successors(module: &Module) -> Vec<Cut> {
    let apply = |op: Op, position: usize, ir: &mut Ir| {
        let jump = op.ancestors(ir).find_map(|outer| outer.interface::<Inlinable>(ir))?.branch;
        let (region, target) = (op.parent_region(ir)?, op.successors(ir)[position]);
        let passed = op.successor_operands(ir, position).filter(|_| op.is_unused(ir))?.to_vec();
        jump(&mut Builder::before(ir, op), target, &passed);
        ir.erase(op);
        ir.erase_unreachable_blocks(region);
        Some(())
    };
    let ways = |op: Op| (0..op.successors(&module.ir).len()).map(move |position| (op, position));
    let forks = branches(module).filter(|op| op.successors(&module.ir).len() > 1);
    forks.flat_map(ways).map(|(op, position)| Cut::new(op, move |_, ir| apply(op, position, ir))).collect()
}

/// A branch in favour of what ends its region, such as a return.
pub(crate) fn leave_early(module: &Module) -> Vec<Cut> {
    let apply = |op: Op, context: &Context, ir: &mut Ir| {
        let region = op.parent_region(ir).filter(|_| op.is_unused(ir))?;
        let mut terminators = region.blocks(ir).filter_map(|block| block.terminator(ir));
        let exit = terminators.find(|exit| exit.successors(ir).is_empty() && exit.regions(ir).is_empty())?;
        drop(terminators);
        let mut state = OpState::like(ir, exit);
        let types = ir.types(&state.operands);
        state.operands = types.into_iter().map(|ty| any_at(context, ir, op, ty)).collect::<Option<_>>()?;
        Builder::before(ir, op).build(state);
        ir.erase(op);
        ir.erase_unreachable_blocks(region);
        Some(())
    };
    branches(module).map(|op| Cut::new(op, move |context, ir| apply(op, context, ir))).collect()
}

/// A jump to a block that nothing else leads to, and blocks that nothing leads to.
pub(crate) fn merge(module: &Module) -> Vec<Cut> {
    let apply = |op: Op, ir: &mut Ir| {
        let (block, &[target]) = (op.block(ir)?, op.successors(ir)) else { return None };
        let is_only_way = target != block && target.branches(ir).len() == 1 && op.is_unused(ir);
        let passed = op.successor_operands(ir, 0).filter(|passed| passed.len() == target.arguments(ir).len());
        let passed = passed.filter(|_| is_only_way)?.to_vec();
        ir.erase(op);
        ir.inline_block(target, InsertPoint::End(block), &passed);
        Some(())
    };
    let prune = |op: Op, ir: &mut Ir| {
        op.regions(ir).to_vec().into_iter().for_each(|region| _ = ir.erase_unreachable_blocks(region));
        Some(())
    };
    let has_blocks = |op: &Op| op.regions(&module.ir).iter().any(|region| region.blocks(&module.ir).nth(1).is_some());
    let pruning = last_to_first(module).filter(has_blocks).map(|op| Cut::new(op, move |_, ir| prune(op, ir)));
    pruning.chain(branches(module).map(|op| Cut::new(op, move |_, ir| apply(op, ir)))).collect()
}

/// An argument of a block that is branched to, with what the branches pass for it.
pub(crate) fn drop_arguments(module: &Module) -> Vec<Cut> {
    let ir = &module.ir;
    let cuts = |last: Op| {
        let count = last.block(ir).filter(|block| !block.is_entry(ir)).map_or(0, |block| block.arguments(ir).len());
        (0..count)
            .rev()
            .map(move |position| Cut::new(last, move |context, ir| drop_argument(context, ir, last, position)))
    };
    last_to_first(module).filter(|op| op.next(ir).is_none()).flat_map(cuts).collect()
}

fn drop_argument(context: &Context, ir: &mut Ir, last: Op, position: usize) -> Option<()> {
    let block = last.block(ir)?;
    let (argument, first, mut branches) =
        (*block.arguments(ir).get(position)?, block.first(ir)?, block.branches(ir).to_vec());
    branches.sort_unstable_by_key(|op| op.index());
    branches.dedup();
    let setters: Option<Vec<_>> = branches.iter().map(|op| Some(op.interface::<Branch>(ir)?.set_operands)).collect();
    let setters = setters?;
    release(context, ir, argument, first)?;
    for (op, set_operands) in branches.into_iter().zip(setters) {
        let mut passed: Vec<_> = op.all_successor_operands(ir).into_iter().map(<[_]>::to_vec).collect();
        for (values, &target) in passed.iter_mut().zip(op.successors(ir)) {
            if target == block && position < values.len() {
                values.remove(position);
            }
        }
        set_operands(op, ir, &passed);
    }
    ir.retain_arguments(block, |other| other != position);
    Some(())
}
