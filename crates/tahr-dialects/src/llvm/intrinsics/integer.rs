//! Functions of integers.

use crate::llvm::DIALECT;
use crate::llvm::types::constraints::{INTS, VALUE, with_flag};

tahr_ir::ops! {
    family Function {
        results: { res: INTS },
        traits: [Pure],
        format: "`(` operands `)` attr-dict `:` functional-type(operands, results)",
    }
    family Unary: Function { operands: { arg: INTS }, traits: [SameOperandsAndResultType] }
    family Binary: Function { operands: { a: INTS, b: INTS }, traits: [SameOperandsAndResultType] }
    family Ternary: Function { operands: { a: INTS, b: INTS, c: INTS }, traits: [SameOperandsAndResultType] }
    family Compare: Function { operands: { a: INTS, b: INTS }, traits: [SameTypeOperands] }
    family Flagged { operands: { arg: INTS }, results: { res: INTS }, traits: [Pure, SameOperandsAndResultType] }
    family CountZeros: Flagged { properties: { is_zero_poison: bool } }
    family Checked {
        operands: { a: INTS, b: INTS },
        results: { res: VALUE },
        traits: [Pure, SameTypeOperands],
        types: { res = with_flag(a) },
    }

    /// The absolute value.
    op Abs = "llvm.intr.abs": Flagged { properties: { is_int_min_poison: bool } }
    /// The number of zeros above the highest set bit.
    op CountLeadingZeros = "llvm.intr.ctlz": CountZeros;
    /// The number of zeros below the lowest set bit.
    op CountTrailingZeros = "llvm.intr.cttz": CountZeros;
    /// The number of set bits.
    op CtPop = "llvm.intr.ctpop": Unary;
    /// The bits in reverse order.
    op BitReverse = "llvm.intr.bitreverse": Unary;
    /// The bytes in reverse order.
    op ByteSwap = "llvm.intr.bswap": Unary;
    /// The high half of `a:b` shifted left by `c` modulo the width.
    op Fshl = "llvm.intr.fshl": Ternary;
    /// The low half of `a:b` shifted right by `c` modulo the width.
    op Fshr = "llvm.intr.fshr": Ternary;
    /// The signed maximum.
    op SMax = "llvm.intr.smax": Binary;
    /// The signed minimum.
    op SMin = "llvm.intr.smin": Binary;
    /// The unsigned maximum.
    op UMax = "llvm.intr.umax": Binary;
    /// The unsigned minimum.
    op UMin = "llvm.intr.umin": Binary;
    /// The sum, clamped to the signed range.
    op SAddSat = "llvm.intr.sadd.sat": Binary;
    /// The sum, clamped to the unsigned range.
    op UAddSat = "llvm.intr.uadd.sat": Binary;
    /// The difference, clamped to the signed range.
    op SSubSat = "llvm.intr.ssub.sat": Binary;
    /// The difference, clamped to the unsigned range.
    op USubSat = "llvm.intr.usub.sat": Binary;
    /// The left shift, clamped to the signed range.
    op SShlSat = "llvm.intr.sshl.sat": Binary;
    /// The left shift, clamped to the unsigned range.
    op UShlSat = "llvm.intr.ushl.sat": Binary;
    /// -1, 0 or 1 as signed `a` is below, equal to or above `b`.
    op SCmp = "llvm.intr.scmp": Compare;
    /// -1, 0 or 1 as unsigned `a` is below, equal to or above `b`.
    op UCmp = "llvm.intr.ucmp": Compare;
    /// A struct of the sum and whether it left the signed range.
    op SAddWithOverflow = "llvm.intr.sadd.with.overflow": Checked;
    /// A struct of the sum and whether it left the unsigned range.
    op UAddWithOverflow = "llvm.intr.uadd.with.overflow": Checked;
    /// A struct of the difference and whether it left the signed range.
    op SSubWithOverflow = "llvm.intr.ssub.with.overflow": Checked;
    /// A struct of the difference and whether it left the unsigned range.
    op USubWithOverflow = "llvm.intr.usub.with.overflow": Checked;
    /// A struct of the product and whether it left the signed range.
    op SMulWithOverflow = "llvm.intr.smul.with.overflow": Checked;
    /// A struct of the product and whether it left the unsigned range.
    op UMulWithOverflow = "llvm.intr.umul.with.overflow": Checked;
}
