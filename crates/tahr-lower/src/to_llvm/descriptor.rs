//! What a memref is in the llvm dialect.
//!
//! A ranked memref is a struct of the pointer to free, the aligned pointer, the offset, the sizes and the strides.
//! An unranked one is its rank and a pointer to such a struct in memory. All indices here have the type `i64`.

use tahr_dialects::llvm::{self, ExtractValue, GepFlags, InsertValue};
use tahr_dialects::mixed::Mixed;
use tahr_ir::{Builder, StridedLayout, Type, Value};
use tahr_rewrite::Converter;

use super::offsets;
use super::types::{convert_type, descriptor_type, pointer_type, unranked_descriptor_type};
use crate::memref::geometry::LLVM;

const ALLOCATED: i64 = 0;
const ALIGNED: i64 = 1;
const OFFSET: i64 = 2;
const SIZES: i64 = 3;
const STRIDES: i64 = 4;

/// The bytes of a pointer, and of every other field of a descriptor.
const WORD: i64 = 8;

/// A ranked memref's struct. What the memref's type says is taken from there, and not read from the struct.
#[derive(Clone)]
pub struct Descriptor {
    value: Value,
    element: Type,
    shape: &'static [i64],
    layout: StridedLayout,
}

impl Descriptor {
    /// The descriptor that stands for `memref` in a conversion, if that is a ranked memref that can be converted.
    pub fn of(b: &mut Builder, c: &mut Converter, memref: Value) -> Option<Self> {
        let ty = memref.ty(b).as_memref()?;
        let (layout, element) = (ty.strided_layout()?, c.ty(ty.element)?);
        Some(Self { value: c.value(b, memref)?, element, shape: &ty.shape, layout })
    }

    /// The descriptor whose struct is `value`, for a memref of the type `ty`.
    pub fn new(ty: Type, value: Value) -> Option<Self> {
        let ty = ty.as_memref()?;
        Some(Self { value, element: convert_type(ty.element)?, shape: &ty.shape, layout: ty.strided_layout()? })
    }

    /// The struct.
    pub fn value(&self) -> Value {
        self.value
    }

    /// The converted type of an element.
    pub fn element(&self) -> Type {
        self.element
    }

    /// The pointer that the allocator gave.
    pub fn allocated(&self, b: &mut Builder) -> Value {
        ExtractValue::emit(b, self.value, [ALLOCATED])
    }

    /// The pointer from which the offset counts.
    pub fn aligned(&self, b: &mut Builder) -> Value {
        ExtractValue::emit(b, self.value, [ALIGNED])
    }

    /// How many elements after the aligned pointer the first lies.
    pub fn offset(&self, b: &mut Builder) -> Mixed {
        Mixed::or_else(self.layout.offset, || ExtractValue::emit(b, self.value, [OFFSET]))
    }

    /// The size of a dimension.
    pub fn size(&self, b: &mut Builder, dimension: usize) -> Mixed {
        Mixed::or_else(self.shape[dimension], || ExtractValue::emit(b, self.value, [SIZES, dimension as i64]))
    }

    /// The stride of a dimension.
    pub fn stride(&self, b: &mut Builder, dimension: usize) -> Mixed {
        Mixed::or_else(self.layout.strides[dimension], || {
            ExtractValue::emit(b, self.value, [STRIDES, dimension as i64])
        })
    }

    /// The size of each dimension.
    pub fn sizes(&self, b: &mut Builder) -> Vec<Mixed> {
        (0..self.shape.len()).map(|dimension| self.size(b, dimension)).collect()
    }

    /// All fields.
    pub fn parts(&self, b: &mut Builder) -> Parts {
        let (allocated, aligned, offset, sizes) = (self.allocated(b), self.aligned(b), self.offset(b), self.sizes(b));
        let strides = (0..sizes.len()).map(|dimension| self.stride(b, dimension)).collect();
        Parts { allocated, aligned, offset, sizes, strides }
    }

