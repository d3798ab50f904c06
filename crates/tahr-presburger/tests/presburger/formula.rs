//! Random formulas, with an evaluator that shares nothing with the crate. Variable `k` is written `vk`.

use std::fmt;

use fastrand::Rng;

pub enum Term {
    Linear(Vec<i128>, i128),
    Sum(Box<Term>, i128, Box<Term>),
    Floor(Box<Term>, i128),
    Ceil(Box<Term>, i128),
    Mod(Box<Term>, i128),
    Min(Box<Term>, Box<Term>),
    Max(Box<Term>, Box<Term>),
}

pub enum Formula {
    /// A comparison with 0.
    Compare(Term, &'static str),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Not(Box<Formula>),
    /// Binds this variable, perhaps within `-limit..=limit`.
    Exists(usize, Option<i128>, Box<Formula>),
}

pub struct Generator {
    pub rng: Rng,
    /// The greatest magnitude of an ordinary coefficient.
    pub small: i128,
    /// That of one coefficient in six.
    pub large: i128,
    /// Whether every quantifier has limits, so that the formula can be evaluated.
    pub bounded: bool,
}

impl Generator {
    fn number(&mut self, scale: i128) -> i128 {
        let limit = scale * if self.rng.u8(..6) == 0 { self.large } else { self.small };
        self.rng.i128(-limit..=limit)
    }

    pub fn linear(&mut self, variables: usize) -> Term {
        let mut factors: Vec<i128> = (0..variables).map(|_| self.number(1) * i128::from(self.rng.bool())).collect();
        if factors.iter().all(|&factor| factor == 0) {
            factors[self.rng.usize(..variables)] = if self.rng.bool() { 1 } else { -1 };
        }
        Term::Linear(factors, self.number(2) + self.small)
    }

    fn term(&mut self, variables: usize) -> Term {
        let choice = self.rng.u8(..40);
        if choice >= 9 {
            return self.linear(variables);
        }
        let (inner, divisor) = (Box::new(self.term(variables)), self.number(1).abs() + 2);
        let special = match choice {
            0..3 => Term::Floor(inner, divisor),
            3 => Term::Ceil(inner, divisor),
            4..7 => Term::Mod(inner, divisor),
            7 => Term::Min(inner, Box::new(self.linear(variables))),
            _ => Term::Max(inner, Box::new(self.linear(variables))),
        };
        Term::Sum(Box::new(self.linear(variables)), self.rng.i128(-2..=2), Box::new(special))
    }

    /// Some comparisons, under up to two quantifiers.
    pub fn conjunction(&mut self, variables: usize, size: usize) -> Formula {
        let locals = [0, 0, 0, 1, 1, 2][self.rng.usize(..6)];
        let comparisons = (0..self.rng.usize(1..=size) + locals).map(|_| {
            let term = self.term(variables + locals);
            let comparison = [">=", ">=", ">=", ">=", ">=", ">=", ">", "<=", "<", "=", "=", "!="][self.rng.usize(..12)];
            Formula::Compare(term, comparison)
        });
        let body = Formula::And(comparisons.collect());
        (variables..variables + locals).rev().fold(body, |body, local| {
            Formula::Exists(local, (self.bounded || self.rng.bool()).then(|| self.rng.i128(1..=3)), Box::new(body))
        })
    }

    pub fn formula(&mut self, variables: usize, size: usize) -> Formula {
        match self.rng.u8(..12) {
            0..3 => Formula::Or(vec![self.conjunction(variables, size), self.conjunction(variables, size)]),
            3 => Formula::And(vec![
                self.conjunction(variables, size),
                Formula::Not(Box::new(self.conjunction(variables, 1))),
            ]),
            _ => self.conjunction(variables, size),
        }
    }
}

impl Term {
    pub fn value(&self, point: &[i128]) -> i128 {
        match self {
            Self::Linear(factors, constant) => factors.iter().zip(point).map(|(a, x)| a * x).sum::<i128>() + constant,
            Self::Sum(a, factor, b) => a.value(point) + factor * b.value(point),
            Self::Floor(a, divisor) => a.value(point).div_euclid(*divisor),
            Self::Ceil(a, divisor) => -(-a.value(point)).div_euclid(*divisor),
            Self::Mod(a, divisor) => a.value(point).rem_euclid(*divisor),
            Self::Min(a, b) => a.value(point).min(b.value(point)),
            Self::Max(a, b) => a.value(point).max(b.value(point)),
        }
    }
}

impl Formula {
    pub fn holds(&self, point: &[i128]) -> bool {
        match self {
            Self::Compare(term, comparison) => match term.value(point).signum() {
                -1 => ["<", "<=", "!="].contains(comparison),
                0 => ["<=", "=", ">="].contains(comparison),
                _ => [">", ">=", "!="].contains(comparison),
            },
            Self::And(all) => all.iter().all(|formula| formula.holds(point)),
            Self::Or(any) => any.iter().any(|formula| formula.holds(point)),
            Self::Not(formula) => !formula.holds(point),
            Self::Exists(_, limit, body) => {
                let limit = limit.expect("the quantifier has limits");
                (-limit..=limit).any(|value| body.holds(&[point, &[value]].concat()))
            }
        }
    }
}

fn signed(value: i128) -> String {
    format!("{} {}", if value < 0 { '-' } else { '+' }, value.abs())
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Linear(factors, constant) => {
                write!(f, "{constant}")?;
                let mut terms = factors.iter().enumerate().filter(|(_, factor)| **factor != 0);
                terms.try_for_each(|(index, factor)| write!(f, " {}v{index}", signed(*factor)))
            }
            Self::Sum(a, factor, b) => write!(f, "{a} {}*({b})", signed(*factor)),
            Self::Floor(a, divisor) => write!(f, "floor(({a})/{divisor})"),
            Self::Ceil(a, divisor) => write!(f, "ceil(({a})/{divisor})"),
            Self::Mod(a, divisor) => write!(f, "({a}) mod {divisor}"),
            Self::Min(a, b) => write!(f, "min({a}, {b})"),
            Self::Max(a, b) => write!(f, "max({a}, {b})"),
        }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let join = |parts: &[Self], word| parts.iter().map(Self::to_string).collect::<Vec<_>>().join(word);
        match self {
            Self::Compare(term, comparison) => write!(f, "{term} {comparison} 0"),
            Self::And(all) => write!(f, "({})", join(all, " and ")),
            Self::Or(any) => write!(f, "({})", join(any, " or ")),
            Self::Not(formula) => write!(f, "(not ({formula}))"),
            Self::Exists(k, None, body) => write!(f, "(exists (v{k} : {body}))"),
            Self::Exists(k, Some(limit), body) => write!(f, "(exists (v{k} : -{limit} <= v{k} <= {limit} and {body}))"),
        }
    }
}
