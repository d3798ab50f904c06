//! Operands: constants, and what comes in and goes out through the record.

use regalloc2::VReg;
use tahr_dialects::llvm;
use tahr_ir::Value;

use super::lanes::broadcaster;
use super::memory::mover;
use super::{Selector, Val, bank, is_word};
use crate::emit::Shape;
use crate::image::Image;
use crate::wide::Field;
use crate::wide::code::{Address, Instruction, Operand, RECORD};

fn in_record(offset: u32) -> Operand {
    Operand::Memory(Address { base: RECORD, index: None, displacement: offset as i32 })
}

impl Selector<'_> {
    pub(super) fn value(&mut self, value: Value) -> Option<Val> {
        if let Some(&known) = self.values.get(&value) {
            return Some(known);
        }
        let (ir, shape) = (self.ir, self.shape(value)?);
        if let Some(lanes) = self.lanes_of_constant(value) {
            return self.constant(shape, &lanes);
        }
        match self.nest.definition(value, ir) {
            Some(op) => self.member(op.cast(ir)?),
            None => self.input(value, &[], value),
        }
    }

    /// Follows a struct back to where the member was put in.
    fn member(&mut self, extraction: llvm::ExtractValue) -> Option<Val> {
        let ir = self.ir;
        let (position, mut container) = (extraction.position(ir), extraction.operand(ir, 0));
        while let Some(op) = self.nest.definition(container, ir) {
            let inserted = op.cast::<llvm::InsertValue>(ir)?.position(ir);
            if inserted == position {
                return tahr_ir::with_stack(|| self.value(op.operand(ir, 1)));
            } else if position.starts_with(&inserted) {
                return None;
            }
            container = op.operand(ir, 0);
        }
        let is_outside = container.block(ir).is_some_and(|block| !self.nest.contains(block));
        self.input(Some(container).filter(|_| is_outside)?, &position, extraction.result(ir))
    }

    /// The offset of a new field.
    fn reserve(&mut self, shape: Shape) -> u32 {
        let size = (shape.bits() / 8).max(4);
        self.record.size = self.record.size.next_multiple_of(size) + size;
        self.record.size - size
    }

    /// What `value`, or a member of it, is before the nest. It has the type of `like`.
    pub(super) fn input(&mut self, value: Value, position: &[i64], like: Value) -> Option<Val> {
        self.input_as(value, position, self.shape(like)?)
    }

    /// A mask from before the nest, as a vector of 0 and -1.
    pub(super) fn mask_input(&mut self, mask: Value, shape: Shape) -> Option<Val> {
        let is_outside = mask.block(self.ir).is_some_and(|block| !self.nest.contains(block));
        self.input_as(Some(mask).filter(|_| is_outside)?, &[], shape)
    }

    fn input_as(&mut self, value: Value, position: &[i64], shape: Shape) -> Option<Val> {
        let key = (value, position.to_vec(), shape.width());
        // A vector that Cranelift has just stored in pieces is slow to load.
        let is_splat = shape.lanes > 1 && value.op(self.ir).and_then(|op| self.splatted(op)).is_some();
        if !self.inputs.contains_key(&key) {
            let offset = self.reserve(if is_splat { shape.with_lanes(1) } else { shape });
            self.record.inputs.push(Field {
                value,
                position: position.to_vec(),
                is_splat,
                width: shape.width().max(32),
                offset,
            });
            self.inputs.insert(key.clone(), offset);
        }
        let mnemonic = if is_splat { broadcaster(shape) } else { mover(shape) };
        Some(Val { reg: self.b.op(mnemonic, bank(shape), &[in_record(self.inputs[&key])])?, shape })
    }

    /// The stores that end the function.
    pub(super) fn outputs(&mut self) -> Option<Vec<(Option<VReg>, Instruction)>> {
        let results = self.nest.results(self.ir, self.b.tree).into_iter();
        let store = |result: Value| {
            let value = self.value(result)?;
            let offset = self.reserve(value.shape);
            self.record.outputs.push(Field {
                value: result,
                position: Vec::new(),
                is_splat: false,
                width: value.shape.width(),
                offset,
            });
            let step = self.b.step(mover(value.shape), &[in_record(offset), value.reg.into()])?;
            Some((None, Instruction { comparison: None, step, tied: None }))
        };
        results.map(store).collect()
    }

    /// The bits of each lane of a constant.
    pub(super) fn lanes_of_constant(&self, value: Value) -> Option<Vec<u64>> {
        let (ir, op) = (self.ir, value.op(self.ir)?);
        if !matches!(op.name(ir), "llvm.mlir.constant" | "llvm.mlir.zero" | "llvm.mlir.undef" | "llvm.mlir.poison") {
            return None;
        }
        let shape = crate::types::shape(value.ty(ir)).ok().filter(|shape| !shape.is_wide() && shape.lanes <= 16)?;
        let image = match op.cast::<llvm::Constant>(ir) {
            Some(_) => Image::of_attribute(op.attr(ir, "value")?, value.ty(ir), self.module).ok()?,
            None => Image::default(),
        };
        let lane = |lane: u32| image.bits((lane * shape.width()).into(), shape.width())[0];
        Some((0..shape.lanes).map(|index| lane(index) & (u64::MAX >> (64 - shape.width()))).collect())
    }

    /// The bits of a constant that has the same in every lane.
    pub(super) fn known_bits(&self, value: Value) -> Option<u64> {
        let lanes = self.lanes_of_constant(value)?;
        lanes.iter().all(|&lane| lane == lanes[0]).then_some(lanes[0])
    }

    /// The same as a signed number, but a truth value is 0 or 1.
    pub(super) fn known_integer(&self, value: Value) -> Option<i64> {
        let bits = self.known_bits(value)?;
        Some(if value.ty(self.ir).scalar().width() == Some(32) { (bits as i32).into() } else { bits as i64 })
    }

    /// A value with these bits in its lanes, over and over.
    pub(super) fn constant(&mut self, shape: Shape, lanes: &[u64]) -> Option<Val> {
        if is_word(shape) {
            return Some(Val { reg: self.b.word(bank(shape), lanes[0] as i64)?, shape });
        }
        let bytes = |lane: &u64| lane.to_le_bytes().into_iter().take(shape.width() as usize / 8);
        let bytes = lanes.iter().cycle().take(shape.lanes as usize).flat_map(bytes).collect();
        Some(Val { reg: self.b.vector(bytes)?, shape })
    }
}
