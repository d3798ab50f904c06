//! Creating, moving, changing and erasing ops.

use smallvec::SmallVec;

use super::{Block, ExtraData, Ir, Op, OpData, Owner, Slot, Span, Step, Use, UseLink, Value, Walk};
use crate::{Attr, InsertPoint, Location, NamedAttr, OpState, Type, intern};

impl Ir {
    /// Creates an op that is in no block yet. Properties with a default get it.
    pub fn create(&mut self, state: OpState) -> Op {
        let op = Op::new(self.ops.len());
        let results = Span::new(self.values.len(), state.result_types.len());
        for &ty in &state.result_types {
            self.new_value(ty, Owner::Op(op));
        }
        for &region in &state.regions {
            self.regions[region].op = Some(op);
        }
        let properties = state.def.properties.iter().zip(&state.properties);
        let properties = Span::append(&mut self.properties, properties.map(|(def, given)| def.filled(*given))).start;
        let data = OpData {
            def: state.def,
            location: state.location,
            order: 0,
            block: None,
            prev: None,
            next: None,
            operands: self.append_operands(op, &state.operands),
            results,
            extra: None,
            properties,
            erased: false,
        };
        self.ops.push(data);
        if !(state.attributes.is_empty() && state.regions.is_empty() && state.successors.is_empty()) {
            *self.extra_mut(op) = ExtraData {
                attributes: dictionary(state.attributes),
                regions: Span::append(&mut self.op_regions, state.regions),
                successors: Span::append(&mut self.successors, state.successors),
            };
            self.extra(op).successors.range().for_each(|edge| self.link_edge(op, edge));
        }
        op
    }

    /// Puts `op` at `point`, taking it out of the block that it is in.
    pub fn insert(&mut self, op: Op, point: InsertPoint) {
        debug_assert!(!op.is_erased(self), "an erased op cannot be inserted");
        if point == InsertPoint::Before(op) {
            return;
        }
        self.detach(op);
        let (block, next) = match point {
            InsertPoint::Before(next) => (next.block(self).expect("the op to insert before is in a block"), Some(next)),
            InsertPoint::End(block) => (block, None),
        };
        let prev = match next {
            Some(next) => self.ops[next].prev.replace(op),
            None => self.blocks[block].last.replace(op),
        };
        match prev {
            Some(prev) => self.ops[prev].next = Some(op),
            None => self.blocks[block].first = Some(op),
        }
        let data = &mut self.ops[op];
        (data.block, data.prev, data.next) = (Some(block), prev, next);
        self.number(op);
        self.touch(op);
    }

    /// Takes `op` out of its block. It keeps its operands, and its results keep their uses.
    pub fn detach(&mut self, op: Op) {
        let data = &mut self.ops[op];
        let (Some(block), prev, next) = (data.block.take(), data.prev.take(), data.next.take()) else { return };
        match prev {
            Some(prev) => self.ops[prev].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.ops[next].prev = prev,
            None => self.blocks[block].last = prev,
        }
    }

    /// Erases `op` and all inside it. Any use of its results must be gone before the next verification.
    /// Its name, location, properties and result types can still be read; its operands cannot.
    pub fn erase(&mut self, op: impl Into<Op>) {
        let op = op.into();
        if op.is_erased(self) {
            return;
        }
        let mut walk = Walk::new(op);
        while let Some(step) = walk.next(self) {
            if let Step::Enter(inner) = step {
                self.release_operands(inner);
                self.extra(inner).successors.range().for_each(|edge| self.unlink_edge(edge));
                if let Some(extra) = self.ops[inner].extra {
                    self.extras[extra].successors.len = 0;
                }
                self.ops[inner].erased = true;
                self.erased_ops += 1;
            }
        }
        self.detach(op);
    }

    /// Makes the uses of each result of `op` use the matching value, and erases `op`.
    pub fn replace(&mut self, op: impl Into<Op>, values: &[Value]) {
        let op = op.into();
        assert_eq!(op.results(self).len(), values.len(), "'{}' needs one replacement for each result", op.name(self));
        for (position, &value) in values.iter().enumerate() {
            self.replace_uses(op.results(self)[position], value);
        }
        self.erase(op);
    }

