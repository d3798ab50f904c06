//! Putting the vector loops, and what guards them, in front of the original loop.

use tahr_dialects::arith::{self, AddI, AndI, CmpI, IntPredicate, SubI};
use tahr_dialects::scf;
use tahr_dialects::vector::{self, CombiningKind};
use tahr_ir::{Builder, Ir, Type, Value};

use super::body::{Body, Class};
use super::carried::{Carried, Home};
use super::cost::Shape;
use super::dependence::Pair;
use super::overlap;
use super::round::{Round, Scalars};

pub(super) fn emit(ir: &mut Ir, body: &Body, shape: Shape, tests: &[Pair]) {
    let (for_op, b) = (body.for_op, &mut Builder::before(ir, body.for_op));
    let (lower, upper) = (for_op.lower_bound(b), for_op.upper_bound(b));
    // The counter and the arguments with which the original loop starts.
    let start = [&[lower], for_op.init_args(b)].concat();
    let (count, lanes) = (SubI::emit(b, upper, lower), arith::integer(b, lower.ty(b), shape.lanes));
    let (runs, fills_vector) =
        (CmpI::emit(b, lower, upper, IntPredicate::Slt), CmpI::emit(b, count, lanes, IntPredicate::Uge));
    let is_long_enough = AndI::emit(b, runs, fills_vector);
    let resumed = only_if(b, Some(is_long_enough), &start, |b| {
        let is_safe = overlap::all_safe(b, body, tests, shape.lanes);
        only_if(b, is_safe, &start, |b| vector_part(b, body, shape, count))
    });
    for_op.set_lower_bound(b, resumed[0]).set_init_args(b, &resumed[1..]);
}

/// What `work` gives if there is no condition or it holds, and else `otherwise`.
fn only_if(
    b: &mut Builder,
    condition: Option<Value>,
    otherwise: &[Value],
    work: impl FnOnce(&mut Builder) -> Vec<Value>,
) -> Vec<Value> {
    let Some(condition) = condition else { return work(b) };
    scf::If::with_branches(b, &b.types(otherwise), condition, work, |_| otherwise.to_vec()).results(b).to_vec()
}

/// Does all whole vectors of the loop's `count` rounds, and gives the counter and the arguments after them.
fn vector_part(b: &mut Builder, body: &Body, shape: Shape, count: Value) -> Vec<Value> {
    let lower = body.for_op.lower_bound(b);
    let mut uniform = Scalars::new(body, lower);
    for &op in &body.ops {
        if body.class_of(b, op) == Some(Class::Uniform) {
            uniform.copy(b, op);
        }
    }
    let initial = |carried: &Carried| match carried.home {
        Home::Argument(position) => body.for_op.init_args(b)[position],
        Home::Cell { .. } => uniform.clone().get(b, carried.current),
    };
    let initial: Vec<_> = body.carried.iter().map(initial).collect();
    let mut values: Vec<_> =
        body.carried.iter().zip(&initial).map(|(carried, &first)| neutral(b, carried, first, shape)).collect();

    let mut from = lower;
    for vectors in std::iter::once(shape.vectors).chain((shape.vectors > 1).then_some(1)) {
        let whole_trips = arith::integer(b, count.ty(b), -i64::from(vectors * shape.lanes));
        let covered = AndI::emit(b, count, whole_trips);
        let to = AddI::emit(b, lower, covered);
        values = vector_loop(b, body, &uniform, Shape { vectors, ..shape }, (from, to), &values);
        from = to;
    }

    let mut resumed = vec![from];
    for ((carried, mut value), first) in body.carried.iter().zip(values).zip(initial) {
        if let Some(reduction) = carried.reduction {
            value = vector::Reduction::build(b, value, Some(first), reduction.kind)
                .set_fastmath(b, reduction.fastmath)
                .dest(b);
        }
        match carried.home {
            Home::Argument(_) => resumed.push(value),
            Home::Cell { store, .. } => {
                let mut at_end = uniform.clone();
                let copy = b.copy(store, &mut at_end.known);
                b.set_operand(copy, 0, value);
            }
        }
    }
    resumed
}

/// What a carried value starts as. For a reduction that is a vector which adds nothing to `first`.
fn neutral(b: &mut Builder, carried: &Carried, first: Value, shape: Shape) -> Value {
    let ty = || Type::vector(&[shape.lanes.into()], first.ty(b));
    match carried.reduction.map(|reduction| (reduction.kind, ty())) {
        None => first,
        Some((_, ty)) if carried.reduction.is_some_and(|sum| sum.hides_zero_signs) => arith::float(b, ty, 0.0),
        Some((kind @ (CombiningKind::Add | CombiningKind::Mul | CombiningKind::Xor), ty)) => {
            arith::constant(b, kind.identity(ty).expect("the loop combines values of this type in this way"))
        }
        // The others do not mind meeting a value twice, and an infinity would break a promise of `ninf`.
        Some((_, ty)) => vector::Broadcast::emit(b, ty, first),
    }
}

/// A loop that takes `values` through the rounds in `range`. With several vectors in a trip, all values are reductions,
/// and each vector has accumulators of its own, which are then combined in pairs.
fn vector_loop(
    b: &mut Builder,
    body: &Body,
    uniform: &Scalars,
    shape: Shape,
    range: (Value, Value),
    values: &[Value],
) -> Vec<Value> {
    let step = arith::integer(b, range.0.ty(b), shape.vectors * shape.lanes);
    let for_op = scf::For::with_body(
        b,
        range.0,
        range.1,
        step,
        &values.repeat(shape.vectors as usize),
        |b, counter, arguments| {
            let (mut origin, mut carried) = (uniform.clone(), arguments.to_vec());
            origin.known.insert(body.counter, counter);
            for vector in 0..shape.vectors {
                let own = &mut carried[vector as usize * values.len()..][..values.len()];
                Round::new(b, uniform, &mut origin, vector * shape.lanes, shape.lanes).run(b, own);
            }
            carried
        },
    );
    let mut results = for_op.results(b).to_vec();
    while results.len() > values.len() {
        let others = results.split_off(results.len() / 2);
        for ((result, other), carried) in results.iter_mut().zip(others).zip(body.carried.iter().cycle()) {
            let reduction = carried.reduction.expect("values that keep their order allow one vector in a trip");
            *result = reduction.kind.emit(b, *result, other, reduction.fastmath);
        }
    }
    results
}
