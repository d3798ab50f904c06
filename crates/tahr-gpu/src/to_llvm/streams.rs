//! Turning tokens into streams.
//!
//! An op goes into the stream of its first token, and that stream is its own token. Events make it wait for all that
//! is in the streams of the others. A `gpu.wait async`, and any other asynchronous op that waits for nothing, starts a
//! stream, which is destroyed after the last use of its tokens. Where that place is not plain to see, because a token
//! leaves its block or is handed to another kind of op, the chain goes into one stream that the whole module shares.

use tahr_dialects::llvm;
use tahr_ir::{Builder, InsertPoint, Ir, Op, Result, Traits, Type, Value};

use super::runtime::Runtime;
use crate::gpu::{self, Wait};

fn starts_stream(op: Op, ir: &Ir) -> bool {
    gpu::async_token(op, ir).is_some() && (op.is::<Wait>(ir) || op.operand_group(ir, 0).is_empty())
}

/// The op of the block of `first` after which no token of the stream that it starts is used.
fn last_user(first: Op, ir: &Ir) -> Option<Op> {
    let (mut last, mut tokens) = (first, Vec::from_iter(gpu::async_token(first, ir)));
    while let Some(token) = tokens.pop() {
        for usage in token.uses(ir) {
            let user = usage.user;
            gpu::takes_tokens(user, ir).then_some(())?;
            (usage.position < user.operand_group(ir, 0).len()).then_some(())?;
            // An op that nobody knows might run its region later.
            let mut around =
                std::iter::once(user).chain(user.ancestors(ir)).take_while(|op| op.def(ir).is_registered());
            let outer =
                around.find(|op| op.block(ir) == first.block(ir)).filter(|op| !op.has(ir, Traits::Terminator))?;
            last = if last.is_before(ir, outer) { outer } else { last };
            tokens.extend(gpu::async_token(user, ir).filter(|_| usage.position == 0 && !starts_stream(user, ir)));
        }
    }
    Some(last)
}

fn without_tokens(ty: Type) -> Type {
    let all = |types: &[Type]| types.iter().map(|&ty| without_tokens(ty)).collect::<Vec<_>>();
    match ty.as_function() {
        Some(function) => tahr_ir::with_stack(|| Type::function(&all(&function.inputs), &all(&function.results))),
        None if ty == gpu::token_type() => llvm::ptr_type(),
        None => ty,
    }
}

/// Gives each asynchronous op among `ops` a stream as its first token, and every token the type of a stream.
pub(super) fn assign(ops: &[Op], ir: &mut Ir, runtime: &mut Runtime) -> Result {
    let starts: Vec<_> = ops.iter().filter(|&&op| starts_stream(op, ir)).map(|&op| (op, last_user(op, ir))).collect();
    for (first, last) in starts {
        let b = &mut Builder::before(ir, first);
        let stream = match last {
            Some(last) => {
                let (stream, after) = (create(b, runtime)?, InsertPoint::after(b, last));
                runtime.call(&mut b.at(after), "mgpuStreamDestroy", &[stream])?;
                stream
            }
            None => runtime.once(b, "gpu.shared_stream", None, |runtime, b| create(b, runtime))?,
        };
        let tokens = [&[stream], first.operand_group(b, 0)].concat();
        b.set_operand_group(first, 0, &tokens);
    }
    for &op in ops.iter().filter(|op| !op.is::<gpu::Module>(ir)).collect::<Vec<_>>() {
        let arguments =
            op.regions(ir).iter().flat_map(|region| region.blocks(ir)).flat_map(|block| block.arguments(ir));
        let changes = op.results(ir).iter().chain(arguments).map(|&value| (value, without_tokens(value.ty(ir))));
        for (value, ty) in changes.filter(|&(value, ty)| value.ty(ir) != ty).collect::<Vec<_>>() {
            ir.set_type(value, ty);
        }
        let signature = op.attr(ir, "function_type").and_then(|ty| ty.as_type());
        if let Some(ty) = signature.filter(|_| op.has(ir, Traits::FunctionLike)) {
            ir.set_attr(op, "function_type", Some(without_tokens(ty).into()));
        }
    }
    Ok(())
}

fn create(b: &mut Builder, runtime: &mut Runtime) -> Result<Value> {
    runtime.ask(b, "mgpuStreamCreate", &[])
}

/// Runs what `work` puts into a new stream, to its end.
pub(super) fn run_alone(
    b: &mut Builder,
    runtime: &mut Runtime,
    work: impl FnOnce(&mut Builder, &mut Runtime, Value) -> Result,
) -> Result {
    let stream = create(b, runtime)?;
    work(b, runtime, stream)?;
    runtime.call(b, "mgpuStreamSynchronize", &[stream])?;
    runtime.call(b, "mgpuStreamDestroy", &[stream])
}

/// The stream that `op` goes into, once that waits for its other tokens; `None` if it has no tokens.
pub(super) fn join(op: Op, b: &mut Builder, runtime: &mut Runtime) -> Result<Option<Value>> {
    let streams = op.operand_group(b, 0).to_vec();
    let Some(&own) = streams.first() else { return Ok(None) };
    for other in streams.into_iter().filter(|&other| other != own) {
        let event = runtime.ask(b, "mgpuEventCreate", &[])?;
        runtime.call(b, "mgpuEventRecord", &[event, other])?;
        runtime.call(b, "mgpuStreamWaitEvent", &[own, event])?;
        runtime.call(b, "mgpuEventDestroy", &[event])?;
    }
    Ok(Some(own))
}

/// Replaces `op`, whose work is in `stream` and whose results are `results` and maybe a token.
/// With no token, the host waits.
pub(super) fn finish(
    op: Op,
    b: &mut Builder,
    runtime: &mut Runtime,
    stream: Option<Value>,
    results: &[Value],
) -> Result {
    let token = stream.filter(|_| op.results(b).len() > results.len());
    if let (Some(stream), None) = (stream, token) {
        runtime.call(b, "mgpuStreamSynchronize", &[stream])?;
    }
    b.replace(op, &[results, token.as_slice()].concat());
    Ok(())
}

/// Replaces `op`, which gives at most a token, by what `work` puts into its stream.
pub(super) fn replace(
    op: Op,
    b: &mut Builder,
    runtime: &mut Runtime,
    work: impl FnOnce(&mut Builder, &mut Runtime, Value) -> Result,
) -> Result {
    let stream = join(op, b, runtime)?;
    match stream {
        Some(stream) => work(b, runtime, stream)?,
        None => run_alone(b, runtime, work)?,
    }
    finish(op, b, runtime, stream, &[])
}

pub(super) fn wait(op: Wait, b: &mut Builder, runtime: &mut Runtime) -> Result {
    if op.async_token(b).is_some() {
        return replace(*op, b, runtime, |_, _, _| Ok(()));
    }
    let mut streams = op.operands(b).to_vec();
    streams.dedup();
    streams.into_iter().try_for_each(|stream| runtime.call(b, "mgpuStreamSynchronize", &[stream]))?;
    b.erase(op);
    Ok(())
}
