//! Resolves operands, and checks their types as `ptxas` does.

use super::Decoder;
use crate::error::{Result, bail};
use crate::memory::{FUNCTION_WINDOW, SHARED_SLOT_BITS};
use crate::parse::{Symbol, Syntax};
use crate::program::{Operand, Register, Special};
use crate::types::{Kind, Space, Type, low_bits};

fn special(name: &str) -> Option<Operand> {
    let special = match name.split_once('.') {
        Some((name, axis)) => {
            let axis = ["x", "y", "z"].iter().position(|&known| known == axis)?;
            match name {
                "%tid" => Special::Thread(axis),
                "%ntid" => Special::BlockSize(axis),
                "%ctaid" => Special::Block(axis),
                "%nctaid" => Special::GridSize(axis),
                _ => return None,
            }
        }
        None => match name {
            "WARP_SZ" => return Some(Operand::Immediate(32)),
            "%nwarpid" => return Some(Operand::Immediate(64)),
            "%nsmid" => return Some(Operand::Immediate(1)),
            "%smid" | "%gridid" => return Some(Operand::Immediate(0)),
            "%warpid" => Special::Warp,
            "%laneid" => Special::Lane,
            "%lanemask_eq" => Special::LaneMask([false, true, false]),
            "%lanemask_lt" => Special::LaneMask([true, false, false]),
            "%lanemask_le" => Special::LaneMask([true, true, false]),
            "%lanemask_ge" => Special::LaneMask([false, true, true]),
            "%lanemask_gt" => Special::LaneMask([false, false, true]),
            "%dynamic_smem_size" => Special::DynamicSharedSize,
            "%clock" | "%globaltimer_lo" => Special::Clock { mask: low_bits(32) },
            "%clock64" | "%globaltimer" => Special::Clock { mask: u64::MAX },
            _ => return None,
        },
    };
    Some(Operand::Special(special))
}

/// Checks that a register can stand where an instruction wants `wanted`. Loads, stores and conversions take wider ones.
fn check_type(name: &str, declared: Type, wanted: Type, may_be_wider: bool) -> Result<()> {
    let kinds_agree = match (declared.kind, wanted.kind) {
        (Kind::Predicate, _) | (_, Kind::Predicate) => declared == wanted,
        (Kind::Bits, _) | (_, Kind::Bits) => true,
        (Kind::Float(_), _) | (_, Kind::Float(_)) => declared == wanted,
        _ => true,
    };
    if !kinds_agree || declared.bits < wanted.bits || (declared.bits > wanted.bits && !may_be_wider) {
        bail!("'{name}' is a .{} register, but the instruction needs .{} here", declared.name(), wanted.name());
    }
    Ok(())
}

