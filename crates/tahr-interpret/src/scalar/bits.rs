//! Scalars as strings of bits.

use tahr_dialects::llvm;
use tahr_ir::{Float, IBig, Int, Type};

use crate::{Datum, Eval};

/// The number of bits of a number or a pointer.
pub(crate) fn width(ty: Type) -> Option<u32> {
    ty.width().or_else(|| llvm::is_ptr(ty).then_some(64))
}

pub(crate) fn of(scalar: &Datum) -> Eval<Int> {
    match scalar {
        Datum::Float(number) => Ok(Int::new(number.kind().width(), number.bits())),
        _ => scalar.as_int().cloned(),
    }
}

/// The scalar of the type `ty` that has these bits.
pub(crate) fn typed(bits: Int, ty: Type) -> Datum {
    match ty.as_float() {
        Some(kind) => Datum::Float(Float::from_bits(kind, u128::try_from(bits.unsigned()).unwrap_or(0))),
        None => Datum::Int(bits),
    }
}

/// Lays `lanes` of the type `from` end to end, lowest first, and cuts that into `count` lanes of the type `to`.
/// A lane with any bit from poison is poison.
pub(crate) fn regroup(lanes: &[Datum], from: Type, to: Type, count: usize) -> Eval<Vec<Datum>> {
    if from == to {
        return Ok(lanes.to_vec());
    }
    let [old, new] = [from, to].map(|ty| width(ty).unwrap_or(64).max(1) as usize);
    let cut = |lane: usize| {
        let (first, end) = (lane * new / old, ((lane + 1) * new).div_ceil(old));
        let mut joined = IBig::ZERO;
        for part in lanes[first.min(lanes.len())..end.min(lanes.len())].iter().rev() {
            if part.is_poison() {
                return Ok(part.clone());
            }
            joined = joined << old | of(part)?.unsigned();
        }
        Ok(typed(Int::new(new as u32, joined >> (lane * new - first * old)), to))
    };
    (0..count).map(cut).collect()
}
