//! The statements of a function.

use super::lexer::{Literal, Token, Tokens};
use super::{Parser, Symbol};
use crate::decode::Decoder;
use crate::error::{Error, Position, Result, bail};
use crate::program::{Access, Action, Instruction};
use crate::reconvergence;
use crate::types::Space;

/// An operand as it is written.
#[derive(Clone)]
pub(crate) enum Syntax<'a> {
    /// A name, plus an offset.
    Name(&'a str, u64),
    Not(&'a str),
    /// `a|b`
    Pair(&'a str, &'a str),
    Literal(Literal),
    Address(Option<&'a str>, u64),
    /// `{a, b}`
    Vector(Vec<Syntax<'a>>),
    /// `(a, b)`
    List(Vec<Syntax<'a>>),
}

fn scalar<'a>(tokens: &mut Tokens<'a>) -> Result<Syntax<'a>> {
    match tokens.peek() {
        Token::Word(name) => {
            tokens.advance();
            Ok(if tokens.eat_sign('|') {
                Syntax::Pair(name, tokens.word()?)
            } else {
                Syntax::Name(name, tokens.offset()?)
            })
        }
        Token::Number(_) | Token::Sign('-') => tokens.literal().map(Syntax::Literal),
        _ if tokens.eat_sign('!') => tokens.word().map(Syntax::Not),
        _ => Err(tokens.expected("an operand")),
    }
}

fn operand<'a>(tokens: &mut Tokens<'a>) -> Result<Syntax<'a>> {
    if tokens.eat_sign('{') {
        tokens.list('}', scalar).map(Syntax::Vector)
    } else if tokens.eat_sign('(') {
        tokens.list(')', scalar).map(Syntax::List)
    } else if tokens.eat_sign('[') {
        let address = match tokens.peek() {
            Token::Word(_) => Syntax::Address(Some(tokens.word()?), tokens.offset()?),
            _ => Syntax::Address(None, tokens.integer()?),
        };
        tokens.expect(']').map(|()| address)
    } else {
        scalar(tokens)
    }
}

/// Compilers start a compare-and-swap loop with a plain load of the same address. A stale value does no harm there, so
/// that load does not race with other threads' atomics.
fn excuse_first_guess(earlier: &mut [Instruction], swap: &Access) {
    const FARTHEST: usize = 256;
    let guess = earlier.iter_mut().rev().take(FARTHEST).find_map(|instruction| match &mut instruction.action {
        Action::Load { access, .. } if (access.base, access.offset) == (swap.base, swap.offset) => Some(access),
        _ => None,
    });
    guess.into_iter().for_each(|access| access.strong = true);
}

/// The branches of a body, whose labels may stand later.
#[derive(Default)]
struct Branches<'a> {
    /// The instruction, its scope, and the label that it names.
    uses: Vec<(usize, usize, &'a str)>,
    tables: Vec<Vec<&'a str>>,
}

impl<'a> Parser<'a> {
    /// Reads a body from after its `{`.
    pub(super) fn body(&mut self) -> Result<()> {
        let (entry, mut branches) = (self.program.code.len(), Branches::default());
        let mut position = self.tokens.position();
        while self.scopes.depth() > 0 {
            position = self.tokens.position();
            self.statement(&mut branches).map_err(|error| error.at(position))?;
        }
        self.program.code.push(Instruction { guard: None, action: Action::Return, position });
        for &(index, scope, name) in &branches.uses {
            let position = self.program.code[index].position;
            self.resolve(index, scope, name, &branches.tables).map_err(|error| error.at(position))?;
        }
        self.program.ranks.extend(reconvergence::ranks(&self.program.code[entry..], entry));
        self.function.entry = Some(entry);
        Ok(())
    }

    fn resolve(&mut self, index: usize, scope: usize, name: &str, tables: &[Vec<&str>]) -> Result<()> {
        let label = |name: &str| match self.scopes.find_from(scope, name) {
            Some((_, Symbol::Label(target))) => Ok(target),
            _ => Err(Error::invalid(format!("there is no label '{name}'"))),
        };
        match (&mut self.program.code[index].action, self.scopes.find_from(scope, name)) {
            (Action::Branch(target), _) => *target = label(name)?,
            (Action::BranchTable { targets, .. }, Some((_, Symbol::Targets(table)))) => {
                *targets = tables[table].iter().map(|name| label(name)).collect::<Result<_>>()?;
            }
            _ => bail!("'{name}' is not a list of .branchtargets"),
        }
        Ok(())
    }

    fn statement(&mut self, branches: &mut Branches<'a>) -> Result<()> {
        match self.tokens.peek() {
            Token::Sign('{') => {
                self.tokens.advance();
                self.scopes.open()
            }
            Token::Sign('}') => {
                self.tokens.advance();
                self.scopes.close();
                Ok(())
            }
            Token::Directive("loc") => {
                self.tokens.skip_line();
                Ok(())
            }
            Token::Directive(word) => {
                self.tokens.advance();
                match (word, Space::named(word)) {
                    ("reg", _) => self.registers(),
                    ("pragma", _) => self.tokens.skip_past(';'),
                    (_, Some(space)) => self.variables(space, false),
                    _ => bail!("unknown directive '.{word}'"),
                }
            }
            Token::Word(name) if self.tokens.peek_second() == Token::Sign(':') => {
                self.tokens.skip_past(':')?;
                if self.tokens.eat(Token::Directive("branchtargets")) {
                    branches.tables.push(self.tokens.list(';', Tokens::word)?);
                    self.scopes.declare(name, Symbol::Targets(branches.tables.len() - 1))
                } else if matches!(self.tokens.peek(), Token::Directive("callprototype" | "calltargets")) {
                    // An indirect call is checked against the function that it reaches.
                    self.tokens.skip_past(';')
                } else {
                    self.scopes.declare(name, Symbol::Label(self.program.code.len()))
                }
            }
            Token::Word(_) | Token::Sign('@') => self.instruction(self.tokens.position(), branches),
            _ => Err(self.tokens.expected("an instruction")),
        }
    }

    fn instruction(&mut self, position: Position, branches: &mut Branches<'a>) -> Result<()> {
        let guard = if !self.tokens.eat_sign('@') {
            None
        } else if self.tokens.eat_sign('!') {
            Some(Syntax::Not(self.tokens.word()?))
        } else {
            Some(Syntax::Name(self.tokens.word()?, 0))
        };
        let opcode = self.tokens.word()?;
        let operands = self.tokens.list(';', operand)?;
        let decoder = Decoder::new(opcode, operands, &mut self.scopes, &mut self.function, &self.program);
        let (instruction, label) = decoder.decode(guard, position)?;
        branches.uses.extend(label.map(|label| (self.program.code.len(), self.scopes.current, label)));
        if let Action::Atomic { access, .. } = &instruction.action
            && opcode.contains(".cas")
        {
            let entry = self.program.ranks.len();
            excuse_first_guess(&mut self.program.code[entry..], access);
        }
        self.program.code.push(instruction);
        Ok(())
    }
}
