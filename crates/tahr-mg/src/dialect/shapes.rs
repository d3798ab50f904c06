//! The shape rules, which the verifier and the builders share.

use std::fmt;

use tahr_ir::{DYNAMIC, Ir, Op, Result, Value, ensure};

use super::{Broadcast, Matmul, Permute, Reduce, Reshape, Size, Transpose};

/// The shape of a result, or why there is none.
pub(crate) type Inferred = Result<Vec<i64>, String>;

/// Shows a shape as the language writes it: `2x?`.
pub(crate) struct Shown<'a>(pub &'a [i64]);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sizes: Vec<_> =
            self.0.iter().map(|&size| if size == DYNAMIC { "?".into() } else { size.to_string() }).collect();
        out.write_str(&if sizes.is_empty() { "()".into() } else { sizes.join("x") })
    }
}

pub(crate) fn shape_of(ir: &Ir, value: Value) -> &'static [i64] {
    value.ty(ir).shape().unwrap_or_default()
}

/// What is known of two sizes that must be equal, unless they cannot be.
pub(crate) fn meet(a: i64, b: i64) -> Option<i64> {
    (a == b || a.min(b) == DYNAMIC).then_some(a.max(b))
}

fn same(a: &[i64], b: &[i64]) -> Option<Vec<i64>> {
    a.iter().zip(b).map(|(&a, &b)| meet(a, b)).collect::<Option<_>>().filter(|_| a.len() == b.len())
}

/// The shape to which two operands stretch.
pub(crate) fn stretched(lhs: &[i64], rhs: &[i64]) -> Inferred {
    if lhs.len() != rhs.len() {
        return Err(format!("the shapes {} and {} differ in rank", Shown(lhs), Shown(rhs)));
    }
    let joined = |(&a, &b): (&i64, &i64)| match (a, b) {
        (1, other) | (other, 1) => Some(other),
        _ => meet(a, b),
    };
    let shape: Option<_> = lhs.iter().zip(rhs).map(joined).collect();
    shape.ok_or_else(|| format!("the shapes {} and {} neither match nor stretch", Shown(lhs), Shown(rhs)))
}

pub(crate) fn product(lhs: &[i64], rhs: &[i64]) -> Inferred {
    let (left, right) = (Shown(lhs), Shown(rhs));
    match (lhs, rhs) {
        (&[rows, a], &[b, columns]) if meet(a, b).is_some() => Ok(vec![rows, columns]),
        ([_, _], [_, _]) => Err(format!("the inner sizes of {left} and {right} differ")),
        _ => Err(format!("a matrix product needs two matrices, not {left} and {right}")),
    }
}

/// `axis` as a position in `shape`.
pub(crate) fn position(shape: &[i64], axis: i64) -> Result<usize, String> {
    let position = usize::try_from(axis).ok().filter(|&position| position < shape.len());
    position.ok_or_else(|| format!("the shape {} has no axis {axis}", Shown(shape)))
}

pub(crate) fn reduced(input: &[i64], axis: i64) -> Inferred {
    let mut shape = input.to_vec();
    shape[position(input, axis)?] = 1;
    Ok(shape)
}

/// For each axis of `shape`, whether it is among `axes`, which must be distinct.
pub(crate) fn named_axes(shape: &[i64], axes: &[i64]) -> Result<Vec<bool>, String> {
    let mut named = vec![false; shape.len()];
    for &axis in axes {
        if std::mem::replace(&mut named[position(shape, axis)?], true) {
            return Err(format!("axis {axis} of the shape {} is named twice", Shown(shape)));
        }
    }
    Ok(named)
}

pub(crate) fn permuted(input: &[i64], axes: &[i64]) -> Inferred {
    if axes.len() != input.len() {
        return Err(format!(
            "a permutation of the shape {} needs {} axes, not {}",
            Shown(input),
            input.len(),
            axes.len()
        ));
    }
    named_axes(input, axes)?;
    Ok(axes.iter().map(|&axis| input[axis as usize]).collect())
}

pub(crate) fn transposed(input: &[i64]) -> Inferred {
    match *input {
        [rows, columns] => Ok(vec![columns, rows]),
        _ => Err(format!("only a matrix can be transposed, not {}", Shown(input))),
    }
}

