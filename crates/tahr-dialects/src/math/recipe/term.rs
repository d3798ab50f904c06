//! Values that record what is done to them, so that an algorithm is written as plain arithmetic.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Shl, Shr, Sub};

use tahr_ir::{Float, FloatKind};

use super::{Operation, Step};

/// The result of a step.
#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    steps: &'a RefCell<Vec<Step>>,
    kind: FloatKind,
    position: usize,
}

/// The steps that `function` takes, none twice.
pub(super) fn record(kind: FloatKind, function: impl FnOnce(Term) -> Term) -> Vec<Step> {
    let steps = RefCell::new(vec![Step::Input]);
    let last = function(Term { steps: &steps, kind, position: 0 }).position;
    let mut steps = steps.into_inner();
    steps.truncate(last + 1);
    steps
}

impl Term<'_> {
    fn then(self, step: Step) -> Self {
        let mut steps = self.steps.borrow_mut();
        let position = steps.iter().position(|&known| known == step).unwrap_or_else(|| {
            steps.push(step);
            steps.len() - 1
        });
        Self { position, ..self }
    }

    fn apply(self, operation: Operation, other: Self) -> Self {
        self.then(Step::Apply(operation, self.position, other.position))
    }

    /// The bits of a number in this term's format.
    pub fn bits_of(self, value: f64) -> u64 {
        Float::from_f64(self.kind, value).bits() as u64
    }

    pub fn float(self, value: f64) -> Self {
        self.then(Step::Float(Float::from_f64(self.kind, value)))
    }

    pub fn integer(self, value: u64) -> Self {
        self.then(Step::Integer(value))
    }

    pub fn bits(self) -> Self {
        self.then(Step::ToBits(self.position))
    }

    pub fn as_float(self) -> Self {
        self.then(Step::FromBits(self.position))
    }

    pub fn plus(self, other: Self) -> Self {
        self.apply(Operation::AddBits, other)
    }

    pub fn minus(self, other: Self) -> Self {
        self.apply(Operation::SubtractBits, other)
    }

    pub fn less(self, other: Self) -> Self {
        self.apply(Operation::Less, other)
    }

    pub fn select(self, yes: Self, no: Self) -> Self {
        self.then(Step::Select(self.position, yes.position, no.position))
    }

    /// This and [`at_most`](Self::at_most) keep a NaN, and are one instruction on x86.
    pub fn at_least(self, bound: f64) -> Self {
        self.less(self.float(bound)).select(self.float(bound), self)
    }

    pub fn at_most(self, bound: f64) -> Self {
        self.float(bound).less(self).select(self.float(bound), self)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident = $operation:ident $(, $constant:ty => $term:ident)?;)*) => {$(
        impl $operator for Term<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.apply(Operation::$operation, other)
            }
        }

        $(impl $operator<$constant> for Term<'_> {
            type Output = Self;

            fn $method(self, other: $constant) -> Self {
                self.apply(Operation::$operation, self.$term(other))
            }
        })?
    )*};
}

operators! {
    Add add = Add, f64 => float;
    Sub sub = Subtract, f64 => float;
    Mul mul = Multiply, f64 => float;
    Div div = Divide;
    BitAnd bitand = And;
    BitOr bitor = Or;
    BitXor bitxor = Xor;
    Shl shl = ShiftLeft, u64 => integer;
    Shr shr = ShiftRight, u64 => integer;
}
