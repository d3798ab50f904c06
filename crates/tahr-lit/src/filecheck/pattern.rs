//! The text after a directive's colon: how it is parsed, and how it is matched.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use super::numeric::{self, Block, Expression, Format};
use super::posix::{self, Atom};
use super::search::{Searcher, Step};
use super::variables::{Declarations, Values, split_name};

/// LLVM's engine can refer back to its first nine groups only, and a test must pass there too.
const MAX_REFERENCED_GROUP: usize = 9;

enum Piece {
    Fixed(Step<'static>),
    String(String),
    /// An expression, its format and its spelling.
    Number(Expression, Format, String),
}

struct Capture {
    name: String,
    /// `None` for a string variable.
    format: Option<Format>,
    /// Its number among all groups, counting those inside regular expressions.
    group: usize,
}

#[derive(Default)]
pub(super) struct Pattern {
    pieces: Vec<Piece>,
    captures: Vec<Capture>,
}

impl Pattern {
    /// Whether it defines a string variable or substitutes anything, which a label must not.
    pub fn has_variables(&self) -> bool {
        self.pieces.iter().any(|piece| !matches!(piece, Piece::Fixed(_)))
            || self.captures.iter().any(|capture| capture.format.is_none())
    }

    /// Finds the first match inside `within` and gives its variables their values.
    pub fn find(
        &self,
        input: &[u8],
        within: Range<usize>,
        searcher: &mut Searcher,
        values: &mut Values,
    ) -> Result<Option<Range<usize>>, String> {
        let text = &input[within.clone()];
        let steps = self.pieces.iter().map(|piece| substitute(piece, values)).collect::<Result<Vec<_>, _>>()?;
        // As in LLVM, a pattern that is nothing but empty variables matches nowhere.
        if steps.iter().all(|step| matches!(step, Step::Text(text) if text.is_empty())) {
            return Ok(None);
        }
        let Some(found) = searcher.find(&steps, text)? else { return Ok(None) };
        for (capture, range) in self.captures.iter().zip(found.captures) {
            match capture.format {
                Some(format) => drop(values.numbers.insert(capture.name.clone(), format.read(&text[range]))),
                None => drop(values.strings.insert(capture.name.clone(), text[range].to_vec())),
            }
        }
        Ok(Some(within.start + found.range.start..within.start + found.range.end))
    }

    /// The values that it substitutes, for a failure message.
    pub fn substitutions(&self, values: &Values) -> Vec<String> {
        let describe = |piece| match (piece, substitute(piece, values)) {
            (Piece::String(name) | Piece::Number(_, _, name), Ok(Step::Text(text))) => {
                Some(format!("`{name}` is \"{}\"", String::from_utf8_lossy(&text)))
            }
            _ => None,
        };
        self.pieces.iter().filter_map(describe).collect()
    }

    /// The runs of plain text in it, for guessing which line was meant.
    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Fixed(Step::Text(text)) => Some(&**text),
            _ => None,
        })
    }
}

fn substitute<'a>(piece: &'a Piece, values: &Values) -> Result<Step<'a>, String> {
    Ok(match piece {
        Piece::Fixed(Step::Text(text)) => Step::Text(Cow::Borrowed(text)),
        Piece::Fixed(step) => step.clone(),
        Piece::String(name) => {
            let value = values.strings.get(name).ok_or_else(|| format!("the variable `{name}` has no value here"))?;
            Step::Text(value.clone().into())
        }
        Piece::Number(expression, format, _) => {
            Step::Text(format.print(expression.evaluate(&values.numbers)?)?.into_bytes().into())
        }
    })
}

/// Puts a pattern together from left to right.
pub(super) struct Builder<'a> {
    pattern: Pattern,
    groups: usize,
    line: Option<usize>,
    names: &'a mut Declarations,
    searcher: &'a mut Searcher,
}

impl<'a> Builder<'a> {
    pub fn new(line: Option<usize>, names: &'a mut Declarations, searcher: &'a mut Searcher) -> Self {
        Self { pattern: Pattern::default(), groups: 0, line, names, searcher }
    }

    pub fn finish(self) -> Pattern {
        self.pattern
    }

    fn push(&mut self, step: Step<'static>) {
        self.pattern.pieces.push(Piece::Fixed(step));
    }

    pub fn text(&mut self, text: &[u8]) {
        match self.pattern.pieces.last_mut() {
            Some(Piece::Fixed(Step::Text(last))) => last.to_mut().extend(text),
            _ => self.push(Step::Text(text.to_vec().into())),
        }
    }

