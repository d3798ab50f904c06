//! Indices as sums of multiples of values.

use std::collections::BTreeMap;

use tahr_dialects::arith::{self, Overflow};
use tahr_ir::{Ir, Op, Property, Value};

/// How many ops are looked through for one index. Beyond that, values count as they are.
const BUDGET: usize = 64;

/// Factors stay below this, so that two indices that are a few steps apart cannot meet by wrapping.
pub(crate) const LARGEST_FACTOR: i64 = 1 << 31;

/// `constant + factor * value + ...`, where no factor is zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Linear {
    pub(crate) terms: BTreeMap<Value, i64>,
    pub(crate) constant: i64,
}

impl Linear {
    /// The sum that an `index` value is. A term may be a narrower integer, which then stands with its sign extended.
    pub(crate) fn of(ir: &Ir, index: Value) -> Self {
        Self::expand(ir, index).unwrap_or_else(|| Self { terms: [(index, 1)].into(), constant: 0 })
    }

    fn expand(ir: &Ir, index: Value) -> Option<Self> {
        let (mut sum, mut pending, mut budget) = (Self::default(), vec![(index, 1i64)], BUDGET);
        while let Some((value, factor)) = pending.pop() {
            if let Some(constant) = value.constant_int(ir) {
                sum.constant = sum.constant.checked_add(constant.checked_mul(factor)?)?;
            } else if let Some(parts) = parts(ir, value).filter(|_| budget > 0) {
                budget -= 1;
                for (part, scale) in parts {
                    pending.push((part, factor.checked_mul(scale)?));
                }
            } else {
                let total = sum.terms.entry(value).or_default();
                *total = total.checked_add(factor).filter(|total| (-LARGEST_FACTOR..LARGEST_FACTOR).contains(total))?;
            }
        }
        sum.terms.retain(|_, factor| *factor != 0);
        Some(sum)
    }

    /// The factor of `value`.
    pub(crate) fn factor(&self, value: Value) -> i64 {
        self.terms.get(&value).copied().unwrap_or(0)
    }

    /// `self - other`, if that is the same whatever the values are.
    pub(crate) fn minus(&self, other: &Self) -> Option<i64> {
        self.constant.checked_sub(other.constant).filter(|_| self.terms == other.terms)
    }
}

/// Whether the op promises that its signed result fits.
pub(crate) fn never_wraps(ir: &Ir, op: Op) -> bool {
    op.attr(ir, "overflowFlags").and_then(Overflow::from_attr).is_some_and(|flags| flags.contains(Overflow::NSW))
}

/// The multiples that add up to `value`. An op narrower than 64 bits wraps at other places, unless it promises not to.
pub(crate) fn parts(ir: &Ir, value: Value) -> Option<Vec<(Value, i64)>> {
    let op = value.op(ir).filter(|op| value.ty(ir).width() == Some(64) || never_wraps(ir, *op))?;
    match *op.operands(ir) {
        [input] if op.is::<arith::IndexCast>(ir) || op.is::<arith::ExtSI>(ir) => {
            (input.ty(ir).width()? <= 64).then(|| vec![(input, 1)])
        }
        [lhs, rhs] if op.is::<arith::AddI>(ir) => Some(vec![(lhs, 1), (rhs, 1)]),
        [lhs, rhs] if op.is::<arith::SubI>(ir) => Some(vec![(lhs, 1), (rhs, -1)]),
        [lhs, rhs] if op.is::<arith::MulI>(ir) => {
            [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(base, scale)| Some(vec![(base, scale.constant_int(ir)?)]))
        }
        [lhs, rhs] if op.is::<arith::ShLI>(ir) => {
            Some(vec![(lhs, 1 << rhs.constant_int(ir).filter(|bits| (0..31).contains(bits))?)])
        }
        _ => None,
    }
}
