//! Expressions that have both a text and a way to evaluate it.

use std::fmt::Display;
use std::rc::Rc;

use crate::evaluator::Tensor;

/// How tightly a sum, a product and anything else bind.
pub const SUM: u8 = 0;
pub const PRODUCT: u8 = 1;
pub const ATOM: u8 = 2;

/// Evaluates with the values of the names in scope.
pub type Evaluate = Rc<dyn Fn(&[Tensor]) -> Tensor>;

#[derive(Clone)]
pub struct Expression {
    pub text: String,
    pub binding: u8,
    pub evaluate: Evaluate,
}

impl Expression {
    pub fn new(text: String, binding: u8, evaluate: impl Fn(&[Tensor]) -> Tensor + 'static) -> Self {
        Self { text, binding, evaluate: Rc::new(evaluate) }
    }

    /// The text, with parentheses only if it needs them.
    pub fn at_least(&self, binding: u8) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text.clone() }
    }

    pub fn then(self, text: String, binding: u8, function: impl Fn(Tensor) -> Tensor + 'static) -> Self {
        Self::new(text, binding, move |names| function((self.evaluate)(names)))
    }

    /// `name(self, rest)`.
    pub fn call(self, name: &str, rest: &[usize], function: impl Fn(Tensor) -> Tensor + 'static) -> Self {
        let text = format!("{name}({}{}{})", self.text, if rest.is_empty() { "" } else { ", " }, joined(rest, ", "));
        self.then(text, ATOM, function)
    }

    pub fn with(
        self,
        other: Self,
        text: String,
        binding: u8,
        function: impl Fn(Tensor, Tensor) -> Tensor + 'static,
    ) -> Self {
        Self::new(text, binding, move |names| function((self.evaluate)(names), (other.evaluate)(names)))
    }

    pub fn reshaped(self, shape: Vec<usize>) -> Self {
        self.call("reshape", &shape.clone(), move |tensor| Tensor { shape: shape.clone(), ..tensor })
    }
}

pub fn joined(items: impl IntoIterator<Item: Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

pub fn number(value: f64) -> String {
    if value.is_finite() {
        format!("{value:?}")
    } else {
        format!("({}/0)", if value.is_nan() { 0.0 } else { value.signum() })
    }
}

pub fn literal(tensor: &Tensor) -> String {
    let rows = tensor.data.chunks(tensor.shape[tensor.shape.len() - 1]);
    let matrix = format!("[[{}]]", joined(rows.map(|row| joined(row.iter().copied().map(number), ", ")), "], ["));
    if tensor.shape.len() == 2 { matrix } else { format!("reshape({matrix}, {})", joined(&tensor.shape, ", ")) }
}

/// An operator with how tightly it binds, and its meaning.
pub type Operator = (&'static str, u8, fn(f64, f64) -> f64);

pub const OPERATORS: [Operator; 5] = [
    ("+", SUM, |a, b| a + b),
    ("-", SUM, |a, b| a - b),
    ("*", PRODUCT, |a, b| a * b),
    ("/", PRODUCT, |a, b| a / b),
    ("ge", ATOM, |a, b| f64::from(a >= b)),
];

pub fn infix(left: &Expression, operator: &str, binding: u8, right: &Expression) -> String {
    match binding {
        ATOM => format!("{operator}({}, {})", left.text, right.text),
        _ => format!("{} {operator} {}", left.at_least(binding), right.at_least(binding + 1)),
    }
}
