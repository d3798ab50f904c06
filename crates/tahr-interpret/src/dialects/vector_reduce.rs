//! The ops that combine the lanes of vectors, in the vector and llvm dialects. Lanes are taken in row-major order.

use tahr_dialects::vector::CombiningKind;
use tahr_ir::{Attr, Op, Property, Type};

use super::affine::apply;
use super::vector::{of_lanes, shape};
use crate::scalar::{Scalar, Site, combiner, float, neutral};
use crate::shape::{number, positions};
use crate::{Datum, Eval, Machine, Semantics};

fn kind(m: &Machine, op: Op) -> &'static str {
    op.attr(m.ir, "kind").and_then(CombiningKind::from_attr).map_or("add", CombiningKind::word)
}

fn is_on(m: &Machine, lane: usize) -> Eval<bool> {
    m.mask.as_ref().map_or(Ok(true), |mask| mask.lanes()[lane].as_bool())
}

/// Joins the lanes that are on, after `start` if there is one.
fn reduce(m: &mut Machine, op: Op, word: &str, start: Option<Datum>, vector: &Datum) -> Eval<Datum> {
    let site = m.site(op)?;
    let (combine, mut total) = (combiner(word, site.ty)?, start);
    for (lane, value) in vector.lanes().iter().enumerate() {
        if is_on(m, lane)? {
            total = Some(total.map_or_else(|| Ok(value.clone()), |total| site.join(combine, &total, value))?);
        }
    }
    if site.is_loose {
        m.approximate(site.ty);
    }
    total.map_or_else(|| neutral(word, site.ty), Ok)
}

fn multi_reduction(m: &mut Machine, op: Op) -> Eval<Datum> {
    let (site, ty, reduced) = (m.site(op)?, m.result_type(op), m.integers(op, "reduction_dims")?);
    let (combine, mut totals) = (combiner(kind(m, op), ty)?, m.operand(op, 1).lanes().to_vec());
    for (lane, position) in positions(shape(m.operand_type(op, 0))).enumerate() {
        let kept: Vec<_> = (0..).zip(position).filter(|(axis, _)| !reduced.contains(axis)).map(|kept| kept.1).collect();
        let total = &mut totals[number(shape(ty), &kept)];
        if is_on(m, lane)? {
            *total = site.join(combine, total, &m.operand(op, 0).lanes()[lane])?;
        }
    }
    m.approximate(ty);
    Ok(of_lanes(ty, totals))
}

fn scan(m: &mut Machine, op: Op) -> Eval<Vec<Datum>> {
    let (site, ty) = (m.site(op)?, m.result_type(op));
    let (axis, combine) = (m.property(op, "reduction_dim", Attr::as_i64)? as usize, combiner(kind(m, op), ty)?);
    let (is_inclusive, source) = (m.property(op, "inclusive", Attr::as_bool)?, m.operand(op, 0).lanes());
    let (mut lanes, mut last) = (Vec::<Datum>::new(), m.operand(op, 1).lanes().to_vec());
    for (lane, mut position) in positions(shape(ty)).enumerate() {
        let is_first = position[axis] == 0;
        position[axis] -= i64::from(!is_first);
        let before = number(shape(ty), &position);
        position.remove(axis);
        let line = number(shape(m.operand_type(op, 1)), &position);
        last[line] = match (is_first, is_inclusive) {
            (true, true) => source[lane].clone(),
            (true, false) => last[line].clone(),
            (false, _) => site.join(combine, &last[line], &source[if is_inclusive { lane } else { before }])?,
        };
        lanes.push(last[line].clone());
    }
    Ok(vec![lanes.into_iter().collect(), last.into_iter().collect()])
}

/// The product of two lanes, each first extended to the type of the result.
fn product(site: &Site, factors: [&Datum; 2]) -> Eval<Datum> {
    let extend: Scalar = if site.ty.is_float() { float::resize } else { crate::scalar::integer::resize_signed };
    let [a, b] = factors.map(|factor| site.apply(extend, std::slice::from_ref(factor)));
    site.join(combiner("mul", site.ty)?, &a?, &b?)
}

