//! The buffers that get twins on the device. Every other memref is a view of one, and its twin is that view of the twin.

use rustc_hash::FxHashMap;
use tahr_dialects::memref;
use tahr_ir::{Definition, EffectKind, Ir, Op, Traits, Type, Value, function};
use tahr_loops::analysis::may_alias;

const LONGEST_CHAIN: usize = 32;

/// Whether a memref of this type can have a twin.
pub(super) fn can_mirror(ty: Type) -> bool {
    ty.as_memref().is_some_and(|memref| memref.strided_layout().is_some() && super::support::is_scalar(memref.element))
        && ty.memory_space().is_none()
}

pub(super) fn is_dense(ty: Type) -> bool {
    ty.as_memref().is_some_and(|memref| memref.layout.is_none())
}

pub(super) fn is_allocation(ir: &Ir, memref: Value) -> bool {
    memref.op(ir).is_some_and(|op| op.is::<memref::Alloc>(ir) || op.is::<memref::Alloca>(ir))
}

/// Whether `op` makes a view of its first operand that can be repeated on a twin.
pub(super) fn is_view(ir: &Ir, op: Op) -> bool {
    let names = ["cast", "subview", "view", "expand_shape", "collapse_shape", "transpose", "reinterpret_cast"];
    let name = op.name(ir).strip_prefix("memref.").unwrap_or_default();
    (names.contains(&name) || name == "assume_alignment") && can_mirror(op.operand(ir, 0).ty(ir))
}

/// Whether a view may have elements that its source lacks.
fn may_reach_out(ir: &Ir, view: Value) -> bool {
    let Some(cast) = view.defined_by::<memref::ReinterpretCast>(ir) else { return false };
    let count = |ty: Type| ty.element_count().filter(|_| is_dense(ty));
    count(view.ty(ir)).zip(count(cast.operand(ir, 0).ty(ir))).is_none_or(|(ours, theirs)| ours > theirs)
}

/// `memref`, and then each that it is a view of, down to its root.
pub(super) fn chain(ir: &Ir, memref: Value) -> Vec<Value> {
    let source = |view: &Value| view.op(ir).filter(|&op| is_view(ir, op)).map(|op| op.operand(ir, 0));
    let mut chain: Vec<_> = std::iter::successors(Some(memref), source).take(LONGEST_CHAIN).collect();
    let last = chain[chain.len() - 1];
    let is_whole_buffer = is_allocation(ir, last) || last.defined_by::<memref::GetGlobal>(ir).is_some();
    if !(is_whole_buffer && is_dense(last.ty(ir)))
        && let Some(position) = chain.iter().position(|&view| may_reach_out(ir, view))
    {
        chain.truncate(position + 1);
    }
    chain
}

pub(super) fn root_of(ir: &Ir, memref: Value) -> Value {
    chain(ir, memref).pop().unwrap_or(memref)
}

/// Whether `memref` is an argument with a promise that speaks only of the elements that are touched.
fn is_restricted(ir: &Ir, memref: Value) -> bool {
    let Definition::Argument(block, position) = memref.definition(ir) else { return false };
    let owner = block.parent(ir).filter(|op| op.has(ir, Traits::FunctionLike) && block.is_entry(ir));
    let promises = owner.and_then(|owner| function::attributes_at(owner, ir, "arg_attrs", position));
    promises.is_some_and(|list| list.get("llvm.noalias").is_some() && list.get("tahr.distinct").is_none())
}

/// Whether two roots may overlap in a way that matters if both are written, and so copied back whole.
pub(super) fn may_overlap(ir: &Ir, first: Value, second: Value) -> bool {
    let is_argument = |root: Value| root.op(ir).is_none();
    may_alias(ir, first, second)
        || (is_restricted(ir, first) && is_argument(second))
        || (is_restricted(ir, second) && is_argument(first))
}

/// The roots that `op` and the ops in it touch, in order, each with whether it is written.
pub(super) fn touched(ir: &Ir, op: Op) -> Vec<(Value, bool)> {
    let (mut found, mut positions) = (Vec::<(Value, bool)>::new(), FxHashMap::default());
    for effect in op.walk(ir).filter_map(|op| op.own_effects(ir)).flatten() {
        let Some(memref) = effect.on.filter(|on| on.ty(ir).is_memref()) else { continue };
        let root = root_of(ir, memref);
        let position = *positions.entry(root).or_insert_with(|| {
            found.push((root, false));
            found.len() - 1
        });
        found[position].1 |= effect.kind != EffectKind::Read;
    }
    found
}

/// The pairs among `roots` that cannot have a twin each if they overlap.
pub(super) fn conflicts<'a>(ir: &'a Ir, roots: &'a [(Value, bool)]) -> impl Iterator<Item = (Value, Value)> + 'a {
    let pairs = roots.iter().enumerate().flat_map(|(at, &ours)| roots[..at].iter().map(move |&theirs| (theirs, ours)));
    pairs.filter_map(move |((first, writes_first), (second, writes_second))| {
        let conflicts = match (writes_first, writes_second) {
            _ if first == second => false,
            (true, true) => may_overlap(ir, first, second),
            (false, false) => false,
            _ => may_alias(ir, first, second),
        };
        conflicts.then_some((first, second))
    })
}
