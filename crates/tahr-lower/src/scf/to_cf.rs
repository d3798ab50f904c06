//! `--convert-scf-to-cf`.
//!
//! Each op splits its block, and its regions' blocks go in between the halves. Splitting costs the ops moved, and
//! inlining the blocks moved. So ops are taken outermost first, while their regions still have few blocks, and last
//! first, so that no op is moved twice.

use tahr_dialects::arith::{AddI, IndexCast};
use tahr_dialects::cf::{Br, CondBr, Switch};
use tahr_dialects::scf::{self, ExecuteRegion, For, Forall, If, IndexSwitch, Parallel, While, Yield};
use tahr_dialects::{affine, memref};
use tahr_ir::{Attr, Block, Builder, Ir, Op, Region, Result, Traits, Type};
use tahr_rewrite::{Job, Values};

use super::loops::{forall_to_nest, goes_on, parallel_to_nest, terminator};

pub(super) fn run(job: &mut Job) -> Result {
    let ir = &mut *job.ir;
    let is_structured =
        |op: &Op| *op != job.root && std::ptr::eq(op.def(ir).dialect, &scf::DIALECT) && !op.has(ir, Traits::Terminator);
    for op in job.root.walk_post_order(ir).filter(is_structured).collect::<Vec<_>>().into_iter().rev() {
        if !op.is_erased(ir) && has_room(op, ir)? {
            lower(&mut Builder::before(ir, op), op)?;
        }
    }
    Ok(())
}

/// Whether the region around `op` may have several blocks. The single block of a `memref` op dissolves when that is
/// lowered, so what is in it waits for a later run of this pass; any other is an error.
fn has_room(op: Op, ir: &Ir) -> Result<bool> {
    let is_single = |parent: &Op| {
        parent.def(ir).terminator.is_some()
            || parent.has(ir, Traits::SingleBlock)
            || parent.has(ir, Traits::GraphRegions)
    };
    let Some(parent) = op.parent(ir).filter(is_single) else { return Ok(true) };
    let dialect = parent.def(ir).dialect;
    if std::ptr::eq(dialect, &memref::DIALECT) || std::ptr::eq(dialect, &scf::DIALECT) {
        return Ok(false);
    }
    let hint = if std::ptr::eq(dialect, &affine::DIALECT) { "; run --lower-affine first" } else { "" };
    Err(op.error(ir, format_args!("cannot become branches in '{}', which takes one block{hint}", parent.name(ir))))
}

fn lower(b: &mut Builder, op: Op) -> Result {
    let lower_nest = |b: &mut Builder, nest: Vec<For>| nest.into_iter().for_each(|level| lower_for(b, level));
    if let Some(op) = op.cast::<For>(b) {
        lower_for(b, op);
    } else if let Some(op) = op.cast::<If>(b) {
        lower_if(b, op);
    } else if let Some(op) = op.cast::<While>(b) {
        lower_while(b, op);
    } else if let Some(op) = op.cast::<ExecuteRegion>(b) {
        lower_execute_region(b, op);
    } else if let Some(op) = op.cast::<IndexSwitch>(b) {
        lower_switch(b, op);
    } else if let Some(op) = op.cast::<Parallel>(b) {
        let nest = parallel_to_nest(b, op);
        lower_nest(b, nest);
    } else if let Some(op) = op.cast::<Forall>(b) {
        let nest = forall_to_nest(b, op)?;
        lower_nest(b, nest);
    }
    Ok(())
}

/// Splits the block before `op`, and gives both halves.
fn split(ir: &mut Ir, op: Op) -> (Block, Block) {
    (op.block(ir).expect("an op that is lowered is in a block"), ir.split_block_before(op))
}

/// A new block just before `next`, with an argument for each result of `op`.
fn block_for_results(b: &mut Builder, op: Op, next: Block) -> Block {
    let block = b.create_block();
    b.insert_block_before(block, next);
    add_result_arguments(b, op, block);
    block
}

fn add_result_arguments(b: &mut Builder, op: Op, block: Block) {
    for position in 0..op.results(b).len() {
        let (ty, location) = (op.results(b)[position].ty(b), b.location);
        b.add_argument(block, ty, location);
    }
}

fn replace_by_arguments(ir: &mut Ir, op: Op, block: Block, skipped: usize) {
    let arguments = Values::from(&block.arguments(ir)[skipped..]);
    ir.replace(op, &arguments);
}

