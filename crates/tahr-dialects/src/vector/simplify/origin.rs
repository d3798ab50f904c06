//! Where a part of a vector comes from.

use smallvec::SmallVec;
use tahr_ir::{Ir, Op, Value};

use crate::mixed::{self, Mixed};
use crate::vector::shape::{Dim, dims, sizes};
use crate::vector::{
    Broadcast, Deinterleave, Extract, ExtractStridedSlice, FromElements, Insert, InsertStridedSlice, Interleave,
    POISON_INDEX, ShapeCast, Shuffle, Transpose,
};

pub(super) type Position = SmallVec<[Mixed; 4]>;

/// What `vector.extract` would give for `whole` at `position`. A scalar is the only part of itself.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Part {
    pub whole: Value,
    pub position: Position,
}

pub(super) enum Origin {
    Part(Part),
    Poison,
}

impl Part {
    pub fn new(whole: Value, position: impl IntoIterator<Item = Mixed>) -> Self {
        Self { whole, position: position.into_iter().collect() }
    }

    /// The element at a row-major position.
    pub fn element(whole: Value, number: i64, ir: &Ir) -> Self {
        Self::new(whole, delinearize(number, sizes(ir, whole)))
    }

    /// What `op` extracts, unless its result is a vector that stands for a scalar or the other way round.
    pub fn of(op: Extract, ir: &Ir) -> Option<Self> {
        let part = Self::new(op.source(ir), mixed::merge(op.dynamic_position(ir), &op.static_position(ir)));
        (part.dims(ir) == dims(op.result(ir).ty(ir))).then_some(part)
    }

    /// Where `op` inserts.
    pub fn target_of(op: Insert, ir: &Ir) -> Self {
        Self::new(op.dest(ir), mixed::merge(op.dynamic_position(ir), &op.static_position(ir)))
    }

    pub fn dims(&self, ir: &Ir) -> Vec<Dim> {
        dims(self.whole.ty(ir)).into_iter().skip(self.position.len()).collect()
    }

    pub fn is_poison(&self) -> bool {
        self.position.contains(&Mixed::Static(POISON_INDEX))
    }

    /// The row-major number of the part among those of its size, if that is known.
    pub fn number(&self, ir: &Ir) -> Option<i64> {
        let mut pairs = self.position.iter().zip(dims(self.whole.ty(ir))).enumerate();
        pairs.try_fold(0i64, |number, (axis, (index, dim))| {
            let index = index.as_static().filter(|&index| index >= 0 && (axis == 0 || !dim.scalable))?;
            number.checked_mul(dim.size)?.checked_add(index)
        })
    }

    /// The same part in an operand of the op that gives `whole`, if it is all in one place there.
    pub fn origin(&self, ir: &Ir) -> Option<Origin> {
        let op = self.whole.op(ir)?;
        if self.is_poison() {
            return Some(Origin::Poison);
        }
        let part = match op.cast::<Shuffle>(ir) {
            Some(shuffle) => match shuffle.mask(ir)[self.position.first()?.as_static()? as usize] {
                POISON_INDEX => return Some(Origin::Poison),
                row => self.in_shuffle(shuffle, row, ir),
            },
            None => self.in_operand(op, ir)?,
        };
        (part.dims(ir) == self.dims(ir)).then_some(Origin::Part(part))
    }

    fn in_operand(&self, op: Op, ir: &Ir) -> Option<Self> {
        if let Some(extract) = op.cast::<Extract>(ir) {
            let mut outer = Self::of(extract, ir)?;
            outer.position.extend_from_slice(&self.position);
            Some(outer)
        } else if let Some(insert) = op.cast::<Insert>(ir) {
            self.in_insert(insert, ir)
        } else if let Some(broadcast) = op.cast::<Broadcast>(ir) {
            self.in_broadcast(broadcast.source(ir), ir)
        } else if let Some(transpose) = op.cast::<Transpose>(ir) {
            self.in_transpose(transpose, ir)
        } else if let Some(cast) = op.cast::<ShapeCast>(ir) {
            self.in_shape_cast(cast.source(ir), ir)
        } else if let Some(slice) = op.cast::<ExtractStridedSlice>(ir) {
            let offsets = slice.offsets(ir);
            let offsets = offsets.iter().copied().chain(std::iter::repeat(0));
            let position = self.position.iter().zip(offsets).map(|(&index, offset)| shifted(index, offset));
            Some(Self { whole: slice.source(ir), position: position.collect::<Option<_>>()? })
        } else if let Some(slice) = op.cast::<InsertStridedSlice>(ir) {
            self.in_inserted_slice(slice, ir)
        } else if let Some(list) = op.cast::<FromElements>(ir) {
            Some(Self::new(list.elements(ir)[self.number(ir)? as usize], []))
        } else if let Some(pair) = op.cast::<Interleave>(ir) {
            let last = self.last_index(ir)?;
            Some(self.with_last_index(pair.operand(ir, last as usize % 2), last / 2, ir))
        } else {
            let halves = op.cast::<Deinterleave>(ir)?;
            let last = 2 * self.last_index(ir)? + i64::from(self.whole == halves.res2(ir));
            Some(self.with_last_index(halves.source(ir), last, ir))
        }
    }

