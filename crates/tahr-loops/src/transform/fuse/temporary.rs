//! Buffers that only affine loads and stores see, and how little of one is needed after fusion.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::affine::{For, Load, Store};
use tahr_dialects::memref::{Alloc, Alloca, Dealloc};
use tahr_ir::{AffineExpr, Attr, Block, Builder, DYNAMIC, InsertPoint, Ir, Mapping, MemRefType, Op, Type, Value};

use crate::queries::size_of;
use crate::transform::inputs::{Inputs, difference, measured, slope};
use crate::transform::nests::DEEPEST_NEST;
use crate::transform::overlay::are_same;

const MOST_USES: usize = 256;

pub(super) struct Temporary {
    pub(super) memref: Value,
    maker: Op,
    pub(super) loads: Vec<Op>,
    pub(super) stores: Vec<Op>,
    deallocs: Vec<Op>,
    /// The `memref.dim` ops, each with its axis.
    measures: Vec<(Op, usize)>,
}

/// The memrefs of the affine stores in `root`.
pub(super) fn stored_by(ir: &Ir, root: Op) -> Vec<Value> {
    let mut seen = FxHashSet::default();
    root.walk(ir)
        .filter_map(|op| op.cast::<Store>(ir))
        .map(|op| op.memref(ir))
        .filter(|&memref| seen.insert(memref))
        .collect()
}

/// `op` and the ops around it, as far as they are near.
fn outwards(ir: &Ir, op: Op) -> impl Iterator<Item = Op> {
    std::iter::once(op).chain(op.ancestors(ir)).take(2 * DEEPEST_NEST)
}

/// The op of `block` that is or holds `op`.
pub(super) fn holder_in(ir: &Ir, block: Block, op: Op) -> Option<Op> {
    outwards(ir, op).find(|around| around.block(ir) == Some(block))
}

impl Temporary {
    pub(super) fn of(ir: &Ir, memref: Value) -> Option<Self> {
        let maker = memref.op(ir).filter(|op| !op.is_erased(ir) && (op.is::<Alloc>(ir) || op.is::<Alloca>(ir)))?;
        let (loads, stores, deallocs, measures) = Default::default();
        let mut temporary = Self { memref, maker, loads, stores, deallocs, measures };
        (memref.ty(ir).as_memref()?.layout.is_none() && memref.uses(ir).nth(MOST_USES).is_none()).then_some(())?;
        for usage in memref.uses(ir) {
            match usage.user {
                op if op.is::<Load>(ir) => temporary.loads.push(op),
                op if op.is::<Store>(ir) && usage.position == 1 => temporary.stores.push(op),
                op if op.is::<Dealloc>(ir) => temporary.deallocs.push(op),
                op => temporary.measures.push((op, measured(ir, *op.results(ir).first()?)?.1)),
            }
        }
        let home = maker.block(ir)?;
        let are_near = temporary.accesses().all(|op| holder_in(ir, home, op).is_some());
        (are_near && temporary.measures.iter().all(|&(_, axis)| size_of(ir, memref, axis).is_some()))
            .then_some(temporary)
    }

    fn accesses(&self) -> impl Iterator<Item = Op> {
        self.loads.iter().chain(&self.stores).copied()
    }

    /// Makes what asks for a size no longer need the buffer.
    fn answer_measures(&mut self, ir: &mut Ir) {
        for (op, axis) in std::mem::take(&mut self.measures) {
            if let Some(size) = size_of(ir, self.memref, axis) {
                let size = size.materialize(&mut Builder::before(ir, op));
                ir.replace(op, &[size]);
            }
        }
    }

    /// Erases a buffer that nothing accesses any more.
    pub(super) fn erase(mut self, ir: &mut Ir) {
        self.answer_measures(ir);
        self.deallocs.iter().for_each(|&op| ir.erase(op));
        ir.erase(self.maker);
    }

    /// Gives each branch of `choice` a buffer of its own, if nothing else accesses this one.
    pub(super) fn move_into_branches(self, ir: &mut Ir, choice: Op) {
        let home = self.maker.block(ir).filter(|&block| choice.block(ir) == Some(block));
        if !home.is_some_and(|block| self.accesses().all(|op| holder_in(ir, block, op) == Some(choice))) {
            return;
        }
        for block in choice.regions(ir).iter().filter_map(|region| region.entry(ir)).collect::<Vec<_>>() {
            let (start, end, location) = (InsertPoint::start(ir, block), block.last(ir), self.maker.location(ir));
            let b = &mut Builder::new(ir, start, location);
            let own = b.copy(self.maker, &mut Mapping::default()).result(b);
            let is_inside =
                |ir: &Ir, op| holder_in(ir, block, op).is_some() && self.accesses().any(|access| access == op);
            b.replace_uses_if(self.memref, own, |ir, usage| is_inside(ir, usage.user));
            if let Some(end) = end.filter(|_| !self.deallocs.is_empty()) {
                Dealloc::build(&mut b.at(InsertPoint::Before(end)), own);
            }
        }
        self.erase(ir);
    }

