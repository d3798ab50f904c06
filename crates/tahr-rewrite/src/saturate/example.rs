//! Random instances of a rule, so that a test can evaluate both of its sides.

use egg::Id;
use tahr_ir::{Attr, Builder, Context, InsertPoint, Location, Module, OpDef, Type, Value};

use super::graph::{Children, Node, Snapshot};
use super::heads::{self, Head, Heads, Operands, Properties};
use super::instance::Instance;
use super::language::{Datum, Expr, Rule, Setting, Term, TermKind};
use super::matcher::{Bound, Matcher};

/// What [`Rule::example`] draws from.
pub struct Samples<'a> {
    /// Types for values and results.
    pub types: &'a [Type],
    /// Values for properties. The numbers among them also become constants, of whatever type is needed.
    pub attributes: &'a [Attr],
    /// Gives a random number below its argument.
    pub random: &'a mut dyn FnMut(usize) -> usize,
}

impl Samples<'_> {
    fn any<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get((self.random)(items.len().max(1))).copied()
    }
}

/// Both sides of a rule as ops, with exactly the fastmath flags that the rule needs.
#[non_exhaustive]
pub struct Example {
    /// Holds the ops. The arguments of its body are the inputs.
    pub module: Module,
    /// The value of the pattern.
    pub before: Value,
    /// The value that the rule says is equal to it.
    pub after: Value,
}

impl Rule {
    /// Draws types, constants and properties for the pattern, and applies the rule to that as saturation would.
    /// It gives `None` if the draw is ill-typed or fails a condition, as most do, so call it in a loop.
    pub fn example(&self, context: &Context, samples: &mut Samples) -> Option<Example> {
        let variables = vec![None; self.variables];
        let mut draw = Draw { samples, heads: Heads::new(context, self.needs), nodes: Vec::new(), variables };
        let root = draw.term(&self.pattern)?;
        let Draw { mut heads, mut nodes, .. } = draw;
        let (snapshot, mut matches) = (Snapshot::of_nodes(&nodes, &heads), Vec::new());
        Matcher::search(self, (root, root.into()), (&snapshot, &heads), &mut 10_000, &mut |found| matches.push(found));
        let instance = Instance::build(self, matches.first()?, &snapshot, &mut heads).ok()?;
        nodes.extend(instance.nodes);

        let (mut module, mut values) = (Module::new(Location::unknown()), Vec::<Value>::new());
        let body = module.body();
        let mut b = Builder::new(&mut module.ir, InsertPoint::End(body), self.location);
        for node in &nodes {
            values.push(match &heads[node.head] {
                Head::Leaf(_, ty) => b.add_argument(body, *ty, self.location),
                Head::Constant(value, ty) => b.constant_of(self.pattern.def()?.dialect, *value, *ty)?,
                Head::Op(def, properties, ty) => {
                    let mut state = heads::state(def, properties, self.needs, self.location);
                    state.operands.extend(node.children.iter().map(|&child| values[usize::from(child)]));
                    state.result_types.push(*ty);
                    b.build(state).result(&b)
                }
            });
        }
        Some(Example { module, before: values[usize::from(root)], after: values[usize::from(instance.root)] })
    }
}

struct Draw<'a, 'samples> {
    samples: &'a mut Samples<'samples>,
    heads: Heads<'a>,
    nodes: Vec<Node>,
    variables: Vec<Option<Bound>>,
}

impl Draw<'_, '_> {
    fn push(&mut self, head: Head, children: Children) -> Id {
        self.nodes.push(Node::new(self.heads.intern(head), children));
        (self.nodes.len() - 1).into()
    }

    /// A random type, or more often that of the last node, since most ops want equal types.
    fn likely_type(&mut self, term: &Term) -> Option<Type> {
        if let Some(Expr::Literal(ty)) = &term.ty {
            return ty.ty();
        }
        let last = self.nodes.last().map(|node| self.heads[node.head].operand().ty);
        last.filter(|_| (self.samples.random)(4) > 0).or_else(|| self.samples.any(self.samples.types))
    }

    fn term(&mut self, term: &Term) -> Option<Id> {
        let slot = if let TermKind::Value(slot) = term.kind { Some(slot) } else { term.name };
        if let Some(Some(Bound::Value(known))) = slot.map(|slot| &self.variables[slot]) {
            return Some(*known);
        }
        let ty = self.likely_type(term)?;
        let id = match &term.kind {
            TermKind::Any | TermKind::Value(_) => self.push(Head::Leaf(self.nodes.len(), ty), Children::new()),
            TermKind::Constant(value) => {
                let value = self.datum(value, |attr| Datum::Attr(attr).to_constant(ty))?.to_constant(ty)?;
                self.push(Head::Constant(value, ty), Children::new())
            }
            TermKind::Op(def, operands, settings) => self.op(def, operands, settings)?,
        };
        slot.into_iter().for_each(|slot| self.variables[slot] = Some(Bound::Value(id)));
        Some(id)
    }

    /// A literal, a variable's value, or else a random sample that `adapt` takes.
    fn datum(&mut self, wanted: &Expr, adapt: impl Fn(Attr) -> Option<Attr>) -> Option<Datum> {
        let Expr::Variable(slot, _) = *wanted else { return wanted.evaluate(&|_| None) };
        if self.variables[slot].is_none() {
            self.variables[slot] = Some(Bound::Datum(Datum::Attr(self.sample(adapt)?)));
        }
        if let Some(Bound::Datum(datum)) = &self.variables[slot] { Some(datum.clone()) } else { None }
    }

    fn sample(&mut self, adapt: impl Fn(Attr) -> Option<Attr>) -> Option<Attr> {
        let all = self.samples.attributes;
        (0..4 * all.len()).find_map(|_| adapt(self.samples.any(all)?))
    }

    fn op(&mut self, def: &'static OpDef, terms: &[Term], settings: &[Setting]) -> Option<Id> {
        let children = terms.iter().map(|term| self.term(term)).collect::<Option<Children>>()?;
        let operands: Operands =
            children.iter().map(|&child| self.heads[self.nodes[usize::from(child)].head].operand()).collect();
        let mut properties = Properties::new();
        for (property, setting) in def.properties.iter().zip(settings) {
            let accepted = |attr| property.accepts(attr).then_some(attr);
            properties.push(match setting {
                Setting::Default => None,
                Setting::Any => Some(self.sample(accepted)?),
                Setting::Is(value) => Some(self.datum(value, accepted)?.to_property(property)?),
            });
        }
        let types = self.samples.types;
        let start = (self.samples.random)(types.len().max(1));
        let drawn = types.iter().cycle().skip(start).take(types.len()).copied();
        let mut heads = self
            .heads
            .infer(def, &properties, &operands)
            .into_iter()
            .chain(drawn)
            .map(|ty| Head::op(def, &properties, ty));
        let head = heads.find(|head| {
            let id = self.heads.intern(head.clone());
            self.heads.facts(id, operands.clone()).is_ok()
        })?;
        Some(self.push(head, children))
    }
}
