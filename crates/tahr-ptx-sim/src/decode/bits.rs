//! Logic, shifts and bit fields.

use super::{Decoder, formula};
use crate::error::{Result, bail};
use crate::parse::Syntax::Vector;
use crate::program::{Action, Formula, Operand};
use crate::types::{Kind, Type, low_bits};

/// For each fixed mode of `prmt`, the general selector that each value of its two-bit one stands for.
const PERMUTATIONS: [(&str, [u64; 4]); 6] = [
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

fn permute(bytes: u64, selector: u64) -> u64 {
    (0..4).fold(0, |result, index| {
        let choice = selector >> (4 * index);
        let byte = (bytes >> (8 * (choice & 7))) as u8;
        result | u64::from(if choice & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }) << (8 * index)
    })
}

fn look_up([a, b, c, table]: [u64; 4]) -> u64 {
    let pick = |value: u64, wanted: u64| if wanted == 0 { !value } else { value };
    let rows = (0..8).filter(|row| table >> row & 1 == 1);
    rows.fold(0, |result, row| result | pick(a, row & 4) & pick(b, row & 2) & pick(c, row & 1))
}

/// `length` bits of `value` from `start`, extended as `ty` says.
fn extract(ty: Type, value: u64, start: u32, length: u32) -> u64 {
    if length == 0 {
        return 0;
    }
    Type { bits: length.min(64), ..ty }.extend((ty.number(value) >> start.min(127)) as u64)
}

impl Decoder<'_, '_> {
    pub(super) fn logic(&mut self) -> Result<Action> {
        let ty = self.ty(|ty| ty == Type::PREDICATE || (ty.kind == Kind::Bits && ty.bits >= 16))?;
        let (count, formula) = match self.name {
            "and" => (2, formula(|[a, b, ..]| a & b)),
            "or" => (2, formula(|[a, b, ..]| a | b)),
            "xor" => (2, formula(|[a, b, ..]| a ^ b)),
            "not" => (1, formula(|[a, ..]| !a)),
            "cnot" => (1, formula(|[a, ..]| (a == 0).into())),
            _ if ty == Type::B32 => (4, formula(look_up)),
            _ => return Err(self.unknown()),
        };
        self.compute(ty, &[ty; 4][..count], formula)
    }

    pub(super) fn shift(&mut self) -> Result<Action> {
        if self.name == "shf" {
            let (left, clamps) = (self.need(&["l", "r"])? == "l", self.need(&["clamp", "wrap"])? == "clamp");
            let ty = self.ty(|ty| ty == Type::B32)?;
            let funnel = formula(move |[low, high, count, _]| {
                let count = if clamps { count.min(32) } else { count & 31 };
                (high << 32 | low) >> if left { 32 - count } else { count }
            });
            return self.compute(ty, &[ty, ty, Type::U32], funnel);
        }
        let left = self.name == "shl";
        let ty = self.ty(|ty| ty.bits >= 16 && (ty.kind == Kind::Bits || (ty.is_integer() && !left)))?;
        let formula = match ty.kind {
            _ if left => formula(|[a, count, ..]| a.unbounded_shl(count as u32)),
            Kind::Signed => formula(move |[a, count, ..]| (ty.extend(a) as i64 >> count.min(63)) as u64),
            _ => formula(|[a, count, ..]| a.unbounded_shr(count as u32)),
        };
        self.compute(ty, &[ty, Type::U32], formula)
    }