    /// The address of the element at `indices`, which need not be in bounds. Missing indices at the end count as 0.
    pub fn address(&self, b: &mut Builder, indices: &[Value]) -> Value {
        self.address_with(b, indices, GepFlags::NONE)
    }

    /// The same for an element that is known to exist.
    pub fn address_in_bounds(&self, b: &mut Builder, indices: &[Value]) -> Value {
        self.address_with(b, indices, GepFlags::INBOUNDS)
    }

    fn address_with(&self, b: &mut Builder, indices: &[Value], flags: GepFlags) -> Value {
        // The offset has a step of its own, which then does not depend on any loop.
        let (aligned, offset) = (self.aligned(b), self.offset(b));
        let first = offsets::advance(b, aligned, self.element, offset);
        let mut position = Mixed::Static(0);
        for (dimension, &index) in indices.iter().enumerate() {
            let stride = self.stride(b, dimension);
            let step = offsets::mul(b, index.into(), stride);
            position = offsets::add(b, position, step);
        }
        let Mixed::Dynamic(position) = position else { return first };
        llvm::gep(b, self.element, first, &[position.into()]).set_no_wrap_flags(b, flags).res(b)
    }
}

/// The fields of a ranked memref's descriptor, each by itself.
#[derive(Clone)]
pub struct Parts {
    /// The pointer that the allocator gave.
    pub allocated: Value,
    /// The pointer from which the offset counts.
    pub aligned: Value,
    /// How many elements after that the first lies.
    pub offset: Mixed,
    /// The size of each dimension.
    pub sizes: Vec<Mixed>,
    /// The stride of each dimension.
    pub strides: Vec<Mixed>,
}

impl Parts {
    /// A row-major buffer that starts at `aligned`.
    pub fn row_major(b: &mut Builder, allocated: Value, aligned: Value, sizes: Vec<Mixed>) -> Self {
        Self { allocated, aligned, offset: Mixed::Static(0), strides: LLVM.dense_strides(b, &sizes, 1.into()), sizes }
    }

    /// Creates the struct.
    pub fn pack(&self, b: &mut Builder) -> Value {
        let indices = std::iter::once(&self.offset).chain(&self.sizes).chain(&self.strides);
        let fields = [self.allocated, self.aligned].into_iter().chain(indices.map(|&index| offsets::value(b, index)));
        let fields: Vec<_> = fields.collect();
        pack(b, &fields)
    }
}

/// Where each field of a descriptor lies in its struct; `count` is 2 for an unranked one.
fn field_positions(count: usize) -> impl Iterator<Item = Vec<i64>> {
    let rank = count.saturating_sub(3) as i64 / 2;
    let list = move |field| (0..rank).map(move |dimension| vec![field, dimension]);
    (0..count.min(3) as i64).map(|field| vec![field]).chain(list(SIZES)).chain(list(STRIDES))
}

/// The types of the arguments as which a memref of the type `ty`, ranked or not, is passed to a function.
pub(super) fn field_types(ty: Type) -> Option<Vec<Type>> {
    convert_type(ty).filter(|_| ty.is_memref())?;
    Some(match ty.rank() {
        Some(rank) => [vec![pointer_type(ty)?; 2], vec![Type::i64(); 1 + 2 * rank]].concat(),
        None => vec![Type::i64(), llvm::ptr_type()],
    })
}

/// The fields of `descriptor`, which stands for a memref of the type `ty`, as a function takes them.
pub fn unpack(b: &mut Builder, ty: Type, descriptor: Value) -> Vec<Value> {
    let count = ty.rank().map_or(2, |rank| 3 + 2 * rank);
    field_positions(count).map(|position| ExtractValue::emit(b, descriptor, position)).collect()
}

