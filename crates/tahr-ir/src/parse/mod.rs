//! The reader of MLIR's text. This file has the cursor and the small words; its neighbours have the grammar.

mod affine;
mod attrs;
mod dialect;
mod elements;
mod file;
mod format;
mod lexer;
mod locations;
mod ops;
mod regions;
mod types;
mod values;

use std::any::Any;
use std::fmt::Display;

use dashu_int::{IBig, UBig};
pub(crate) use file::parse_module;
pub use format::ParsedFields;
use lexer::Lexer;
pub use lexer::{Token, TokenKind};
use rustc_hash::FxHashMap;
pub use values::{Argument, Operand};

use crate::{Attr, Context, Diagnostic, Ir, Location, Result, Type, intern, with_stack};

/// How deep regions, types, attributes and affine expressions may nest, all counted together.
pub const MAX_NESTING: usize = 25_000;

/// A cursor in a source text, with the arena that the ops go into. Custom syntax is read through it.
pub struct Parser<'a> {
    context: &'a Context,
    lexer: Lexer<'a>,
    token: Token<'a>,
    /// The line and column just past the token before.
    previous_end: (u32, u32),
    file: Location,
    depth: usize,
    ir: Ir,
    values: values::ValueNames<'a>,
    /// The text of each value name, if names are kept.
    source_names: Vec<&'a str>,
    blocks: Vec<FxHashMap<&'a str, regions::BlockName>>,
    default_dialect: &'static str,
    type_aliases: FxHashMap<&'a str, (Type, usize)>,
    attr_aliases: FxHashMap<&'a str, (Attr, usize)>,
    /// How many bytes the aliases used so far stand for.
    expanded: usize,
    /// Uses of location aliases that are defined further down, by the place of the use.
    deferred_locations: FxHashMap<Location, &'a str>,
    distinct: FxHashMap<u64, Attr>,
    scratch: Vec<Box<dyn Any>>,
    cannot_recover: bool,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    /// A cursor at the start of `text`, for a language that has MLIR's tokens, types and attributes in it.
    pub fn new(context: &'a Context, text: &'a str, start: Location) -> Self {
        let line = start.position().map_or(1, |position| position.line);
        let mut lexer = Lexer::new(text, line);
        Self {
            context,
            token: lexer.next(),
            lexer,
            previous_end: (line, 1),
            file: start,
            depth: 0,
            ir: Ir::default(),
            values: Default::default(),
            source_names: Vec::new(),
            blocks: Vec::new(),
            default_dialect: "builtin",
            type_aliases: Default::default(),
            attr_aliases: Default::default(),
            expanded: 0,
            deferred_locations: Default::default(),
            distinct: Default::default(),
            scratch: Vec::new(),
            cannot_recover: false,
            errors: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The arena that is being filled.
    pub fn ir(&mut self) -> &mut Ir {
        &mut self.ir
    }

    /// A value of type `T` that lasts for the whole file, for a dialect to remember things in.
    pub fn scratch<T: Any + Default>(&mut self) -> &mut T {
        if !self.scratch.iter().any(|entry| entry.is::<T>()) {
            self.scratch.push(Box::new(T::default()));
        }
        self.scratch.iter_mut().find_map(|entry| entry.downcast_mut()).expect("it was just added")
    }

    /// The next token, which stays.
    #[inline]
    pub fn peek(&self) -> Token<'a> {
        self.token
    }

    /// The token after the next.
    pub fn peek_second(&self) -> Token<'a> {
        { self.lexer }.next()
    }

    /// Takes the next token.
    #[inline]
    pub fn advance(&mut self) -> Token<'a> {
        self.previous_end = self.lexer.position();
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    /// Where the next token starts in the text.
    fn offset(&self) -> usize {
        self.lexer.offset - self.token.text.len()
    }

    /// Takes only the first `length` bytes of the next token.
    fn advance_by(&mut self, length: usize) {
        self.lexer.offset = self.offset() + length;
        self.advance();
    }

    /// Whether the next token is the keyword or punctuation `text`.
    #[inline]
    pub fn at(&self, text: &str) -> bool {
        self.token.text == text
    }

    /// Whether the next token is of the given class.
    #[inline]
    pub fn at_kind(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    /// Takes the keyword or punctuation `text` if it is next.
    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    /// Takes the keyword or punctuation `text`.
    #[inline]
    pub fn expect(&mut self, text: &str) -> Result {
        if self.eat(text) { Ok(()) } else { Err(self.missing(text)) }
    }

    #[cold]
    fn missing(&self, text: &str) -> Diagnostic {
        if text.starts_with(char::is_alphabetic) {
            self.error(format_args!("expected '{text}', found {}", self.token))
        } else {
            self.expected(format_args!("'{text}'"))
        }
    }

    /// Where the next token is.
    pub fn location(&self) -> Location {
        self.file.at(self.token.line, self.token.column)
    }

    /// An error at the next token.
    pub fn error(&self, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.location(), message)
    }

    /// The error `expected <what>, found ...`. If a line ended where `what` should be, it points at that line's end.
    pub fn expected(&self, what: impl Display) -> Diagnostic {
        let (line, column) = self.previous_end;
        let line_ended = line != self.token.line && column > 1 && self.token.kind != TokenKind::Invalid;
        let location = if line_ended { self.file.at(line, column) } else { self.location() };
        Diagnostic::error(location, format_args!("expected {what}, found {}", self.token))
    }

    /// Runs a step that may recurse, on enough stack and within [`MAX_NESTING`].
    pub fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.error(format_args!("this is nested more than {MAX_NESTING} deep, which is the limit")));
        }
        self.depth += 1;
        let result = with_stack(|| step(self));
        self.depth -= 1;
        result
    }

    /// Runs `step`, and gives `None` if it failed before taking any token.
    pub fn optional<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let start = self.offset();
        match step(self) {
            Err(_) if self.offset() == start => Ok(None),
            result => result.map(Some),
        }
    }

    /// Reads `open`, then `inside`, then `close`.
    pub fn between<T>(&mut self, open: &str, close: &str, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(open)?;
        let value = inside(self)?;
        self.expect(close)?;
        Ok(value)
    }

    /// Reads one or more items with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads any number of items with commas between them, between `open` and `close`.
    pub fn list<T>(&mut self, open: &str, close: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.between(open, close, |p| if p.at(close) { Ok(Vec::new()) } else { p.separated(item) })
    }

    /// Takes a bare word.
    pub fn keyword(&mut self) -> Result<&'a str> {
        if !self.at_kind(TokenKind::Word) {
            return Err(self.error(format_args!("expected a keyword, found {}", self.token)));
        }
        Ok(self.advance().text)
    }

    /// Takes a string, and gives its bytes.
    pub fn string(&mut self) -> Result<Vec<u8>> {
        if self.at_kind(TokenKind::String) {
            Ok(lexer::unescape(self.advance().text))
        } else {
            Err(self.expected("a string"))
        }
    }

    fn quoted_name(&mut self, quoted: &str) -> Result<&'static str> {
        let name = String::from_utf8(lexer::unescape(quoted)).map_err(|_| self.error("a name must be valid UTF-8"))?;
        self.advance();
        Ok(intern(&name))
    }

    /// Takes a bare word or a string.
    pub fn keyword_or_string(&mut self) -> Result<&'static str> {
        match self.token.kind {
            TokenKind::Word => Ok(intern(self.advance().text)),
            TokenKind::String => self.quoted_name(self.token.text),
            _ => Err(self.expected("a name or a string")),
        }
    }

    /// Takes `@name`, and gives the name.
    pub fn symbol_name(&mut self) -> Result<&'static str> {
        match self.token.kind {
            TokenKind::Symbol if self.token.text.ends_with('"') => self.quoted_name(&self.token.text[1..]),
            TokenKind::Symbol => Ok(intern(&self.advance().text[1..])),
            _ => Err(self.error(format_args!("expected a symbol such as '@name', found {}", self.token))),
        }
    }

    /// Whether an integer, perhaps with a sign, is next.
    pub fn at_integer(&self) -> bool {
        self.at_kind(TokenKind::Integer) || (self.at("-") && self.peek_second().kind == TokenKind::Integer)
    }

    /// Takes an integer that fits `T`.
    pub fn integer<T: TryFrom<IBig>>(&mut self) -> Result<T> {
        if !self.at_integer() {
            return Err(self.error(format_args!("expected an integer, found {}", self.token)));
        }
        let (location, negative) = (self.location(), self.eat("-"));
        let value = integer_value(self.advance().text, negative);
        T::try_from(value).map_err(|_| Diagnostic::error(location, "this integer is out of range"))
    }
}

/// The value of an integer token.
fn integer_value(text: &str, negative: bool) -> IBig {
    let magnitude = match text.parse::<u64>() {
        Ok(small) => UBig::from(small),
        Err(_) => UBig::from_str_with_radix_prefix(text).expect("the lexer took only digits").0,
    };
    if negative { -IBig::from(magnitude) } else { magnitude.into() }
}
