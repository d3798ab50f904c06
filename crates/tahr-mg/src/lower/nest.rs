//! The loops of a kernel.
//!
//! The innermost loop runs along the last axis, so it walks through memory and can be vectorised. A reduction along an
//! earlier axis keeps its partial results in the output, which adds each sum's terms in their order.

use tahr_dialects::arith::{self, FastMath, FloatPredicate};
use tahr_dialects::mixed::{self, Mixed};
use tahr_dialects::{affine, math};
use tahr_ir::{AffineExpr, AffineMap, Builder, Property, Type, Value, with_stack};

use super::kernel::{Axes, Function, Kernel, Nest, Term};
use crate::{Arithmetic, Reduction};

/// How many terms are added between a load and a store of a partial result in a large product.
const TERMS_AT_ONCE: i64 = 4;
/// How many rows of a large product share each load from its right side.
const ROWS_AT_ONCE: i64 = 2;
/// The fewest multiplications for which a product is large.
const LARGE_PRODUCT: i64 = 8192;

/// Where each loop stands: a counter, unless it has a single round, and a number to add.
type Point = Vec<(Option<Value>, i64)>;

pub(super) fn emit(b: &mut Builder, kernel: &Kernel, nest: &Nest, arguments: &[Value]) {
    let (buffers, rest) = arguments.split_at(kernel.buffers.len());
    let (numbers, extents) = rest.split_at(kernel.numbers);
    let writer = Writer { nest, buffers, numbers, extents: mixed::merge(extents, &nest.extents) };
    let origin = vec![(None, 0); nest.extents.len()];
    match nest.reduction {
        None => writer.loops(b, 0..origin.len(), &origin, &|b, at| {
            let element = writer.element(b, at);
            writer.store(b, element, at);
        }),
        Some((kind, axis, flags)) => {
            let reducer = Reducer { writer, kind, axis, flags };
            match nest.extents[axis + 1..].iter().all(|&extent| extent == 1) {
                true => reducer.in_register(b, &origin),
                false => reducer.in_memory(b, &origin),
            }
        }
    }
}

fn flagged(b: &mut Builder, value: Value, flags: FastMath) -> Value {
    if let Some(op) = value.op(b).filter(|_| flags != FastMath::NONE) {
        b.set_attr(op, "fastmath", Some(flags.into_attr()));
    }
    value
}

fn apply(b: &mut Builder, function: Function, flags: FastMath, x: Value, y: Value) -> Value {
    let result = match function {
        Function::Arithmetic(Arithmetic::Add) => arith::AddF::emit(b, x, y),
        Function::Arithmetic(Arithmetic::Sub) => arith::SubF::emit(b, x, y),
        Function::Arithmetic(Arithmetic::Mul) => arith::MulF::emit(b, x, y),
        Function::Arithmetic(Arithmetic::Div) => arith::DivF::emit(b, x, y),
        Function::Exp => math::Exp::emit(b, x),
        Function::Sqrt => math::Sqrt::emit(b, x),
        Function::Log => math::Log::emit(b, x),
        Function::Neg => arith::NegF::emit(b, x),
        Function::Relu => {
            let zero = arith::float(b, Type::f64(), 0.0);
            arith::MaximumF::emit(b, x, zero)
        }
        Function::Ge => {
            let [one, zero] = [1.0, 0.0].map(|number| arith::float(b, Type::f64(), number));
            let holds = arith::CmpF::emit(b, x, y, FloatPredicate::Oge);
            return arith::Select::emit(b, holds, one, zero);
        }
    };
    flagged(b, result, flags)
}

fn subscripts(axes: &Axes, at: &Point) -> (Vec<Value>, &'static AffineMap) {
    let (mut counters, mut results) = (Vec::new(), Vec::new());
    for axis in axes {
        let (counter, offset) = axis.map_or((None, 0), |axis| at[axis as usize]);
        results.push(counter.map_or(offset.into(), |_| AffineExpr::dim(counters.len() as u32) + offset));
        counters.extend(counter);
    }
    let map = AffineMap::new(counters.len(), 0, results).intern();
    (counters, map)
}

fn moved(at: &Point, axis: usize, to: (Option<Value>, i64)) -> Point {
    let mut at = at.clone();
    at[axis] = to;
    at
}

fn bound(extent: Mixed) -> affine::AppliedMap {
    match extent {
        Mixed::Static(number) => number.into(),
        Mixed::Dynamic(value) => value.into(),
    }
}

type Body<'a> = &'a dyn Fn(&mut Builder, &Point);

/// Runs `body` with `axis` at each multiple of `step` below `end`.
fn repeat(b: &mut Builder, axis: usize, end: Mixed, step: i64, at: &Point, body: Body) {
    if end == Mixed::Static(step) {
        return body(b, at);
    }
    affine::For::with_body(b, 0, bound(end), step as isize, &[], |b, counter, _| {
        with_stack(|| body(b, &moved(at, axis, (Some(counter), 0))));
        Vec::new()
    });
}

struct Writer<'a> {
    nest: &'a Nest,
    buffers: &'a [Value],
    numbers: &'a [Value],
    extents: Vec<Mixed>,
}

