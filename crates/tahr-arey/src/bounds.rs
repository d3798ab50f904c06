//! Checking the indices of every load and store.

use tahr_dialects::arith::{self, AddI, AndI, CmpI, IntPredicate, MulI, Select};
use tahr_dialects::vector::{self, CombiningKind, Transfer};
use tahr_dialects::{affine, memref};
use tahr_ir::{Attr, Builder, DYNAMIC, Dense, Op, Result, Type, Value};
use tahr_rewrite::PassDef;

use crate::cluster::unwrap_replicates;
use crate::{Assert, CheckIndex, Comparison};

/// `--arey-check-bounds`: before each access to a memref, a [`CheckIndex`] for each dimension that constants do not
/// decide. Lanes that are masked off or padded do not count.
pub static CHECK_BOUNDS: PassDef =
    PassDef::new("arey-check-bounds", "Checks the indices of every load and store when the program runs", |job| {
        unwrap_replicates(job.root, job.ir);
        let touches_memref = |op: &Op| op.operands(job.ir).iter().any(|operand| operand.ty(job.ir).is_memref());
        let ops: Vec<Op> = job.root.walk(job.ir).skip(1).filter(touches_memref).collect();
        ops.into_iter().try_for_each(|op| {
            let site = vector::Mask::around(op, job.ir).map_or(op, Op::from);
            let location = op.location(job.ir);
            let b = &mut Builder::before(job.ir, site);
            b.location = location;
            instrument(op, b)
        })
    });

/// The memory that an op touches.
struct Access {
    name: &'static str,
    memref: Value,
    /// The first element.
    corner: Vec<Value>,
}

/// A dimension of the memref along which a vector runs.
#[derive(Clone, Copy)]
struct Axis {
    dimension: usize,
    length: i64,
    /// Whether lanes past the end are left out.
    is_padded: bool,
}

fn instrument(op: Op, b: &mut Builder) -> Result {
    let (name, operands) = (op.name(b), op.operands(b).to_vec());
    // Which operand is the memref; its indices follow it.
    let position = match name {
        "memref.load" | "memref.generic_atomic_rmw" | "affine.load" | "affine.vector_load" => 0,
        "vector.load" | "vector.maskedload" | "vector.maskedstore" | "vector.transfer_read" => 0,
        "vector.expandload" | "vector.compressstore" | "vector.gather" | "vector.scatter" => 0,
        "memref.store" | "memref.atomic_rmw" | "affine.store" | "affine.vector_store" => 1,
        "vector.store" | "vector.transfer_write" => 1,
        "memref.copy" => return compare_sizes(b, operands[0], operands[1]),
        _ => return Ok(()),
    };
    let (memref, rest) = (operands[position], &operands[position + 1..]);
    let Some(ty) = memref.ty(b).as_memref() else { return Ok(()) };
    let corner = match op.attr(b, "map").and_then(Attr::as_affine_map).filter(|_| name.starts_with("affine.")) {
        Some(map) => affine::expand_map(b, map, rest)?,
        None => rest[..ty.shape.len()].to_vec(),
    };
    let access = Access { name, memref, corner };
    let data = match op.results(b) {
        [result] => result.ty(b),
        _ if position == 1 => operands[0].ty(b),
        _ => operands[operands.len() - 1].ty(b),
    };
    if data == ty.element {
        access.check_block(b, &[], None);
        return Ok(());
    } else if data.is_scalable() {
        return Err(op.error(b, format_args!("cannot be checked, since {data} is scalable")));
    }
    let lengths = data.shape().unwrap_or_default();
    let outer_mask = vector::Mask::around(op, b).map(|around| around.mask(b));
    let [.., mask, _] = operands[..] else {
        access.check_block(b, &[], None);
        return Ok(());
    };
    if let Some(transfer) = Transfer::of(op, b) {
        let along = transfer.axes().into_iter().enumerate();
        let axis = |(number, dimension): (usize, Option<usize>)| {
            Some(Axis { dimension: dimension?, length: lengths[number], is_padded: !transfer.in_bounds[number] })
        };
        let mut axes: Vec<Axis> = along.filter_map(axis).collect();
        axes.sort_by_key(|axis| axis.dimension);
        let mask = both(b, transfer.mask, outer_mask);
        access.check_block(b, &axes, mask);
        return Ok(());
    }
    if matches!(name, "vector.gather" | "vector.scatter") {
        let mask = both(b, Some(mask), outer_mask).unwrap_or(mask);
        access.check_scattered(b, operands[operands.len() - 3], mask);
        return Ok(());
    }
    let Some(first) = ty.shape.len().checked_sub(lengths.len()) else {
        return Err(op.error(b, format_args!("cannot be checked, since {data} has more dimensions than its memref")));
    };
    let axes: Vec<Axis> =
        (first..).zip(lengths).map(|(dimension, &length)| Axis { dimension, length, is_padded: false }).collect();
    match name {
        "vector.expandload" | "vector.compressstore" => {
            let mask = compressed(b, mask);
            access.check_block(b, &axes, Some(mask));
        }
        "vector.maskedload" | "vector.maskedstore" => access.check_block(b, &axes, Some(mask)),
        _ => access.check_block(b, &axes, None),
    }
    Ok(())
}

