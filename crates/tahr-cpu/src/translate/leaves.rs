//! Calls the leaf that stands for a loop nest.

use cranelift_codegen::ir::{AbiParam, Signature, types};
use cranelift_codegen::isa::CallConv;
use tahr_ir::Result;

use super::{Row, Translator};
use crate::emit::{Callee, Reference};
use crate::wide::Leaf;

impl Translator<'_> {
    /// Takes the place of the nest's blocks, once the header has its arguments.
    pub(super) fn call_leaf(&mut self, leaf: &Leaf) -> Result {
        let (ir, emitter, (exit, way)) = (self.ir, self.emitter, leaf.nest.exit);
        let record = emitter.stack_space(leaf.record.size, 64);
        for field in &leaf.record.inputs {
            let member = self.types.member_leaves(field.value.ty(ir), &field.position).start;
            let input = self.row(field.value)[member];
            let input = input.resize(field.width, input.shape.is_mask());
            let input = if field.is_splat { input.lane(0) } else { input };
            record.store(input, field.offset);
        }
        let mut signature = Signature::new(CallConv::SystemV);
        signature.params.push(AbiParam::new(types::I64));
        emitter.call(Callee::Near(Reference::Symbol(leaf.name)), signature, &[record.register()]);
        for field in &leaf.record.outputs {
            let shape = crate::types::shape(field.value.ty(ir)).map_err(|message| exit.error(ir, message))?;
            self.values.insert(field.value, Row::from_slice(&[record.load(shape, field.offset)]));
        }
        self.follow((exit.successors(ir)[way], leaf.nest.passed_out(ir)))
    }
}
