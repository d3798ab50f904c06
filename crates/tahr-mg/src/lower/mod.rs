//! From `mg` ops on tensors to affine loops on memrefs.
//!
//! Each block is read into a [`graph`], in which [`fusion`] decides which values get memory and cuts out a [`kernel`] for
//! each. A short block gets its kernels as loop nests in place. In a long one, each distinct kernel becomes a function,
//! and a long run of steps with static shapes becomes a [`table`] of numbers. The IR that later passes see then grows
//! with the number of distinct kernels, and not with the length of the program. A large function that is
//! called many times becomes a [`routine`], which is one step of its callers.

mod arena;
mod checks;
mod emit;
mod fusion;
mod graph;
mod kernel;
mod nest;
mod read;
mod routine;
mod symbols;
mod table;

use graph::{Graph, Routine};
use nest::Style;
use read::Callees;
use rustc_hash::{FxHashMap, FxHashSet};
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
        .options(&[
            OptionDef::integer("short-block", "32", "The most steps that are written out in place, and not shared"),
            OptionDef::choice("reductions", &["plain", "innermost"], "The loops of products and reductions"),
            OptionDef::flag("check-allocations", false, "Stops the program with an error if a tensor gets no memory"),
        ]);

#[derive(Default)]
struct Options {
    short_block: usize,
    style: Style,
    checks_allocations: bool,
}

impl Options {
    fn of(job: &Job) -> Self {
        let style = if job.text("reductions") == "innermost" { Style::Innermost } else { Style::Plain };
        let short_block = usize::try_from(job.integer("short-block")).unwrap_or(0);
        Self { short_block, style, checks_allocations: job.flag("check-allocations") }
    }
}

/// All that is read from a module before any of it changes.
struct Program {
    graphs: Vec<Graph>,
    routines: Vec<Routine>,
    /// The private functions whose calls were all followed.
    unneeded: Vec<func::Func>,
}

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

fn read_all(ir: &Ir, functions: &[func::Func], callees: &mut Callees, short: usize) -> Result<Program> {
    let (mut unneeded, mut pending): (Vec<func::Func>, Vec<_>) =
        functions.iter().partition(|&&function| callees.is_optional(ir, function));
    let (mut waiting, mut graphs): (FxHashSet<Op>, _) = (unneeded.iter().map(|op| **op).collect(), Vec::new());
    pending.reverse();
    while let Some(function) = pending.pop() {
        let mut followed = FxHashSet::default();
        let blocks = function.walk(ir).flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir));
        for block in blocks.filter(|&block| has_tensors(ir, block)) {
            let graph = read::read(ir, block, callees, short)?;
            followed.extend(graph.absorbed.iter().copied().filter(|op| op.is::<func::Call>(ir)));
            graphs.push(graph);
        }
        let staying = function.walk(ir).filter_map(|op| op.cast::<func::Call>(ir)).filter(|op| !followed.contains(op));
        pending.extend(staying.filter_map(|call| callees.callee(ir, call)).filter(|callee| waiting.remove(callee)));
    }
    unneeded.retain(|function| waiting.contains(function));
    Ok(Program { graphs, routines: std::mem::take(&mut callees.routines), unneeded })
}

fn run(job: &mut Job) -> Result {
    let options = Options::of(job);
    let (ir, module) = (&mut *job.ir, job.root);
    let functions: Vec<func::Func> =
        module.regions(ir).iter().flat_map(|body| body.ops(ir)).filter_map(|op| op.cast(ir)).collect();
    let uses_mg = module.walk(ir).any(|op| is_mg(ir, op));
    if !uses_mg && !functions.iter().any(|op| op.function_type(ir).inputs.iter().any(|&ty| is_tensor(ty))) {
        return Ok(());
    }
    let mut callees = Callees::new(ir, module, true);
    let mut program = read_all(ir, &functions, &mut callees, options.short_block);
    if callees.budget == Some(0) {
        callees = Callees::new(ir, module, false);
        program = read_all(ir, &functions, &mut callees, options.short_block);
    }
    let Program { graphs, routines, unneeded } = match program {
        Err(_) if !uses_mg => return Ok(()),
        program => program?,
    };
    retype(ir, &functions, &graphs);
    let (mut symbols, mut replacements) = (Symbols::new(ir, module), Vec::new());
    symbols.options = options;
    routines.into_iter().try_for_each(|routine| routine::define(ir, &mut symbols, routine))?;
    for graph in &graphs {
        replacements.extend(emit::emit(ir, &mut symbols, graph, false)?);
    }
    let replaced: FxHashMap<Value, Value> = replacements.iter().copied().collect();
    for (old, new) in replacements {
        let ends = std::iter::successors(Some(new), |value| replaced.get(value).copied());
        ir.replace_uses(old, ends.take(replaced.len() + 1).last().unwrap_or(new));
    }
    graphs.iter().flat_map(|graph| graph.absorbed.iter().rev()).for_each(|&op| ir.erase(op));
    unneeded.into_iter().for_each(|function| ir.erase(function));
    Ok(())
}

/// Makes every tensor a memref where it stands, so that blocks can be written in any order.
fn retype(ir: &mut Ir, functions: &[func::Func], graphs: &[Graph]) {
    let mut converted = FxHashMap::default();
    let mut convert = |ty: Type| *converted.entry(ty).or_insert_with(|| buffer_type(ty));
    for &function in functions {
        let signature = function.function_type(ir);
        let [inputs, results] = [&signature.inputs, &signature.results]
            .map(|types| types.iter().map(|&ty| convert(ty)).collect::<Vec<_>>());
        ir.set_attr(function, "function_type", Some(Attr::from(Type::function(&inputs, &results))));
    }
    for block in graphs.iter().map(|graph| graph.block) {
        let values = block.arguments(ir).iter().chain(block.ops(ir).flat_map(|op| op.results(ir)));
        for value in values.copied().collect::<Vec<_>>() {
            ir.set_type(value, convert(value.ty(ir)));
        }
    }
}
