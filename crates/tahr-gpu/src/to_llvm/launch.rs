//! Giving a `gpu.launch_func` its stream, and the arguments as the lowered kernel takes them.

use tahr_dialects::llvm;
use tahr_ir::{Builder, DYNAMIC, Ir, Op, OpState, Result, Type, Value, ensure};
use tahr_lower::to_llvm::descriptor;

use super::runtime::Runtime;
use super::{converted, memory, streams};
use crate::gpu::{self, LaunchFunc};

pub(super) fn lower(op: LaunchFunc, b: &mut Builder, runtime: &mut Runtime, is_bare: bool) -> Result {
    let mut arguments = Vec::new();
    for value in op.kernel_operands(b).to_vec() {
        arguments.extend(pass(*op, value, b, is_bare)?);
    }
    if let Some(kernel) = runtime.kernel(op, b) {
        check_parameters(op, kernel, &b.types(&arguments), b)?;
    }
    let (own, stream) = (op.async_object(b), streams::join(*op, b, runtime)?);
    ensure!(own.is_none() || stream.is_none(), op, b, "cannot have both a stream and tokens");

    // The groups between the tokens and the arguments are the sizes.
    let mut groups = vec![Vec::new()];
    for group in 1..op.def(b).operands.len() - 2 {
        let sizes = op.operand_group(b, group).to_vec();
        groups.push(sizes.into_iter().map(|size| converted(*op, size, b)).collect::<Result<_>>()?);
    }
    groups.extend([arguments, Vec::from_iter(stream.or(own))]);
    let mut state = OpState::like(b, *op);
    state.result_types.clear();
    state.set_operand_groups(&groups.iter().map(Vec::as_slice).collect::<Vec<_>>());
    b.build(state);
    streams::finish(*op, b, runtime, stream, &[])
}

/// The values as which the kernel gets `value`.
fn pass(op: Op, value: Value, b: &mut Builder, is_bare: bool) -> Result<Vec<Value>> {
    let ty = value.ty(b);
    let Some(memref) = ty.as_memref() else {
        ensure!(
            !ty.is_memref(),
            op,
            b,
            "cannot pass {ty}, whose sizes lie in the host's memory; cast it to a rank first"
        );
        return Ok(vec![converted(op, value, b)?]);
    };
    let fields = memory::descriptor(op, value, b)?;
    if !is_bare {
        return Ok(descriptor::unpack(b, ty, fields.value()));
    }
    let is_static = memref.strided_layout().is_some_and(|layout| {
        !memref.shape.iter().chain(&layout.strides).chain([&layout.offset]).any(|&number| number == DYNAMIC)
    });
    ensure!(is_static, op, b, "passes {ty} as a bare pointer, so its sizes, strides and offset must be static");
    Ok(vec![fields.aligned(b)])
}

/// A kernel that takes other parameters than it is given would read garbage.
fn check_parameters(op: LaunchFunc, kernel: Op, given: &[Type], ir: &Ir) -> Result {
    let fault =
        |message: String| Err(op.error(ir, message).with_note(kernel.location(ir), "the kernel is defined here"));
    if kernel.cast::<gpu::Func>(ir).is_some_and(|kernel| kernel.function_type(ir).inputs != given) {
        return fault("needs its kernel to be lowered first, by --convert-gpu-to-nvvm".into());
    }
    let Some(wanted) = kernel.cast::<llvm::Func>(ir).map(|kernel| &kernel.function_type(ir).params) else {
        return Ok(());
    };
    let agree = |(&given, &wanted): (&Type, &Type)| given == wanted || (llvm::is_ptr(given) && llvm::is_ptr(wanted));
    if given.len() != wanted.len() || !given.iter().zip(wanted.iter()).all(agree) {
        return fault(format!(
            "passes {given:?}, but its kernel takes {wanted:?}; both sides must use bare pointers, or neither"
        ));
    }
    Ok(())
}
