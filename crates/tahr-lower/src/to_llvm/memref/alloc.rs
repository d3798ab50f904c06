//! Heap and stack memory.

use tahr_dialects::llvm::{self, FuncType};
use tahr_dialects::memref::{Alloc, Alloca, AllocaScope, AllocaScopeReturn, Dealloc, Realloc};
use tahr_dialects::mixed::{self, Mixed};
use tahr_ir::{Builder, DYNAMIC, InsertPoint, Op, Type, Value};
use tahr_rewrite::{Conversion, Converter, Values};

use super::views::replace_by_descriptor;
use super::{blocks, byte_count, convert_indices, in_space};
use crate::memref::geometry::{Geometry, LLVM};
use crate::to_llvm::descriptor::Descriptor;
use crate::to_llvm::types::pointer_type;
use crate::to_llvm::{offsets, runtime};

/// What `aligned_alloc` is asked for at least.
const LEAST_ALIGNMENT: i64 = 16;

/// Which functions manage the heap.
#[derive(Clone, Copy, Default)]
pub(super) struct Heap {
    pub aligned_alloc: bool,
    pub generic_names: bool,
}

pub(super) fn populate(conversion: &mut Conversion, heap: Heap) {
    conversion.add(move |op, b, c| alloc(op, b, c, heap)).add(move |op, b, c| realloc(op, b, c, heap));
    conversion.add(move |op, b, c| dealloc(op, b, c, heap)).add(alloca).add(alloca_scope);
}

impl Heap {
    fn call(self, b: &mut Builder, c: &mut Converter, name: &str, arguments: &[Value]) -> Option<llvm::Call> {
        let ty = FuncType::new(&b.types(arguments), (name != "free").then(llvm::ptr_type));
        let generic = self.generic_names.then(|| format!("_mlir_memref_to_llvm_{}", name.replace("malloc", "alloc")));
        let function = runtime::declare(b, c, generic.as_deref().unwrap_or(name), ty)?;
        Some(llvm::call_func(b, function, arguments))
    }

    /// Gives the pointer to free, and the first multiple of `alignment` from there, which `bytes` follow.
    fn allocate(self, b: &mut Builder, c: &mut Converter, bytes: Mixed, alignment: Option<i64>) -> Option<[Value; 2]> {
        let alignment = if self.aligned_alloc { alignment.max(Some(LEAST_ALIGNMENT)) } else { alignment }.unwrap_or(1);
        let padded = offsets::add(b, bytes, (alignment - 1).into());
        let padded = offsets::value(b, padded);
        if self.aligned_alloc {
            let (mask, alignment) = (llvm::constant_index(b, -alignment), llvm::constant_index(b, alignment));
            let rounded = llvm::And::emit(b, padded, mask);
            return Some([self.call(b, c, "aligned_alloc", &[alignment, rounded])?.result(b); 2]);
        }
        let allocated = self.call(b, c, "malloc", &[padded])?.result(b);
        if alignment == 1 {
            return Some([allocated; 2]);
        }
        // Stepping from the pointer, and not making one from a number, keeps it known where it points.
        let (address, zero) = (llvm::PtrToInt::emit(b, Type::i64(), allocated), llvm::constant_index(b, 0));
        let (negated, mask) = (llvm::Sub::emit(b, zero, address), llvm::constant_index(b, alignment - 1));
        let gap = llvm::And::emit(b, negated, mask);
        Some([allocated, offsets::advance(b, allocated, Type::i8(), gap.into())])
    }

    fn free(self, b: &mut Builder, c: &mut Converter, pointer: Value) -> Option<()> {
        let pointer = in_space(b, pointer, llvm::ptr_type());
        self.call(b, c, "free", &[pointer]).map(drop)
    }
}

/// The buffer that an op's result needs.
struct Request {
    element: Type,
    pointer: Type,
    geometry: Geometry,
    count: Mixed,
    alignment: Option<i64>,
}

impl Request {
    fn of(op: Op, b: &mut Builder, c: &mut Converter, sizes: &[Value]) -> Option<Self> {
        let ty = op.result(b).ty(b);
        let (memref, element, pointer) = (ty.as_memref()?, c.ty(ty).and(c.ty(ty.scalar()))?, pointer_type(ty)?);
        let natural = llvm::layout_of(element);
        let mut known = memref.shape.iter().filter(|&&size| size != DYNAMIC);
        let least_bytes =
            known.try_fold(natural.map_or(1, |layout| layout.size as i64), |bytes, &size| bytes.checked_mul(size));
        if least_bytes.is_none() && !memref.shape.contains(&0) {
            return c.fail(op.error(b, format_args!("needs more bytes for {ty} than an address can count")));
        }
        let sizes = convert_indices(b, c, &mixed::merge(sizes, &memref.shape))?;
        let (geometry, count) = if memref.layout.is_none() {
            let geometry = Geometry::row_major(b, &LLVM, sizes);
            let outermost = geometry.sizes.first().zip(geometry.strides.first());
            let count = outermost.map_or(1.into(), |(&size, &stride)| LLVM.mul(b, size, stride));
            (geometry, count)
        } else {
            Self::strided(op, b, c, sizes)?
        };
        // `malloc` aligns for every scalar, but not for every vector.
        let for_element = natural.map(|layout| layout.align as i64).filter(|&bytes| bytes > 8);
        let alignment = op.attr(b, "alignment").and_then(|bytes| bytes.as_i64()).max(for_element);
        Some(Self { element, pointer, geometry, count, alignment })
    }

