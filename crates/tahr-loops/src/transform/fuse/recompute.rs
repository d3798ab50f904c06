//! Computing each element of a temporary where it is read, in place of the loops that filled it.

use tahr_dialects::affine::{For, Store};
use tahr_ir::interfaces::Loop;
use tahr_ir::{AffineExpr, Builder, InsertPoint, Ir, Mapping, Op};

use super::footprint::{Footprint, Touch};
use super::temporary::{Temporary, holder_in};
use super::{Fuser, WINDOW};
use crate::analysis::{Overlap, may_alias};
use crate::transform::band::Band;
use crate::transform::inputs::{Inputs, difference, mentions, replaced};
use crate::transform::nests::body_ops;
use crate::transform::overlay::are_same;
use crate::transform::range::Range;
use crate::transform::{Transformed, perfect_band, verdict};

/// The most ops that the copies of a producer, or its consumer, may have.
const MOST_OPS: usize = 2048;

/// A band that writes each element of a temporary once, and nothing else.
struct Producer {
    loops: Vec<For>,
    store: Store,
    inputs: Inputs,
    ranges: Vec<(AffineExpr, Range)>,
    subscripts: Vec<AffineExpr>,
    /// For each loop, the axis that it walks along, and that subscript minus its counter.
    axes: Vec<(usize, i64)>,
}

impl Producer {
    fn of(ir: &Ir, root: For) -> Option<Self> {
        let (loops, mut inputs) = (perfect_band(ir, root), Inputs::default());
        let store = loops.last()?.body(ir).ops(ir).find_map(|op| op.cast::<Store>(ir))?;
        let ranges = Band::new(ir, &loops).ok()?.ranges(ir, &mut inputs).ok()?;
        let (memref, subscripts) = inputs.place(ir, *store)?;
        let axis_of = |(counter, range): &(AffineExpr, Range)| {
            let offset = |axis: usize| Some((axis, difference(subscripts[axis], *counter)?));
            let (axis, offset) = (0..subscripts.len()).find_map(offset)?;
            let covers = range.step == 1
                && range.first()?.as_constant() == Some(-offset)
                && matches!(range.upper[..], [end] if inputs.is_size(ir, *root, end + offset, memref, axis));
            covers.then_some((axis, offset))
        };
        let axes: Vec<_> = ranges.iter().map(axis_of).collect::<Option<_>>()?;
        let is_whole = axes.len() == subscripts.len() && root.results(ir).is_empty();
        is_whole.then_some(Self { loops, store, inputs, ranges, subscripts, axes })
    }

    /// Whether the loops around `load` walk as these do, so that merging will remove the temporary and repeat nothing.
    fn walks_like(&mut self, ir: &Ir, around: &[For], read: &[AffineExpr]) -> bool {
        let mut renamed = Vec::new();
        around.len() >= self.loops.len()
            && around.iter().zip(&self.ranges).all(|(&op, (counter, ours))| {
                renamed.push((*counter, self.inputs.dim(op.induction_variable(ir))));
                Range::of(ir, op, &mut self.inputs).is_ok_and(|theirs| {
                    are_same(&ours.lower, &theirs.lower) && are_same(&ours.upper, &theirs.upper) && theirs.step == 1
                })
            })
            && self
                .subscripts
                .iter()
                .zip(read)
                .all(|(&own, &read)| difference(replaced(own, &renamed), read) == Some(0))
    }

    /// Whether it is worth doing the work at each of `loads`, which lie in `consumer`.
    fn pays(&mut self, ir: &Ir, consumer: For, loads: &[Op], tolerance: f64) -> Option<bool> {
        let (mut are_alike, mut repeats) = (true, false);
        for &load in loads {
            let read = self.inputs.place(ir, load)?.1;
            let inside = load.ancestors(ir).take_while(|&op| Some(op) != consumer.parent(ir));
            let around: Option<Vec<For>> =
                inside.filter(|op| op.interface::<Loop>(ir).is_some()).map(|op| op.cast(ir)).collect();
            let mut around = around?;
            around.reverse();
            let counters: Vec<_> = around.iter().map(|op| self.inputs.dim(op.induction_variable(ir))).collect();
            let moves = |&counter: &AffineExpr| read.iter().any(|&subscript| mentions(subscript, counter));
            repeats |= around.len() > read.len() || !counters.iter().all(moves);
            are_alike &= self.walks_like(ir, &around, &read);
        }
        let [own, other] = [self.loops[0], consumer].map(|op| op.walk(ir).take(MOST_OPS + 1).count());
        let added = if repeats { f64::INFINITY } else { ((loads.len() - 1) * own) as f64 / (own + other) as f64 };
        Some(!are_alike && added <= tolerance && own * loads.len() <= MOST_OPS)
    }

