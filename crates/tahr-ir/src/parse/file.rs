//! A whole file: aliases, top-level ops and resources, and going on after an error.

use std::sync::Arc;

use super::elements::hex_bytes;
use super::{Parser, TokenKind};
use crate::builtin::ModuleOp;
use crate::{Block, Context, Diagnostic, Diagnostics, Location, Module, Result, intern};

/// After this many errors, more would only be noise.
pub(super) const MAX_ERRORS: usize = 20;

/// How much text one alias may stand for. A few lines of aliases that double each other could else fill any memory.
const MAX_ALIAS_BYTES: usize = 1 << 28;

pub(crate) fn parse_module(context: &Context, text: &str, start: Location) -> Result<Module, Diagnostics> {
    if u32::try_from(text.len()).is_err() {
        return Err(Diagnostic::error(start, "the text is larger than 4 GiB, which is the limit").into());
    }
    let mut module = Module::new(start.at(0, 0));
    let body = module.body();
    let mut p = Parser::new(context, text, start);
    p.ir = std::mem::take(&mut module.ir);
    let result = p.in_scope(|p| p.top_level(body, &mut module));
    if let Err(error) = result {
        p.errors.push(error);
    } else if p.errors.is_empty() {
        p.errors = p.undefined_values();
        let unresolved = p.resolve_deferred_locations(module.root).err();
        p.errors.extend(unresolved);
    }
    Diagnostics(p.errors).into_result()?;
    (module.ir, module.warnings) = (p.ir, p.warnings);
    if let Some(only) =
        body.first(&module.ir).filter(|op| op.is::<ModuleOp>(&module.ir) && op.next(&module.ir).is_none())
    {
        module.ir.detach(only);
        module.root = only;
    }
    Ok(module)
}

impl Parser<'_> {
    fn top_level(&mut self, body: Block, module: &mut Module) -> Result {
        loop {
            match self.token.kind {
                TokenKind::End => return Ok(()),
                TokenKind::Hash | TokenKind::Bang => self.alias_definition()?,
                _ if self.at("{-#") => self.list("{-#", "#-}", |p| p.metadata(module)).map(drop)?,
                _ => self.op_or_recover(body)?,
            }
        }
    }

    /// Takes an op of a module. If it has an error and a body in braces, notes the error and goes on after the body.
    pub(super) fn op_or_recover(&mut self, block: Block) -> Result {
        let (mut lexer, mut token) = (self.lexer, self.token);
        let Err(error) = self.op(block) else { return Ok(()) };
        let (mut depth, mut has_body, mut line) = (0, false, token.line);
        while depth != 0 || token.line == line {
            match token.text {
                "{" => (depth, has_body) = (depth + 1, true),
                "}" => depth -= 1,
                _ => {}
            }
            if depth < 0 || token.kind == TokenKind::End || self.cannot_recover {
                has_body = false;
                break;
            }
            (line, token) = (token.line, lexer.next());
        }
        // Once one level gives up, all around it do, or deep modules would each be scanned to the end.
        self.cannot_recover = !has_body || lexer.offset < self.lexer.offset || self.errors.len() + 1 >= MAX_ERRORS;
        if self.cannot_recover {
            return Err(error);
        }
        (self.lexer, self.token) = (lexer, token);
        self.errors.push(error);
        Ok(())
    }

    fn alias_definition(&mut self) -> Result {
        let (name, location) = (self.token.text, self.location());
        if name.contains('.') {
            return Err(self.error("an alias cannot have a dot in its name; those belong to dialects"));
        }
        if self.attr_aliases.contains_key(name) || self.type_aliases.contains_key(name) {
            return Err(self.error(format_args!("the alias '{name}' is defined twice")));
        }
        self.advance();
        self.expect("=")?;
        let start = self.offset();
        self.expanded = 0;
        let size = |p: &Self| p.expanded.saturating_add(p.offset() - start);
        if name.starts_with('!') {
            let ty = self.ty()?;
            self.type_aliases.insert(name, (ty, size(self)));
        } else {
            // Locations print as aliases again, so they never grow.
            let (is_location, attr) = (self.at("loc"), self.attr()?);
            self.attr_aliases.insert(name, (attr, if is_location { 0 } else { size(self) }));
        }
        if self.expanded > MAX_ALIAS_BYTES {
            return Err(Diagnostic::error(
                location,
                format_args!("'{name}' stands for over 256 MiB of text, which is the limit"),
            ));
        }
        Ok(())
    }

    fn metadata(&mut self, module: &mut Module) -> Result {
        let (location, section) = (self.location(), self.keyword()?);
        let group = match section {
            "dialect_resources" => Self::dialect_resources,
            "external_resources" => Self::external_resources,
            _ => return Err(Diagnostic::error(location, "expected 'dialect_resources' or 'external_resources'")),
        };
        self.expect(":")?;
        self.list("{", "}", |p| group(p, module)).map(drop)
    }

    /// Takes `: {key: value, ...}`. `value` gives what the next token stands for, without taking it.
    fn resource_entries<T>(&mut self, value: fn(&Self) -> Result<T>) -> Result<Vec<(&'static str, T)>> {
        self.expect(":")?;
        self.list("{", "}", |p| {
            let key = if p.at_kind(TokenKind::String) { p.keyword_or_string()? } else { intern(p.keyword()?) };
            p.expect(":")?;
            let value = value(p)?;
            p.advance();
            Ok((key, value))
        })
    }

    fn dialect_resources(&mut self, module: &mut Module) -> Result {
        let (location, owner) = (self.location(), self.keyword()?);
        if owner != "builtin" {
            return Err(Diagnostic::error(location, format_args!("the dialect '{owner}' has no resources")));
        }
        module.resources.extend(self.resource_entries(|p| {
            let is_aligned =
                |blob: &Vec<u8>| blob.first_chunk().is_some_and(|&head| u32::from_le_bytes(head).count_ones() <= 1);
            let malformed = || p.error("expected a hexadecimal string that starts with an alignment of four bytes");
            hex_bytes(p.token.text).filter(is_aligned).map(Arc::from).ok_or_else(malformed)
        })?);
        Ok(())
    }

    fn external_resources(&mut self, module: &mut Module) -> Result {
        let owner = intern(self.keyword()?);
        let entries =
            self.resource_entries(|p| match p.at_kind(TokenKind::String) || p.at("true") || p.at("false") {
                true => Ok(p.token.text.to_string()),
                false => Err(p.error(format_args!("expected a string, 'true' or 'false', found {}", p.token))),
            })?;
        module.external_resources.push((owner, entries));
        Ok(())
    }
}
