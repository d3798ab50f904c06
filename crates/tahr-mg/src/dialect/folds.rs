//! Folds, which give the bits that running the op would. An op that meets or makes a NaN stays, since processors differ
//! in the sign that they give it.

use tahr_ir::{Attr, Builder, DYNAMIC, Dense, Folded, Ir, Op, Value};

use super::shapes::{may_stop, shape_of};
use super::{Add, Arithmetic, Broadcast, Div, Mul, Neg, Permute, Relu, Reshape, Scalar, Size, Sub, Transpose};

type Constants<'a> = &'a [Option<Attr>];

/// Attributes are never freed, so folding a long program of large constants would keep every step of it.
const MOST_ELEMENTS: usize = 64;

pub(crate) fn element(dense: &Dense, position: usize) -> f64 {
    f64::from_le_bytes(dense.element_bytes(position).try_into().expect("the elements are of type f64"))
}

/// The result of `op` as a constant, from the element at each position, or from the first alone if it is a splat.
fn tabulate(op: Op, ir: &Ir, is_splat: bool, at: impl Fn(usize) -> f64) -> Option<Folded> {
    let ty = op.result(ir).ty(ir);
    let count = usize::try_from(ty.element_count()?).ok().filter(|&count| is_splat || count <= MOST_ELEMENTS)?;
    let values: Vec<_> = (0..if is_splat { count.min(1) } else { count }).map(at).collect();
    let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    let dense = Dense::from_bytes(ty, bytes).filter(|_| !values.iter().any(|value| value.is_nan()))?;
    Some(Attr::from(dense).into())
}

fn map(op: Op, ir: &Ir, constants: Constants, function: impl Fn(f64) -> f64) -> Option<Folded> {
    let input = constants[0].as_ref()?.as_dense()?;
    tabulate(op, ir, input.is_splat(), |position| function(element(input, position)))
}

/// `value` in place of the result, if it has its type and no check of sizes is lost.
fn unchanged(op: Op, ir: &Ir, value: Value) -> Option<Folded> {
    (value.ty(ir) == op.result(ir).ty(ir) && !may_stop(op, ir)).then(|| value.into())
}

pub(super) fn binary(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (lhs, rhs) = (constants[0].as_ref()?.as_dense()?, constants[1].as_ref()?.as_dense()?);
    let apply = |x: f64, y: f64| match op {
        _ if op.is::<Add>(ir) => x + y,
        _ if op.is::<Sub>(ir) => x - y,
        _ if op.is::<Mul>(ir) => x * y,
        _ if op.is::<Div>(ir) => x / y,
        _ => f64::from(x >= y),
    };
    tabulate(op, ir, lhs.is_splat() && rhs.is_splat(), |at| apply(element(lhs, at), element(rhs, at)))
}

pub(super) fn scalar(op: Scalar, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (kind, value, reversed) = (op.op(ir), op.value(ir), op.is_reversed(ir));
    let is_neutral = match kind {
        Arithmetic::Add => value == 0.0 && value.is_sign_negative(),
        Arithmetic::Sub => !reversed && value == 0.0 && value.is_sign_positive(),
        Arithmetic::Mul => value == 1.0,
        Arithmetic::Div => !reversed && value == 1.0,
    };
    if is_neutral {
        return unchanged(*op, ir, op.input(ir));
    }
    map(*op, ir, constants, |x| if reversed { kind.apply(value, x) } else { kind.apply(x, value) })
}

pub(super) fn relu(op: Relu, ir: &Ir, constants: Constants) -> Option<Folded> {
    match op.input(ir).defined_by::<Relu>(ir) {
        Some(_) => unchanged(*op, ir, op.input(ir)),
        None => map(*op, ir, constants, |x| if x <= 0.0 { 0.0 } else { x }),
    }
}

pub(super) fn sqrt(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    map(op, ir, constants, f64::sqrt)
}

pub(super) fn neg(op: Neg, ir: &Ir, constants: Constants) -> Option<Folded> {
    match op.input(ir).defined_by::<Neg>(ir) {
        Some(earlier) => unchanged(*op, ir, earlier.input(ir)),
        None => map(*op, ir, constants, |x| -x),
    }
}

pub(super) fn broadcast(op: Broadcast, ir: &Ir, constants: Constants) -> Option<Folded> {
    let is_splat = constants[0].is_some_and(|input| input.uniform().is_some());
    unchanged(*op, ir, op.input(ir)).or_else(|| is_splat.then(|| map(*op, ir, constants, |x| x))?)
}

pub(super) fn reshape(op: Reshape, ir: &Ir, constants: Constants) -> Option<Folded> {
    unchanged(*op, ir, op.input(ir)).or_else(|| map(*op, ir, constants, |x| x))
}

pub(super) fn join_reshapes(op: Reshape, b: &mut Builder) -> Option<()> {
    let earlier = op.input(b).defined_by::<Reshape>(b).filter(|earlier| *earlier != op && !may_stop(**earlier, b))?;
    let input = earlier.input(b);
    op.set_input(b, input);
    Some(())
}

/// The axes of a permute or a transpose.
pub(crate) fn permutation(op: Op, ir: &Ir) -> Option<Vec<i64>> {
    match op.cast::<Permute>(ir) {
        Some(permute) => Some(permute.permutation(ir).to_vec()),
        None => op.is::<Transpose>(ir).then(|| vec![1, 0]),
    }
}

pub(super) fn permute(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    let (axes, input) = (permutation(op, ir)?, op.operand(ir, 0));
    if axes.is_sorted() {
        return unchanged(op, ir, input);
    }
    if let Some((earlier, first)) = input.op(ir).and_then(|earlier| Some((earlier, permutation(earlier, ir)?))) {
        let undoes = axes.iter().map(|&axis| first[axis as usize]).is_sorted();
        return unchanged(op, ir, earlier.operand(ir, 0)).filter(|_| undoes);
    }
    let (dense, shape) = (constants[0].as_ref()?.as_dense()?, shape_of(ir, input));
    tabulate(op, ir, dense.is_splat(), |mut position| {
        let mut source = 0;
        for axis in axes.iter().rev().map(|&axis| axis as usize) {
            source += position % shape[axis] as usize * shape[axis + 1..].iter().product::<i64>() as usize;
            position /= shape[axis] as usize;
        }
        element(dense, source)
    })
}

pub(super) fn size(op: Size, ir: &Ir, _: Constants) -> Option<Folded> {
    let size = shape_of(ir, op.input(ir))[op.axis(ir) as usize];
    (size != DYNAMIC).then(|| Attr::index(size).into())
}
