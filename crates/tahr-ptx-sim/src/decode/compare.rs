//! Comparisons and selections.

use std::cmp::Ordering;

use super::{Decoder, formula};
use crate::error::Result;
use crate::float::{Format, NEAREST};
use crate::program::{Action, Operand};
use crate::types::{Kind, Type};

// A relation is the set of the outcomes for which it holds.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

const ORDERED: [(&str, u8); 6] = [
    ("eq", EQUAL),
    ("ne", LESS | GREATER),
    ("lt", LESS),
    ("le", LESS | EQUAL),
    ("gt", GREATER),
    ("ge", GREATER | EQUAL),
];
const UNSIGNED: [(&str, u8); 4] = [("lo", LESS), ("ls", LESS | EQUAL), ("hi", GREATER), ("hs", GREATER | EQUAL)];

#[derive(Clone, Copy)]
struct Comparison {
    ty: Type,
    relation: u8,
    flushes: bool,
}

impl Comparison {
    /// Compares two numbers, or the halves of two pairs that start at bit `shift`.
    #[inline]
    fn holds(self, a: u64, b: u64, shift: u32) -> bool {
        let ordering = match self.ty.kind {
            Kind::Float(format) => {
                let value = |bits: u64| format.value(if self.flushes { format.flush(bits) } else { bits });
                value(a >> shift).partial_cmp(&value(b >> shift))
            }
            Kind::Signed => Some((self.ty.extend(a) as i64).cmp(&(self.ty.extend(b) as i64))),
            _ => Some(a.cmp(&b)),
        };
        let outcome = match ordering {
            Some(Ordering::Less) => LESS,
            Some(Ordering::Equal) => EQUAL,
            Some(Ordering::Greater) => GREATER,
            None => UNORDERED,
        };
        self.relation & outcome != 0
    }
}

impl Decoder<'_, '_> {
    fn relation(&mut self, ty: Type) -> Result<u8> {
        let found = match ty.kind {
            Kind::Float(_) => self.take_with(|word| match word {
                "num" => Some(LESS | EQUAL | GREATER),
                "nan" => Some(UNORDERED),
                _ => ORDERED.iter().find(|entry| Some(entry.0) == word.strip_suffix('u')).map(|e| e.1 | UNORDERED),
            }),
            Kind::Unsigned => self.take_from(&UNSIGNED),
            _ => None,
        };
        found.map_or_else(|| self.need_from(&ORDERED[..if ty.kind == Kind::Bits { 2 } else { 6 }]), Ok)
    }

    pub(super) fn comparison(&mut self) -> Result<Action> {
        let result = if self.name == "set" { Some(self.ty(|ty| ty.bits >= 16)?) } else { None };
        let ty = self.ty(|ty| ty.bits >= 16)?;
        let flushes = matches!(ty.format(), Some(Format::F16 | Format::F32)) && self.take("ftz");
        let comparison = Comparison { ty, relation: self.relation(ty)?, flushes };
        // The truth table of the operation that joins the outcome with a third operand.
        let join = self.take_from(&[("and", 0b1000u64), ("or", 0b1110), ("xor", 0b0110)]);
        self.count(3 + usize::from(join.is_some()))?;
        let mut operands = self.inputs(1, &[ty; 2])?;
        operands.push(if join.is_some() { self.input(3, Type::PREDICATE)? } else { Operand::Immediate(1) });
        let table = join.unwrap_or(0b1000);
        let outcome = move |[a, b, c, _]: [u64; 4], shift, negated: bool| {
            table >> (2 * u64::from(comparison.holds(a, b, shift) != negated) + c) & 1
        };

        let results = if let Some(result) = result {
            let truth = result.format().map_or(u64::MAX, |format| format.round(1.0, NEAREST));
            let set = formula(move |inputs| {
                let half = |shift| (outcome(inputs, shift, false) * (truth & 0xffff)) << shift;
                if ty.is_packed() { half(0) | half(16) } else { outcome(inputs, 0, false) * truth }
            });
            vec![(self.target(0, result)?, set)]
        } else {
            // The second result is the opposite of the first, or that of a pair's upper halves.
            let (first, second) = self.target_and_flag(Type::PREDICATE)?;
            let both = [(Some(first), 0, false), if ty.is_packed() { (second, 16, false) } else { (second, 0, true) }];
            let test = |shift, negated| formula(move |inputs| outcome(inputs, shift, negated));
            both.into_iter().filter_map(|(target, shift, negated)| Some((target?, test(shift, negated)))).collect()
        };
        Ok(Action::Compute { operands, results })
    }

    pub(super) fn selection(&mut self) -> Result<Action> {
        let ty = self.ty(|ty| ty.bits >= 16 && ty.format().is_none_or(|format| format.bits() > 16))?;
        if self.name == "selp" {
            return self.compute(ty, &[ty, ty, Type::PREDICATE], formula(|[a, b, c, _]| if c != 0 { a } else { b }));
        }
        let tested = self.ty(|ty| matches!(ty.name(), "s32" | "f32"))?;
        let comparison = Comparison { ty: tested, relation: GREATER | EQUAL, flushes: self.take("ftz") };
        self.compute(ty, &[ty, ty, tested], formula(move |[a, b, c, _]| if comparison.holds(c, 0, 0) { a } else { b }))
    }

    pub(super) fn classification(&mut self) -> Result<Action> {
        let ty = self.ty(|ty| matches!(ty.name(), "f32" | "f64"))?;
        let format = ty.format().ok_or_else(|| self.unknown())?;
        let class = self.need(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"])?;
        let test = formula(move |[a, ..]| {
            let (value, is_subnormal) = (format.value(a), format.flush(a) != a);
            u64::from(match class {
                "finite" => value.is_finite(),
                "infinite" => value.is_infinite(),
                "number" => !value.is_nan(),
                "notanumber" => value.is_nan(),
                // PTX counts zero as normal.
                "normal" => value.is_finite() && !is_subnormal,
                _ => is_subnormal,
            })
        });
        self.compute(Type::PREDICATE, &[ty], test)
    }
}