/// A copy stays in bounds if both sides have the same sizes.
fn compare_sizes(b: &mut Builder, source: Value, target: Value) -> Result {
    let shapes = source.ty(b).shape().zip(target.ty(b).shape()).unwrap_or_default();
    for (dimension, sizes) in shapes.0.iter().zip(shapes.1).enumerate() {
        if *sizes.0 == DYNAMIC || *sizes.1 == DYNAMIC {
            let [actual, wanted] = [target, source].map(|memref| size(b, memref, dimension));
            Assert::build(b, actual, Some(wanted), Comparison::Eq);
        }
    }
    Ok(())
}

pub(crate) fn size(b: &mut Builder, memref: Value, dimension: usize) -> Value {
    match memref.ty(b).shape().map_or(DYNAMIC, |shape| shape[dimension]) {
        DYNAMIC => {
            let dimension = arith::index(b, dimension as i64);
            memref::Dim::emit(b, memref, dimension)
        }
        known => arith::index(b, known),
    }
}

impl Access {
    fn check(&self, b: &mut Builder, index: Value, dimension: usize, condition: Option<Value>) {
        let known = self.memref.ty(b).shape().map_or(DYNAMIC, |shape| shape[dimension]);
        if known == DYNAMIC || !index.constant_int(b).is_some_and(|index| (0..known).contains(&index)) {
            let size = size(b, self.memref, dimension);
            CheckIndex::build(b, index, size, condition, self.name).set_dimension(b, Some(dimension as i64));
        }
    }

    /// Checks a box at the corner. `axes` are in the memref's order, as are the dimensions of `mask`.
    fn check_block(&self, b: &mut Builder, axes: &[Axis], mask: Option<Value>) {
        let along = |dimension| axes.iter().position(|axis| axis.dimension == dimension);
        if mask.is_none() && axes.iter().all(|axis| !axis.is_padded) {
            for (dimension, &first) in self.corner.iter().enumerate() {
                self.check(b, first, dimension, None);
                if let Some(length) = along(dimension).map(|number| axes[number].length).filter(|&length| length > 1) {
                    let steps = arith::index(b, length - 1);
                    let last = AddI::emit(b, first, steps);
                    self.check(b, last, dimension, None);
                }
            }
            return;
        }
        let count: i64 = axes.iter().map(|axis| axis.length).product();
        let mut active = match mask {
            Some(mask) => flat(b, mask),
            None => arith::integer(b, Type::vector(&[count], Type::i1()), 1),
        };
        let (mut indices, mut period) = (Vec::new(), count);
        for axis in axes {
            period /= axis.length;
            let steps = (0..count).map(|lane| Attr::integer(Type::i64(), lane / period % axis.length));
            let steps = arith::constant(b, Dense::new(lanes_type(count), steps).into());
            let first = spread(b, self.corner[axis.dimension], count);
            let lanes = AddI::emit(b, first, steps);
            if axis.is_padded {
                let size = size(b, self.memref, axis.dimension);
                let size = spread(b, size, count);
                let is_before_end = CmpI::emit(b, lanes, size, IntPredicate::Slt);
                active = AndI::emit(b, active, is_before_end);
            }
            indices.push(lanes);
        }
        let is_any_active = vector::Reduction::emit(b, active, None, CombiningKind::Or);
        for (dimension, &first) in self.corner.iter().enumerate() {
            let index = along(dimension).map_or(first, |number| worst(b, indices[number], active));
            self.check(b, index, dimension, Some(is_any_active));
        }
    }

