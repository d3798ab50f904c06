//! From `mg` ops on tensors to affine loops on memrefs.
//!
//! Each block is read into a [`graph`], in which [`fusion`] decides which values get memory and cuts out a [`kernel`] for
//! each. A short block gets its kernels as loop nests in place. In a long one, each distinct kernel becomes a function,
//! and a long run of steps with static shapes becomes a [`table`] of numbers. The IR that later passes see then grows
//! with the number of distinct kernels, and not with the length of the program.

mod arena;
mod emit;
mod fusion;
mod graph;
mod kernel;
mod nest;
mod read;
mod symbols;
mod table;

use rustc_hash::FxHashMap;
pub(crate) use symbols::Symbols;
use tahr_dialects::func;
use tahr_ir::{Attr, Block, Ir, Op, Result, Type, Value};
use tahr_rewrite::{Job, OptionDef, PassDef};

use crate::DIALECT;
use crate::dialect::is_tensor;

/// Turns `mg` ops into loops, and tensors of `f64` into memrefs. A function borrows its arguments, and its results are
/// its caller's to free.
pub static CONVERT_TO_AFFINE: PassDef =
    PassDef::new("convert-mg-to-affine", "Converts the mg dialect to affine loops on memrefs", run)
        .on_module()
        .options(&[OptionDef::integer(
            "short-block",
            "32",
            "The most steps that are written out in place, and not shared",
        )]);

fn is_mg(ir: &Ir, op: Op) -> bool {
    std::ptr::eq(op.def(ir).dialect, &DIALECT)
}

fn buffer_type(ty: Type) -> Type {
    ty.shape().filter(|_| is_tensor(ty)).map_or(ty, |shape| Type::memref(shape, Type::f64()))
}

fn has_tensors(ir: &Ir, block: Block) -> bool {
    let any = |values: &[Value]| values.iter().any(|value| is_tensor(value.ty(ir)));
    any(block.arguments(ir)) || block.ops(ir).any(|op| any(op.results(ir)) || any(op.operands(ir)))
}

fn run(job: &mut Job) -> Result {
    let short = usize::try_from(job.integer("short-block")).unwrap_or(0);
    let (ir, module) = (&mut *job.ir, job.root);
    let functions: Vec<func::Func> =
        module.regions(ir).iter().flat_map(|body| body.ops(ir)).filter_map(|op| op.cast(ir)).collect();
    let uses_mg = module.walk(ir).any(|op| is_mg(ir, op));
    if !uses_mg && !functions.iter().any(|op| op.function_type(ir).inputs.iter().any(|&ty| is_tensor(ty))) {
        return Ok(());
    }
    let regions = functions.iter().flat_map(|function| function.walk(ir)).flat_map(|op| op.regions(ir));
    let blocks: Vec<_> = regions.flat_map(|region| region.blocks(ir)).filter(|&block| has_tensors(ir, block)).collect();

    // All are read before any is changed, since reading a block looks into the functions that it calls.
    let mut callees = read::Callees::new(ir, module);
    let graphs = match blocks.iter().map(|&block| read::read(ir, block, &mut callees, short)).collect() {
        Ok::<Vec<_>, _>(graphs) => graphs,
        Err(_) if !uses_mg => return Ok(()),
        Err(error) => return Err(error),
    };
    retype(ir, &functions, &blocks);
    let (mut symbols, mut replacements) = (Symbols::new(ir, module), Vec::new());
    for graph in &graphs {
        replacements.extend(emit::emit(ir, &mut symbols, graph, short)?);
    }
    let replaced: FxHashMap<Value, Value> = replacements.iter().copied().collect();
    for (old, new) in replacements {
        let ends = std::iter::successors(Some(new), |value| replaced.get(value).copied());
        ir.replace_uses(old, ends.take(replaced.len() + 1).last().unwrap_or(new));
    }
    graphs.iter().flat_map(|graph| graph.absorbed.iter().rev()).for_each(|&op| ir.erase(op));
    Ok(())
}

/// Makes every tensor a memref where it stands, so that blocks can be written in any order.
fn retype(ir: &mut Ir, functions: &[func::Func], blocks: &[Block]) {
    let mut converted = FxHashMap::default();
    let mut convert = |ty: Type| *converted.entry(ty).or_insert_with(|| buffer_type(ty));
    for &function in functions {
        let signature = function.function_type(ir);
        let [inputs, results] = [&signature.inputs, &signature.results]
            .map(|types| types.iter().map(|&ty| convert(ty)).collect::<Vec<_>>());
        ir.set_attr(function, "function_type", Some(Attr::from(Type::function(&inputs, &results))));
    }
    for &block in blocks {
        let values = block.arguments(ir).iter().chain(block.ops(ir).flat_map(|op| op.results(ir)));
        for value in values.copied().collect::<Vec<_>>() {
            ir.set_type(value, convert(value.ty(ir)));
        }
    }
}
