//! Vectors to and from memory, in the vector and llvm dialects. A lane that is masked off touches nothing.

use tahr_ir::{AffineExpr, Attr, Op, Type};

use super::vector::shape;
use crate::access::size_of;
use crate::representation::lane_count;
use crate::shape::{contains, number, positions};
use crate::{Datum, Eval, Fault, Machine, Semantics};

/// For each lane, its address unless it is off.
type Addresses = Vec<Option<u64>>;

/// The op's result. A lane that is off comes from `fallback`, which may be a scalar.
fn gather(m: &mut Machine, op: Op, addresses: Addresses, fallback: Option<Datum>) -> Eval<Datum> {
    let ty = m.result_type(op).scalar();
    let fallback = fallback.map_or_else(|| m.poison_of(ty, "a lane that is masked off"), Ok)?;
    let lanes = addresses.into_iter().zip(fallback.lanes().iter().cycle());
    lanes.map(|(address, other)| address.map_or_else(|| Ok(other.clone()), |address| m.load(address, ty))).collect()
}

fn scatter(m: &mut Machine, op: Op, addresses: Addresses, value: &Datum, operand: usize) -> Eval {
    let ty = m.operand_type(op, operand).scalar();
    let mut lanes = addresses.into_iter().zip(value.lanes());
    lanes.try_for_each(|(address, lane)| address.map_or(Ok(()), |address| m.store(address, ty, lane)))
}

/// A block of the shape of `vector` from `indices` on. It may run over the end of a row, but not of the allocation.
fn block(memref: &Datum, indices: &[i64], vector: Type) -> Eval<Addresses> {
    let view = memref.as_memref()?;
    let address = |position: Vec<i64>| {
        let (last, rows) = position.split_last().unwrap_or((&0, &[]));
        let mut indices = indices.to_vec();
        indices
            .iter_mut()
            .rev()
            .skip(1)
            .zip(rows.iter().rev())
            .for_each(|(index, row)| *index = index.wrapping_add(*row));
        view.address_after(&indices, *last).map(Some)
    };
    positions(shape(vector)).map(address).collect()
}

/// Reads the op's result from its first operand.
pub(super) fn load_block(m: &mut Machine, op: Op, indices: &[i64]) -> Eval<Datum> {
    let (memref, ty) = (m.operand(op, 0), m.result_type(op));
    if memref.as_memref()?.element == ty {
        return m.load(memref.as_memref()?.address(indices)?, ty);
    }
    gather(m, op, block(memref, indices, ty)?, None)
}

/// Writes the op's first operand to its second.
pub(super) fn store_block(m: &mut Machine, op: Op, indices: &[i64]) -> Eval {
    let (value, memref, ty) = (m.operand(op, 0).clone(), m.operand(op, 1), m.operand_type(op, 0));
    if memref.as_memref()?.element == ty {
        return m.store(memref.as_memref()?.address(indices)?, ty, &value);
    }
    scatter(m, op, block(memref, indices, ty)?, &value, 0)
}

/// Where the lanes of a masked op lie.
#[derive(Clone, Copy)]
enum Pattern {
    /// One after the other.
    InOrder,
    /// Those that are on, one after the other.
    Packed,
    /// Where a vector of offsets or of pointers says.
    Listed,
}

/// The addresses of the lanes that are on. `address` gets the lane's number, and how many lanes before it are on.
fn masked(mask: &Datum, mut address: impl FnMut(usize, usize) -> Eval<u64>) -> Eval<Addresses> {
    let mut active = 0;
    let lane = |(lane, is_on): (usize, &Datum)| {
        let address = is_on.as_bool()?.then(|| address(lane, active)).transpose()?;
        active += usize::from(address.is_some());
        Ok(address)
    };
    mask.lanes().iter().enumerate().map(lane).collect()
}

/// For an op whose operands are a memref, indices, perhaps offsets, a mask and a vector.
fn in_memref(m: &Machine, op: Op, pattern: Pattern) -> Eval<(Addresses, Datum, usize)> {
    let (last, view, indices) = (op.operands(m.ir).len() - 1, m.operand(op, 0).as_memref()?, m.indices(op, 1)?);
    let in_order = block(m.operand(op, 0), &indices, m.operand_type(op, last))?;
    let mut addresses = masked(m.operand(op, last - 1), |lane, active| match pattern {
        Pattern::InOrder => Ok(in_order[lane].unwrap_or(0)),
        Pattern::Packed => view.address_after(&indices, active as i64),
        Pattern::Listed => {
            let offset = m.operand(op, last - 2).lanes()[lane].as_i64()?;
            view.address_after(&indices, offset.wrapping_mul(view.strides.last().copied().unwrap_or(1)))
        }
    })?;
    for (address, is_on) in addresses.iter_mut().zip(m.mask.iter().flat_map(Datum::lanes)) {
        *address = address.filter(|_| is_on.as_bool().unwrap_or(true));
    }
    Ok((addresses, m.operand(op, last).clone(), last))
}

