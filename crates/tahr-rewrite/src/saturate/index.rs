//! The rules that apply under one set of fastmath flags, arranged for finding them.

use egg::Id;
use rustc_hash::{FxHashMap, FxHashSet};
use tahr_ir::{Ir, Op, OpDef, Traits, Value};

use super::graph::Snapshot;
use super::heads::{Head, Heads};
use super::language::{Datum, Expr, Rule, Rules, Setting, Term, TermKind};
use super::matcher::{Match, Matcher};

/// A rule, with its place among all rules.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub rule: &'a Rule,
    pub position: usize,
    pub shrinks: bool,
}

struct Start<'a> {
    inner: Option<&'static OpDef>,
    patterns: Vec<&'a Term>,
}

#[derive(Default)]
pub struct Index<'a> {
    /// Every op of a pattern, with the rules whose pattern starts with it.
    ops: FxHashMap<&'static OpDef, Vec<Entry<'a>>>,
    /// Each op of a pattern with each op that is its operand there.
    nestings: FxHashSet<(&'static OpDef, &'static OpDef)>,
    /// The patterns by their outermost op, and then by the first op among its operands.
    starts: FxHashMap<&'static OpDef, Vec<Start<'a>>>,
}

impl<'a> Index<'a> {
    pub fn new(rules: &'a Rules, flags: u32) -> Self {
        let mut index = Self::default();
        // New ops get the flags, so a rule must not carry them to a place that had none.
        let is_allowed = |rule: &Rule| {
            rule.needs & !flags == 0 && (flags == 0 || rule.pattern.has_fast_math() || !rule.result.has_fast_math())
        };
        for (position, rule) in rules.iter().enumerate().filter(|(_, rule)| is_allowed(rule)) {
            index.add_start(&rule.pattern);
            for (depth, term) in rule.pattern.walk().enumerate() {
                let Some(def) = term.def() else { continue };
                let entry = (depth == 0).then(|| Entry { rule, position, shrinks: rule.shrinks() });
                index.ops.entry(def).or_default().extend(entry);
                index.nestings.extend(term.operands().iter().filter_map(Term::def).map(|inner| (def, inner)));
            }
        }
        index
    }

    fn add_start(&mut self, pattern: &'a Term) {
        let Some(def) = pattern.def() else { return };
        let (starts, inner) = (self.starts.entry(def).or_default(), pattern.operands().iter().find_map(Term::def));
        match starts.iter_mut().find(|start| start.inner == inner) {
            Some(start) => start.patterns.push(pattern),
            None => starts.push(Start { inner, patterns: vec![pattern] }),
        }
    }

    pub fn mentions(&self, def: &'static OpDef) -> bool {
        self.ops.contains_key(def)
    }

    /// Whether some pattern may match at `op` as the program stands. It is quick, and ignores variables and conditions.
    pub fn may_start_at(&self, op: Op, ir: &Ir) -> bool {
        let Some(starts) = self.starts.get(op.def(ir)) else { return false };
        let mut inner = op.operands(ir).iter().filter_map(|value| Some(value.op(ir)?.def(ir)));
        let has = |inner| {
            let start = starts.iter().find(|start| start.inner == inner);
            start.is_some_and(|start| start.patterns.iter().any(|pattern| resembles(pattern, op, ir)))
        };
        has(None) || inner.any(|def| has(Some(def)))
    }

    pub fn nests(&self, outer: &'static OpDef, inner: &'static OpDef) -> bool {
        self.nestings.contains(&(outer, inner))
    }

    /// The matches in a snapshot of the rules that shrink a term, or of the others, as far as the fuel lasts.
    pub fn search(
        &self,
        shrinking: bool,
        snapshot: &Snapshot,
        heads: &Heads,
        fuel: &mut usize,
    ) -> Vec<(Entry<'a>, Match)> {
        let mut matches = Vec::new();
        let places =
            snapshot.ids().flat_map(|class: Id| snapshot.members(class).map(move |position| (class, position)));
        for place in places {
            let Head::Op(def, ..) = heads[snapshot.nodes[place.1].head] else { continue };
            for &entry in self.ops.get(def).into_iter().flatten().filter(|entry| entry.shrinks == shrinking) {
                // The budget is not spent on rules that fail at once, or a large file would starve its own last rules.
                *fuel += usize::from(*fuel > 0);
                Matcher::search(entry.rule, place, (snapshot, heads), fuel, &mut |found| matches.push((entry, found)));
            }
        }
        matches
    }
}

fn resembles(term: &Term, op: Op, ir: &Ir) -> bool {
    let TermKind::Op(def, terms, settings) = &term.kind else { return true };
    if *def != op.def(ir) {
        return false;
    }
    let fits = |(term, &value): (&Term, &Value)| match term.kind {
        TermKind::Any | TermKind::Value(_) => true,
        TermKind::Constant(_) => value.constant(ir).is_some(),
        TermKind::Op(..) => value.op(ir).is_some_and(|inner| resembles(term, inner, ir)),
    };
    let differs =
        |pair| matches!(pair, (&Setting::Is(Expr::Literal(Datum::Attr(wanted))), &Some(found)) if wanted != found);
    let operands = op.operands(ir);
    let is_mirrored = || def.traits.contains(Traits::Commutative) && terms.iter().zip(operands.iter().rev()).all(fits);
    (terms.iter().zip(operands).all(fits) || is_mirrored()) && !settings.iter().zip(op.properties(ir)).any(differs)
}
