//! The ops that move the lanes of vectors, in the vector and llvm dialects. A scalable vector has its least size.

use tahr_ir::{Attr, Op, Type};

use crate::access::merge;
use crate::representation::lane_count;
use crate::shape::{before_broadcast, before_permutation, contains, number, positions};
use crate::{Datum, Eval, Flow, Machine, Semantics};

const OUTSIDE: &str = "a position outside a vector";

/// The sizes of a vector. A scalar has none.
pub(super) fn shape(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or_default()
}

/// A vector or a scalar of the type `ty`.
pub(super) fn of_lanes(ty: Type, mut lanes: Vec<Datum>) -> Datum {
    if ty.is_vector() { lanes.into_iter().collect() } else { lanes.remove(0) }
}

/// The op's result, each lane of which comes from the position of the first operand that `source` gives.
fn rearranged(m: &Machine, op: Op, source: impl Fn(Vec<i64>) -> Vec<i64>) -> Eval<Datum> {
    let (from, lanes) = (shape(m.operand_type(op, 0)), m.operand(op, 0).lanes());
    Ok(positions(shape(m.result_type(op))).map(|position| lanes[number(from, &source(position))].clone()).collect())
}

/// The lanes of the operand `whole` from `position` on, as many as the result has.
fn extract(m: &Machine, op: Op, whole: usize, position: &[i64]) -> Eval<Flow> {
    let (from, to) = (shape(m.operand_type(op, whole)), m.result_type(op));
    let lanes =
        contains(from, position).then(|| m.operand(op, whole).lanes()[number(from, position)..].get(..lane_count(to)));
    lanes.flatten().map_or_else(|| m.poison_of(to, OUTSIDE), |lanes| Ok(of_lanes(to, lanes.to_vec()))).map(Flow::Value)
}

/// The operand `whole`, with the lanes of the operand `part` from `position` on.
fn insert(m: &Machine, op: Op, [part, whole]: [usize; 2], position: Eval<Vec<i64>>) -> Eval<Datum> {
    let (ty, new, mut lanes) = (m.result_type(op), m.operand(op, part).lanes(), m.operand(op, whole).lanes().to_vec());
    let position = position.ok().filter(|position| contains(shape(ty), position));
    let Some(old) = position.and_then(|position| lanes[number(shape(ty), &position)..].get_mut(..new.len())) else {
        return m.poison_of(ty, OUTSIDE);
    };
    old.clone_from_slice(new);
    Ok(lanes.into_iter().collect())
}

fn mixed_position(m: &Machine, op: Op, group: usize) -> Eval<Vec<i64>> {
    Ok(merge(&m.integers(op, "static_position")?, &m.indices(op, group)?))
}

fn shuffle(m: &mut Machine, op: Op) -> Eval<Datum> {
    let (ty, both) = (m.result_type(op), [m.operand(op, 0).lanes(), m.operand(op, 1).lanes()].concat());
    let (row, poison) = (lane_count(ty) / shape(ty)[0] as usize, m.poison_of(ty.scalar(), OUTSIDE)?);
    let lane =
        |choice: i64, lane: usize| if choice < 0 { poison.clone() } else { both[choice as usize * row + lane].clone() };
    Ok(m.integers(op, "mask")?
        .into_iter()
        .flat_map(|choice| (0..row).map(move |within| lane(choice, within)))
        .collect())
}

/// True where each index is below its bound. A vector of rank 0 has one bound.
fn mask(ty: Type, bounds: &[i64]) -> Flow {
    let shape = if shape(ty).is_empty() { &[1] } else { shape(ty) };
    Flow::Value(positions(shape).map(|position| Datum::bool(contains(bounds, &position))).collect())
}

/// Adds `offsets` to a position, the last with the last.
fn moved(position: &[i64], offsets: &[i64]) -> Vec<i64> {
    let padded = std::iter::repeat_n(&0, offsets.len() - position.len()).chain(position);
    padded.zip(offsets).map(|(index, offset)| index + offset).collect()
}