/// For an op that has one or many pointers at `first`, and a mask after them.
fn at_pointer(m: &Machine, op: Op, first: usize, vector: Type, pattern: Pattern) -> Eval<Addresses> {
    let (pointer, size) = (m.operand(op, first), size_of(vector.scalar())?);
    masked(m.operand(op, first + 1), |lane, active| match pattern {
        Pattern::InOrder => Ok(pointer.as_u64()?.wrapping_add(lane as u64 * size)),
        Pattern::Packed => Ok(pointer.as_u64()?.wrapping_add(active as u64 * size)),
        Pattern::Listed => pointer.lanes()[lane].as_u64(),
    })
}

/// The addresses of a transfer, whose memref is the operand `base`.
fn transfer(m: &Machine, op: Op, base: usize, vector: Type) -> Eval<Addresses> {
    let (view, start) = (m.operand(op, base).as_memref()?, m.indices(op, base + 1)?);
    let map = m.property(op, "permutation_map", Attr::as_affine_map)?;
    let is_promised = m.property(op, "in_bounds", Attr::as_array)?;
    // Each dimension of the vector runs along one of the memref, or is broadcast. Those of a vector element come last.
    let axes: Vec<_> = map.results().iter().copied().map(AffineExpr::as_dim).collect();
    let (outer, inner) = shape(vector).split_at(axes.len().min(shape(vector).len()));
    // The mask has the dimensions that are not broadcast, in the order of the memref.
    let mut masked_dimensions: Vec<_> = (0..axes.len()).filter(|&dimension| axes[dimension].is_some()).collect();
    masked_dimensions.sort_by_key(|&dimension| axes[dimension]);
    let for_mask = |list: &[i64]| masked_dimensions.iter().map(|&dimension| list[dimension]).collect::<Vec<_>>();
    let own_mask = m.group(op, 3).pop();

    let element_address = |position: &[i64]| {
        for mask in own_mask.iter().chain(&m.mask) {
            if !mask.lanes()[number(&for_mask(outer), &for_mask(position))].as_bool()? {
                return Ok(None);
            }
        }
        let mut indices = start.clone();
        for (dimension, axis) in axes.iter().enumerate() {
            let Some(axis) = axis.map(|axis| axis as usize) else { continue };
            indices[axis] = indices[axis].wrapping_add(position[dimension]);
            if is_promised[dimension].as_bool() != Some(true)
                && !contains(&view.sizes[axis..=axis], &indices[axis..=axis])
            {
                return Ok(None);
            }
        }
        view.address(&indices).map(Some)
    };
    if !view.element.is_vector() {
        return positions(outer).map(|position| element_address(&position)).collect();
    } else if inner != shape(view.element) || inner.len() > 1 {
        return Err(Fault::unsupported(format_args!("transfer {vector} with a memref of {}", view.element)));
    }
    let (lanes, size, mut addresses) = (lane_count(view.element) as u64, size_of(vector.scalar())?, Vec::new());
    for position in positions(outer) {
        let element = element_address(&position)?;
        addresses.extend((0..lanes).map(|lane| element.map(|address| address.wrapping_add(lane * size))));
    }
    Ok(addresses)
}

pub(super) fn define(s: &mut Semantics) {
    s.value("vector.load", |m, op| load_block(m, op, &m.indices(op, 1)?));
    s.effect("vector.store", |m, op| store_block(m, op, &m.indices(op, 2)?));
    s.value("vector.transfer_read", |m, op| {
        gather(m, op, transfer(m, op, 0, m.result_type(op))?, m.group(op, 2).pop())
    });
    s.effect("vector.transfer_write", |m, op| {
        scatter(m, op, transfer(m, op, 1, m.operand_type(op, 0))?, &m.operand(op, 0).clone(), 0)
    });
    for (load, store, pattern) in [
        ("vector.maskedload", "vector.maskedstore", Pattern::InOrder),
        ("vector.expandload", "vector.compressstore", Pattern::Packed),
        ("vector.gather", "vector.scatter", Pattern::Listed),
    ] {
        s.value(load, move |m, op| {
            let (addresses, fallback, _) = in_memref(m, op, pattern)?;
            gather(m, op, addresses, Some(fallback))
        });
        s.effect(store, move |m, op| {
            let (addresses, value, operand) = in_memref(m, op, pattern)?;
            scatter(m, op, addresses, &value, operand)
        });
    }
    for (load, store, pattern) in [
        ("llvm.intr.masked.load", "llvm.intr.masked.store", Pattern::InOrder),
        ("llvm.intr.masked.expandload", "llvm.intr.masked.compressstore", Pattern::Packed),
        ("llvm.intr.masked.gather", "llvm.intr.masked.scatter", Pattern::Listed),
    ] {
        s.value(load, move |m, op| {
            gather(m, op, at_pointer(m, op, 0, m.result_type(op), pattern)?, m.operands(op).into_iter().nth(2))
        });
        s.effect(store, move |m, op| {
            scatter(m, op, at_pointer(m, op, 1, m.operand_type(op, 0), pattern)?, &m.operand(op, 0).clone(), 0)
        });
    }
}
