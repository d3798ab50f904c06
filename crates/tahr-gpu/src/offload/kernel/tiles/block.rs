//! The work of one block on its tile.

use tahr_dialects::arith::{self, IntPredicate};
use tahr_dialects::mixed::Mixed;
use tahr_dialects::{affine, memref};
use tahr_ir::{AffineMap, Attr, Builder, Mapping, Op, Type, Value};

use super::{DEPTH, MOST_PER_THREAD, Side, Tiling};
use crate::gpu;
use crate::offload::kernel::space::recompute;
use crate::offload::kernel::{Space, bounds, guarded, repeat, share_out};
use crate::offload::strides::{Stride, place, stride};
use crate::offload::{band, number};

pub(super) struct Tile<'a> {
    pub(super) tiling: &'a Tiling,
    pub(super) space: &'a Space,
    pub(super) thread: Value,
    /// The shared memory for each load.
    pub(super) slabs: Vec<Value>,
    /// For each level, the position of the first point.
    pub(super) origin: Vec<Mixed>,
}

/// One of the points of a thread.
struct Point {
    /// Which of the thread's rows and columns it is in.
    lines: [usize; 2],
    /// The values that are known outside its guard.
    known: Vec<(Value, Value)>,
    is_iteration: Option<Value>,
}

impl Point {
    fn mapping(&self) -> Mapping {
        let mut mapping = Mapping::default();
        self.known.iter().for_each(|&(original, copy)| mapping.insert(original, copy));
        mapping
    }
}

fn zero(b: &mut Builder, ty: Type) -> Value {
    arith::constant(b, Attr::zero(ty).expect("a kernel has only numbers"))
}

