//! Getting, freeing and registering memory.

use tahr_dialects::llvm;
use tahr_dialects::mixed::{self, Mixed};
use tahr_ir::builtin::UnrealizedCast;
use tahr_ir::{Builder, DYNAMIC, Ir, Op, Result, Type, Value, ensure};
use tahr_lower::to_llvm::descriptor::{Descriptor, Parts, Unranked};
use tahr_lower::to_llvm::offsets;
use tahr_lower::to_llvm::types::{convert_type, pointer_type};

use super::runtime::Runtime;
use super::{converted, streams};
use crate::gpu::{Alloc, Dealloc};

/// The descriptor of `memref`, a ranked operand of `user`.
pub(super) fn descriptor(user: Op, memref: Value, b: &mut Builder) -> Result<Descriptor> {
    let value = converted(user, memref, b)?;
    Ok(Descriptor::new(memref.ty(b), value).expect("a ranked memref that converts has a descriptor"))
}

/// The bytes from one element of a memref to the next.
pub(super) fn element_size(user: Op, memref: Type, ir: &Ir) -> Result<i64> {
    let size = convert_type(memref).and(convert_type(memref.scalar())).and_then(llvm::layout_of);
    let size = size.and_then(|layout| i64::try_from(layout.size).ok());
    size.ok_or_else(|| user.error(ir, format_args!("uses {memref}, which the llvm dialect has no layout for")))
}

/// `pointer` as one of the type `ty`, which may be in another address space.
pub(super) fn in_space(b: &mut Builder, pointer: Value, ty: Type) -> Value {
    if pointer.ty(b) == ty { pointer } else { llvm::AddrSpaceCast::emit(b, ty, pointer) }
}

pub(super) fn alloc(op: Alloc, b: &mut Builder, runtime: &mut Runtime) -> Result {
    let ty = op.memref(b).ty(b);
    let (shape, size) = (ty.shape().unwrap_or_default(), element_size(*op, ty, b)?);
    let memref = ty.as_memref().expect("the op's table demands a ranked memref");
    ensure!(memref.layout.is_none(), op, b, "can only be lowered for a memref with no layout, not {ty}");
    let least = shape.iter().filter(|&&size| size != DYNAMIC).try_fold(size, |bytes, &size| bytes.checked_mul(size));
    ensure!(least.is_some() || shape.contains(&0), op, b, "needs more bytes for {ty} than an address can count");

    let dynamic = op.dynamic_sizes(b).to_vec().into_iter().map(|size| converted(*op, size, b));
    let sizes: Vec<Mixed> = mixed::merge(&dynamic.collect::<Result<Vec<_>>>()?, shape);
    let bytes = sizes.iter().fold(size.into(), |bytes, &size| offsets::mul(b, bytes, size));
    let (bytes, stream) = (offsets::value(b, bytes), streams::join(*op, b, runtime)?);
    let given = stream.unwrap_or_else(|| llvm::Zero::emit(b, llvm::ptr_type()));
    let is_shared = u8::from(op.host_shared(b));
    let is_shared = llvm::constant_int(b, Type::i8(), is_shared);
    let pointer = runtime.ask(b, "mgpuMemAlloc", &[bytes, given, is_shared])?;
    let pointer = in_space(b, pointer, pointer_type(ty).expect("the memref converts"));
    let descriptor = Parts::row_major(b, pointer, pointer, sizes).pack(b);
    let memref = UnrealizedCast::build(b, &[ty], &[descriptor]).result(b);
    streams::finish(*op, b, runtime, stream, &[memref])
}

pub(super) fn dealloc(op: Dealloc, b: &mut Builder, runtime: &mut Runtime) -> Result {
    let pointer = descriptor(*op, op.memref(b), b)?.allocated(b);
    let (pointer, stream) = (in_space(b, pointer, llvm::ptr_type()), streams::join(*op, b, runtime)?);
    let given = stream.unwrap_or_else(|| llvm::Zero::emit(b, llvm::ptr_type()));
    runtime.call(b, "mgpuMemFree", &[pointer, given])?;
    streams::finish(*op, b, runtime, stream, &[])
}

/// Hands the unranked operand of `op` to the function `name`.
pub(super) fn register(op: Op, b: &mut Builder, runtime: &mut Runtime, name: &str) -> Result {
    let memref = op.operand(b, 0);
    let (size, descriptor) = (element_size(op, memref.ty(b), b)?, converted(op, memref, b)?);
    let (Unranked { rank, pointer }, size) = (Unranked::unpack(b, descriptor), llvm::constant_index(b, size));
    runtime.call(b, name, &[rank, pointer, size])?;
    b.erase(op);
    Ok(())
}
