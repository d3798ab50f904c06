//! The last step, which MLIR takes only as it writes LLVM IR: binaries become constants, and launches become calls.
//!
//! Each kernel gets a stub on the host, which lays out the arguments and launches it. The stub finds the kernel, and
//! loads its module, when it first runs. A global destructor unloads what was loaded.

use rustc_hash::FxHashSet;
use tahr_dialects::llvm::{self, FuncType};
use tahr_ir::{Builder, InsertPoint, Ir, Op, Result, Traits, Type, Value, ensure};
use tahr_lower::to_llvm::{descriptor, offsets};
use tahr_rewrite::{Job, OptionDef, PassDef};

use super::runtime::Runtime;
use super::{hosts, streams};
use crate::gpu::{self, Binary, LaunchFunc, ObjectFormat, is_gpu_op};
use crate::nvvm;

pub(crate) static PASS: PassDef = PassDef::new(
    "gpu-binary-to-llvm",
    "Embeds each gpu.binary, and turns gpu.launch_func into calls of the runtime",
    run,
)
.on_module()
.options(&[
    OptionDef::flag("simulator", false, "Calls tahr_gpu_use_simulator before any other function of the runtime"),
    OptionDef::flag("driver", false, "Calls tahr_gpu_use_driver likewise"),
    OptionDef::flag("source-lines", false, "Calls tahr_gpu_set_location, so that errors can name their op's place"),
]);

fn run(job: &mut Job) -> Result {
    let (simulates, drives, locates) = (job.flag("simulator"), job.flag("driver"), job.flag("source-lines"));
    ensure!(!(simulates && drives), job.root, job.ir, "cannot be lowered for both the simulator and the driver");
    let choice = simulates.then_some("tahr_gpu_use_simulator").or(drives.then_some("tahr_gpu_use_driver"));
    for (host, ops) in hosts(job.root, job.ir) {
        let ir = &mut *job.ir;
        let mut runtime = Runtime::new(ir, host);
        ops.iter().try_for_each(|&op| check_lowered(op, ir))?;
        let (mut announced, users): (FxHashSet<Op>, Vec<Op>) =
            (FxHashSet::default(), ops.iter().copied().filter(|&op| uses_device(op, ir)).collect());
        for op in users {
            let function = op.ancestors(ir).find(|outer| outer.has(ir, Traits::FunctionLike));
            if function.is_some_and(|function| is_helper(function.symbol_name(ir))) {
                continue;
            }
            let b = &mut Builder::before(ir, op);
            if let Some(choice) = choice.filter(|_| function.is_none_or(|function| announced.insert(function))) {
                let entry = function.and_then(|function| function.regions(b)[0].entry(b));
                let start = entry.map_or(b.point, |entry| InsertPoint::start(b, entry));
                runtime.call(&mut b.at(start), choice, &[])?;
            }
            if locates && !is_bookkeeping(op, b) {
                let place = b.location.position().map(|position| position.to_string()).unwrap_or_default();
                let place = runtime.string(b, "gpu.place", place.as_bytes());
                runtime.call(b, "tahr_gpu_set_location", &[place])?;
            }
            if let Some(op) = op.cast::<LaunchFunc>(b) {
                launch(op, b, &mut runtime)?;
            }
        }
        runtime.add_destructor(ir, host.location(ir))?;
        let binaries: Vec<Op> = ops.into_iter().filter(|op| !op.is_erased(ir) && op.is::<Binary>(ir)).collect();
        binaries.into_iter().for_each(|binary| ir.erase(binary));
        ir.set_attr(host, gpu::CONTAINER_MODULE, None);
    }
    Ok(())
}

fn check_lowered(op: Op, ir: &Ir) -> Result {
    ensure!(!op.is::<gpu::Module>(ir), op, ir, "must be compiled first, by --gpu-module-to-binary");
    let is_ready = op.is::<LaunchFunc>(ir)
        && op.results(ir).is_empty()
        && op.operands(ir).iter().all(|operand| llvm::is_compatible(operand.ty(ir)));
    ensure!(!is_gpu_op(op, ir) || op.is::<Binary>(ir) || is_ready, op, ir, "must be lowered first, by --gpu-to-llvm");
    Ok(())
}

fn callee(op: Op, ir: &Ir) -> Option<&'static str> {
    Some(op.cast::<llvm::Call>(ir)?.callee(ir)?.0)
}

/// Whether this names a function that `--gpu-to-llvm` wrote. All ops of one kind share it,
/// so its callers say where they are.
fn is_helper(name: Option<&str>) -> bool {
    name.is_some_and(|name| name.starts_with("gpu."))
}

fn uses_device(op: Op, ir: &Ir) -> bool {
    op.is::<LaunchFunc>(ir) || is_helper(callee(op, ir)) || callee(op, ir).is_some_and(|name| name.starts_with("mgpu"))
}

