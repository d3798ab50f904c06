//! Numeric blocks, `[[#%x,NAME:expression]]`: formats, parsing and evaluation.

use std::collections::HashMap;

use super::variables::{Declarations, split_name};

const MAX_NESTING: usize = 100;
const MAX_PRECISION: usize = 255;
const BLANKS: [char; 2] = [' ', '\t'];

/// How a number is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Format {
    /// One of `u`, `d`, `x` and `X`.
    conversion: char,
    precision: usize,
    hex_prefix: bool,
}

impl Format {
    pub const UNSIGNED: Self = Self { conversion: 'u', precision: 0, hex_prefix: false };

    /// A POSIX expression for any number in this format.
    pub fn wildcard(self) -> String {
        let sign = if self.conversion == 'd' { "-?" } else { "" };
        let prefix = if self.hex_prefix { "0x" } else { "" };
        let letters = match self.conversion {
            'x' => "a-f",
            'X' => "A-F",
            _ => "",
        };
        match self.precision {
            0 => format!("{sign}{prefix}[0-9{letters}]+"),
            digits => format!("{sign}{prefix}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{digits}}}"),
        }
    }

    pub fn print(self, value: i128) -> Result<String, String> {
        if value < 0 && self.conversion != 'd' {
            return Err(format!("{value} is negative, which needs the format `%d`"));
        }
        let sign = if value < 0 { "-" } else { "" };
        let prefix = if self.hex_prefix { "0x" } else { "" };
        let (magnitude, width) = (value.unsigned_abs(), self.precision);
        Ok(match self.conversion {
            'x' => format!("{prefix}{magnitude:0width$x}"),
            'X' => format!("{prefix}{magnitude:0width$X}"),
            _ => format!("{sign}{magnitude:0width$}"),
        })
    }

    /// Reads text that matched this format; `None` if it needs more than 128 bits.
    pub fn read(self, text: &[u8]) -> Option<i128> {
        let digits = str::from_utf8(text).ok()?.get(if self.hex_prefix { 2 } else { 0 }..)?;
        i128::from_str_radix(digits, if matches!(self.conversion, 'x' | 'X') { 16 } else { 10 }).ok()
    }
}

type Operator = fn(i128, i128) -> Option<i128>;

enum Term {
    Literal(i128),
    Variable(String),
    Apply(Operator),
}

/// An expression in postfix order.
pub(super) struct Expression(Vec<Term>);

impl Expression {
    pub fn evaluate(&self, values: &HashMap<String, Option<i128>>) -> Result<i128, String> {
        let mut stack = Vec::new();
        for term in &self.0 {
            let value = match term {
                Term::Literal(value) => *value,
                Term::Variable(name) => values
                    .get(name)
                    .ok_or_else(|| format!("the numeric variable `{name}` has no value here"))?
                    .ok_or_else(|| format!("the value of `{name}` needs more than 128 bits"))?,
                Term::Apply(operator) => {
                    let result = stack.pop().zip(stack.pop()).and_then(|(right, left)| operator(left, right));
                    result.ok_or("the expression overflows or divides by zero")?
                }
            };
            stack.push(value);
        }
        Ok(stack[0])
    }
}

/// The parts of a numeric block.
pub(super) struct Block {
    pub format: Format,
    pub defines: Option<String>,
    pub expression: Option<Expression>,
}

/// Parses what follows `[[#`. `line` is `None` for text from the command line.
pub(super) fn parse_block(mut text: &str, line: Option<usize>, names: &mut Declarations) -> Result<Block, String> {
    let (mut explicit, mut precision) = (None, 0);
    if let Some((format, rest)) = text.split_once(',').filter(|(format, _)| !format.contains('(')) {
        let format = format.trim_matches(BLANKS);
        (explicit, precision) = parse_format(format).ok_or_else(|| {
            format!("`{format}` is not a format; expected `%`, an optional `#` and `.digits`, then u, d, x or X")
        })?;
        text = rest;
    }
    let (definition, rest) = text.split_once(':').map_or((None, text), |(name, rest)| (Some(name), rest));
    let mut parser = Parser { rest, line, names, terms: Vec::new(), formats: Vec::new() };
    let constrained = parser.eat("==");
    if constrained || !parser.at_end() {
        parser.sum(0)?;
        if !parser.at_end() {
            return Err(format!("expected `+` or `-` before `{}`", parser.rest));
        }
    }
    let Parser { terms, formats, .. } = parser;
    if explicit.is_none() && formats.windows(2).any(|pair| pair[0] != pair[1]) {
        return Err("the variables have different formats; give one, as in `[[#%u,...]]`".into());
    }
    let format = explicit.or(formats.first().copied()).unwrap_or(Format { precision, ..Format::UNSIGNED });
    let defines = definition.map(|name| name.trim_matches(BLANKS));
    if let Some(name) = defines {
        names.define_number(name, format, line)?;
    }
    Ok(Block {
        format,
        defines: defines.map(String::from),
        expression: (!terms.is_empty()).then_some(Expression(terms)),
    })
}

