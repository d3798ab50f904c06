//! Reads POSIX extended regular expressions into a flat list of atoms.
//!
//! The `regex` crate's dialect differs in escapes, brackets and what it refuses, so nothing is passed through as typed.

use std::fmt::Write;

const MAX_REPEAT: u32 = 255;
const MAX_NESTING: usize = 60;
const CLASSES: [&str; 12] =
    ["alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "xdigit"];

/// One element of a concatenation.
pub(super) enum Atom {
    Byte(u8),
    /// Anything else, in the `regex` crate's syntax.
    Regex(String),
}

/// A parsed expression.
pub(super) struct Expression {
    pub atoms: Vec<Atom>,
    /// How many parenthesised groups it has.
    pub groups: usize,
}

pub(super) fn parse(text: &[u8]) -> Result<Expression, String> {
    let mut parser = Parser { rest: text, groups: 0 };
    let atoms = parser.alternatives(0)?;
    Ok(Expression { atoms, groups: parser.groups })
}

fn render(atoms: &[Atom]) -> String {
    let rendered = atoms.iter().map(|atom| match atom {
        Atom::Byte(byte) => format!("\\x{byte:02x}"),
        Atom::Regex(regex) => regex.clone(),
    });
    rendered.collect()
}

struct Parser<'a> {
    rest: &'a [u8],
    groups: usize,
}

impl Parser<'_> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn at_repetition(&self) -> bool {
        matches!(self.rest, [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..])
    }

    fn alternatives(&mut self, depth: usize) -> Result<Vec<Atom>, String> {
        if depth > MAX_NESTING {
            return Err(format!("groups nest more than {MAX_NESTING} deep"));
        }
        let mut branches = Vec::new();
        loop {
            let mut atoms = Vec::new();
            while self.rest.first().is_some_and(|&byte| byte != b'|' && (depth == 0 || byte != b')')) {
                atoms.extend(self.repeated(depth)?);
            }
            if atoms.is_empty() {
                return Err("an expression or alternative is empty".into());
            }
            let more = self.eat("|");
            if !more && branches.is_empty() {
                return Ok(atoms);
            }
            branches.push(render(&atoms));
            if !more {
                return Ok(vec![Atom::Regex(format!("(?:{})", branches.join("|")))]);
            }
        }
    }

    fn repeated(&mut self, depth: usize) -> Result<Vec<Atom>, String> {
        let is_caret = self.rest.starts_with(b"^");
        if self.at_repetition() {
            return Err("a repetition has nothing to repeat".into());
        }
        let atoms = self.atom(depth)?;
        if !self.at_repetition() {
            return Ok(atoms);
        }
        if is_caret {
            return Err("`^` cannot be repeated".into());
        }
        let repetition = match self.next() {
            Some(b'{') => self.bounds()?,
            operator => operator.map(char::from).into_iter().collect(),
        };
        Ok(vec![Atom::Regex(format!("(?:{}){repetition}", render(&atoms)))])
    }

    fn bounds(&mut self) -> Result<String, String> {
        let end = self.rest.iter().position(|&byte| byte == b'}');
        let end = end.ok_or("`{` is not closed; before `}}`, put a counted repetition in parentheses")?;
        let text = String::from_utf8_lossy(&self.rest[..end]);
        self.rest = &self.rest[end + 1..];
        let count = |text: &str| text.parse::<u32>().ok().filter(|&n| n <= MAX_REPEAT && !text.starts_with('+'));
        let bounds = match text.split_once(',') {
            None => count(&text).map(|n| format!("{{{n}}}")),
            Some((low, "")) => count(low).map(|n| format!("{{{n},}}")),
            Some((low, high)) => {
                count(low).zip(count(high)).filter(|(l, h)| l <= h).map(|(l, h)| format!("{{{l},{h}}}"))
            }
        };
        bounds.ok_or_else(|| format!("`{{{text}}}` is not a rising range of counts up to {MAX_REPEAT}"))
    }

    fn atom(&mut self, depth: usize) -> Result<Vec<Atom>, String> {
        let regex = |text: &str| Atom::Regex(text.into());
        let atom = match self.next().ok_or("the expression ends early")? {
            b'(' => {
                self.groups += 1;
                let atoms =
                    if self.rest.starts_with(b")") { vec![regex("(?:)")] } else { self.alternatives(depth + 1)? };
                return if self.eat(")") { Ok(atoms) } else { Err("`(` is not closed".into()) };
            }
            b')' => return Err("`)` closes nothing".into()),
            b'^' => regex("(?m:^)"),
            b'$' => regex("(?m:$)"),
            b'.' => regex("."),
            b'[' if self.eat("[:<:]]") => regex(r"\b{start}"),
            b'[' if self.eat("[:>:]]") => regex(r"\b{end}"),
            b'[' => Atom::Regex(self.bracket()?),
            b'\\' => match self.next().ok_or("`\\` ends the expression")? {
                b'1'..=b'9' => return Err("numbered back-references are not supported; use a variable".into()),
                byte => Atom::Byte(byte),
            },
            byte => Atom::Byte(byte),
        };
        Ok(vec![atom])
    }

    fn bracket(&mut self) -> Result<String, String> {
        let mut class = String::from(if self.eat("^") { "[^\\n" } else { "[" });
        if self.eat("]") {
            class += "\\]";
        } else if self.eat("-") {
            class += "\\-";
        }
        loop {
            if self.eat("]") {
                return Ok(class + "]");
            } else if self.eat("-]") {
                return Ok(class + "\\-]");
            } else if self.eat("[:") {
                let name =
                    CLASSES.iter().find(|name| self.eat(&format!("{name}:]"))).ok_or("unknown character class")?;
                let _ = write!(class, "[:{name}:]");
            } else if self.rest.starts_with(b"-") {
                return Err("in brackets, a plain `-` must come first or last".into());
            } else {
                let low = self.bracket_byte()?;
                let is_range = !self.rest.starts_with(b"-]") && self.eat("-");
                let high = if is_range { self.bracket_byte()? } else { low };
                if low > high {
                    return Err("a range of characters runs backwards".into());
                }
                let _ = write!(class, "\\x{low:02x}-\\x{high:02x}");
            }
        }
    }

    fn bracket_byte(&mut self) -> Result<u8, String> {
        match self.rest {
            [b'[', b'.', byte, b'.', b']', rest @ ..] | [b'[', b'=', byte, b'=', b']', rest @ ..] => {
                self.rest = rest;
                Ok(*byte)
            }
            [b'[', b'.' | b'=', ..] => Err("a collating element must be one character".into()),
            _ => self.next().ok_or_else(|| "`[` is not closed".into()),
        }
    }
}