/// Moves the blocks of `region` to just before `target`, makes each `scf.yield` go there, and gives the first block.
/// That is `target` itself if there is none.
fn inline_towards(b: &mut Builder, region: Region, target: Block) -> Block {
    let entry = region.entry(b).unwrap_or(target);
    while let Some(block) = region.entry(b) {
        b.insert_block_before(block, target);
        if let Some(end) = terminator(block, b).cast::<Yield>(b) {
            let values = Values::from(end.values(b));
            b.erase(end);
            Br::build(&mut b.at_end(block), &values, target);
        }
    }
    entry
}

/// Hints to LLVM, such as `llvm.loop_annotation`, belong on the branch that repeats a loop.
fn keep_hints(ir: &mut Ir, from: Op, back_edge: Op) {
    for &(name, value) in from.attributes(ir).iter().filter(|entry| entry.0.starts_with("llvm.")) {
        ir.set_attr(back_edge, name, Some(value));
    }
}

fn lower_for(b: &mut Builder, op: For) {
    let (body, end) = (op.body(b), op.terminator(b));
    let (head, exit) = split(b, *op);
    // The block that has the loop's arguments becomes the test, and its ops move on.
    b.insert_block_before(body, exit);
    let (test, first) = (body, body.first(b).unwrap_or(end));
    let (body, counter, step) = (b.split_block_before(first), test.arguments(b)[0], op.step(b));

    let mut values = Values::from(op.init_args(b));
    values.insert(0, op.lower_bound(b));
    Br::build(&mut b.at_end(head), &values, test);

    let condition = goes_on(&mut b.at_end(test), op, counter);
    CondBr::build(&mut b.at_end(test), condition, &[], &[], body, exit);

    values[1..].copy_from_slice(end.operands(b));
    b.erase(end);
    values[0] = AddI::emit(&mut b.at_end(body), counter, step);
    let back_edge = Br::build(&mut b.at_end(body), &values, test);
    keep_hints(b, *op, *back_edge);
    replace_by_arguments(b, *op, test, 1);
}

fn lower_if(b: &mut Builder, op: If) {
    let (head, exit) = split(b, *op);
    let join = if op.results(b).is_empty() { exit } else { block_for_results(b, *op, exit) };
    if join != exit {
        Br::build(&mut b.at_end(join), &[], exit);
    }
    let (then, otherwise) = (inline_towards(b, op.then_region(b), join), inline_towards(b, op.else_region(b), join));
    let condition = op.condition(b);
    CondBr::build(&mut b.at_end(head), condition, &[], &[], then, otherwise);
    replace_by_arguments(b, *op, join, 0);
}

fn lower_while(b: &mut Builder, op: While) {
    let (before, after, test) = (op.before_block(b), op.after_block(b), op.condition(b));
    let (condition, forwarded, end) = (test.condition(b), Values::from(test.args(b)), terminator(after, b));
    let (inits, yielded) = (Values::from(op.inits(b)), Values::from(op.yielded(b)));
    let only_forwards = after.first(b) == Some(end) && after.arguments(b) == &yielded[..];
    let (head, exit) = split(b, *op);
    Br::build(&mut b.at_end(head), &inits, before);
    b.insert_block_before(before, exit);
    b.erase(test);
    let again = if only_forwards { before } else { after };
    let mut back_edge = *CondBr::build(&mut b.at_end(before), condition, &forwarded, &[], again, exit);
    if !only_forwards {
        b.insert_block_before(after, exit);
        b.erase(end);
        back_edge = *Br::build(&mut b.at_end(after), &yielded, before);
    }
    keep_hints(b, *op, back_edge);
    b.replace(op, &forwarded);
}

fn lower_execute_region(b: &mut Builder, op: ExecuteRegion) {
    let (head, exit) = split(b, *op);
    add_result_arguments(b, *op, exit);
    let entry = inline_towards(b, op.region(b), exit);
    Br::build(&mut b.at_end(head), &[], entry);
    replace_by_arguments(b, *op, exit, 0);
}

fn lower_switch(b: &mut Builder, op: IndexSwitch) {
    let (head, exit) = split(b, *op);
    add_result_arguments(b, *op, exit);
    let (numbers, regions) = (op.cases(b), op.case_regions(b).to_vec());
    let case = |(&case, region)| (Attr::integer(Type::i64(), case), (inline_towards(b, region, exit), Vec::new()));
    let cases: Vec<_> = numbers.iter().zip(regions).map(case).collect();
    let (default, index) = (inline_towards(b, op.default_region(b), exit), op.arg(b));
    // All 64 bits count: a narrower flag would take 2^32 for case 0.
    let flag = IndexCast::emit(&mut b.at_end(head), Type::i64(), index);
    Switch::with_cases(&mut b.at_end(head), flag, &(default, Vec::new()), &cases);
    replace_by_arguments(b, *op, exit, 0);
}
