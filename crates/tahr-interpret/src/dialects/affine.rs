//! The affine dialect.

use tahr_dialects::affine::LinearizeIndex;
use tahr_dialects::arith::AtomicRmwKind;
use tahr_ir::{AffineBinary, AffineExpr, AffineKind, AffineMap, Attr, Constraint, Op, Property, with_stack};

use super::control::for_each_point;
use super::vector_memory::{load_block, store_block};
use crate::access::merge;
use crate::scalar::{combiner, neutral};
use crate::shape::contains;
use crate::{Datum, Eval, Fault, Flow, Machine, Semantics};

/// The quotient rounded down, and the remainder that goes with it.
fn floor_divide(a: i64, b: i64) -> Eval<(i64, i64)> {
    if b == 0 {
        return Err(Fault::undefined("division by zero"));
    }
    let (quotient, remainder) = (a.wrapping_div(b), a.wrapping_rem(b));
    Ok(if remainder != 0 && (remainder < 0) != (b < 0) { (quotient - 1, remainder + b) } else { (quotient, remainder) })
}

fn value_of(expression: AffineExpr, dims: &[i64], symbols: &[i64]) -> Eval<i64> {
    let (operator, a, b) = match *expression.kind() {
        AffineKind::Constant(value) => return Ok(value),
        AffineKind::Dim(position) => return Ok(dims[position as usize]),
        AffineKind::Symbol(position) => return Ok(symbols[position as usize]),
        AffineKind::Binary(operator, a, b) => (operator, a, b),
    };
    let (a, b) = with_stack(|| Ok((value_of(a, dims, symbols)?, value_of(b, dims, symbols)?)))?;
    match operator {
        AffineBinary::Add => Ok(a.wrapping_add(b)),
        AffineBinary::Mul => Ok(a.wrapping_mul(b)),
        AffineBinary::Mod if b < 0 => Err(Fault::undefined(format_args!("'mod' by {b}, which is not positive"))),
        AffineBinary::Mod => Ok(floor_divide(a, b)?.1),
        AffineBinary::FloorDiv => Ok(floor_divide(a, b)?.0),
        AffineBinary::CeilDiv => floor_divide(a, b).map(|(quotient, remainder)| quotient + i64::from(remainder != 0)),
    }
}

/// The results of a map for its dimensions and then its symbols.
pub(super) fn apply(map: &AffineMap, inputs: &[i64]) -> Eval<Vec<i64>> {
    let (dims, symbols) = inputs.split_at(map.dims());
    map.results().iter().map(|&result| value_of(result, dims, symbols)).collect()
}

/// The results of the map in a property, for a group of the operands.
fn mapped(m: &Machine, op: Op, property: &str, group: usize) -> Eval<Vec<i64>> {
    apply(m.property(op, property, Attr::as_affine_map)?, &m.indices(op, group)?)
}

fn greatest(numbers: &[i64]) -> i64 {
    numbers.iter().copied().fold(i64::MIN, i64::max)
}

fn least(numbers: &[i64]) -> i64 {
    numbers.iter().copied().fold(i64::MAX, i64::min)
}

fn counted_loop(m: &mut Machine, op: Op) -> Eval<Vec<Datum>> {
    let (start, end) = (greatest(&mapped(m, op, "lowerBoundMap", 0)?), least(&mapped(m, op, "upperBoundMap", 1)?));
    let mut carried = m.group(op, 2);
    for counter in (start..end).step_by(m.property(op, "step", Attr::as_i64)?.max(1) as usize) {
        carried.insert(0, Datum::index(counter));
        carried = m.run_region(op.regions(m.ir)[0], carried)?;
    }
    Ok(carried)
}

fn choice(m: &mut Machine, op: Op) -> Eval<Vec<Datum>> {
    let set = m.property(op, "condition", Attr::as_integer_set)?;
    let values = apply(set.map(), &m.indices(op, 0)?)?;
    let holds =
        |((_, constraint), value): ((_, Constraint), i64)| value == 0 || (value > 0 && constraint != Constraint::Zero);
    m.run_region(op.regions(m.ir)[usize::from(!set.constraints().zip(values).all(holds))], Vec::new())
}