/// Whether the call only orders work. What goes wrong there is the fault of the op that started the work.
fn is_bookkeeping(op: Op, ir: &Ir) -> bool {
    callee(op, ir).is_some_and(|name| name.starts_with("mgpuEvent") || name.starts_with("mgpuStream"))
}

fn load_module(binary: Binary, b: &mut Builder, runtime: &mut Runtime) -> Result<Value> {
    let object = binary.selected(b).ok_or_else(|| binary.error(b, "has no object that its handler selects"))?;
    ensure!(object.format != ObjectFormat::Offload, binary, b, "holds bitcode, which no driver can load");
    let name = binary.sym_name(b).0;
    runtime.once(b, &format!("gpu.module.{name}"), Some("mgpuModuleUnload"), |runtime, b| {
        let code = runtime.string(b, &format!("{name}_binary"), object.bytes);
        if object.format != ObjectFormat::Assembly {
            let size = llvm::constant_index(b, object.bytes.len() as i64);
            return runtime.ask(b, "mgpuModuleLoad", &[code, size]);
        }
        let of_target = || Some(object.target.downcast::<nvvm::Target>()?.opt_level.into());
        let level = object.properties.and_then(|all| all.get("O")?.as_i64()).or_else(of_target).unwrap_or(0);
        let level = llvm::constant_int(b, Type::i32(), level);
        runtime.ask(b, "mgpuModuleLoadJIT", &[code, level])
    })
}

/// An array of the address of each of `values`.
fn address_array(b: &mut Builder, values: &[Value]) -> Value {
    let length = llvm::constant_index(b, values.len().max(1) as i64);
    let array = llvm::alloca(b, llvm::ptr_type(), length).res(b);
    for (position, &value) in (0..).zip(values) {
        let (address, slot) =
            (descriptor::spill(b, value), offsets::advance(b, array, llvm::ptr_type(), position.into()));
        llvm::Store::build(b, address, slot);
    }
    array
}

fn launch(op: LaunchFunc, b: &mut Builder, runtime: &mut Runtime) -> Result {
    let (module, kernel, stream) = (op.module_name(b), op.kernel_name(b), op.async_object(b));
    let binary = runtime.symbols.get(module).and_then(|symbol| symbol.cast::<Binary>(b));
    let binary = binary.ok_or_else(|| op.error(b, format_args!("needs '{module}' to be a 'gpu.binary'")))?;
    ensure!(stream.is_none_or(|stream| stream.ty(b) == llvm::ptr_type()), op, b, "needs its stream to be an !llvm.ptr");

    let sizes = op.cluster_size(b).into_iter().chain([op.grid_size(b), op.block_size(b)]).flatten();
    let widen = |size: Value| if size.ty(b) == Type::i64() { size } else { llvm::SExt::emit(b, Type::i64(), size) };
    let mut arguments: Vec<Value> = sizes.map(widen).collect();
    let has_clusters = arguments.len() == 9;
    arguments.push(op.dynamic_shared_memory_size(b).unwrap_or_else(|| llvm::constant_int(b, Type::i32(), 0)));
    let setting_count = arguments.len();
    arguments.extend(stream);
    arguments.extend_from_slice(op.kernel_operands(b));

    // The length of the module's name keeps two paths apart whose names have dots.
    let path = format!("{}{module}.{kernel}", module.len());
    let name = format!("gpu.{}.{path}", if stream.is_some() { "enqueue" } else { "launch" });
    let stub = runtime.helper(b, &name, FuncType::new(&b.types(&arguments), None), |runtime, b, parameters| {
        let (settings, rest) = parameters.split_at(setting_count);
        let (stream, values) = rest.split_at(stream.as_slice().len());
        let array = address_array(b, values);
        let function = runtime.once(b, &format!("gpu.kernel.{path}"), None, |runtime, b| {
            let (module, name) = (load_module(binary, b, runtime)?, runtime.string(b, "gpu.name", kernel.as_bytes()));
            runtime.ask(b, "mgpuModuleGetFunction", &[module, name])
        })?;
        let enqueue = |b: &mut Builder, runtime: &mut Runtime, stream| {
            let (extra, count) = (llvm::Zero::emit(b, llvm::ptr_type()), llvm::constant_index(b, values.len() as i64));
            let all = [&[function], settings, &[stream, array, extra, count]].concat();
            runtime.call(b, if has_clusters { "mgpuLaunchClusterKernel" } else { "mgpuLaunchKernel" }, &all)
        };
        match *stream {
            [stream] => enqueue(b, runtime, stream)?,
            _ => streams::run_alone(b, runtime, enqueue)?,
        }
        llvm::Return::build(b, None);
        Ok(())
    })?;
    llvm::call_func(b, stub, &arguments);
    b.erase(op);
    Ok(())
}