    pub(super) fn bit_field(&mut self) -> Result<Action> {
        const U32: Type = Type::U32;
        let needs_sign = matches!(self.name, "bfind" | "bfe" | "szext");
        let ty = self.ty(|ty| ty.bits >= 32 && if needs_sign { ty.is_integer() } else { ty.kind == Kind::Bits })?;
        let (spare, byte) = (64 - ty.bits, |value: u64| u32::from(value as u8));
        let (result, inputs, formula): (_, &[Type], Formula) = match self.name {
            "popc" => (U32, &[ty], formula(|[a, ..]| a.count_ones().into())),
            "clz" => (U32, &[ty], formula(move |[a, ..]| (a.leading_zeros().saturating_sub(spare)).into())),
            "brev" => (ty, &[ty], formula(move |[a, ..]| a.reverse_bits() >> spare)),
            "bfind" => {
                let from_top = self.take("shiftamt");
                let find = move |number: i128| (if number < 0 { !number } else { number }).checked_ilog2();
                let position = move |bit| if from_top { ty.bits - 1 - bit } else { bit };
                (U32, &[ty], formula(move |[a, ..]| find(ty.number(a)).map_or(u32::MAX, position).into()))
            }
            "bfe" => (ty, &[ty, U32, U32], formula(move |[a, at, length, _]| extract(ty, a, byte(at), byte(length)))),
            "bfi" => {
                let insert = formula(move |[field, base, at, length]| {
                    let mask = low_bits(byte(length)).unbounded_shl(byte(at));
                    base & !mask | field.unbounded_shl(byte(at)) & mask
                });
                (ty, &[ty, ty, U32, U32], insert)
            }
            "bmsk" | "szext" if ty.bits == 32 => {
                let clamps = self.need(&["clamp", "wrap"])? == "clamp";
                let limit = move |count: u64| if clamps { count.min(32) } else { count & 31 } as u32;
                match self.name {
                    "bmsk" => (ty, &[U32, U32], formula(move |[at, length, ..]| low_bits(limit(length)) << limit(at))),
                    _ => (ty, &[ty, U32], formula(move |[a, length, ..]| extract(ty, a, 0, limit(length)))),
                }
            }
            "prmt" if ty.bits == 32 => {
                let mode = self.take_from(&PERMUTATIONS);
                let selector = move |c: u64| mode.map_or(c, |selectors| selectors[c as usize & 3]);
                (ty, &[ty; 3], formula(move |[a, b, c, _]| permute(b << 32 | a, selector(c))))
            }
            _ => return Err(self.unknown()),
        };
        self.compute(result, inputs, formula)
    }

    /// Copies, and packs or unpacks vectors.
    pub(super) fn mov(&mut self) -> Result<Action> {
        let elements = self.take_from(&[("v2", 2), ("v4", 4)]);
        let ty = self.ty(|ty| ty.bits != 8 && (ty.format().is_none() || (ty.bits >= 32 && !ty.is_packed())))?;
        self.count(2)?;
        let part = |count: usize| {
            if ty.kind != Kind::Bits || !matches!(count, 2 | 4) || ty.bytes() < count {
                bail!("a .{} cannot be split in {count} parts", ty.name());
            }
            Ok(Type { kind: Kind::Bits, bits: ty.bits / count as u32 })
        };
        let (operands, results) = match (elements, self.syntax(0)?, self.syntax(1)?) {
            (Some(count), ..) => {
                let copies = (0..count).map(|index| formula(move |inputs| inputs[index]));
                (self.values(1, ty, count)?, self.places(0, ty, count)?.into_iter().zip(copies).collect())
            }
            (_, Vector(targets), _) if targets.len() > 1 => {
                let part = part(targets.len())?;
                let mut results = Vec::new();
                for (target, shift) in targets.iter().zip((0..).step_by(part.bits as usize)) {
                    results.push((self.place(target, part, false)?, formula(move |[a, ..]| a >> shift as u32)));
                }
                (vec![self.input(1, ty)?], results)
            }
            (_, _, Vector(sources)) if sources.len() > 1 => {
                let part = part(sources.len())?;
                let mut operands = self.values(1, part, sources.len())?;
                operands.resize(4, Operand::Immediate(0));
                let pack = formula(move |parts| parts.iter().rev().fold(0, |all, &next| all << part.bits | next));
                (operands, vec![(self.target(0, ty)?, pack)])
            }
            _ => return self.compute(ty, &[ty], formula(|[a, ..]| a)),
        };
        Ok(Action::Compute { operands, results })
    }
}
