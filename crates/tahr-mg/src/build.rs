//! Creating `mg` ops whose result types follow from their operands, which must be ranked tensors of `f64`.
//!
//! ```
//! use tahr_ir::{Builder, InsertPoint, Location, Module};
//! use tahr_mg::build;
//!
//! let mut module = Module::new(Location::unknown());
//! let end = InsertPoint::End(module.body());
//! let b = &mut Builder::new(&mut module.ir, end, Location::unknown());
//! let row = build::constant(b, &[1, 3], &[1.0, 2.0, 3.0]);
//! let column = build::transpose(b, row)?;
//! let table = build::arithmetic(b, tahr_mg::Arithmetic::Mul, row, column)?;
//! assert_eq!(table.ty(b).to_string(), "tensor<3x3xf64>");
//! assert_eq!(build::matmul(b, row, row).unwrap_err().to_string(), "the inner sizes of 1x3 and 1x3 differ");
//! # Ok::<(), build::ShapeError>(())
//! ```

use std::fmt;

use tahr_dialects::arith;
use tahr_ir::{Attr, Builder, DYNAMIC, Dense, OpState, OpView, Type, Value};

use crate::dialect::shapes::{self, Shown, shape_of};
use crate::{self as mg, Arithmetic, Reduction};

/// Why an op cannot take its operands, in words that name their shapes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShapeError(String);

impl fmt::Display for ShapeError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for ShapeError {}

type Built = Result<Value, ShapeError>;

fn type_of(shape: shapes::Inferred) -> Result<Type, ShapeError> {
    shape.and_then(|shape| shapes::static_count(&shape).map(|_| tensor(&shape))).map_err(ShapeError)
}

/// The tensor type of a shape, in which a size may be [`DYNAMIC`].
pub fn tensor(shape: &[i64]) -> Type {
    Type::tensor(shape, Type::f64())
}

/// A constant from its elements in row-major order.
///
/// # Panics
/// If they are neither one nor as many as the shape has.
pub fn constant(b: &mut Builder, shape: &[i64], elements: &[f64]) -> Value {
    let bytes = elements.iter().flat_map(|element| element.to_le_bytes()).collect();
    let dense = Dense::from_bytes(tensor(shape), bytes).expect("one element, or as many as the shape has");
    mg::Constant::emit(b, Attr::from(dense))
}

/// `value`, with each static size 1 stretched to that of `other`.
fn stretch(b: &mut Builder, value: Value, other: Value) -> Value {
    let (own, theirs) = (shape_of(b, value), shape_of(b, other));
    let stretches = |&axis: &usize| own[axis] == 1 && theirs[axis] != 1;
    if !(0..own.len()).any(|axis| stretches(&axis)) {
        return value;
    }
    let (mut shape, mut sizes) = (own.to_vec(), Vec::new());
    for axis in (0..own.len()).filter(stretches) {
        shape[axis] = theirs[axis];
        sizes.extend((theirs[axis] == DYNAMIC).then(|| mg::Size::emit(b, other, axis as i64)));
    }
    mg::Broadcast::emit(b, tensor(&shape), value, &sizes)
}

fn stretching(b: &mut Builder, lhs: Value, rhs: Value, emit: fn(&mut Builder, Type, Value, Value) -> Value) -> Built {
    let ty = match lhs.ty(b) {
        ty if ty == rhs.ty(b) => ty,
        _ => type_of(shapes::stretched(shape_of(b, lhs), shape_of(b, rhs)))?,
    };
    let (lhs, rhs) = (stretch(b, lhs, rhs), stretch(b, rhs, lhs));
    Ok(emit(b, ty, lhs, rhs))
}

/// `lhs op rhs` element by element, after broadcasts that stretch each static size 1.
pub fn arithmetic(b: &mut Builder, op: Arithmetic, lhs: Value, rhs: Value) -> Built {
    match op {
        Arithmetic::Add => stretching(b, lhs, rhs, mg::Add::emit),
        Arithmetic::Sub => stretching(b, lhs, rhs, mg::Sub::emit),
        Arithmetic::Mul => stretching(b, lhs, rhs, mg::Mul::emit),
        Arithmetic::Div => stretching(b, lhs, rhs, mg::Div::emit),
    }
}

/// 1 where `lhs >= rhs` and 0 elsewhere, after broadcasts that stretch each static size 1.
pub fn ge(b: &mut Builder, lhs: Value, rhs: Value) -> Built {
    stretching(b, lhs, rhs, mg::Ge::emit)
}

/// `x op value` for each element `x`, or `value op x` if it is `reversed`.
pub fn scalar(b: &mut Builder, op: Arithmetic, input: Value, value: f64, reversed: bool) -> Value {
    let ty = input.ty(b);
    let scalar = mg::Scalar::build(b, ty, input, op, value);
    scalar.set_reversed(b, Some(reversed));
    scalar.result(b)
}

/// One of [`Relu`](mg::Relu), [`Exp`](mg::Exp), [`Sqrt`](mg::Sqrt), [`Log`](mg::Log) and [`Neg`](mg::Neg).
pub fn unary<T: OpView>(b: &mut Builder, input: Value) -> Value {
    let mut state = OpState::new(T::DEF, b.location);
    state.operands.push(input);
    state.result_types.push(input.ty(b));
    b.build(state).result(b)
}

/// The matrix product.
pub fn matmul(b: &mut Builder, lhs: Value, rhs: Value) -> Built {
    let ty = type_of(shapes::product(shape_of(b, lhs), shape_of(b, rhs)))?;
    Ok(mg::Matmul::emit(b, ty, lhs, rhs))
}

