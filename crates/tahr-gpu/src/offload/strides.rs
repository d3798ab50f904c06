//! How accesses move through memory as a counter grows. This steers choices, and never decides what is legal.

use tahr_dialects::{affine, arith};
use tahr_ir::{AffineBinary, AffineExpr, AffineKind, AffineMap, Ir, Op, Value};

use super::support::{is_load, is_store};

const DEEPEST_INDEX: u32 = 6;
const LARGEST_EXPRESSION: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stride {
    Still,
    /// To a neighbouring element.
    Unit,
    Far,
}

impl Stride {
    fn scaled(self) -> Self {
        if self == Self::Still { self } else { Self::Far }
    }
}

/// The memref of a load or a store, and its subscripts as a map of values.
pub(super) fn place(ir: &Ir, access: Op) -> (Value, &'static AffineMap, &[Value]) {
    let operands = &access.operands(ir)[usize::from(is_store(ir, access))..];
    let map = access.attr(ir, "map").and_then(|map| map.as_affine_map());
    (operands[0], map.unwrap_or_else(|| AffineMap::identity(operands.len() - 1).intern()), &operands[1..])
}

fn of_value(ir: &Ir, value: Value, counter: Value, depth: u32) -> Stride {
    let Some(op) = value.op(ir).filter(|_| depth > 0) else {
        return if value == counter { Stride::Unit } else { Stride::Still };
    };
    let inputs: Vec<_> = op.operands(ir).iter().take(8).map(|&input| of_value(ir, input, counter, depth - 1)).collect();
    let most = inputs.iter().copied().max().unwrap_or(Stride::Still);
    match op.cast::<affine::Apply>(ir) {
        Some(apply) => of_expression(apply.map(ir).results()[0], apply.map(ir).dims(), &inputs),
        None if op.is::<arith::AddI>(ir) || op.is::<arith::SubI>(ir) || op.is::<arith::IndexCast>(ir) => most,
        None => most.scaled(),
    }
}

fn of_expression(expression: AffineExpr, dims: usize, inputs: &[Stride]) -> Stride {
    let input = |position: usize| inputs.get(position).copied().unwrap_or(Stride::Still);
    match *expression.kind() {
        _ if expression.size() > LARGEST_EXPRESSION => Stride::Far,
        AffineKind::Constant(_) => Stride::Still,
        AffineKind::Dim(position) => input(position as usize),
        AffineKind::Symbol(position) => input(dims + position as usize),
        AffineKind::Binary(operator, lhs, rhs) => {
            let most = of_expression(lhs, dims, inputs).max(of_expression(rhs, dims, inputs));
            if operator == AffineBinary::Mul && rhs.as_constant() != Some(-1) { most.scaled() } else { most }
        }
    }
}

/// How far a load or a store moves when `counter` grows by 1.
pub(super) fn stride(ir: &Ir, access: Op, counter: Value) -> Stride {
    let (memref, map, operands) = place(ir, access);
    let inputs: Vec<_> = operands.iter().map(|&operand| of_value(ir, operand, counter, DEEPEST_INDEX)).collect();
    let strides = memref.ty(ir).as_memref().and_then(|ty| ty.strided_layout()).map(|layout| layout.strides);
    let strides = strides.unwrap_or_default();
    let is_unit = |axis: usize| strides.get(axis) == Some(&1) || (axis + 1 == strides.len() && !strides.contains(&1));
    let along = |(axis, &subscript): (usize, &AffineExpr)| {
        let stride = of_expression(subscript, map.dims(), &inputs);
        if is_unit(axis) { stride } else { stride.scaled() }
    };
    map.results().iter().enumerate().map(along).max().unwrap_or(Stride::Still)
}

/// How well the accesses in `scope` suit threads that differ in `counter`.
pub(super) fn coalescing(ir: &Ir, scope: Op, counter: Value) -> i64 {
    let score = |access: Op| {
        // An access in a further loop runs more often.
        let depth = access.ancestors(ir).take_while(|&outer| outer != scope).take(8).count() as u32;
        let weight = 8i64.pow(depth) * if is_store(ir, access) { 3 } else { 2 };
        match stride(ir, access, counter) {
            Stride::Still => 0,
            Stride::Unit => weight,
            Stride::Far => -2 * weight,
        }
    };
    scope.walk(ir).filter(|&op| is_load(ir, op) || is_store(ir, op)).map(score).sum()
}
