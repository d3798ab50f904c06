//! Cutting ops, and their regions, operands and results.

use rustc_hash::FxHashSet;
use tahr_ir::{Arity, Attr, Block, Context, InsertPoint, Ir, Module, Op, Region, Traits, Value};

use crate::search::{Cut, last_to_first};
use crate::values::{self, StandIn, any_at, is_spare_operand, release, remove_operand};

/// Functions, globals and the like that nothing else names.
pub(crate) fn drop_symbols(module: &Module) -> Vec<Cut> {
    let (ir, mut named) = (&module.ir, FxHashSet::default());
    for op in module.root.walk(ir) {
        for path in op.symbol_references(ir).into_iter().filter_map(|reference| reference.as_symbol()) {
            let is_inside = |name: &str| op.ancestors(ir).any(|outer| outer.symbol_name(ir) == Some(name));
            named.extend(path.iter().copied().filter(|name| !is_inside(name)));
        }
    }
    let is_free = |op: &Op| op.symbol_name(ir).is_some_and(|name| !named.contains(name)) && op.is_unused(ir);
    let erase = |op| {
        Cut::new(op, move |_, ir| {
            ir.erase(op);
            Some(())
        })
    };
    last_to_first(module).filter(is_free).map(erase).collect()
}

/// Any other op, with `stand_in` for each result that is used.
pub(crate) fn drop_ops(module: &Module, stand_in: StandIn) -> Vec<Cut> {
    let ir = &module.ir;
    let apply = move |op: Op, context: &Context, ir: &mut Ir| {
        let used: Vec<Value> = op.results(ir).iter().copied().filter(|result| !result.is_unused(ir)).collect();
        if op.has(ir, Traits::ConstantLike) && !used.is_empty() && !matches!(stand_in, StandIn::Earlier) {
            return None;
        }
        let others: Option<Vec<_>> = ir.types(&used).into_iter().map(|ty| stand_in.at(context, ir, op, ty)).collect();
        used.into_iter().zip(others?).for_each(|(old, new)| ir.replace_uses(old, new));
        ir.erase(op);
        Some(())
    };
    let may_go = |op: &Op| !op.has(ir, Traits::Terminator) && op.successors(ir).is_empty();
    let ops = last_to_first(module).filter(|op| may_go(op) && op.symbol_name(ir).is_none());
    ops.map(|op| Cut::new(op, move |context, ir| apply(op, context, ir))).collect()
}

fn regions(module: &Module) -> impl Iterator<Item = (Op, Region)> {
    let ir = &module.ir;
    last_to_first(module).flat_map(move |op| op.regions(ir).iter().map(move |&region| (op, region)))
}

/// All blocks of a region, such as an `else`. A function becomes a declaration.
pub(crate) fn empty_regions(module: &Module) -> Vec<Cut> {
    let apply = |op: Op, region: Region, ir: &mut Ir| {
        region.entry(ir)?;
        while let Some(block) = region.last(ir) {
            ir.erase_block(block);
        }
        if op.has(ir, Traits::FunctionLike) {
            ir.set_attr(op, "sym_visibility", Some(Attr::string("private")));
        }
        Some(())
    };
    regions(module).map(|(op, region)| Cut::new(op, move |_, ir| apply(op, region, ir))).collect()
}

/// An op in favour of the body of one of its regions.
pub(crate) fn hoist_regions(module: &Module) -> Vec<Cut> {
    let regions = regions(module).filter(|(op, _)| !op.has(&module.ir, Traits::FunctionLike));
    regions.map(|(op, region)| Cut::new(op, move |context, ir| hoist(context, ir, op, region))).collect()
}

