//! A declaration with its names resolved and its type rules spelled out.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Error, Ident, LitStr, Result};

use crate::syntax::{Arity, Constraint, Declaration, Keys, Part, Property};

/// A named part, by its position among those of its kind.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Operand(usize),
    Result(usize),
    Property(usize),
    Region(usize),
    Successor(usize),
}

impl Place {
    /// The place as a `Side`.
    pub fn side(self, ir: &TokenStream) -> TokenStream {
        match self {
            Self::Operand(group) => quote!(#ir::Side::Operand(#group)),
            Self::Result(group) => quote!(#ir::Side::Result(#group)),
            Self::Property(slot) => quote!(#ir::Side::Property(#slot)),
            Self::Region(_) | Self::Successor(_) => unreachable!("`Op::typed` refuses these"),
        }
    }
}

pub struct TypeRule {
    pub target: Place,
    pub source: Place,
    pub map: Option<syn::Path>,
    pub mirror: bool,
}

pub struct Op {
    pub attributes: Vec<Attribute>,
    pub view: Ident,
    pub name: LitStr,
    pub keys: Keys,
    pub rules: Vec<TypeRule>,
    pub has_segments: bool,
}

/// A part's name as the IR spells it.
pub fn spelling(name: &Ident) -> String {
    name.unraw().to_string()
}

impl Property {
    pub fn is_flag(&self) -> bool {
        self.optional && matches!(&self.ty, syn::Type::Tuple(tuple) if tuple.elems.is_empty())
    }

    pub fn is_required(&self) -> bool {
        !self.optional && self.default.is_none()
    }
}

impl Op {
    pub fn new(Declaration { attributes, view, name, keys }: Declaration) -> Result<Self> {
        let has_trait = |wanted: &str| keys.traits.iter().any(|name| name == wanted);
        let varying = keys.operands.iter().filter(|part| part.arity != Arity::One).count();
        let has_segments = varying > 1 && !has_trait("SameVariadicOperandSize");
        let (all_same, operands_same) = (has_trait("SameOperandsAndResultType"), has_trait("SameTypeOperands"));
        let mut op = Self { attributes, view, name, keys, rules: Vec::new(), has_segments };
        for (place, name) in op.places() {
            if op.find(&spelling(name)) != Some(place) {
                return Err(Error::new(name.span(), "the op has another part of this name"));
            }
        }
        let mut equal: Vec<Vec<Place>> = Vec::new();
        for names in &op.keys.same_type {
            equal.push(names.iter().map(|name| op.typed(name)).collect::<Result<_>>()?);
        }
        let shares = |place: &Place| {
            matches!(place, Place::Operand(_) if all_same || operands_same)
                || matches!(place, Place::Result(_) if all_same)
        };
        equal.push(op.places().map(|part| part.0).filter(shares).collect());
        for places in equal {
            let is_single = |place: &&Place| op.part(**place).is_none_or(|part| part.arity == Arity::One);
            let Some(&hub) = places.iter().find(is_single).or(places.first()) else { continue };
            places.into_iter().filter(|&place| place != hub).for_each(|place| op.add_rule(place, hub, None));
        }
        for rule in op.keys.rules.clone() {
            op.add_rule(op.typed(&rule.target)?, op.typed(&rule.source)?, rule.map);
        }
        Ok(op)
    }

    fn add_rule(&mut self, target: Place, source: Place, map: Option<syn::Path>) {
        let (target, source) =
            if matches!(target, Place::Property(_)) && map.is_none() { (source, target) } else { (target, source) };
        if map.is_none() && !matches!(source, Place::Property(_)) {
            self.rules.push(TypeRule { target: source, source: target, map: None, mirror: true });
        }
        self.rules.push(TypeRule { target, source, map, mirror: false });
    }

    pub fn table_name(&self) -> Ident {
        format_ident!("DEF_{}", self.view)
    }

    pub fn places(&self) -> impl Iterator<Item = (Place, &Ident)> {
        fn named(parts: &[Part], place: fn(usize) -> Place) -> impl Iterator<Item = (Place, &Ident)> {
            parts.iter().enumerate().map(move |(position, part)| (place(position), &part.name))
        }
        let keys = &self.keys;
        let properties =
            keys.properties.iter().enumerate().map(|(slot, property)| (Place::Property(slot), &property.name));
        let values = named(&keys.operands, Place::Operand).chain(named(&keys.results, Place::Result));
        values
            .chain(properties)
            .chain(named(&keys.regions, Place::Region))
            .chain(named(&keys.successors, Place::Successor))
    }

    pub fn find(&self, name: &str) -> Option<Place> {
        self.places().find(|part| spelling(part.1) == name).map(|part| part.0)
    }

    /// The operand, result or property called `name`.
    pub fn typed(&self, name: &Ident) -> Result<Place> {
        let place = self.find(&spelling(name)).filter(|place| !matches!(place, Place::Region(_) | Place::Successor(_)));
        place.ok_or_else(|| Error::new(name.span(), format!("`{}` has no such operand, result or property", self.view)))
    }

    pub fn part(&self, place: Place) -> Option<&Part> {
        match place {
            Place::Operand(group) => Some(&self.keys.operands[group]),
            Place::Result(group) => Some(&self.keys.results[group]),
            Place::Region(group) => Some(&self.keys.regions[group]),
            Place::Successor(group) => Some(&self.keys.successors[group]),
            Place::Property(_) => None,
        }
    }

    /// The operands and results whose types do not follow from those of the `given` parts.
    pub fn undetermined(&self, given: impl Fn(Place) -> bool) -> Vec<(Place, &Ident)> {
        let is_known = |place| match (place, self.part(place)) {
            (Place::Result(_), _) if self.keys.single.contains_key("infer") => true,
            (Place::Operand(_), Some(Part { constraint: Constraint::Exact(_), .. })) => true,
            (Place::Result(_), Some(Part { constraint: Constraint::Exact(_), arity: Arity::One, .. })) => true,
            (Place::Operand(_) | Place::Result(_), _) => given(place),
            _ => true,
        };
        let mut unknown: Vec<_> = self.places().filter(|part| !is_known(part.0)).collect();
        let is_variadic = |place| self.part(place).is_some_and(|part| part.arity == Arity::Variadic);
        let fixes_count = |rule: &TypeRule| match (rule.target, self.part(rule.target)) {
            (Place::Result(_), Some(part)) => {
                part.arity == Arity::One || (is_variadic(rule.target) && is_variadic(rule.source))
            }
            _ => true,
        };
        loop {
            let is_open = |place| unknown.iter().any(|part| part.0 == place);
            let next =
                self.rules.iter().find(|rule| is_open(rule.target) && !is_open(rule.source) && fixes_count(rule));
            let Some(rule) = next else { return unknown };
            unknown.retain(|part| part.0 != rule.target);
        }
    }
}
