//! Conversions between types, and between state spaces.

use super::float::Trim;
use super::{Decoder, formula};
use crate::error::{Result, bail};
use crate::float::{Format, NEAREST, round_to_integer};
use crate::memory::{LOCAL_WINDOW, SHARED_WINDOW, resolve_generic};
use crate::program::{Action, Formula};
use crate::types::{Space, Type};

impl Decoder<'_, '_> {
    pub(super) fn conversion(&mut self) -> Result<Action> {
        let is_number = |ty: Type| ty.is_integer() || ty.format().is_some();
        let to = self.ty(is_number)?;
        let from = self.ty(|ty| is_number(ty) && !ty.is_packed() && (!to.is_packed() || ty.name() == "f32"))?;
        let saturates = self.take("sat");
        let flushes = [to, from].iter().any(|ty| ty.format() == Some(Format::F32)) && self.take("ftz");
        let trim = |format| Trim { format, flushes: flushes && format == Format::F32, saturates, rectifies: false };

        let formula = match (to.format().map(trim), from.format().map(trim)) {
            (None, None) if saturates => formula(move |[a, ..]| to.saturate(from.number(a))),
            (None, None) => formula(move |[a, ..]| to.extend(from.extend(a))),
            (Some(result), None) => {
                let Some(mode) = self.rounding("") else {
                    bail!("'{}' needs a rounding mode, such as .rn", self.opcode)
                };
                formula(move |[a, ..]| result.result(result.format.round_integer(from.number(a), mode)))
            }
            (None, Some(source)) => {
                let Some(mode) = self.rounding("i") else {
                    bail!("'{}' needs a rounding mode, such as .rzi", self.opcode)
                };
                // A NaN gives zero, but only the top bit where either type has 64.
                let for_nan = if from.bits == 64 || to.bits == 64 { to.extend(1 << (to.bits - 1)) } else { 0 };
                formula(move |[a, ..]| match source.format.value(source.operand(a)) {
                    value if value.is_nan() => for_nan,
                    value => to.saturate(round_to_integer(value, mode) as i128),
                })
            }
            (Some(result), Some(source)) => self.float_conversion(result, source, to.is_packed())?,
        };
        let count = 1 + usize::from(to.is_packed());
        self.count(1 + count)?;
        let operands = (1..=count).map(|index| self.value(&self.syntax(index)?, from, true)).collect::<Result<_>>()?;
        Ok(Action::Compute { operands, results: vec![(self.place(&self.syntax(0)?, to, true)?, formula)] })
    }

    fn float_conversion(&mut self, mut result: Trim, source: Trim, packs: bool) -> Result<Formula> {
        let (to, from) = (result.format, source.format);
        result.rectifies = to.bits() == 16 && self.take("relu");
        let stays_finite = to.bits() == 16 && self.take("satfinite");
        let to_integer = if to == from { self.rounding("i") } else { None };
        let mode = if to != from && to.bits() <= from.bits() { self.rounding("") } else { None };
        if to.bits() < from.bits() && mode.is_none() {
            bail!("'{}' needs a rounding mode, such as .rn", self.opcode);
        }
        let convert = move |bits| {
            let value = from.value(source.operand(bits));
            let bits =
                to.round(to_integer.map_or(value, |mode| round_to_integer(value, mode)), mode.unwrap_or(NEAREST));
            result.result(bits - u64::from(stays_finite && bits & !to.sign() == to.infinity()))
        };
        Ok(formula(move |[a, b, ..]| if packs { convert(a) << 16 | convert(b) } else { convert(a) }))
    }

    pub(super) fn address_conversion(&mut self) -> Result<Action> {
        let space = self.take_with(Space::named).ok_or_else(|| self.unknown())?;
        if self.name == "isspacep" {
            if space == Space::Constant {
                return Err(self.unknown());
            }
            let test = formula(move |[a, ..]| (resolve_generic(a).0 == space).into());
            return self.compute(Type::PREDICATE, &[Type::U64], test);
        }
        let window = match space {
            Space::Shared => SHARED_WINDOW,
            Space::Local => LOCAL_WINDOW,
            _ => 0,
        };
        let addend = if self.take("to") { window.wrapping_neg() } else { window };
        let ty = self.ty(|ty| ty == Type::U64)?;
        self.compute(ty, &[ty], formula(move |[a, ..]| a.wrapping_add(addend)))
    }
}