impl<'a> Decoder<'a, '_> {
    pub(super) fn count(&self, count: usize) -> Result<()> {
        if self.operands.len() != count {
            bail!("'{}' takes {count} operands, but has {}", self.opcode, self.operands.len());
        }
        Ok(())
    }

    pub(super) fn syntax(&self, index: usize) -> Result<Syntax<'a>> {
        let Some(syntax) = self.operands.get(index) else { bail!("'{}' has too few operands", self.opcode) };
        Ok(syntax.clone())
    }

    /// The scalar register called `name`, if there is one.
    pub(super) fn find_register(&mut self, name: &'a str) -> Option<(Type, Register)> {
        let (ty, registers) = self.scopes.registers(name, self.function)?;
        (registers.len() == 1).then(|| (ty, registers[0]))
    }

    /// A register that the program cannot name. All uses of one `name` in a function share it.
    pub(super) fn hidden_register(&mut self, name: &'static str, ty: Type) -> Result<Register> {
        if self.scopes.find(name).is_none() {
            self.scopes.declare_in(1, name, Symbol::Register { ty, elements: 1 })?;
        }
        self.register(name, ty, false)
    }

    pub(super) fn register(&mut self, name: &'a str, ty: Type, may_be_wider: bool) -> Result<Register> {
        let Some((declared, register)) = self.find_register(name) else { bail!("'{name}' is not a declared register") };
        check_type(name, declared, ty, may_be_wider).map(|()| register)
    }

    pub(super) fn place(&mut self, syntax: &Syntax<'a>, ty: Type, may_be_wider: bool) -> Result<Register> {
        let Syntax::Name(name, 0) = *syntax else { bail!("the result of '{}' must be a register", self.opcode) };
        // What is written to `_` is dropped, and nothing can read it.
        if name == "_" { self.hidden_register("<sink>", Type::U64) } else { self.register(name, ty, may_be_wider) }
    }

    pub(super) fn target(&mut self, index: usize, ty: Type) -> Result<Register> {
        self.place(&self.syntax(index)?, ty, false)
    }

    /// A first operand of the form `d` or `d|p`.
    pub(super) fn target_and_flag(&mut self, ty: Type) -> Result<(Register, Option<Register>)> {
        match self.syntax(0)? {
            Syntax::Pair(target, flag) => {
                let mut place = |name, ty| self.place(&Syntax::Name(name, 0), ty, false);
                Ok((place(target, ty)?, Some(place(flag, Type::PREDICATE)?)))
            }
            _ => Ok((self.target(0, ty)?, None)),
        }
    }

    /// The space and address of a variable or a function, plus `offset`.
    pub(super) fn address_of(&mut self, name: &str, offset: u64) -> Option<(Space, Operand)> {
        match self.scopes.find(name)? {
            Symbol::Variable { space, address, .. } => {
                if let (Space::Shared, Operand::Immediate(address)) = (space, address) {
                    self.function.used_shared.push((address >> SHARED_SLOT_BITS) as usize);
                }
                let address = match address {
                    Operand::Immediate(address) => Operand::Immediate(address.wrapping_add(offset)),
                    Operand::Local(address) => Operand::Local(address.wrapping_add(offset)),
                    Operand::Global(index, _) => Operand::Global(index, offset),
                    other => other,
                };
                Some((space, address))
            }
            Symbol::Function(index) if offset == 0 => {
                self.function.used_functions.push(index);
                Some((Space::Generic, Operand::Immediate(FUNCTION_WINDOW + index as u64)))
            }
            _ => None,
        }
    }

    pub(super) fn value(&mut self, syntax: &Syntax<'a>, ty: Type, may_be_wider: bool) -> Result<Operand> {
        match *syntax {
            Syntax::Literal(literal) => literal.bits(ty).map(Operand::Immediate),
            Syntax::Not(name) if ty == Type::PREDICATE => Ok(Operand::Not(self.register(name, ty, false)?.index)),
            Syntax::Name(name, offset) => {
                let is_integral = ty.is_integer() || ty.kind == Kind::Bits;
                if is_integral && let Some((_, address)) = self.address_of(name, offset) {
                    return Ok(address);
                }
                match special(name) {
                    _ if offset != 0 => bail!("'{name}' is not a variable, and cannot have an offset"),
                    Some(special) if is_integral => Ok(special),
                    _ => Ok(Operand::Register(self.register(name, ty, may_be_wider)?.index)),
                }
            }
            _ => bail!("'{}' needs a register or a literal here", self.opcode),
        }
    }

    pub(super) fn input(&mut self, index: usize, ty: Type) -> Result<Operand> {
        self.value(&self.syntax(index)?, ty, false)
    }

    pub(super) fn inputs(&mut self, first: usize, types: &[Type]) -> Result<Vec<Operand>> {
        types.iter().enumerate().map(|(index, &ty)| self.input(first + index, ty)).collect()
    }

    /// The `count` registers that an operand names: in braces, or as one vector register.
    pub(super) fn places(&mut self, index: usize, ty: Type, count: usize) -> Result<Vec<Register>> {
        match self.syntax(index)? {
            Syntax::Vector(items) if items.len() == count => {
                items.iter().map(|item| self.place(item, ty, true)).collect()
            }
            single if count == 1 => Ok(vec![self.place(&single, ty, true)?]),
            Syntax::Name(name, 0)
                if let Some((declared, registers)) = self.scopes.registers(name, self.function)
                    && registers.len() == count =>
            {
                check_type(name, declared, ty, true).map(|()| registers)
            }
            _ => bail!("'{}' needs a vector of {count} elements", self.opcode),
        }
    }

    /// Like [`Self::places`], but literals may stand among them.
    pub(super) fn values(&mut self, index: usize, ty: Type, count: usize) -> Result<Vec<Operand>> {
        match self.syntax(index)? {
            Syntax::Vector(items) if items.len() == count => {
                items.iter().map(|item| self.value(item, ty, true)).collect()
            }
            single if count == 1 => Ok(vec![self.value(&single, ty, true)?]),
            _ => Ok(self.places(index, ty, count)?.iter().map(|register| Operand::Register(register.index)).collect()),
        }
    }
}
