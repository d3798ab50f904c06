//! Contractions and reductions over several dimensions: nests of loops, unrolled but for one that fills the lanes.
//!
//! Whichever loop that is, each element of the result takes its terms in row-major order, so floats round alike.

use smallvec::smallvec;
use tahr_dialects::arith::{self, ExtF, ExtSI, FastMath, Select};
use tahr_dialects::vector::{CombiningKind, Contract, FromElements, MultiReduction, Reduction};
use tahr_ir::{Attr, Builder, Ir, Type, Value};
use tahr_rewrite::Values;

use super::lanes::{Lanes, distance, from_rows, row, row_length, row_type, sizes, strides};
use super::reduce::neutralize;
use crate::positions::row_major;

/// A vector that the loops walk through.
struct Operand {
    lanes: Lanes,
    /// How many elements a round of each loop moves on.
    steps: Vec<i64>,
}

impl Operand {
    /// `loops` has the loop that runs along each dimension, and `count` is the number of all loops.
    fn new(ir: &Ir, vector: Value, loops: &[usize], count: usize) -> Self {
        let mut steps = vec![0; count];
        loops.iter().zip(strides(sizes(vector.ty(ir)))).for_each(|(&number, stride)| steps[number] = stride);
        Self { lanes: Lanes::new(vector), steps }
    }

    fn line(&mut self, b: &mut Builder, counters: &[i64], along: usize, extents: &[i64]) -> Value {
        self.lanes.line(b, distance(counters, &self.steps), self.steps[along], extents[along])
    }
}

/// Combines the products of some factors over the loops that the result does not keep.
struct Nest {
    kind: CombiningKind,
    extents: Vec<i64>,
    factors: Vec<Operand>,
    mask: Option<Operand>,
    /// The loop along each dimension of the result.
    kept: Vec<usize>,
}

impl Nest {
    fn new(ir: &Ir, kind: CombiningKind, factors: &[(Value, &[usize])], kept: Vec<usize>, mask: Option<Value>) -> Self {
        let extents = extents(ir, factors);
        let (count, all): (_, Vec<_>) = (extents.len(), (0..extents.len()).collect());
        let factors = factors.iter().map(|&(vector, loops)| Operand::new(ir, vector, loops, count)).collect();
        Self { kind, extents, factors, mask: mask.map(|mask| Operand::new(ir, mask, &all, count)), kept }
    }

    fn reduced(&self) -> Vec<usize> {
        let mut is_kept = vec![false; self.extents.len()];
        self.kept.iter().for_each(|&number| is_kept[number] = true);
        (0..is_kept.len()).filter(|&number| !is_kept[number]).collect()
    }

    /// Folds into `total` the products and masks along the loop `along`, for each round of the loops `unrolled`, where
    /// the kept loops are at `position`.
    fn fold(
        &mut self,
        b: &mut Builder,
        position: &[i64],
        (unrolled, along): (&[usize], usize),
        mut total: Value,
        step: impl Fn(&mut Builder, Value, Value, Option<Value>) -> Value,
    ) -> Value {
        let mut counters = vec![0; self.extents.len()];
        self.kept.iter().zip(position).for_each(|(&number, &index)| counters[number] = index);
        let shape: Vec<_> = unrolled.iter().map(|&number| self.extents[number]).collect();
        for round in row_major(&shape) {
            unrolled.iter().zip(round).for_each(|(&number, index)| counters[number] = index);
            let mut line = |operand: &mut Operand| operand.line(b, &counters, along, &self.extents);
            let (lines, mask): (Values, _) =
                (self.factors.iter_mut().map(&mut line).collect(), self.mask.as_mut().map(line));
            let product = lines[1..].iter().fold(lines[0], |x, &y| CombiningKind::Mul.emit(b, x, y, FastMath::NONE));
            total = step(b, total, product, mask);
        }
        total
    }

    /// One element of the result, by reducing rows along the last loop of `reduced`.
    fn element(&mut self, b: &mut Builder, position: &[i64], reduced: &[usize], start: Value) -> Value {
        let (kind, (unrolled, along)) = (self.kind, reduced.split_at(reduced.len() - 1));
        self.fold(b, position, (unrolled, along[0]), start, |b, total, terms, mask| {
            let terms = mask.map_or(terms, |mask| neutralize(b, kind, terms, mask));
            Reduction::emit(b, terms, Some(total), kind)
        })
    }

