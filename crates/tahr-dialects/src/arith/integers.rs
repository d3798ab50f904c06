//! The ops on two integers.

use tahr_ir::constraints::{BOOL_LIKE, SIGNLESS_OR_INDEX_LIKE};
use tahr_ir::interfaces::Speculation;
use tahr_ir::{Attr, Int, Ir, Namer, Op, ops};

use super::{DIALECT, Overflow, mask_of};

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
    op AddI = "arith.addi": Operands + Binary + Symmetric + Wrapping {}
    /// The difference.
    op SubI = "arith.subi": Operands + Binary + Total + Wrapping {}
    /// The product.
    op MulI = "arith.muli": Operands + Binary + Symmetric + Wrapping { names: name_scaled_length, }
    /// The unsigned quotient, rounded down.
    op DivUI = "arith.divui": Operands + Binary + Exact + UnsignedDivision {}
    /// The signed quotient, rounded toward zero.
    op DivSI = "arith.divsi": Operands + Binary + Exact + SignedDivision {}
    /// The unsigned quotient, rounded up.
    op CeilDivUI = "arith.ceildivui": Operands + Binary + UnsignedDivision {}
    /// The signed quotient, rounded up.
    op CeilDivSI = "arith.ceildivsi": Operands + Binary + SignedDivision {}
    /// The signed quotient, rounded down.
    op FloorDivSI = "arith.floordivsi": Operands + Binary + SignedDivision {}
    /// The unsigned remainder.
    op RemUI = "arith.remui": Operands + Binary + UnsignedDivision {}
    /// The remainder with the sign of `lhs`.
    op RemSI = "arith.remsi": Operands + Binary + SignedDivision {}
    /// The bits that are set in both.
    op AndI = "arith.andi": Operands + Binary + Symmetric {}
    /// The bits that are set in either.
    op OrI = "arith.ori": Operands + Binary + Symmetric {}
    /// The bits that are set in just one.
    op XOrI = "arith.xori": Operands + Binary + Symmetric {}
    /// A shift to the left. Like the other shifts, it gives poison if `rhs` is the width or more.
    op ShLI = "arith.shli": Operands + Binary + Total + Wrapping {}
    /// A shift to the right that brings in zeros.
    op ShRUI = "arith.shrui": Operands + Binary + Total + Exact {}
    /// A shift to the right that brings in copies of the sign.
    op ShRSI = "arith.shrsi": Operands + Binary + Total + Exact {}
    /// The larger, read as signed.
    op MaxSI = "arith.maxsi": Operands + Binary + Symmetric {}
    /// The larger, read as unsigned.
    op MaxUI = "arith.maxui": Operands + Binary + Symmetric {}
    /// The smaller, read as signed.
    op MinSI = "arith.minsi": Operands + Binary + Symmetric {}
    /// The smaller, read as unsigned.
    op MinUI = "arith.minui": Operands + Binary + Symmetric {}
    /// Both halves of the signed product.
    op MulSIExtended = "arith.mulsi_extended": Operands + WideProduct + Symmetric {}
    /// Both halves of the unsigned product.
    op MulUIExtended = "arith.mului_extended": Operands + WideProduct + Symmetric {}
    /// The sum and its carry.
    op AddUIExtended = "arith.addui_extended": Operands + Symmetric {
        results: { sum: SIGNLESS_OR_INDEX_LIKE, overflow: BOOL_LIKE },
        same_type: [lhs, rhs, sum],
        types: { overflow = mask_of(lhs) },
        format: "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
    }
}

/// A division traps on zero, so only a known divisor makes it safe.
pub(crate) const UNSIGNED_DIVISION: Speculation = Speculation(|op, ir| divisor(op, ir).is_some_and(|by| !by.is_zero()));

/// A signed division also traps on the least value divided by -1.
pub(crate) const SIGNED_DIVISION: Speculation =
    Speculation(|op, ir| divisor(op, ir).is_some_and(|by| !by.is_zero() && !by.is_all_ones()));

fn divisor(op: Op, ir: &Ir) -> Option<&'static Int> {
    op.operand(ir, 1).constant(ir).and_then(Attr::uniform)?.as_int()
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
