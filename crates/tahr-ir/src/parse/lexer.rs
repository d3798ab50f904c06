//! Cutting text into tokens.

use std::fmt;

/// The class of a [`Token`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TokenKind {
    /// A bare word: `i32`, `arith.addi`, `to`.
    Word,
    /// `%name`.
    Value,
    /// `^name`.
    Block,
    /// `@name` or `@"name"`.
    Symbol,
    /// `#name`.
    Hash,
    /// `!name`.
    Bang,
    /// `12` or `0xC`, with no sign.
    Integer,
    /// `1.5e3`, with no sign.
    Float,
    /// `"text"`, with its quotes and escapes.
    String,
    /// A bracket, `->`, `...` or another sign.
    Punctuation,
    /// Text that is no token.
    Invalid,
    /// The end of the input.
    End,
}

/// A piece of the source.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// Its class.
    pub kind: TokenKind,
    /// Its text, as written.
    pub text: &'a str,
    pub(super) line: u32,
    pub(super) column: u32,
}

/// Describes the token for an error message.
impl fmt::Display for Token<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kind, self.text.chars().next()) {
            (_, None) => out.write_str("the end of the input"),
            (TokenKind::Invalid, Some('"' | '@')) if self.text.len() > 1 || self.text == "\"" => {
                out.write_str("a string that has an unknown escape or is not closed on its line")
            }
            (TokenKind::Invalid, Some(quote @ ('\u{2018}'..='\u{201f}'))) => {
                write!(out, "the curly quote {quote} (U+{:04X}); strings take the straight quote \"", quote as u32)
            }
            (TokenKind::Invalid, Some(other)) if !other.is_ascii_graphic() => {
                write!(out, "the character '{}' (U+{:04X})", other.escape_debug(), other as u32)
            }
            _ => write!(out, "'{}'", &self.text[..self.text.floor_char_boundary(60)]),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    pub(super) text: &'a str,
    pub(super) offset: usize,
    line: u32,
    line_start: usize,
}