impl Tile<'_> {
    /// The counters at some offsets along the sides, and the tests of whether they are in the box.
    fn counters(&self, b: &mut Builder, offsets: &[(Side, Mixed)]) -> (Mapping, Vec<Value>) {
        let (mut mapping, mut tests) = (Mapping::default(), Vec::new());
        for (level, &origin) in self.origin.iter().enumerate() {
            let (mut position, count) = (origin, self.space.axes[level].count);
            if let Some(&(side, offset)) = offsets.iter().find(|offset| offset.0.level == Some(level)) {
                position = number::add(b, origin, offset);
                let is_ragged = count.as_static().is_none_or(|count| count % side.length() != 0);
                tests.extend(is_ragged.then(|| number::compare(b, position, IntPredicate::Slt, count)));
            }
            self.space.set(b, level, position, &mut mapping);
        }
        (mapping, tests)
    }

    pub(super) fn emit(&self, b: &mut Builder) {
        let (Tiling { inner, sides, .. }, root, ops) = (self.tiling, self.space.root(), self.space.ops(b));
        let (before, after) = ops.split_at(ops.iter().position(|&op| op == inner.op).expect("the loop is in the body"));
        let own = number::digits(b, self.thread, &sides.map(|side| side.threads.into()));
        let lines = [0, 1].map(|at| {
            Vec::from_iter((0..sides[at].per_thread).map(|line| number::add(b, own[at], line * sides[at].threads)))
        });
        let (mut points, mut inits) = (Vec::new(), Vec::new());
        for at in (0..lines[0].len()).flat_map(|row| (0..lines[1].len()).map(move |column| [row, column])) {
            let point = self.begin(b, at, [0, 1].map(|side| (sides[side], lines[side][at[side]])), before);
            let mapping = &mut point.mapping();
            inits.extend(band::inits(b, inner.op).to_vec().into_iter().map(|init| recompute(b, init, root, mapping)));
            points.push(point);
        }
        let (mut origin, _) = self.counters(b, &[]);
        let [lower, upper, step] = bounds(b, inner, root, &mut origin);
        let count = number::rounds(b, lower, upper, step);
        let totals = repeat(b, [0.into(), count, DEPTH.into()], &inits, |b, start, partials| {
            let (distance, left) = (number::mul(b, start, step), number::sub(b, count, start));
            let is_whole = count.as_static().is_some_and(|count| count % DEPTH == 0);
            let depth = if is_whole { DEPTH.into() } else { number::min(b, left, DEPTH) };
            let slab = Slab { first: number::add(b, lower, distance), step, depth };
            (0..self.slabs.len()).for_each(|load| self.fetch(b, load, slab));
            gpu::Barrier::build(b);
            let partials = repeat(b, [0.into(), depth, 1.into()], partials, |b, round, partials| {
                self.round(b, slab, round, &lines, &points, partials)
            });
            gpu::Barrier::build(b);
            partials
        });
        for (point, totals) in points.iter().zip(totals.chunks(inner.op.results(b).len())) {
            guarded(b, point.is_iteration, &[], |b| {
                let mapping = &mut point.mapping();
                mapping.insert_all(inner.op.results(b), totals);
                for &op in &after[1..] {
                    let inputs = op.walk(b).flat_map(|inner| inner.operands(b)).copied();
                    let inputs: Vec<_> =
                        inputs.filter(|input| input.op(b).is_some_and(|maker| before.contains(&maker))).collect();
                    inputs.into_iter().for_each(|input| _ = recompute(b, input, root, mapping));
                    b.copy(op, mapping);
                }
                Vec::new()
            });
        }
    }

    /// Runs the ops `before` the inner loop for one point.
    fn begin(&self, b: &mut Builder, lines: [usize; 2], offsets: [(Side, Mixed); 2], before: &[Op]) -> Point {
        let ((mut mapping, mut tests), kept) = (self.counters(b, &offsets), &self.tiling.kept);
        let mut known: Vec<_> =
            self.space.levels.iter().map(|level| (level.counter, mapping.lookup(level.counter))).collect();
        tests.extend(self.space.tests(b, &mut mapping));
        let (is_iteration, zeros) =
            (number::all(b, tests), Vec::from_iter(b.types(kept).into_iter().map(|ty| zero(b, ty))));
        let copies = guarded(b, is_iteration, &zeros, |b| {
            before.iter().for_each(|&op| _ = b.copy(op, &mut mapping));
            kept.iter().map(|&value| mapping.lookup(value)).collect()
        });
        known.extend(kept.iter().copied().zip(copies));
        Point { lines, known, is_iteration }
    }

    /// Fills the shared memory of one load. What lies outside the loops is zero, and goes into no result.
    fn fetch(&self, b: &mut Builder, position: usize, slab: Slab) {
        let ((load, side), root, inner) = (self.tiling.loads[position], self.space.root(), &self.tiling.inner);
        let (side, threads) = (self.tiling.side(side), self.tiling.threads());
        let along_side = side.level.map_or(Stride::Far, |level| stride(b, load, self.space.levels[level].counter));
        let fetch_one = |b: &mut Builder, element: Value| {
            let (round, line) = if along_side == Stride::Unit {
                let digits = number::digits(b, element, &[DEPTH.into(), side.length().into()]);
                (digits[0], digits[1])
            } else {
                let digits = number::digits(b, element, &[side.length().into(), DEPTH.into()]);
                (digits[1], digits[0])
            };
            let (mut mapping, mut tests) = self.counters(b, &[(side, line.into())]);
            mapping.insert(inner.counter, slab.counter(b, round));
            tests
                .extend((slab.depth != DEPTH.into()).then(|| number::compare(b, round, IntPredicate::Slt, slab.depth)));
            let operands: Vec<_> =
                load.operands(b).to_vec().into_iter().map(|x| recompute(b, x, root, &mut mapping)).collect();
            if self.space.axes.iter().any(|axis| axis.is_loose) {
                tests.extend(bounds_tests(b, place(b, load).1, &operands));
            }
            let (is_needed, ty) = (number::all(b, tests), load.result(b).ty(b));
            let zero = zero(b, ty);
            let value = guarded(b, is_needed, &[zero], |b| vec![b.copy(load, &mut mapping).result(b)])[0];
            memref::Store::build(b, value, self.slabs[position], &[round, line]);
            Vec::new()
        };
        let count = DEPTH * side.length();
        if count % threads != 0 || count > MOST_PER_THREAD * threads {
            share_out(b, [self.thread.into(), threads.into(), count.into()], &[], |b, element, _| {
                fetch_one(b, element)
            });
            return;
        }
        for part in 0..count / threads {
            let element = number::add(b, self.thread, part * threads).materialize(b);
            fetch_one(b, element);
        }
    }

    /// One round of the inner loop for all points of a thread.
    fn round(
        &self,
        b: &mut Builder,
        slab: Slab,
        round: Value,
        lines: &[Vec<Mixed>; 2],
        points: &[Point],
        partials: &[Value],
    ) -> Vec<Value> {
        let (Tiling { inner, loads, .. }, counter) = (self.tiling, slab.counter(b, round));
        let mut operands = Vec::new();
        for (&(_, side), &slab) in loads.iter().zip(&self.slabs) {
            let load = |line: &Mixed| {
                let line = line.materialize(b);
                memref::Load::emit(b, slab, &[round, line])
            };
            operands.push(Vec::from_iter(side.map_or(&[Mixed::Static(0)][..], |side| &lines[side]).iter().map(load)));
        }
        let (yielded, mut results) = (band::yielded(b, inner.op).to_vec(), Vec::new());
        for (point, partials) in points.iter().zip(partials.chunks(yielded.len())) {
            let mapping = &mut point.mapping();
            mapping.insert(inner.counter, counter);
            mapping.insert_all(band::carried(b, inner.op), partials);
            for (&(load, side), values) in loads.iter().zip(&operands) {
                mapping.insert(load.result(b), values[side.map_or(0, |side| point.lines[side])]);
            }
            results.extend(yielded.iter().map(|&value| recompute(b, value, self.space.root(), mapping)));
        }
        results
    }
}

/// The rounds of the inner loop whose operands are in shared memory.
#[derive(Clone, Copy)]
struct Slab {
    first: Mixed,
    step: Mixed,
    depth: Mixed,
}

impl Slab {
    fn counter(self, b: &mut Builder, round: Value) -> Value {
        let distance = number::mul(b, round, self.step);
        number::add(b, self.first, distance).materialize(b)
    }
}

/// Whether a load stays in its memref. A line of a box may have no iteration, and then nothing else says so.
fn bounds_tests(b: &mut Builder, map: &AffineMap, operands: &[Value]) -> Vec<Value> {
    let test = |(&subscript, axis): (&tahr_ir::AffineExpr, i64)| {
        let single = AffineMap::new(map.dims(), map.symbols(), [subscript]).intern();
        let (index, axis) = (affine::Apply::emit(b, &operands[1..], single), arith::index(b, axis));
        let size = memref::Dim::emit(b, operands[0], axis);
        number::compare(b, index, IntPredicate::Ult, size)
    };
    map.results().iter().zip(0..).map(test).collect()
}
