//! The arrays and views of the crate `ndarray` as arguments and results.

use std::slice::Iter;

use ndarray::{ArrayBase, ArrayView, ArrayViewMut, Data, DataMut, Dimension};
use tahr_ir::{Result, Type};

use super::arguments::{Borrow, Frame};
use super::words::{self, Reader};
use super::{Arguments, Array, Results, Scalar};

impl<T: Scalar, D: Dimension> Arguments for ArrayView<'_, T, D> {
    fn pass(self, frame: &mut Frame) -> Result {
        frame.memref(Borrow::Shared(self.as_ptr()), self.shape(), self.strides())
    }
}

impl<T: Scalar, D: Dimension> Arguments for ArrayViewMut<'_, T, D> {
    fn pass(mut self, frame: &mut Frame) -> Result {
        frame.memref(Borrow::Mutable(self.as_mut_ptr()), self.shape(), self.strides())
    }
}

impl<T: Scalar, S: Data<Elem = T>, D: Dimension> Arguments for &ArrayBase<S, D, T> {
    fn pass(self, frame: &mut Frame) -> Result {
        self.view().pass(frame)
    }
}

impl<T: Scalar, S: DataMut<Elem = T>, D: Dimension> Arguments for &mut ArrayBase<S, D, T> {
    fn pass(self, frame: &mut Frame) -> Result {
        self.view_mut().pass(frame)
    }
}

impl<T: Scalar, D: Dimension> Results for ndarray::Array<T, D> {
    fn accept(types: &mut Iter<Type>) -> bool {
        types.next().is_some_and(|&ty| words::holds::<T>(ty) && (D::NDIM.is_none() || D::NDIM == ty.rank()))
    }

    unsafe fn read(reader: &mut Reader) -> Self {
        // SAFETY: the caller's promise.
        let Array { shape, elements } = unsafe { Array::read(reader) };
        let mut dimensions = D::zeros(shape.len());
        shape.into_iter().enumerate().for_each(|(axis, size)| dimensions[axis] = size);
        Self::from_shape_vec(dimensions, elements).expect("there is an element for each place")
    }
}
