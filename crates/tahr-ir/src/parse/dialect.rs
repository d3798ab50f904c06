//! What starts with `!` or `#`: aliases, and the types and attributes of dialects.

use rustc_hash::FxHashMap;

use super::{Parser, TokenKind};
use crate::{Attr, AttrKind, Custom, CustomDef, Diagnostic, Location, Result, Type, TypeKind, intern, suggestion};

enum Extended<H> {
    Known(H),
    /// The dialect's name, and the text after it.
    Opaque(&'static str, &'static str),
}

impl<'a> Parser<'a> {
    /// Whether the next token is an alias: it has no dot, and no `<` touches it.
    pub(super) fn at_alias(&self) -> bool {
        !self.token.text.contains('.') && self.lexer.byte(0) != b'<'
    }

    fn alias<H: Copy>(&mut self, table: impl Fn(&Self) -> &FxHashMap<&'a str, (H, usize)>) -> Result<H> {
        let name = self.token.text;
        let Some(&(value, size)) = table(self).get(name) else {
            let hint = suggestion(name, table(self).keys().copied());
            return Err(self.error(format_args!("the alias '{name}' is not defined above{hint}")));
        };
        self.expanded = self.expanded.saturating_add(size);
        self.advance();
        Ok(value)
    }

    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        if self.at_alias() {
            return self.alias(|p| &p.type_aliases);
        }
        Ok(match self.extended(&self.context.types, "type")? {
            Extended::Known(ty) => ty,
            Extended::Opaque(dialect, text) => Type::new(TypeKind::Opaque(dialect, text)),
        })
    }

    pub(super) fn dialect_attr(&mut self) -> Result<Attr> {
        if self.at_alias() {
            return self.alias(|p| &p.attr_aliases);
        }
        Ok(match self.extended(&self.context.attributes, "attribute")? {
            Extended::Known(attr) => attr,
            Extended::Opaque(dialect, text) => Attr::new(AttrKind::Opaque(dialect, text, self.optional_attr_type()?)),
        })
    }

    /// Takes the dialect's attribute `T`, with or without its `#dialect.name`.
    pub fn stripped_attr<T: Custom>(&mut self) -> Result<Attr> {
        if self.at_kind(TokenKind::Hash) { self.attr() } else { T::parse(self).map(Attr::custom) }
    }

    fn extended<H>(
        &mut self,
        defs: &FxHashMap<&'static str, &'static CustomDef<H>>,
        noun: &str,
    ) -> Result<Extended<H>> {
        let (location, name) = (self.location(), &self.token.text[1..]);
        let dialect = name.split('.').next().unwrap_or(name);
        if self.context.dialect(dialect).is_none() {
            return self.opaque(name, dialect);
        }
        let read = |p: &mut Self, name: &str| match defs.get(name) {
            Some(def) => (def.parse)(p).map(Extended::Known),
            None => {
                let hint = suggestion(name, defs.keys().copied());
                Err(Diagnostic::error(location, format_args!("the {noun} '{name}' is not supported{hint}")))
            }
        };
        self.advance();
        if name != dialect {
            return read(self, name);
        }
        self.between("<", ">", |p| {
            let name = format!("{dialect}.{}", p.keyword()?);
            read(p, &name)
        })
    }

    pub(super) fn unknown_dialect(&self, location: Location, dialect: &str) -> Diagnostic {
        let mut hint = suggestion(dialect, self.context.dialects().map(|known| known.name()));
        if hint.is_empty() {
            hint = "; --allow-unregistered-dialect keeps its types, attributes and generic ops as they are".into();
        }
        Diagnostic::error(location, format_args!("the dialect '{dialect}' is not supported{hint}"))
    }

    fn opaque<H>(&mut self, name: &str, dialect: &str) -> Result<Extended<H>> {
        if !self.context.allow_unregistered {
            return Err(self.unknown_dialect(self.location(), dialect));
        }
        if !dialect.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') || dialect.contains('-') {
            return Err(self.error(format_args!("'{dialect}' cannot be the name of a dialect")));
        }
        let start = self.offset() + 1 + dialect.len() + 1;
        if self.lexer.byte(0) == b'<' {
            self.skip_balanced()?;
        }
        let text = &self.lexer.text[start..self.lexer.offset - usize::from(name == dialect)];
        self.advance();
        Ok(Extended::Opaque(intern(dialect), intern(text)))
    }

    /// Moves the lexer from an opening bracket to just past its partner, without making tokens of what is between.
    fn skip_balanced(&mut self) -> Result {
        let (mut lexer, mut open) = (self.lexer, Vec::new());
        loop {
            if lexer.offset == lexer.text.len() {
                return Err(self.error("the '<' after this name is never closed"));
            }
            let (byte, (line, column)) = (lexer.byte(0), lexer.position());
            let fail = |message| Err(Diagnostic::error(self.file.at(line, column), message));
            lexer.step();
            match byte {
                b'<' | b'[' | b'{' => open.push(byte + 2),
                b'(' => open.push(b')'),
                b'-' if lexer.byte(0) == b'>' => lexer.step(),
                b'"' if lexer.string(TokenKind::String) == TokenKind::Invalid => {
                    return fail("this string is malformed");
                }
                b'>' | b']' | b'}' | b')' if open.pop() != Some(byte) => return fail("this bracket has no partner"),
                _ => {}
            }
            if open.is_empty() {
                self.lexer = lexer;
                return Ok(());
            }
        }
    }
}