    /// Checks the elements that lie `distances` past the corner. With no gaps in the memref, they may be in any row.
    fn check_scattered(&self, b: &mut Builder, distances: Value, mask: Value) {
        let (active, distances) = (flat(b, mask), flat(b, distances));
        let (count, distances) = (active.ty(b).element_count().unwrap_or(1), as_i64(b, distances));
        let is_any_active = Some(vector::Reduction::emit(b, active, None, CombiningKind::Or));
        let farthest_from = |b: &mut Builder, first: Value| {
            let first = spread(b, first, count);
            let lanes = AddI::emit(b, first, distances);
            worst(b, lanes, active)
        };
        let is_dense = self.memref.ty(b).as_memref().is_some_and(|ty| ty.layout.is_none());
        if is_dense && self.corner.len() != 1 {
            let (mut first, mut total) = (arith::index(b, 0), arith::index(b, 1));
            for (dimension, &index) in self.corner.iter().enumerate() {
                let size = size(b, self.memref, dimension);
                let skipped = MulI::emit(b, first, size);
                (first, total) = (AddI::emit(b, skipped, index), MulI::emit(b, total, size));
            }
            let index = farthest_from(b, first);
            CheckIndex::build(b, index, total, is_any_active, self.name);
            return;
        }
        for (dimension, &first) in self.corner.iter().enumerate() {
            let index = if dimension + 1 == self.corner.len() { farthest_from(b, first) } else { first };
            self.check(b, index, dimension, is_any_active);
        }
    }
}

fn lanes_type(count: i64) -> Type {
    Type::vector(&[count], Type::i64())
}

fn spread(b: &mut Builder, index: Value, count: i64) -> Value {
    let number = arith::IndexCast::emit(b, Type::i64(), index);
    vector::Broadcast::emit(b, lanes_type(count), number)
}

/// The active lane that is largest as unsigned: if any is out of bounds, this one is.
fn worst(b: &mut Builder, lanes: Value, active: Value) -> Value {
    let ty = lanes.ty(b);
    let zeros = arith::integer(b, ty, 0);
    let chosen = Select::emit(b, active, lanes, zeros);
    let largest = vector::Reduction::emit(b, chosen, None, CombiningKind::MaxUI);
    arith::IndexCast::emit(b, Type::index(), largest)
}

fn flat(b: &mut Builder, vector: Value) -> Value {
    let ty = vector.ty(b);
    let row = Type::vector(&[ty.element_count().unwrap_or(1)], ty.scalar());
    if ty == row { vector } else { vector::ShapeCast::emit(b, row, vector) }
}

fn both(b: &mut Builder, first: Option<Value>, second: Option<Value>) -> Option<Value> {
    first.zip(second).map(|(first, second)| AndI::emit(b, first, second)).or(first).or(second)
}

/// Widens with the sign, as a gather does.
fn as_i64(b: &mut Builder, mut lanes: Value) -> Value {
    let ty = lanes.ty(b);
    let (wide, width) = (ty.with_scalar(Type::i64()), ty.scalar().width().unwrap_or(64));
    if ty.scalar().is_index() {
        return arith::IndexCast::emit(b, wide, lanes);
    } else if !ty.scalar().is_signless_integer() {
        lanes = vector::BitCast::emit(b, ty.with_scalar(Type::integer(width)), lanes);
    }
    match width {
        ..64 => arith::ExtSI::emit(b, wide, lanes),
        64 => lanes,
        _ => arith::TruncI::emit(b, wide, lanes),
    }
}

/// The mask with the set lanes of each row moved to its start.
fn compressed(b: &mut Builder, mask: Value) -> Value {
    let ty = mask.ty(b);
    let length = ty.shape().and_then(<[i64]>::last).copied().unwrap_or(1);
    let row_count = ty.element_count().unwrap_or(1) / length;
    let rows = vector::ShapeCast::emit(b, Type::vector(&[row_count, length], Type::i1()), mask);
    (0..row_count).fold(rows, |moved, number| {
        let row = vector::Extract::at(b, rows, &[number]);
        let ones = arith::ExtUI::emit(b, lanes_type(length), row);
        let count = vector::Reduction::emit(b, ones, None, CombiningKind::Add);
        let count = arith::IndexCast::emit(b, Type::index(), count);
        let row = vector::CreateMask::emit(b, Type::vector(&[length], Type::i1()), &[count]);
        vector::Insert::at(b, row, moved, &[number])
    })
}
