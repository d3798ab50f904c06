//! What the ops of the rule sets mean, on the host's own numbers.

use std::collections::HashMap;

use tahr::dialects::arith::{CmpI, IntPredicate};
use tahr::ir::{Attr, Block, Ir, Op, Type, Value};

/// A value: an integer, or the elements of a float or a tensor.
#[derive(Clone, Debug)]
pub enum Data {
    Bits(u64),
    Floats(Vec<f64>),
    /// Poison, or what follows a trap. Anything may replace it.
    Undefined,
}

impl Data {
    pub fn floats(&self) -> &[f64] {
        if let Self::Floats(elements) = self { elements } else { &[] }
    }
}

pub fn wrapped(bits: u64, ty: Type) -> Data {
    Data::Bits(bits & u64::MAX >> (64 - ty.width().unwrap()))
}

pub fn rounded(value: f64, ty: Type) -> f64 {
    if ty.scalar() == Type::f32() { f64::from(value as f32) } else { value }
}

fn shape(ty: Type) -> Vec<usize> {
    ty.shape().unwrap_or_default().iter().map(|&size| size as usize).collect()
}

pub fn count(ty: Type) -> usize {
    shape(ty).iter().product()
}

/// The value of each argument and of each op that has one.
pub fn evaluate(block: Block, ir: &Ir, arguments: &[Data]) -> HashMap<Value, Data> {
    let mut values: HashMap<_, _> = block.arguments(ir).iter().copied().zip(arguments.iter().cloned()).collect();
    for op in block.ops(ir).filter(|op| op.results(ir).len() == 1) {
        let operands: Vec<_> = op.operands(ir).iter().map(|operand| &values[operand]).collect();
        let (result, ty) = (op.result(ir), op.result(ir).ty(ir));
        let value = match operands[..] {
            [] => constant(result.constant(ir).unwrap().uniform().unwrap(), ty),
            [&Data::Bits(a), &Data::Bits(b)] => {
                integer(op, ir, a, b).map_or(Data::Undefined, |bits| wrapped(bits as u64, ty))
            }
            [Data::Floats(a)] => Data::Floats(floats(op, ir, a, a)),
            [Data::Floats(a), Data::Floats(b)] => Data::Floats(floats(op, ir, a, b)),
            _ => Data::Undefined,
        };
        values.insert(result, value);
    }
    values
}

fn constant(number: Attr, ty: Type) -> Data {
    match number.as_float() {
        Some(float) => Data::Floats(vec![float.to_f64(); count(ty)]),
        None => wrapped(number.as_int().unwrap().to_i64().unwrap() as u64, ty),
    }
}

fn integer(op: Op, ir: &Ir, a: u64, b: u64) -> Option<i128> {
    let width = op.operand(ir, 0).ty(ir).width().unwrap();
    let signed = |bits: u64| i128::from(bits) << (128 - width) >> (128 - width);
    let ((sa, sb), (a, b)) = ((signed(a), signed(b)), (i128::from(a), i128::from(b)));
    let fits = |exact: i128| (signed(exact as u64) == exact).then_some(exact);
    let promises = op.attr(ir, "overflowFlags").is_some_and(|flags| flags.to_string().contains("nsw"));
    let checked = |exact: i128| if promises { fits(exact) } else { Some(exact) };
    let distance = (b < width.into()).then_some(b);
    Some(match op.name(ir) {
        "arith.addi" => checked(sa + sb)?,
        "arith.subi" => checked(sa - sb)?,
        "arith.muli" => checked(sa * sb)?,
        "arith.andi" => a & b,
        "arith.ori" => a | b,
        "arith.xori" => a ^ b,
        "arith.shli" => a << distance?,
        "arith.shrui" => a >> distance?,
        "arith.shrsi" => sa >> distance?,
        "arith.divui" => a.checked_div(b)?,
        "arith.remui" => a.checked_rem(b)?,
        "arith.divsi" => fits(sa.checked_div(sb)?)?,
        "arith.remsi" => sa.checked_rem(sb)?,
        "arith.floordivsi" => fits((sa * sb.signum()).checked_div_euclid(sb.abs())?)?,
        "arith.minsi" => sa.min(sb),
        "arith.maxsi" => sa.max(sb),
        "arith.minui" => a.min(b),
        "arith.maxui" => a.max(b),
        "arith.cmpi" => match op.cast::<CmpI>(ir).unwrap().predicate(ir) {
            IntPredicate::Eq => (a == b).into(),
            IntPredicate::Ne => (a != b).into(),
            other => panic!("no rule had the predicate {other:?}"),
        },
        other => panic!("the evaluator lacks {other}"),
    })
}

fn element(name: &str, a: f64, b: f64) -> f64 {
    match name {
        "add" | "addf" | "sum" | "mean" => a + b,
        "sub" | "subf" => a - b,
        "mul" | "mulf" => a * b,
        "div" | "divf" => a / b,
        "neg" | "negf" => -a,
        "max" if a.is_nan() || b.is_nan() => f64::NAN,
        "max" => std::cmp::max_by(a, b, f64::total_cmp),
        "ge" => f64::from(a >= b),
        "relu" if a <= 0.0 => 0.0,
        "relu" => a,
        "absf" => a.abs(),
        "exp" => a.exp(),
        "log" => a.ln(),
        "sqrt" => a.sqrt(),
        "powf" => a.powf(b),
        other => panic!("the evaluator lacks {other}"),
    }
}

fn floats(op: Op, ir: &Ir, a: &[f64], b: &[f64]) -> Vec<f64> {
    let (ty, name) = (op.result(ir).ty(ir), op.name(ir).split_once('.').unwrap().1);
    let (from, to, property) = (shape(op.operand(ir, 0).ty(ir)), shape(ty), |name| op.attr(ir, name).unwrap());
    let stride = |shape: &[usize], axis: usize| shape[axis + 1..].iter().product::<usize>();
    let at = |position: usize| {
        let index = |axis: usize| position / stride(&to, axis) % to[axis];
        let unstretched = || (0..to.len()).map(|axis| index(axis) % from[axis] * stride(&from, axis)).sum::<usize>();
        let permuted =
            |axes: &[i64]| a[(0..to.len()).map(|at| index(at) * stride(&from, axes[at] as usize)).sum::<usize>()];
        match name {
            "reshape" => a[position],
            "broadcast" => a[unstretched()],
            "transpose" => permuted(&[1, 0]),
            "permute" => permuted(property("permutation").as_dense_array(Type::i64()).unwrap()),
            "matmul" => (0..from[1]).fold(0.0, |sum, k| sum + a[index(0) * from[1] + k] * b[k * to[1] + index(1)]),
            "reduce" => {
                let (axis, kind) = (property("axis").as_i64().unwrap() as usize, property("kind").as_str().unwrap());
                let terms = (0..from[axis]).map(|k| a[unstretched() + k * stride(&from, axis)]);
                let total = terms.fold(if kind == "max" { f64::NEG_INFINITY } else { 0.0 }, |x, y| element(kind, x, y));
                if kind == "mean" { total / from[axis] as f64 } else { total }
            }
            "scalar" => {
                let (kind, number) = (property("op").as_str().unwrap(), property("value").as_float().unwrap().to_f64());
                let is_reversed = op.attr(ir, "reversed") == Some(Attr::bool(true));
                if is_reversed { element(kind, number, a[position]) } else { element(kind, a[position], number) }
            }
            _ => rounded(element(name, a[position], b[position]), ty),
        }
    };
    (0..count(ty)).map(at).collect()
}
