//! The names of values: their uses, their definitions, and uses that come first.

use rustc_hash::FxHashMap;

use super::{Parser, TokenKind};
use crate::{Attr, Definition, Diagnostic, Location, OpState, Result, Type, Value, suggestion};

/// `%name` or `%name#2` as it was read. It becomes a [`Value`] once its type is known.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    name: u32,
    number: u32,
    line: u32,
    column: u32,
}

/// Two are equal if they name the same value, wherever they stand.
impl PartialEq for Operand {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.number) == (other.name, other.number)
    }
}

/// An argument of a region's first block that was declared before the region.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Argument {
    /// Its name.
    pub name: Operand,
    /// Its type.
    pub ty: Type,
    /// The dictionary after its type.
    pub attributes: Option<Attr>,
    /// The location after that.
    pub location: Option<Location>,
}

impl Argument {
    /// An argument with no attributes.
    pub fn new(name: Operand, ty: Type) -> Self {
        Self { name, ty, attributes: None, location: None }
    }
}

#[derive(Default)]
pub(super) struct ValueNames<'a> {
    ids: FxHashMap<&'a str, u32>,
    /// For each name that is in scope, its first value and how many it stands for.
    definitions: Vec<Option<(Value, u32)>>,
    /// The names in scope, in order of definition.
    scope: Vec<u32>,
    /// The stand-in and the first use of each value that is used but not defined yet.
    forward: FxHashMap<(u32, u32), (Value, Operand)>,
}

impl ValueNames<'_> {
    /// Only errors need this, so it may search.
    fn text(&self, name: Operand) -> &str {
        self.ids.iter().find(|entry| *entry.1 == name.name).map_or("", |entry| entry.0)
    }

    pub(super) fn scope_mark(&self) -> usize {
        self.scope.len()
    }

    pub(super) fn leave_scope(&mut self, mark: usize) {
        self.scope.drain(mark..).for_each(|name| self.definitions[name as usize] = None);
    }
}

