//! How values cross between Rust and compiled code: as a row of 64-bit words.
//!
//! A scalar is in the low bytes of one word. A memref is the fields of its descriptor: the pointer to free, the pointer
//! to the data, the offset, the sizes and the strides. A tensor of the `mg` dialect is a row-major memref.

use std::ops::Range;

use smallvec::SmallVec;
use tahr_dialects::llvm;
use tahr_ir::{StridedLayout, Type};

use super::scalar::{Scalar, is_scalar};

pub type Words = SmallVec<[u64; 32]>;

/// The layout of a memref or tensor that can cross.
pub(super) fn layout(ty: Type) -> Option<StridedLayout> {
    match ty.as_memref() {
        Some(memref) => memref.strided_layout().filter(|_| memref.memory_space.is_none()),
        None => ty.as_tensor().map(|tensor| StridedLayout::row_major(&tensor.shape)),
    }
}

/// Whether a memref or tensor has no gaps, whatever its sizes turn out to be.
pub(super) fn is_row_major(ty: Type) -> bool {
    ty.as_memref().is_none_or(|memref| memref.layout.is_none())
}

pub(super) fn can_cross(ty: Type) -> bool {
    is_scalar(ty.scalar()) && (is_scalar(ty) || layout(ty).is_some())
}

/// Whether `ty`, which can cross, is a memref or tensor of `T`.
pub(super) fn holds<T: Scalar>(ty: Type) -> bool {
    ty.element().is_some_and(T::fits)
}

pub(super) fn count(types: &[Type]) -> usize {
    types.iter().map(|ty| ty.rank().map_or(1, |rank| 3 + 2 * rank)).sum()
}

/// The type in the llvm dialect of each word.
pub(super) fn lowered(types: &[Type]) -> Vec<Type> {
    let lower = |&ty: &Type| match (ty.rank(), ty.width()) {
        (Some(rank), _) => [vec![llvm::ptr_type(); 2], vec![Type::i64(); 1 + 2 * rank]].concat(),
        (None, Some(width)) if ty.is_integer_or_index() => vec![Type::integer(width)],
        _ => vec![ty],
    };
    types.iter().flat_map(lower).collect()
}

/// A memref that compiled code has handed over.
pub(super) struct Descriptor<'a> {
    pub allocated: u64,
    aligned: u64,
    offset: u64,
    sizes: &'a [u64],
    strides: &'a [u64],
}

impl Descriptor<'_> {
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.sizes.iter().map(|&size| size as usize)
    }

    pub fn len(&self) -> usize {
        self.sizes().fold(1, usize::wrapping_mul)
    }

    pub fn first<T>(&self) -> *mut T {
        (self.aligned as *mut T).wrapping_offset(self.offset as isize)
    }

    /// The elements in row-major order.
    ///
    /// # Safety
    /// They must be alive, initialised, and of the type `T`.
    pub unsafe fn to_vec<T: Scalar>(&self) -> Vec<T> {
        let (count, mut elements) = (self.len(), Vec::with_capacity(self.len()));
        let length = self.sizes().last().unwrap_or(1);
        let step = self.strides.last().map_or(1, |&stride| stride as isize);
        while elements.len() < count {
            let (mut start, mut row) = (self.first::<T>(), elements.len() / length);
            for (&size, &stride) in self.sizes.iter().zip(self.strides).rev().skip(1) {
                start = start.wrapping_offset((row % size as usize) as isize * stride as isize);
                row /= size as usize;
            }
            // SAFETY: the caller's promise.
            elements.extend((0..length).map(|column| unsafe { start.offset(column as isize * step).read() }));
        }
        elements
    }
}

/// Takes values of known types off a row of words.
pub struct Reader<'a> {
    types: &'a [Type],
    words: &'a [u64],
    /// The bytes that have become Rust slices, and whether each is mutable.
    lent: SmallVec<[(Range<usize>, bool); 4]>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(types: &'a [Type], words: &'a [u64]) -> Self {
        Self { types, words, lent: SmallVec::new() }
    }

    /// The words of the next value.
    fn next(&mut self) -> &'a [u64] {
        let (ty, words);
        (ty, self.types) = self.types.split_at(1);
        (words, self.words) = self.words.split_at(count(ty));
        words
    }

    pub(super) fn scalar<T: Scalar>(&mut self) -> T {
        T::from_word(self.next()[0])
    }

    pub(super) fn memref(&mut self) -> Descriptor<'a> {
        let (fields, rest) = self.next().split_at(3);
        let (sizes, strides) = rest.split_at(rest.len() / 2);
        Descriptor { allocated: fields[0], aligned: fields[1], offset: fields[2], sizes, strides }
    }

    /// The memrefs among the remaining values.
    pub(super) fn memrefs(mut self) -> impl Iterator<Item = Descriptor<'a>> {
        self.types.iter().filter_map(move |ty| {
            if ty.rank().is_some() {
                return Some(self.memref());
            }
            self.next();
            None
        })
    }

    /// The elements of a row-major memref, unless Rust's rules forbid a slice of them beside the earlier ones.
    pub(super) fn slice<T: Scalar>(&mut self, is_mutable: bool) -> Result<*mut [T], String> {
        let memref = self.memref();
        let (first, len) = (memref.first::<T>(), memref.len());
        if len == 0 {
            return Ok(std::ptr::slice_from_raw_parts_mut(std::ptr::dangling_mut(), 0));
        } else if first.is_null() || !first.is_aligned() {
            return Err("it was given a memref whose address is null or misaligned".into());
        }
        let bytes = first.addr()..first.wrapping_add(len).addr();
        let overlaps = |other: &Range<usize>| other.start < bytes.end && bytes.start < other.end;
        if self.lent.iter().any(|(other, was_mutable)| (is_mutable || *was_mutable) && overlaps(other)) {
            return Err("it was given memrefs that overlap, but takes one of them as `&mut`".into());
        }
        self.lent.push((bytes, is_mutable));
        Ok(std::ptr::slice_from_raw_parts_mut(first, len))
    }
}
