//! The dialect's part in equality saturation.

use tahr_ir::algebra::{Algebra, RuleSet};
use tahr_ir::{Ir, Op};

use crate::arith::FastMath;

pub(super) const ALGEBRA: Algebra =
    Algebra::new(&[RuleSet::new("math/functions.rules", include_str!("functions.rules"))])
        .cost(cost)
        .fast_math(FastMath::PROPERTY);

fn cost(op: Op, ir: &Ir) -> Option<u64> {
    let each = match op.name(ir).strip_prefix("math.")? {
        "absf" | "absi" | "copysign" | "ctlz" | "cttz" | "ctpop" | "isfinite" | "isinf" | "isnan" | "isnormal" => 2,
        "ceil" | "floor" | "round" | "roundeven" | "trunc" | "clampf" | "fma" => 6,
        "sqrt" => 30,
        "rsqrt" => 54,
        "powf" | "atan2" => 200,
        _ => 80,
    };
    Some((op.results(ir).first()?.ty(ir).element_count().unwrap_or(1) as u64).saturating_mul(each))
}
