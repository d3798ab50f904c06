//! `affine.delinearize_index` and `affine.linearize_index`.

use tahr_dialects::affine::{DelinearizeIndex, LinearizeIndex};
use tahr_dialects::arith::{self, AddI, CmpI, DivSI, FloorDivSI, IntPredicate, MulI, Overflow, RemSI, Select};
use tahr_dialects::mixed::Mixed;
use tahr_ir::{Builder, Op, Result, Value};
use tahr_rewrite::Values;

/// Replaces `op` if it is one of the two.
pub(super) fn lower(b: &mut Builder, op: Op) -> Result {
    if let Some(op) = op.cast::<DelinearizeIndex>(b) {
        let digits = delinearize(b, op)?;
        b.replace(op, &digits);
    } else if let Some(op) = op.cast::<LinearizeIndex>(b) {
        let index = linearize(b, op)?;
        b.replace(op, &[index]);
    }
    Ok(())
}

fn add(b: &mut Builder, lhs: Value, rhs: Value) -> Value {
    AddI::build(b, lhs, rhs).set_overflow_flags(b, Overflow::NSW).result(b)
}

fn multiply(b: &mut Builder, lhs: Value, rhs: Value, flags: Overflow) -> Value {
    MulI::build(b, lhs, rhs).set_overflow_flags(b, flags).result(b)
}

/// The weight of each of `count` digits but the last. `flags` go on the products.
fn weights(b: &mut Builder, op: Op, basis: &[Mixed], count: usize, flags: Overflow) -> Result<Values> {
    let (mut number, mut product, mut weights) = (1i64, None, Values::new());
    for size in basis.iter().rev().take(count.saturating_sub(1)) {
        match *size {
            Mixed::Static(size) => {
                number = number.checked_mul(size).ok_or_else(|| op.error(b, "has a basis too large for an index"))?;
            }
            Mixed::Dynamic(size) => product = Some(product.map_or(size, |product| multiply(b, product, size, flags))),
        }
        weights.push(match product {
            Some(product) if number == 1 => product,
            _ => {
                let factor = arith::index(b, number);
                product.map_or(factor, |product| multiply(b, product, factor, flags))
            }
        });
    }
    weights.reverse();
    Ok(weights)
}

fn delinearize(b: &mut Builder, op: DelinearizeIndex) -> Result<Values> {
    let (index, count) = (op.linear_index(b), op.multi_index(b).len());
    let weights = weights(b, *op, &op.basis(b), count, Overflow::NSW | Overflow::NUW)?;
    let Some(&greatest) = weights.first() else { return Ok(Values::from_elem(index, count)) };
    let zero = arith::index(b, 0);
    let mut digits = Values::from_elem(FloorDivSI::emit(b, index, greatest), 1);
    for (position, &modulus) in weights.iter().enumerate() {
        let truncated = RemSI::emit(b, index, modulus);
        let is_negative = CmpI::emit(b, truncated, zero, IntPredicate::Slt);
        let corrected = add(b, truncated, modulus);
        let remainder = Select::emit(b, is_negative, corrected, truncated);
        digits.push(weights.get(position + 1).map_or(remainder, |&weight| DivSI::emit(b, remainder, weight)));
    }
    Ok(digits)
}

fn linearize(b: &mut Builder, op: LinearizeIndex) -> Result<Value> {
    let mut terms = Values::from(op.multi_index(b));
    let flags = if op.disjoint(b).0 { Overflow::NSW | Overflow::NUW } else { Overflow::NSW };
    for (position, weight) in weights(b, *op, &op.basis(b), terms.len(), flags)?.into_iter().enumerate() {
        terms[position] = multiply(b, terms[position], weight, Overflow::NSW);
    }
    Ok(terms.into_iter().reduce(|sum, term| add(b, sum, term)).unwrap_or_else(|| arith::index(b, 0)))
}
