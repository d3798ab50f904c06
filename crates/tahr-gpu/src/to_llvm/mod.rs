//! The host's side: from gpu ops to calls of the `mgpu*` functions, with MLIR's C ABI.

pub(crate) mod binaries;
mod launch;
mod memory;
mod runtime;
mod streams;
mod transfer;

use runtime::Runtime;
use tahr_ir::builtin::{ModuleOp, UnrealizedCast};
use tahr_ir::{Builder, Ir, Op, Region, Result, Step, Value, Walk};
use tahr_lower::to_llvm::types::convert_type;
use tahr_rewrite::{Job, OptionDef, PassDef};

use crate::gpu::{self, is_gpu_op};
use crate::lowering;

pub(crate) static PASS: PassDef =
    PassDef::new("gpu-to-llvm", "Converts the host's code to the llvm dialect, with calls of the GPU runtime", run)
        .on_module()
        .options(&[
            OptionDef::flag(
                "use-bare-pointers-for-host",
                false,
                "Passes each memref to the host's functions as a pointer",
            ),
            OptionDef::flag("use-bare-pointers-for-kernels", false, "Passes each memref to kernels as a pointer"),
        ]);

/// Each `builtin.module` from `root` on, with the ops that run on its host. Of a `gpu.module`, only the op itself.
fn hosts(root: Op, ir: &Ir) -> Vec<(Op, Vec<Op>)> {
    let mut hosts = vec![(root, Vec::new())];
    let mut next = 0;
    while let Some(&(module, _)) = hosts.get(next) {
        let mut walk = Walk::new(module);
        while let Some(step) = walk.next(ir) {
            let Step::Enter(op) = step else { continue };
            if op != module && op.is::<ModuleOp>(ir) {
                hosts.push((op, Vec::new()));
                walk.skip_children();
            } else if op != module {
                hosts[next].1.push(op);
                if op.is::<gpu::Module>(ir) {
                    walk.skip_children();
                }
            }
        }
        next += 1;
    }
    hosts
}

fn run(job: &mut Job) -> Result {
    let (is_bare, mut modules) = (job.flag("use-bare-pointers-for-kernels"), Vec::new());
    for (host, ops) in hosts(job.root, job.ir) {
        let ir = &mut *job.ir;
        modules.extend(ops.iter().filter_map(|op| op.cast::<gpu::Module>(ir)));
        let is_code = |op: &Op| is_gpu_op(*op, ir) && !op.is::<gpu::Module>(ir) && !op.is::<gpu::Binary>(ir);
        let (code, mut runtime): (Vec<Op>, _) = (ops.iter().copied().filter(is_code).collect(), Runtime::new(ir, host));
        streams::assign(&ops, ir, &mut runtime)?;
        code.into_iter().try_for_each(|op| lower(op, &mut Builder::before(ir, op), &mut runtime, is_bare))?;
    }

    // The device's code has its own conversion, so it is put aside meanwhile.
    let aside: Vec<(Region, Region)> =
        modules.iter().map(|module| (module.body_region(job.ir), job.ir.create_region())).collect();
    aside.iter().for_each(|&(body, spare)| job.ir.move_blocks(body, spare));
    let outcome = convert_other_dialects(job);
    aside.iter().for_each(|&(body, spare)| job.ir.move_blocks(spare, body));
    outcome
}

fn convert_other_dialects(job: &mut Job) -> Result {
    if job.flag("use-bare-pointers-for-host") {
        job.delegate(lowering("convert-func-to-llvm"), &[("use-bare-ptr-memref-call-conv", "true")])?;
    }
    job.delegate(lowering("convert-to-llvm"), &[])?;
    tahr_rewrite::reconcile_casts(job.ir, job.root);
    Ok(())
}

/// Replaces one of the host's ops. Its tokens are streams by now.
fn lower(op: Op, b: &mut Builder, runtime: &mut Runtime, is_bare: bool) -> Result {
    if let Some(op) = op.cast::<gpu::Wait>(b) {
        streams::wait(op, b, runtime)
    } else if let Some(op) = op.cast::<gpu::LaunchFunc>(b) {
        launch::lower(op, b, runtime, is_bare)
    } else if let Some(op) = op.cast::<gpu::Alloc>(b) {
        memory::alloc(op, b, runtime)
    } else if let Some(op) = op.cast::<gpu::Dealloc>(b) {
        memory::dealloc(op, b, runtime)
    } else if let Some(op) = op.cast::<gpu::Memcpy>(b) {
        transfer::copy(op, b, runtime)
    } else if let Some(op) = op.cast::<gpu::Memset>(b) {
        transfer::fill(op, b, runtime)
    } else if op.is::<gpu::HostRegister>(b) {
        memory::register(op, b, runtime, "mgpuMemHostRegisterMemRef")
    } else if op.is::<gpu::HostUnregister>(b) {
        memory::register(op, b, runtime, "mgpuMemHostUnregisterMemRef")
    } else if let Some(op) = op.cast::<gpu::SetDefaultDevice>(b) {
        runtime.call(b, "mgpuSetDefaultDevice", &[op.dev_index(b)])?;
        b.erase(op);
        Ok(())
    } else if op.is::<gpu::Launch>(b) {
        Err(op.error(b, "must be outlined first, by --gpu-kernel-outlining"))
    } else if gpu::takes_tokens(op, b) {
        Err(op.error(b, "cannot be lowered: the runtime has no sparse linear algebra"))
    } else {
        Err(op.error(b, "can only run in a kernel, but stands in the host's code"))
    }
}

/// What stands for `value`, an operand of `user`, in the llvm dialect.
fn converted(user: Op, value: Value, b: &mut Builder) -> Result<Value> {
    let ty = value.ty(b);
    let new = convert_type(ty)
        .ok_or_else(|| user.error(b, format_args!("uses {ty}, which the llvm dialect has no type for")))?;
    Ok(if new == ty { value } else { UnrealizedCast::build(b, &[new], &[value]).result(b) })
}
