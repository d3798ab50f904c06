//! Finds the directives of a check file.

use std::collections::HashSet;

use super::Options;
use super::pattern::{Builder, Pattern};
use super::search::Searcher;
use super::source::Source;
use super::variables::Declarations;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A plain directive or `-COUNT-n`, with how often it must match.
    Times(u32),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("EMPTY", Kind::Empty),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
    ("LABEL", Kind::Label),
];

pub(super) struct Directive {
    pub kind: Kind,
    /// As it was typed, such as `CHECK-NEXT`.
    pub name: String,
    /// Where its pattern starts in the check file; `None` if it came from the command line.
    pub at: Option<usize>,
    pub pattern: Pattern,
}

/// The part of a directive up to its colon.
struct Head<'a> {
    kind: Kind,
    is_literal: bool,
    rest: &'a [u8],
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

/// Reads what follows a check prefix; `None` if that makes it no directive.
fn head(text: &[u8]) -> Result<Option<Head<'_>>, &'static str> {
    let Some((&separator @ (b'-' | b'_'), suffix)) = text.split_first() else {
        return Ok(modifiers(Kind::Times(1), text));
    };
    let joins_not = |other| [format!("{other}-NOT:"), format!("NOT-{other}:")];
    let head = if let Some(count) = suffix.strip_prefix(b"COUNT-") {
        let (digits, rest) = count.split_at(count.iter().take_while(|byte| byte.is_ascii_digit()).count());
        match (String::from_utf8_lossy(digits).parse::<i32>(), rest.first()) {
            (Ok(count @ 1..), Some(b':' | b'{')) => modifiers(Kind::Times(count.unsigned_abs()), rest),
            _ => return Err("-COUNT- needs a positive number and a colon"),
        }
    } else if ["DAG", "NEXT", "SAME", "EMPTY"].into_iter().flat_map(joins_not).any(|s| suffix.starts_with(s.as_bytes()))
    {
        return Err("-NOT cannot be combined with another suffix");
    } else {
        SUFFIXES.iter().find_map(|(name, kind)| modifiers(*kind, suffix.strip_prefix(name.as_bytes())?))
    };
    if head.is_some() && separator == b'_' { Err("a suffix is joined with `-`, not `_`") } else { Ok(head) }
}

fn modifiers(kind: Kind, text: &[u8]) -> Option<Head<'_>> {
    if let Some(rest) = text.strip_prefix(b":") {
        return Some(Head { kind, is_literal: false, rest });
    }
    let mut rest = text.strip_prefix(b"{")?;
    loop {
        rest = rest.trim_ascii_start().strip_prefix(b"LITERAL")?.trim_ascii_start();
        match rest.strip_prefix(b",") {
            Some(more) => rest = more,
            None => return Some(Head { kind, is_literal: true, rest: rest.strip_prefix(b"}:")? }),
        }
    }
}

/// Turns text into directives. Errors are finished messages.
pub(super) struct Reader<'a> {
    pub options: &'a Options,
    pub names: &'a mut Declarations,
    pub searcher: &'a mut Searcher,
}

