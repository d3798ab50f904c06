//! The work of one register tile.

use rustc_hash::FxHashMap;
use tahr_dialects::affine::{Apply, For, If, Load, Store};
use tahr_dialects::arith::{self, AndI, CmpI, IntPredicate};
use tahr_dialects::{memref, scf, vector};
use tahr_ir::{AffineExpr, Attr, Block, Builder, Constraint, Dense, Op, OpState, Type, Value};

use super::super::inputs::Inputs;
use super::super::nests::body_ops;
use super::super::range::Range;
use super::panels::{Bounds, Packed, Tiling, below, bounds, expand, plus};

/// The columns of a tile that one row has, counted from the tile's first.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub row: Option<Value>,
    /// `None` if every row starts at 0.
    pub first: Option<Value>,
    pub end: Value,
}

impl Span {
    pub fn unless_not(self, b: &mut Builder, condition: Value, otherwise: Self) -> Self {
        let mut choose = |(own, other)| arith::Select::emit(b, condition, own, other);
        let (row, first) =
            (self.row.zip(otherwise.row).map(&mut choose), self.first.zip(otherwise.first).map(&mut choose));
        Self { row, first, end: choose((self.end, otherwise.end)) }
    }

    /// A mask for each vector of the row.
    fn masks(self, b: &mut Builder, vectors: usize, lanes: usize) -> Vec<Value> {
        let ty = Type::vector(&[lanes as i64], Type::i32());
        let [first, end] = [self.first, Some(self.end)].map(|bound| {
            let narrow = arith::IndexCast::emit(b, Type::i32(), bound?);
            Some(vector::Broadcast::emit(b, ty, narrow))
        });
        let mask = |vector: usize| {
            let numbers = (0..lanes).map(|lane| Attr::integer(Type::i32(), vector * lanes + lane));
            let numbers = arith::constant(b, Dense::new(ty, numbers).into());
            let tests = [(first, IntPredicate::Sge), (end, IntPredicate::Slt)];
            let tests: Vec<_> = tests.iter().filter_map(|test| Some(CmpI::emit(b, numbers, test.0?, test.1))).collect();
            tests.into_iter().reduce(|first, second| AndI::emit(b, first, second)).expect("there is an end")
        };
        (0..vectors).map(mask).collect()
    }
}

/// A row, and a vector in it.
type Position = (usize, usize);

pub(super) struct Tile<'a> {
    tiling: &'a Tiling<'a>,
    inputs: Inputs,
    packed: &'a [Packed],
    /// Empty for a whole tile. Otherwise those of each row, and then those of the widest.
    masks: Vec<Vec<Value>>,
    /// What stands for each value, at the first position where it is the same. A counter stays a number.
    values: FxHashMap<(Value, Position), Value>,
}

impl<'a> Tile<'a> {
    /// `widest` is given for a tile at an edge.
    pub fn new(
        b: &mut Builder,
        tiling: &'a Tiling,
        spans: &[Span],
        widest: Option<Span>,
        column: Value,
        packed: &'a [Packed],
    ) -> Self {
        let (shape, mut values, zero) = (tiling.plan.shape, FxHashMap::default(), arith::index(b, 0));
        for (position, span) in spans.iter().enumerate() {
            let span = widest.map_or(*span, |widest| {
                let has_columns = below(b, span.first.unwrap_or(zero), span.end);
                span.unless_not(b, has_columns, widest)
            });
            let counter = tiling.rows.as_ref().map(|rows| (rows.0.induction_variable(b), (position, 0)));
            values.extend(counter.zip(span.row));
        }
        for vector in 0..shape.vectors {
            let first = plus(b, column, (vector * shape.lanes) as i64);
            values.insert((tiling.columns.0.induction_variable(b), (0, vector)), first);
        }
        let masked = spans.iter().chain(&widest).filter(|_| widest.is_some());
        let masks = masked.map(|span| span.masks(b, shape.vectors, shape.lanes)).collect();
        Self { tiling, inputs: tiling.inputs.clone(), packed, masks, values }
    }

    /// `terms` is what the loop of terms is to range over.
    pub fn emit(mut self, b: &mut Builder, terms: Option<Bounds>) {
        self.block(b, self.tiling.columns.0.body(b), terms);
    }

    fn positions(&self) -> impl Iterator<Item = Position> + use<> {
        let shape = self.tiling.plan.shape;
        (0..shape.rows).flat_map(move |row| (0..shape.vectors).map(move |vector| (row, vector)))
    }

    /// The first position at which `values` are what they are at `position`.
    fn home(&self, values: &[Value], (row, vector): Position) -> Position {
        let variation = self.tiling.variations.among(values);
        (if variation.by_row { row } else { 0 }, if variation.by_lane { vector } else { 0 })
    }

    fn get(&self, value: Value, position: Position) -> Value {
        self.values.get(&(value, self.home(&[value], position))).copied().unwrap_or(value)
    }

    fn vector_type(&self, element: Type) -> Type {
        Type::vector(&[self.tiling.plan.shape.lanes as i64], element)
    }

    fn vector(&self, b: &mut Builder, value: Value, position: Position) -> Value {
        match self.get(value, position) {
            own if own.ty(b).is_vector() => own,
            own => vector::Broadcast::emit(b, self.vector_type(own.ty(b)), own),
        }
    }

    /// Each of `values` at every position.
    fn spread(&self, b: &mut Builder, values: &[Value]) -> Vec<Value> {
        let all = values.iter().flat_map(|&value| self.positions().map(move |position| (value, position)));
        all.map(|(value, position)| self.vector(b, value, position)).collect()
    }

    fn define(&mut self, values: &[Value], spread: &[Value]) {
        let keys: Vec<_> = values.iter().flat_map(|&value| self.positions().map(move |at| (value, at))).collect();
        self.values.extend(keys.into_iter().zip(spread.iter().copied()));
    }

