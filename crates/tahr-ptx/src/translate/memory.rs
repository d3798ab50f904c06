//! Addresses, loads and stores.

use rustc_hash::FxHashSet;
use tahr_dialects::llvm::{self, GepIndex};
use tahr_ir::{Op, Type, Value};

use super::{Outcome, Row, Translator, nothing, one};
use crate::emit::{I64, Kind, Place, Space, Val};
use crate::module::home;
use crate::signature::symbol;
use crate::types::{Leaf, check_storable, layout, member};

/// The most bytes that a thread has for itself.
const MAX_LOCAL_BYTES: u64 = 512 << 10;

/// How many of the first `leaves` one instruction moves, in a value that is aligned to `align`.
fn group_size(leaves: &[Leaf], align: u64) -> usize {
    let (first, size) = (leaves[0], u64::from(leaves[0].kind.width() / 8));
    let is_next = |(at, leaf): (u64, &Leaf)| leaf.kind == first.kind && leaf.offset == first.offset + at * size;
    let fits = |&count: &usize| {
        matches!(first.kind.width(), 16 | 32 | 64)
            && size * count as u64 <= first.align(align).min(16)
            && leaves.get(..count).is_some_and(|group| (0..).zip(group).all(is_next))
    };
    [4, 2].into_iter().find(fits).unwrap_or(1)
}

impl<'w> Translator<'w> {
    /// A pointer as it is held for the type of the result: as it is, if that is generic.
    fn for_result(&mut self, op: Op, pointer: Val<'w>) -> Result<Val<'w>, String> {
        let space = self.leaves(op.result(self.ir))?[0].space();
        Ok(if space == Space::Generic { pointer } else { pointer.in_space(space) })
    }

    pub(super) fn address(&mut self, op: Op, name: &str) -> Outcome<'w> {
        let (ir, writer) = (self.ir, self.writer);
        if let Some(gep) = op.cast::<llvm::GetElementPtr>(ir) {
            let lanes = 0..self.leaves(op.result(ir))?.len();
            lanes.map(|lane| self.element_address(gep, lane)).collect::<Result<_, _>>().map(Some)
        } else if name == "addrspacecast" {
            let pointers = self.held(op, 0).to_vec();
            pointers.into_iter().map(|pointer| self.for_result(op, pointer)).collect::<Result<_, _>>().map(Some)
        } else if let Some(address) = op.cast::<llvm::AddressOf>(ir) {
            let name = address.global_name(ir).0;
            let global = self.unit.symbols.get(name).and_then(|symbol| symbol.cast::<llvm::Global>(ir));
            let global = global.ok_or("takes the address of a function, which the PTX back end does not support")?;
            self.for_result(op, writer.address_of(&symbol(name), home(global, ir)?)).and_then(one)
        } else if let Some(alloca) = op.cast::<llvm::Alloca>(ir) {
            let count = self.held(op, 0)[0].known().ok_or("needs a constant size on the device")?;
            let element = layout(alloca.elem_type(ir))?;
            let size = element.size.checked_mul(count).filter(|&size| size <= MAX_LOCAL_BYTES);
            let size = size.ok_or(format!("takes more than the {MAX_LOCAL_BYTES} bytes that a thread has"))?;
            if !matches!(self.leaves(op.result(ir))?[0].space(), Space::Generic | Space::Local) {
                return Err("can only be in a thread's private memory; use a workgroup buffer or a global".into());
            }
            if self.outlives_round(op) {
                return Err("is kept into the next round of its loop, but on the device all rounds share it".into());
            }
            one(writer.local_variable(size, self.number(op, "alignment").unwrap_or(1).max(element.align)))
        } else {
            Ok(None)
        }
    }

    /// Whether the address that an `alloca` gives is passed along an edge that leads back to it.
    fn outlives_round(&self, alloca: Op) -> bool {
        let (ir, mut pending, mut seen) = (self.ir, vec![alloca.result(self.ir)], FxHashSet::default());
        let Some(home) = alloca.block(ir).filter(|block| !block.is_entry(ir)) else { return false };
        let may_point = |value: &Value| llvm::is_ptr(value.ty(ir).scalar()) || llvm::is_aggregate(value.ty(ir));
        while let Some(pointer) = pending.pop() {
            for user in pointer.users(ir).filter(|user| !user.is::<llvm::Load>(ir)) {
                let mut derived = user.results(ir).to_vec();
                for (position, &block) in user.successors(ir).iter().enumerate() {
                    let passed = user.successor_operands(ir, position).unwrap_or_default();
                    if passed.contains(&pointer) && self.tree.dominates(block, home) {
                        return true;
                    }
                    derived.extend(
                        passed.iter().zip(block.arguments(ir)).filter(|pair| *pair.0 == pointer).map(|pair| pair.1),
                    );
                }
                pending.extend(derived.into_iter().filter(|value| may_point(value) && seen.insert(*value)));
            }
        }
        false
    }

