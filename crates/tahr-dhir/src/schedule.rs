//! `--std-to-dhir`: puts all that touches memory or the world into tasks, and makes schedules of functions.

use rustc_hash::FxHashSet;
use tahr_dialects::{func, memref};
use tahr_ir::{Attr, Builder, Ir, Op, OpDef, OpState, OpView, Result, ensure};
use tahr_rewrite::{Job, OptionDef, PassDef};

use crate::dialect::{self, Converge, Mode, Part, Replicate, Schedule, Task, Yield, body, parts_of, set_parts};
use crate::facts::{Facts, Survey, can_be_shared, element_bytes, functions, is_control_flow};
use crate::regions::{Finder, hoist_globals};

/// Makes a schedule of the entry, and of each function that has tasks or shares memory with its caller unseen.
pub(crate) static STD_TO_DHIR: PassDef =
    PassDef::new("std-to-dhir", "Turns functions into schedules of tasks", run).on_module().options(&[ENTRY]);

pub(crate) const ENTRY: OptionDef = OptionDef::text("entry", "main", "The function that the program starts with");

/// Marks a module that rank 0 must run by itself.
pub(crate) const ALONE: &str = "dhir.alone";

fn run(job: &mut Job) -> Result {
    let survey = Survey::new(job.ir, job.root, job.text("entry"));
    let mut schedules = functions(job.ir, job.root);
    schedules.retain(|&function| survey.is_schedule(function));
    let mut held = FxHashSet::default();
    for op in job.root.walk(job.ir).collect::<Vec<_>>() {
        let is_call = op.is::<func::Call>(job.ir) || op.is::<dialect::Call>(job.ir);
        let named = if is_call { Vec::new() } else { op.symbol_references(job.ir) };
        for function in named.iter().filter_map(|name| survey.symbols.get(name.as_symbol()?[0])) {
            if survey.is_schedule(function) && held.insert(function) {
                run_alone(job, op, "a function that all nodes must run together is used as a value");
            }
        }
    }
    for &function in &schedules {
        let mut pending = vec![function];
        while let Some(outer) = pending.pop() {
            for op in outer.regions(job.ir).iter().flat_map(|region| region.ops(job.ir)).collect::<Vec<_>>() {
                pending.extend(enclose(job, &survey, op)?);
            }
        }
    }
    schedules.retain(|function| !held.contains(function) && function.is::<func::Func>(job.ir));
    let calls: Vec<_> = functions(job.ir, job.root).into_iter().flat_map(|function| function.walk(job.ir)).collect();
    for call in calls {
        if survey.callee(job.ir, call).is_some_and(|callee| survey.is_schedule(callee) && !held.contains(&callee)) {
            recast(job.ir, call, dialect::Call::DEF);
        }
    }
    schedules.into_iter().for_each(|function| recast_function(job.ir, function, Schedule::DEF, Yield::DEF));
    Ok(())
}

pub(crate) fn run_alone(job: &mut Job, cause: Op, why: &str) {
    if job.root.attr(job.ir, ALONE).is_none() {
        job.remark(cause.location(job.ir), format_args!("the whole program runs on the first node: {why}"));
        job.ir.set_attr(job.root, ALONE, Some(Attr::unit()));
    }
}

/// Makes a task of `op` if it needs one; or gives it back if all nodes follow it, and its own ops may need tasks.
fn enclose(job: &mut Job, survey: &Survey, op: Op) -> Result<Option<Op>> {
    let (ir, facts) = (&*job.ir, survey.of(op));
    if op.is::<Task>(ir) || op.is::<Replicate>(ir) {
        return complete(job, survey, op).map(|()| None);
    }
    let (is_root, has_regions) = (facts.any(Facts::ROOT), !op.regions(ir).is_empty());
    let kept =
        ir.types(op.results(ir)).into_iter().find(|&ty| if is_root { !can_be_shared(ty) } else { ty.is_memref() });
    let is_repeated = op.parent(ir).is_some_and(|parent| parent.is::<Converge>(ir));
    let must_be_followed = facts.any(Facts::COLLECTIVE) || kept.is_some() || is_repeated;
    if op.is::<Converge>(ir) || (must_be_followed && is_control_flow(ir, op)) {
        return Ok(Some(op));
    } else if has_regions && facts.any(Facts::COLLECTIVE) {
        run_alone(job, op, &format!("the nodes cannot follow this '{}' together", op.name(job.ir)));
    } else if let Some(ty) = kept.filter(|_| is_root && !facts.any(Facts::COLLECTIVE)) {
        run_alone(job, op, &format!("this '{}' gives a {ty}, which cannot be handed to other nodes", op.name(job.ir)));
    } else if op.is::<memref::Realloc>(ir) {
        // The task is an empty one before the op, which must stay where --dhir-to-mpi sees buffers begin and end.
        let (parts, b) = (vec![Part::whole(Mode::Reads, op.operand(ir, 0))], &mut Builder::before(job.ir, op));
        let filler = tahr_dialects::arith::index(b, 0).op(b).expect("a constant is an op");
        place(job, filler, None, parts);
    } else if facts.any(Facts::MEMORY | Facts::ROOT) && !facts.any(Facts::COLLECTIVE) {
        hoist_globals(job.ir, op);
        let parts = Finder { survey, unit: op, is_split: false }.parts(job.ir, &[op]);
        if is_root || !parts.is_empty() {
            place(job, op, is_root.then_some(0), parts);
        }
    }
    Ok(None)
}