    /// Also gives how many elements there are up to the last one.
    fn strided(op: Op, b: &mut Builder, c: &mut Converter, sizes: Vec<Mixed>) -> Option<(Geometry, Mixed)> {
        let layout = op.result(b).ty(b).as_memref()?.strided_layout()?;
        if layout.strides.iter().chain([&layout.offset]).any(|&number| number < 0) {
            return c.fail(op.error(b, "can be converted only if its strides and offset are static and not negative"));
        }
        let (offset, strides) =
            (layout.offset.into(), layout.strides.into_iter().map(Mixed::Static).collect::<Vec<_>>());
        let start = LLVM.add(b, offset, 1.into());
        let count = sizes.iter().zip(&strides).fold(start, |count, (&size, &stride)| LLVM.step(b, count, size, stride));
        Some((Geometry { offset, sizes, strides }, count))
    }

    fn on_heap(&self, b: &mut Builder, c: &mut Converter, heap: Heap) -> Option<[Value; 2]> {
        let bytes = byte_count(b, self.element, self.count);
        let [allocated, aligned] = heap.allocate(b, c, bytes, self.alignment)?;
        let cast = in_space(b, allocated, self.pointer);
        Some([cast, if aligned == allocated { cast } else { in_space(b, aligned, self.pointer) }])
    }
}

fn alloc(op: Alloc, b: &mut Builder, c: &mut Converter, heap: Heap) -> Option<()> {
    let request = Request::of(*op, b, c, &Values::from(op.dynamic_sizes(b)))?;
    let pointers = request.on_heap(b, c, heap)?;
    replace_by_descriptor(op, b, c, pointers, request.geometry)
}

fn realloc(op: Realloc, b: &mut Builder, c: &mut Converter, heap: Heap) -> Option<()> {
    let old = Descriptor::of(b, c, op.source(b))?;
    let request = Request::of(*op, b, c, op.dynamic_result_size(b).as_slice())?;
    let pointers = request.on_heap(b, c, heap)?;
    let [old_length, new_length] = [old.size(b, 0), request.geometry.sizes[0]].map(|length| offsets::value(b, length));
    let kept = llvm::SMin::emit(b, old_length, new_length);
    let bytes = byte_count(b, request.element, kept.into());
    let (bytes, source, allocated) = (offsets::value(b, bytes), old.aligned(b), old.allocated(b));
    llvm::Memcpy::build(b, pointers[1], source, bytes, false);
    heap.free(b, c, allocated)?;
    replace_by_descriptor(op, b, c, pointers, request.geometry)
}

fn dealloc(op: Dealloc, b: &mut Builder, c: &mut Converter, heap: Heap) -> Option<()> {
    let allocated = super::query::allocated_pointer(b, c, op.memref(b))?;
    heap.free(b, c, allocated)?;
    c.replace(b, op, &[])
}

fn alloca(op: Alloca, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let request = Request::of(*op, b, c, &Values::from(op.dynamic_sizes(b)))?;
    let (count, alignment) = (offsets::value(b, request.count), op.alignment(b).and(request.alignment));
    let slot = llvm::Alloca::build(b, request.pointer, count, request.element).set_alignment(b, alignment).res(b);
    replace_by_descriptor(op, b, c, [slot; 2], request.geometry)
}

fn alloca_scope(op: AllocaScope, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let body = op.body(b);
    let stack = llvm::StackSave::emit(b, llvm::ptr_type());
    if let Some(block) = body.single_block(b) {
        let end = block.last(b)?;
        let values = Values::from(end.operands(b));
        b.erase(end);
        b.inline_block(block, InsertPoint::Before(*op), &[]);
        llvm::StackRestore::build(b, stack);
        b.replace(op, &values);
        return Some(());
    }
    let types: Vec<_> = b.types(op.outputs(b)).into_iter().map(|ty| c.ty(ty)).collect::<Option<_>>()?;
    let (head, tail) = blocks::split_before(*op, b, c)?;
    let ends: Vec<_> = body.blocks(b).filter_map(|block| block.last(b)?.cast::<AllocaScopeReturn>(b)).collect();
    for end in ends {
        let b = &mut Builder::before(b, end);
        let values = c.operands(b, end)?;
        llvm::Br::build(b, &values, tail);
        b.erase(end);
    }
    let (entry, location) = (body.entry(b)?, b.location);
    llvm::Br::build(&mut b.at_end(head), &[], entry);
    b.move_blocks_before(body, tail);
    let results: Values = types.into_iter().map(|ty| b.add_argument(tail, ty, location)).collect();
    llvm::StackRestore::build(b, stack);
    c.replace(b, op, &results)
}
