//! The mg dialect, and `tensor.cast`.

use tahr_ir::{Attr, DYNAMIC, FloatKind, Op, Type};

use crate::access::merge;
use crate::library::memrefs::print_contents;
use crate::shape::{before_broadcast, before_permutation, count, number, positions};
use crate::{Datum, Eval, Fault, FaultKind, Machine, Semantics};

/// The sizes and the numbers of an operand.
fn operand(m: &Machine, op: Op, position: usize) -> Eval<(Vec<i64>, Vec<f64>)> {
    let tensor = m.operand(op, position).as_tensor()?;
    Ok((tensor.shape.clone(), tensor.elements.iter().map(Datum::as_f64).collect::<Eval<_>>()?))
}

fn failed(message: impl std::fmt::Display) -> Fault {
    Fault::new(FaultKind::Check, message)
}

fn written(shape: &[i64]) -> String {
    shape.iter().map(i64::to_string).collect::<Vec<_>>().join("x")
}

/// Checks the sizes of a result against those that its type states.
fn check_result(m: &Machine, op: Op, shape: &[i64]) -> Eval {
    let ty = m.result_type(op);
    let agree =
        |stated: &[i64]| stated.len() == shape.len() && stated.iter().zip(shape).all(|(&a, &b)| a == DYNAMIC || a == b);
    match shape.iter().all(|&size| size >= 0) && ty.shape().is_none_or(agree) {
        true => Ok(()),
        false => Err(failed(format_args!("a tensor of the shape {} is no {ty}", written(shape)))),
    }
}

/// The op's result, from the row-major number and the position of each element.
fn result(m: &mut Machine, op: Op, shape: Vec<i64>, element: impl Fn(usize, Vec<i64>) -> f64) -> Eval<Datum> {
    check_result(m, op, &shape)?;
    m.spend_on_values(count(&shape))?;
    if m.site(op)?.is_loose {
        m.approximate(Type::f64());
    }
    let elements =
        positions(&shape).enumerate().map(|(number, at)| Datum::float(FloatKind::F64, element(number, at))).collect();
    Ok(Datum::tensor(shape, elements))
}

fn arithmetic(word: &str) -> fn(f64, f64) -> f64 {
    match word {
        "add" => |a, b| a + b,
        "sub" => |a, b| a - b,
        "mul" => |a, b| a * b,
        "div" => |a, b| a / b,
        _ => |a, b| f64::from(u8::from(a >= b)),
    }
}

fn binary(m: &mut Machine, op: Op) -> Eval<Datum> {
    let ((shape, a), (other, b), function) = (operand(m, op, 0)?, operand(m, op, 1)?, arithmetic(&op.name(m.ir)[3..]));
    if shape != other {
        return Err(failed(format_args!("the shapes {} and {} differ", written(&shape), written(&other))));
    }
    result(m, op, shape, |number, _| function(a[number], b[number]))
}

fn unary(m: &mut Machine, op: Op, function: impl Fn(f64) -> f64) -> Eval<Datum> {
    let (shape, x) = operand(m, op, 0)?;
    result(m, op, shape, |number, _| function(x[number]))
}

fn matmul(m: &mut Machine, op: Op) -> Eval<Datum> {
    let ((left, a), (right, b)) = (operand(m, op, 0)?, operand(m, op, 1)?);
    if left[1] != right[0] {
        return Err(failed(format_args!("the inner sizes of a matrix product differ: {} and {}", left[1], right[0])));
    }
    m.spend(count(&[left[0], left[1], right[1]]))?;
    result(m, op, vec![left[0], right[1]], |_, at| {
        (0..left[1]).fold(0.0, |sum, k| sum + a[number(&left, &[at[0], k])] * b[number(&right, &[k, at[1]])])
    })
}

