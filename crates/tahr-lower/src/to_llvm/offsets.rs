//! Arithmetic on offsets, sizes and strides that creates no op where the answer is known.
//!
//! The values in a [`Mixed`] have the type `i64` here.

use tahr_dialects::llvm;
use tahr_dialects::mixed::Mixed::{self, Dynamic, Static};
use tahr_ir::{Builder, Type, Value};

/// The number as a value.
pub fn value(b: &mut Builder, number: Mixed) -> Value {
    match number {
        Static(number) => llvm::constant_index(b, number),
        Dynamic(value) => value,
    }
}

/// The wrapping sum.
pub fn add(b: &mut Builder, lhs: Mixed, rhs: Mixed) -> Mixed {
    match (lhs, rhs) {
        (Static(lhs), Static(rhs)) => Static(lhs.wrapping_add(rhs)),
        (Static(0), other) | (other, Static(0)) => other,
        _ => {
            let (lhs, rhs) = (value(b, lhs), value(b, rhs));
            Dynamic(llvm::Add::emit(b, lhs, rhs))
        }
    }
}

/// The wrapping product.
pub fn mul(b: &mut Builder, lhs: Mixed, rhs: Mixed) -> Mixed {
    match (lhs, rhs) {
        (Static(lhs), Static(rhs)) => Static(lhs.wrapping_mul(rhs)),
        (Static(0), _) | (_, Static(0)) => Static(0),
        (Static(1), other) | (other, Static(1)) => other,
        _ => {
            let (lhs, rhs) = (value(b, lhs), value(b, rhs));
            Dynamic(llvm::Mul::emit(b, lhs, rhs))
        }
    }
}

/// The wrapping product of all.
pub fn product(b: &mut Builder, factors: &[Mixed]) -> Mixed {
    factors.iter().fold(Static(1), |product, &factor| mul(b, product, factor))
}

/// The strides of a row-major buffer with these sizes.
pub fn row_major(b: &mut Builder, sizes: &[Mixed]) -> Vec<Mixed> {
    let mut strides = vec![Static(1); sizes.len()];
    for dimension in (1..sizes.len()).rev() {
        strides[dimension - 1] = mul(b, strides[dimension], sizes[dimension]);
    }
    strides
}

/// The address `count` values of the type `element` after `pointer`.
pub fn advance(b: &mut Builder, pointer: Value, element: Type, count: Mixed) -> Value {
    let index = match count {
        Static(0) => return pointer,
        Static(small) if i16::try_from(small).is_ok() => (small as i32).into(),
        _ => value(b, count).into(),
    };
    llvm::gep(b, element, pointer, &[index]).res(b)
}
