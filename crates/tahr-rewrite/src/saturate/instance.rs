//! Turning a rule's result into nodes, each of which its dialect has verified.

use egg::Id;
use tahr_ir::{OpDef, Type};

use super::graph::{Children, Node, Snapshot};
use super::heads::{Head, Heads, Operand, Operands, Properties, Simpler};
use super::language::{Datum, Expr, Rule, Setting, Term, TermKind};
use super::matcher::{Bound, Match};

/// Why a match gives nothing.
pub enum Refusal {
    /// An expression has no value, or an op might trap.
    Inapplicable,
    /// The result would not verify, for this reason.
    IllFormed(String),
}

type Built = Result<(Id, Operand), Refusal>;

/// The result of one match.
pub struct Instance {
    /// New nodes, operands first. Their ids follow those of the snapshot.
    pub nodes: Vec<Node>,
    pub root: Id,
}

impl Instance {
    pub fn build(rule: &Rule, found: &Match, snapshot: &Snapshot, heads: &mut Heads) -> Result<Self, Refusal> {
        let ty = snapshot.operand(found.class).ty;
        let home = rule.pattern.def().ok_or(Refusal::Inapplicable)?;
        let mut maker = Maker { found, snapshot, heads, home, nodes: Vec::new() };
        let (root, made) = maker.term(&rule.result, Some(ty))?;
        if made.ty != ty {
            return Err(Refusal::IllFormed(format!("it replaces a value of type {ty} with one of type {}", made.ty)));
        }
        Ok(Self { nodes: maker.nodes, root })
    }
}

struct Maker<'a, 'context> {
    found: &'a Match,
    snapshot: &'a Snapshot,
    heads: &'a mut Heads<'context>,
    /// The pattern's outermost op, whose dialect writes the constants.
    home: &'static OpDef,
    nodes: Vec<Node>,
}

impl Maker<'_, '_> {
    fn evaluate(&self, expression: &Expr) -> Result<Datum, Refusal> {
        self.found.evaluate(expression, self.snapshot).ok_or(Refusal::Inapplicable)
    }

    fn written_type(&self, term: &Term) -> Result<Option<Type>, Refusal> {
        let no_type = || Refusal::IllFormed("what follows a ':' is no type".into());
        term.ty.as_ref().map(|ty| self.evaluate(ty)?.ty().ok_or_else(no_type)).transpose()
    }

    /// Makes a term, of the type `expected` unless it has one of its own.
    fn term(&mut self, term: &Term, expected: Option<Type>) -> Built {
        let written = self.written_type(term)?;
        match &term.kind {
            TermKind::Value(slot) => match self.found.variables[*slot] {
                Some(Bound::Value(class)) if written.is_none_or(|ty| ty == self.snapshot.operand(class).ty) => {
                    Ok((class, self.snapshot.operand(class)))
                }
                _ => Err(Refusal::Inapplicable),
            },
            TermKind::Constant(value) => {
                let value = self.evaluate(value)?;
                let ty = written.or(expected).or(value.ty());
                self.constant(&value, ty.ok_or_else(|| Refusal::IllFormed("a constant needs a ':' and a type".into()))?)
            }
            TermKind::Op(def, operands, settings) => self.op(def, operands, settings, written.or(expected)),
            TermKind::Any => Err(Refusal::Inapplicable),
        }
    }

    fn constant(&mut self, value: &Datum, ty: Type) -> Built {
        let constant = value.to_constant(ty).filter(|&constant| self.heads.can_write(self.home, constant, ty));
        let unfit = || Refusal::IllFormed(format!("one of its constants cannot have the type {ty}"));
        Ok(self.push(Head::Constant(constant.ok_or_else(unfit)?, ty), Children::new()))
    }

    fn op(&mut self, def: &'static OpDef, terms: &[Term], settings: &[Setting], ty: Option<Type>) -> Built {
        // Constants take their type from the other operands, so those come first.
        let is_constant = |term: &Term| matches!(term.kind, TermKind::Constant(_));
        let others = terms.iter().filter(|term| !is_constant(term)).map(|term| self.term(term, None));
        let others = others.collect::<Result<smallvec::SmallVec<[_; 3]>, _>>()?;
        let typed_constant = |term: &Term| match &term.kind {
            TermKind::Constant(value) => self.evaluate(value).ok()?.ty(),
            _ => None,
        };
        let beside = others.last().map(|last| last.1.ty).or_else(|| terms.iter().find_map(typed_constant)).or(ty);
        let mut others = others.into_iter();
        let (mut children, mut operands) = (Children::new(), Operands::new());
        for term in terms {
            let made = if is_constant(term) { None } else { others.next() };
            let (child, operand) = made.map_or_else(|| self.term(term, beside), Ok)?;
            children.push(child);
            operands.push(operand);
        }
        let properties = self.properties(def, settings)?;
        let ty =
            ty.or_else(|| self.heads.infer(def, &properties, &operands)).or(operands.first().map(|first| first.ty));
        let ty = ty.ok_or_else(|| Refusal::IllFormed(format!("'{}' needs a ':' and a type", def.name)))?;
        let head = Head::op(def, &properties, ty);
        let id = self.heads.intern(head.clone());
        let facts = self.heads.facts(id, operands.clone()).map_err(Refusal::IllFormed)?;
        match facts.folds_to {
            _ if facts.cost.is_none() => Err(Refusal::Inapplicable),
            Some(Simpler::Operand(position)) => Ok((children[position], operands[position])),
            Some(Simpler::Constant(value)) => Ok(self.push(Head::Constant(value, ty), Children::new())),
            None => Ok(self.push(head, children)),
        }
    }

    fn properties(&self, def: &OpDef, settings: &[Setting]) -> Result<Properties, Refusal> {
        let values = def.properties.iter().zip(settings).map(|(property, setting)| {
            let Setting::Is(value) = setting else { return Ok(None) };
            let unfit = || Refusal::IllFormed(format!("'{}' gets an unfit '{}'", def.name, property.name));
            match self.evaluate(value)? {
                Datum::Absent => Ok(None),
                value => value.to_property(property).map(Some).ok_or_else(unfit),
            }
        });
        values.collect()
    }

    fn push(&mut self, head: Head, children: Children) -> (Id, Operand) {
        let (id, operand) = (Id::from(self.snapshot.class_count() + self.nodes.len()), head.operand());
        self.nodes.push(Node::new(self.heads.intern(head), children));
        (id, operand)
    }
}
