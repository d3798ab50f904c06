//! Arithmetic on offsets, sizes and strides that creates no op where the answer is known.
//!
//! The values in a [`Mixed`] have the type `i64` here.

use tahr_dialects::llvm;
use tahr_dialects::mixed::Mixed::{self, Static};
use tahr_ir::{Builder, Type, Value};

use crate::memref::geometry::LLVM;

/// The number as a value.
pub fn value(b: &mut Builder, number: Mixed) -> Value {
    LLVM.value(b, number)
}

/// The wrapping sum.
pub fn add(b: &mut Builder, lhs: Mixed, rhs: Mixed) -> Mixed {
    LLVM.add(b, lhs, rhs)
}

/// The wrapping product.
pub fn mul(b: &mut Builder, lhs: Mixed, rhs: Mixed) -> Mixed {
    LLVM.mul(b, lhs, rhs)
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
