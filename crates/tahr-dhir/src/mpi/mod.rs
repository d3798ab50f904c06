//! `--dhir-to-mpi`: replaces tasks by tests of the rank and calls of the runtime.

mod calls;
mod waves;

use calls::Runtime;
use tahr_dialects::{arith, func, memref, scf};
use tahr_ir::{Attr, Builder, InsertPoint, Ir, Module, Op, OpView, Result, Traits, Type, Value, ensure};
use tahr_loops::placement::OFFLOAD;
use tahr_rewrite::{Job, PassDef};

use crate::Cluster;
use crate::dialect::{self, Converge, Mode, Replicate, Schedule, Task, body, parts_of, unwrap};
use crate::facts::{Facts, Survey, called_name, can_be_shared, element_bytes, functions, is_control_flow};
use crate::schedule::{ALONE, ENTRY, recast, recast_function, returns, run_alone};

/// Makes the program that every rank runs.
pub(crate) static DHIR_TO_MPI: PassDef =
    PassDef::new("dhir-to-mpi", "Lowers schedules and tasks to calls of the MPI runtime", run)
        .on_module()
        .options(&[ENTRY]);

fn run(job: &mut Job) -> Result {
    let (cluster, survey) = (Cluster::of(job.ir, job.root)?, Survey::new(job.ir, job.root, job.text("entry")));
    let ir = &*job.ir;
    for op in job.root.walk(ir) {
        ensure!(!op.is::<Replicate>(ir), op, ir, "must first be lowered by --lower-replicate");
        ensure!(!op.is::<Converge>(ir), op, ir, "must first be lowered by --lower-converge");
    }
    let tasks: Vec<_> = job.root.walk(ir).filter_map(|op| op.cast::<Task>(ir)).collect();
    tasks.iter().try_for_each(|&task| check(ir, task))?;
    let changes =
        |task: &Task| task.target(ir).is_some() && parts_of(**task, ir).iter().any(|part| part.mode != Mode::Reads);
    let is_tracked = cluster.nodes.len() > 1 && job.root.attr(ir, ALONE).is_none() && tasks.iter().any(changes);
    let exposes = tasks.iter().any(|task| parts_of(**task, ir).iter().any(|part| part.mode == Mode::Exposes));
    let mut schedules = functions(ir, job.root);
    schedules.retain(|&function| survey.is_schedule(function));

    let mut lowering =
        Lowering { runtime: Runtime::new(job.ir, job.root), cluster: &cluster, survey: &survey, is_tracked };
    for op in schedules.iter().flat_map(|&schedule| followed_ops(job.ir, schedule)).collect::<Vec<_>>() {
        if survey.callee(job.ir, op).is_none() && called_name(job.ir, op) == Some("exit") {
            lowering.runtime.call(&mut Builder::before(job.ir, op), "finish", &[]);
        } else if is_tracked && !lowering.track_buffer(job.ir, op) && exposes {
            run_alone(job, op, "an address escapes, and the end of this buffer's life is not known");
        }
    }
    let waves = waves::form(job.ir, &survey, &tasks);
    tasks.iter().for_each(|&task| job.ir.set_operand_group(task, 0, &[]));
    waves.iter().for_each(|wave| lowering.wave(job.ir, wave));
    if let Some(entry) = survey.symbols.get(job.text("entry")) {
        start(job, &mut lowering.runtime, entry, cluster.nodes.len())?;
    }
    for op in job.root.walk_post_order(job.ir).collect::<Vec<_>>() {
        if op.is_erased(job.ir) {
        } else if op.is::<dialect::Call>(job.ir) {
            recast(job.ir, op, func::Call::DEF);
        } else if op.is::<Schedule>(job.ir) {
            recast_function(job.ir, op, func::Func::DEF, func::Return::DEF);
        }
    }
    Ok(())
}

fn check(ir: &Ir, task: Task) -> Result {
    if let Some(ty) = ir.types(task.outputs(ir)).into_iter().find(|&ty| !can_be_shared(ty)) {
        ensure!(
            task.target(ir).is_none(),
            task,
            ir,
            "yields a {ty}, but only numbers of up to 64 bits reach other nodes"
        );
    }
    for ty in parts_of(*task, ir).iter().map(|part| part.memref.ty(ir)) {
        ensure!(element_bytes(ty).is_some(), task, ir, "names a {ty}, whose elements nodes cannot exchange");
    }
    ensure!(!task.regions(ir)[0].walk(ir).any(|op| op.is::<Task>(ir)), task, ir, "cannot hold other tasks");
    Ok(())
}

/// The ops of a schedule that are in no task.
fn followed_ops(ir: &Ir, schedule: Op) -> Vec<Op> {
    let (mut pending, mut ops) = (vec![schedule], Vec::new());
    while let Some(outer) = pending.pop() {
        for op in outer.regions(ir).iter().flat_map(|region| region.ops(ir)) {
            pending.extend(is_control_flow(ir, op).then_some(op));
            ops.push(op);
        }
    }
    ops
}

