//! Taking vectors apart and putting them together, at positions that are known when compiling.
//!
//! A row is a vector of rank 1 along the last dimension; a vector of rank 0 counts as one row of one lane.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::ub::Poison;
use tahr_dialects::vector::{Broadcast, Extract, FromElements, Insert, ShapeCast, Shuffle};
use tahr_ir::{Builder, StridedLayout, Type, Value, VectorType};

use crate::positions::{position_at, row_major};

/// The sizes of a vector; any other type has none.
pub(crate) fn sizes(ty: Type) -> &'static [i64] {
    ty.as_vector().map_or(&[], |vector| &vector.shape)
}

/// The sizes of all dimensions but the last.
pub(super) fn outer_sizes(ty: Type) -> &'static [i64] {
    sizes(ty).split_last().map_or(&[], |(_, outer)| outer)
}

/// The number of lanes in a row.
pub(crate) fn row_length(ty: Type) -> i64 {
    sizes(ty).last().copied().unwrap_or(1)
}

/// The type of a row.
pub(super) fn row_type(ty: Type) -> Type {
    let scalable = ty.as_vector().is_some_and(|vector| vector.scalable.last() == Some(&true));
    VectorType { shape: vec![row_length(ty)], scalable: vec![scalable], element: ty.scalar() }.into()
}

/// How far apart neighbours along each dimension are, in row-major order.
pub(super) fn strides(shape: &[i64]) -> Vec<i64> {
    StridedLayout::row_major(shape).strides
}

/// How far a position is from the start. Dimensions that it leaves out count as 0.
pub(super) fn distance(position: &[i64], strides: &[i64]) -> i64 {
    position.iter().zip(strides).map(|(index, stride)| index * stride).sum()
}

/// The same elements with the type `ty`.
pub(super) fn reshape(b: &mut Builder, vector: Value, ty: Type) -> Value {
    if vector.ty(b) == ty { vector } else { ShapeCast::emit(b, ty, vector) }
}

/// The row at a position of the outer dimensions.
pub(super) fn row(b: &mut Builder, vector: Value, position: &[i64]) -> Value {
    let ty = row_type(vector.ty(b));
    if position.is_empty() { reshape(b, vector, ty) } else { Extract::at(b, vector, position) }
}

/// Makes a vector of the parts that lie at the positions of its first `depth` dimensions.
pub(super) fn from_parts(
    b: &mut Builder,
    ty: Type,
    depth: usize,
    mut part: impl FnMut(&mut Builder, &[i64]) -> Value,
) -> Value {
    if depth == 0 && !sizes(ty).is_empty() {
        return part(b, &[]);
    }
    row_major(&sizes(ty)[..depth]).fold(Poison::emit(b, ty), |whole, position| {
        let part = part(b, &position);
        Insert::at(b, part, whole, &position)
    })
}

/// Makes a vector row by row.
pub(super) fn from_rows(b: &mut Builder, ty: Type, mut row: impl FnMut(&mut Builder, &[i64]) -> Value) -> Value {
    match outer_sizes(ty).len() {
        0 => {
            let only = row(b, &[]);
            reshape(b, only, ty)
        }
        depth => from_parts(b, ty, depth, row),
    }
}

/// Makes each row of a vector from the rows at the same position of `operands`.
pub(super) fn map_rows<const N: usize>(
    b: &mut Builder,
    ty: Type,
    operands: [Value; N],
    mut make: impl FnMut(&mut Builder, [Value; N]) -> Value,
) -> Value {
    from_rows(b, ty, |b, position| {
        let rows = operands.map(|operand| row(b, operand, position));
        make(b, rows)
    })
}

/// The vector whose element at each position is number `offset + distance(position, steps)` of `source`.
pub(super) fn view(b: &mut Builder, source: Value, ty: Type, offset: i64, steps: &[i64]) -> Value {
    if source.ty(b) == ty && offset == 0 && steps == strides(sizes(ty)) {
        return source;
    }
    let (mut lanes, step) = (Lanes::new(source), steps.last().copied().unwrap_or(0));
    from_rows(b, ty, |b, position| lanes.line(b, offset + distance(position, steps), step, row_length(ty)))
}

/// The elements of a vector, numbered in row-major order. It takes each part out only once, so all that it gives must
/// be asked for in one block.
pub(super) struct Lanes {
    vector: Value,
    rows: FxHashMap<i64, Value>,
    elements: FxHashMap<i64, Value>,
    lines: FxHashMap<(i64, i64, i64), Value>,
}

impl Lanes {
    pub fn new(vector: Value) -> Self {
        Self { vector, rows: Default::default(), elements: Default::default(), lines: Default::default() }
    }

    fn row(&mut self, b: &mut Builder, number: i64) -> Value {
        let shape = outer_sizes(self.vector.ty(b));
        *self.rows.entry(number).or_insert_with(|| row(b, self.vector, &position_at(number, shape)))
    }

    /// One element.
    pub fn element(&mut self, b: &mut Builder, number: i64) -> Value {
        let length = row_length(self.vector.ty(b));
        let row = self.row(b, number / length);
        *self.elements.entry(number).or_insert_with(|| Extract::at(b, row, &[number % length]))
    }

    /// The row of `count` elements that lie `step` apart, from `start` on.
    pub fn line(&mut self, b: &mut Builder, start: i64, step: i64, count: i64) -> Value {
        if let Some(&line) = self.lines.get(&(start, step, count)) {
            return line;
        }
        let line = if step == 0 && count > 1 {
            let element = self.element(b, start);
            Broadcast::emit(b, Type::vector(&[count], element.ty(b)), element)
        } else {
            self.pick(b, &(0..count).map(|lane| start + lane * step).collect::<Vec<_>>())
        };
        self.lines.insert((start, step, count), line);
        line
    }

    /// The row of the elements with these numbers, which must rise.
    fn pick(&mut self, b: &mut Builder, numbers: &[i64]) -> Value {
        let (ty, count) = (self.vector.ty(b), numbers.len());
        let length = row_length(ty);
        let row_count = numbers.iter().map(|number| number / length).collect::<FxHashSet<_>>().len();
        if row_count <= 2 {
            let first = numbers[0] / length;
            let (low, high) = (self.row(b, first), self.row(b, numbers[count - 1] / length));
            if row_count == 1 && count as i64 == length {
                return low;
            }
            let lane = |number: &i64| number % length + if number / length == first { 0 } else { length };
            return Shuffle::emit(b, low, high, numbers.iter().map(lane).collect::<Vec<_>>());
        }
        // Shuffles pay only where each row gives several lanes.
        if row_count * 2 > count {
            let elements: Vec<_> = numbers.iter().map(|&number| self.element(b, number)).collect();
            return FromElements::emit(b, Type::vector(&[count as i64], ty.scalar()), &elements);
        }
        let middle = numbers[count / 2] / length;
        let split = numbers.partition_point(|number| number / length < middle);
        let (low, high) = numbers.split_at(if split == 0 { count / 2 } else { split });
        let (low, high) = (self.pick(b, low), self.pick(b, high));
        Shuffle::emit(b, low, high, (0..count as i64).collect::<Vec<_>>())
    }
}