/// The descriptor, ranked or not, that has `fields` in the order of [`field_types`].
pub(super) fn pack(b: &mut Builder, fields: &[Value]) -> Value {
    let ty = match fields.len() {
        2 => unranked_descriptor_type(),
        count => descriptor_type(fields[0].ty(b), (count - 3) / 2),
    };
    let empty = llvm::Poison::emit(b, ty);
    let places = fields.iter().zip(field_positions(fields.len()));
    places.fold(empty, |filled, (&field, position)| InsertValue::emit(b, filled, field, position))
}

/// An unranked memref, taken apart.
#[derive(Clone, Copy)]
pub struct Unranked {
    /// The number of dimensions.
    pub rank: Value,
    /// The address of the ranked descriptor.
    pub pointer: Value,
}

impl Unranked {
    /// Takes apart the struct that stands for an unranked memref.
    pub fn unpack(b: &mut Builder, descriptor: Value) -> Self {
        Self { rank: ExtractValue::emit(b, descriptor, [0]), pointer: ExtractValue::emit(b, descriptor, [1]) }
    }

    /// Creates that struct.
    pub fn pack(self, b: &mut Builder) -> Value {
        pack(b, &[self.rank, self.pointer])
    }

    /// Puts a ranked descriptor on the stack.
    pub fn from_ranked(b: &mut Builder, descriptor: Value, rank: usize) -> Self {
        Self { pointer: spill(b, descriptor), rank: llvm::constant_index(b, rank as i64) }
    }

    /// Makes room on the stack for a descriptor of some rank, and leaves it unwritten.
    pub(super) fn on_stack(b: &mut Builder, rank: Value) -> Self {
        let words = word_count(b, rank);
        let words = offsets::value(b, words);
        Self { rank, pointer: llvm::alloca(b, Type::i64(), words).res(b) }
    }

    /// How many bytes the ranked descriptor takes.
    pub(super) fn byte_count(self, b: &mut Builder) -> Value {
        let words = word_count(b, self.rank);
        let bytes = offsets::mul(b, words, WORD.into());
        offsets::value(b, bytes)
    }

    /// Copies the ranked descriptor to `pointer`, and gives the memref that lies there.
    pub(super) fn copy_to(self, b: &mut Builder, pointer: Value) -> Self {
        let bytes = self.byte_count(b);
        llvm::Memcpy::build(b, pointer, self.pointer, bytes, false);
        Self { pointer, ..self }
    }

    /// The address of the pointer that the allocator gave.
    pub(super) fn allocated_address(self) -> Value {
        self.pointer
    }

    /// The address of the pointer from which the offset counts.
    pub(super) fn aligned_address(self, b: &mut Builder) -> Value {
        self.word(b, ALIGNED.into())
    }

    /// The address of the offset.
    pub(super) fn offset_address(self, b: &mut Builder) -> Value {
        self.word(b, OFFSET.into())
    }

    /// The address of a dimension's size.
    pub(super) fn size_address(self, b: &mut Builder, dimension: Mixed) -> Value {
        let position = offsets::add(b, dimension, SIZES.into());
        self.word(b, position)
    }

    /// The address of a dimension's stride.
    pub(super) fn stride_address(self, b: &mut Builder, dimension: Mixed) -> Value {
        let position = offsets::add(b, self.rank.into(), dimension);
        self.size_address(b, position)
    }

    fn word(self, b: &mut Builder, position: Mixed) -> Value {
        offsets::advance(b, self.pointer, Type::i64(), position)
    }
}

fn word_count(b: &mut Builder, rank: Value) -> Mixed {
    let lists = offsets::mul(b, rank.into(), 2.into());
    offsets::add(b, lists, SIZES.into())
}

/// Puts `value` on the stack, and gives its address.
pub fn spill(b: &mut Builder, value: Value) -> Value {
    let (one, ty) = (llvm::constant_index(b, 1), value.ty(b));
    let slot = llvm::alloca(b, ty, one).res(b);
    llvm::Store::build(b, value, slot);
    slot
}
