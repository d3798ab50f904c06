//! What a dialect tells equality saturation: its rules, what its ops cost, and what their flags mean.
//!
//! These are only declarations. `tahr_rewrite::saturate` reads them, and `docs/saturation.md` defines the rule language.

use crate::{Attr, Ir, Op, Type};

/// An interface: about how long an op takes, where adding two integers takes 2. `None` keeps the op out of saturation.
///
/// It may look at the op's properties and types, and at which operands are constant. An op that has no such interface,
/// in a dialect that has no [`Algebra::cost`], costs 2 for each element of its result.
#[derive(Clone, Copy)]
pub struct Cost(pub fn(Op, &Ir) -> Option<u64>);

/// A function, written in Rust, that the rules of one set can call.
#[derive(Clone, Copy)]
pub struct RuleFunction {
    /// What rules call it.
    pub name: &'static str,
    /// How many arguments it takes.
    pub arity: usize,
    /// Gives the result, or `None` if the rule is not to apply. A value arrives as its type, a computed integer as an
    /// `i64`, a computed float as an `f64`, and a list as an `array<i64>`.
    pub call: fn(&[Attr]) -> Option<Attr>,
}

/// Rules in the rule language, with the functions that they may call besides the standard ones.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct RuleSet<'a> {
    /// What errors give as the file's name.
    pub name: &'a str,
    /// The rules.
    pub text: &'a str,
    /// The functions.
    pub functions: &'a [RuleFunction],
}

impl<'a> RuleSet<'a> {
    /// Rules that call only the standard functions.
    pub const fn new(name: &'a str, text: &'a str) -> Self {
        Self { name, text, functions: &[] }
    }

    /// Sets the functions.
    pub const fn functions(self, functions: &'a [RuleFunction]) -> Self {
        Self { functions, ..self }
    }
}

/// How a dialect's ops hold their fastmath flags. Bit `i` stands for [`WORDS`](Self::WORDS)`[i]`.
#[derive(Clone, Copy)]
pub struct FastMathProperty {
    /// The name of the property.
    pub name: &'static str,
    /// The bits of a value of the property.
    pub read: fn(Attr) -> u32,
    /// The value that has these bits.
    pub write: fn(u32) -> Attr,
}

impl FastMathProperty {
    /// The flags that a rule may need.
    pub const WORDS: [&'static str; 7] = ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"];
}

/// A dialect's part in equality saturation; see [`DialectDef::algebra`](crate::DialectDef::algebra).
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Algebra {
    /// The rules that apply wherever the dialect is registered.
    pub rules: &'static [RuleSet<'static>],
    /// The cost of those of its ops that have no [`Cost`] of their own.
    pub cost: Option<Cost>,
    /// Where its ops hold fastmath flags.
    pub fast_math: Option<FastMathProperty>,
    /// The properties that only make more results poison. Rules overlook them, and rewritten ops lose them.
    pub promises: &'static [&'static str],
    /// The type of an op that a rule makes without saying one, where the op's definition does not fix it. The op is not
    /// verified yet, and its result has the type of its first operand.
    pub result_type: Option<fn(Op, &Ir) -> Option<Type>>,
}

impl Algebra {
    /// An algebra with these rules and nothing else.
    pub const fn new(rules: &'static [RuleSet<'static>]) -> Self {
        Self { rules, cost: None, fast_math: None, promises: &[], result_type: None }
    }

    /// Sets the cost.
    pub const fn cost(self, cost: fn(Op, &Ir) -> Option<u64>) -> Self {
        Self { cost: Some(Cost(cost)), ..self }
    }

    /// Sets where the fastmath flags are.
    pub const fn fast_math(self, property: FastMathProperty) -> Self {
        Self { fast_math: Some(property), ..self }
    }

    /// Sets how result types are found.
    pub const fn result_type(self, hook: fn(Op, &Ir) -> Option<Type>) -> Self {
        Self { result_type: Some(hook), ..self }
    }

    /// Sets the promises.
    pub const fn promises(self, promises: &'static [&'static str]) -> Self {
        Self { promises, ..self }
    }
}
