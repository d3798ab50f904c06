//! Ops: their result names, the generic form, and finding the custom form.

use smallvec::SmallVec;

use super::{Operand, Parser, TokenKind};
use crate::{Block, Diagnostic, InsertPoint, Location, OpDef, OpState, Result, Severity, Syntax, Value, suggestion};

impl Parser<'_> {
    /// Takes an op, and puts it at the end of `block`.
    pub(super) fn op(&mut self, block: Block) -> Result {
        let (start, names) = (self.location(), self.result_names()?);
        let mut state = match self.token.kind {
            TokenKind::Word => self.custom_op()?,
            TokenKind::String => self.generic_op()?,
            _ => return Err(self.expected("an op")),
        };
        if let Some(location) = self.trailing_location()? {
            state.location = location;
        }
        let (named, results) = (names.iter().map(|name| name.1 as usize).sum::<usize>(), state.result_types.len());
        if named != 0 && named != results {
            let message =
                format!("'{}' op has {results} results here, but names are given for {named}", state.def.name);
            return Err(Diagnostic::error(start, message));
        }
        let op = self.ir.create(state);
        self.ir.insert(op, InsertPoint::End(block));
        let mut first = 0;
        for (name, count) in names {
            let values: SmallVec<[Value; 4]> = op.results(&self.ir)[first..][..count as usize].into();
            self.define(name, &values)?;
            first += values.len();
        }
        Ok(())
    }

    /// Takes `%a, %b:2 =` if it is next.
    fn result_names(&mut self) -> Result<SmallVec<[(Operand, u32); 2]>> {
        let mut names = SmallVec::new();
        while if names.is_empty() { self.at_operand() } else { self.eat(",") } {
            match (self.value_name()?, if self.eat(":") { self.integer()? } else { 1 }) {
                (_, 0) => return Err(self.error("a name must stand for at least one result")),
                name => names.push(name),
            }
        }
        if !names.is_empty() {
            self.expect("=")?;
        }
        Ok(names)
    }

    fn unknown_op(&self, location: Location, name: &str) -> Diagnostic {
        let dialect = name.split_once('.').map(|parts| parts.0);
        if let Some(unknown) = dialect.filter(|dialect| self.context.dialect(dialect).is_none()) {
            return self.unknown_dialect(location, unknown);
        }
        let names = || self.context.ops.keys().copied();
        let hint = match names().filter(|known| known.split_once('.').is_some_and(|parts| parts.1 == name)).min() {
            Some(qualified) => format!("; did you mean '{qualified}'?"),
            None => suggestion(
                name,
                names().chain(names().filter_map(|known| known.strip_prefix(self.default_dialect)?.strip_prefix('.'))),
            ),
        };
        Diagnostic::error(location, format_args!("the op '{name}' is not supported{hint}"))
    }

    fn with_default_dialect(&mut self, dialect: &'static str, body: impl FnOnce(&mut Self) -> Result) -> Result {
        let outer = std::mem::replace(&mut self.default_dialect, dialect);
        let result = body(self);
        self.default_dialect = outer;
        result
    }

    fn custom_op(&mut self) -> Result<OpState> {
        let (location, name) = (self.location(), self.token.text);
        let prefixed = |dialect| self.context.op(&format!("{dialect}.{name}"));
        let def = self.context.op(name).or_else(|| prefixed(self.default_dialect)).or_else(|| prefixed("builtin"));
        let def = def.ok_or_else(|| self.unknown_op(location, name))?;
        self.advance();
        let mut state = OpState::new(def, location);
        self.with_default_dialect(def.default_dialect, |p| match def.syntax {
            Syntax::Format(elements) => p.formatted(&mut state, elements),
            Syntax::Hooks(parse, _) => parse(p, &mut state),
            Syntax::Generic => {
                Err(Diagnostic::error(location, format_args!("'{}' op has only the generic form", def.name)))
            }
        })?;
        Ok(state)
    }

    fn generic_op(&mut self) -> Result<OpState> {
        let (location, name) = (self.location(), self.keyword_or_string()?);
        let is_open = |name: &str| name.split_once('.').is_none_or(|parts| self.context.dialect(parts.0).is_none());
        let def = match self.context.op(name) {
            Some(def) => def,
            None if name.is_empty() || name.contains('\0') => {
                return Err(Diagnostic::error(location, "an op's name cannot be empty or hold a zero byte"));
            }
            None if self.context.allow_unregistered && is_open(name) => OpDef::unregistered(name),
            None => return Err(self.unknown_op(location, name)),
        };
        let mut state = OpState::new(def, location);
        let operands = self.list("(", ")", Self::operand)?;
        if self.at("[") {
            state.successors = self.between("[", "]", |p| p.separated(Self::successor))?.into();
        }
        if self.at("<") {
            self.between("<", ">", |p| p.properties(&mut state))?;
        }
        if self.at("(") {
            let dialect = if def.default_dialect.is_empty() { self.default_dialect } else { def.default_dialect };
            self.with_default_dialect(dialect, |p| {
                state.regions = p.between("(", ")", |p| p.separated(|p| p.region(&[])))?.into();
                Ok(())
            })?;
        }
        self.attr_dict(&mut state)?;
        self.expect(":")?;
        let (location, signature) = (self.location(), self.function_type()?);
        if operands.len() != signature.inputs.len() {
            let (name, given, typed) = (def.name, operands.len(), signature.inputs.len());
            let message = format!("'{name}' op has {given} operands here, but types for {typed}");
            return Err(Diagnostic::error(location, message));
        }
        self.add_operands(&mut state, &operands, &signature.inputs)?;
        state.result_types.extend_from_slice(&signature.results);
        Ok(state)
    }

    fn properties(&mut self, state: &mut OpState) -> Result {
        let (location, all) = (self.location(), self.attr()?);
        if !state.def.is_registered() {
            state.properties[0] = Some(all);
            return Ok(());
        }
        for &(name, value) in
            all.as_dictionary().ok_or_else(|| Diagnostic::error(location, "expected a dictionary of properties"))?
        {
            match state.def.property_slot(name).or(state.def.segments.filter(|_| name == "operand_segment_sizes")) {
                Some(slot) => state.properties[slot] = Some(value),
                None => {
                    let hint = suggestion(name, state.def.properties.iter().map(|property| property.name));
                    let message = format!("'{}' op has no property '{name}', so it is dropped{hint}", state.def.name);
                    self.warnings.push(Diagnostic::new(Severity::Warning, location, message));
                }
            }
        }
        Ok(())
    }
}
