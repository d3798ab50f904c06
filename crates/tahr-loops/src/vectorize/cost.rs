//! How many lanes and vectors a round takes, and whether that pays.
//!
//! Costs are rough counts of instructions, with a simple op as 1.

use rustc_hash::FxHashSet;
use tahr_ir::{Ir, Op, Traits, Type};

use super::access::{Access, Motion};
use super::body::{Body, Class};
use super::{Refusable, Target};
use crate::registers::{is_common, widths};

/// How many registers one value of the widest type may take.
const MOST_REGISTERS: u32 = 4;
/// About how many instructions a round of the first loop may have.
const ROUND_BUDGET: u32 = 64;
/// More vectors than this in a round gain nothing, unless they are accumulators.
const MOST_VECTORS: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) lanes: u32,
    /// How many vectors a round of the first loop takes; a power of two.
    pub(super) vectors: u32,
}

/// The cost of an op on scalars, and whether vector units have it.
fn work(ir: &Ir, op: Op) -> (u32, bool) {
    let is_wide = widths(ir, op).any(|width| width == 64);
    match op.name(ir).split_once('.').unwrap_or_default() {
        _ if op.has(ir, Traits::ConstantLike) => (0, true),
        ("arith", "divsi" | "divui" | "remsi" | "remui" | "ceildivsi" | "ceildivui" | "floordivsi") => (6, false),
        ("arith", "shli" | "shrsi" | "shrui") => (1, op.operand(ir, 1).constant(ir).is_some()),
        ("arith", "muli" | "sitofp" | "uitofp" | "fptosi" | "fptoui") => (1, !is_wide),
        ("arith", "maximumf" | "minimumf" | "maxnumf" | "minnumf") | ("math", "clampf") => (3, true),
        ("arith", "divf") | ("math", "sqrt" | "rsqrt") => (4, true),
        ("math", "absf" | "absi" | "fma" | "floor" | "ceil" | "trunc" | "roundeven" | "copysign") => (1, true),
        ("math", "exp" | "log" | "tanh") => (24, true),
        ("math", _) | ("arith", "remf") => (24, false),
        _ => (1, true),
    }
}

fn is_scattered(access: &Access) -> bool {
    !access.is_contiguous() && access.motion != Motion::Fixed
}

/// The width of the registers to plan for. With wide ones every value has to fit one.
fn register_bits(ir: &Ir, body: &Body, vector_ops: &[Op], widest: u32, target: &Target) -> u32 {
    let rounds = body.for_op.trip_count(ir).unwrap_or(u64::MAX);
    // What the vectors leave over is done one round at a time, so a short loop gets short vectors.
    let fills = |bits: &u32| rounds >= 4 * u64::from(bits / widest) || rounds.is_multiple_of((bits / widest).into());
    let suits = |bits: &u32| {
        let is_needed = |op: &&Op| body.class_of(ir, **op) != Some(Class::Uniform) && !op.has(ir, Traits::Terminator);
        body.ops.iter().filter(is_needed).all(|op| is_common(ir, *op, vector_ops.contains(op), *bits))
    };
    let is_regular = !body.accesses.iter().any(is_scattered) && body.carried.iter().all(|it| it.reduction.is_some());
    target.registers.widest(|bits| is_regular && fills(&bits) && suits(&bits))
}

impl Shape {
    pub(super) fn choose(ir: &Ir, body: &Body, target: &Target) -> Refusable<Self> {
        let vector_ops = body.vector_ops(ir)?;
        let lane_widths = |&op: &Op| match body.access(op) {
            Some(access) => vec![8 * access.element_bytes(ir) as u32],
            None => widths(ir, op).filter(|&width| width > 1).collect(),
        };
        let all_widths: Vec<_> = vector_ops.iter().flat_map(lane_widths).collect();
        let (Some(narrowest), Some(widest)) = (all_widths.iter().min(), all_widths.iter().max()) else {
            return Err("none of its work can be done on vectors".into());
        };
        let bits = register_bits(ir, body, &vector_ops, *widest, target);
        let most_registers = if bits > target.registers.bits { 1 } else { MOST_REGISTERS };
        let lanes = (bits / narrowest).min(most_registers * bits / widest);
        let rounds = body.for_op.trip_count(ir).unwrap_or(u64::MAX);
        if lanes < 2 || rounds < lanes.into() {
            return Err(format!(
                "its {} do not fill a vector",
                if lanes < 2 { "elements are so wide that two" } else { "rounds" }
            ));
        }
        let registers = |width: u32| (lanes * width).div_ceil(bits);
        let on_vectors = |op: &Op| match (body.access(*op), work(ir, *op)) {
            (Some(access), _) if !access.is_contiguous() => 0,
            (_, (cost, true)) => cost * registers(lane_widths(op).into_iter().max().unwrap_or(1)),
            (_, (cost, false)) => lanes * (cost + 2),
        };
        let vector_cost = vector_ops.iter().map(on_vectors).sum::<u32>() + lanes * cost_for_each_lane(ir, body);
        let scalar_cost = lanes * scalar_cost(ir, body, &vector_ops);
        if !target.force && 8 * vector_cost > 7 * scalar_cost {
            return Err(why_it_does_not_pay(ir, body));
        }

        let partials = body.carried.iter().filter(|carried| carried.reduction.is_some());
        let most = match partials.map(|carried| registers(carried.current.ty(ir).width().unwrap_or(1))).sum() {
            0 => MOST_VECTORS,
            registers => target.accumulators / registers,
        };
        let is_in_order = body.carried.iter().any(|carried| carried.reduction.is_none());
        let most = if is_in_order { 1 } else { most.min(ROUND_BUDGET / vector_cost.max(1)) };
        Ok(Self { lanes, vectors: 1 << u64::from(most).min(rounds / u64::from(lanes)).max(1).ilog2() })
    }
}

/// The work of one round as it is, without the arithmetic on addresses, which mostly folds into them.
fn scalar_cost(ir: &Ir, body: &Body, vector_ops: &[Op]) -> u32 {
    let counts = |op: &&Op| vector_ops.contains(op) || matches!(body.class_of(ir, **op), None | Some(Class::Serial));
    body.ops.iter().filter(counts).map(|&op| work(ir, op).0).sum()
}

/// What is left to do lane by lane, with the moves of lanes into and out of vectors.
fn cost_for_each_lane(ir: &Ir, body: &Body) -> u32 {
    let (mut cost, mut extracted) = (0, FxHashSet::default());
    for &op in &body.ops {
        cost += match (body.access(op), body.class_of(ir, op)) {
            (Some(access), class) if !access.is_contiguous() && class != Some(Class::Uniform) => 2,
            (None, Some(Class::Serial)) => work(ir, op).0,
            _ => continue,
        };
        extracted.extend(op.operands(ir).iter().copied().filter(|&operand| body.class(operand) == Class::Loaded));
    }
    cost + extracted.len() as u32
}

fn why_it_does_not_pay(ir: &Ir, body: &Body) -> String {
    let in_order =
        body.carried.iter().filter(|carried| carried.reduction.is_none()).map(|carried| carried.current.ty(ir));
    match in_order.map(Type::is_float).max() {
        _ if body.accesses.iter().any(is_scattered) => {
            "it would not pay, since it touches elements that are not neighbours"
        }
        Some(true) => {
            "it would not pay while a float is updated in order; fastmath<reassoc> lets a sum or product be reordered"
        }
        Some(false) => "it would not pay, since each round needs a value from the round before",
        None => "it would not pay, since its ops have no vector instructions",
    }
    .into()
}
