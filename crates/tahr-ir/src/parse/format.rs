//! Reading an op by its assembly format.

use smallvec::{SmallVec, smallvec};

use super::{Operand, Parser, Token, TokenKind};
use crate::def::{GroupTypes, Types, even_range};
use crate::{Arity, Attr, Block, Diagnostic, Element, Field, OpState, Region, Result, Side, Traits, Type};

/// The parts of an op that have been read so far.
struct Form<'s> {
    state: &'s mut OpState,
    operands: SmallVec<[SmallVec<[Operand; 2]>; 4]>,
    types: GroupTypes,
    /// What `type(operands)` gave, which can only be split once all operands are read.
    operand_types: Option<Types>,
    result_types: Option<Types>,
    regions: Vec<Vec<Region>>,
    successors: Vec<Vec<Block>>,
}

/// Where a [`Directive`](crate::Directive) puts what it reads. A position counts in the list of `custom<...>(...)`.
/// Each method panics if the format has another kind of part at that position.
pub struct ParsedFields<'f, 's> {
    form: &'f mut Form<'s>,
    fields: &'static [Field],
}

impl ParsedFields<'_, '_> {
    /// The op so far, with the properties that were read before.
    pub fn state(&mut self) -> &mut OpState {
        self.form.state
    }

    /// Sets the values of a named operand.
    pub fn set_operands(&mut self, position: usize, operands: &[Operand]) {
        let Field::Operand(group) = self.fields[position] else { panic!("part {position} is no operand") };
        self.form.operands[group] = operands.into();
    }

    /// The values of a named operand that was read before and is passed as `ref($name)`.
    pub fn operands(&self, position: usize) -> &[Operand] {
        let Field::Operand(group) = self.fields[position] else { panic!("part {position} is no operand") };
        &self.form.operands[group]
    }

    /// Sets the types of a `type(...)`.
    pub fn set_types(&mut self, position: usize, types: &[Type]) {
        self.form.set_types(self.fields[position], types.into());
    }

    /// The types that were read before and are passed as `ref(type($name))`.
    pub fn types(&self, position: usize) -> &[Type] {
        let Field::Type(side) = self.fields[position] else { panic!("part {position} is no type") };
        self.form.types.get(side).unwrap_or_default()
    }

    /// Sets a property.
    pub fn set_property(&mut self, position: usize, value: impl crate::Property) {
        let Field::Property(slot) = self.fields[position] else { panic!("part {position} is no property") };
        self.form.state.properties[slot] = Some(value.into_attr());
    }

    /// Adds a region to a named one.
    pub fn add_region(&mut self, position: usize, region: Region) {
        let Field::Region(group) = self.fields[position] else { panic!("part {position} is no region") };
        self.form.regions[group].push(region);
    }

    /// Adds a block to a named successor.
    pub fn add_successor(&mut self, position: usize, block: Block) {
        let Field::Successor(group) = self.fields[position] else { panic!("part {position} is no successor") };
        self.form.successors[group].push(block);
    }
}

impl Form<'_> {
    fn set_types(&mut self, field: Field, types: Types) {
        match field {
            Field::Type(side) => self.types.set(side, types),
            Field::OperandTypes => self.operand_types = Some(types),
            Field::ResultTypes => self.result_types = Some(types),
            _ => panic!("{field:?} is no type"),
        }
    }

    fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(self.state.location, format_args!("'{}' op {message}", self.state.def.name))
    }
}

