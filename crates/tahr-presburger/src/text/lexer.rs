//! Splits isl's notation into tokens.

use super::{KEYWORDS, ParseError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    /// Punctuation or a keyword, in its usual spelling.
    Fixed(&'static str),
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub offset: usize,
    /// For `(`: it encloses a condition, not an expression.
    pub opens_condition: bool,
}

pub(super) const COMPARISONS: [&str; 6] = ["<=", ">=", "!=", "<", ">", "="];

const SYNONYMS: [(&str, &str); 8] =
    [("&&", "and"), ("/\\", "and"), ("&", "and"), ("||", "or"), ("\\/", "or"), ("|", "or"), ("==", "="), ("%", "mod")];

const PUNCTUATION: [&str; 15] = ["->", "//", "{", "}", "[", "]", "(", ")", ",", ";", ":", "+", "-", "*", "/"];

pub(super) fn tokens(source: &str) -> Result<Vec<Token<'_>>, ParseError> {
    let (mut tokens, mut open): (Vec<Token>, Vec<usize>) = (Vec::new(), Vec::new());
    let mut rest = source;
    loop {
        rest = rest.trim_start();
        if rest.starts_with('#') {
            rest = rest.trim_start_matches(|c| c != '\n');
            continue;
        }
        let offset = source.len() - rest.len();
        let (kind, length) = next(rest).map_err(|c| ParseError::new(source, offset, format!("unexpected {c:?}")))?;
        let is_condition = match kind {
            Kind::Fixed("(") => {
                open.push(tokens.len());
                false
            }
            Kind::Fixed(")") => open.pop().is_some_and(|inner| tokens[inner].opens_condition),
            Kind::Fixed(word) => COMPARISONS.contains(&word) || ["true", "false"].contains(&word),
            _ => false,
        };
        if let Some(&innermost) = open.last().filter(|_| is_condition) {
            tokens[innermost].opens_condition = true;
        }
        tokens.push(Token { kind, text: &rest[..length], offset, opens_condition: false });
        rest = &rest[length..];
        if kind == Kind::End {
            return Ok(tokens);
        }
    }
}

/// The kind and length of the first token, or the character that starts none.
fn next(text: &str) -> Result<(Kind, usize), char> {
    let Some(first) = text.chars().next() else { return Ok((Kind::End, 0)) };
    if first.is_ascii_digit() {
        return Ok((Kind::Number, text.bytes().take_while(u8::is_ascii_digit).count()));
    }
    if first.is_ascii_alphabetic() || first == '_' {
        let after = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').trim_start_matches('\'');
        let word = &text[..text.len() - after.len()];
        let keyword = KEYWORDS.iter().find(|keyword| keyword.eq_ignore_ascii_case(word));
        return Ok((keyword.map_or(Kind::Name, |keyword| Kind::Fixed(keyword)), word.len()));
    }
    let plain = PUNCTUATION.into_iter().chain(COMPARISONS).map(|spelling| (spelling, spelling));
    let found =
        SYNONYMS.into_iter().chain(plain).chain([("!", "not")]).find(|(spelling, _)| text.starts_with(spelling));
    found.map(|(spelling, usual)| (Kind::Fixed(usual), spelling.len())).ok_or(first)
}
