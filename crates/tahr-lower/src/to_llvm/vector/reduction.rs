//! Reducing a row to a scalar.

use tahr_dialects::arith::FastMath;
use tahr_dialects::llvm;
use tahr_dialects::vector::{CombiningKind, Reduction};
use tahr_ir::{Builder, OpDef, OpState, OpView, Property, Value};
use tahr_rewrite::Converter;

use crate::to_llvm::elementwise::fast_math;

/// The intrinsic that reduces a row, and the op that then adds in the accumulator. A sum or product of floats has no
/// such op, since it starts from the accumulator.
fn steps(kind: CombiningKind, is_float: bool) -> (&'static OpDef, Option<&'static OpDef>) {
    let (reduce, combine) = match kind {
        CombiningKind::Add if is_float => return (llvm::VectorReduceFAdd::DEF, None),
        CombiningKind::Mul if is_float => return (llvm::VectorReduceFMul::DEF, None),
        CombiningKind::Add => (llvm::VectorReduceAdd::DEF, llvm::Add::DEF),
        CombiningKind::Mul => (llvm::VectorReduceMul::DEF, llvm::Mul::DEF),
        CombiningKind::MinUI => (llvm::VectorReduceUMin::DEF, llvm::UMin::DEF),
        CombiningKind::MinSI => (llvm::VectorReduceSMin::DEF, llvm::SMin::DEF),
        CombiningKind::MaxUI => (llvm::VectorReduceUMax::DEF, llvm::UMax::DEF),
        CombiningKind::MaxSI => (llvm::VectorReduceSMax::DEF, llvm::SMax::DEF),
        CombiningKind::And => (llvm::VectorReduceAnd::DEF, llvm::And::DEF),
        CombiningKind::Or => (llvm::VectorReduceOr::DEF, llvm::Or::DEF),
        CombiningKind::Xor => (llvm::VectorReduceXor::DEF, llvm::XOr::DEF),
        CombiningKind::MinNumF => (llvm::VectorReduceFMin::DEF, llvm::MinNum::DEF),
        CombiningKind::MaxNumF => (llvm::VectorReduceFMax::DEF, llvm::MaxNum::DEF),
        CombiningKind::MinimumF => (llvm::VectorReduceFMinimum::DEF, llvm::Minimum::DEF),
        CombiningKind::MaximumF => (llvm::VectorReduceFMaximum::DEF, llvm::Maximum::DEF),
    };
    (reduce, Some(combine))
}

pub(super) fn reduction(op: Reduction, b: &mut Builder, c: &mut Converter, reassociate: bool) -> Option<()> {
    let (kind, operands) = (op.kind(b), c.operands(b, op)?);
    let (row, acc, element) = (operands[0], operands.get(1).copied(), operands[0].ty(b).scalar());
    // A float that the llvm dialect lacks has become an integer.
    (element.is_float() == op.dest(b).ty(b).is_float()).then_some(())?;
    let flags = op.fastmath(b) | if reassociate { FastMath::REASSOC } else { FastMath::NONE };
    let emit = |b: &mut Builder, def, operands: &[Value]| {
        let mut state = OpState::new(def, b.location);
        state.operands.extend_from_slice(operands);
        state.result_types.push(element);
        if element.is_float() {
            state.set_attr("fastmathFlags", fast_math(flags).into_attr());
        }
        b.build(state).result(b)
    };
    let result = match steps(kind, element.is_float()) {
        (reduce, Some(combine)) => {
            let reduced = emit(b, reduce, &[row]);
            acc.map_or(reduced, |acc| emit(b, combine, &[acc, reduced]))
        }
        (reduce, None) => {
            let neutral = if kind == CombiningKind::Add { 0.0 } else { 1.0 };
            let start = acc.unwrap_or_else(|| llvm::constant_float(b, element, neutral));
            emit(b, reduce, &[start, row])
        }
    };
    c.replace(b, op, &[result])
}
