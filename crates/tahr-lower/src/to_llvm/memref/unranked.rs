//! The ops whose operand or result may be unranked.

use tahr_dialects::llvm::{self, ICmpPredicate};
use tahr_dialects::memref::{Cast, MemorySpaceCast, Reshape};
use tahr_dialects::mixed::Mixed;
use tahr_ir::{Builder, Type, Value};
use tahr_rewrite::{Conversion, Converter};

use super::query::{pointers, unranked};
use super::views::{replace_by_descriptor, source_of};
use super::{blocks, in_space};
use crate::memref::geometry::{Geometry, LLVM};
use crate::to_llvm::descriptor::{Descriptor, Unranked};
use crate::to_llvm::elementwise::resize;
use crate::to_llvm::offsets;
use crate::to_llvm::types::pointer_type;

pub(super) fn populate(conversion: &mut Conversion) {
    conversion.add(cast).add(memory_space_cast).add(reshape_to_ranked).add(reshape_to_unranked);
}

fn cast(op: Cast, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (from, to) = (op.source(b).ty(b), op.dest(b).ty(b));
    let (source, ty) = (c.value(b, op.source(b))?, c.ty(to)?);
    let result = match (from.rank(), to.rank()) {
        (Some(rank), None) => Unranked::from_ranked(b, source, rank).pack(b),
        (None, _) => {
            let address = Unranked::unpack(b, source).pointer;
            llvm::Load::emit(b, ty, address)
        }
        _ => source,
    };
    c.replace(b, op, &[result])
}

fn store_pointers(b: &mut Builder, memref: Unranked, [allocated, aligned]: [Value; 2]) {
    llvm::Store::build(b, allocated, memref.allocated_address());
    let address = memref.aligned_address(b);
    llvm::Store::build(b, aligned, address);
}

fn memory_space_cast(op: MemorySpaceCast, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (source, ty) = (op.source(b), pointer_type(op.dest(b).ty(b))?);
    if source.ty(b).rank().is_some() {
        let (pointers, geometry) = source_of(*op, b, c)?;
        let pointers = pointers.map(|pointer| in_space(b, pointer, ty));
        return replace_by_descriptor(op, b, c, pointers, geometry);
    }
    let (original, pointers) =
        (unranked(b, c, source)?, pointers(b, c, source)?.map(|pointer| in_space(b, pointer, ty)));
    let room = Unranked::on_stack(b, original.rank).pointer;
    let copy = original.copy_to(b, room);
    store_pointers(b, copy, pointers);
    let result = copy.pack(b);
    c.replace(b, op, &[result])
}

fn load_size(b: &mut Builder, shape: &Descriptor, dimension: Value) -> Value {
    let address = shape.address_in_bounds(b, &[dimension]);
    let size = llvm::Load::emit(b, shape.element(), address);
    resize(b, size, Type::i64(), true)
}

fn reshape_to_ranked(op: Reshape, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let known = op.result(b).ty(b).shape()?;
    let (pointers, shape) = (pointers(b, c, op.source(b))?, Descriptor::of(b, c, op.shape(b))?);
    let mut read = |dimension| {
        let dimension = llvm::constant_index(b, dimension);
        load_size(b, &shape, dimension)
    };
    let sizes = (0..).zip(known).map(|(dimension, &size)| Mixed::or_else(size, || read(dimension))).collect();
    let geometry = Geometry::row_major(b, &LLVM, sizes);
    replace_by_descriptor(op, b, c, pointers, geometry)
}

fn reshape_to_unranked(op: Reshape, b: &mut Builder, c: &mut Converter) -> Option<()> {
    op.result(b).ty(b).rank().is_none().then_some(())?;
    let (pointers, shape) = (pointers(b, c, op.source(b))?, Descriptor::of(b, c, op.shape(b))?);
    let rank = shape.size(b, 0);
    let (rank, zero, one) = (offsets::value(b, rank), llvm::constant_index(b, 0), llvm::constant_index(b, 1));
    let memref = Unranked::on_stack(b, rank);
    store_pointers(b, memref, pointers);
    let offset = memref.offset_address(b);
    llvm::Store::build(b, zero, offset);

    // A loop from the last dimension to the first, which carries how many are left and the next stride.
    let ((head, tail), location) = (blocks::split_before(*op, b, c)?, b.location);
    let [test, body] = [b.create_block(), b.create_block()].map(|block| {
        b.insert_block_before(block, tail);
        block
    });
    let [left, stride] = [(); 2].map(|()| b.add_argument(test, Type::i64(), location));
    llvm::Br::build(&mut b.at_end(head), &[rank, one], test);
    let is_done = llvm::ICmp::emit(&mut b.at_end(test), left, zero, ICmpPredicate::Eq);
    llvm::CondBr::build(&mut b.at_end(test), is_done, &[], &[], tail, body);
    let step = &mut b.at_end(body);
    let dimension = llvm::Sub::emit(step, left, one);
    let size = load_size(step, &shape, dimension);
    let addresses = [memref.size_address(step, dimension.into()), memref.stride_address(step, dimension.into())];
    llvm::Store::build(step, size, addresses[0]);
    llvm::Store::build(step, stride, addresses[1]);
    let next_stride = llvm::Mul::emit(step, stride, size);
    llvm::Br::build(step, &[dimension, next_stride], test);

    let result = memref.pack(b);
    c.replace(b, op, &[result])
}