    fn last_index(&self, ir: &Ir) -> Option<i64> {
        self.position.last().filter(|_| self.dims(ir).is_empty())?.as_static()
    }

    fn with_last_index(&self, whole: Value, last: i64, ir: &Ir) -> Self {
        let leading = self.position[..self.position.len() - 1].iter().copied();
        Self::new(whole, leading.chain([Mixed::Static(last)]).take(sizes(ir, whole).len()))
    }

    fn in_shuffle(&self, op: Shuffle, row: i64, ir: &Ir) -> Self {
        let first = sizes(ir, op.v1(ir));
        let count = *first.first().unwrap_or(&1);
        let (whole, row) = if row < count { (op.v1(ir), row) } else { (op.v2(ir), row - count) };
        Self::new(whole, [Mixed::Static(row)].into_iter().chain(self.position[1..].iter().copied()).take(first.len()))
    }

    fn in_insert(&self, op: Insert, ir: &Ir) -> Option<Self> {
        let target = Self::target_of(op, ir);
        if target.is_poison() {
            return None;
        }
        if let Some(rest) = self.position.strip_prefix(&target.position[..]) {
            return Some(Self::new(op.value_to_store(ir), rest.iter().copied()));
        }
        let differ = |(a, b): (&Mixed, &Mixed)| matches!((a, b), (Mixed::Static(a), Mixed::Static(b)) if a != b);
        let is_apart = self.position.iter().zip(&target.position).any(differ);
        is_apart.then(|| Self { whole: op.dest(ir), ..self.clone() })
    }

    fn in_broadcast(&self, source: Value, ir: &Ir) -> Option<Self> {
        let from = dims(source.ty(ir));
        let kept = self.position.get(sizes(ir, self.whole).len() - from.len()..)?;
        let position =
            kept.iter().zip(from).map(|(&index, dim)| if dim == Dim::UNIT { Mixed::Static(0) } else { index });
        Some(Self::new(source, position))
    }

    fn in_transpose(&self, op: Transpose, ir: &Ir) -> Option<Self> {
        let (permutation, mut position) = (op.permutation(ir), self.position.clone());
        if permutation.iter().enumerate().skip(position.len()).any(|(to, &from)| to as i64 != from) {
            return None;
        }
        self.position.iter().zip(permutation.iter()).for_each(|(&index, &from)| position[from as usize] = index);
        Some(Self { whole: op.vector(ir), position })
    }

    fn in_shape_cast(&self, source: Value, ir: &Ir) -> Option<Self> {
        let from = dims(source.ty(ir));
        let depth = from.len().checked_sub(self.dims(ir).len())?;
        if from[..depth].iter().any(|dim| dim.scalable) {
            return None;
        }
        Some(Self::new(source, delinearize(self.number(ir)?, &sizes(ir, source)[..depth])))
    }

    fn in_inserted_slice(&self, op: InsertStridedSlice, ir: &Ir) -> Option<Self> {
        let (value, offsets) = (op.value_to_store(ir), op.offsets(ir));
        let added = offsets.len() - sizes(ir, value).len();
        let lengths = std::iter::repeat_n(1, added).chain(sizes(ir, value).iter().copied());
        let mut inside = Position::new();
        for ((index, &offset), length) in self.position.iter().zip(offsets.iter()).zip(lengths) {
            let index = index.as_static()? - offset;
            if !(0..length).contains(&index) {
                return Some(Self { whole: op.dest(ir), ..self.clone() });
            }
            inside.push(Mixed::Static(index));
        }
        Some(Self::new(value, inside.get(added..)?.iter().copied()))
    }
}

fn shifted(index: Mixed, offset: i64) -> Option<Mixed> {
    if offset == 0 { Some(index) } else { Some(Mixed::Static(index.as_static()? + offset)) }
}

fn delinearize(mut number: i64, shape: &[i64]) -> Position {
    let mut position = Position::from_elem(Mixed::Static(0), shape.len());
    for (index, size) in position.iter_mut().zip(shape).rev() {
        *index = Mixed::Static(number % size);
        number /= size;
    }
    position
}
