//! Linear forms, and the variables that they range over.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use tahr_ir::{AffineBinary, Value};

use super::regions::identifier;

/// The level of a variable that may differ even between two accesses of one iteration.
pub(super) const NEVER_SHARED: usize = usize::MAX;

/// The most variables that a form may involve, with those inside its quotients.
const HEAVIEST_FORM: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Var(usize);

/// `constant + factor * variable + ...`, in the order of the variables and with no factor of zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Form {
    pub(super) terms: SmallVec<[(Var, i64); 3]>,
    pub(super) constant: i64,
}

impl From<i64> for Form {
    fn from(constant: i64) -> Self {
        Self { terms: SmallVec::new(), constant }
    }
}

impl From<Var> for Form {
    fn from(variable: Var) -> Self {
        Self { terms: smallvec![(variable, 1)], constant: 0 }
    }
}

impl Form {
    pub(super) fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// `self + factor * other`, unless a number overflows.
    pub(super) fn plus(&self, other: &Self, factor: i64) -> Option<Self> {
        let mut sum = self.offset(other.constant.checked_mul(factor)?)?;
        for &(variable, scale) in &other.terms {
            let scale = scale.checked_mul(factor)?;
            match sum.terms.binary_search_by_key(&variable, |term| term.0) {
                Ok(place) => sum.terms[place].1 = sum.terms[place].1.checked_add(scale)?,
                Err(place) => sum.terms.insert(place, (variable, scale)),
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        Some(sum)
    }

    pub(super) fn times(&self, factor: i64) -> Option<Self> {
        Self::default().plus(self, factor)
    }

    pub(super) fn offset(&self, constant: i64) -> Option<Self> {
        Some(Self { terms: self.terms.clone(), constant: self.constant.checked_add(constant)? })
    }
}

/// What a variable stands for. Equal meanings are one variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    /// The counter of the loop at this position.
    Counter(usize),
    /// A value of which nothing more is known.
    Value(Value),
    /// The size of a memref along a dimension.
    Size(Value, usize),
    /// A form divided by a positive number, rounded down.
    Quotient(Form, i64),
    /// What is not linear, such as a product of two variables.
    Opaque(AffineBinary, Form, Form),
    /// Any lane of a vector along one of its dimensions, which has this many, or an unknown number.
    Lane(usize, Option<i64>),
    /// A number that is unlike any other.
    Fresh(usize),
}

pub(super) struct Variable {
    pub(super) meaning: Meaning,
    /// How many loops, from the outermost, it may change with. Accesses that agree in those see the same number.
    pub(super) level: usize,
    /// Whether it takes just the values that its constraints allow. A symbol does by definition.
    is_exact: bool,
    weight: usize,
    pub(super) name: Option<&'static str>,
    /// How many symbols came before it.
    pub(super) rank: usize,
}

#[derive(Default)]
pub(super) struct Variables {
    list: Vec<Variable>,
    symbols: usize,
    by_meaning: FxHashMap<Meaning, Var>,
    /// The form of each value that was asked for.
    pub(super) of_values: FxHashMap<Value, Form>,
}

impl std::ops::Index<Var> for Variables {
    type Output = Variable;

    fn index(&self, variable: Var) -> &Variable {
        &self.list[variable.0]
    }
}

impl Variables {
    pub(super) fn add(&mut self, meaning: Meaning, level: usize, name: Option<&'static str>) -> Var {
        if let Some(&known) = self.by_meaning.get(&meaning) {
            self.list[known.0].name = self[known].name.or(name);
            return known;
        }
        let (is_exact, weight) = match &meaning {
            Meaning::Counter(_) => (true, 1),
            Meaning::Lane(_, count) => (count.is_some(), 1),
            Meaning::Quotient(dividend, _) => (self.is_exact(dividend), 1 + self.weight(dividend)),
            _ => (level == 0, 1),
        };
        let (variable, is_symbol) = (Var(self.list.len()), level == 0 && !matches!(meaning, Meaning::Quotient(..)));
        self.by_meaning.insert(meaning.clone(), variable);
        self.list.push(Variable { meaning, level, is_exact, weight, name, rank: self.symbols });
        self.symbols += usize::from(is_symbol);
        variable
    }

    /// Drops the names that two symbols could be confused under, since sets match their symbols by name.
    pub(super) fn keep_distinct_names(&mut self) {
        let is_generated = |name: &str| name.strip_prefix('s').is_some_and(|rank| rank.parse::<usize>().is_ok());
        let mut taken = FxHashSet::default();
        for symbol in self.list.iter_mut().filter(|variable| variable.level == 0) {
            symbol.name = symbol.name.filter(|name| !is_generated(name) && taken.insert(identifier(name)));
        }
    }

    pub(super) fn fresh(&mut self) -> Form {
        self.add(Meaning::Fresh(self.list.len()), NEVER_SHARED, None).into()
    }

    pub(super) fn level(&self, form: &Form) -> usize {
        form.terms.iter().map(|term| self[term.0].level).max().unwrap_or(0)
    }

    pub(super) fn is_exact(&self, form: &Form) -> bool {
        form.terms.iter().all(|term| self[term.0].is_exact)
    }

    fn weight(&self, form: &Form) -> usize {
        form.terms.iter().map(|term| self[term.0].weight).sum()
    }

    /// `lhs operator rhs`, unless it grows too large.
    pub(super) fn apply(&mut self, operator: AffineBinary, lhs: Form, rhs: Form) -> Option<Form> {
        let divisor = rhs.as_constant().filter(|&divisor| divisor > 0);
        let result = match (operator, lhs.as_constant(), rhs.as_constant(), divisor) {
            (AffineBinary::Add, ..) => lhs.plus(&rhs, 1)?,
            (AffineBinary::Mul, Some(factor), ..) => rhs.times(factor)?,
            (AffineBinary::Mul, _, Some(factor), _) => lhs.times(factor)?,
            (AffineBinary::FloorDiv, .., Some(divisor)) => self.quotient(lhs, divisor),
            (AffineBinary::CeilDiv, .., Some(divisor)) => self.quotient(lhs.offset(divisor - 1)?, divisor),
            (AffineBinary::Mod, .., Some(divisor)) => lhs.plus(&self.quotient(lhs.clone(), divisor), -divisor)?,
            _ => {
                let level = self.level(&lhs).max(self.level(&rhs));
                self.add(Meaning::Opaque(operator, lhs, rhs), level, None).into()
            }
        };
        (self.weight(&result) <= HEAVIEST_FORM).then_some(result)
    }

    fn quotient(&mut self, dividend: Form, divisor: i64) -> Form {
        if dividend.terms.iter().all(|term| term.1 % divisor == 0) {
            let terms = dividend.terms.iter().map(|&(variable, factor)| (variable, factor / divisor)).collect();
            return Form { terms, constant: dividend.constant.div_euclid(divisor) };
        }
        let level = self.level(&dividend);
        self.add(Meaning::Quotient(dividend, divisor), level, None).into()
    }
}