/// The product of the static sizes, if the bytes of that many elements can be counted.
pub(crate) fn static_count(shape: &[i64]) -> Result<i64, String> {
    let sizes = || shape.iter().filter(|&&size| size != DYNAMIC);
    if sizes().any(|&size| size < 0) {
        return Err(format!("the shape {} has a negative size", Shown(shape)));
    }
    let bytes = sizes().try_fold(8i64, |bytes, &size| bytes.checked_mul(size.max(1)));
    bytes.map(|_| sizes().product()).ok_or_else(|| format!("the shape {} has too many elements", Shown(shape)))
}

pub(crate) fn reshaped(input: &[i64], wanted: &[i64]) -> Inferred {
    let (from, to) = (static_count(input)?, static_count(wanted)?);
    if from != to && !input.contains(&DYNAMIC) && !wanted.contains(&DYNAMIC) {
        return Err(format!("cannot reshape {}, with {from} elements, to {}, with {to}", Shown(input), Shown(wanted)));
    }
    Ok(wanted.to_vec())
}

fn broadcast(input: &[i64], wanted: &[i64]) -> Inferred {
    let shape: Vec<_> = input.iter().zip(wanted).map(|(&from, &to)| if from == 1 { to } else { from }).collect();
    if input.len() != wanted.len() || same(&shape, wanted).is_none() {
        return Err(format!("cannot stretch {} to {}", Shown(input), Shown(wanted)));
    }
    Ok(shape)
}

/// What an op's operands say of its result.
pub(super) fn inferred(op: Op, ir: &Ir) -> Inferred {
    let (input, result) = (shape_of(ir, op.operand(ir, 0)), shape_of(ir, op.result(ir)));
    if let Some(matmul) = op.cast::<Matmul>(ir) {
        product(input, shape_of(ir, matmul.rhs(ir)))
    } else if let Some(reduce) = op.cast::<Reduce>(ir) {
        reduced(input, reduce.axis(ir))
    } else if let Some(permute) = op.cast::<Permute>(ir) {
        permuted(input, &permute.permutation(ir))
    } else if op.is::<Transpose>(ir) {
        transposed(input)
    } else if op.is::<Broadcast>(ir) {
        broadcast(input, result)
    } else if op.is::<Reshape>(ir) {
        reshaped(input, result)
    } else if let &[_, rhs] = op.operands(ir) {
        let rhs = shape_of(ir, rhs);
        same(input, rhs).ok_or_else(|| format!("needs operands of one shape, not {} and {}", Shown(input), Shown(rhs)))
    } else {
        Ok(input.to_vec())
    }
}

pub(super) fn verify(op: Op, ir: &Ir) -> Result {
    let (input, result) = (shape_of(ir, op.operand(ir, 0)), shape_of(ir, op.result(ir)));
    let shape = static_count(result).and_then(|_| inferred(op, ir)).map_err(|why| op.error(ir, why))?;
    ensure!(same(&shape, result).is_some(), op, ir, "gives the shape {}, not {}", Shown(&shape), Shown(result));
    let (stretches, reshapes) = (op.is::<Broadcast>(ir), op.is::<Reshape>(ir));
    if stretches || reshapes {
        let needed =
            (0..result.len()).filter(|&axis| result[axis] == DYNAMIC && (reshapes || input[axis] == 1)).count();
        let given = op.operands(ir).len() - 1;
        ensure!(given == needed, op, ir, "needs {needed} size operands for the shape {}, not {given}", Shown(result));
    }
    Ok(())
}

pub(super) fn verify_size(op: Size, ir: &Ir) -> Result {
    position(shape_of(ir, op.input(ir)), op.axis(ir)).map(drop).map_err(|why| op.error(ir, why))
}

/// Whether the op compares sizes when it runs.
pub(super) fn may_stop(op: Op, ir: &Ir) -> bool {
    let is_dynamic = |&value: &Value| shape_of(ir, value).contains(&DYNAMIC);
    if op.operands(ir).len() > 1 && (op.is::<Reshape>(ir) || op.is::<Broadcast>(ir)) {
        return true;
    }
    if !op.operands(ir).iter().any(is_dynamic) {
        return false;
    }
    let compares = match op.cast::<Matmul>(ir) {
        Some(matmul) => shape_of(ir, matmul.lhs(ir))[1].min(shape_of(ir, matmul.rhs(ir))[0]) == DYNAMIC,
        None => op.operands(ir).len() > 1 || op.is::<Reshape>(ir),
    };
    let asserts = |shape: Vec<i64>| shape.iter().zip(shape_of(ir, op.result(ir))).any(|(known, stated)| known < stated);
    compares || inferred(op, ir).is_ok_and(asserts)
}
