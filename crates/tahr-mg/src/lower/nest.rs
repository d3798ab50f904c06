//! The loops of a kernel.
//!
//! Loops run in the order of the axes, so the innermost walks through memory. In every [`Style`], a reduction takes its
//! terms in their order.

use tahr_dialects::arith::{self, FastMath, FloatPredicate};
use tahr_dialects::mixed::{self, Mixed};
use tahr_dialects::{affine, math};
use tahr_ir::{AffineExpr, AffineMap, Builder, Property, Type, Value, with_stack};

use super::kernel::{Axes, Function, Kernel, Nest, Term};
use crate::{Arithmetic, Reduction};

/// How a reduction is written whose loop is not the last.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Style {
    /// As perfect nests: one sets the output, and one adds to it.
    #[default]
    Plain,
    /// With its loop moved innermost, so that all loops around it are parallel.
    Innermost,
}

/// Where each loop stands: a counter, unless it has a single round.
type Point = Vec<Option<Value>>;

pub(super) fn emit(b: &mut Builder, kernel: &Kernel, nest: &Nest, style: Style, arguments: &[Value]) {
    let (buffers, rest) = arguments.split_at(kernel.buffers.len());
    let (numbers, extents) = rest.split_at(kernel.numbers);
    let writer = Writer { nest, buffers, numbers, extents: mixed::merge(extents, &nest.extents) };
    let origin = vec![None; nest.extents.len()];
    match nest.reduction {
        None => writer.loops(b, 0..origin.len(), &origin, &|b, at| {
            let element = writer.element(b, at);
            writer.store(b, element, at);
        }),
        Some((kind, axis, flags)) => {
            let reducer = Reducer { writer, kind, axis, flags };
            let walks = |along: usize| {
                let last = Some(&Some(along as u32));
                nest.terms.iter().any(|term| matches!(term, Term::Load(_, axes) if axes.last() == last))
            };
            let is_last = nest.extents[axis + 1..].iter().all(|&extent| extent == 1);
            if style == Style::Innermost || is_last || (walks(axis) && !walks(origin.len() - 1)) {
                reducer.in_register(b, &origin)
            } else {
                reducer.in_memory(b, &origin)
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
        let counter = axis.and_then(|axis| at[axis as usize]);
        results.push(counter.map_or(0.into(), |_| AffineExpr::dim(counters.len() as u32)));
        counters.extend(counter);
    }
    let map = AffineMap::new(counters.len(), 0, results).intern();
    (counters, map)
}

fn moved(at: &Point, axis: usize, counter: Value) -> Point {
    let mut at = at.clone();
    at[axis] = Some(counter);
    at
}

fn bound(extent: Mixed) -> affine::AppliedMap {
    match extent {
        Mixed::Static(number) => number.into(),
        Mixed::Dynamic(value) => value.into(),
    }
}

type Body<'a> = &'a dyn Fn(&mut Builder, &Point);

struct Writer<'a> {
    nest: &'a Nest,
    buffers: &'a [Value],
    numbers: &'a [Value],
    extents: Vec<Mixed>,
}

impl Writer<'_> {
    fn loops(&self, b: &mut Builder, mut axes: std::ops::Range<usize>, at: &Point, body: Body) {
        match axes.find(|&axis| self.nest.extents[axis] != 1) {
            Some(axis) => {
                affine::For::with_body(b, 0, bound(self.extents[axis]), 1, &[], |b, counter, _| {
                    with_stack(|| self.loops(b, axes, &moved(at, axis, counter), body));
                    Vec::new()
                });
            }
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
    fn start(&self, b: &mut Builder) -> Value {
        arith::float(b, Type::f64(), if self.kind == Reduction::Max { f64::NEG_INFINITY } else { 0.0 })
    }

    fn take_in(&self, b: &mut Builder, partial: Value, at: &Point) -> Value {
        let element = self.writer.element(b, at);
        match self.kind {
            // It takes no flags: it starts at an infinity, so it must not promise that it meets none.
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

    /// Runs `body` for each element of the output.
    fn outputs(&self, b: &mut Builder, origin: &Point, body: Body) {
        self.writer.loops(b, 0..self.axis, origin, &|b, at| self.writer.loops(b, self.axis + 1..at.len(), at, body));
    }

    fn in_register(&self, b: &mut Builder, origin: &Point) {
        let (writer, axis) = (&self.writer, self.axis);
        self.outputs(b, origin, &|b, at| {
            let start = self.start(b);
            let rounds =
                affine::For::with_body(b, 0, bound(writer.extents[axis]), 1, &[start], |b, counter, partial| {
                    vec![self.take_in(b, partial[0], &moved(at, axis, counter))]
                });
            let total = rounds.result(b);
            let result = if self.kind == Reduction::Mean { self.mean(b, total) } else { total };
            writer.store(b, result, at);
        });
    }

    fn in_memory(&self, b: &mut Builder, origin: &Point) {
        let writer = &self.writer;
        self.begin(b, origin);
        writer.loops(b, 0..origin.len(), origin, &|b, at| {
            let partial = writer.load_output(b, at);
            let total = self.take_in(b, partial, at);
            writer.store(b, total, at);
        });
        self.finish(b, origin);
    }

    fn begin(&self, b: &mut Builder, origin: &Point) {
        self.outputs(b, origin, &|b, at| {
            let start = self.start(b);
            self.writer.store(b, start, at);
        });
    }

    fn finish(&self, b: &mut Builder, origin: &Point) {
        if self.kind == Reduction::Mean {
            self.outputs(b, origin, &|b, at| {
                let sum = self.writer.load_output(b, at);
                let mean = self.mean(b, sum);
                self.writer.store(b, mean, at);
            });
        }
    }
}
