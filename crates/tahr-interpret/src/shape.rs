//! Positions in row-major shapes.

/// How many elements a shape has; too many is `u64::MAX`.
pub(crate) fn count(shape: &[i64]) -> u64 {
    shape.iter().fold(1, |count, &size| count.saturating_mul(size.max(0) as u64))
}

/// Every position of a shape, in row-major order.
pub(crate) fn positions(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> {
    (0..count(shape)).map(move |mut number| {
        let mut position = vec![0; shape.len()];
        for (index, &size) in position.iter_mut().zip(shape).rev() {
            (*index, number) = ((number % size as u64) as i64, number / size as u64);
        }
        position
    })
}

/// The row-major number of a position. Missing last indices are 0.
pub(crate) fn number(shape: &[i64], position: &[i64]) -> usize {
    let indices = position.iter().chain(std::iter::repeat(&0));
    shape.iter().zip(indices).fold(0, |number, (size, index)| number * size + index) as usize
}

/// Whether each index is within its dimension.
pub(crate) fn contains(shape: &[i64], position: &[i64]) -> bool {
    shape.iter().zip(position).all(|(size, index)| (0..*size).contains(index))
}

/// The strides of a shape with no gaps.
pub(crate) fn dense_strides(shape: &[i64]) -> Vec<i64> {
    let mut strides = vec![1i64; shape.len()];
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis].wrapping_mul(shape[axis]);
    }
    strides
}

/// The position that a broadcast from `source` reads for `position`.
pub(crate) fn before_broadcast(source: &[i64], position: &[i64]) -> Vec<i64> {
    let last = &position[position.len() - source.len()..];
    source.iter().zip(last).map(|(&size, &index)| if size == 1 { 0 } else { index }).collect()
}

/// The position that a transposition reads for `position`: axis `i` of the result is axis `permutation[i]`.
pub(crate) fn before_permutation(permutation: &[i64], position: &[i64]) -> Vec<i64> {
    let mut source = vec![0; position.len()];
    permutation.iter().zip(position).for_each(|(&axis, &index)| source[axis as usize] = index);
    source
}