    fn element_address(&self, gep: llvm::GetElementPtr, lane: usize) -> Result<Val<'w>, String> {
        let (ir, of_lane) = (self.ir, |row: &[Val<'w>]| row[lane % row.len()]);
        let (mut ty, mut address) = (gep.elem_type(ir), of_lane(self.held(*gep, 0)));
        for (position, index) in gep.indices(ir).into_iter().enumerate() {
            if position > 0 {
                if let (Some(_), GepIndex::Constant(field)) = (llvm::as_struct(ty), index) {
                    let (offset, inner) = member(ty, field as u64)?;
                    (ty, address) = (inner, address + offset as i64);
                    continue;
                }
                ty = llvm::as_array(ty).map_or(ty.scalar(), |array| array.element);
            }
            let index = match index {
                GepIndex::Constant(index) => self.writer.constant(I64, i64::from(index) as u64),
                GepIndex::Dynamic(index) if index.ty(ir).scalar().width() == Some(128) => {
                    return Err("has an index of 128 bits, which the PTX back end does not support".into());
                }
                GepIndex::Dynamic(index) => of_lane(&self.values[&index]).resize(64, true),
            };
            address = address + index * layout(ty)?.size as i64;
        }
        Ok(address)
    }

    /// The alignment that an access of the type `ty` may count on.
    pub(super) fn alignment(&self, op: Op, ty: Type) -> Result<u64, String> {
        check_storable(ty)?;
        Ok(self.number(op, "alignment").filter(|&align| align > 0).unwrap_or(layout(ty)?.align))
    }

    /// Runs a load or a store with the modifiers that its order needs.
    fn access<T>(&self, op: Op, run: impl FnOnce(&str) -> T) -> T {
        match self.order(op, "ordering") {
            Some(order) => order.around(self.writer, |words| run(if words.is_empty() { ".volatile" } else { words })),
            None => run(if op.attr(self.ir, "volatile_").is_some() { ".volatile" } else { "" }),
        }
    }

    pub(super) fn memory(&mut self, op: Op, name: &str) -> Outcome<'w> {
        let (ir, writer) = (self.ir, self.writer);
        match name {
            "load" => {
                let (address, leaves, mut row) = (self.held(op, 0)[0], self.leaves(op.result(ir))?, Row::new());
                let align = self.alignment(op, op.result(ir).ty(ir))?;
                self.access(op, |modifiers| {
                    let place = Place::Address(address, modifiers);
                    while let Some(&leaf) = leaves.get(row.len()) {
                        match group_size(&leaves[row.len()..], align) {
                            1 => row.push(writer.load(place, leaf.offset, leaf.kind, leaf.align(align))),
                            count => row.extend(writer.load_vector(place, leaf.offset, leaf.kind, count)),
                        }
                    }
                });
                Ok(Some(row))
            }
            "store" => {
                let (address, value, mut done) = (self.writable(op, 1)?, op.operand(ir, 0), 0);
                let (row, leaves, align) = (self.row(value)?, self.leaves(value)?, self.alignment(op, value.ty(ir))?);
                self.access(op, |modifiers| {
                    let place = Place::Address(address, modifiers);
                    while let Some(&leaf) = leaves.get(done) {
                        let group = &row[done..][..group_size(&leaves[done..], align)];
                        match *group {
                            [scalar] => writer.store(place, leaf.offset, scalar, leaf.align(align)),
                            _ => writer.store_vector(place, leaf.offset, group),
                        }
                        done += group.len();
                    }
                });
                nothing()
            }
            "intr.memcpy" | "intr.memcpy.inline" | "intr.memmove" | "intr.memset" | "intr.memset.inline" => {
                self.move_bytes(op, name).and_then(|()| nothing())
            }
            _ => Ok(None),
        }
    }

    /// An operand that is the address of a write.
    pub(super) fn writable(&self, op: Op, position: usize) -> Result<Val<'w>, String> {
        let addresses = self.held(op, position);
        match addresses.iter().any(|address| address.space == Space::Constant) {
            true => Err("writes to constant memory".into()),
            false => Ok(addresses[0]),
        }
    }

    fn move_bytes(&mut self, op: Op, name: &str) -> Result<(), String> {
        let (writer, target, source) = (self.writer, self.writable(op, 0)?, self.held(op, 1)[0]);
        let length = match op.operands(self.ir).len() {
            2 => writer.constant(I64, self.number(op, "len").ok_or("needs a length")?),
            _ => self.held(op, 2)[0].resize(64, false),
        };
        let goes_back = match name {
            "intr.memmove" => source.in_space(Space::Generic).compare("lt", target.in_space(Space::Generic), false),
            _ => writer.constant(crate::emit::I1, 0),
        };
        writer.when(!length.compare("eq", 0, false), || {
            writer.repeat([length.with(0)], |[done]| {
                let at = goes_back.select(length - 1 - done, done);
                let byte = match name.starts_with("intr.memset") {
                    true => source,
                    false => writer.load(Place::Address(source + at, ""), 0, Kind::Int(8), 1),
                };
                writer.store(Place::Address(target + at, ""), 0, byte, 1);
                ((done + 1).compare("lt", length, false), [done + 1])
            });
        });
        Ok(())
    }
}