fn contract(m: &mut Machine, op: Op) -> Eval<Datum> {
    let (site, ty) = (m.site(op)?, m.result_type(op));
    let maps: Vec<_> =
        m.property(op, "indexing_maps", |maps| maps.as_array()?.iter().map(|map| map.as_affine_map()).collect())?;
    let (shapes, mut space) = ([0, 1, 2].map(|operand| shape(m.operand_type(op, operand))), vec![1; maps[0].dims()]);
    for (result, &size) in maps.iter().zip(shapes).flat_map(|(map, shape)| map.results().iter().zip(shape)) {
        result.as_dim().into_iter().for_each(|axis| space[axis as usize] = size);
    }
    m.spend(crate::shape::count(&space))?;
    let (combine, mut totals) = (combiner(kind(m, op), ty)?, m.operand(op, 2).lanes().to_vec());
    for (point, position) in positions(&space).enumerate() {
        let lane = |operand: usize| apply(maps[operand], &position).map(|at| number(shapes[operand], &at));
        if is_on(m, point)? {
            let term = product(&site, [&m.operand(op, 0).lanes()[lane(0)?], &m.operand(op, 1).lanes()[lane(1)?]])?;
            totals[lane(2)?] = site.join(combine, &totals[lane(2)?], &term)?;
        }
    }
    // Neither the order of the terms nor their fusion is specified.
    m.approximate(ty);
    Ok(of_lanes(ty, totals))
}

fn outer_product(m: &mut Machine, op: Op) -> Eval<Datum> {
    let (site, word, start) = (m.site(op)?, kind(m, op), m.group(op, 2).pop());
    let pairs = m.operand(op, 0).lanes().iter().flat_map(|a| m.operand(op, 1).lanes().iter().map(move |b| [a, b]));
    let lane = |(lane, [a, b]): (usize, [&Datum; 2])| match start.as_ref().map(|start| &start.lanes()[lane]) {
        None => product(&site, [a, b]),
        Some(old) if !is_on(m, lane)? => Ok(old.clone()),
        Some(old) if word == "add" && site.ty.is_float() => {
            site.apply(float::fused_multiply_add, &[a.clone(), b.clone(), old.clone()])
        }
        Some(old) => site.join(combiner(word, site.ty)?, &product(&site, [a, b])?, old),
    };
    pairs.enumerate().map(lane).collect()
}

/// The matrices are stored column after column.
fn matrix_product(m: &mut Machine, op: Op) -> Eval<Datum> {
    let size = |name| m.property(op, name, Attr::as_i64).map(|size| size as usize);
    let (rows, inner, columns, site) = (size("lhs_rows")?, size("lhs_columns")?, size("rhs_columns")?, m.site(op)?);
    m.spend((rows * inner * columns) as u64)?;
    m.approximate(site.ty);
    let (left, right, add) = (m.operand(op, 0).lanes(), m.operand(op, 1).lanes(), combiner("add", site.ty)?);
    let term = |lane: usize, k: usize| product(&site, [&left[k * rows + lane % rows], &right[lane / rows * inner + k]]);
    let entry = |lane| (1..inner).try_fold(term(lane, 0)?, |sum, k| site.join(add, &sum, &term(lane, k)?));
    (0..rows * columns).map(entry).collect()
}

/// A sum of floats with no accumulator starts at +0.
fn implied_start(word: &str, ty: Type) -> Option<Datum> {
    ty.as_float().filter(|_| word == "add").map(|kind| Datum::float(kind, 0.0))
}

const LLVM_REDUCTIONS: &str = "llvm.intr.vector.reduce.add llvm.intr.vector.reduce.mul llvm.intr.vector.reduce.and \
    llvm.intr.vector.reduce.or llvm.intr.vector.reduce.xor llvm.intr.vector.reduce.smax llvm.intr.vector.reduce.smin \
    llvm.intr.vector.reduce.umax llvm.intr.vector.reduce.umin llvm.intr.vector.reduce.fmax llvm.intr.vector.reduce.fmin \
    llvm.intr.vector.reduce.fmaximum llvm.intr.vector.reduce.fminimum llvm.intr.vector.reduce.fadd \
    llvm.intr.vector.reduce.fmul";

pub(super) fn define(s: &mut Semantics) {
    s.value("vector.reduction", |m, op| {
        let start = m.group(op, 1).pop().or_else(|| implied_start(kind(m, op), m.result_type(op)));
        reduce(m, op, kind(m, op), start, &m.operand(op, 0).clone())
    });
    s.value(LLVM_REDUCTIONS, |m, op| {
        let (word, mut operands) = (op.name(m.ir).rsplit('.').next().unwrap_or_default(), m.operands(op));
        let vector = operands.remove(operands.len() - 1);
        reduce(m, op, word, operands.pop(), &vector)
    });
    s.value("vector.multi_reduction", multi_reduction);
    s.values("vector.scan", scan);
    s.value("vector.contract", contract);
    s.value("vector.outerproduct", outer_product);
    s.value("llvm.intr.matrix.multiply", matrix_product);
}
