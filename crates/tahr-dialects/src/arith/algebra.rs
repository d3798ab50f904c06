//! The dialect's part in equality saturation.

use tahr_ir::algebra::{Algebra, RuleSet};
use tahr_ir::{Ir, Op};

use super::FastMath;
use super::elements::uniform_int;

pub(super) const ALGEBRA: Algebra = Algebra::new(&[
    RuleSet::new("arith/integers.rules", include_str!("integers.rules")),
    RuleSet::new("arith/floats.rules", include_str!("floats.rules")),
])
.cost(cost)
.fast_math(FastMath::PROPERTY)
.promises(&["overflowFlags", "isExact"]);

fn cost(op: Op, ir: &Ir) -> Option<u64> {
    let ty = op.results(ir).first()?.ty(ir);
    let right = op.operands(ir).get(1).and_then(|value| uniform_int(value.constant(ir)));
    let each = match op.name(ir).strip_prefix("arith.")? {
        // A shift that may be too far is a source of poison, which must not spread to values that were free of it.
        "shli" | "shrui" | "shrsi" => {
            right?.to_u64().filter(|&bits| Some(bits) < ty.scalar().width().map(u64::from)).map(|_| 2)?
        }
        "muli" => 5,
        // Back ends divide by a constant with a multiplication.
        "divui" | "divsi" if right.is_some() => 10,
        "remui" | "remsi" if right.is_some() => 13,
        "divui" | "divsi" | "remui" | "remsi" => 40,
        "ceildivui" | "ceildivsi" | "floordivsi" => 50,
        "addf" | "subf" => 4,
        "mulf" => 5,
        "divf" => 24,
        "remf" => 100,
        _ => 2,
    };
    Some((ty.element_count().unwrap_or(1) as u64).saturating_mul(each))
}
