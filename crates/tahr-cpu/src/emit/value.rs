//! Typed values, and constants.

use cranelift_codegen::ir::{self as clif, ConstantData, InstructionData, Opcode};
use smallvec::SmallVec;
use tahr_ir::{Float, FloatKind};

use super::{Element, Emitter, Shape, low_bits};

/// The registers of one value.
pub(crate) type Parts = SmallVec<[clif::Value; 4]>;

/// A number or a vector in registers.
#[derive(Clone, Copy)]
pub(crate) struct Val<'e> {
    pub emitter: &'e Emitter,
    pub shape: Shape,
    start: u32,
}

impl Emitter {
    pub fn value(&self, shape: Shape, parts: impl IntoIterator<Item = clif::Value>) -> Val<'_> {
        // Collected first: the iterator may make other values.
        let parts: Parts = parts.into_iter().collect();
        debug_assert_eq!(parts.len(), shape.registers());
        let mut pool = self.parts.borrow_mut();
        let start = pool.len() as u32;
        pool.extend(parts);
        Val { emitter: self, shape, start }
    }

    /// The value with `limbs` in every lane. Missing limbs are zero, and bits past the width are dropped.
    pub fn uniform(&self, shape: Shape, limbs: &[u64]) -> Val<'_> {
        let limb =
            |index: usize| limbs.get(index).unwrap_or(&0) & low_bits((shape.width() - 64 * index as u32).min(64));
        let scalar = shape.with_lanes(1);
        self.value(scalar, (0..shape.limbs()).map(|index| self.immediate(scalar.container, limb(index)))).splat(shape)
    }

    /// The value whose lanes have the limbs that `lane` gives.
    pub fn constant<L: AsRef<[u64]>>(&self, shape: Shape, lane: impl Fn(u32) -> L) -> Val<'_> {
        let first = lane(0);
        if (1..shape.lanes).all(|index| lane(index).as_ref() == first.as_ref()) {
            return self.uniform(shape, first.as_ref());
        }
        if shape.is_wide() {
            let lanes = (0..shape.lanes).map(|index| self.uniform(shape.with_lanes(1), lane(index).as_ref()));
            return Val::from_lanes(&lanes.collect::<Vec<_>>());
        }
        let mut bytes = Vec::new();
        for index in 0..shape.lanes {
            let bits = lane(index).as_ref()[0] & low_bits(shape.width());
            let bits = if shape.is_mask() { bits.wrapping_neg() } else { bits };
            bytes.extend(&bits.to_le_bytes()[..shape.container.bytes() as usize]);
        }
        bytes.resize(16 * shape.registers(), 0);
        let register = |bytes: &[u8]| {
            let handle = self.function().dfg.constants.insert(ConstantData::from(bytes));
            ins!(self, vconst(shape.register(), handle))
        };
        self.value(shape, bytes.chunks(16).map(register))
    }

    /// `value` in every lane, wrapped or with its sign extended.
    pub fn integer(&self, shape: Shape, value: i64) -> Val<'_> {
        let mut limbs: SmallVec<[u64; 2]> = smallvec::smallvec![(value >> 63) as u64; shape.limbs()];
        limbs[0] = value as u64;
        self.uniform(shape, &limbs)
    }

    /// A 64-bit integer or address.
    pub fn word(&self, value: i64) -> Val<'_> {
        self.integer(Shape::WORD, value)
    }

    /// The vector 0, 1, 2 and so on.
    pub fn lane_numbers(&self, shape: Shape) -> Val<'_> {
        self.constant(shape, |index| [u64::from(index)])
    }
}

impl<'e> Val<'e> {
    pub fn part(self, index: usize) -> clif::Value {
        self.emitter.parts.borrow()[self.start as usize + index]
    }

    pub fn parts(self) -> Parts {
        Parts::from_slice(&self.emitter.parts.borrow()[self.start as usize..][..self.shape.registers()])
    }

    /// The register of a value that has one.
    pub fn register(self) -> clif::Value {
        self.part(0)
    }

    pub fn width(self) -> u32 {
        self.shape.width()
    }

    /// The same registers, read as another shape.
    pub(super) fn viewed_as(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub(super) fn map(self, change: impl FnMut(clif::Value) -> clif::Value) -> Self {
        self.emitter.value(self.shape, self.parts().into_iter().map(change))
    }

    /// Combines the registers of two values of one type in pairs.
    pub(super) fn zip(self, other: Self, mut combine: impl FnMut(clif::Value, clif::Value) -> clif::Value) -> Self {
        let pairs = self.parts().into_iter().zip(other.in_container(self.shape.container).parts());
        self.emitter.value(self.shape, pairs.map(|(left, right)| combine(left, right)))
    }

    pub(super) fn unary(self, opcode: Opcode) -> Self {
        self.map(|part| self.emitter.unary(opcode, self.shape.register(), part))
    }

    pub(super) fn binary(self, opcode: Opcode, other: Self) -> Self {
        self.zip(other, |left, right| self.emitter.binary(opcode, left, right))
    }

    /// An integer constant of this shape.
    pub fn int(self, value: i64) -> Self {
        self.emitter.integer(self.shape, value)
    }

    /// The constant of this shape in which only the highest bit is set.
    pub fn sign_bit(self) -> Self {
        let mut limbs = vec![0; self.shape.limbs()];
        limbs[self.shape.limbs() - 1] = 1 << ((self.width() - 1) % 64);
        self.emitter.uniform(self.shape, &limbs)
    }

    /// A float constant of this shape.
    pub fn float(self, value: f64) -> Self {
        let kind = match self.shape.element {
            Element::F16 => FloatKind::F16,
            Element::BF16 => FloatKind::BF16,
            Element::F32 => FloatKind::F32,
            _ => FloatKind::F64,
        };
        self.emitter.uniform(self.shape, &[Float::from_f64(kind, value).bits() as u64])
    }

    /// The register that fills every lane, if that is known and the value is not wide.
    pub(super) fn uniform_register(self) -> Option<clif::Value> {
        let first = self.register();
        if !self.shape.is_packed() {
            return (!self.shape.is_wide()).then_some(first);
        }
        match self.emitter.definition(first)? {
            InstructionData::Unary { opcode: Opcode::Splat, arg } => {
                self.parts().iter().all(|&part| part == first).then_some(arg)
            }
            _ => None,
        }
    }

    /// The bits of every lane, if they are the same constant.
    pub fn known_bits(self) -> Option<u64> {
        match self.emitter.definition(self.uniform_register()?)? {
            InstructionData::UnaryImm { imm, .. } => Some(imm.bits() as u64 & low_bits(self.width())),
            InstructionData::UnaryIeee32 { imm, .. } => Some(imm.bits().into()),
            InstructionData::UnaryIeee64 { imm, .. } => Some(imm.bits()),
            _ => None,
        }
    }
}
