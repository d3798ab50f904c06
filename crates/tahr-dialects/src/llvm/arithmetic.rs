//! Arithmetic, comparison and selection.

use tahr_ir::{Attr, Directive, Folded, Ir, Property, Result, Value, ensure};

use super::types::constraints::{BOOLS, FLOATS, INTS, INTS_OR_PTRS, VALUE, bools_like, lanes};
use super::{Alloca, DIALECT, FCmpPredicate, FastMath, ICmpPredicate, Overflow, Zero};
use crate::arith::{SIGNED_DIVISION, UNSIGNED_DIVISION};

tahr_ir::ops! {
    family Integer {
        operands: { lhs: INTS, rhs: INTS },
        results: { res: INTS },
        traits: [NoMemoryEffect, SameOperandsAndResultType],
        format: "$lhs `,` $rhs attr-dict `:` type($res)",
    }
    family Wrapping: Integer {
        properties: { overflowFlags: Overflow = Overflow::NONE },
        traits: [Pure],
        format: "$lhs `,` $rhs ($overflowFlags^)? attr-dict `:` type($res)",
    }
    family Exact: Integer {
        properties: { isExact?: () },
        format: "(`exact` $isExact^)? $lhs `,` $rhs attr-dict `:` type($res)",
    }
    family Unsigned { interfaces: [UNSIGNED_DIVISION] }
    family Signed { interfaces: [SIGNED_DIVISION] }
    family Fast { properties: { fastmathFlags: FastMath = FastMath::NONE }, traits: [Pure] }
    family Float: Fast {
        operands: { lhs: FLOATS, rhs: FLOATS },
        results: { res: FLOATS },
        traits: [SameOperandsAndResultType],
        format: "$lhs `,` $rhs attr-dict `:` type($res)",
    }
    family Compare {
        results: { res: BOOLS },
        traits: [Pure, SameTypeOperands],
        types: { res = bools_like(lhs) },
    }

    /// The integer sum.
    op Add = "llvm.add": Wrapping { traits: [Commutative] }
    /// The integer difference.
    op Sub = "llvm.sub": Wrapping;
    /// The integer product.
    op Mul = "llvm.mul": Wrapping { traits: [Commutative] }
    /// The unsigned quotient.
    op UDiv = "llvm.udiv": Exact + Unsigned;
    /// The signed quotient, rounded toward zero.
    op SDiv = "llvm.sdiv": Exact + Signed;
    /// The unsigned remainder.
    op URem = "llvm.urem": Integer + Unsigned;
    /// The remainder with the sign of `lhs`.
    op SRem = "llvm.srem": Integer + Signed;
    /// The bits set in both.
    op And = "llvm.and": Integer { traits: [Pure] }
    /// The bits set in either.
    op Or = "llvm.or": Integer {
        properties: { isDisjoint?: () },
        traits: [Pure],
        format: "(`disjoint` $isDisjoint^)? $lhs `,` $rhs attr-dict `:` type($res)",
        fold: fold_or,
    }
    /// The bits set in exactly one.
    op XOr = "llvm.xor": Integer { traits: [Pure] }
    /// Shifts left. Like the other shifts, it gives poison from the width on.
    op Shl = "llvm.shl": Wrapping { fold: fold_shl }
    /// Shifts right, filling with zeros.
    op LShr = "llvm.lshr": Exact { traits: [Pure] }
    /// Shifts right, filling with the sign.
    op AShr = "llvm.ashr": Exact { traits: [Pure] }

    /// The float sum.
    op FAdd = "llvm.fadd": Float;
    /// The float difference.
    op FSub = "llvm.fsub": Float;
    /// The float product.
    op FMul = "llvm.fmul": Float;
    /// The float quotient.
    op FDiv = "llvm.fdiv": Float;
    /// The remainder with the sign of `lhs`, as C's `fmod`.
    op FRem = "llvm.frem": Float;
    /// Flips the sign.
    op FNeg = "llvm.fneg": Fast {
        operands: { arg: FLOATS },
        results: { res: FLOATS },
        traits: [SameOperandsAndResultType],
        format: "$arg attr-dict `:` type($res)",
    }

    /// Compares integers or pointers.
    op ICmp = "llvm.icmp": Compare {
        operands: { lhs: INTS_OR_PTRS, rhs: INTS_OR_PTRS },
        properties: { predicate: ICmpPredicate },
        format: "custom<ICMP_PREDICATE>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)",
        fold: fold_icmp,
    }
    /// Compares floats.
    op FCmp = "llvm.fcmp": Compare + Fast {
        operands: { lhs: FLOATS, rhs: FLOATS },
        properties: { predicate: FCmpPredicate },
        format: "custom<FCMP_PREDICATE>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)",
    }
    /// One of two values; with a vector of conditions, lane by lane.
    op Select = "llvm.select": Fast {
        operands: { condition: BOOLS, trueValue: VALUE, falseValue: VALUE },
        results: { res: VALUE },
        same_type: [trueValue, falseValue, res],
        format: "operands attr-dict `:` type($condition) `,` type($res)",
        verify: verify_select,
    }
    /// Turns poison and undef into some fixed value.
    op Freeze = "llvm.freeze" {
        operands: { val: VALUE },
        results: { res: VALUE },
        traits: [Pure, SameOperandsAndResultType],
        format: "$val attr-dict `:` type($val)",
    }
}

macro_rules! quoted {
    ($predicate:ty) => {
        Directive {
            parse: |p, fields| <$predicate>::parse_word(p).map(|predicate| fields.set_property(0, predicate)),
            print: |p, fields| write!(p, "\"{}\"", fields.property(0).map_or("", <$predicate>::word)),
        }
    };
}

const ICMP_PREDICATE: Directive = quoted!(ICmpPredicate);
const FCMP_PREDICATE: Directive = quoted!(FCmpPredicate);

fn verify_select(op: Select, ir: &Ir) -> Result {
    let (condition, ty) = (op.condition(ir).ty(ir), op.res(ir).ty(ir));
    ensure!(!condition.is_vector() || lanes(condition) == lanes(ty), op, ir, "cannot choose {ty} by {condition}");
    Ok(())
}

fn fold_or(op: Or, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let (lhs, rhs) = (constants[0]?.as_int()?, constants[1]?.as_int()?);
    Some(Attr::integer(op.res(ir).ty(ir), lhs.unsigned() | rhs.unsigned()).into())
}

fn fold_shl(op: Shl, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let (value, amount) = (constants[0]?.as_int()?, constants[1]?.as_int()?.to_u64()?);
    (amount < value.width().into())
        .then(|| Attr::integer(op.res(ir).ty(ir), value.unsigned() << amount as usize).into())
}

/// A value equals itself, and the address of a stack slot is not null.
fn fold_icmp(op: ICmp, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let (lhs, rhs) = (op.lhs(ir), op.rhs(ir));
    let slot_and_null = |slot: Value, null: Value| {
        let is_ordinary = slot.ty(ir) == super::ptr_type();
        is_ordinary && slot.defined_by::<Alloca>(ir).is_some() && null.defined_by::<Zero>(ir).is_some()
    };
    let equal = (lhs == rhs || slot_and_null(lhs, rhs) || slot_and_null(rhs, lhs)).then_some(lhs == rhs)?;
    let holds = match op.predicate(ir) {
        ICmpPredicate::Eq => equal,
        ICmpPredicate::Ne => !equal,
        _ => return None,
    };
    Some(holds.into_attr().splat_to(op.res(ir).ty(ir)).into())
}
