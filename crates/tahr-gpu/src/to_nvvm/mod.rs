//! The device's side: from all that a `gpu.module` holds to the llvm and nvvm dialects.
//!
//! The gpu ops first become ops of the nvvm and standard dialects, and the usual conversions then do the rest.

mod function;
mod ids;
mod memory;
mod output;
mod reduce;
mod shuffle;

use tahr_dialects::{cf, func, llvm, memref};
use tahr_ir::builtin::UnrealizedCast;
use tahr_ir::{Builder, InsertPoint, Ir, Op, Result, SymbolTable, Type, Value, ensure};
use tahr_lower::to_llvm::types::convert_type;
use tahr_rewrite::{Job, OptionDef, PassDef};

use crate::{gpu, lowering, nvvm};

pub(crate) static PASS: PassDef =
    PassDef::new("convert-gpu-to-nvvm", "Converts all inside each gpu.module to the llvm and nvvm dialects", run)
        .options(&[
            OptionDef::flag(
                "use-bare-ptr-memref-call-conv",
                false,
                "Passes each memref as a pointer; it must be static",
            ),
            OptionDef::flag("has-redux", false, "Reduces a warp's i32 with one instruction, which needs sm_80"),
            OptionDef::choice("index-bitwidth", &["0", "64"], "The width of index, which is always 64"),
            OptionDef::flag("allow-pattern-rollback", true, "Has no effect"),
        ]);

/// The module that is being converted.
struct Device {
    module: gpu::Module,
    symbols: SymbolTable,
    has_redux: bool,
}

impl Device {
    /// Adds what `create` makes under a name like `wish` to the top of the module, and gives the name.
    fn add(&mut self, b: &mut Builder, wish: &str, create: impl FnOnce(&mut Builder, &str) -> Op) -> &'static str {
        let (name, top) = (self.symbols.unused_name(wish), InsertPoint::start(b, self.module.body(b)));
        self.symbols.insert(name, create(&mut b.at(top), name));
        name
    }
}

fn run(job: &mut Job) -> Result {
    let root = job.root;
    let modules: Vec<gpu::Module> = root.walk(job.ir).filter_map(|op| op.cast(job.ir)).collect();
    let outcome = modules.into_iter().try_for_each(|module| {
        job.root = *module;
        convert(job, module)
    });
    job.root = root;
    outcome
}

fn convert(job: &mut Job, module: gpu::Module) -> Result {
    let bare = job.text("use-bare-ptr-memref-call-conv");
    let mut targets =
        module.targets(job.ir).unwrap_or_default().iter().filter_map(|target| target.downcast::<nvvm::Target>());
    let has_redux = job.flag("has-redux") && targets.all(|target| target.chip_number() >= Some(80));
    let mut device = Device { module, symbols: SymbolTable::new(job.ir, *module), has_redux };
    memory::number_spaces(*module, job.ir);
    let ops: Vec<Op> = module.walk_post_order(job.ir).filter(|op| op != &*module).collect();
    ops.into_iter().try_for_each(|op| lower(op, &mut Builder::before(job.ir, op), &mut device))?;

    let last_steps: [(&str, &[_]); 2] =
        [("convert-func-to-llvm", &[("use-bare-ptr-memref-call-conv", bare)]), ("convert-to-llvm", &[])];
    for (name, options) in [tahr_lower::FIRST_STEPS, &last_steps].concat() {
        job.delegate(lowering(name), options)?;
    }
    tahr_rewrite::reconcile_casts(job.ir, *module);
    check_converted(*module, job.ir)
}

/// A cast is named only if no other op explains it.
fn check_converted(module: Op, ir: &Ir) -> Result {
    let is_foreign = |op: &Op| !matches!(op.name(ir).split_once('.'), Some(("llvm" | "nvvm", _)));
    let first = module.walk(ir).skip(1).filter(is_foreign).min_by_key(|op| op.is::<UnrealizedCast>(ir));
    first.map_or(Ok(()), |op| Err(op.error(ir, "cannot be converted for the device by --convert-gpu-to-nvvm")))
}

fn lower(op: Op, b: &mut Builder, device: &mut Device) -> Result {
    let results = if let Some(op) = op.cast::<gpu::Func>(b) {
        function::lower(op, b, device).map(|()| Vec::new())?
    } else if op.is::<gpu::Return>(b) {
        let values = op.operands(b).to_vec();
        func::Return::build(b, &values);
        Vec::new()
    } else if op.is::<gpu::Barrier>(b) {
        nvvm::Barrier0::build(b);
        Vec::new()
    } else if let Some(op) = op.cast::<gpu::Printf>(b) {
        output::print(op, b, device).map(|()| Vec::new())?
    } else if let Some(op) = op.cast::<cf::Assert>(b) {
        output::check(op, b, device).map(|()| Vec::new())?
    } else if op.is::<memref::Copy>(b) {
        let buffers = [0, 1].map(|position| op.operand(b, position));
        ensure!(
            buffers.iter().all(|buffer| buffer.ty(b).rank().is_some()),
            op,
            b,
            "needs ranked memrefs on the device"
        );
        memory::copy(b, buffers, &[]);
        Vec::new()
    } else if op.is::<gpu::DynamicSharedMemory>(b) {
        let ty = op.result(b).ty(b);
        vec![memory::dynamic_buffer(b, device, ty)]
    } else if let Some(op) = op.cast::<gpu::AllReduce>(b) {
        vec![reduce::block(op, b, device)?]
    } else if let Some(op) = op.cast::<gpu::SubgroupReduce>(b) {
        vec![reduce::subgroup(op, b, device)?]
    } else if let Some(results) = shuffle::lower(op, b)? {
        results
    } else if let Some(id) = ids::lower(op, b) {
        vec![id]
    } else {
        let is_gpu_op = gpu::is_gpu_op(op, b) && !op.is::<gpu::Yield>(b);
        ensure!(!(is_gpu_op && gpu::takes_tokens(op, b)), op, b, "can only run on the host, but stands in a kernel");
        ensure!(!is_gpu_op, op, b, "cannot be converted for the device by --convert-gpu-to-nvvm");
        return Ok(());
    };
    b.replace(op, &results);
    Ok(())
}

fn int(b: &mut Builder, value: i32) -> Value {
    llvm::constant_int(b, Type::i32(), value)
}

/// `value` as one of the type `ty`, which is the same but for its dialect.
fn cast(b: &mut Builder, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { UnrealizedCast::build(b, &[ty], &[value]).result(b) }
}

/// What stands for `value` in the llvm dialect, or else itself.
fn converted(b: &mut Builder, value: Value) -> Value {
    convert_type(value.ty(b)).map_or(value, |ty| cast(b, value, ty))
}
