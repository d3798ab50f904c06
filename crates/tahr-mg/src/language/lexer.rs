//! Splitting a program into tokens.

use tahr_ir::{Diagnostic, Location, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Name,
    Number(f64),
    Symbol(char),
    /// The end of a line or of the text, with the comment before it.
    LineEnd,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub location: Location,
}

pub(super) struct Lexer<'a> {
    rest: &'a str,
    file: Location,
    line: u32,
    /// How long `rest` was at the start of the line.
    line_start: usize,
}

fn is_blank(c: char) -> bool {
    (c.is_whitespace() && !is_line_end(c)) || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn continues_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// What word processors and textbooks write for a minus.
const MINUS: char = '\u{2212}';

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, start: Location) -> Self {
        let line = start.position().map_or(1, |position| position.line);
        Self { rest: text, file: start, line, line_start: text.len() }
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    fn location(&self) -> Location {
        self.file.at(self.line, u32::try_from(self.line_start - self.rest.len() + 1).unwrap_or(u32::MAX))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()))
    }

    /// Drops what is left of the line. Tokens never go past a line's end without this.
    pub fn next_line(&mut self) {
        self.take_while(|c| !is_line_end(c));
        let length = if self.rest.starts_with("\r\n") { 2 } else { self.rest.chars().next().map_or(0, char::len_utf8) };
        // Only these count as lines, since a diagnostic finds its source line by them.
        if self.take(length).ends_with('\n') {
            (self.line, self.line_start) = (self.line.saturating_add(1), self.rest.len());
        }
    }

    pub fn token(&mut self) -> Result<Token<'a>> {
        self.take_while(is_blank);
        let location = self.location();
        let (kind, text) = match self.rest.chars().next().filter(|&c| c != '#' && !is_line_end(c)) {
            None => (Kind::LineEnd, ""),
            Some(c @ ('+' | '-' | '*' | '/' | '@' | '(' | ')' | '[' | ']' | ',' | ':' | '=')) => {
                (Kind::Symbol(c), self.take(1))
            }
            Some(MINUS) => (Kind::Symbol('-'), self.take(MINUS.len_utf8())),
            Some(_) if self.rest.strip_prefix('.').unwrap_or(self.rest).starts_with(|c: char| c.is_ascii_digit()) => {
                self.number(location)?
            }
            Some(c) if c.is_alphabetic() || c == '_' => (Kind::Name, self.take_while(continues_name)),
            Some(c) => return Err(Diagnostic::error(location, stray(c))),
        };
        Ok(Token { kind, text, location })
    }

    /// Takes all that could belong to a number, so that `2x` and `1.2.3` are refused whole.
    fn number(&mut self, location: Location) -> Result<(Kind, &'a str)> {
        let mut previous = ' ';
        let end = self.rest.find(|c| {
            let is_exponent_sign =
                matches!(std::mem::replace(&mut previous, c), 'e' | 'E') && matches!(c, '+' | '-' | MINUS);
            !(continues_name(c) || c == '.' || is_exponent_sign)
        });
        let text = self.take(end.unwrap_or(self.rest.len()));
        match text.parse().or_else(|_| text.replace(MINUS, "-").parse()) {
            Ok(value) => Ok((Kind::Number(value), text)),
            Err(_) => Err(Diagnostic::error(location, format_args!("'{text}' is not a number"))),
        }
    }

    /// Reads the `2x?x3` of a type, in which `x` starts no name. Each size comes as it was written.
    pub fn sizes(&mut self) -> Vec<(&'a str, Location)> {
        let mut sizes = Vec::new();
        loop {
            self.take_while(is_blank);
            let location = self.location();
            let size = if self.rest.starts_with('?') { self.take(1) } else { self.take_while(|c| c.is_ascii_digit()) };
            sizes.push((size, location));
            self.take_while(is_blank);
            match self.rest.strip_prefix(['x', 'X', '×']) {
                Some(rest) => self.rest = rest,
                None => return sizes,
            }
        }
    }
}

/// Names a character that the language has no use for, which may be invisible or look like another.
fn stray(c: char) -> String {
    let code = u32::from(c);
    match c {
        '‘' | '’' | '“' | '”' => {
            format!("a curly quote (U+{code:04X}) cannot be used: the language has no strings")
        }
        '\'' | '"' => "a quote cannot be used: the language has no strings, and 'transpose(a)' transposes".into(),
        '\u{2010}'..='\u{2015}' => format!("'{c}' is a dash (U+{code:04X}); write '-'"),
        '×' | '·' | '∗' | '⋅' => format!("'{c}' (U+{code:04X}) is no operator; write '*' or '@'"),
        '÷' => format!("'{c}' (U+{code:04X}) is no operator; write '/'"),
        '\u{1b}' => "unexpected escape character (U+001B): the text has a terminal's colour codes in it".into(),
        ';' => "unexpected ';': each statement has a line of its own, and rows are written [[1, 2], [3, 4]]".into(),
        '\\' => "unexpected '\\', or a byte that is not UTF-8; a statement cannot go on in the next line".into(),
        _ if c.is_ascii_graphic() => format!("unexpected '{c}'"),
        _ => format!("unexpected '{}' (U+{code:04X})", c.escape_debug()),
    }
}