    fn emit(mut self, b: &mut Builder, acc: Value) -> Value {
        let (ty, kind, reduced) = (acc.ty(b), self.kind, self.reduced());
        let Some(&across) = self.kept.last() else { return self.element(b, &[], &reduced, acc) };
        let runs_along_rows =
            |&number: &usize| self.extents[number] > 1 && self.factors.iter().all(|factor| factor.steps[number] == 1);
        let reduces_rows = reduced.last().is_some_and(runs_along_rows);
        from_rows(b, ty, |b, position| {
            let start = row(b, acc, position);
            if reduces_rows {
                let mut starts = Lanes::new(start);
                let element = |lane| {
                    let start = starts.element(b, lane);
                    self.element(b, &[position, &[lane]].concat(), &reduced, start)
                };
                let elements: Vec<_> = (0..row_length(ty)).map(element).collect();
                return FromElements::emit(b, row_type(ty), &elements);
            }
            self.fold(b, position, (&reduced, across), start, |b, total, terms, mask| {
                let combined = kind.emit(b, total, terms, FastMath::NONE);
                mask.map_or(combined, |mask| Select::emit(b, mask, combined, total))
            })
        })
    }
}

/// How often each loop runs, given the loop along each dimension of each factor.
fn extents(ir: &Ir, factors: &[(Value, &[usize])]) -> Vec<i64> {
    let mut extents = vec![1; factors.iter().flat_map(|factor| factor.1).max().map_or(0, |last| last + 1)];
    for (vector, loops) in factors {
        loops.iter().zip(sizes(vector.ty(ir))).for_each(|(&number, &size)| extents[number] = size);
    }
    extents
}

/// How many products a contraction forms, up to `i64::MAX`.
pub(super) fn product_count(op: Contract, ir: &Ir) -> i64 {
    let [lhs, rhs, _] = op.loops(ir);
    extents(ir, &[(op.lhs(ir), &lhs), (op.rhs(ir), &rhs)]).into_iter().fold(1, i64::saturating_mul)
}

fn widen(b: &mut Builder, vector: Value, element: Type) -> Option<Value> {
    let (narrow, ty) = (vector.ty(b).scalar(), vector.ty(b).with_scalar(element));
    match narrow.width()? < element.width()? {
        _ if narrow == element => Some(vector),
        true if narrow.is_float() && element.is_float() => Some(ExtF::emit(b, ty, vector)),
        true if narrow.is_integer() && element.is_integer() => Some(ExtSI::emit(b, ty, vector)),
        _ => None,
    }
}

pub(super) fn contract(op: Contract, b: &mut Builder, mask: Option<Value>) -> Option<Values> {
    let (kind, acc, [lhs_loops, rhs_loops, kept]) = (op.kind(b), op.acc(b), op.loops(b));
    let ty = acc.ty(b);
    (kind.applies_to(ty) && ty.is_vector() != kept.is_empty()).then_some(())?;
    let (lhs, rhs) = (widen(b, op.lhs(b), ty.scalar())?, widen(b, op.rhs(b), ty.scalar())?);
    let nest = Nest::new(b, kind, &[(lhs, &lhs_loops), (rhs, &rhs_loops)], kept, mask);
    // MLIR sums a product of matrices, or of a matrix and a vector, from zero and adds the accumulator last.
    let is_matrix_product = nest.reduced().len() == 1 && lhs_loops.len().min(rhs_loops.len()) < nest.extents.len();
    if kind == CombiningKind::Add && ty.scalar().is_float() && is_matrix_product && mask.is_none() {
        let zero = arith::constant(b, Attr::zero(ty)?);
        let sum = nest.emit(b, zero);
        return Some(smallvec![kind.emit(b, sum, acc, FastMath::NONE)]);
    }
    Some(smallvec![nest.emit(b, acc)])
}

pub(super) fn multi_reduction(op: MultiReduction, b: &mut Builder, mask: Option<Value>) -> Option<Values> {
    let (kind, source, acc, reduced) = (op.kind(b), op.source(b), op.acc(b), op.reduced(b));
    kind.applies_to(source.ty(b)).then_some(())?;
    let loops: Vec<_> = (0..reduced.len()).collect();
    let kept = loops.iter().copied().filter(|&number| !reduced[number]).collect();
    Some(smallvec![Nest::new(b, kind, &[(source, &loops)], kept, mask).emit(b, acc)])
}