/// Combines the elements along `axis`: for a matrix, 1 gives Rx1 and 0 gives 1xC.
pub fn reduce(b: &mut Builder, kind: Reduction, input: Value, axis: i64) -> Built {
    let ty = type_of(shapes::reduced(shape_of(b, input), axis))?;
    Ok(mg::Reduce::emit(b, ty, input, axis, kind))
}

/// Swaps the axes of a matrix.
pub fn transpose(b: &mut Builder, input: Value) -> Built {
    let ty = type_of(shapes::transposed(shape_of(b, input)))?;
    Ok(mg::Transpose::emit(b, ty, input))
}

/// Makes axis `axes[i]` of the input axis `i` of the result.
pub fn permute(b: &mut Builder, input: Value, axes: &[i64]) -> Built {
    let ty = type_of(shapes::permuted(shape_of(b, input), axes))?;
    Ok(mg::Permute::emit(b, ty, input, axes))
}

/// The same elements in a static shape.
pub fn reshape(b: &mut Builder, input: Value, shape: &[i64]) -> Built {
    if shape.contains(&DYNAMIC) {
        return Err(ShapeError(format!("cannot reshape to {}, which is not static", Shown(shape))));
    }
    let ty = type_of(shapes::reshaped(shape_of(b, input), shape))?;
    Ok(mg::Reshape::emit(b, ty, input, &[]))
}

/// One axis of one tensor.
type Axis = (Value, i64);

/// `input` with an axis for each group, whose size is the product of the sizes of the group's axes.
fn regroup(b: &mut Builder, input: Value, groups: &[&[Axis]]) -> Built {
    let (mut shape, mut sizes) = (Vec::new(), Vec::new());
    for group in groups {
        let factors: Vec<_> = group.iter().map(|&(tensor, axis)| shape_of(b, tensor)[axis as usize]).collect();
        if factors.contains(&DYNAMIC) {
            let factors: Vec<_> = group.iter().map(|&(tensor, axis)| mg::Size::emit(b, tensor, axis)).collect();
            sizes.extend(factors.into_iter().reduce(|product, factor| arith::MulI::emit(b, product, factor)));
            shape.push(DYNAMIC);
        } else {
            shape.push(shapes::static_count(&factors).map_err(ShapeError)?);
        }
    }
    let ty = type_of(Ok(shape))?;
    Ok(if sizes.is_empty() && ty == input.ty(b) { input } else { mg::Reshape::emit(b, ty, input, &sizes) })
}

/// `input` as a matrix whose rows run over the axes `rows` and whose columns run over the others.
fn flatten(b: &mut Builder, input: Value, rows: &[Axis], columns: &[Axis]) -> Built {
    let order: Vec<_> = rows.iter().chain(columns).map(|axis| axis.1).collect();
    let ordered = if order.is_sorted() { input } else { permute(b, input, &order)? };
    regroup(b, ordered, &[rows, columns])
}

/// Sums products over pairs of axes. The result has the other axes of `lhs` and then those of `rhs`, or is 1x1.
pub fn contract(b: &mut Builder, lhs: Value, lhs_axes: &[i64], rhs: Value, rhs_axes: &[i64]) -> Built {
    let (left, right) = (shape_of(b, lhs), shape_of(b, rhs));
    let split = |tensor: Value, shape: &[i64], axes: &[i64]| {
        let named = shapes::named_axes(shape, axes).map_err(ShapeError)?;
        let free: Vec<_> = (0..shape.len()).filter(|&axis| !named[axis]).map(|axis| (tensor, axis as i64)).collect();
        Ok((axes.iter().map(|&axis| (tensor, axis)).collect::<Vec<_>>(), free))
    };
    let ((lhs_paired, lhs_free), (rhs_paired, rhs_free)) = (split(lhs, left, lhs_axes)?, split(rhs, right, rhs_axes)?);
    let (first, second) = (Shown(left), Shown(right));
    if lhs_axes.len() != rhs_axes.len() {
        return Err(ShapeError(format!(
            "cannot pair {} axes of {first} with {} of {second}",
            lhs_axes.len(),
            rhs_axes.len()
        )));
    }
    for (&i, &k) in lhs_axes.iter().zip(rhs_axes) {
        let (ours, theirs) = (left[i as usize], right[k as usize]);
        if shapes::meet(ours, theirs).is_none() {
            return Err(ShapeError(format!("axis {i} of {first} and axis {k} of {second} differ in size")));
        }
        // The product below compares only the number of terms, so each pair gets an empty product of its own.
        if lhs_axes.len() > 1 && ours.min(theirs) == DYNAMIC {
            let one = constant(b, &[1, 1], &[1.0]);
            let (ours, theirs) = (mg::Size::emit(b, lhs, i), mg::Size::emit(b, rhs, k));
            let row = mg::Broadcast::emit(b, tensor(&[0, DYNAMIC]), one, &[ours]);
            let column = mg::Broadcast::emit(b, tensor(&[DYNAMIC, 0]), one, &[theirs]);
            matmul(b, row, column)?;
        }
    }
    let (rows, columns) = (flatten(b, lhs, &lhs_free, &lhs_paired)?, flatten(b, rhs, &rhs_paired, &rhs_free)?);
    let product = matmul(b, rows, columns)?;
    let groups: Vec<_> = lhs_free.chunks(1).chain(rhs_free.chunks(1)).collect();
    if groups.is_empty() { Ok(product) } else { regroup(b, product, &groups) }
}
