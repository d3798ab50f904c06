//! Writing the vector form of a nest.

use rustc_hash::FxHashMap;
use tahr_dialects::affine::{AppliedMap, Apply, For, If, Store, Yield};
use tahr_dialects::arith::{self, AddI, AndI, CeilDivSI, CmpI, FloorDivSI, IntPredicate, MulI, Select, SubI, XOrI};
use tahr_dialects::scf;
use tahr_dialects::ub::Poison;
use tahr_dialects::vector::{
    Broadcast, CombiningKind, CreateMask, Gather, InBounds, Reduction, Scatter, TransferRead, TransferWrite,
};
use tahr_ir::{
    AffineBinary, AffineExpr, AffineKind, AffineMap, Attr, Block, Builder, Constraint, Dense, InsertPoint, Ir, Mapping,
    Op, OpState, Type, Value, with_stack,
};

use super::plan::{Access, Accumulator, Motion, Plan, is_integer_division};
use crate::transform::legality::allow_overflow;
use crate::transform::nests::body_ops;
use crate::transform::range::{End, Range, looked_up};

struct Emitter<'a> {
    plan: &'a Plan,
    /// The copy of each value that all lanes share, and the first lane of each counter.
    scalars: Mapping,
    vectors: FxHashMap<Value, Value>,
    /// For each new loop so far: the op, and how many rounds are left unless each vector is whole.
    levels: Vec<(For, Option<Value>)>,
    /// The lanes that are in the present branch, if it is one that not all take.
    in_branch: Option<Value>,
}

/// Replaces the loops of `plan`, and gives the new ones.
pub(super) fn emit(ir: &mut Ir, plan: &Plan) -> Vec<For> {
    let (scalars, vectors, levels) = Default::default();
    let mut emitter = Emitter { plan, scalars, vectors, levels, in_branch: None };
    let (root, b) = (plan.loops[0], &mut Builder::before(ir, plan.loops[0]));
    let mut inits = root.inits(b).to_vec();
    for (init, accumulator) in inits.iter_mut().zip(&plan.accumulators).filter(|pair| !pair.1.keeps_order) {
        accumulator.updates.iter().for_each(|&op| allow_overflow(b, op));
        *init = emitter.identity(b, accumulator, init.ty(b));
    }
    let mut results = emitter.level(b, &inits);
    for (slot, accumulator) in plan.accumulators.iter().enumerate().filter(|pair| !pair.1.keeps_order) {
        let (kind, fastmath, init) = (accumulator.kind, accumulator.fastmath, root.inits(b)[slot]);
        let all = Reduction::build(b, results[slot], None, kind).set_fastmath(b, fastmath).result(b);
        results[slot] = kind.emit(b, all, init, fastmath);
    }
    b.replace(root, &results);
    for &(_, left) in &emitter.levels {
        left.and_then(|left| left.op(b)).filter(|op| op.is_dead(b)).into_iter().for_each(|op| b.erase(op));
    }
    emitter.levels.into_iter().map(|level| level.0).collect()
}