fn place(job: &mut Job, op: Op, node: Option<usize>, mut parts: Vec<Part>) {
    keep_movable(job, op, &mut parts);
    Task::around(job.ir, op, node, &parts);
}

fn keep_movable(job: &mut Job, op: Op, parts: &mut Vec<Part>) {
    if let Some(ty) = parts.iter().map(|part| part.memref.ty(job.ir)).find(|&ty| element_bytes(ty).is_none()) {
        run_alone(job, op, &format!("nodes cannot exchange the elements of a {ty}"));
        parts.retain(|part| element_bytes(part.memref.ty(job.ir)).is_some());
    }
}

/// Checks a task or a replicate, and adds the parts of the arrays that it does not name.
fn complete(job: &mut Job, survey: &Survey, op: Op) -> Result {
    let (facts, is_split) = (survey.inside(job.ir, op), op.is::<Replicate>(job.ir));
    let frees = "cannot hold tasks, call a schedule or a function that uses a global, or free memory from outside";
    ensure!(!facts.any(Facts::COLLECTIVE), op, job.ir, "{frees}");
    ensure!(!(is_split && facts.any(Facts::ROOT)), op, job.ir, "cannot print, check or have unknown effects");
    if let Some(task) = op.cast::<Task>(job.ir).filter(|task| facts.any(Facts::ROOT) && task.target(job.ir) != Some(0))
    {
        job.remark(op.location(job.ir), "task moved to the first node: it prints, checks or has unknown effects");
        task.place(job.ir, Some(0));
    }
    hoist_globals(job.ir, op);
    let (ir, mut parts) = (&*job.ir, parts_of(op, job.ir));
    let named: FxHashSet<_> = parts.iter().map(|part| memref::underlying_buffer(part.memref, ir)).collect();
    let is_unnamed = |ir: &Ir, memref| !named.contains(&memref::underlying_buffer(memref, ir));
    let is_missing = |&used: &tahr_ir::Value| used.ty(ir).is_memref() && is_unnamed(ir, used);
    if op.walk(ir).flat_map(|inner| inner.operands(ir)).any(is_missing) {
        let roots: Vec<_> = body(op, ir).ops(ir).filter(|inner| !inner.is::<Yield>(ir)).collect();
        let found = Finder { survey, unit: op, is_split }.parts(job.ir, &roots);
        parts.extend(found.into_iter().filter(|part| is_unnamed(job.ir, part.memref)));
    }
    keep_movable(job, op, &mut parts);
    set_parts(job.ir, op, &parts);
    Ok(())
}

/// Replaces an op by one of another kind with the same operands, results, regions and attributes.
pub(crate) fn recast(ir: &mut Ir, op: Op, def: &'static OpDef) {
    const PROPERTIES: [&str; 7] =
        ["sym_name", "function_type", "sym_visibility", "arg_attrs", "res_attrs", "callee", "no_inline"];
    let mut state = OpState::new(def, op.location(ir));
    state.operands.extend_from_slice(op.operands(ir));
    state.result_types.extend(ir.types(op.results(ir)));
    let properties = PROPERTIES.into_iter().filter_map(|name| Some((name, op.attr(ir, name)?)));
    properties.chain(op.attributes(ir).iter().copied()).for_each(|(name, value)| state.set_attr(name, value));
    let moves: Vec<_> = op.regions(ir).to_vec().into_iter().map(|from| (from, ir.create_region())).collect();
    state.regions.extend(moves.iter().map(|pair| pair.1));
    let new = Builder::before(ir, op).build(state);
    moves.into_iter().for_each(|(from, to)| ir.move_blocks(from, to));
    let results = new.results(ir).to_vec();
    ir.replace(op, &results);
}

pub(crate) fn returns(ir: &Ir, function: Op) -> Vec<Op> {
    let ends = function.regions(ir)[0].blocks(ir).filter_map(|block| block.last(ir));
    ends.filter(|end| end.is::<func::Return>(ir) || end.is::<Yield>(ir)).collect()
}

pub(crate) fn recast_function(ir: &mut Ir, function: Op, def: &'static OpDef, end: &'static OpDef) {
    returns(ir, function).into_iter().for_each(|old| recast(ir, old, end));
    recast(ir, function, def);
}