fn continues_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, line: u32) -> Self {
        Self { text, offset: 0, line, line_start: 0 }
    }

    #[inline]
    pub(super) fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.offset + ahead).copied().unwrap_or(0)
    }

    #[inline]
    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        self.offset += self.text.as_bytes()[self.offset..].iter().take_while(|&&byte| test(byte)).count();
    }

    /// The line and column of the next byte.
    pub(super) fn position(&self) -> (u32, u32) {
        (self.line, (self.offset - self.line_start + 1) as u32)
    }

    /// Passes one byte, which may end a line.
    pub(super) fn step(&mut self) {
        self.offset += 1;
        if self.text.as_bytes()[self.offset - 1] == b'\n' {
            (self.line, self.line_start) = (self.line.saturating_add(1), self.offset);
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.byte(0) {
                b' ' | b'\t' | b'\r' => self.offset += 1,
                b'\n' => self.step(),
                b'/' if self.byte(1) == b'/' => self.skip_while(|byte| !matches!(byte, b'\n' | b'\r')),
                // No-break spaces and byte-order marks come along with pasted text.
                0x80.. => match self.text[self.offset..].chars().next() {
                    Some(blank) if blank.is_whitespace() || blank == '\u{feff}' => self.offset += blank.len_utf8(),
                    _ => return,
                },
                _ => return,
            }
        }
    }

    pub(super) fn next(&mut self) -> Token<'a> {
        self.skip_blanks();
        let (start, (line, column)) = (self.offset, self.position());
        let kind = if start == self.text.len() { TokenKind::End } else { self.scan() };
        Token { kind, text: &self.text[start..self.offset], line, column }
    }

    fn scan(&mut self) -> TokenKind {
        let first = self.byte(0);
        self.offset += 1;
        match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                self.skip_while(continues_word);
                TokenKind::Word
            }
            b'0'..=b'9' => self.number(first),
            b'%' => self.suffix(TokenKind::Value),
            b'^' => self.suffix(TokenKind::Block),
            b'!' => self.suffix(TokenKind::Bang),
            b'"' => self.string(TokenKind::String),
            b'@' if self.byte(0) == b'"' => {
                self.offset += 1;
                self.string(TokenKind::Symbol)
            }
            b'@' if self.byte(0).is_ascii_alphabetic() || self.byte(0) == b'_' => {
                self.skip_while(continues_word);
                TokenKind::Symbol
            }
            b'-' if self.byte(0) == b'>' => {
                self.offset += 1;
                TokenKind::Punctuation
            }
            b'#' | b'{' | b'.' if matches!(&[first, self.byte(0), self.byte(1)], b"#-}" | b"{-#" | b"...") => {
                self.offset += 2;
                TokenKind::Punctuation
            }
            b'#' => self.suffix(TokenKind::Hash),
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b',' | b':' | b'=' | b'+' | b'-' | b'*' | b'/'
            | b'?' | b'|' => TokenKind::Punctuation,
            _ => {
                self.offset = self.text.ceil_char_boundary(self.offset);
                TokenKind::Invalid
            }
        }
    }

    fn suffix(&mut self, kind: TokenKind) -> TokenKind {
        let start = self.offset;
        if self.byte(0).is_ascii_digit() {
            self.skip_while(|byte| byte.is_ascii_digit());
        } else {
            self.skip_while(|byte| continues_word(byte) || byte == b'-');
        }
        if self.offset == start { TokenKind::Invalid } else { kind }
    }

    fn number(&mut self, first: u8) -> TokenKind {
        if first == b'0' && self.byte(0) == b'x' && self.byte(1).is_ascii_hexdigit() {
            self.offset += 1;
            self.skip_while(|byte| byte.is_ascii_hexdigit());
            return TokenKind::Integer;
        }
        self.skip_while(|byte| byte.is_ascii_digit());
        if self.byte(0) != b'.' {
            return TokenKind::Integer;
        }
        self.offset += 1;
        self.skip_while(|byte| byte.is_ascii_digit());
        let marks = 1 + usize::from(matches!(self.byte(1), b'+' | b'-'));
        if matches!(self.byte(0), b'e' | b'E') && self.byte(marks).is_ascii_digit() {
            self.offset += marks;
            self.skip_while(|byte| byte.is_ascii_digit());
        }
        TokenKind::Float
    }

    /// Passes the rest of a string whose opening quote was read.
    pub(super) fn string(&mut self, kind: TokenKind) -> TokenKind {
        loop {
            self.skip_while(|byte| !matches!(byte, b'"' | b'\\' | b'\n'));
            match (self.byte(0), self.byte(1)) {
                (b'"', _) => {
                    self.offset += 1;
                    return kind;
                }
                (b'\\', b'"' | b'\\' | b'n' | b't') => self.offset += 2,
                (b'\\', digit) if digit.is_ascii_hexdigit() && self.byte(2).is_ascii_hexdigit() => self.offset += 3,
                _ => return TokenKind::Invalid,
            }
        }
    }
}

/// The value of two hexadecimal digits.
pub(super) fn hex_byte(digits: &[u8]) -> Option<u8> {
    let digit = |position: usize| char::from(*digits.get(position)?).to_digit(16);
    Some((digit(0)? * 16 + digit(1)?) as u8)
}

/// The bytes that a string token stands for.
pub(super) fn unescape(quoted: &str) -> Vec<u8> {
    let mut rest = &quoted.as_bytes()[1..quoted.len() - 1];
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some(&first) = rest.first() {
        let (byte, length) = match (first, rest.get(1)) {
            (b'\\', Some(b'n')) => (b'\n', 2),
            (b'\\', Some(b't')) => (b'\t', 2),
            (b'\\', Some(&next)) => hex_byte(&rest[1..]).map_or((next, 2), |byte| (byte, 3)),
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}
