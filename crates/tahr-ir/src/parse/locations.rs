//! Locations.

use super::{Parser, TokenKind};
use crate::{AttrKind, Diagnostic, Location, LocationKind, Op, Result};

impl Parser<'_> {
    /// Takes `loc(...)` if it is next. Here alone, an alias may be defined further down.
    pub(crate) fn trailing_location(&mut self) -> Result<Option<Location>> {
        if !self.eat("loc") {
            return Ok(None);
        }
        self.between("(", ")", |p| {
            if p.at_kind(TokenKind::Hash) && p.at_alias() && !p.attr_aliases.contains_key(p.token.text) {
                let (place, name) = (p.location(), p.advance().text);
                p.deferred_locations.insert(place, name);
                return Ok(Some(place));
            }
            p.location_body().map(Some)
        })
    }

    /// Replaces the stand-ins that [`trailing_location`](Self::trailing_location) gave.
    pub(super) fn resolve_deferred_locations(&mut self, root: Op) -> Result {
        if self.deferred_locations.is_empty() {
            return Ok(());
        }
        let resolve = |place: Location| {
            let Some(name) = self.deferred_locations.get(&place) else { return Ok(place) };
            match self.attr_aliases.get(name).map(|alias| alias.0.kind()) {
                Some(AttrKind::Location(location)) => Ok(*location),
                _ => Err(Diagnostic::error(place, format_args!("'{name}' is never defined as a location"))),
            }
        };
        for op in root.walk(&self.ir).collect::<Vec<_>>() {
            self.ir.set_location(op, resolve(op.location(&self.ir))?);
            let blocks = op.regions(&self.ir).iter().flat_map(|region| region.blocks(&self.ir));
            for argument in blocks.flat_map(|block| block.arguments(&self.ir)).copied().collect::<Vec<_>>() {
                self.ir.set_argument_location(argument, resolve(argument.location(&self.ir))?);
            }
        }
        Ok(())
    }

    pub(super) fn location_body(&mut self) -> Result<Location> {
        let kind = self.token.kind;
        self.nested(|p| match kind {
            TokenKind::String => p.file_or_name_location(),
            TokenKind::Hash => match (p.location(), p.attr()?.kind()) {
                (_, AttrKind::Location(location)) => Ok(*location),
                (place, _) => Err(Diagnostic::error(place, "this attribute is not a location")),
            },
            _ if p.eat("unknown") => Ok(Location::unknown()),
            _ if p.eat("callsite") => {
                let callee = p.between("(", "at", Self::location_body)?;
                let caller = p.location_body()?;
                p.expect(")").map(|()| Location::new(LocationKind::CallSite(callee, caller)))
            }
            _ if p.eat("fused") => {
                let metadata = p.at("<").then(|| p.between("<", ">", Self::attr)).transpose()?;
                Ok(Location::fused(p.list("[", "]", Self::location_body)?, metadata))
            }
            _ => Err(p.expected("a location")),
        })
    }

    fn file_or_name_location(&mut self) -> Result<Location> {
        let name = self.keyword_or_string()?;
        if !self.eat(":") {
            let child = if self.at("(") { self.between("(", ")", Self::location_body)? } else { Location::unknown() };
            return Ok(Location::new(LocationKind::Name(name, child)));
        }
        let line = self.integer()?;
        let column = if self.eat(":") { self.integer()? } else { 0 };
        if !self.eat("to") {
            return Ok(Location::file(name, line, column));
        }
        let end_line = if self.at(":") { line } else { self.integer()? };
        self.expect(":")?;
        Ok(Location::new(LocationKind::Range(name, end_line, self.integer()?)).at(line, column))
    }
}
