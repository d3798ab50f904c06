//! Taking apart and putting together structs, arrays and vectors.

use tahr_ir::constraints::SIGNLESS;
use tahr_ir::{Attr, Builder, DenseI32, DenseI64, Directive, Folded, Ir, OpState, Result, Type, Value, ensure};

use super::types::constraints::{AGGREGATE, PRIMITIVE, VALUE, VECTOR, lane_of, lanes, with_lanes};
use super::{DIALECT, PoisonAttr, UndefAttr, ZeroAttr, member_type};

tahr_ir::ops! {
    /// The member at a position in nested structs and arrays.
    op ExtractValue = "llvm.extractvalue" {
        operands: { container: AGGREGATE },
        results: { res: VALUE },
        properties: { position: DenseI64 },
        traits: [Pure],
        infer: infer_member,
        format: "$container `` $position attr-dict `:` type($container) ` `",
        fold: fold_extract_value,
        canonicalize: [extract_from_source],
    }
    /// A copy of a struct or an array with one member replaced.
    op InsertValue = "llvm.insertvalue" {
        operands: { container: AGGREGATE, value: PRIMITIVE },
        results: { res: AGGREGATE },
        properties: { position: DenseI64 },
        traits: [Pure],
        same_type: [container, res],
        format: "$value `,` $container `` $position attr-dict `:` type($container)
                 custom<MEMBER_TYPE>(type($value), ref(type($container)), ref($position))",
        verify: verify_insert_value,
    }
    /// A lane of a vector; poison if there is no such lane.
    op ExtractElement = "llvm.extractelement" {
        operands: { vector: VECTOR, position: SIGNLESS },
        results: { res: VALUE },
        traits: [Pure],
        types: { res = lane_of(vector) },
        format: "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)",
    }
    /// A copy of a vector with one lane replaced; poison if there is no such lane.
    op InsertElement = "llvm.insertelement" {
        operands: { vector: VECTOR, value: PRIMITIVE, position: SIGNLESS },
        results: { res: VECTOR },
        traits: [Pure],
        types: { res = vector, value = lane_of(vector) },
        format: "$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)",
    }
    /// The lanes that `mask` picks from `v1` followed by `v2`; -1 picks poison.
    op ShuffleVector = "llvm.shufflevector" {
        operands: { v1: VECTOR, v2: VECTOR },
        results: { res: VECTOR },
        properties: { mask: DenseI32 },
        traits: [Pure],
        same_type: [v1, v2],
        infer: infer_shuffle,
        format: "$v1 `,` $v2 $mask attr-dict `:` type($v1) ` `",
        verify: verify_shuffle,
        fold: fold_shuffle,
    }
}

/// How many ops a fold looks through. That keeps it linear on long chains, and ends it on the circles that graph
/// regions and unreachable blocks allow.
const MAX_INSERTIONS: usize = 64;

fn member(container: Type, position: &[i64]) -> Result<Type, String> {
    member_type(container, position).ok_or_else(|| format!("finds no member {position:?} in {container}"))
}

fn stated_member(state: &OpState, container: Option<Type>) -> Result<Type, String> {
    let position = state.attr("position").and_then(|position| position.as_dense_array(Type::i64()));
    member(container.ok_or("needs a container")?, position.ok_or("needs a position")?)
}

fn infer_member(state: &OpState, ir: &Ir) -> Result<Vec<Type>, String> {
    Ok(vec![stated_member(state, state.operands.first().map(|container| container.ty(ir)))?])
}

const MEMBER_TYPE: Directive = Directive {
    parse: |_, fields| {
        let container = fields.types(1).first().copied();
        let state = fields.state();
        let fail = |why| tahr_ir::Diagnostic::error(state.location, format_args!("'llvm.insertvalue' op {why}"));
        let ty = stated_member(state, container).map_err(fail)?;
        fields.set_types(0, &[ty]);
        Ok(())
    },
    print: |_, _| {},
};

fn verify_insert_value(op: InsertValue, ir: &Ir) -> Result {
    let wanted = member(op.container(ir).ty(ir), &op.position(ir)).map_err(|why| op.error(ir, why))?;
    let found = op.value(ir).ty(ir);
    ensure!(found == wanted, op, ir, "cannot put {found} in the place of {wanted}");
    Ok(())
}

/// The earliest container, and the position in it, that holds what `op` extracts. An empty position is the whole.
fn trace_member(op: ExtractValue, ir: &Ir) -> Option<(Value, Vec<i64>)> {
    let (mut container, mut position) = (op.container(ir), op.position(ir).to_vec());
    for _ in 0..MAX_INSERTIONS {
        let Some(source) = container.op(ir).filter(|_| !position.is_empty()) else {
            return Some((container, position));
        };
        if let Some(insert) = source.cast::<InsertValue>(ir) {
            let written = insert.position(ir);
            if position.starts_with(&written) {
                container = insert.value(ir);
                position.drain(..written.len());
            } else if written.starts_with(&position) {
                return Some((container, position));
            } else {
                container = insert.container(ir);
            }
        } else if let Some(extract) = source.cast::<ExtractValue>(ir) {
            container = extract.container(ir);
            position.splice(..0, extract.position(ir).iter().copied());
        } else {
            return Some((container, position));
        }
    }
    None
}

fn fold_extract_value(op: ExtractValue, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let (container, position) = trace_member(op, ir)?;
    if position.is_empty() {
        return (container != op.res(ir)).then(|| container.into());
    }
    let (whole, ty) = (container.constant(ir)?, op.res(ir).ty(ir));
    if [Attr::custom(UndefAttr), Attr::custom(PoisonAttr), Attr::custom(ZeroAttr)].contains(&whole) {
        return Some(whole.into());
    }
    let member = match whole.as_dense() {
        Some(dense) if dense.is_splat() => dense.get(0),
        Some(dense) if position.len() == 1 && (position[0] as usize) < dense.len() => dense.get(position[0] as usize),
        _ => position.iter().try_fold(whole, |attr, &index| attr.as_array()?.get(index as usize).copied())?,
    };
    (member.ty() == Some(ty)).then(|| member.into())
}

fn extract_from_source(op: ExtractValue, b: &mut Builder) -> Option<()> {
    let (container, position) = trace_member(op, b)?;
    (container != op.container(b) && !position.is_empty()).then(|| {
        op.set_container(b, container).set_position(b, position);
    })
}

fn infer_shuffle(state: &OpState, ir: &Ir) -> Result<Vec<Type>, String> {
    let mask = state.attr("mask").and_then(|mask| mask.as_dense_array(Type::i32())).ok_or("needs a mask")?;
    let ty = state.operands.first().and_then(|vector| with_lanes(vector.ty(ir), mask.len() as i64));
    Ok(vec![ty.ok_or("needs vectors, and a mask that is not empty")?])
}

fn verify_shuffle(op: ShuffleVector, ir: &Ir) -> Result {
    let (count, scalable) = lanes(op.v1(ir).ty(ir)).unwrap_or_default();
    for &lane in op.mask(ir).iter() {
        ensure!(!scalable || lane == 0, op, ir, "can only spread lane 0 of a scalable vector");
        ensure!(lane >= -1 && lane / 2 < count, op, ir, "picks lane {lane} from two vectors of {count}");
    }
    Ok(())
}

fn fold_shuffle(op: ShuffleVector, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let &[lane @ (0 | 1)] = &op.mask(ir)[..] else { return None };
    (lanes(op.v1(ir).ty(ir)) == Some((1, false))).then(|| op.operand(ir, lane as usize).into())
}
