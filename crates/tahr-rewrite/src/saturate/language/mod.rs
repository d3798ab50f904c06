//! The rule language: what a rule is made of, and sets of rules.

mod check;
mod datum;
mod expression;
mod family;
mod functions;
mod parse;

use std::sync::Arc;

pub(super) use datum::Datum;
pub(super) use expression::Expr;
use tahr_ir::algebra::RuleSet;
use tahr_ir::{Context, DialectDef, Location, OpDef, PropertyDef, Result};

/// A variable, by its position among those of its rule.
pub(super) type Slot = usize;

/// One side of a rule, or a part of one.
#[derive(Clone)]
pub(super) struct Term {
    pub kind: TermKind,
    /// The `%name =` in front.
    pub name: Option<Slot>,
    /// What follows the colon.
    pub ty: Option<Expr>,
    pub location: Location,
}

#[derive(Clone)]
pub(super) enum TermKind {
    /// `_`.
    Any,
    /// `%name`.
    Value(Slot),
    Constant(Expr),
    /// An op with its operands, and an entry for each property of its definition.
    Op(&'static OpDef, Vec<Term>, Vec<Setting>),
}

/// What a term says about one property.
#[derive(Clone)]
pub(super) enum Setting {
    Default,
    Any,
    Is(Expr),
}

#[derive(Clone)]
pub(super) enum Clause {
    If(Expr),
    Let(Slot, Expr),
}

impl Term {
    pub fn def(&self) -> Option<&'static OpDef> {
        if let TermKind::Op(def, ..) = self.kind { Some(def) } else { None }
    }

    pub fn operands(&self) -> &[Term] {
        if let TermKind::Op(_, operands, _) = &self.kind { operands } else { &[] }
    }

    /// This term and all inside it, each before its operands.
    pub fn walk(&self) -> impl Iterator<Item = &Term> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|term| pending.extend(term.operands().iter().rev())))
    }

    /// Whether one of its ops can have fastmath flags.
    pub fn has_fast_math(&self) -> bool {
        self.walk().filter_map(Term::def).any(|def| fast_math_slot(def).is_some())
    }
}

/// Which property of an op holds its fastmath flags.
pub(super) fn fast_math_slot(def: &OpDef) -> Option<usize> {
    def.property_slot(def.dialect.declared_algebra().fast_math?.name)
}

/// Whether a property holds fastmath flags or a promise. The driver looks after those, and terms leave them out.
pub(super) fn is_flags(def: &OpDef, property: &PropertyDef) -> bool {
    let algebra = def.dialect.declared_algebra();
    algebra.promises.contains(&property.name) || algebra.fast_math.is_some_and(|flags| flags.name == property.name)
}

/// One direction of a rule.
#[derive(Clone)]
pub struct Rule {
    pub(super) name: &'static str,
    pub(super) location: Location,
    pub(super) pattern: Term,
    pub(super) result: Term,
    pub(super) clauses: Vec<Clause>,
    pub(super) needs: u32,
    pub(super) variables: usize,
}

impl Rule {
    /// Its name, which the two directions of a `<->` and the members of a `for` share.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The fastmath flags that it needs, with the bits of [`FastMathProperty`](tahr_ir::algebra::FastMathProperty).
    pub fn needs(&self) -> u32 {
        self.needs
    }

    /// Whether its result has fewer ops than its pattern.
    pub(super) fn shrinks(&self) -> bool {
        let ops = |term: &Term| term.walk().filter_map(Term::def).count();
        ops(&self.result) < ops(&self.pattern)
    }
}

/// Rules that have been read and checked. Cloning is cheap.
#[derive(Clone, Default)]
pub struct Rules(pub(super) Arc<Vec<Rule>>);

impl Rules {
    /// The rules that `dialects` bring along.
    pub fn of_dialects<'a>(context: &Context, dialects: impl IntoIterator<Item = &'a DialectDef>) -> Result<Self> {
        let mut rules = Self::default();
        let mut sets = dialects.into_iter().flat_map(|dialect| dialect.declared_algebra().rules);
        sets.try_for_each(|set| rules.add(context, set))?;
        Ok(rules)
    }

    /// Adds the rules of a set, or none of them if one has an error. The error shows its line.
    pub fn add(&mut self, context: &Context, set: &RuleSet) -> Result {
        let rules = parse::rules(context, set).map_err(|error| error.quoting(set.text))?;
        Arc::make_mut(&mut self.0).extend(rules);
        Ok(())
    }

    /// Every rule, in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.0.iter()
    }
}
