//! Where a thread is, from the special registers. Positions and counts are `i32` here.

use tahr_dialects::llvm;
use tahr_ir::{Builder, Op, OpState, Type, Value};

use super::{cast, int};
use crate::gpu::Dimension;
use crate::nvvm;

pub(super) const WARP_SIZE: i32 = 32;

/// Reads the register `name`, such as `tid.x`.
pub(super) fn read(b: &mut Builder, name: &str) -> Value {
    let mut registers = nvvm::DIALECT.all_ops();
    let def = registers.find(|def| def.name.strip_prefix("nvvm.read.ptx.sreg.") == Some(name));
    let mut state = OpState::new(def.expect("the nvvm dialect has the register"), b.location);
    state.result_types.push(Type::i32());
    b.build(state).result(b)
}

/// The thread's number in its block. Each warp has 32 that follow each other.
pub(super) fn thread_number(b: &mut Builder) -> Value {
    let mut number = read(b, "tid.z");
    for (size, position) in [("ntid.y", "tid.y"), ("ntid.x", "tid.x")] {
        let (size, position) = (read(b, size), read(b, position));
        let before = llvm::Mul::emit(b, number, size);
        number = llvm::Add::emit(b, before, position);
    }
    number
}

pub(super) fn thread_count(b: &mut Builder) -> Value {
    let [x, y, z] = ["ntid.x", "ntid.y", "ntid.z"].map(|name| read(b, name));
    let plane = llvm::Mul::emit(b, x, y);
    llvm::Mul::emit(b, plane, z)
}

pub(super) fn warp_number(b: &mut Builder) -> Value {
    let (thread, size) = (thread_number(b), int(b, WARP_SIZE));
    llvm::UDiv::emit(b, thread, size)
}

pub(super) fn warp_count(b: &mut Builder) -> Value {
    let (threads, spare, size) = (thread_count(b), int(b, WARP_SIZE - 1), int(b, WARP_SIZE));
    let padded = llvm::Add::emit(b, threads, spare);
    llvm::UDiv::emit(b, padded, size)
}

/// How many lanes this warp has. The last of a block may have fewer than 32.
pub(super) fn lane_count(b: &mut Builder) -> Value {
    let (threads, warp, size) = (thread_count(b), warp_number(b), int(b, WARP_SIZE));
    let before = llvm::Mul::emit(b, warp, size);
    let left = llvm::Sub::emit(b, threads, before);
    llvm::UMin::emit(b, left, size)
}

/// The result of `op`, if it is one of the ops that give a position or a size.
pub(super) fn lower(op: Op, b: &mut Builder) -> Option<Value> {
    let axis = op.attr(b, "dimension").and_then(|axis| axis.downcast::<Dimension>()).map_or("x", |axis| axis.word());
    let widen = |b: &mut Builder, value| llvm::ZExt::emit(b, Type::i64(), value);
    let along = |b: &mut Builder, name: &str| read(b, &format!("{name}.{axis}"));
    let value = match op.name(b).strip_prefix("gpu.")? {
        "thread_id" => along(b, "tid"),
        "block_dim" => along(b, "ntid"),
        "block_id" => along(b, "ctaid"),
        "grid_dim" => along(b, "nctaid"),
        "cluster_id" => along(b, "clusterid"),
        "cluster_dim" => along(b, "nclusterid"),
        "cluster_block_id" => along(b, "cluster.ctaid"),
        "cluster_dim_blocks" => along(b, "cluster.nctaid"),
        "lane_id" => read(b, "laneid"),
        "subgroup_size" => read(b, "warpsize"),
        "subgroup_id" => warp_number(b),
        "num_subgroups" => warp_count(b),
        "global_id" => {
            let [block, size, thread] =
                ["ctaid", "ntid", "tid"].map(|name| along(b, name)).map(|value| widen(b, value));
            let before = llvm::Mul::emit(b, block, size);
            let position = llvm::Add::emit(b, before, thread);
            return Some(cast(b, position, Type::index()));
        }
        _ => return None,
    };
    let wide = widen(b, value);
    Some(cast(b, wide, Type::index()))
}