impl Writer<'_> {
    fn loops(&self, b: &mut Builder, mut axes: std::ops::Range<usize>, at: &Point, body: Body) {
        match axes.find(|&axis| self.nest.extents[axis] != 1) {
            Some(axis) => repeat(b, axis, self.extents[axis], 1, at, &|b, at| self.loops(b, axes.clone(), at, body)),
            None => body(b, at),
        }
    }

    fn load(&self, b: &mut Builder, buffer: usize, axes: &Axes, at: &Point) -> Value {
        let (counters, map) = subscripts(axes, at);
        affine::Load::emit(b, self.buffers[buffer], &counters, map)
    }

    fn load_output(&self, b: &mut Builder, at: &Point) -> Value {
        self.load(b, self.buffers.len() - 1, &self.nest.output, at)
    }

    fn store(&self, b: &mut Builder, value: Value, at: &Point) {
        let (counters, map) = subscripts(&self.nest.output, at);
        affine::Store::build(b, value, self.buffers[self.buffers.len() - 1], &counters, map);
    }

    fn element(&self, b: &mut Builder, at: &Point) -> Value {
        let mut values: Vec<Value> = Vec::new();
        for term in &self.nest.terms {
            values.push(match *term {
                Term::Load(buffer, ref axes) => self.load(b, buffer, axes, at),
                Term::Number(position) => self.numbers[position],
                Term::Apply(function, flags, [x, y]) => apply(b, function, flags, values[x], values[y]),
            });
        }
        values[values.len() - 1]
    }
}

struct Reducer<'a> {
    writer: Writer<'a>,
    kind: Reduction,
    axis: usize,
    flags: FastMath,
}

impl Reducer<'_> {
    /// A maximum starts at an infinity, so it must not promise that it meets none.
    fn start(&self, b: &mut Builder) -> Value {
        arith::float(b, Type::f64(), if self.kind == Reduction::Max { f64::NEG_INFINITY } else { 0.0 })
    }

    fn take_in(&self, b: &mut Builder, partial: Value, at: &Point) -> Value {
        let element = self.writer.element(b, at);
        match self.kind {
            Reduction::Max => arith::MaximumF::emit(b, partial, element),
            _ => apply(b, Function::Arithmetic(Arithmetic::Add), self.flags, partial, element),
        }
    }

    fn mean(&self, b: &mut Builder, sum: Value) -> Value {
        let count = match self.writer.extents[self.axis] {
            Mixed::Static(count) => arith::float(b, Type::f64(), count as f64),
            Mixed::Dynamic(count) => {
                let count = arith::IndexCast::emit(b, Type::i64(), count);
                arith::SIToFP::emit(b, Type::f64(), count)
            }
        };
        apply(b, Function::Arithmetic(Arithmetic::Div), self.flags, sum, count)
    }

    fn in_register(&self, b: &mut Builder, origin: &Point) {
        let (writer, axis) = (&self.writer, self.axis);
        writer.loops(b, 0..axis, origin, &|b, at| {
            let start = self.start(b);
            let rounds =
                affine::For::with_body(b, 0, bound(writer.extents[axis]), 1, &[start], |b, counter, partial| {
                    vec![self.take_in(b, partial[0], &moved(at, axis, (Some(counter), 0)))]
                });
            let total = rounds.result(b);
            let result = if self.kind == Reduction::Mean { self.mean(b, total) } else { total };
            writer.store(b, result, at);
        });
    }

    fn in_memory(&self, b: &mut Builder, origin: &Point) {
        let is_large = |sizes: [i64; 3]| {
            sizes.iter().all(|&size| size > 0) && sizes.into_iter().fold(1, i64::saturating_mul) >= LARGE_PRODUCT
        };
        match self.writer.nest.extents[..] {
            [rows, terms, columns] if self.axis == 1 && terms >= TERMS_AT_ONCE && is_large([rows, terms, columns]) => {
                let together = if rows % ROWS_AT_ONCE == 0 { ROWS_AT_ONCE } else { 1 };
                repeat(b, 0, rows.into(), together, origin, &|b, at| {
                    let rows: Vec<_> = (0..together).map(|row| moved(at, 0, (at[0].0, row))).collect();
                    self.rows(b, &rows, TERMS_AT_ONCE);
                });
            }
            _ => self.writer.loops(b, 0..self.axis, origin, &|b, at| self.rows(b, std::slice::from_ref(at), 1)),
        }
    }

    /// Reduces at some points of the outer loops at once, with `group` terms in each round.
    fn rows(&self, b: &mut Builder, rows: &[Point], group: i64) {
        let (writer, axis) = (&self.writer, self.axis);
        // Stores `new` of each element of the rows. All loads come first, so that equal ones can be shared.
        let update = |b: &mut Builder, at: &Point, new: &dyn Fn(&mut Builder, &Point) -> Value| {
            writer.loops(b, axis + 1..at.len(), at, &|b, at| {
                let points: Vec<Point> = rows.iter().map(|row| [&row[..axis], &at[axis..]].concat()).collect();
                let values: Vec<_> = points.iter().map(|at| new(b, at)).collect();
                points.iter().zip(values).for_each(|(at, value)| writer.store(b, value, at));
            });
        };
        let add_terms = |b: &mut Builder, at: &Point, count: i64| {
            update(b, at, &|b, at| {
                let ((counter, first), partial) = (at[axis], writer.load_output(b, at));
                (first..first + count)
                    .fold(partial, |sum, term| self.take_in(b, sum, &moved(at, axis, (counter, term))))
            });
        };
        update(b, &rows[0], &|b, _| self.start(b));
        let (grouped, left) = match writer.extents[axis] {
            Mixed::Static(terms) => (Mixed::Static(terms - terms % group), terms % group),
            dynamic => (dynamic, 0),
        };
        repeat(b, axis, grouped, group, &rows[0], &|b, at| add_terms(b, at, group));
        if left > 0 {
            add_terms(b, &moved(&rows[0], axis, (None, grouped.or_dynamic())), left);
        }
        if self.kind == Reduction::Mean {
            update(b, &rows[0], &|b, at| {
                let sum = writer.load_output(b, at);
                self.mean(b, sum)
            });
        }
    }
}
