//! Putting a copy of a function's body in the place of one call.

use tahr_ir::interfaces::{Call, Inlinable, Memo, VerifyWithMemo};
use tahr_ir::{Block, Builder, InsertPoint, Ir, Location, LocationKind, Mapping, Op, Traits, Value};

/// Replaces `call` by the body of `callee`, or says why it has changed nothing.
pub(super) fn replace_call(ir: &mut Ir, call: Op, callee: Op, is_straight: bool) -> Result<(), &'static str> {
    let body = callee.regions(ir)[0];
    let (Some(interface), Some(inlinable)) = (call.interface::<Call>(ir), callee.interface::<Inlinable>(ir)) else {
        return Err("the call or the callee does not allow it");
    };
    let arguments = call.operands(ir)[(interface.arguments)(call, ir)].to_vec();
    let (Some(block), Some(region)) = (call.block(ir), call.parent_region(ir)) else {
        return Err("the call is detached");
    };
    // In a graph region or a block that cannot run, the result might else have to be replaced by itself.
    if arguments.iter().any(|argument| argument.op(ir) == Some(call)) {
        return Err("the call takes its own result");
    }
    let results = ir.types(call.results(ir));
    let mut returns = body.blocks(ir).filter_map(|block| return_of(ir, block));
    if ir.types(&arguments) != ir.types(body.arguments(ir)) || returns.any(|op| ir.types(op.operands(ir)) != results) {
        return Err("the call's types are not the callee's");
    }
    drop(returns);

    let mut mapping = Mapping::default();
    ir.clone_blocks(body, region, &mut mapping);
    let blocks: Vec<Block> = body.blocks(ir).map(|block| mapping.lookup_block(block)).collect();
    for (parameter, argument) in blocks[0].arguments(ir).to_vec().into_iter().zip(&arguments) {
        ir.replace_uses(parameter, *argument);
    }
    let copies: Vec<Op> = blocks.iter().flat_map(|block| block.ops(ir)).flat_map(|op| op.walk(ir)).collect();
    if !call.parent(ir).is_some_and(|parent| parent.has(ir, Traits::AffineScope)) && !are_valid_here(ir, &copies) {
        blocks.into_iter().for_each(|block| ir.erase_block(block));
        return Err("the callee's ops are not valid there, as where an index is no affine symbol");
    }
    add_call_site(ir, &copies, &blocks, call.location(ir));

    if let Some(end) = return_of(ir, blocks[0]).filter(|_| is_straight) {
        let values = end.operands(ir).to_vec();
        ir.erase(end);
        ir.inline_block(blocks[0], InsertPoint::Before(call), &arguments);
        ir.replace(call, &values);
        return Ok(());
    }
    let (rest, location) = (ir.split_block_before(call), call.location(ir));
    let values: Vec<Value> = results.iter().map(|&ty| ir.add_argument(rest, ty, location)).collect();
    ir.replace(call, &values);
    for &copy in &blocks {
        ir.insert_block_before(copy, rest);
        if let Some(end) = return_of(ir, copy) {
            let values = end.operands(ir).to_vec();
            (inlinable.branch)(&mut Builder::before(ir, end), rest, &values);
            ir.erase(end);
        }
    }
    ir.inline_block(blocks[0], InsertPoint::End(block), &arguments);
    Ok(())
}

fn return_of(ir: &Ir, block: Block) -> Option<Op> {
    block.last(ir).filter(|op| op.has(ir, Traits::ReturnLike))
}

/// What was defined at the top of a function no longer is, which some ops mind. Their own verifiers know best.
fn are_valid_here(ir: &Ir, copies: &[Op]) -> bool {
    let mut memo = Memo::default();
    let mut kept = copies.iter().filter(|op| !op.has(ir, Traits::ReturnLike));
    kept.all(|&op| op.interface::<VerifyWithMemo>(ir).is_none_or(|check| (check.0)(op, ir, &mut memo).is_ok()))
}

fn add_call_site(ir: &mut Ir, copies: &[Op], blocks: &[Block], caller: Location) {
    if caller == Location::unknown() {
        return;
    }
    let called = |location| Location::new(LocationKind::CallSite(location, caller));
    let nested = copies.iter().flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir));
    let arguments: Vec<Value> =
        nested.chain(blocks.iter().copied()).flat_map(|block| block.arguments(ir)).copied().collect();
    arguments.into_iter().for_each(|argument| ir.set_argument_location(argument, called(argument.location(ir))));
    copies.iter().for_each(|&op| ir.set_location(op, called(op.location(ir))));
}