fn parallel_loop(m: &mut Machine, op: Op) -> Eval<Vec<Datum>> {
    let (inputs, site, types) = (m.indices(op, 0)?, m.site(op)?, m.ir.types(op.results(m.ir)));
    let [lower, upper] = ["lowerBoundsMap", "upperBoundsMap"].map(|name| m.property(op, name, Attr::as_affine_map));
    let (lower, upper) = (lower?, upper?);
    let bounds = |values: Vec<i64>, groups, pick: fn(&[i64]) -> i64| -> Eval<Vec<i64>> {
        let mut values = values.into_iter();
        let bound = |length: i64| pick(&values.by_ref().take(length as usize).collect::<Vec<_>>());
        Ok(m.integers(op, groups)?.into_iter().map(bound).collect())
    };
    let starts = bounds(apply(lower, &inputs[..lower.inputs()])?, "lowerBoundsGroups", greatest)?;
    let ends = bounds(apply(upper, &inputs[lower.inputs()..])?, "upperBoundsGroups", least)?;
    let words: Vec<_> = m.property(op, "reductions", |kinds| {
        kinds.as_array()?.iter().map(|&kind| Some(AtomicRmwKind::from_attr(kind)?.word())).collect()
    })?;
    let mut totals = words.iter().zip(&types).map(|(word, &ty)| neutral(word, ty)).collect::<Eval<Vec<_>>>()?;
    for_each_point(m, op, [starts, ends, m.integers(op, "steps")?], |_, yielded| {
        for (position, (total, value)) in totals.iter_mut().zip(yielded).enumerate() {
            let combine = combiner(words[position], types[position])?;
            let lanes = total.lanes().iter().zip(value.lanes()).map(|(a, b)| site.join(combine, a, b));
            *total = if types[position].is_vector() {
                lanes.collect::<Eval<_>>()?
            } else {
                site.join(combine, total, &value)?
            };
        }
        Ok(())
    })?;
    // The order of a parallel reduction is open.
    types.into_iter().for_each(|ty| m.approximate(ty));
    Ok(totals)
}

/// The sizes of all but the outermost of `rank` indices.
fn inner_basis(m: &Machine, op: Op, rank: usize) -> Eval<Vec<i64>> {
    let mut basis = merge(&m.integers(op, "static_basis")?, &m.indices(op, 1)?);
    Ok(basis.split_off(basis.len().saturating_sub(rank.saturating_sub(1))))
}

fn delinearize(m: &mut Machine, op: Op) -> Eval<Flow> {
    let (mut rest, mut indices) = (m.operand(op, 0).as_i64()?, Vec::new());
    for size in inner_basis(m, op, op.results(m.ir).len())?.into_iter().rev() {
        let (quotient, remainder) = floor_divide(rest, size)?;
        rest = quotient;
        indices.push(remainder);
    }
    Ok(Flow::Values(indices.into_iter().chain([rest]).rev().map(Datum::index).collect()))
}

fn linearize(m: &mut Machine, op: Op) -> Eval<Flow> {
    let indices = m.indices(op, 0)?;
    let basis = merge(&m.integers(op, "static_basis")?, &m.indices(op, 1)?);
    let is_disjoint = op.cast::<LinearizeIndex>(m.ir).is_some_and(|op| op.disjoint(m.ir).0);
    if is_disjoint && !contains(&basis, &indices[indices.len().saturating_sub(basis.len())..]) {
        return m.poison_of(m.result_type(op), "an index outside its basis under 'disjoint'").map(Flow::Value);
    }
    let sizes = [0].into_iter().chain(inner_basis(m, op, indices.len())?);
    let linear = sizes.zip(indices).fold(0i64, |linear, (size, index)| linear.wrapping_mul(size).wrapping_add(index));
    Ok(Flow::Value(Datum::index(linear)))
}

pub(super) fn define(s: &mut Semantics) {
    s.pure("affine.apply affine.max", |m, op| Ok(Flow::Value(Datum::index(greatest(&mapped(m, op, "map", 0)?)))));
    s.pure("affine.min", |m, op| Ok(Flow::Value(Datum::index(least(&mapped(m, op, "map", 0)?)))));
    s.pure("affine.delinearize_index", delinearize);
    s.pure("affine.linearize_index", linearize);
    s.values("affine.for", counted_loop);
    s.values("affine.if", choice);
    s.values("affine.parallel", parallel_loop);
    s.value("affine.load", |m, op| {
        let address = m.operand(op, 0).as_memref()?.address(&mapped(m, op, "map", 1)?)?;
        m.load(address, m.result_type(op))
    });
    s.effect("affine.store", |m, op| {
        let address = m.operand(op, 1).as_memref()?.address(&mapped(m, op, "map", 2)?)?;
        m.store(address, m.operand_type(op, 0), &m.operand(op, 0).clone())
    });
    s.value("affine.vector_load", |m, op| load_block(m, op, &mapped(m, op, "map", 1)?));
    s.effect("affine.vector_store", |m, op| store_block(m, op, &mapped(m, op, "map", 2)?));
}