impl Parser<'_> {
    pub(super) fn formatted(&mut self, state: &mut OpState, elements: &'static [Element]) -> Result {
        let def = state.def;
        let mut form = Form {
            state,
            operands: def.operands.iter().map(|_| SmallVec::new()).collect(),
            types: GroupTypes::new(def),
            operand_types: None,
            result_types: None,
            regions: vec![Vec::new(); def.regions.len()],
            successors: vec![Vec::new(); def.successors.len()],
        };
        self.elements_of(&mut form, elements)?;
        self.finish_values(&mut form)?;
        self.finish_regions(&mut form);
        form.state.successors.extend(form.successors.into_iter().flatten());
        Ok(())
    }

    fn elements_of(&mut self, form: &mut Form, elements: &'static [Element]) -> Result {
        for element in elements {
            match *element {
                Element::Space(_) => {}
                Element::Literal(text) => self.expect(text)?,
                Element::Field(field) => self.field(form, field)?,
                Element::Flag(slot) => form.state.properties[slot] = Some(Attr::unit()),
                Element::Qualified(slot) => form.state.properties[slot] = Some(self.attr()?),
                Element::FunctionalType(inputs, results) => {
                    let signature = self.function_type()?;
                    form.set_types(inputs, signature.inputs[..].into());
                    form.set_types(results, signature.results[..].into());
                }
                Element::AttrDict { keyword: true, .. } => self.attr_dict_with_keyword(form.state)?,
                Element::AttrDict { keyword: false, .. } => self.attr_dict(form.state)?,
                Element::Optional { then, otherwise, .. } => {
                    if !self.optional_group(form, then)? {
                        self.elements_of(form, otherwise)?;
                    }
                }
                Element::AnyOrder(clauses) => self.clauses(form, clauses)?,
                Element::Custom(directive, fields) => (directive.parse)(self, &mut ParsedFields { form, fields })?,
            }
        }
        Ok(())
    }

    /// Reads a group if its first element is next, and says whether it was.
    fn optional_group(&mut self, form: &mut Form, elements: &'static [Element]) -> Result<bool> {
        let spaces = elements.iter().take_while(|element| matches!(element, Element::Space(_))).count();
        let (first, rest) = elements[spaces..].split_at(1);
        let start = self.offset();
        if let [Element::Literal(text)] = first {
            self.eat(text);
        } else {
            self.optional(|p| p.elements_of(form, first))?;
        }
        if self.offset() == start { Ok(false) } else { self.elements_of(form, rest).map(|()| true) }
    }

    fn clauses(&mut self, form: &mut Form, clauses: &'static [Element]) -> Result {
        let mut seen = vec![false; clauses.len()];
        'next: loop {
            let (location, token) = (self.location(), self.token);
            for (clause, seen) in clauses.iter().zip(&mut seen) {
                if matches!(*clause, Element::Optional { then, .. } if self.optional_group(form, then)?) {
                    if std::mem::replace(seen, true) {
                        return Err(Diagnostic::error(location, format_args!("{token} is given twice")));
                    }
                    continue 'next;
                }
            }
            return Ok(());
        }
    }

    /// Reads as many items as `arity` asks for or allows.
    fn items<T, const N: usize>(
        &mut self,
        arity: Arity,
        present: bool,
        item: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<SmallVec<[T; N]>> {
        if arity != Arity::One && !present {
            return Ok(SmallVec::new());
        }
        let mut items = smallvec![item(self)?];
        while arity == Arity::Variadic && self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Whether `%a, %b:2 =` is next. That starts another op, though it may stand where this one could have an operand.
    fn at_results(&self) -> bool {
        let mut lexer = self.lexer;
        let is_in_list = |token: &Token| {
            matches!(token.kind, TokenKind::Value | TokenKind::Integer) || matches!(token.text, "," | ":")
        };
        std::iter::repeat_with(|| lexer.next()).find(|token| !is_in_list(token)).is_some_and(|end| end.text == "=")
    }

    fn field(&mut self, form: &mut Form, field: Field) -> Result {
        let def = form.state.def;
        match field {
            Field::Operand(group) => {
                let arity = def.operands[group].arity;
                let present = self.at_operand() && !(arity == Arity::Optional && self.at_results());
                form.operands[group] = self.items(arity, present, Self::operand)?
            }
            Field::Property(slot) => form.state.properties[slot] = Some((def.properties[slot].kind.parse)(self)?),
            Field::Region(group) => {
                form.regions[group] =
                    self.items::<_, 1>(def.regions[group].arity, self.at("{"), |p| p.region(&[]))?.into_vec();
            }
            Field::Successor(group) => {
                let present = self.at_kind(TokenKind::Block);
                form.successors[group] =
                    self.items::<_, 1>(def.successors[group].arity, present, Self::successor)?.into_vec();
            }
            Field::Operands => {
                let all = self.operands()?;
                let single = def.operands.iter().filter(|part| part.arity == Arity::One).count();
                if all.len() < single || (single == def.operands.len() && all.len() > single) {
                    return Err(form.error(format_args!("needs {single} operands, but has {}", all.len())));
                }
                form.operands = (0..def.operands.len())
                    .map(|group| all[even_range(def.operands, all.len(), group)].into())
                    .collect();
            }
            Field::Type(_) | Field::OperandTypes | Field::ResultTypes => {
                let part = if let Field::Type(side) = field { def.part(side) } else { None };
                let arity = part.map_or(Arity::Variadic, |part| part.arity);
                let present = arity == Arity::One || self.at_type();
                form.set_types(field, self.items(arity, present, Self::ty)?);
            }
        }
        Ok(())
    }

    fn finish_values(&mut self, form: &mut Form) -> Result {
        let def = form.state.def;
        if let Some(all) = form.operand_types.take() {
            let count: usize = form.operands.iter().map(|group| group.len()).sum();
            if all.len() != count {
                return Err(form.error(format_args!("has {count} operands here, but types for {}", all.len())));
            }
            let mut rest = all.into_iter();
            for (group, operands) in form.operands.iter().enumerate() {
                form.types.set(Side::Operand(group), rest.by_ref().take(operands.len()).collect());
            }
        }
        if let (Some(all), [_]) = (&form.result_types, def.results) {
            form.types.set(Side::Result(0), all.clone());
        }
        form.types.complete(form.state, |group| form.operands[group].len()).map_err(|why| form.error(why))?;
        for (group, operands) in form.operands.iter().enumerate() {
            let types = form.types.get(Side::Operand(group));
            if types.is_none() && !operands.is_empty() {
                return Err(form.error(format_args!("leaves the type of '{}' unknown", def.operands[group].name)));
            }
            self.add_operands(form.state, operands, types.unwrap_or_default())?;
        }
        form.state.set_segments(form.operands.iter().map(|group| group.len()));
        form.state.result_types = match (form.result_types.take().or_else(|| form.types.results()), def.infer) {
            (Some(types), None) => types,
            (Some(types), Some(_)) if !types.is_empty() => types,
            (_, Some(infer)) => infer(form.state, &self.ir).map_err(|why| form.error(why))?.into(),
            (None, None) => return Err(form.error("leaves the type of its result unknown")),
        };
        Ok(())
    }

    fn finish_regions(&mut self, form: &mut Form) {
        let def = form.state.def;
        for (part, regions) in def.regions.iter().zip(&form.regions) {
            if regions.is_empty() && part.arity == Arity::One {
                form.state.regions.push(self.ir.create_region());
            }
            for &region in regions {
                match def.terminator {
                    Some(terminator) => self.ensure_terminator(region, terminator(), form.state.location),
                    None if def.traits.contains(Traits::SingleBlock) => _ = self.ensure_block(region),
                    None => {}
                }
                form.state.regions.push(region);
            }
        }
    }
}