    /// Makes every use of `old` use `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        while let Some(slot) = self.values[old].first_use.filter(|_| old != new) {
            self.redirect(slot, new);
        }
        if let Some(name) = old.source_name(self) {
            self.names.entry(new).or_insert(name);
        }
    }

    /// Makes the uses of `old` that `chosen` accepts use `new`.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut chosen: impl FnMut(&Ir, Use) -> bool) {
        let uses: SmallVec<[Use; 8]> = old.uses(self).filter(|&usage| chosen(self, usage)).collect();
        for usage in uses {
            self.set_operand(usage.user, usage.position, new);
        }
    }

    /// Changes one operand.
    pub fn set_operand(&mut self, op: impl Into<Op>, position: usize, value: Value) {
        let slot = self.ops[op.into()].operands.range().nth(position).expect("the op has an operand there");
        self.redirect(Slot::new(slot), value);
    }

    /// Changes all operands. Where their number changes and the op records its groups' sizes, use
    /// [`set_operand_group`](Self::set_operand_group).
    pub fn set_operands(&mut self, op: impl Into<Op>, values: &[Value]) {
        let op = op.into();
        let mut span = self.ops[op].operands;
        self.release_operands(op);
        if values.len() <= span.len as usize {
            span.len = values.len() as u32;
            span.range().zip(values).for_each(|(slot, &value)| self.link(Slot::new(slot), value));
        } else {
            span = self.append_operands(op, values);
        }
        self.ops[op].operands = span;
        self.touch(op);
    }

    /// Changes the values of the named operand at position `group` of the definition.
    pub fn set_operand_group(&mut self, op: impl Into<Op>, group: usize, values: &[Value]) {
        let op = op.into();
        let mut operands = op.operands(self).to_vec();
        operands.splice(op.operand_range(self, group), values.iter().copied());
        if let Some(slot) = op.def(self).segments {
            let size = |index| if index == group { values.len() } else { op.operand_range(self, index).len() } as i64;
            let sizes = Attr::dense_array(Type::i32(), (0..op.def(self).operands.len()).map(size));
            self.set_property(op, slot, Some(sizes));
        }
        self.set_operands(op, &operands);
    }

    /// Changes where one edge of a branch leads.
    pub fn set_successor(&mut self, op: impl Into<Op>, position: usize, block: Block) {
        let op = op.into();
        let edge = self.extra(op).successors.range().nth(position).expect("the branch has that successor");
        self.unlink_edge(edge);
        self.successors[edge] = block;
        self.link_edge(op, edge);
        self.touch(op);
    }

    /// Sets or clears the property at position `slot` of the definition.
    pub fn set_property(&mut self, op: Op, slot: usize, value: Option<Attr>) {
        let data = &self.ops[op];
        self.properties[data.properties as usize + slot] = data.def.properties[slot].filled(value);
        self.touch(op);
    }

    /// Sets or removes the property or attribute called `name`.
    pub fn set_attr(&mut self, op: impl Into<Op>, name: &str, value: Option<Attr>) {
        let op = op.into();
        if let Some(slot) = op.def(self).property_slot(name) {
            return self.set_property(op, slot, value);
        }
        let others = op.attributes(self).iter().copied().filter(|entry| entry.0 != name);
        self.extra_mut(op).attributes = dictionary(others.chain(value.map(|value| (intern(name), value))).collect());
        self.touch(op);
    }

    /// Changes where an op came from.
    pub fn set_location(&mut self, op: Op, location: Location) {
        self.ops[op].location = location;
    }

    /// Changes a value's type, leaving its uses as they are.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value].ty = ty;
        if self.journal.is_some() {
            let affected: Vec<_> = value.users(self).chain(value.op(self)).collect();
            affected.into_iter().for_each(|op| self.touch(op));
        }
    }

    /// Gives a value the name under which it prints.
    pub fn set_source_name(&mut self, value: Value, name: &str) {
        self.names.insert(value, intern(name));
    }

    fn append_operands(&mut self, user: Op, values: &[Value]) -> Span {
        let span = Span::append(&mut self.operands, values.iter().copied());
        self.uses.resize(self.operands.len(), UseLink { user, prev: None, next: None });
        span.range().zip(values).for_each(|(slot, &value)| self.link(Slot::new(slot), value));
        span
    }

    fn release_operands(&mut self, op: Op) {
        self.ops[op].operands.range().for_each(|slot| self.unlink(Slot::new(slot)));
        self.ops[op].operands.len = 0;
    }

    fn redirect(&mut self, slot: Slot, value: Value) {
        self.unlink(slot);
        self.link(slot, value);
        self.touch(self.uses[slot].user);
    }

    fn link(&mut self, slot: Slot, value: Value) {
        self.operands[slot.index()] = value;
        let next = self.values[value].first_use.replace(slot);
        (self.uses[slot].prev, self.uses[slot].next) = (None, next);
        if let Some(next) = next {
            self.uses[next].prev = Some(slot);
        }
    }

    fn unlink(&mut self, slot: Slot) {
        let (value, UseLink { prev, next, .. }) = (self.operands[slot.index()], self.uses[slot].clone());
        match prev {
            Some(prev) => self.uses[prev].next = next,
            None => self.values[value].first_use = next,
        }
        if let Some(next) = next {
            self.uses[next].prev = prev;
        }
        // With no use or one left, the definition may die, and patterns that want a single use may now match.
        if self.journal.is_some() && value.uses(self).nth(1).is_none() {
            let affected = [value.users(self).next(), value.op(self).or_else(|| value.block(self)?.parent(self))];
            affected.into_iter().flatten().for_each(|op| self.touch(op));
        }
    }

    fn link_edge(&mut self, op: Op, edge: usize) {
        let target = &mut self.blocks[self.successors[edge]];
        self.edge_positions.resize(self.successors.len(), 0);
        self.edge_positions[edge] = target.edges.len() as u32;
        target.branches.push(op);
        target.edges.push(edge as u32);
    }

    fn unlink_edge(&mut self, edge: usize) {
        let (target, position) = (&mut self.blocks[self.successors[edge]], self.edge_positions[edge]);
        target.branches.swap_remove(position as usize);
        target.edges.swap_remove(position as usize);
        if let Some(&moved) = target.edges.get(position as usize) {
            self.edge_positions[moved as usize] = position;
        }
    }
}

fn dictionary(entries: Vec<NamedAttr>) -> Option<Attr> {
    (!entries.is_empty()).then(|| Attr::dictionary(entries))
}
