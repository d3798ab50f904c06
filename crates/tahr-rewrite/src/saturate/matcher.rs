//! Finding a rule's pattern in a snapshot.
//!
//! egg's own patterns name one exact node for each op. These also bind properties and types, and try both orders of a
//! commutative op's operands, which spares the e-graph a mirror image of every such node.

use egg::Id;
use smallvec::{SmallVec, smallvec};
use tahr_ir::{Attr, Traits};

use super::graph::Snapshot;
use super::heads::{Head, Heads};
use super::language::{Clause, Datum, Expr, Rule, Setting, Slot, Term, TermKind};

#[derive(Clone, PartialEq)]
pub enum Bound {
    Value(Id),
    Datum(Datum),
}

/// A place where a rule applies.
#[derive(Clone)]
pub struct Match {
    pub class: Id,
    pub variables: SmallVec<[Option<Bound>; 6]>,
    /// The origins of the nodes that the pattern covers.
    pub premises: SmallVec<[u32; 4]>,
}

impl Match {
    pub fn evaluate(&self, expression: &Expr, snapshot: &Snapshot) -> Option<Datum> {
        expression.evaluate(&|slot| match self.variables[slot].as_ref()? {
            Bound::Value(class) => Some(Datum::Type(snapshot.operand(*class).ty)),
            Bound::Datum(datum) => Some(datum.clone()),
        })
    }
}

pub struct Matcher<'a> {
    snapshot: &'a Snapshot,
    heads: &'a Heads<'a>,
    rule: &'a Rule,
    /// How many more nodes may be looked at.
    fuel: &'a mut usize,
    found: &'a mut dyn FnMut(Match),
    current: Match,
    /// The terms that are still to be matched, each with its class.
    goals: SmallVec<[(&'a Term, Id); 8]>,
    /// The variables that are bound, in order, for backtracking.
    trail: SmallVec<[Slot; 8]>,
}

impl<'a> Matcher<'a> {
    /// Reports each way in which `rule` applies to the node at `position`, which is of `class`.
    pub fn search(
        rule: &'a Rule,
        (class, position): (Id, usize),
        (snapshot, heads): (&'a Snapshot, &'a Heads),
        fuel: &'a mut usize,
        found: &'a mut dyn FnMut(Match),
    ) {
        let current = Match { class, variables: smallvec![None; rule.variables], premises: SmallVec::new() };
        let mut matcher = Self { snapshot, heads, rule, fuel, found, current, goals: smallvec![], trail: smallvec![] };
        if matcher.annotations(&rule.pattern, class) {
            matcher.node(&rule.pattern, position);
        }
    }

    fn solve(&mut self) {
        let Some((term, class)) = self.goals.pop() else { return self.finish() };
        let mark = self.trail.len();
        let fits = self.annotations(term, class)
            && match &term.kind {
                TermKind::Any => true,
                TermKind::Value(slot) => self.bind(*slot, Bound::Value(class)),
                TermKind::Constant(wanted) => {
                    self.snapshot.operand(class).constant.is_some_and(|value| self.attribute(wanted, Some(value)))
                }
                TermKind::Op(..) => {
                    self.snapshot.members(class).for_each(|position| self.node(term, position));
                    false
                }
            };
        if fits {
            self.solve();
        }
        self.unwind(mark);
        self.goals.push((term, class));
    }

    fn node(&mut self, term: &'a Term, position: usize) {
        let node = &self.snapshot.nodes[position];
        *self.fuel = self.fuel.saturating_sub(1);
        let (TermKind::Op(def, operands, settings), Head::Op(found, properties, _)) =
            (&term.kind, &self.heads[node.head])
        else {
            return;
        };
        if def != found || operands.len() != node.children.len() || *self.fuel == 0 {
            return;
        }
        let (mark, goals, premises) = (self.trail.len(), self.goals.len(), self.current.premises.len());
        let agrees =
            settings.iter().zip(properties).zip(def.properties).all(|((setting, value), property)| match setting {
                Setting::Default => value.is_none(),
                Setting::Any => true,
                Setting::Is(wanted) => self.attribute(wanted, value.or_else(|| property.default())),
            });
        if agrees {
            self.current.premises.extend(node.origin);
            self.goals.extend(operands.iter().zip(node.children.iter().copied()).rev());
            self.solve();
            if let ([first, second], &[lhs, rhs]) = (&operands[..], &node.children[..])
                && def.traits.contains(Traits::Commutative)
                && lhs != rhs
            {
                self.goals[goals..].copy_from_slice(&[(second, lhs), (first, rhs)]);
                self.solve();
            }
            self.goals.truncate(goals);
            self.current.premises.truncate(premises);
        }
        self.unwind(mark);
    }

    /// Binds the term's name, and matches its type.
    fn annotations(&mut self, term: &Term, class: Id) -> bool {
        let ty = Datum::Type(self.snapshot.operand(class).ty);
        term.name.is_none_or(|slot| self.bind(slot, Bound::Value(class)))
            && match &term.ty {
                None => true,
                Some(Expr::Variable(slot, _)) => self.bind(*slot, Bound::Datum(ty)),
                Some(wanted) => matches!(wanted, Expr::Literal(wanted) if *wanted == ty),
            }
    }

    fn attribute(&mut self, wanted: &Expr, found: Option<Attr>) -> bool {
        match wanted {
            Expr::Variable(slot, _) => self.bind(*slot, Bound::Datum(found.map_or(Datum::Absent, Datum::Attr))),
            Expr::Literal(literal) => found.is_some_and(|found| literal.describes(found)),
            _ => false,
        }
    }

    fn bind(&mut self, slot: Slot, bound: Bound) -> bool {
        if let Some(earlier) = &self.current.variables[slot] {
            return *earlier == bound;
        }
        self.current.variables[slot] = Some(bound);
        self.trail.push(slot);
        true
    }

    fn unwind(&mut self, mark: usize) {
        self.trail.drain(mark..).for_each(|slot| self.current.variables[slot] = None);
    }

    fn finish(&mut self) {
        // Applying a match takes far longer than looking at a node.
        *self.fuel = self.fuel.saturating_sub(8);
        let mut found = self.current.clone();
        let holds = self.rule.clauses.iter().all(|clause| match clause {
            Clause::If(condition) => {
                found.evaluate(condition, self.snapshot).and_then(|value| value.bool()) == Some(true)
            }
            Clause::Let(slot, value) => {
                found.variables[*slot] = found.evaluate(value, self.snapshot).map(Bound::Datum);
                found.variables[*slot].is_some()
            }
        });
        if holds {
            (self.found)(found);
        }
    }
}