    fn replace(&self, ir: &mut Ir, load: Op) -> Option<()> {
        let (inputs, mapping) = (&mut Inputs::default(), &mut Mapping::default());
        let read = inputs.place(ir, load)?.1;
        let b = &mut Builder::before(ir, load);
        for (level, (op, &(axis, offset))) in self.loops.iter().zip(&self.axes).enumerate() {
            mapping.insert(op.induction_variable(b), inputs.emit(b, read[axis] - offset));
            let skipped = self.loops.get(level + 1).map_or(*self.store, |inner| **inner);
            body_ops(b, op.body(b)).into_iter().filter(|&op| op != skipped).for_each(|op| _ = b.copy(op, mapping));
        }
        let value = mapping.lookup(self.store.operand(b, 0));
        b.replace(load, &[value]);
        Some(())
    }
}

impl Fuser {
    /// Moves the work of `root` into the one later loop that reads what it writes, if that is legal and pays.
    pub(super) fn recompute(&mut self, ir: &mut Ir, root: For) -> Option<()> {
        let mut producer = Producer::of(ir, root)?;
        let temporary = Temporary::of(ir, producer.store.memref(ir)).filter(|temporary| temporary.stores.len() == 1)?;
        let block = root.block(ir)?;
        let consumer = holder_in(ir, block, *temporary.loads.first()?)?.cast::<For>(ir)?;
        let is_only_reader = temporary.loads.iter().all(|&load| holder_in(ir, block, load) == Some(*consumer));
        (is_only_reader && root.is_before(ir, *consumer)).then_some(())?;

        let (mut own, theirs) = (Footprint::of(ir, *root), Footprint::of(ir, *consumer));
        own.touches.retain(|touch| touch.memref != temporary.memref);
        let only_reads =
            own.unknown.is_none() && own.printer.is_none() && own.touches.iter().all(|touch| !touch.writes);
        (only_reads && theirs.unknown.is_none() && producer.pays(ir, consumer, &temporary.loads, self.tolerance)?)
            .then_some(())?;
        let later = std::iter::successors(root.next(ir), |op| op.next(ir));
        let between: Vec<_> = later.take_while(|&op| op != *consumer).take(WINDOW + 1).collect();
        (between.len() <= WINDOW).then_some(())?;
        between.into_iter().try_for_each(|op| own.check_overtaking(ir, self.footprint(ir, op))).ok()?;
        let mut overlaps = Vec::new();
        for write in theirs.touches.iter().filter(|touch| touch.writes) {
            for read in own.touches.iter().filter(|read| may_alias(ir, read.memref, write.memref)) {
                let is_outside = |touch: &Touch, op: For| !touch.memref.is_defined_inside(ir, *op);
                (read.buffer != write.buffer && is_outside(read, root) && is_outside(write, consumer)).then_some(())?;
                overlaps.push(Overlap::new(ir, read.memref, write.memref)?);
            }
        }
        let overlaps = Overlap::sorted(overlaps);
        ir.insert(*root, InsertPoint::Before(*consumer));
        self.version(ir, &[*root, *consumer], &overlaps).ok()?;

        // With the run-time test the loops may have got a buffer of their own.
        let memref = producer.store.memref(ir);
        temporary.loads.into_iter().try_for_each(|load| producer.replace(ir, load))?;
        ir.erase(root);
        Temporary::of(ir, memref).into_iter().for_each(|unused| unused.shrink(ir, None));
        let outcome = Ok(Transformed::new(vec![consumer], overlaps.len()));
        self.remarks
            .push((consumer.location(ir), verdict("fused", " with its producer, which it recomputes", &outcome)));
        Some(())
    }
}
