//! From arey to calls of the C library and the runtime on the host, and to `gpu.printf` and `__assertfail` in kernels.
//!
//! Only a printed memref leaves ops of scf and memref behind on the host. All else needs no later pass but those that
//! the ops around it need, so this one may stand anywhere in a pipeline.

mod checks;
mod message;
mod print;
mod scope;

pub(crate) use message::can_print;
use rustc_hash::FxHashMap;
use tahr_dialects::llvm;
use tahr_gpu::gpu;
use tahr_ir::{Builder, Ir, Op, Result, Step, Traits, Walk, ensure};
use tahr_rewrite::{Job, PassDef};

use self::message::Message;
use self::scope::Scope;
use crate::dialect::{is_arey, place};
use crate::{Assert, CheckIndex, Print, PrintStr, StartTimer, StopTimer};

/// `--convert-arey-to-llvm`. It runs on a module or a `gpu.module`. A function that kernels call must be in their
/// `gpu.module` by then, where `--gpu-kernel-outlining` copies it.
pub static CONVERT_TO_LLVM: PassDef =
    PassDef::new("convert-arey-to-llvm", "Converts prints, checks and timers to calls, also in kernels", run);

/// An op, the symbol table around it, and whether it runs on a GPU.
type Site = (Op, Option<Op>, bool);

fn sites(root: Op, ir: &Ir) -> Vec<Site> {
    let (mut walk, mut found, mut tables, mut kernels) = (Walk::new(root), Vec::new(), Vec::new(), 0usize);
    let is_device = |op: Op| usize::from(op.is::<gpu::Module>(ir) || op.is::<gpu::Launch>(ir));
    while let Some(step) = walk.next(ir) {
        match step {
            Step::Enter(op) if is_arey(op, ir) => found.push((op, tables.last().copied(), kernels > 0)),
            Step::Enter(op) => {
                tables.extend(op.has(ir, Traits::SymbolTable).then_some(op));
                kernels += is_device(op);
            }
            Step::Leave(op) => {
                tables.pop_if(|table| *table == op);
                kernels -= is_device(op);
            }
        }
    }
    found
}

fn run(job: &mut Job) -> Result {
    let mut scopes = FxHashMap::default();
    for (op, table, is_on_device) in sites(job.root, job.ir) {
        let table = table.ok_or_else(|| op.error(job.ir, "can be converted only by a pass that runs on its module"))?;
        let scope = scopes.entry(table).or_insert_with(|| Scope::new(job.context, job.ir, table));
        scope.is_on_device = is_on_device;
        lower(op, &mut Builder::before(job.ir, op), scope)?;
        job.ir.erase(op);
    }
    Ok(())
}

fn lower(op: Op, b: &mut Builder, scope: &mut Scope) -> Result {
    if let Some(op) = op.cast::<Print>(b) {
        print::value(op, b, scope)
    } else if let Some(op) = op.cast::<PrintStr>(b) {
        print::write(b, scope, Message::of(op.text(b)).text("\n"))
    } else if let Some(op) = op.cast::<Assert>(b) {
        checks::assert(op, b, scope)
    } else if let Some(op) = op.cast::<CheckIndex>(b) {
        checks::index(op, b, scope)
    } else if let Some(start) = op.cast::<StartTimer>(b) {
        timer(op, b, scope, "tahr_start_timer", &[start.label(b).unwrap_or_default()])
    } else {
        let label = op.cast::<StopTimer>(b).and_then(|stop| stop.label(b)).unwrap_or_default();
        timer(op, b, scope, "tahr_stop_timer", &[label, &place(op, b)])
    }
}

fn timer(op: Op, b: &mut Builder, scope: &mut Scope, name: &str, texts: &[&str]) -> Result {
    ensure!(!scope.is_on_device, op, b, "cannot stand in a kernel; put the timer around the launch");
    let function = scope.declare(b, name, llvm::FuncType::new(&vec![llvm::ptr_type(); texts.len()], None))?;
    let arguments: Vec<_> = texts.iter().map(|text| scope.string(b, text.as_bytes())).collect();
    llvm::call_func(b, function, &arguments);
    Ok(())
}