impl Parser<'_> {
    /// Whether a value's name is next.
    #[inline]
    pub fn at_operand(&self) -> bool {
        self.at_kind(TokenKind::Value)
    }

    /// Takes `%name`, for a value that is being defined.
    pub fn value_name(&mut self) -> Result<Operand> {
        if !self.at_operand() {
            return Err(self.expected("a value such as '%name'"));
        }
        let (token, values) = (self.advance(), &mut self.values);
        let name = *values.ids.entry(token.text).or_insert_with(|| {
            values.definitions.push(None);
            values.definitions.len() as u32 - 1
        });
        if self.context.keep_names && self.source_names.len() == name as usize {
            self.source_names.push(&token.text[1..]);
        }
        Ok(Operand { name, number: 0, line: token.line, column: token.column })
    }

    /// Takes `%name` or `%name#2`.
    pub fn operand(&mut self) -> Result<Operand> {
        let mut operand = self.value_name()?;
        if self.at_kind(TokenKind::Hash) && self.token.text.as_bytes()[1].is_ascii_digit() {
            operand.number = self.token.text[1..].parse().map_err(|_| self.error("this result number is too large"))?;
            self.advance();
        }
        Ok(operand)
    }

    /// Takes any number of operands with commas between them.
    pub fn operands(&mut self) -> Result<Vec<Operand>> {
        if self.at_operand() { self.separated(Self::operand) } else { Ok(Vec::new()) }
    }

    /// Takes `%name`, with a location if one follows, as an argument whose type the syntax leaves out.
    pub fn untyped_argument(&mut self, ty: Type) -> Result<Argument> {
        Ok(Argument { name: self.value_name()?, ty, attributes: None, location: self.trailing_location()? })
    }

    /// Takes `%name: type`, with a dictionary if `attributes` allows one, and a location if one follows.
    pub fn argument(&mut self, attributes: bool) -> Result<Argument> {
        let (name, ty) = (self.value_name()?, self.colon_type()?);
        let attributes = (attributes && self.at("{")).then(|| self.attr()).transpose()?;
        Ok(Argument { name, ty, attributes, location: self.trailing_location()? })
    }

    /// Takes `(%a = %x, %b = %y)`. The arguments have the type `none` until the caller sets it.
    pub fn assignments(&mut self) -> Result<(Vec<Argument>, Vec<Operand>)> {
        let pairs = self.list("(", ")", |p| {
            let argument = p.untyped_argument(Type::none())?;
            p.expect("=")?;
            Ok((argument, p.operand()?))
        })?;
        Ok(pairs.into_iter().unzip())
    }

    /// Where an operand stands.
    pub fn location_of(&self, operand: Operand) -> Location {
        self.file.at(operand.line, operand.column)
    }

    /// The value that `operand` names, which must have the type `ty`.
    pub fn resolve(&mut self, operand: Operand, ty: Type) -> Result<Value> {
        let (value, earlier) = match self.values.definitions[operand.name as usize] {
            Some((first, _)) if operand.number == 0 => (first, None),
            Some((first, count)) => match first.definition(&self.ir) {
                Definition::Result(op, start) if operand.number < count => {
                    (op.results(&self.ir)[start + operand.number as usize], None)
                }
                _ => {
                    let message = format!("'{}' has no result #{}", self.values.text(operand), operand.number);
                    return Err(Diagnostic::error(self.location_of(operand), message));
                }
            },
            None => {
                let new = || (self.ir.placeholder(ty), operand);
                let (value, first_use) = *self.values.forward.entry((operand.name, operand.number)).or_insert_with(new);
                (value, Some(first_use))
            }
        };
        if value.ty(&self.ir) == ty {
            return Ok(value);
        }
        let message =
            format!("'{}' is used as {ty}, but its type is {}", self.values.text(operand), value.ty(&self.ir));
        let error = Diagnostic::error(self.location_of(operand), message);
        Err(match earlier {
            Some(first_use) => error.with_note(self.location_of(first_use), "it is first used here"),
            None => error.with_note(value.location(&self.ir), "it is defined here"),
        })
    }

    /// Adds operands to an op, each with its own type.
    pub fn add_operands(&mut self, state: &mut OpState, operands: &[Operand], types: &[Type]) -> Result {
        if operands.len() != types.len() {
            let location = operands.first().map_or(state.location, |&first| self.location_of(first));
            let message =
                format!("'{}' op has {} operands here, but types for {}", state.def.name, operands.len(), types.len());
            return Err(Diagnostic::error(location, message));
        }
        operands.iter().zip(types).try_for_each(|(&operand, &ty)| self.add_operands_of_type(state, &[operand], ty))
    }

    /// Adds operands to an op that all have one type.
    pub fn add_operands_of_type(&mut self, state: &mut OpState, operands: &[Operand], ty: Type) -> Result {
        operands.iter().try_for_each(|&operand| self.resolve(operand, ty).map(|value| state.operands.push(value)))
    }

    /// Lets `name` stand for `values` until the region ends.
    pub(super) fn define(&mut self, name: Operand, values: &[Value]) -> Result {
        let place = self.location_of(name);
        if let Some((earlier, _)) =
            self.values.definitions[name.name as usize].replace((values[0], values.len() as u32))
        {
            let error = Diagnostic::error(place, format_args!("'{}' is defined twice", self.values.text(name)));
            return Err(error.with_note(earlier.location(&self.ir), "it is first defined here"));
        }
        self.values.scope.push(name.name);
        if let Some(text) = self.source_names.get(name.name as usize).filter(|text| !text.starts_with(char::is_numeric))
        {
            self.ir.set_source_name(values[0], text);
        }
        for (number, &value) in (0..).zip(values).filter(|_| !self.values.forward.is_empty()).collect::<Vec<_>>() {
            let Some((stand_in, first_use)) = self.values.forward.remove(&(name.name, number)) else { continue };
            let (used, defined) = (stand_in.ty(&self.ir), value.ty(&self.ir));
            if used != defined {
                let message = format!("'{}' is defined as {defined}, but was used as {used}", self.values.text(name));
                return Err(Diagnostic::error(place, message).with_note(self.location_of(first_use), "it is used here"));
            }
            self.ir.replace_uses(stand_in, value);
        }
        Ok(())
    }

    /// An error for each of the first few values that were used and never defined.
    pub(super) fn undefined_values(&self) -> Vec<Diagnostic> {
        let mut uses: Vec<_> = self.values.forward.values().map(|entry| entry.1).collect();
        uses.sort_by_key(|operand| (operand.line, operand.column));
        let error = |&operand: &Operand| {
            let text = self.values.text(operand);
            let defined = self.values.ids.iter().filter(|entry| !self.values.forward.contains_key(&(*entry.1, 0)));
            let hint = suggestion(text, defined.map(|entry| *entry.0));
            Diagnostic::error(self.location_of(operand), format_args!("'{text}' is not defined here{hint}"))
        };
        uses.iter().take(super::file::MAX_ERRORS).map(error).collect()
    }
}