/// Parses the older `@LINE`, `@LINE+n` and `@LINE-n`.
pub(super) fn parse_line_offset(text: &str, line: Option<usize>) -> Result<Block, String> {
    let offset = match text.strip_prefix("@LINE") {
        Some("") => Some(0),
        Some(offset) if offset.starts_with(['+', '-']) => offset.parse::<i64>().ok(),
        _ => None,
    };
    let value = line_value(line)? + i128::from(offset.ok_or("expected `@LINE`, `@LINE+n` or `@LINE-n`")?);
    Ok(Block { format: Format::UNSIGNED, defines: None, expression: Some(Expression(vec![Term::Literal(value)])) })
}

fn line_value(line: Option<usize>) -> Result<i128, &'static str> {
    line.map(|line| line as i128).ok_or("`@LINE` has no value on the command line")
}

/// Gives the format, if a conversion letter is there, and the precision.
fn parse_format(text: &str) -> Option<(Option<Format>, usize)> {
    let text = text.strip_prefix('%')?;
    let (hex_prefix, text) = text.strip_prefix('#').map_or((false, text), |rest| (true, rest));
    let conversion = text.chars().last().filter(|letter| "udxX".contains(*letter));
    let precision = match &text[..text.len() - usize::from(conversion.is_some())] {
        "" => 0,
        digits => digits.strip_prefix('.')?.parse().ok().filter(|&digits| digits <= MAX_PRECISION)?,
    };
    let is_valid = !hex_prefix || matches!(conversion, Some('x' | 'X'));
    is_valid.then(|| (conversion.map(|conversion| Format { conversion, precision, hex_prefix }), precision))
}

struct Parser<'a> {
    rest: &'a str,
    line: Option<usize>,
    names: &'a mut Declarations,
    terms: Vec<Term>,
    formats: Vec<Format>,
}

impl Parser<'_> {
    fn at_end(&mut self) -> bool {
        self.rest = self.rest.trim_start_matches(BLANKS);
        self.rest.is_empty()
    }

    fn eat(&mut self, token: &str) -> bool {
        !self.at_end() && self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}` in the expression")) }
    }

    fn sum(&mut self, depth: usize) -> Result<(), String> {
        if depth > MAX_NESTING {
            return Err(format!("the expression nests more than {MAX_NESTING} deep"));
        }
        self.operand(depth)?;
        loop {
            let operator: Operator = if self.eat("+") {
                i128::checked_add
            } else if self.eat("-") {
                i128::checked_sub
            } else {
                return Ok(());
            };
            self.operand(depth)?;
            self.terms.push(Term::Apply(operator));
        }
    }

    fn operand(&mut self, depth: usize) -> Result<(), String> {
        if self.eat("(") {
            self.sum(depth + 1)?;
            return self.expect(")");
        }
        let term = match split_name(self.rest) {
            None => Term::Literal(self.literal()?),
            Some((name, rest)) => {
                self.rest = rest;
                if self.eat("(") {
                    self.call(name, depth)?
                } else if name == "@LINE" {
                    self.formats.push(Format::UNSIGNED);
                    Term::Literal(line_value(self.line)?)
                } else {
                    self.formats.push(self.names.use_number(name, self.line)?);
                    Term::Variable(name.into())
                }
            }
        };
        self.terms.push(term);
        Ok(())
    }

    fn call(&mut self, name: &str, depth: usize) -> Result<Term, String> {
        let operator: Operator = match name {
            "add" => i128::checked_add,
            "sub" => i128::checked_sub,
            "mul" => i128::checked_mul,
            "div" => i128::checked_div,
            "min" => |left, right| Some(left.min(right)),
            "max" => |left, right| Some(left.max(right)),
            _ => return Err(format!("unknown function `{name}`; there are add, sub, mul, div, min and max")),
        };
        for closer in [",", ")"] {
            self.sum(depth + 1)?;
            self.expect(closer)?;
        }
        Ok(Term::Apply(operator))
    }

    fn literal(&mut self) -> Result<i128, String> {
        let sign = if self.eat("-") { -1 } else { 1 };
        let (radix, skip) = match self.rest.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, 2),
            [b'0', b'b' | b'B', ..] => (2, 2),
            [b'0', b'o', ..] => (8, 2),
            [b'0', b'0'..=b'9', ..] => (8, 1),
            _ => (10, 0),
        };
        let text = &self.rest[skip..];
        let (digits, rest) = text.split_at(text.find(|c: char| !c.is_digit(radix)).unwrap_or(text.len()));
        let value = i128::from_str_radix(digits, radix)
            .map_err(|_| format!("expected a variable or a number of up to 128 bits at `{}`", self.rest))?;
        self.rest = rest;
        Ok(sign * value)
    }
}
