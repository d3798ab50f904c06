//! What names mean.

use std::collections::HashMap;

use crate::error::{Result, bail};
use crate::program::{Function, Operand, Register};
use crate::types::{Space, Type};

const DEEPEST_NESTING: usize = 256;

#[derive(Clone, Copy)]
pub(crate) enum Symbol {
    /// Registers get their numbers when they are first used, as most of a `%r<N>` may never be.
    Register {
        ty: Type,
        elements: usize,
    },
    Variable {
        space: Space,
        address: Operand,
        size: usize,
    },
    Function(usize),
    Label(usize),
    /// The labels of a `.branchtargets`, by their number in the body's list.
    Targets(usize),
}

#[derive(Default)]
struct Scope<'a> {
    parent: Option<usize>,
    depth: usize,
    symbols: HashMap<&'a str, Symbol>,
    /// The prefix of each `%r<N>`, with N.
    families: HashMap<&'a str, (Symbol, u64)>,
}

impl Scope<'_> {
    fn get(&self, name: &str) -> Option<Symbol> {
        let prefix = name.trim_end_matches(|character: char| character.is_ascii_digit());
        self.symbols.get(name).copied().or_else(|| {
            let &(symbol, count) = self.families.get(prefix)?;
            (name[prefix.len()..].parse::<u64>().ok()? < count).then_some(symbol)
        })
    }
}

/// The module's scope, and those of the current function. Closed ones stay, for labels that are used before they stand.
pub(crate) struct Scopes<'a> {
    scopes: Vec<Scope<'a>>,
    pub current: usize,
    registers: HashMap<(usize, &'a str, usize), Register>,
}

impl<'a> Scopes<'a> {
    pub fn new() -> Self {
        Self { scopes: vec![Scope::default()], current: 0, registers: HashMap::new() }
    }

    pub fn open(&mut self) -> Result<()> {
        let depth = self.depth() + 1;
        if depth > DEEPEST_NESTING {
            bail!("braces nest more than {DEEPEST_NESTING} deep");
        }
        self.scopes.push(Scope { parent: Some(self.current), depth, ..Scope::default() });
        self.current = self.scopes.len() - 1;
        Ok(())
    }

    pub fn close(&mut self) {
        self.current = self.scopes[self.current].parent.unwrap_or(0);
    }

    pub fn depth(&self) -> usize {
        self.scopes[self.current].depth
    }

    pub fn end_function(&mut self) {
        self.scopes.truncate(1);
        (self.current, self.registers) = (0, HashMap::new());
    }

    pub fn declare(&mut self, name: &'a str, symbol: Symbol) -> Result<()> {
        self.declare_in(self.current, name, symbol)
    }

    pub fn declare_in(&mut self, scope: usize, name: &'a str, symbol: Symbol) -> Result<()> {
        if self.scopes[scope].get(name).is_some() {
            bail!("'{name}' is declared twice");
        }
        self.scopes[scope].symbols.insert(name, symbol);
        Ok(())
    }

    pub fn declare_family(&mut self, prefix: &'a str, count: u64, symbol: Symbol) -> Result<()> {
        if self.scopes[self.current].families.insert(prefix, (symbol, count)).is_some() {
            bail!("the registers '{prefix}' are declared twice");
        }
        Ok(())
    }

    /// The meaning of `name` as seen from `scope`, and the scope that declares it.
    pub fn find_from(&self, scope: usize, name: &str) -> Option<(usize, Symbol)> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
            .find_map(|scope| Some((scope, self.scopes[scope].get(name)?)))
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.find_from(self.current, name).map(|found| found.1)
    }

    /// The registers that `name` stands for, if any: one, or all the elements of a vector.
    pub fn registers(&mut self, name: &'a str, function: &mut Function) -> Option<(Type, Vec<Register>)> {
        let (name, suffix) = name.split_once('.').map_or((name, None), |(name, suffix)| (name, Some(suffix)));
        let (scope, Symbol::Register { ty, elements }) = self.find_from(self.current, name)? else { return None };
        let chosen = match suffix {
            None => 0..elements,
            Some(suffix) => {
                let element = ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|&known| known == suffix)? % 4;
                (elements > 1 && element < elements).then_some(element..element + 1)?
            }
        };
        let mut number = |element| {
            *self.registers.entry((scope, name, element)).or_insert_with(|| {
                function.registers.push(ty.mask());
                Register { index: function.registers.len() - 1, mask: ty.mask() }
            })
        };
        Some((ty, chosen.map(&mut number).collect()))
    }
}
