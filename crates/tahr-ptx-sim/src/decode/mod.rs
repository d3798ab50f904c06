//! Turns an instruction's text into an [`Action`], and refuses what it does not understand in full.

mod bits;
mod compare;
mod control;
mod convert;
mod float;
mod integer;
mod memory;
mod operand;

use rustc_apfloat::Round;

use crate::error::{Error, Position, Result, bail};
use crate::parse::{Scopes, Syntax};
use crate::program::{Action, Formula, Function, Instruction, Lanes, Program, each_lane};
use crate::types::Type;

/// Applies a function of one thread's operands to a warp. The function is inlined into the loop.
fn formula(function: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static) -> Formula {
    Box::new(move |[a, b, c, d], lanes: Lanes, mask, result| {
        for lane in each_lane(lanes) {
            result[lane] = function([a[lane], b[lane], c[lane], d[lane]]) & mask;
        }
    })
}

pub(crate) struct Decoder<'a, 'p> {
    opcode: &'a str,
    name: &'a str,
    /// The dotted suffixes that nothing has understood yet.
    modifiers: Vec<&'a str>,
    operands: Vec<Syntax<'a>>,
    label: Option<&'a str>,
    scopes: &'p mut Scopes<'a>,
    function: &'p mut Function,
    program: &'p Program,
}

impl<'a, 'p> Decoder<'a, 'p> {
    pub fn new(
        opcode: &'a str,
        operands: Vec<Syntax<'a>>,
        scopes: &'p mut Scopes<'a>,
        function: &'p mut Function,
        program: &'p Program,
    ) -> Self {
        let mut parts = opcode.split('.');
        let name = parts.next().unwrap_or_default();
        Self { opcode, name, modifiers: parts.collect(), operands, label: None, scopes, function, program }
    }

    /// The instruction, and the label that it still needs if it is a branch.
    pub fn decode(mut self, guard: Option<Syntax<'a>>, position: Position) -> Result<(Instruction, Option<&'a str>)> {
        let guard = guard.map(|guard| self.value(&guard, Type::PREDICATE, false)).transpose()?;
        let action = self.action()?;
        if let Some(modifier) = self.modifiers.first() {
            bail!("unknown instruction '{}': '.{modifier}' is not understood here", self.opcode);
        }
        Ok((Instruction { guard, action, position }, self.label))
    }

    fn action(&mut self) -> Result<Action> {
        let is_float = self.modifiers.iter().any(|word| Type::named(word).and_then(Type::format).is_some());
        match self.name {
            "add" | "sub" | "mul" | "div" | "fma" | "mad" | "rcp" | "sqrt" if is_float => self.float_arithmetic(),
            "min" | "max" if is_float => self.float_extremum(),
            "abs" | "neg" | "copysign" if is_float => self.float_sign(),
            "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" => self.approximation(),
            "addc" | "subc" | "madc" => self.with_carry(),
            "add" | "sub" | "mad" if self.modifiers.contains(&"cc") => self.with_carry(),
            "mul" | "mad" | "mul24" | "mad24" => self.multiply(),
            "add" | "sub" | "div" | "rem" | "min" | "max" | "abs" | "neg" | "sad" => self.integer_arithmetic(),
            "dp4a" | "dp2a" => self.dot_product(),
            "and" | "or" | "xor" | "not" | "cnot" | "lop3" => self.logic(),
            "shl" | "shr" | "shf" => self.shift(),
            "popc" | "clz" | "brev" | "bfind" | "bfe" | "bfi" | "bmsk" | "szext" | "prmt" => self.bit_field(),
            "setp" | "set" => self.comparison(),
            "selp" | "slct" => self.selection(),
            "testp" => self.classification(),
            "mov" => self.mov(),
            "cvt" => self.conversion(),
            "cvta" | "isspacep" => self.address_conversion(),
            "ld" | "ldu" => self.load(),
            "st" => self.store(),
            "atom" | "red" => self.atomic(),
            "membar" | "fence" => self.fence(),
            "bra" | "brx" => self.branch(),
            "call" => self.call(),
            "ret" | "exit" | "trap" | "brkpt" | "nanosleep" | "activemask" => self.simple_control(),
            "bar" | "barrier" if !self.modifiers.contains(&"warp") => self.barrier(),
            "bar" | "shfl" | "vote" | "match" | "redux" => self.collective(),
            _ => Err(self.unknown()),
        }
    }

    fn unknown(&self) -> Error {
        Error::invalid(format!("unknown instruction '{}'", self.opcode))
    }

    fn take_with<T>(&mut self, meaning: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (index, found) = self.modifiers.iter().enumerate().find_map(|(at, word)| Some((at, meaning(word)?)))?;
        self.modifiers.remove(index);
        Some(found)
    }

    fn take(&mut self, modifier: &str) -> bool {
        self.take_any(&[modifier]).is_some()
    }

    fn take_any<'m>(&mut self, modifiers: &[&'m str]) -> Option<&'m str> {
        self.take_with(|word| modifiers.iter().copied().find(|&modifier| modifier == word))
    }

    fn take_from<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.take_with(|word| table.iter().find(|entry| entry.0 == word).map(|entry| entry.1))
    }

    /// Takes one of `modifiers`, which the instruction must have.
    fn need<'m>(&mut self, modifiers: &[&'m str]) -> Result<&'m str> {
        let found = self.take_any(modifiers);
        found.ok_or_else(|| Error::invalid(format!("'{}' needs .{}", self.opcode, modifiers.join(" or ."))))
    }

    fn need_from<T: Copy>(&mut self, table: &[(&str, T)]) -> Result<T> {
        self.take_from(table).ok_or_else(|| self.unknown())
    }

    /// Takes the next type, which `allowed` must accept.
    fn ty(&mut self, allowed: impl Fn(Type) -> bool) -> Result<Type> {
        self.take_with(Type::named).filter(|&ty| allowed(ty)).ok_or_else(|| self.unknown())
    }

    fn rounding(&mut self, suffix: &str) -> Option<Round> {
        self.take_with(|word| match word.strip_suffix(suffix)? {
            "rn" => Some(Round::NearestTiesToEven),
            "rz" => Some(Round::TowardZero),
            "rm" => Some(Round::TowardNegative),
            "rp" => Some(Round::TowardPositive),
            _ => None,
        })
    }

    /// An instruction whose first operand is its result, and whose others have the types `inputs`.
    fn compute(&mut self, result: Type, inputs: &[Type], formula: Formula) -> Result<Action> {
        self.count(1 + inputs.len())?;
        Ok(Action::Compute { results: vec![(self.target(0, result)?, formula)], operands: self.inputs(1, inputs)? })
    }
}