impl Reader<'_> {
    pub fn implicit_nots(&mut self) -> Result<Vec<Directive>, String> {
        let options = self.options;
        let directive = |text: &String| {
            let name = format!("--implicit-check-not='{text}'");
            let head = Head { kind: Kind::Not, is_literal: false, rest: text.as_bytes() };
            let pattern = self.pattern(&head, None).map_err(|(_, message)| format!("error: {name}: {message}\n"))?;
            Ok(Directive { kind: Kind::Not, name, at: None, pattern })
        };
        options.implicit_check_not.iter().map(directive).collect()
    }

    pub fn directives(&mut self, source: &Source) -> Result<Vec<Directive>, String> {
        let (checks, comments) = (self.options.check_prefixes(), self.options.comment_prefixes());
        let mut prefixes = HashSet::new();
        for &prefix in checks.iter().chain(&comments) {
            if prefix.is_empty() || !prefix.bytes().all(is_word) {
                return Err(format!("error: the prefix `{prefix}` must be made of letters, digits, `-` and `_`\n"));
            } else if !prefixes.insert(prefix) {
                return Err(format!("error: `{prefix}` is given twice among the check and comment prefixes\n"));
            }
        }
        let text = &source.text[..];
        let (mut directives, mut unused) = (Vec::<Directive>::new(), checks.clone());
        let (mut at, mut line) = (0, 1);
        while at < text.len() {
            let start = at;
            line += usize::from(text[at] == b'\n');
            at += text[at..].iter().take_while(|&&byte| is_word(byte)).count().max(1);
            let candidates =
                checks.iter().chain(&comments).filter(|prefix| text[start..].starts_with(prefix.as_bytes()));
            let Some(&prefix) = candidates.max_by_key(|prefix| prefix.len()) else { continue };
            let after = &text[start + prefix.len()..];
            if comments.contains(&prefix) {
                if after.starts_with(b":") {
                    at += rest_of_line(after).len();
                }
                continue;
            }
            let error = |at, message: &str| source.message(at, "error", message);
            let Some(mut head) = head(after).map_err(|message| error(start, message))? else { continue };
            unused.retain(|&other| other != prefix);
            let colon = text.len() - head.rest.len() - 1;
            if head.rest.is_empty() {
                // LLVM misreads such a directive.
                return Err(error(colon, "the file ends at this colon; add a line end"));
            }
            head.rest = rest_of_line(head.rest);
            at = colon + 1 + head.rest.len();
            while let ([b' ' | b'\t', rest @ ..], false) = (head.rest, self.keeps_margins()) {
                head.rest = rest;
            }
            let (name, begins) = (String::from_utf8_lossy(&text[start..colon]).into_owned(), at - head.rest.len());
            let pattern =
                self.pattern(&head, Some(line)).map_err(|(offset, message)| error(begins + offset, &message))?;
            if head.kind == Kind::Label && pattern.has_variables() {
                return Err(error(begins, &format!("{name} cannot define or use variables")));
            }
            if matches!(head.kind, Kind::Next | Kind::Same | Kind::Empty)
                && directives.iter().all(|earlier| matches!(earlier.kind, Kind::Not | Kind::Dag))
            {
                return Err(error(start, &format!("{name} needs an earlier {prefix} to follow")));
            }
            directives.push(Directive { kind: head.kind, name, at: Some(begins), pattern });
        }
        let only_implicit = !self.options.implicit_check_not.is_empty() && self.options.check_prefixes.is_empty();
        if !unused.is_empty() && !only_implicit && (directives.is_empty() || !self.options.allow_unused_prefixes) {
            return Err(format!("{}: error: no directive has the prefix `{}`\n", source.name, unused.join("` or `")));
        }
        Ok(directives)
    }

    fn keeps_margins(&self) -> bool {
        self.options.strict_whitespace && self.options.match_full_lines
    }

    fn pattern(&mut self, head: &Head, line: Option<usize>) -> Result<Pattern, (usize, String)> {
        let mut text = head.rest;
        while let ([rest @ .., b' ' | b'\t'], false) = (text, self.keeps_margins()) {
            text = rest;
        }
        let mut builder = Builder::new(line, self.names, self.searcher);
        let at_start = |message| (0, message);
        match (head.kind, text.is_empty()) {
            (Kind::Empty, true) => builder.regex(b"\n$").map_err(at_start)?,
            (Kind::Empty, false) => return Err((0, "-EMPTY takes no pattern".into())),
            (_, true) => return Err((0, "the pattern is empty".into())),
            _ if head.is_literal => builder.text(text),
            (kind, _) if self.options.match_full_lines && kind != Kind::Not => {
                let (before, after) = if self.options.strict_whitespace { ("^", "$") } else { ("^ *", " *$") };
                builder.regex(before.as_bytes()).map_err(at_start)?;
                builder.blocks(text)?;
                builder.regex(after.as_bytes()).map_err(at_start)?;
            }
            _ => builder.blocks(text)?,
        }
        Ok(builder.finish())
    }
}

fn rest_of_line(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())]
}