/// Makes the entry join the other ranks, and leave them at its end.
fn start(job: &mut Job, runtime: &mut Runtime, entry: Op, nodes: usize) -> Result {
    let Some(block) = entry.regions(job.ir).first().and_then(|body| body.entry(job.ir)) else { return Ok(()) };
    let (point, location) = (InsertPoint::start(job.ir, block), entry.location(job.ir));
    if entry.name(job.ir) == "llvm.func" {
        run_alone(job, entry, "its entry is already in the llvm dialect");
        let text = format!(
            "llvm.func @tahr_dhir_start(i64, i64)
            llvm.func @entry() {{
                %nodes = llvm.mlir.constant({nodes} : i64) : i64
                llvm.call @tahr_dhir_start(%nodes, %nodes) : (i64, i64) -> ()
                llvm.return
            }}"
        );
        let source = Module::parse(job.context, &text, "<runtime>").map_err(|mut errors| errors.0.remove(0))?;
        let copies: Vec<_> = source.body().ops(&source.ir).map(|op| job.ir.import(&source.ir, op)).collect();
        job.ir.insert(copies[0], InsertPoint::Before(entry));
        for op in body(copies[1], job.ir).ops(job.ir).take(2).collect::<Vec<_>>() {
            job.ir.detach(op);
            job.ir.insert(op, point);
        }
        job.ir.erase(copies[1]);
        return Ok(());
    }
    let is_alone = job.root.attr(job.ir, ALONE).is_some();
    runtime.call_with_numbers(&mut Builder::new(job.ir, point, location), "start", &[nodes as i64, is_alone.into()]);
    for end in returns(job.ir, entry) {
        runtime.call(&mut Builder::before(job.ir, end), "finish", &[]);
    }
    Ok(())
}

struct Lowering<'a> {
    runtime: Runtime,
    cluster: &'a Cluster,
    survey: &'a Survey,
    /// Whether some node can lack some data.
    is_tracked: bool,
}

impl Lowering<'_> {
    /// Clears what the runtime knows of a buffer's addresses where its life starts, and where it ends if that is known.
    fn track_buffer(&mut self, ir: &mut Ir, op: Op) -> bool {
        let mut forget = |ir: &mut Ir, memref: Value, point| {
            let buffer = memref::underlying_buffer(memref, ir);
            element_bytes(buffer.ty(ir))?;
            let location = op.location(ir);
            let b = &mut Builder::new(ir, point, location);
            self.runtime.describe(b, buffer);
            self.runtime.call(b, "forget", &[]);
            Some(())
        };
        let (is_stack, is_moved) = (op.is::<memref::Alloca>(ir), op.is::<memref::Realloc>(ir));
        if is_stack || is_moved || op.is::<memref::Alloc>(ir) {
            let (buffer, after) = (op.result(ir), InsertPoint::after(ir, op));
            forget(ir, buffer, after);
        }
        if is_moved || op.is::<memref::Dealloc>(ir) {
            let buffer = op.operand(ir, 0);
            return forget(ir, buffer, InsertPoint::Before(op)).is_some();
        } else if !is_stack {
            return true;
        }
        let scope = op.parent(ir).filter(|parent| parent.has(ir, Traits::AllocationScope));
        let end = scope.and(op.parent_region(ir)).and_then(|region| region.single_block(ir)?.last(ir));
        end.is_some_and(|end| {
            let buffer = op.result(ir);
            forget(ir, buffer, InsertPoint::Before(end));
            true
        })
    }

    /// One exchange, then the tasks, then one collective for their results.
    fn wave(&mut self, ir: &mut Ir, wave: &[Task]) {
        let (last, facts) = (wave[wave.len() - 1], self.survey.inside(ir, *wave[0]));
        let (b, runtime) = (&mut Builder::before(ir, last), &mut self.runtime);
        let parts = wave.iter().flat_map(|task| parts_of(**task, b).into_iter().map(|part| (task.target(b), part)));
        let parts: Vec<_> = parts.filter(|_| self.is_tracked).collect();
        runtime.declare_parts(b, &parts);
        if !parts.is_empty() || facts.any(Facts::FOREIGN) {
            runtime.call_with_numbers(b, "exchange", &[facts.any(Facts::FOREIGN).into()]);
        }
        if last.target(b).is_none() {
            return unwrap(b, *last);
        }
        let nodes: Vec<_> = wave.iter().filter_map(|task| task.target(b)).collect();
        for (&task, &node) in wave.iter().zip(&nodes) {
            b.location = task.location(b);
            let (answer, zero) =
                (runtime.call_with_numbers(b, "plays", &[node as i64])[0], arith::integer(b, Type::i64(), 0));
            let plays = arith::CmpI::emit(b, answer, zero, arith::IntPredicate::Ne);
            let choice = scf::If::with_then(b, plays, |_| {});
            b.set_attr(choice, OFFLOAD, (self.cluster.nodes[node].gpus > 0).then(Attr::unit));
            let (block, start) = (body(*task, b), InsertPoint::start(b, choice.then_block(b)));
            let end = block.last(b).expect("a yield ends the task");
            for value in end.operands(b).to_vec() {
                runtime.give(&mut b.at(InsertPoint::Before(end)), node, value);
            }
            b.erase(end);
            b.inline_block(block, start, &[]);
        }
        let width = wave.iter().map(|task| task.outputs(b).len()).fold(facts.any(Facts::CHECK).into(), usize::max);
        if width > 0 {
            runtime.call_with_numbers(b, "gather", &[width as i64]);
        }
        for (task, node) in wave.iter().zip(nodes) {
            for (position, output) in task.outputs(b).to_vec().into_iter().enumerate() {
                let ty = output.ty(b);
                let taken = runtime.take(b, node, position, ty);
                b.replace_uses(output, taken);
            }
        }
        wave.iter().for_each(|&task| b.erase(task));
    }
}
