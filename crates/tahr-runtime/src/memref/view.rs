//! Memref descriptors, and safe access to the elements that they describe.

use std::fmt;
use std::slice;

/// The start of a ranked memref's descriptor. Its sizes and then its strides follow in memory.
#[repr(C)]
pub(crate) struct Descriptor {
    allocated: *mut u8,
    aligned: *mut u8,
    offset: i64,
}

/// A `memref<*xT>`.
#[repr(C)]
pub(super) struct Unranked {
    pub(super) rank: usize,
    pub(super) descriptor: *const Descriptor,
}

impl Unranked {
    /// # Safety
    ///
    /// As for [`View::new`].
    pub(super) unsafe fn view<T: Copy>(&self) -> View<'_, T> {
        // SAFETY: the caller's promise.
        unsafe { View::new(self.rank, self.descriptor) }
    }
}

/// Where the elements of a memref lie, counted in elements from its aligned pointer.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layout<'a> {
    pub(super) offset: i64,
    pub(super) sizes: &'a [i64],
    pub(super) strides: &'a [i64],
}

impl<'a> Layout<'a> {
    /// The offset of each element, in row-major order.
    pub(super) fn offsets(self) -> impl Iterator<Item = i64> + 'a {
        let mut indices = vec![0; self.sizes.len()];
        let first = self.sizes.iter().all(|&size| size > 0).then_some(self.offset);
        std::iter::successors(first, move |&offset| {
            // Strides of dimensions of size 1 are arbitrary, so steps wrap on the way.
            let mut offset = offset;
            for (dimension, index) in indices.iter_mut().enumerate().rev() {
                *index += 1;
                offset = offset.wrapping_add(self.strides[dimension]);
                if *index < self.sizes[dimension] {
                    return Some(offset);
                }
                offset = offset.wrapping_sub(index.wrapping_mul(self.strides[dimension]));
                *index = 0;
            }
            None
        })
    }
}

/// A memref whose elements are known to be accessible.
pub(crate) struct View<'a, T> {
    base: *mut T,
    layout: Layout<'a>,
}

impl<'a, T: Copy> View<'a, T> {
    /// # Safety
    ///
    /// For `'a`, `descriptor` must describe a live memref of `T` with the given rank, which is
    /// writable if [`View::store`] is called.
    pub(crate) unsafe fn new(rank: usize, descriptor: *const Descriptor) -> Self {
        // SAFETY: the descriptor is followed by `rank` sizes and `rank` strides.
        let (descriptor, shape) = unsafe { (&*descriptor, slice::from_raw_parts(descriptor.add(1).cast(), 2 * rank)) };
        let (sizes, strides) = shape.split_at(rank);
        let layout = Layout { offset: descriptor.offset, sizes, strides };
        View { base: descriptor.aligned.cast(), layout }
    }

    pub(super) fn base(&self) -> *mut T {
        self.base
    }

    pub(super) fn layout(&self) -> Layout<'a> {
        self.layout
    }

    pub(crate) fn element_count(&self) -> usize {
        self.layout.sizes.iter().map(|&size| size.max(0) as usize).product()
    }

    /// The offset and value of each element, in row-major order.
    pub(super) fn elements(&self) -> impl Iterator<Item = (i64, T)> {
        self.layout.offsets().map(|offset| {
            // SAFETY: the offset is that of an element. A view of bytes need not be aligned.
            (offset, unsafe { self.base.offset(offset as isize).read_unaligned() })
        })
    }

    /// Overwrites the first elements, in row-major order.
    pub(crate) fn store(&self, values: Vec<T>) {
        for (offset, value) in self.layout.offsets().zip(values) {
            // SAFETY: the offset is that of an element, and the memref is writable.
            unsafe { self.base.offset(offset as isize).write_unaligned(value) };
        }
    }
}

/// The descriptor, in the words of MLIR's runner libraries.
impl<T> fmt::Display for View<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Layout { offset, sizes, strides } = self.layout;
        let prefix = if self.base.is_null() { "" } else { "0x" };
        write!(f, "base@ = {prefix}{:x} rank = {}", self.base.addr(), sizes.len())?;
        write!(f, " offset = {offset} sizes = {sizes:?} strides = {strides:?}")
    }
}
