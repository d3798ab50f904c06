//! The dialect's part in equality saturation. An op that compares sizes when it runs has effects, so no rule sees or makes one.

use tahr_dialects::arith::FastMath;
use tahr_ir::algebra::{Algebra, RuleSet};
use tahr_ir::{DYNAMIC, Ir, Op, Type, Value};

use super::shapes::{self, shape_of};
use super::{Arithmetic, Scalar};

pub(super) const ALGEBRA: Algebra = Algebra::new(&[RuleSet::new("mg/matrices.rules", include_str!("matrices.rules"))])
    .cost(cost)
    .fast_math(FastMath::PROPERTY)
    .result_type(|op, ir| Some(Type::tensor(&shapes::inferred(op, ir).ok()?, Type::f64())));

/// What a `?` is taken to be.
const USUAL_SIZE: u64 = 256;
/// What it costs to start a loop nest.
const START: u64 = 16;

fn count(shape: &[i64]) -> u64 {
    shape.iter().map(|&size| if size == DYNAMIC { USUAL_SIZE } else { size as u64 }).fold(1, u64::saturating_mul)
}

fn cost(op: Op, ir: &Ir) -> Option<u64> {
    let elements = |value: Value| count(shape_of(ir, value));
    let (input, result) = (*op.operands(ir).first()?, elements(*op.results(ir).first()?));
    let (units, each) = match op.name(ir).strip_prefix("mg.")? {
        // A reshape moves nothing, and the other views become a part of the loops that read them.
        "reshape" => return Some(1),
        "broadcast" => return Some(1 + result / 8),
        "transpose" | "permute" => return Some(result.saturating_add(2)),
        "matmul" => (result, count(shape_of(ir, input).get(1..)?).saturating_add(2)),
        "reduce" => (elements(input), 2),
        "scalar" if op.cast::<Scalar>(ir)?.op(ir) == Arithmetic::Div => (result, 8),
        "div" => (result, 9),
        "sqrt" => (result, 12),
        "exp" | "log" => (result, 30),
        "add" | "sub" | "mul" | "ge" => (result, 3),
        _ => (result, 2),
    };
    Some(units.saturating_mul(each).saturating_add(START))
}
