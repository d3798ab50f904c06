//! Splits PTX text into tokens, and reads literals.

use std::fmt;

use crate::error::{Error, Position, Result, bail};
use crate::float::{Format, NEAREST};
use crate::types::{Kind, Type};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Token<'a> {
    /// A name with all its dotted suffixes, such as `ld.global.f32` or `%tid.x`.
    Word(&'a str),
    /// A word after a dot, without the dot.
    Directive(&'a str),
    Number(&'a str),
    Text,
    Sign(char),
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(text) | Self::Number(text) => write!(f, "'{text}'"),
            Self::Directive(text) => write!(f, "'.{text}'"),
            Self::Text => f.write_str("a string"),
            Self::Sign(sign) => write!(f, "{sign:?}"),
            Self::End => f.write_str("the end of the text"),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Literal {
    Integer(u64),
    Float(Format, u64),
}

impl Literal {
    fn parse(text: &str) -> Option<Self> {
        let integer = |digits: &str, radix| u64::from_str_radix(digits.trim_end_matches('U'), radix).ok();
        match text.split_at_checked(2) {
            Some(("0x" | "0X", digits)) => integer(digits, 16).map(Self::Integer),
            Some(("0b" | "0B", digits)) => integer(digits, 2).map(Self::Integer),
            Some(("0f" | "0F", digits)) if digits.len() == 8 => Some(Self::Float(Format::F32, integer(digits, 16)?)),
            Some(("0d" | "0D", digits)) if digits.len() == 16 => Some(Self::Float(Format::F64, integer(digits, 16)?)),
            _ if text.contains(['.', 'e', 'E']) => Some(Self::Float(Format::F64, text.parse::<f64>().ok()?.to_bits())),
            _ => integer(text, if text.starts_with('0') { 8 } else { 10 }).map(Self::Integer),
        }
    }

    /// The literal as a value of type `ty`.
    pub fn bits(self, ty: Type) -> Result<u64> {
        Ok(match (self, ty.kind) {
            (Self::Integer(value), Kind::Predicate) => (value != 0).into(),
            (Self::Integer(value), Kind::Bits | Kind::Signed | Kind::Unsigned) => value & ty.mask(),
            (Self::Float(format, bits), Kind::Bits) if format.bits() == ty.bits => bits,
            (Self::Float(from, bits), Kind::Float(to)) if from == to => bits,
            (Self::Float(from, bits), Kind::Float(to @ (Format::F32 | Format::F64))) => {
                to.round(from.value(bits), NEAREST)
            }
            _ => bail!("this literal cannot be of type .{}", ty.name()),
        })
    }
}

/// The text's tokens, and how many have been read.
pub(crate) struct Tokens<'a> {
    tokens: Vec<(Token<'a>, Position)>,
    next: usize,
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}

/// The length of the word that starts `bytes`. `::` is part of a word, and a single colon is not.
fn word_length(bytes: &[u8], dotted: bool) -> usize {
    let mut length = 1;
    loop {
        length += match bytes[length..] {
            [b':', b':', ..] => 2,
            [byte, ..] if is_name_byte(byte) || (dotted && byte == b'.') => 1,
            _ => return length,
        };
    }
}

fn number_length(bytes: &[u8]) -> usize {
    let length = word_length(bytes, true);
    let is_decimal = bytes[..length - 1].iter().all(|&byte| byte.is_ascii_digit() || byte == b'.');
    match bytes[length - 1..] {
        [b'e' | b'E', b'+' | b'-', ..] if is_decimal => length + word_length(&bytes[length..], false),
        _ => length,
    }
}

/// The token that starts `rest`, unless that is space or a comment, and its length.
fn scan(rest: &str) -> Result<(Option<Token<'_>>, usize)> {
    let bytes = rest.as_bytes();
    let (token, length) = match *bytes {
        [byte, ..] if byte.is_ascii_whitespace() => return Ok((None, 1)),
        [b'/', b'/', ..] => return Ok((None, rest.find('\n').unwrap_or(rest.len()))),
        [b'/', b'*', ..] => match rest[2..].find("*/") {
            Some(end) => return Ok((None, end + 4)),
            None => bail!("this comment has no end"),
        },
        [b'"', ..] => match rest[1..].find('"') {
            Some(end) => (Token::Text, end + 2),
            None => bail!("this string has no end"),
        },
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let length = number_length(bytes);
            (Token::Number(&rest[..length]), length)
        }
        [b'.', ..] => {
            let length = word_length(bytes, false);
            (Token::Directive(&rest[1..length]), length)
        }
        [byte, ..] if is_name_byte(byte) || byte == b'%' => {
            let length = word_length(bytes, true);
            (Token::Word(&rest[..length]), length)
        }
        [byte, ..] if byte.is_ascii_punctuation() => (Token::Sign(byte.into()), 1),
        _ => bail!("unexpected character {:?}", rest.chars().next().unwrap_or_default()),
    };
    Ok((Some(token), length))
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let (mut rest, mut tokens) = (text.trim_start_matches('\u{feff}'), Vec::new());
        let mut position = Position { line: 1, column: 1 };
        while !rest.is_empty() {
            let (token, length) = scan(rest).map_err(|error| error.at(position))?;
            tokens.extend(token.map(|token| (token, position)));
            for byte in rest[..length].bytes() {
                position = match byte {
                    b'\n' => Position { line: position.line.saturating_add(1), column: 1 },
                    _ => Position { column: position.column.saturating_add(1), ..position },
                };
            }
            rest = &rest[length..];
        }
        tokens.push((Token::End, position));
        Ok(Self { tokens, next: 0 })
    }

    pub fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    pub fn peek_second(&self) -> Token<'a> {
        self.tokens.get(self.next + 1).map_or(Token::End, |entry| entry.0)
    }

    pub fn position(&self) -> Position {
        self.tokens[self.next].1
    }

    pub fn advance(&mut self) {
        self.next = (self.next + 1).min(self.tokens.len() - 1);
    }

    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn eat_sign(&mut self, sign: char) -> bool {
        self.eat(Token::Sign(sign))
    }

    pub fn expected(&self, what: impl fmt::Display) -> Error {
        Error::invalid(format!("expected {what}, but found {}", self.peek())).at(self.position())
    }

    pub fn expect(&mut self, sign: char) -> Result<()> {
        if self.eat_sign(sign) { Ok(()) } else { Err(self.expected(Token::Sign(sign))) }
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let Token::Word(word) = self.peek() else { return Err(self.expected("a name")) };
        self.advance();
        Ok(word)
    }

    pub fn literal(&mut self) -> Result<Literal> {
        let negative = self.eat_sign('-');
        let literal = if let Token::Number(text) = self.peek() { Literal::parse(text) } else { None };
        let literal = literal.ok_or_else(|| self.expected("a number of at most 64 bits"))?;
        self.advance();
        Ok(match literal {
            Literal::Integer(value) if negative => Literal::Integer(value.wrapping_neg()),
            Literal::Float(format, bits) if negative => Literal::Float(format, bits ^ format.sign()),
            _ => literal,
        })
    }

    pub fn integer(&mut self) -> Result<u64> {
        self.literal()?.bits(Type::U64)
    }

    /// The sum of any `+ N` and `- N` that follow.
    pub fn offset(&mut self) -> Result<u64> {
        let mut sum = 0u64;
        while self.eat_sign('+') || self.peek() == Token::Sign('-') {
            sum = sum.wrapping_add(self.integer()?);
        }
        Ok(sum)
    }

    /// Items with commas between, up to and including `close`.
    pub fn list<T>(&mut self, close: char, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat_sign(close) {
            if !items.is_empty() && !self.eat_sign(',') {
                return Err(self.expected(format_args!("',' or '{close}'")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn skip_line(&mut self) {
        let line = self.position().line;
        while self.position().line == line && self.peek() != Token::End {
            self.advance();
        }
    }

    pub fn skip_past(&mut self, sign: char) -> Result<()> {
        while self.peek() != Token::Sign(sign) && self.peek() != Token::End {
            self.advance();
        }
        self.expect(sign)
    }
}
