//! The ops on two integers.

use tahr_ir::constraints::{BOOL_LIKE, SIGNLESS_OR_INDEX_LIKE};
use tahr_ir::interfaces::Speculation;
use tahr_ir::{Int, Ir, Namer, Op, ops};

use super::elements::uniform_int;
use super::integer_patterns::{
    cancel_minuend, drop_upper_part, extend_afterwards, invert_comparison, merge_factors, merge_offsets,
    multiply_wide_by_one, subtract_negated,
};
use super::{DIALECT, Overflow, integer_folds as folds, mask_of};

ops! {
    family Operands {
        operands: { lhs: SIGNLESS_OR_INDEX_LIKE, rhs: SIGNLESS_OR_INDEX_LIKE },
        traits: [NoMemoryEffect, Elementwise],
    }
    family Binary {
        results: { result: SIGNLESS_OR_INDEX_LIKE },
        traits: [SameOperandsAndResultType],
        format: "$lhs `,` $rhs attr-dict `:` type($result)",
    }
    family Total { traits: [Speculatable] }
    family Symmetric { traits: [Speculatable, Commutative] }
    family Wrapping {
        properties: { overflowFlags: Overflow = Overflow::NONE },
        format: "$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)",
    }
    family Exact {
        properties: { isExact?: () },
        format: "$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)",
    }
    family SignedDivision { interfaces: [SIGNED_DIVISION] }
    family UnsignedDivision { interfaces: [UNSIGNED_DIVISION] }
    family WideProduct {
        results: { low: SIGNLESS_OR_INDEX_LIKE, high: SIGNLESS_OR_INDEX_LIKE },
        traits: [SameOperandsAndResultType],
        format: "$lhs `,` $rhs attr-dict `:` type($lhs)",
    }

    /// The sum.
    op AddI = "arith.addi": Operands + Binary + Symmetric + Wrapping {
        fold: folds::add,
        canonicalize: [merge_offsets, subtract_negated],
    }
    /// The difference.
    op SubI = "arith.subi": Operands + Binary + Total + Wrapping {
        fold: folds::subtract,
        canonicalize: [merge_offsets, cancel_minuend],
    }
    /// The product.
    op MulI = "arith.muli": Operands + Binary + Symmetric + Wrapping {
        names: name_scaled_length,
        fold: folds::multiply,
        canonicalize: [merge_factors],
    }
    /// The unsigned quotient, rounded down.
    op DivUI = "arith.divui": Operands + Binary + Exact + UnsignedDivision { fold: folds::divide_unsigned }
    /// The signed quotient, rounded toward zero.
    op DivSI = "arith.divsi": Operands + Binary + Exact + SignedDivision { fold: folds::divide_signed }
    /// The unsigned quotient, rounded up.
    op CeilDivUI = "arith.ceildivui": Operands + Binary + UnsignedDivision { fold: folds::ceil_divide_unsigned }
    /// The signed quotient, rounded up.
    op CeilDivSI = "arith.ceildivsi": Operands + Binary + SignedDivision { fold: folds::ceil_divide_signed }
    /// The signed quotient, rounded down.
    op FloorDivSI = "arith.floordivsi": Operands + Binary + SignedDivision { fold: folds::floor_divide_signed }
    /// The unsigned remainder.
    op RemUI = "arith.remui": Operands + Binary + UnsignedDivision { fold: folds::remainder_unsigned }
    /// The remainder with the sign of `lhs`.
    op RemSI = "arith.remsi": Operands + Binary + SignedDivision { fold: folds::remainder_signed }
    /// The bits that are set in both.
    op AndI = "arith.andi": Operands + Binary + Symmetric { fold: folds::and, canonicalize: [extend_afterwards] }
    /// The bits that are set in either.
    op OrI = "arith.ori": Operands + Binary + Symmetric { fold: folds::or, canonicalize: [extend_afterwards] }
    /// The bits that are set in just one.
    op XOrI = "arith.xori": Operands + Binary + Symmetric {
        fold: folds::xor,
        canonicalize: [invert_comparison, extend_afterwards],
    }
    /// A shift to the left. Like the other shifts, it gives poison if `rhs` is the width or more.
    op ShLI = "arith.shli": Operands + Binary + Total + Wrapping { fold: folds::shift_left }
    /// A shift to the right that brings in zeros.
    op ShRUI = "arith.shrui": Operands + Binary + Total + Exact { fold: folds::shift_right_unsigned }
    /// A shift to the right that brings in copies of the sign.
    op ShRSI = "arith.shrsi": Operands + Binary + Total + Exact { fold: folds::shift_right_signed }
    /// The larger, read as signed.
    op MaxSI = "arith.maxsi": Operands + Binary + Symmetric { fold: folds::max_signed }
    /// The larger, read as unsigned.
    op MaxUI = "arith.maxui": Operands + Binary + Symmetric { fold: folds::max_unsigned }
    /// The smaller, read as signed.
    op MinSI = "arith.minsi": Operands + Binary + Symmetric { fold: folds::min_signed }
    /// The smaller, read as unsigned.
    op MinUI = "arith.minui": Operands + Binary + Symmetric { fold: folds::min_unsigned }
    /// Both halves of the signed product.
    op MulSIExtended = "arith.mulsi_extended": Operands + WideProduct + Symmetric {
        fold: folds::multiply_wide_signed,
        canonicalize: [drop_upper_part, multiply_wide_by_one],
    }
    /// Both halves of the unsigned product.
    op MulUIExtended = "arith.mului_extended": Operands + WideProduct + Symmetric {
        fold: folds::multiply_wide_unsigned,
        canonicalize: [drop_upper_part],
    }
    /// The sum and its carry.
    op AddUIExtended = "arith.addui_extended": Operands + Symmetric {
        results: { sum: SIGNLESS_OR_INDEX_LIKE, overflow: BOOL_LIKE },
        same_type: [lhs, rhs, sum],
        types: { overflow = mask_of(lhs) },
        format: "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
        fold: folds::add_with_carry,
        canonicalize: [drop_upper_part],
    }
}

/// A division traps on zero, so only a known divisor makes it safe.
pub(crate) const UNSIGNED_DIVISION: Speculation = Speculation(|op, ir| divisor(op, ir).is_some_and(|by| !by.is_zero()));

/// A signed division also traps on the least value divided by -1.
pub(crate) const SIGNED_DIVISION: Speculation =
    Speculation(|op, ir| divisor(op, ir).is_some_and(|by| !by.is_zero() && !by.is_all_ones()));

fn divisor(op: Op, ir: &Ir) -> Option<&'static Int> {
    uniform_int(op.operand(ir, 1).constant(ir))
}

/// The length of a scalable vector prints as `%c4_vscale`.
fn name_scaled_length(op: MulI, ir: &Ir, name: &mut Namer) {
    let (lhs, rhs, result) = (op.lhs(ir), op.rhs(ir), op.result(ir));
    if !result.ty(ir).is_index() {
        return;
    }
    for (factor, scale) in [(lhs, rhs), (rhs, lhs)] {
        if scale.op(ir).is_some_and(|scale| scale.name(ir) == "vector.vscale")
            && let Some(factor) = factor.constant_int(ir)
        {
            name(result, &format!("c{factor}_vscale"));
        }
    }
}