    pub fn regex(&mut self, text: &[u8]) -> Result<(), String> {
        let expression = posix::parse(text).map_err(|reason| format!("bad regular expression: {reason}"))?;
        self.groups += expression.groups;
        for atom in expression.atoms {
            match atom {
                Atom::Byte(byte) => self.text(&[byte]),
                Atom::Regex(regex) => {
                    let index = self.searcher.compile(&regex)?;
                    self.push(Step::Regex(index));
                }
            }
        }
        Ok(())
    }

    /// Adds text with `{{...}}` and `[[...]]` blocks. An error comes with the offset of its block.
    pub fn blocks(&mut self, text: &[u8]) -> Result<(), (usize, String)> {
        let mut at = 0;
        while at < text.len() {
            at += self.block(&text[at..]).map_err(|message| (at, message))?;
        }
        Ok(())
    }

    /// Adds the first block or byte of the text, and gives its length.
    fn block(&mut self, text: &[u8]) -> Result<usize, String> {
        if text.starts_with(b"{{") {
            let end = memmem::find(text, b"}}").ok_or("`{{` has no closing `}}`")?;
            self.groups += usize::from(text.contains(&b'|'));
            self.regex(&text[2..end])?;
            Ok(end + 2)
        } else if text.starts_with(b"[[") && !text.starts_with(b"[[[") {
            let body = variable_body(&text[2..])?;
            self.variable(body)?;
            Ok(body.len() + 4)
        } else {
            self.text(&text[..1]);
            Ok(1)
        }
    }

    fn variable(&mut self, body: &[u8]) -> Result<(), String> {
        let text = String::from_utf8_lossy(body);
        if let Some(block) = text.strip_prefix('#') {
            let block = numeric::parse_block(block, self.line, self.names)?;
            return self.number(block, &text);
        }
        if text.starts_with('@') {
            return self.number(numeric::parse_line_offset(&text, self.line)?, &text);
        }
        match split_name(&text) {
            Some((name, "")) => self.string_use(name),
            Some((name, rest)) if rest.starts_with(':') => {
                self.names.define_string(name)?;
                let regex = &body[name.len() + 1..];
                let capture = self.open(name.into(), None);
                if !regex.is_empty() {
                    self.regex(regex)?;
                }
                self.push(Step::Close(capture));
                Ok(())
            }
            _ => Err(format!("`{text}` is not a variable; to match `[[` itself, write `{{{{\\[\\[}}}}`")),
        }
    }

    fn open(&mut self, name: String, format: Option<Format>) -> usize {
        let index = self.pattern.captures.len();
        self.groups += 1;
        self.pattern.captures.push(Capture { name, format, group: self.groups });
        self.push(Step::Open(index));
        index
    }

    fn string_use(&mut self, name: &str) -> Result<(), String> {
        let captures = &self.pattern.captures;
        match captures.iter().rposition(|capture| capture.name == name && capture.format.is_none()) {
            Some(index) if captures[index].group > MAX_REFERENCED_GROUP => {
                return Err(format!("`{name}` is past the ninth group of this line; continue with a -SAME directive"));
            }
            Some(index) => self.push(Step::BackReference(index)),
            None => self.pattern.pieces.push(Piece::String(name.into())),
        }
        Ok(())
    }

    fn number(&mut self, block: Block, spelling: &str) -> Result<(), String> {
        let capture = block.defines.map(|name| self.open(name, Some(block.format)));
        match block.expression {
            Some(expression) => self.pattern.pieces.push(Piece::Number(expression, block.format, spelling.into())),
            None => self.regex(block.format.wildcard().as_bytes())?,
        }
        if let Some(capture) = capture {
            self.push(Step::Close(capture));
        }
        Ok(())
    }
}

/// The text up to the `]]` that closes a variable, past any brackets of its regular expression.
fn variable_body(text: &[u8]) -> Result<&[u8], String> {
    let (mut at, mut depth) = (0, 0usize);
    while let Some(byte) = text.get(at) {
        match byte {
            b']' if depth == 0 && text[at..].starts_with(b"]]") => return Ok(&text[..at]),
            b']' => depth = depth.checked_sub(1).ok_or("a `]` in this variable closes nothing")?,
            b'[' => depth += 1,
            b'\\' => at += 1,
            _ => {}
        }
        at += 1;
    }
    Err("`[[` has no closing `]]`".into())
}
