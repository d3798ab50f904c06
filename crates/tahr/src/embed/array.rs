//! The owned form of a memref or tensor.

/// Elements in row-major order, with their shape. A function can give one, and take a reference to one.
///
/// ```
/// let matrix = tahr::embed::Array::new([2, 3], vec![1, 2, 3, 4, 5, 6]).unwrap();
/// assert_eq!((matrix.shape(), matrix.get(&[1, 0])), (&[2, 3][..], Some(&4)));
/// assert_eq!(matrix.get(&[0, 3]), None);
/// assert!(tahr::embed::Array::new([2, 3], vec![1]).is_none());
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Array<T> {
    pub(super) shape: Vec<usize>,
    pub(super) elements: Vec<T>,
}

pub(super) fn element_count(shape: &[usize]) -> Option<usize> {
    shape.iter().try_fold(1_usize, |count, &size| count.checked_mul(size))
}

impl<T> Array<T> {
    /// Gives `None` unless there is one element for each place of the shape.
    pub fn new(shape: impl Into<Vec<usize>>, elements: Vec<T>) -> Option<Self> {
        let shape = shape.into();
        (element_count(&shape) == Some(elements.len())).then_some(Self { shape, elements })
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The element with an index for each dimension, if there is one.
    pub fn get(&self, indices: &[usize]) -> Option<&T> {
        let step = |position: usize, (&index, &size)| (index < size).then(|| position * size + index);
        let position = indices.iter().zip(&self.shape).try_fold(0, step)?;
        self.elements.get(position).filter(|_| indices.len() == self.shape.len())
    }

    /// The elements.
    pub fn as_slice(&self) -> &[T] {
        &self.elements
    }

    /// The elements, to change.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.elements
    }

    /// The elements, without the shape.
    pub fn into_vec(self) -> Vec<T> {
        self.elements
    }
}
