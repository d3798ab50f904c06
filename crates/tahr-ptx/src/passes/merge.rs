//! Joining the modules of a device, so that a program has one PTX text, and the driver is asked to compile once.

use rustc_hash::FxHashMap;
use tahr_dialects::llvm;
use tahr_gpu::gpu::{self, LaunchFunc};
use tahr_ir::{Attr, InsertPoint, Ir, Op, Result, SymbolTable, ensure};
use tahr_rewrite::{Job, PassDef};

use super::redirect;

pub(super) static PASS: PassDef =
    PassDef::new("gpu-merge-modules", "Joins the converted gpu.modules that have the same targets", run).on_module();

/// The new name of each symbol of a module.
type Names = FxHashMap<&'static str, &'static str>;

fn run(job: &mut Job) -> Result {
    let (ir, root) = (&mut *job.ir, job.root);
    let (mut keepers, mut moved) = (FxHashMap::default(), FxHashMap::default());
    for module in root.regions(ir)[0].ops(ir).filter_map(|op| op.cast(ir)).collect::<Vec<gpu::Module>>() {
        let kind = (module.targets(ir), module.offloading_handler(ir));
        let (keeper, symbols) = keepers.entry(kind).or_insert_with(|| (module, SymbolTable::new(ir, *module)));
        if **keeper != *module {
            moved.insert(module.sym_name(ir).0, (keeper.sym_name(ir).0, absorb(module, *keeper, symbols, ir)?));
        }
    }
    let is_own = |launch: &LaunchFunc| launch.symbol_scope(ir) == Some(root);
    for launch in root.walk(ir).filter_map(|op| op.cast(ir)).filter(is_own).collect::<Vec<_>>() {
        if let Some((module, names)) = moved.get(launch.module_name(ir)) {
            let kernel = launch.kernel_name(ir);
            redirect(launch, ir, module, names.get(kernel).unwrap_or(&kernel));
        }
    }
    Ok(())
}

fn declared_type(op: Op, ir: &Ir) -> Option<&'static llvm::FuncType> {
    op.cast::<llvm::Func>(ir)
        .filter(|function| function.body(ir).is_empty(ir))
        .map(|function| function.function_type(ir))
}

fn rename(op: Op, name: &'static str, symbols: &mut SymbolTable, ir: &mut Ir) -> &'static str {
    let new = symbols.unused_name(name);
    ir.set_attr(op, "sym_name", Some(Attr::string(new)));
    symbols.insert(new, op);
    new
}

fn update_references(module: Op, names: &Names, ir: &mut Ir) {
    for op in module.walk(ir).collect::<Vec<_>>() {
        for property in ["callee", "global_name"] {
            if let Some(new) = op.attr(ir, property).and_then(|old| names.get(old.as_symbol()?[0])) {
                ir.set_attr(op, property, Some(Attr::symbol(new)));
            }
        }
    }
}

/// Moves all of `module` into `keeper`, and erases it. A definition whose name is taken gets another.
fn absorb(module: gpu::Module, keeper: gpu::Module, symbols: &mut SymbolTable, ir: &mut Ir) -> Result<Names> {
    let (ops, mut names, mut repeated): (Vec<Op>, _, _) =
        (module.body(ir).ops(ir).collect(), Names::default(), Vec::new());
    for &op in &ops {
        let is_converted = op.is::<llvm::Func>(ir) || op.is::<llvm::Global>(ir);
        ensure!(is_converted, op, ir, "cannot be merged; --convert-gpu-to-nvvm leaves only functions and globals");
        let name = op.symbol_name(ir).unwrap_or_default();
        match (declared_type(op, ir), symbols.get(name)) {
            (Some(ty), Some(other)) if declared_type(other, ir) == Some(ty) => repeated.push(op),
            // What a declaration means lies in its name, so the other symbol gives way.
            (Some(_), Some(other)) => {
                let can_move = declared_type(other, ir).is_none() && other.attr(ir, tahr_gpu::nvvm::KERNEL).is_none();
                ensure!(can_move, op, ir, "has the name of something else in another 'gpu.module'");
                update_references(*keeper, &Names::from_iter([(name, rename(other, name, symbols, ir))]), ir);
                symbols.insert(name, op);
            }
            _ => _ = names.insert(name, rename(op, name, symbols, ir)),
        }
    }
    update_references(*module, &names, ir);
    repeated.into_iter().for_each(|op| ir.erase(op));
    ir.inline_block(module.body(ir), InsertPoint::End(keeper.body(ir)), &[]);
    ir.erase(module);
    Ok(names)
}
