//! Divisions that round up or down, from the one that truncates. No step overflows unless the result does.

use tahr_dialects::arith::{self, IntPredicate};
use tahr_dialects::llvm;
use tahr_ir::{Builder, OpDef, OpView, Type, Value};

type Binary = fn(&mut Builder, Value, Value) -> Value;

/// The integer ops of one dialect.
pub(crate) struct Vocabulary {
    pub compare: fn(&mut Builder, Value, Value, IntPredicate) -> Value,
    constant: fn(&mut Builder, Type, i8) -> Value,
    select: fn(&mut Builder, Value, Value, Value) -> Value,
    add: Binary,
    subtract: Binary,
    multiply: Binary,
    divide_signed: Binary,
    divide_unsigned: Binary,
    and: Binary,
}

pub(crate) const ARITH: Vocabulary = Vocabulary {
    compare: arith::CmpI::emit,
    constant: arith::integer,
    select: arith::Select::emit,
    add: arith::AddI::emit,
    subtract: arith::SubI::emit,
    multiply: arith::MulI::emit,
    divide_signed: arith::DivSI::emit,
    divide_unsigned: arith::DivUI::emit,
    and: arith::AndI::emit,
};

pub(crate) const LLVM: Vocabulary = Vocabulary {
    compare: |b, lhs, rhs, predicate| llvm::ICmp::emit(b, lhs, rhs, llvm::ICmpPredicate::ALL[predicate as usize]),
    constant: llvm::constant_int,
    select: llvm::Select::emit,
    add: llvm::Add::emit,
    subtract: llvm::Sub::emit,
    multiply: llvm::Mul::emit,
    divide_signed: llvm::SDiv::emit,
    divide_unsigned: llvm::UDiv::emit,
    and: llvm::And::emit,
};

/// Creates the ops for one way of rounding.
pub(crate) type Division = fn(&Vocabulary, &mut Builder, Value, Value) -> Value;

/// The arith dialect's divisions that round.
pub(crate) const ROUNDED: [(&OpDef, Division); 3] = [
    (arith::CeilDivUI::DEF, Vocabulary::ceil_unsigned),
    (arith::CeilDivSI::DEF, Vocabulary::ceil_signed),
    (arith::FloorDivSI::DEF, Vocabulary::floor_signed),
];

impl Vocabulary {
    /// `n == 0 ? 0 : (n - 1) / d + 1`.
    pub fn ceil_unsigned(&self, b: &mut Builder, n: Value, d: Value) -> Value {
        let ty = n.ty(b);
        let zero = (self.constant)(b, ty, 0);
        let is_zero = (self.compare)(b, n, zero, IntPredicate::Eq);
        let one = (self.constant)(b, ty, 1);
        let less = (self.subtract)(b, n, one);
        let quotient = (self.divide_unsigned)(b, less, d);
        let next = (self.add)(b, quotient, one);
        (self.select)(b, is_zero, zero, next)
    }

    /// The quotient, plus one if it is inexact and the signs are the same.
    pub fn ceil_signed(&self, b: &mut Builder, n: Value, d: Value) -> Value {
        let ty = n.ty(b);
        let [zero, one] = [0, 1].map(|value| (self.constant)(b, ty, value));
        let (quotient, is_inexact) = self.truncated(b, n, d);
        let signs = self.compare_signs(b, [n, d], zero, IntPredicate::Eq);
        let moves = (self.and)(b, is_inexact, signs);
        let next = (self.add)(b, quotient, one);
        (self.select)(b, moves, next, quotient)
    }

    /// The quotient, less one if it is inexact and the signs differ.
    pub fn floor_signed(&self, b: &mut Builder, n: Value, d: Value) -> Value {
        let ty = n.ty(b);
        let (quotient, is_inexact) = self.truncated(b, n, d);
        let zero = (self.constant)(b, ty, 0);
        let signs = self.compare_signs(b, [n, d], zero, IntPredicate::Ne);
        let moves = (self.and)(b, is_inexact, signs);
        let minus_one = (self.constant)(b, ty, -1);
        let previous = (self.add)(b, quotient, minus_one);
        (self.select)(b, moves, previous, quotient)
    }

    /// The quotient, and whether there is a remainder.
    fn truncated(&self, b: &mut Builder, n: Value, d: Value) -> (Value, Value) {
        let quotient = (self.divide_signed)(b, n, d);
        let product = (self.multiply)(b, quotient, d);
        (quotient, (self.compare)(b, n, product, IntPredicate::Ne))
    }

    fn compare_signs(&self, b: &mut Builder, values: [Value; 2], zero: Value, predicate: IntPredicate) -> Value {
        let [first, second] = values.map(|value| (self.compare)(b, value, zero, IntPredicate::Slt));
        (self.compare)(b, first, second, predicate)
    }
}