impl Emitter<'_> {
    fn vector_type(&self, element: Type) -> Type {
        Type::vector(&self.plan.shape, element)
    }

    fn identity(&self, b: &mut Builder, accumulator: &Accumulator, element: Type) -> Value {
        let identity = accumulator.kind.identity(self.vector_type(element));
        arith::constant(b, identity.expect("the kind was found for this type"))
    }

    /// Creates the next of the vectorised loops, and gives its results.
    fn level(&mut self, b: &mut Builder, inits: &[Value]) -> Vec<Value> {
        let (plan, level) = (self.plan, self.levels.len());
        let (old, (counter, range)) = (plan.loops[level], &plan.ranges[level]);
        let wide = Range { step: range.step * plan.shape[level], ..range.clone() };
        let new = wide.emit(b, &plan.inputs.mapped(&self.scalars), inits, |b, first, carried| {
            self.scalars.insert(old.induction_variable(b), first);
            let left = Range { lower: vec![*counter], ..range.clone() }.counts();
            let left = (!plan.is_whole(level)).then(|| End::Least.emit(b, &plan.inputs.mapped(&self.scalars), &left));
            let own = first.block(b).and_then(|body| body.parent(b)?.cast(b)).expect("a counter lies in its loop");
            self.levels.push((own, left));
            for (slot, accumulator) in plan.accumulators.iter().enumerate() {
                match accumulator.keeps_order {
                    true => self.scalars.insert(old.iter_args(b)[slot], carried[slot]),
                    false => _ = self.vectors.insert(old.iter_args(b)[slot], carried[slot]),
                }
            }
            self.block(b, old.body(b));
            let next =
                |(slot, accumulator): (usize, &Accumulator)| match (old.yielded(b)[slot], accumulator.keeps_order) {
                    (next, true) => self.scalars.lookup(next),
                    (next, false) => {
                        let next = self.vector(b, next);
                        self.in_live_lanes(b, next, |_| carried[slot])
                    }
                };
            plan.accumulators.iter().enumerate().map(next).collect()
        });
        new.results(b).to_vec()
    }

    /// The mask for a vector that has a dimension for each of these loops.
    fn mask(&self, b: &mut Builder, levels: &[usize]) -> Value {
        if let Some(lanes) = self.in_branch {
            return lanes;
        }
        let shape: Vec<_> = levels.iter().map(|&level| self.plan.shape[level]).collect();
        let left = |(&level, &size): (&usize, &i64)| self.left(level).unwrap_or_else(|| arith::index(b, size));
        let bounds: Vec<_> = levels.iter().zip(&shape).map(left).collect();
        CreateMask::emit(b, Type::vector(&shape, Type::i1()), &bounds)
    }

    fn left(&self, level: usize) -> Option<Value> {
        self.levels.get(level)?.1
    }

    /// `live` in the lanes of rounds that the loops have, and `otherwise` in the rest.
    fn in_live_lanes(&self, b: &mut Builder, live: Value, otherwise: impl FnOnce(&mut Builder) -> Value) -> Value {
        let levels: Vec<_> = (0..self.plan.shape.len()).collect();
        if self.in_branch.is_none() && levels.iter().all(|&level| self.left(level).is_none()) {
            return live;
        }
        let (mask, otherwise) = (self.mask(b, &levels), otherwise(b));
        Select::emit(b, mask, live, otherwise)
    }

    fn vector(&mut self, b: &mut Builder, value: Value) -> Value {
        if let Some(&known) = self.vectors.get(&value) {
            return known;
        }
        let (scalar, ty) = (self.scalars.lookup(value), self.vector_type(value.ty(b)));
        let point = if scalar == value {
            InsertPoint::Before(*self.levels[0].0)
        } else {
            InsertPoint::after_definition(b, scalar)
        };
        let b = &mut b.at(point);
        let mut vector = match scalar.defined_by::<arith::Constant>(b).map(|constant| constant.value(b)) {
            Some(number) => arith::constant(b, number.splat_to(ty)),
            None => Broadcast::emit(b, ty, scalar),
        };
        if let Some(level) = self.plan.loops.iter().position(|op| op.induction_variable(b) == value) {
            let offsets = self.offsets(b, level, self.plan.ranges[level].1.step);
            vector = AddI::emit(b, vector, offsets);
        }
        self.vectors.insert(value, vector);
        vector
    }

    /// In each lane, `stride` times its position in the dimension of one loop.
    fn offsets(&self, b: &mut Builder, level: usize, stride: i64) -> Value {
        let shape = &self.plan.shape;
        let (lanes, inner) = (shape.iter().product::<i64>(), shape[level + 1..].iter().product::<i64>());
        let offsets = (0..lanes).map(|lane| Attr::index(lane / inner % shape[level] * stride));
        arith::constant(b, Dense::new(self.vector_type(Type::index()), offsets).into())
    }

    fn all(&mut self, b: &mut Builder, values: Vec<Value>) -> Vec<Value> {
        values.into_iter().map(|value| self.vector(b, value)).collect()
    }

    /// Does the ops of an inner body, and gives what it yields as vectors.
    fn body(&mut self, b: &mut Builder, block: Block) -> Vec<Value> {
        with_stack(|| self.block(b, block));
        let yielded = block.last(b).map_or_else(Vec::new, |end| end.operands(b).to_vec());
        self.all(b, yielded)
    }

    fn block(&mut self, b: &mut Builder, block: Block) {
        for op in body_ops(b, block) {
            b.location = op.location(b);
            let made = self.op(b, op);
            self.vectors.extend(op.results(b).iter().copied().zip(made));
        }
    }

    /// Gives the results of `op` as vectors, if they are such.
    fn op(&mut self, b: &mut Builder, op: Op) -> Vec<Value> {
        let plan = self.plan;
        let in_order = plan.accumulators.iter().position(|own| own.keeps_order && own.updates[0] == op);
        if plan.loops.iter().any(|own| **own == op) {
            self.level(b, &[])
        } else if let Some(inner) = op.cast::<For>(b) {
            let bounds =
                inner.bounds(b).map(|(map, operands)| AppliedMap::new(map, &looked_up(&self.scalars, operands)));
            let ([lower, upper], step, inits) = (bounds, inner.step(b), inner.inits(b).to_vec());
            let inits = self.all(b, inits);
            let new = For::with_body(b, lower, upper, step, &inits, |b, counter, carried| {
                self.scalars.insert(inner.induction_variable(b), counter);
                self.vectors.extend(inner.iter_args(b).iter().copied().zip(carried.iter().copied()));
                self.body(b, inner.body(b))
            });
            new.results(b).to_vec()
        } else if let Some(choice) = op.cast::<If>(b).filter(|_| plan.varies(op.operands(b))) {
            self.under_masks(b, choice)
        } else if let Some(choice) = op.cast::<If>(b) {
            let types: Vec<_> = op.results(b).iter().map(|result| self.vector_type(result.ty(b))).collect();
            let (inputs, set) = (looked_up(&self.scalars, op.operands(b)), choice.condition(b));
            let new = If::build(b, &types, &inputs, set);
            for (from, to) in [0, 1].map(|side| (op.regions(b)[side].entry(b), new.regions(b)[side])) {
                let Some(from) = from else { continue };
                let block = b.new_block(to, &[]);
                let yielded = self.body(&mut b.at_end(block), from);
                Yield::build(&mut b.at_end(block), &yielded);
            }
            new.results(b).to_vec()
        } else if let Some(access) = plan.accesses.get(&op) {
            self.access(b, op, access).into_iter().collect()
        } else if let Some(slot) = in_order {
            let (accumulator, so_far) = (&plan.accumulators[slot], plan.loops[0].iter_args(b)[slot]);
            let term = op.operand(b, usize::from(op.operand(b, 0) == so_far));
            let terms = self.vector(b, term);
            let terms = self.in_live_lanes(b, terms, |b| self.identity(b, accumulator, term.ty(b)));
            let next = Reduction::emit(b, terms, Some(self.scalars.lookup(so_far)), accumulator.kind);
            self.scalars.insert(op.result(b), next);
            Vec::new()
        } else if !plan.varies(op.operands(b)) {
            b.copy(op, &mut self.scalars);
            Vec::new()
        } else if let Some(map) = op.cast::<Apply>(b).map(|apply| apply.map(b)) {
            plan.computed.contains(&op).then(|| self.expr(b, op, map, map.results()[0])).into_iter().collect()
        } else {
            let mut state = OpState::like(b, op);
            state.operands.iter_mut().for_each(|operand| *operand = self.vector(b, *operand));
            state.result_types.iter_mut().for_each(|ty| *ty = self.vector_type(*ty));
            if is_integer_division(b, op) && !op.is_speculatable(b) {
                let ty = state.result_types[0];
                state.operands[1] = self.in_live_lanes(b, state.operands[1], |b| arith::integer(b, ty, 1));
            }
            b.build(state).results(b).to_vec()
        }
    }

    /// Does both branches of a condition that differs from lane to lane, each for its own lanes.
    fn under_masks(&mut self, b: &mut Builder, choice: If) -> Vec<Value> {
        let (set, live) = (choice.condition(b), self.mask(b, &[0]));
        let (mut holds, zero) = (live, arith::integer(b, self.vector_type(Type::index()), 0));
        for (expr, constraint) in set.constraints() {
            let predicate = if constraint == Constraint::Zero { IntPredicate::Eq } else { IntPredicate::Sge };
            let value = self.expr(b, *choice, set.map(), expr);
            let test = CmpI::emit(b, value, zero, predicate);
            holds = AndI::emit(b, holds, test);
        }
        let types: Vec<_> = choice.results(b).iter().map(|result| self.vector_type(result.ty(b))).collect();
        let [first, second] = [choice.then_region(b), choice.else_region(b)].map(|region| region.entry(b));
        let chosen = first.map_or_else(Vec::new, |block| self.branch(b, block, holds, &types));
        let Some(second) = second else { return chosen };
        let fails = XOrI::emit(b, live, holds);
        let others = self.branch(b, second, fails, &types);
        chosen.into_iter().zip(others).map(|(own, other)| Select::emit(b, holds, own, other)).collect()
    }

    /// It runs only if it has a lane, since what is the same in all lanes is done without a mask.
    fn branch(&mut self, b: &mut Builder, block: Block, lanes: Value, types: &[Type]) -> Vec<Value> {
        let (around, has_lanes) = (self.in_branch.replace(lanes), Reduction::emit(b, lanes, None, CombiningKind::Or));
        let nothing = |b: &mut Builder| types.iter().map(|&ty| Poison::emit(b, ty)).collect();
        let new = scf::If::with_branches(b, types, has_lanes, |b| self.body(b, block), nothing);
        self.in_branch = around;
        new.results(b).to_vec()
    }

    /// The value in each lane of a part of the map that `op` applies.
    fn expr(&mut self, b: &mut Builder, op: Op, map: &AffineMap, expr: AffineExpr) -> Value {
        let (operator, [lhs, rhs]) = match *expr.kind() {
            AffineKind::Constant(number) => return arith::integer(b, self.vector_type(Type::index()), number),
            AffineKind::Dim(position) => return self.vector(b, op.operand(b, position as usize)),
            AffineKind::Symbol(position) => return self.vector(b, op.operand(b, map.dims() + position as usize)),
            AffineKind::Binary(operator, lhs, rhs) => {
                (operator, [lhs, rhs].map(|side| with_stack(|| self.expr(b, op, map, side))))
            }
        };
        match operator {
            AffineBinary::Add => AddI::emit(b, lhs, rhs),
            AffineBinary::Mul => MulI::emit(b, lhs, rhs),
            AffineBinary::FloorDiv => FloorDivSI::emit(b, lhs, rhs),
            AffineBinary::CeilDiv => CeilDivSI::emit(b, lhs, rhs),
            AffineBinary::Mod => {
                let quotient = FloorDivSI::emit(b, lhs, rhs);
                let whole = MulI::emit(b, quotient, rhs);
                SubI::emit(b, lhs, whole)
            }
        }
    }

    fn access(&mut self, b: &mut Builder, op: Op, access: &Access) -> Option<Value> {
        let (inputs, memref) = (self.plan.inputs.mapped(&self.scalars), self.scalars.lookup(access.memref));
        let stored = op.is::<Store>(b).then(|| self.vector(b, op.operand(b, 0)));
        let indices: Vec<_> = access.subscripts.iter().map(|&subscript| inputs.emit(b, subscript)).collect();
        let element = memref.ty(b).scalar();
        let ty = self.vector_type(element);
        let axes = match access.motion {
            Motion::Block(ref axes) => axes,
            Motion::Strided(stride) => {
                let (offsets, mask) = (self.offsets(b, 0, stride), self.mask(b, &[0]));
                let Some(stored) = stored else {
                    let fill = Poison::emit(b, ty);
                    return Some(Gather::emit(b, memref, &indices, offsets, mask, fill));
                };
                Scatter::build(b, None, memref, &indices, offsets, mask, stored);
                return None;
            }
        };
        let along = axes.iter().map(|axis| axis.map_or(0.into(), |axis| AffineExpr::dim(axis as u32)));
        let map = AffineMap::new(indices.len(), 0, along).intern();
        let in_bounds = InBounds(axes.iter().map(Option::is_none).collect());
        let mut moving: Vec<_> = (0..axes.len()).filter(|&level| axes[level].is_some()).collect();
        moving.sort_by_key(|&level| axes[level]);
        let is_masked = !access.ends_with_memref || (self.in_branch.is_some() && !moving.is_empty());
        let mask = is_masked.then(|| self.mask(b, &moving));
        let Some(stored) = stored else {
            let padding = Poison::emit(b, element);
            return Some(TransferRead::emit(b, ty, memref, &indices, padding, mask, map, in_bounds));
        };
        TransferWrite::build(b, None, stored, memref, &indices, mask, map, in_bounds);
        None
    }
}