fn hoist(context: &Context, ir: &mut Ir, op: Op, region: Region) -> Option<()> {
    let block = region.single_block(ir).filter(|_| !op.has(ir, Traits::Terminator))?;
    let terminator = block.terminator(ir).filter(|_| !op.has(ir, Traits::NoTerminator));
    // Values are handed on at the end of a list, after such things as bounds and counters.
    let mut fill = |wanted: fn(Op, Block, &Ir) -> &[Value], giver: Option<Op>| {
        let (types, given) = (ir.types(wanted(op, block, ir)), giver.map_or(Vec::new(), |op| op.operands(ir).to_vec()));
        let mut pick = |position: usize| {
            let handed = (given.len() + position).checked_sub(types.len()).map(|position| given[position]);
            handed.filter(|value| value.ty(ir) == types[position]).or_else(|| any_at(context, ir, op, types[position]))
        };
        (0..types.len()).map(&mut pick).collect::<Option<Vec<_>>>()
    };
    let arguments = fill(|_, block, ir| block.arguments(ir), Some(op))?;
    let results = fill(|op, _, ir| op.results(ir), terminator)?;
    op.results(ir).to_vec().into_iter().zip(results).for_each(|(old, new)| ir.replace_uses(old, new));
    terminator.into_iter().for_each(|terminator| ir.erase(terminator));
    ir.inline_block(block, InsertPoint::Before(op), &arguments);
    ir.erase(op);
    Some(())
}

/// One result, with what its regions yield for it. If it `is_carried`, also its first value and its block arguments.
pub(crate) fn drop_results(module: &Module, is_carried: bool) -> Vec<Cut> {
    let ir = &module.ir;
    let may_vary =
        |op: &Op| op.results(ir).len() > op.def(ir).results.iter().filter(|part| part.arity == Arity::One).count();
    let cuts = |op: Op| {
        let cut = move |from_end| Cut::new(op, move |context, ir| drop_result(context, ir, op, from_end, is_carried));
        (1..=op.results(ir).len()).map(cut)
    };
    last_to_first(module).filter(may_vary).flat_map(cuts).collect()
}

fn drop_result(context: &Context, ir: &mut Ir, op: Op, from_end: usize, is_carried: bool) -> Option<()> {
    let position = op.results(ir).len().checked_sub(from_end)?;
    let blocks = || op.regions(ir).iter().flat_map(|region| region.blocks(ir));
    let exits = blocks().filter(|block| block.successors(ir).is_empty()).filter_map(|block| block.terminator(ir));
    let mut operands = Vec::new();
    for giver in exits.chain(is_carried.then_some(op)) {
        let position = giver.operands(ir).len().checked_sub(from_end)?;
        operands.push(is_spare_operand(ir, giver, position).then_some((giver, position))?);
    }
    let mut arguments = Vec::new();
    for block in blocks().filter(|block| is_carried && block.is_entry(ir)) {
        arguments.push((block, block.arguments(ir).len().checked_sub(from_end)?));
    }
    let result = op.results(ir)[position];
    if let Some(&(_, position)) = operands.last().filter(|_| is_carried) {
        let first = op.operand(ir, position);
        let carried: Vec<_> = arguments.iter().map(|&(block, position)| block.arguments(ir)[position]).collect();
        if carried.iter().chain([&result]).any(|value| value.ty(ir) != first.ty(ir)) {
            return None;
        }
        carried.into_iter().chain([result]).for_each(|value| ir.replace_uses(value, first));
    }
    release(context, ir, result, op)?;
    operands.into_iter().for_each(|(giver, position)| _ = remove_operand(ir, giver, position));
    arguments.into_iter().for_each(|(block, gone)| ir.retain_arguments(block, |position| position != gone));
    values::remove_result(ir, op, position);
    Some(())
}

/// An operand that is optional or one of a list.
pub(crate) fn drop_operands(module: &Module) -> Vec<Cut> {
    let ir = &module.ir;
    let cuts = |op: Op| {
        let spare = (0..op.operands(ir).len()).rev().filter(move |&position| is_spare_operand(ir, op, position));
        spare.map(move |position| Cut::new(op, move |_, ir| remove_operand(ir, op, position)))
    };
    // The lists of an op that keeps them equally long cannot be told apart once one is shorter.
    last_to_first(module).filter(|op| !op.has(ir, Traits::SameVariadicOperandSize)).flat_map(cuts).collect()
}
