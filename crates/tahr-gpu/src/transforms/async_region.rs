//! Letting the host run ahead of the device until it does something that the device could tell.

use tahr_ir::{Attr, Block, Builder, Ir, Op, OpState, Result, Traits, Type, Value};
use tahr_rewrite::PassDef;

use crate::gpu::{self, Launch, Wait};

pub(crate) static PASS: PassDef =
    PassDef::new("gpu-async-region", "Chains the host's gpu ops by tokens, and waits before other effects", |job| {
        let regions = job.root.walk(job.ir).flat_map(|op| op.regions(job.ir));
        let blocks: Vec<Block> = regions.flat_map(|region| region.blocks(job.ir)).collect();
        blocks.into_iter().try_for_each(|block| chain(block, job.ir))
    })
    .on_functions();

fn chain(block: Block, ir: &mut Ir) -> Result {
    let mut pending: Option<Value> = None;
    for op in block.ops(ir).collect::<Vec<_>>() {
        let b = &mut Builder::before(ir, op);
        if op.is::<Launch>(b) {
            return Err(op.error(b, "must be outlined first, by --gpu-kernel-outlining"));
        } else if op.is::<Wait>(b) {
            pending.into_iter().for_each(|token| wait_for(op, token, b));
            pending = gpu::async_token(op, b);
        } else if gpu::takes_tokens(op, b) && !has_own_stream(op, b) {
            let token = pending.unwrap_or_else(|| Wait::build(b, Some(gpu::token_type()), &[]).result(b));
            wait_for(op, token, b);
            pending = Some(gpu::async_token(op, b).unwrap_or_else(|| make_async(op, b)));
        } else if let Some(token) = pending.take_if(|_| op.has(b, Traits::Terminator) || !op.has_no_effects(b)) {
            Wait::build(b, None, &[token]);
        }
    }
    Ok(())
}

fn has_own_stream(op: Op, ir: &Ir) -> bool {
    op.cast::<gpu::LaunchFunc>(ir).is_some_and(|launch| launch.async_object(ir).is_some())
}

fn wait_for(op: Op, token: Value, ir: &mut Ir) {
    let others = op.operand_group(ir, 0);
    if !others.contains(&token) {
        let all = [&[token], others].concat();
        ir.set_operand_group(op, 0, &all);
    }
}

/// Replaces `op` by one that also gives a token.
fn make_async(op: Op, b: &mut Builder) -> Value {
    let (mut state, count) = (OpState::like(b, op), op.results(b).len());
    state.result_types.push(gpu::token_type());
    if state.attr("resultSegmentSizes").is_some() {
        state.set_attr("resultSegmentSizes", Attr::dense_array(Type::i32(), [count as i64, 1]));
    }
    let results = b.build(state).results(b).to_vec();
    b.replace(op, &results[..count]);
    results[count]
}
