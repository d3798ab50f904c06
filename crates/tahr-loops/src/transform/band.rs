//! Loops that are nested perfectly, or would be if some ops without effects moved in or out.

use rustc_hash::FxHashSet;
use tahr_dialects::affine::For;
use tahr_ir::{AffineExpr, Builder, InsertPoint, Ir, Op, Value};

use super::Declinable;
use super::inputs::{Inputs, replaced};
use super::nests::{DEEPEST_NEST, body_ops};
use super::range::Range;
use crate::analysis::Obstacle;
use crate::queries::body_of;

/// The first values of what an `affine.for` or `scf.for` carries.
pub(super) fn inits_of(ir: &Ir, op: Op) -> &[Value] {
    &op.operands(ir)[op.operands(ir).len() - op.results(ir).len()..]
}

/// The loop that is all that `outer` does. It must take over what `outer` carries and hand it back, and nothing else
/// may look at those values, since they stand still while the inner loop runs.
fn only_inner(ir: &Ir, outer: Op) -> Option<Op> {
    let body = body_of(ir, outer);
    let end = body.last(ir)?;
    let inner = end.prev(ir).filter(|inner| inner.def(ir) == outer.def(ir))?;
    let carried = &body.arguments(ir)[1..];
    let is_threaded = inits_of(ir, inner) == carried
        && end.operands(ir) == inner.results(ir)
        && carried.iter().all(|value| value.single_use(ir).is_some());
    let is_light = |op: Op| op.regions(ir).is_empty() && op.has_no_effects(ir);
    (is_threaded && body.ops(ir).take_while(|&op| op != inner).all(is_light)).then_some(inner)
}

/// [`perfect_band`] for an `affine.for` or `scf.for`.
pub(super) fn band_from(ir: &Ir, root: Op) -> Vec<Op> {
    std::iter::successors(Some(root), |&outer| only_inner(ir, outer)).take(DEEPEST_NEST).collect()
}

/// `root` and the loops that are nested perfectly in it, outermost first. Ops without effects may stand before an
/// inner loop, and carried values may be threaded through all loops.
pub fn perfect_band(ir: &Ir, root: For) -> Vec<For> {
    band_from(ir, *root).into_iter().filter_map(|op| op.cast(ir)).collect()
}

pub(super) struct Band {
    pub(super) loops: Vec<Op>,
    /// The ops between the loops that can stand before them all.
    invariant: Vec<Op>,
    /// The other ops between the loops.
    varying: Vec<Op>,
    /// The counters, and the results of the varying ops.
    changing: FxHashSet<Value>,
}

/// A nest that is to take the place of a band.
#[derive(Default)]
pub(super) struct Plan {
    /// The planned counter and the range of each new loop.
    pub(super) loops: Vec<(AffineExpr, Range)>,
    /// What each old counter equals.
    pub(super) old_counters: Vec<AffineExpr>,
}

impl Band {
    pub(super) fn new(ir: &Ir, loops: &[impl Into<Op> + Copy]) -> Declinable<Self> {
        let loops: Vec<Op> = loops.iter().map(|&op| op.into()).collect();
        if loops.is_empty() || !band_from(ir, loops[0]).starts_with(&loops) {
            return Err(Obstacle::new("the loops are not nested perfectly"));
        }
        let mut band = Self { loops, invariant: Vec::new(), varying: Vec::new(), changing: FxHashSet::default() };
        band.changing.extend(band.counters(ir));
        for pair in band.loops.windows(2) {
            for op in body_of(ir, pair[0]).ops(ir).take_while(|&op| op != pair[1]) {
                if op.is_speculatable(ir) && !op.operands(ir).iter().any(|operand| band.changing.contains(operand)) {
                    band.invariant.push(op);
                } else {
                    band.varying.push(op);
                    band.changing.extend(op.results(ir));
                }
            }
        }
        Ok(band)
    }

    pub(super) fn counters(&self, ir: &Ir) -> Vec<Value> {
        self.loops.iter().map(|&op| body_of(ir, op).arguments(ir)[0]).collect()
    }

    pub(super) fn innermost(&self) -> Op {
        self.loops[self.loops.len() - 1]
    }

    /// Whether a value that a loop's header uses can be had before the band.
    pub(super) fn is_invariant(&self, value: Value) -> bool {
        !self.changing.contains(&value)
    }

