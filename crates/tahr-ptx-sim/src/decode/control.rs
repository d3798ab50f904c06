//! Branches, calls, barriers, and the instructions in which a warp's threads meet.

use super::Decoder;
use crate::error::{Result, bail};
use crate::parse::{Literal, Symbol, Syntax};
use crate::program::{Action, Barrier, Collective, Meeting, Operand, Reduction, Shuffle, Slot, Vote};
use crate::types::{Kind, Space, Type};

impl<'a> Decoder<'a, '_> {
    pub(super) fn branch(&mut self) -> Result<Action> {
        self.take("uni");
        let action = match self.name {
            "bra" => self.count(1).map(|()| Action::Branch(0))?,
            _ => {
                self.need(&["idx"])?;
                self.count(2)?;
                Action::BranchTable { index: self.input(0, Type::U32)?, targets: Vec::new() }
            }
        };
        let Some(&Syntax::Name(label, 0)) = self.operands.last() else { bail!("'{}' needs a label", self.opcode) };
        self.label = Some(label);
        Ok(action)
    }

    pub(super) fn simple_control(&mut self) -> Result<Action> {
        let (count, action) = match self.name {
            "ret" => {
                self.take("uni");
                (0, Action::Return)
            }
            "exit" => (0, Action::Exit),
            "nanosleep" => {
                self.need(&["u32"])?;
                (1, self.input(0, Type::U32).map(|_| Action::Sleep)?)
            }
            "activemask" => {
                self.need(&["b32"])?;
                (1, Action::ActiveMask(self.target(0, Type::B32)?))
            }
            _ => (0, Action::Trap),
        };
        self.count(count).map(|()| action)
    }

    /// The list in parentheses at `index`, if there is one. It moves `index` on.
    fn slots(&mut self, index: &mut usize) -> Result<Vec<Slot>> {
        let Some(Syntax::List(items)) = self.operands.get(*index).cloned() else { return Ok(Vec::new()) };
        *index += 1;
        let slot = |item: Syntax<'a>| match item {
            Syntax::Literal(Literal::Integer(bits) | Literal::Float(_, bits)) => Ok(Slot::Immediate(bits)),
            Syntax::Name(name, 0) => match (self.scopes.find(name), self.find_register(name)) {
                (Some(Symbol::Variable { space: Space::Parameter, address: Operand::Local(offset), size }), _) => {
                    Ok(Slot::Memory { offset: offset as usize, size })
                }
                (_, Some((ty, register))) => Ok(Slot::Register(register, ty.bytes())),
                _ => bail!("'{name}' is neither a register nor a .param variable"),
            },
            _ => bail!("a call takes registers, literals and .param variables"),
        };
        items.into_iter().map(slot).collect()
    }

    pub(super) fn call(&mut self) -> Result<Action> {
        self.take("uni");
        let mut index = 0;
        let results = self.slots(&mut index)?;
        let Syntax::Name(name, 0) = self.syntax(index)? else { bail!("a call needs a function") };
        let symbol = self.scopes.find(name);
        if symbol.is_none() {
            bail!("the function '{name}' is not declared before this call");
        }
        let callee = self.input(index, Type::U64)?;
        index += 1;
        let arguments = self.slots(&mut index)?;
        match symbol {
            Some(Symbol::Function(function)) => {
                self.count(index)?;
                self.program.functions[function].check_call(&arguments, &results)?;
            }
            // The prototype follows.
            _ => self.count(index + 1)?,
        }
        Ok(Action::Call { callee, arguments, results })
    }

    pub(super) fn barrier(&mut self) -> Result<Action> {
        self.take("cta");
        let aligned = self.name == "bar" || self.take("aligned");
        let kind = self.need(&["sync", "arrive", "red"])?;
        let (mut first, mut end, mut reduction) = (0, self.operands.len(), None);
        if kind == "red" {
            let vote = self.need_from(&[("popc", Vote::Count), ("and", Vote::All), ("or", Vote::Any)])?;
            let ty = self.ty(|ty| ty == if vote == Vote::Count { Type::U32 } else { Type::PREDICATE })?;
            (first, end) = (1, end.saturating_sub(1));
            reduction = Some((vote, self.target(0, ty)?, self.input(end, Type::PREDICATE)?));
        }
        let threads = match end.saturating_sub(first) {
            1 if kind != "arrive" => None,
            2 => Some(self.input(first + 1, Type::U32)?),
            _ => bail!("'{}' needs a barrier's number and a count of threads", self.opcode),
        };
        let number = self.input(first, Type::U32)?;
        Ok(Action::Barrier(Barrier { number, threads, waits: kind != "arrive", aligned, reduction }))
    }

    pub(super) fn collective(&mut self) -> Result<Action> {
        // Before sm_70, shuffles and votes could do without a mask.
        let is_legacy =
            matches!(self.name, "shfl" | "vote") && self.program.chip < 70 && !self.modifiers.contains(&"sync");
        if !is_legacy {
            self.need(&["sync"])?;
        }
        let (kind, result, inputs) = match self.name {
            "shfl" => {
                use Shuffle::{Butterfly, Down, Index, Up};
                let mode = self.need_from(&[("up", Up), ("down", Down), ("bfly", Butterfly), ("idx", Index)])?;
                (Meeting::Shuffle(mode), Some(self.ty(|ty| ty == Type::B32)?), vec![Type::B32; 3])
            }
            "vote" => {
                use Vote::{All, Any, Ballot, Uniform};
                let vote = self.need_from(&[("all", All), ("any", Any), ("uni", Uniform), ("ballot", Ballot)])?;
                let ty = self.ty(|ty| ty == if vote == Ballot { Type::B32 } else { Type::PREDICATE })?;
                (Meeting::Vote(vote), Some(ty), vec![Type::PREDICATE])
            }
            "match" => {
                let kind = self.need_from(&[("any", Meeting::MatchAny), ("all", Meeting::MatchAll)])?;
                (kind, Some(Type::B32), vec![self.ty(|ty| ty.kind == Kind::Bits && ty.bits >= 32)?])
            }
            "redux" => {
                let reduction = self.need_from(&Reduction::NAMES)?;
                let ty = self
                    .ty(|ty| ty.bits == 32 && if reduction.is_bitwise() { ty == Type::B32 } else { ty.is_integer() })?;
                (Meeting::Reduce(reduction, ty), Some(ty), vec![ty])
            }
            _ => self.need(&["warp"]).map(|_| (Meeting::Synchronise, None, Vec::new()))?,
        };
        let first = usize::from(result.is_some());
        self.count(first + inputs.len() + usize::from(!is_legacy))?;
        let (target, flag) = match (result, kind) {
            (Some(ty), Meeting::Shuffle(_) | Meeting::MatchAll) => {
                self.target_and_flag(ty).map(|(target, flag)| (Some(target), flag))?
            }
            _ => (result.map(|ty| self.target(0, ty)).transpose()?, None),
        };
        let members = if is_legacy { None } else { Some(self.input(first + inputs.len(), Type::B32)?) };
        Ok(Action::Collective(Collective { kind, members, operands: self.inputs(first, &inputs)?, target, flag }))
    }
}
