//! Turning the region that initialises a global into one constant.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tahr_dialects::llvm::{self, ExtractValue, GepIndex, GetElementPtr, InsertElement, InsertValue, Return};
use tahr_ir::{Block, Op, Result, Value};

use crate::constants::Constant;
use crate::{Emitter, Text, spelling};

/// The longest expression. Each op repeats the text of its operands, so a few ops could otherwise fill the memory.
const MAX_EXPRESSION_BYTES: usize = 1 << 16;

type Known = FxHashMap<Value, Rc<Constant>>;

impl Emitter<'_> {
    /// What the block returns.
    pub fn initial_value(&mut self, block: Block) -> Result<Option<Rc<Constant>>> {
        let (ir, mut known) = (self.ir, Known::default());
        for op in block.ops(ir) {
            if let Some(end) = op.cast::<Return>(ir) {
                return Ok(end.arg(ir).and_then(|value| known.remove(&value)));
            }
            let constant = self.evaluate(op, &mut known).map_err(self.blame(op))?;
            known.insert(op.result(ir), constant);
        }
        Ok(None)
    }

    fn evaluate(&mut self, op: Op, known: &mut Known) -> Result<Rc<Constant>, String> {
        let ir = self.ir;
        let refusal = || "cannot be part of a constant in LLVM IR".to_string();
        let &[result] = op.results(ir) else { return Err(refusal()) };
        if let Some(attr) = self.constant_attr(result) {
            return self.constant_from(attr, result.ty(ir)).map(Rc::new);
        }
        if let Some(extract) = op.cast::<ExtractValue>(ir) {
            let (whole, position) = (extract.container(ir), extract.position(ir));
            let (mut member, mut ty) = (known[&whole].clone(), whole.ty(ir));
            for &index in position.iter() {
                member = member.member(ty, index.cast_unsigned())?;
                ty = llvm::member_type(ty, &[index]).ok_or_else(refusal)?;
            }
            return Ok(member);
        }
        let lane = op.cast::<InsertElement>(ir).and_then(|insert| insert.position(ir).constant_int(ir));
        let position = op.cast::<InsertValue>(ir).map(|insert| insert.position(ir).to_vec());
        if let Some(position) = position.or(lane.map(|lane| vec![lane])) {
            let (container, value) = (op.operand(ir, 0), known[&op.operand(ir, 1)].clone());
            let mut whole = known[&container].clone();
            // With its last owner gone, a container changes in place, so a long chain of insertions takes linear time.
            if container.single_use(ir).is_some() {
                known.remove(&container);
            }
            return whole.insert(container.ty(ir), &position, value).map(|()| whole);
        }
        let name = op.name(ir).strip_prefix("llvm.").unwrap_or_default();
        let mut typed = |value: Value| -> Text {
            Ok(format!("{} {}", self.ty(value.ty(ir))?, self.constant(&known[&value], value.ty(ir))?))
        };
        let inside = if let Some(address) = op.cast::<GetElementPtr>(ir) {
            let mut parts = vec![typed(address.base(ir))?];
            for index in address.indices(ir) {
                parts.push(match index {
                    GepIndex::Constant(index) => format!("i32 {index}"),
                    GepIndex::Dynamic(value) => typed(value)?,
                });
            }
            format!("{}, {}", self.ty(address.elem_type(ir))?, parts.join(", "))
        } else if ["add", "sub", "xor"].contains(&name) {
            format!("{}, {}", typed(op.operand(ir, 0))?, typed(op.operand(ir, 1))?)
        } else if ["trunc", "bitcast", "addrspacecast", "ptrtoint", "inttoptr"].contains(&name) {
            format!("{} to {}", typed(op.operand(ir, 0))?, self.ty(result.ty(ir))?)
        } else {
            return Err(refusal());
        };
        if inside.len() > MAX_EXPRESSION_BYTES {
            return Err(format!("makes a constant expression of more than {MAX_EXPRESSION_BYTES} bytes"));
        }
        let flags = if name == "trunc" { String::new() } else { spelling::flags(op, ir) };
        Ok(Rc::new(Constant::expression(format!("{name}{flags} ({inside})"))))
    }

    /// The attribute for `value`, if one of the dialect's constant ops gives it.
    pub fn constant_attr(&self, value: Value) -> Option<tahr_ir::Attr> {
        let op = value.op(self.ir).filter(|op| op.name(self.ir).starts_with("llvm."))?;
        op.cast::<llvm::Constant>(self.ir).map(|constant| constant.value(self.ir)).or_else(|| value.constant(self.ir))
    }
}
