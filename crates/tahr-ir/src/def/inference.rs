//! Working out the types that the syntax or a builder's caller leaves unsaid.

use smallvec::{SmallVec, smallvec};

use super::{Arity, OpDef, PartDef};
use crate::{OpState, Type};

/// A part of an op that has types, by its position in the definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// A named operand.
    Operand(usize),
    /// A named result.
    Result(usize),
    /// A property that holds a typed attribute.
    Property(usize),
}

/// Says that the types of `target` follow from those of `source`: one by one, or all from a single one.
pub struct TypeRule {
    /// The part whose types follow.
    pub target: Side,
    /// The part that they follow from.
    pub source: Side,
    /// How they follow, or `None` for equality. The function gives `None` for a source type that makes no sense.
    pub map: Option<fn(Type) -> Option<Type>>,
    /// Whether the rule only turns another one round, so that verifying it adds nothing.
    pub mirror: bool,
}

impl OpDef {
    pub(crate) fn part(&self, side: Side) -> Option<&'static PartDef> {
        match side {
            Side::Operand(group) => Some(&self.operands[group]),
            Side::Result(group) => Some(&self.results[group]),
            Side::Property(_) => None,
        }
    }

    /// The name of an operand, result or property.
    pub fn side_name(&self, side: Side) -> &'static str {
        match side {
            Side::Operand(group) => self.operands[group].name,
            Side::Result(group) => self.results[group].name,
            Side::Property(slot) => self.properties[slot].name,
        }
    }

    pub(crate) fn is_variadic(&self, side: Side) -> bool {
        self.part(side).is_some_and(|part| part.arity == Arity::Variadic)
    }
}

pub(crate) type Types = SmallVec<[Type; 2]>;

/// The types of each named operand and then each named result, as far as they are known.
pub(crate) struct GroupTypes {
    def: &'static OpDef,
    groups: SmallVec<[Option<Types>; 5]>,
}

impl GroupTypes {
    pub(crate) fn new(def: &'static OpDef) -> Self {
        Self { def, groups: (0..def.operands.len() + def.results.len()).map(|_| None).collect() }
    }

    fn position(&self, side: Side) -> Option<usize> {
        match side {
            Side::Operand(group) => Some(group),
            Side::Result(group) => Some(self.def.operands.len() + group),
            Side::Property(_) => None,
        }
    }

    pub(crate) fn get(&self, side: Side) -> Option<&[Type]> {
        self.groups[self.position(side)?].as_deref()
    }

    pub(crate) fn set(&mut self, side: Side, types: Types) {
        if let Some(position) = self.position(side) {
            self.groups[position] = Some(types);
        }
    }

    /// Fills in what exact constraints and the rules imply. `count` gives the number of values of a named operand.
    pub(crate) fn complete(&mut self, state: &OpState, count: impl Fn(usize) -> usize) -> Result<(), String> {
        let def = self.def;
        let count = |side| if let Side::Operand(group) = side { count(group) } else { 1 };
        let sides = (0..def.operands.len()).map(Side::Operand).chain((0..def.results.len()).map(Side::Result));
        for (side, (part, types)) in sides.zip(def.operands.iter().chain(def.results).zip(&mut self.groups)) {
            if types.is_none() && (part.arity == Arity::One || matches!(side, Side::Operand(_))) {
                *types = part.constraint.only().map(|only| smallvec![only; count(side)]);
            }
        }
        loop {
            let mut progress = false;
            for rule in def.type_rules {
                if self.position(rule.target).is_none() || self.get(rule.target).is_some() {
                    continue;
                }
                let mut types: Types = match (rule.source, self.get(rule.source)) {
                    (Side::Property(slot), _) => {
                        state.properties[slot].and_then(|attr| attr.ty()).into_iter().collect()
                    }
                    (_, Some(types)) => types.into(),
                    (_, None) => continue,
                };
                for ty in &mut types {
                    *ty = rule.apply(def, *ty)?;
                }
                if !(def.is_variadic(rule.source) && def.is_variadic(rule.target)) {
                    let Some(&ty) = types.first() else { continue };
                    types = smallvec![ty; count(rule.target)];
                }
                self.set(rule.target, types);
                progress = true;
            }
            if !progress || self.groups.iter().all(Option::is_some) {
                return Ok(());
            }
        }
    }

    /// The types of all results. One whose number may vary and that was never given has none.
    pub(crate) fn results(&self) -> Option<Types> {
        let mut all = Types::new();
        for (part, types) in self.def.results.iter().zip(&self.groups[self.def.operands.len()..]) {
            match types {
                Some(types) => all.extend_from_slice(types),
                None if part.arity == Arity::One => return None,
                None => {}
            }
        }
        Some(all)
    }
}

impl TypeRule {
    #[inline]
    pub(crate) fn apply(&self, def: &OpDef, source: Type) -> Result<Type, String> {
        let unfit = || match def.part(self.source).filter(|part| !part.constraint.accepts(source)) {
            Some(part) => format!("needs '{}' to be {}, but it is {source}", part.name, part.constraint),
            None => format!("cannot have '{}' of type {source}", def.side_name(self.source)),
        };
        self.map.map_or(Ok(source), |map| map(source).ok_or_else(unfit))
    }
}