pub(super) fn define(s: &mut Semantics) {
    s.value("vector.shape_cast", |m, op| Ok(m.operand(op, 0).clone()));
    s.value("vector.from_elements", |m, op| Ok(m.operands(op).into_iter().collect()));
    s.values("vector.to_elements", |m, op| Ok(m.operand(op, 0).lanes().to_vec()));
    s.value("vector.shuffle llvm.shufflevector", shuffle);
    s.value("vector.broadcast", |m, op| rearranged(m, op, |at| before_broadcast(shape(m.operand_type(op, 0)), &at)));
    s.value("vector.transpose", |m, op| {
        let permutation = m.integers(op, "permutation")?;
        rearranged(m, op, |position| before_permutation(&permutation, &position))
    });
    s.value("vector.interleave llvm.intr.vector.interleave2", |m, op| {
        let pairs = m.operand(op, 0).lanes().iter().zip(m.operand(op, 1).lanes());
        Ok(pairs.flat_map(|(even, odd)| [even.clone(), odd.clone()]).collect())
    });
    let halves = |m: &Machine, op| {
        [0, 1].map(|first| m.operand(op, 0).lanes()[first..].iter().step_by(2).cloned().collect::<Datum>())
    };
    s.values("vector.deinterleave", move |m, op| Ok(halves(m, op).into()));
    s.value("llvm.intr.vector.deinterleave2", move |m, op| Ok(halves(m, op).into_iter().collect()));

    s.pure("vector.extract", |m, op| extract(m, op, 0, &mixed_position(m, op, 1)?));
    s.pure("llvm.extractelement", |m, op| extract(m, op, 0, &[m.operand(op, 1).as_u64()? as i64]));
    s.define("vector.scalable.extract llvm.intr.vector.extract", |m, op| {
        extract(m, op, 0, &[m.property(op, "pos", Attr::as_i64)?])
    });
    s.value("vector.insert", |m, op| insert(m, op, [0, 1], mixed_position(m, op, 2)));
    s.value("llvm.insertelement", |m, op| {
        insert(m, op, [1, 0], m.operand(op, 2).as_u64().map(|lane| vec![lane as i64]))
    });
    for (name, operands) in [("vector.scalable.insert", [0, 1]), ("llvm.intr.vector.insert", [1, 0])] {
        s.value(name, move |m, op| insert(m, op, operands, Ok(vec![m.property(op, "pos", Attr::as_i64)?])));
    }
    s.value("vector.extract_strided_slice", |m, op| {
        let mut offsets = m.integers(op, "offsets")?;
        offsets.resize(shape(m.result_type(op)).len(), 0);
        rearranged(m, op, |position| moved(&position, &offsets))
    });
    s.value("vector.insert_strided_slice", |m, op| {
        let (offsets, mut lanes) = (m.integers(op, "offsets")?, m.operand(op, 1).lanes().to_vec());
        for (position, lane) in positions(shape(m.operand_type(op, 0))).zip(m.operand(op, 0).lanes()) {
            lanes[number(shape(m.result_type(op)), &moved(&position, &offsets))] = lane.clone();
        }
        Ok(lanes.into_iter().collect())
    });
    s.value("llvm.intr.matrix.transpose", |m, op| {
        let (rows, lanes) = (m.property(op, "rows", Attr::as_i64)? as usize, m.operand(op, 0).lanes());
        Ok((0..rows).flat_map(|row| lanes.iter().skip(row).step_by(rows).cloned()).collect())
    });

    s.define("vector.constant_mask", |m, op| Ok(mask(m.result_type(op), &m.integers(op, "mask_dim_sizes")?)));
    s.pure("vector.create_mask", |m, op| Ok(mask(m.result_type(op), &m.indices(op, 0)?)));
    s.pure("llvm.intr.get.active.lane.mask", |m, op| {
        let active = m.operand(op, 1).as_u64()?.saturating_sub(m.operand(op, 0).as_u64()?);
        Ok(mask(m.result_type(op), &[active.min(i64::MAX as u64) as i64]))
    });
    s.values("vector.mask", |m, op| {
        let mask = m.operand(op, 0).clone();
        m.mask = Some(mask.clone());
        let results = m.run_region(op.regions(m.ir)[0], Vec::new());
        m.mask = None;
        let (mut results, fallback) = (results?, m.group(op, 1).pop());
        if let (Some(fallback), Some(result)) = (fallback, results.first_mut()) {
            let choices = mask.lanes().iter().zip(result.lanes().iter().zip(fallback.lanes()));
            *result = choices
                .map(|(is_on, (new, old))| Ok(if is_on.as_bool()? { new } else { old }.clone()))
                .collect::<Eval<_>>()?;
        }
        Ok(results)
    });
}