fn reduce(m: &mut Machine, op: Op) -> Eval<Datum> {
    let ((source, x), kind) = (operand(m, op, 0)?, m.property(op, "kind", Attr::as_str)?);
    let (axis, mut shape) = (m.property(op, "axis", Attr::as_i64)? as usize, source.clone());
    shape[axis] = 1;
    m.spend(count(&source))?;
    result(m, op, shape, |_, mut at| {
        let line = (0..source[axis]).map(|index| {
            at[axis] = index;
            x[number(&source, &at)]
        });
        match kind {
            "sum" => line.fold(0.0, |sum, x| sum + x),
            "mean" => line.fold(0.0, |sum, x| sum + x) / source[axis] as f64,
            _ => line.fold(f64::NEG_INFINITY, |most, x| {
                if x.is_nan() || (!most.is_nan() && x.total_cmp(&most).is_gt()) { x } else { most }
            }),
        }
    })
}

fn broadcast(m: &mut Machine, op: Op) -> Eval<Datum> {
    let ((source, x), mut given) = (operand(m, op, 0)?, m.indices(op, 1)?.into_iter());
    let [from, to] = [m.operand_type(op, 0), m.result_type(op)].map(|ty| ty.shape().unwrap_or_default());
    let size = |axis: usize| match (from[axis], to[axis]) {
        (1, DYNAMIC) => given.next().unwrap_or(1),
        (1, stated) => stated,
        _ => source[axis],
    };
    result(m, op, (0..source.len()).map(size).collect(), |_, at| x[number(&source, &before_broadcast(&source, &at))])
}

fn reshape(m: &mut Machine, op: Op) -> Eval<Datum> {
    let ((source, x), shape) =
        (operand(m, op, 0)?, merge(m.result_type(op).shape().unwrap_or_default(), &m.indices(op, 1)?));
    if count(&shape) != count(&source) {
        return Err(failed(format_args!("cannot reshape {} to {}", written(&source), written(&shape))));
    }
    result(m, op, shape, |number, _| x[number])
}

fn permute(m: &mut Machine, op: Op, permutation: &[i64]) -> Eval<Datum> {
    let (source, x) = operand(m, op, 0)?;
    let shape = permutation.iter().map(|&axis| source[axis as usize]).collect();
    result(m, op, shape, |_, at| x[number(&source, &before_permutation(permutation, &at))])
}

pub(super) fn define(s: &mut Semantics) {
    s.value("mg.constant", |m, op| m.constant(m.property(op, "value", Some)?, m.result_type(op)));
    s.value("mg.add mg.sub mg.mul mg.div mg.ge", binary);
    s.value("mg.scalar", |m, op| {
        let (function, value) =
            (arithmetic(m.property(op, "op", Attr::as_str)?), m.property(op, "value", Attr::as_float)?.to_f64());
        let is_reversed = op.attr(m.ir, "reversed").and_then(Attr::as_bool) == Some(true);
        unary(m, op, |x| if is_reversed { function(value, x) } else { function(x, value) })
    });
    s.value("mg.relu", |m, op| unary(m, op, |x| if x <= 0.0 { 0.0 } else { x }));
    s.value("mg.neg", |m, op| unary(m, op, |x| -x));
    s.value("mg.sqrt", |m, op| unary(m, op, f64::sqrt));
    for (name, function) in [("mg.exp", f64::exp as fn(f64) -> f64), ("mg.log", f64::ln)] {
        s.value(name, move |m, op| {
            m.approximate(Type::f64());
            unary(m, op, function)
        });
    }
    s.value("mg.matmul", matmul);
    s.value("mg.reduce", reduce);
    s.value("mg.broadcast", broadcast);
    s.value("mg.reshape", reshape);
    s.value("mg.permute", |m, op| permute(m, op, &m.integers(op, "permutation")?));
    s.value("mg.transpose", |m, op| permute(m, op, &[1, 0]));
    s.value("mg.size", |m, op| {
        Ok(Datum::index(m.operand(op, 0).as_tensor()?.shape[m.property(op, "axis", Attr::as_i64)? as usize]))
    });
    s.effect("mg.print", |m, op| {
        let tensor = m.operand(op, 0).as_tensor()?.clone();
        let buffer = m.buffer(Type::memref(&tensor.shape, Type::f64()), &[], tensor.elements)?;
        print_contents(m, "Unranked Memref", buffer.as_memref()?)
    });
    s.value("tensor.cast", |m, op| {
        check_result(m, op, &m.operand(op, 0).as_tensor()?.shape).map(|()| m.operand(op, 0).clone())
    });
}
