//! Computing affine expressions with `arith` ops.

use tahr_ir::{AffineBinary, AffineExpr, AffineKind, AffineMap, Builder, Diagnostic, Result, Value, with_stack};

use crate::arith::{self, AddI, CmpI, DivSI, DivUI, IntPredicate, MulI, Overflow, RemSI, Select, SubI};

/// Creates the `arith` ops that compute `expr`, given a value for each dimension and symbol.
///
/// # Errors
/// If it divides by a number that is not positive. The error has the builder's location.
pub fn expand_expr(b: &mut Builder, expr: AffineExpr, dims: &[Value], symbols: &[Value]) -> Result<Value> {
    let (operator, lhs, rhs) = match *expr.kind() {
        AffineKind::Constant(number) => return Ok(arith::index(b, number)),
        AffineKind::Dim(position) => return Ok(dims[position as usize]),
        AffineKind::Symbol(position) => return Ok(symbols[position as usize]),
        AffineKind::Binary(operator, lhs, rhs) => (operator, lhs, rhs),
    };
    let divides = !matches!(operator, AffineBinary::Add | AffineBinary::Mul);
    if let Some(divisor) = rhs.as_constant().filter(|&divisor| divides && divisor <= 0) {
        let message = format_args!("an affine expression can only be divided by a positive number, not {divisor}");
        return Err(Diagnostic::error(b.location, message));
    }
    let lhs = with_stack(|| expand_expr(b, lhs, dims, symbols))?;
    let rhs = with_stack(|| expand_expr(b, rhs, dims, symbols))?;
    Ok(match operator {
        AffineBinary::Add => AddI::emit(b, lhs, rhs),
        AffineBinary::Mul => MulI::build(b, lhs, rhs).set_overflow_flags(b, Overflow::NSW).result(b),
        AffineBinary::Mod => remainder(b, lhs, rhs),
        AffineBinary::FloorDiv => floor_quotient(b, lhs, rhs),
        AffineBinary::CeilDiv => ceil_quotient(b, lhs, rhs),
    })
}

/// Creates the ops that compute each result of `map` for `operands`, as [`expand_expr`] does.
pub fn expand_map(b: &mut Builder, map: &AffineMap, operands: &[Value]) -> Result<Vec<Value>> {
    let (dims, symbols) = operands.split_at(map.dims());
    map.results().iter().map(|&result| expand_expr(b, result, dims, symbols)).collect()
}

fn remainder(b: &mut Builder, dividend: Value, modulus: Value) -> Value {
    let truncated = RemSI::emit(b, dividend, modulus);
    let zero = arith::index(b, 0);
    let is_negative = CmpI::emit(b, truncated, zero, IntPredicate::Slt);
    let corrected = AddI::emit(b, truncated, modulus);
    Select::emit(b, is_negative, corrected, truncated)
}

/// For a negative `a`, it is `-1 - (-1 - a) / divisor`.
fn floor_quotient(b: &mut Builder, dividend: Value, divisor: Value) -> Value {
    let (zero, minus_one) = (arith::index(b, 0), arith::index(b, -1));
    let is_negative = CmpI::emit(b, dividend, zero, IntPredicate::Slt);
    let mirrored = SubI::emit(b, minus_one, dividend);
    let magnitude = Select::emit(b, is_negative, mirrored, dividend);
    let quotient = DivSI::emit(b, magnitude, divisor);
    let mirrored = SubI::emit(b, minus_one, quotient);
    Select::emit(b, is_negative, mirrored, quotient)
}

/// For a positive `a`, it is `(a - 1) / divisor + 1`, and else `-(-a / divisor)`.
fn ceil_quotient(b: &mut Builder, dividend: Value, divisor: Value) -> Value {
    let (zero, one) = (arith::index(b, 0), arith::index(b, 1));
    let is_not_positive = CmpI::emit(b, dividend, zero, IntPredicate::Sle);
    let (negated, decremented) = (SubI::emit(b, zero, dividend), SubI::emit(b, dividend, one));
    let magnitude = Select::emit(b, is_not_positive, negated, decremented);
    // Unsigned, because the magnitude of the most negative index has its top bit set.
    let quotient = DivUI::emit(b, magnitude, divisor);
    let (negated, incremented) = (SubI::emit(b, zero, quotient), AddI::emit(b, quotient, one));
    Select::emit(b, is_not_positive, negated, incremented)
}