    /// The counter and the range of each affine loop.
    pub(super) fn ranges(&self, ir: &Ir, inputs: &mut Inputs) -> Declinable<Vec<(AffineExpr, Range)>> {
        let (counters, mut ranges) = (self.counters(ir), Vec::new());
        for (op, &counter) in self.loops.iter().filter_map(|op| op.cast::<For>(ir)).zip(&counters) {
            let range = Range::of(ir, op, inputs)?;
            let is_known = |value| self.is_invariant(value) || counters.contains(&value);
            if !range.bounds().all(|bound| inputs.values(bound).all(is_known)) {
                return Err(Obstacle::new("a bound is computed between the loops"));
            }
            ranges.push((inputs.dim(counter), range));
        }
        Ok(ranges)
    }

    /// Moves the invariant ops before the band, for new bounds to use.
    pub(super) fn hoist(&mut self, ir: &mut Ir) {
        self.invariant.drain(..).for_each(|op| ir.insert(op, InsertPoint::Before(self.loops[0])));
    }

    /// Moves the varying ops and the body to the builder's place, and gives what the body then yields.
    pub(super) fn move_body(&self, b: &mut Builder, counters: &[Value], carried: &[Value]) -> Vec<Value> {
        let (body, point) = (body_of(b, self.innermost()), b.point);
        let old: Vec<_> = self.counters(b).into_iter().chain(body.arguments(b)[1..].iter().copied()).collect();
        old.into_iter().zip(counters.iter().chain(carried)).for_each(|(old, &new)| b.replace_uses(old, new));
        self.varying.iter().copied().chain(body_ops(b, body)).for_each(|op| b.insert(op, point));
        body.last(b).map_or_else(Vec::new, |end| end.operands(b).to_vec())
    }

    /// Erases the old loops, whose body has moved.
    pub(super) fn retire(self, ir: &mut Ir, results: &[Value]) {
        ir.replace(self.loops[0], results);
        for op in self.varying.into_iter().rev() {
            if op.is_unused(ir) {
                ir.erase(op);
            }
        }
    }

    /// Replaces the affine loops by `loops`, which name the old counters, in `order`. No bound may name a counter that
    /// is then further in.
    pub(super) fn permute(
        self,
        ir: &mut Ir,
        inputs: &mut Inputs,
        loops: &[(AffineExpr, Range)],
        order: &[usize],
    ) -> Vec<For> {
        let renamed: Vec<_> = loops.iter().map(|(counter, _)| (*counter, inputs.planned())).collect();
        let new = |&depth: &usize| (renamed[depth].1, loops[depth].1.map(|bound| replaced(bound, &renamed)));
        let old_counters = renamed.iter().map(|pair| pair.1).collect();
        self.rebuild(ir, inputs, &Plan { loops: order.iter().map(new).collect(), old_counters })
    }

    /// Replaces the affine loops by those of `plan`.
    pub(super) fn rebuild(mut self, ir: &mut Ir, inputs: &mut Inputs, plan: &Plan) -> Vec<For> {
        self.hoist(ir);
        let (mut carried, mut loops) = (inits_of(ir, self.loops[0]).to_vec(), Vec::<For>::new());
        let b = &mut Builder::before(ir, self.loops[0]);
        for (counter, range) in &plan.loops {
            let new = range.emit(b, inputs, &carried, |_, _, carried| carried.to_vec());
            if let Some(&outer) = loops.last() {
                let results = new.results(b).to_vec();
                set_yielded(b, outer, &results);
            }
            inputs.bind(*counter, new.induction_variable(b));
            (carried, b.point) = (new.iter_args(b).to_vec(), InsertPoint::Before(new.terminator(b)));
            loops.push(new);
        }
        let counters: Vec<_> = plan.old_counters.iter().map(|&counter| inputs.emit(b, counter)).collect();
        let yielded = self.move_body(b, &counters, &carried);
        set_yielded(b, loops[loops.len() - 1], &yielded);
        let results = loops[0].results(b).to_vec();
        self.retire(b, &results);
        loops
    }
}

fn set_yielded(ir: &mut Ir, op: For, values: &[Value]) {
    ir.set_operands(op.terminator(ir), values);
}
