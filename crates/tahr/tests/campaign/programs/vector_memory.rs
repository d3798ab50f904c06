//! Accesses that move a vector or a tile.

use super::memory::Buffer;
use super::types::{I32, Ty, Value};
use super::{Generator, joined};

impl Buffer {
    pub fn takes_vectors(&self) -> bool {
        self.strides.last() == Some(&Some(1))
    }
}

impl Generator {
    /// The place of a transfer, and its mask and map. Lanes past the end of an axis are left out.
    fn transfer(&mut self, buffer: &Buffer, ty: Ty) -> (String, String) {
        let subscripts = joined(self.place(buffer).iter().map(|index| self.computed(index)));
        let is_turned = buffer.sizes.len() == 2 && self.random.percent(25);
        // A mask has the order of the memory's axes.
        let (order, in_memory) = match (ty.rows, ty.lanes) {
            (Some(rows), Some(lanes)) if is_turned => ("j, i", ty.tile(lanes, rows)),
            _ => ("i", ty),
        };
        let mask = if self.random.percent(30) { format!(", {}", self.mask(in_memory)) } else { String::new() };
        let map = if is_turned { format!(" {{permutation_map = affine_map<(i, j) -> ({order})>}}") } else { "".into() };
        (format!("{}[{subscripts}]", buffer.name), mask + &map)
    }

    /// At times, a place in a row that has room for all lanes.
    fn roomy_place(&mut self, buffer: &Buffer, ty: Ty) -> Option<String> {
        let (&[size], Some(lanes), None) = (&buffer.sizes[..], ty.lanes, ty.rows) else { return None };
        let starts = size + 1 - lanes as i64;
        (starts >= self.extent && self.random.percent(60)).then(|| {
            let start = self.subscript(0, starts);
            format!("{}[{}]", buffer.name, self.computed(&start))
        })
    }

    /// Each lane's own number, backwards.
    fn reversal(&mut self, ty: Ty) -> Value {
        self.constant(ty.of(I32), format!("[{}]", joined((0..ty.lanes.unwrap()).rev())))
    }

    pub fn load_vector(&mut self, buffer: &Buffer, ty: Ty) -> Value {
        let memory = &buffer.ty;
        let Some(place) = self.roomy_place(buffer, ty) else {
            let ((place, options), padding) = (self.transfer(buffer, ty), buffer.element.literal(&mut self.random));
            let padding = self.constant(buffer.element, padding);
            return define!(self, ty, "vector.transfer_read {place}, {padding}{options} : {memory}, {ty}");
        };
        let op = self.word("load load maskedload expandload gather");
        if op == "load" {
            return define!(self, ty, "vector.load {place} : {memory}, {ty}");
        }
        let (mask, other) = (self.mask(ty), self.any_constant(ty));
        let (place, memory) = match (op == "gather").then(|| self.reversal(ty)) {
            Some(lanes) => (format!("{place} [{lanes}]"), format!("{memory}, {}", lanes.ty)),
            None => (place, memory.clone()),
        };
        define!(self, ty, "vector.{op} {place}, {mask}, {other} : {memory}, {}, {ty} into {ty}", mask.ty)
    }

    pub fn store_vector(&mut self, buffer: &Buffer, depth: usize) {
        let (mut ty, memory) = (self.vector_of(buffer.element), &buffer.ty);
        if buffer.sizes.len() == 2 && !buffer.overlaps_itself && self.random.percent(30) {
            ty = ty.tile(self.side(), self.side());
        }
        let value = self.expression(ty, depth);
        let Some(place) = self.roomy_place(buffer, ty) else {
            let (place, options) = self.transfer(buffer, ty);
            return emit!(self, "vector.transfer_write {value}, {place}{options} : {ty}, {memory}");
        };
        let op = self.word("store store maskedstore compressstore scatter");
        if op == "store" {
            return emit!(self, "vector.store {value}, {place} : {memory}, {ty}");
        }
        let mask = self.mask(ty);
        let (place, memory) = match (op == "scatter").then(|| self.reversal(ty)) {
            Some(lanes) => (format!("{place} [{lanes}]"), format!("{memory}, {}", lanes.ty)),
            None => (place, memory.clone()),
        };
        emit!(self, "vector.{op} {place}, {mask}, {value} : {memory}, {}, {ty}", mask.ty);
    }
}