    fn expand(&self, b: &mut Builder, exprs: &[AffineExpr], position: Position) -> Vec<Value> {
        expand(b, &self.inputs, exprs, |value| self.get(value, position))
    }

    /// One position is finished before the next, which keeps few values alive.
    fn block(&mut self, b: &mut Builder, block: Block, terms: Option<Bounds>) {
        let ops: Vec<_> = body_ops(b, block).into_iter().map(|op| (op, op.regions(b).is_empty())).collect();
        for run in ops.chunk_by(|first, second| first.1 && second.1) {
            if let Some(inner) = run[0].0.cast::<For>(b) {
                self.inner_loop(b, inner, terms);
            } else if let Some(choice) = run[0].0.cast::<If>(b) {
                self.choice(b, choice, terms);
            } else {
                self.positions().for_each(|position| run.iter().for_each(|&(op, _)| self.op(b, op, position)));
            }
        }
    }

    fn inner_loop(&mut self, b: &mut Builder, op: For, terms: Option<Bounds>) {
        let range = Range::of(b, op, &mut self.inputs).expect("the plan has read the bounds");
        let own = terms.filter(|_| self.tiling.terms.as_ref().is_some_and(|terms| terms.0 == op));
        let (from, to) = own.unwrap_or_else(|| bounds(b, &self.inputs, &range, |value| self.get(value, (0, 0))));
        let (inits, yielded) = (op.inits(b).to_vec(), op.yielded(b).to_vec());
        let (step, inits) = (arith::index(b, range.step), self.spread(b, &inits));
        let new = scf::For::with_body(b, from, to, step, &inits, |b, counter, carried| {
            self.values.insert((op.induction_variable(b), (0, 0)), counter);
            self.define(op.iter_args(b), carried);
            self.block(b, op.body(b), terms);
            self.spread(b, &yielded)
        });
        self.define(op.results(b), new.results(b));
    }

    fn choice(&mut self, b: &mut Builder, choice: If, terms: Option<Bounds>) {
        let (set, zero) = (choice.condition(b), arith::index(b, 0));
        let operands: Vec<_> = choice.operands(b).iter().map(|&value| self.get(value, (0, 0))).collect();
        let values =
            tahr_dialects::affine::expand_map(b, set.map(), &operands).expect("the plan has checked the divisors");
        let mut holds = arith::boolean(b, true);
        for (value, (_, constraint)) in values.into_iter().zip(set.constraints()) {
            let predicate = if constraint == Constraint::NonNegative { IntPredicate::Sge } else { IntPredicate::Eq };
            let test = CmpI::emit(b, value, zero, predicate);
            holds = AndI::emit(b, holds, test);
        }
        let block = choice.then_region(b).entry(b).expect("a condition that verifies has a body");
        scf::If::with_then(b, holds, |b| self.block(b, block, terms));
    }

    fn op(&mut self, b: &mut Builder, op: Op, position: Position) {
        let variation = self.tiling.variations.among(op.operands(b));
        if self.home(op.operands(b), position) != position {
            return;
        }
        let results = if op.is::<Load>(b) || op.is::<Store>(b) {
            self.access(b, op, position).into_iter().collect()
        } else if let Some(apply) = op.cast::<Apply>(b) {
            let operands: Vec<_> = op.operands(b).iter().map(|&value| self.get(value, position)).collect();
            tahr_dialects::affine::expand_map(b, apply.map(b), &operands).expect("the plan has checked the divisors")
        } else {
            let mut state = OpState::like(b, op);
            for operand in &mut state.operands {
                *operand =
                    if variation.by_lane { self.vector(b, *operand, position) } else { self.get(*operand, position) };
            }
            state.result_types.iter_mut().filter(|_| variation.by_lane).for_each(|ty| *ty = self.vector_type(*ty));
            b.build(state).results(b).to_vec()
        };
        self.values.extend(op.results(b).iter().map(|&result| (result, position)).zip(results));
    }

    fn access(&mut self, b: &mut Builder, op: Op, position @ (row, vector): Position) -> Option<Value> {
        let (memref, subscripts) = self.inputs.place(b, op).expect("the plan has read the subscripts");
        let (variation, ty) =
            (self.tiling.variations.among(op.operands(b)), || self.vector_type(memref.ty(b).scalar()));
        let ty = variation.by_lane.then(ty);
        if let Some((packed, ty)) = self.packed.iter().find(|packed| packed.load == op).zip(ty) {
            let term = arith::SubI::emit(b, self.get(packed.term.0, position), packed.term.1);
            let offset = arith::index(b, (vector * self.tiling.plan.shape.lanes) as i64);
            return Some(vector::Load::emit(b, ty, packed.buffer, &[term, offset]));
        }
        let indices = self.expand(b, &subscripts, position);
        let Some(ty) = ty else { return Some(memref::Load::emit(b, memref, &indices)) };
        let masks = if variation.by_row { self.masks.get(row) } else { self.masks.last() };
        let stored = op.cast::<Store>(b).map(|store| self.vector(b, store.value(b), position));
        match (stored, masks.map(|masks| masks[vector])) {
            (Some(stored), None) => _ = vector::Store::build(b, stored, memref, &indices),
            (Some(stored), Some(mask)) => _ = vector::MaskedStore::build(b, memref, &indices, mask, stored),
            (None, None) => return Some(vector::Load::emit(b, ty, memref, &indices)),
            (None, Some(mask)) => {
                let zero = if ty.scalar().is_float() { arith::float(b, ty, 0.0) } else { arith::integer(b, ty, 0) };
                return Some(vector::MaskedLoad::emit(b, memref, &indices, mask, zero));
            }
        }
        None
    }
}
