//! What takes the place of a value that is cut, and how an operand is taken from an op.

use tahr_ir::{Arity, Attr, Builder, Context, Ir, Op, Traits, Type, Value};

use crate::functions;

/// How many ops are looked at for an earlier value, so that cutting all ops of a long block stays linear.
const REACH: usize = 200;

/// A kind of value that can replace another.
#[derive(Clone, Copy)]
pub(crate) enum StandIn {
    Zero,
    One,
    /// An operand of the op, or else a value that is defined before it.
    Earlier,
    /// A new argument of the function.
    Argument,
}

impl StandIn {
    /// A value of type `ty` that can be used at `op`.
    pub fn at(self, context: &Context, ir: &mut Ir, op: Op, ty: Type) -> Option<Value> {
        match self {
            Self::Zero => constant(context, ir, op, ty, 0),
            Self::One => constant(context, ir, op, ty, 1),
            Self::Earlier => earlier(ir, op, ty),
            Self::Argument => functions::add_argument(ir, op, ty),
        }
    }
}

/// Zero if the type has one, or else an earlier value.
pub(crate) fn any_at(context: &Context, ir: &mut Ir, op: Op, ty: Type) -> Option<Value> {
    constant(context, ir, op, ty, 0).or_else(|| earlier(ir, op, ty))
}

/// `number` as a value of a type of numbers, or of a vector or tensor of them.
pub(crate) fn number(ty: Type, number: i64) -> Option<Attr> {
    Attr::zero(ty)?;
    Some(if ty.scalar().is_float() { Attr::float(ty, number as f64) } else { Attr::integer(ty, number) })
}

fn constant(context: &Context, ir: &mut Ir, op: Op, ty: Type, value: i64) -> Option<Value> {
    let value = number(ty, value)?;
    let mut dialects = std::iter::once(op.def(ir).dialect).chain(context.dialects());
    dialects.find_map(|dialect| Builder::before(ir, op).constant_of(dialect, value, ty))
}

fn earlier(ir: &Ir, op: Op, ty: Type) -> Option<Value> {
    let fits = |value: &Value| value.ty(ir) == ty && value.op(ir) != Some(op);
    let (mut place, mut found) = (op, op.operands(ir).iter().copied().find(fits));
    for _ in 0..REACH {
        if found.is_some() {
            break;
        } else if let Some(previous) = place.prev(ir) {
            (place, found) = (previous, previous.results(ir).iter().copied().find(fits));
        } else {
            let arguments = place.block(ir)?.arguments(ir).iter().chain(place.parent_region(ir)?.arguments(ir));
            found = arguments.copied().find(fits);
            let Some(parent) = place.parent(ir).filter(|op| !op.has(ir, Traits::IsolatedFromAbove)) else { break };
            place = parent;
        }
    }
    found
}

fn group_of(ir: &Ir, op: Op, position: usize) -> Option<usize> {
    (0..op.def(ir).operands.len()).find(|&group| op.operand_range(ir, group).contains(&position))
}

/// Whether the op's definition lets it do without an operand. An unknown op can do without any.
pub(crate) fn is_spare_operand(ir: &Ir, op: Op, position: usize) -> bool {
    position < op.operands(ir).len()
        && group_of(ir, op, position).is_none_or(|group| op.def(ir).operands[group].arity != Arity::One)
}

pub(crate) fn remove_operand(ir: &mut Ir, op: Op, position: usize) -> Option<()> {
    is_spare_operand(ir, op, position).then_some(())?;
    let group = group_of(ir, op, position);
    let range = group.map_or(0..op.operands(ir).len(), |group| op.operand_range(ir, group));
    let mut values = op.operands(ir)[range.clone()].to_vec();
    values.remove(position - range.start);
    match group {
        Some(group) => ir.set_operand_group(op, group, &values),
        None => ir.set_operands(op, &values),
    }
    Some(())
}

/// Gives the uses of `value` a stand-in that is valid at `op`.
pub(crate) fn release(context: &Context, ir: &mut Ir, value: Value, op: Op) -> Option<()> {
    if !value.is_unused(ir) {
        let ty = value.ty(ir);
        let other = any_at(context, ir, op, ty).filter(|&other| other != value)?;
        ir.replace_uses(value, other);
    }
    Some(())
}

/// Replaces `op` by one without the result at `position`, which has no use.
pub(crate) fn remove_result(ir: &mut Ir, op: Op, position: usize) {
    let mut state = tahr_ir::OpState::like(ir, op);
    state.result_types.remove(position);
    for region in op.regions(ir).to_vec() {
        let copy = ir.create_region();
        ir.move_blocks(region, copy);
        state.regions.push(copy);
    }
    let (smaller, mut kept) = (Builder::before(ir, op).build(state), op.results(ir).to_vec());
    kept.remove(position);
    kept.into_iter().zip(smaller.results(ir).to_vec()).for_each(|(old, new)| ir.replace_uses(old, new));
    ir.erase(op);
}