    /// Removes the buffer if each load sees a store of its own round, and else drops the axes that loops walk along.
    pub(super) fn shrink(mut self, ir: &mut Ir, fast_memory: Option<(Attr, i64)>) {
        self.answer_measures(ir);
        let mut inputs = Inputs::default();
        let places = self.accesses().map(|op| Some((op, inputs.place(ir, op)?.1)));
        let Some(places) = places.collect::<Option<FxHashMap<_, _>>>() else { return };
        if let Some(sources) =
            self.loads.iter().map(|&load| self.source_of(ir, load, &places)).collect::<Option<Vec<_>>>()
        {
            for (&load, store) in self.loads.iter().zip(sources) {
                ir.replace(load, &[store.operand(ir, 0)]);
            }
            self.stores.iter().for_each(|&store| ir.erase(store));
            return self.erase(ir);
        }
        let axes = self.private_axes(ir, &mut inputs, &places);
        let Some(old) = self.memref.ty(ir).as_memref().filter(|_| !axes.is_empty()) else { return };
        let dynamic = (0..old.shape.len()).filter(|&axis| old.shape[axis] == DYNAMIC).zip(self.maker.operands(ir));
        let sizes: Vec<_> = dynamic.filter(|(axis, _)| !axes.contains(axis)).map(|pair| *pair.1).collect();
        let mut new = MemRefType::clone(old);
        axes.iter().for_each(|&axis| new.shape[axis] = 1);
        let bits = Type::from(new.clone()).element_count().zip(new.element.width());
        let is_small = |most: i64| bits.is_some_and(|(count, width)| count.saturating_mul(width.into()) <= most * 8);
        new.memory_space = new.memory_space.or(fast_memory.filter(|fast| is_small(fast.1)).map(|fast| fast.0));
        ir.set_operand_group(self.maker, 0, &sizes);
        ir.set_type(self.memref, new.into());
        for op in self.accesses() {
            let mut subscripts = places[&op].clone();
            axes.iter().for_each(|&axis| subscripts[axis] = 0.into());
            let (applied, kept) = (inputs.applied(&subscripts), 1 + usize::from(op.is::<Store>(ir)));
            ir.set_operands(op, &[&op.operands(ir)[..kept], &applied.operands].concat());
            ir.set_attr(op, "map", Some(applied.map.into()));
        }
    }

    /// The store that is sure to be the last before `load`, if it is to the same element.
    fn source_of(&self, ir: &Ir, load: Op, places: &FxHashMap<Op, Vec<AffineExpr>>) -> Option<Op> {
        for around in outwards(ir, load) {
            let block = around.block(ir)?;
            let holders: Vec<_> = self.stores.iter().filter_map(|&store| holder_in(ir, block, store)).collect();
            (!holders.contains(&around)).then_some(())?;
            let earlier = holders.into_iter().filter(|holder| holder.is_before(ir, around));
            if let Some(last) = earlier.reduce(|a, b| if a.is_before(ir, b) { b } else { a }) {
                let mut pairs = places.get(&last)?.iter().zip(&places[&load]);
                return pairs.all(|(&ours, &theirs)| difference(ours, theirs) == Some(0)).then_some(last);
            }
        }
        None
    }

    /// The axes along which each round of a loop around all accesses has a position of its own. Each loop from the
    /// allocation inwards must have one, or a round could read what an earlier one wrote.
    fn private_axes(&self, ir: &Ir, inputs: &mut Inputs, places: &FxHashMap<Op, Vec<AffineExpr>>) -> Vec<usize> {
        let (mut axes, mut block) = (Vec::new(), self.maker.block(ir));
        while let Some((first, home)) = self.accesses().next().zip(block)
            && let Some(op) = holder_in(ir, home, first).and_then(|op| op.cast::<For>(ir))
            && self.accesses().all(|access| holder_in(ir, home, access) == Some(*op))
        {
            let own = op.induction_variable(ir);
            let counter = inputs.dim(own);
            let is_private = |&axis: &usize| {
                let subscript = places[&first][axis];
                slope(subscript, counter).is_some_and(|slope| slope != 0)
                    && inputs.values(subscript).all(|value| value == own || !value.is_defined_inside(ir, *op))
                    && places.values().all(|place| are_same(&[place[axis]], &[subscript]))
            };
            let Some(axis) = (0..places[&first].len()).find(is_private) else { break };
            axes.push(axis);
            block = Some(op.body(ir));
        }
        axes
    }
}
