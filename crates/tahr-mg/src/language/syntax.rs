//! The grammar. An expression comes out in postfix order, so that nothing after this needs recursion.

use tahr_ir::{DYNAMIC, Diagnostic, Location, MAX_NESTING, Result, suggestion, with_stack};

use super::lexer::{Kind, Lexer, Token};

#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    pub text: &'a str,
    pub location: Location,
}

/// Takes its operands from a stack, and leaves one result there.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Number(f64),
    Variable(&'a str),
    Negate,
    /// One of `+ - * / @`.
    Binary(char),
    /// A function's name, and the number of its arguments.
    Call(&'a str, usize),
    /// Parentheses round one expression, which then starts at the first of them.
    Group,
    /// So many items in parentheses, if that is no group.
    List(usize),
    /// So many items in square brackets.
    Brackets(usize),
}

pub(super) struct Parameter<'a> {
    pub name: Name<'a>,
    pub shape: Vec<i64>,
}

/// What a line starts with.
#[derive(Clone, Copy)]
pub(super) enum Head<'a> {
    Let(Name<'a>),
    Def(Name<'a>),
    Print(Location),
}

pub(super) struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    steps: Vec<(Step<'a>, Location)>,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, start: Location) -> Self {
        let token = Token { kind: Kind::LineEnd, text: "", location: start };
        Self { lexer: Lexer::new(text, start), token, steps: Vec::new(), depth: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.lexer.is_done()
    }

    pub fn next_line(&mut self) {
        self.lexer.next_line();
    }

    fn advance(&mut self) -> Result<Token<'a>> {
        Ok(std::mem::replace(&mut self.token, self.lexer.token()?))
    }

    fn is_at(&self, symbol: char) -> bool {
        self.token.kind == Kind::Symbol(symbol)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let message = match self.token.kind {
            Kind::LineEnd if self.depth > 0 => {
                format!("expected {what}, but the line ends; a statement takes one line")
            }
            Kind::LineEnd => format!("expected {what}, but the line ends"),
            _ => format!("expected {what}, but found '{}'", self.token.text),
        };
        Diagnostic::error(self.token.location, message)
    }

    fn require(&self, symbol: char, what: &str) -> Result {
        if self.is_at(symbol) { Ok(()) } else { Err(self.expected(what)) }
    }

    /// The current token as a name. It is not passed.
    fn name(&self, what: &str) -> Result<Name<'a>> {
        let Token { kind, text, location } = self.token;
        if kind == Kind::Name { Ok(Name { text, location }) } else { Err(self.expected(what)) }
    }

    /// Starts a line, and stops at the last token of its head. Gives `None` for a line with no statement.
    pub fn head(&mut self) -> Result<Option<Head<'a>>> {
        self.depth = 0;
        self.advance()?;
        let Token { kind, text, location } = self.token;
        Ok(Some(match text {
            _ if kind == Kind::LineEnd => return Ok(None),
            "let" => Head::Let(self.advance().and_then(|_| self.name("a name after 'let'"))?),
            "def" => Head::Def(self.advance().and_then(|_| self.name("a name after 'def'"))?),
            "print" => Head::Print(location),
            _ => {
                let hint = if text.len() > 1 { suggestion(text, ["let", "print", "def"]) } else { String::new() };
                let message = format_args!("expected 'let', 'print' or 'def', but found '{text}'{hint}");
                return Err(Diagnostic::error(location, message));
            }
        }))
    }

    /// Goes on from the name after `let` to the `=`.
    pub fn binding(&mut self) -> Result {
        self.advance()?;
        self.require('=', "'=' after the name")
    }

    /// Goes on from the name after `def` to the `=`.
    pub fn parameters(&mut self) -> Result<Vec<Parameter<'a>>> {
        let mut parameters = Vec::new();
        self.advance()?;
        self.require('(', "'(' and the parameters")?;
        self.items(')', |parser| parser.parameter().map(|parameter| parameters.push(parameter)))?;
        self.require('=', "'=' after the parameters")?;
        Ok(parameters)
    }

    fn parameter(&mut self) -> Result<Parameter<'a>> {
        let name = self.name("a parameter's name")?;
        self.advance()?;
        self.require(':', "':' and a type such as tensor[2x3]")?;
        self.advance()?;
        if self.token.text != "tensor" {
            return Err(self.expected("a type such as tensor[2x3]"));
        }
        self.advance()?;
        self.require('[', "'[' and sizes such as 2x3")?;
        let shape = self.lexer.sizes().into_iter().map(size).collect::<Result<_>>()?;
        self.advance()?;
        self.require(']', "'x' or ']' after a size")?;
        self.advance()?;
        Ok(Parameter { name, shape })
    }

    /// Reads the expression that follows the current token and fills the line.
    pub fn body(&mut self) -> Result<&[(Step<'a>, Location)]> {
        self.steps.clear();
        self.advance()?;
        self.sum()?;
        match self.token.kind {
            Kind::LineEnd => Ok(&self.steps),
            _ => Err(self.expected("an operator or the end of the line")),
        }
    }

    fn sum(&mut self) -> Result {
        self.chain(&['+', '-'], |parser| parser.chain(&['*', '/', '@'], Self::factor))
    }

    fn chain(&mut self, operators: &[char], operand: impl Fn(&mut Self) -> Result) -> Result {
        operand(self)?;
        while let Kind::Symbol(operator) = self.token.kind
            && operators.contains(&operator)
        {
            let location = self.advance()?.location;
            operand(self)?;
            self.steps.push((Step::Binary(operator), location));
        }
        Ok(())
    }

    fn factor(&mut self) -> Result {
        let mut negations = Vec::new();
        while self.is_at('-') || self.is_at('+') {
            let sign = self.advance()?;
            negations.extend((sign.kind == Kind::Symbol('-')).then_some((Step::Negate, sign.location)));
        }
        let Token { kind, text, location } = self.token;
        let step = match kind {
            Kind::Number(value) => self.advance().map(|_| Step::Number(value))?,
            Kind::Name => {
                self.advance()?;
                if self.is_at('(') { Step::Call(text, self.items(')', Self::sum)?.0) } else { Step::Variable(text) }
            }
            Kind::Symbol('(') => match self.items(')', Self::sum)? {
                (1, false) => Step::Group,
                (count, _) => Step::List(count),
            },
            Kind::Symbol('[') => Step::Brackets(self.items(']', Self::sum)?.0),
            _ => return Err(self.expected("an expression")),
        };
        self.steps.push((step, location));
        self.steps.extend(negations.into_iter().rev());
        Ok(())
    }

    /// Goes from an opening bracket to past `close`. Gives the number of items, and whether a comma follows the last.
    fn items(&mut self, close: char, mut item: impl FnMut(&mut Self) -> Result) -> Result<(usize, bool)> {
        if self.depth >= MAX_NESTING {
            let message = format_args!("brackets nest more than {MAX_NESTING} deep; name a part with 'let'");
            return Err(Diagnostic::error(self.token.location, message));
        }
        self.depth += 1;
        self.advance()?;
        let (mut count, mut has_comma) = (0, false);
        while !self.is_at(close) {
            with_stack(|| item(self))?;
            count += 1;
            has_comma = self.is_at(',');
            if has_comma {
                self.advance()?;
            } else if !self.is_at(close) {
                return Err(self.expected(&format!("',' or '{close}'")));
            }
        }
        self.depth -= 1;
        self.advance()?;
        Ok((count, has_comma))
    }
}

fn size((text, location): (&str, Location)) -> Result<i64> {
    let problem = match (text, text.parse()) {
        ("?", _) => return Ok(DYNAMIC),
        (_, Ok(size @ 1..)) => return Ok(size),
        ("", _) => "expected a size: a whole number or '?'".to_owned(),
        (_, Ok(_)) => "a size must be at least 1".to_owned(),
        (_, Err(_)) => format!("the size {text} is too large"),
    };
    Err(Diagnostic::error(location, problem))
}
