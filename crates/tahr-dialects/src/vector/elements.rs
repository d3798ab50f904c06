//! Taking elements and rows out of vectors, and putting them in.

use tahr_ir::constraints::{ANY, VECTOR};
use tahr_ir::{Builder, DYNAMIC, DenseI64, Ir, Op, OpState, Result, Type, Value, ensure, ops};

use super::DIALECT;
use super::shape::{Dim, FIXED, check_same_lanes, dims, has_dimensions, sizes, vector_of, vector_or_scalar};
use super::simplify::{elements, keep_splat, masks};
use crate::mixed;

/// In a position or a shuffle's mask, asks for poison.
pub const POISON_INDEX: i64 = -1;

/// The most results that a `vector.to_elements` may have. Its text is short however many they are.
const MAX_RESULTS: i64 = 1 << 16;

ops! {
    /// The element or the trailing part of `source` at a position. A `vector<1xT>` result may stand for a `T`, and the
    /// other way round. A position outside the vector gives poison.
    op Extract = "vector.extract" {
        operands: { source: VECTOR, dynamic_position* = Type::index() },
        results: { result: ANY },
        properties: { static_position: DenseI64 },
        traits: [Pure],
        format: "$source `` custom<mixed::SQUARE>($dynamic_position, $static_position) attr-dict
            `:` type($result) `from` type($source)",
        verify: verify_extract,
        fold: elements::fold_extract,
        canonicalize: [
            elements::make_position_static,
            elements::extract_from_origin,
            elements::extract_from_broadcast,
            elements::extract_from_shape_cast,
            elements::extract_from_list,
            masks::extract_from_mask,
        ],
    }

    /// `dest` with another element or trailing part at a position. A position outside the vector gives poison.
    op Insert = "vector.insert" {
        operands: { valueToStore: ANY, dest: VECTOR, dynamic_position* = Type::index() },
        results: { result: VECTOR },
        properties: { static_position: DenseI64 },
        types: { result = dest },
        traits: [Pure],
        format: "$valueToStore `,` $dest custom<mixed::SQUARE>($dynamic_position, $static_position) attr-dict
            `:` type($valueToStore) `into` type($dest)",
        verify: verify_insert,
        fold: elements::fold_insert,
        canonicalize: [
            elements::make_position_static,
            elements::insert_everything,
            keep_splat,
            elements::insert_over_insert,
            elements::insert_each_element,
        ],
    }

    /// Every element of a vector, in row-major order.
    op ToElements = "vector.to_elements" {
        operands: { source: VECTOR },
        results: { elements*: ANY },
        infer: infer_elements,
        traits: [Pure],
        format: "$source attr-dict `:` type($source)",
        fold: elements::fold_to_elements,
        canonicalize: [elements::elements_of_broadcast],
    }

    /// The vector of the given elements, in row-major order.
    op FromElements = "vector.from_elements" {
        operands: { elements*: ANY },
        results: { dest: FIXED },
        types: { elements = Type::element(dest) },
        traits: [Pure],
        format: "$elements attr-dict `:` type($dest)",
        verify: verify_from_elements,
        fold: elements::fold_from_elements,
        canonicalize: [elements::list_of_one_value, elements::list_in_order],
    }
}

impl Extract {
    /// Extracts at a constant position, which may not be longer than the rank of `source`.
    pub fn at(b: &mut Builder, source: Value, position: &[i64]) -> Value {
        let ty = part_type(source.ty(b), position.len());
        Self::emit(b, ty, source, &[], position)
    }
}

impl Insert {
    /// Inserts at a constant position.
    pub fn at(b: &mut Builder, value: Value, dest: Value, position: &[i64]) -> Value {
        Self::emit(b, value, dest, &[], position)
    }
}

/// The type of what lies at a position of `depth` indices.
pub(super) fn part_type(vector: Type, depth: usize) -> Type {
    vector_or_scalar(&dims(vector)[depth..], vector.scalar())
}

/// Checks what extracting and inserting have in common, and gives the type that lies at the position.
fn check_position(op: Op, ir: &Ir, vector: Value, part: Value, position: &[i64], dynamic: &[Value]) -> Result<Type> {
    let (shape, ty) = (sizes(ir, vector), vector.ty(ir));
    check_same_lanes(op, ir, vector, part)?;
    ensure!(!part.ty(ir).is_vector() || has_dimensions(part.ty(ir)), op, ir, "moves a scalar, not a vector of rank 0");
    mixed::verify(op, ir, "indices", dynamic, position)?;
    ensure!(position.len() <= shape.len(), op, ir, "has {} indices, more than {ty} has dimensions", position.len());
    for (dim, (&index, &size)) in position.iter().zip(shape).enumerate() {
        let fits = index == DYNAMIC || (POISON_INDEX..size).contains(&index);
        ensure!(fits, op, ir, "has the index {index}, outside dimension {dim} of {ty}");
    }
    Ok(part_type(ty, position.len()))
}

fn verify_extract(op: Extract, ir: &Ir) -> Result {
    let (position, dynamic, found) = (op.static_position(ir), op.dynamic_position(ir), op.result(ir).ty(ir));
    let wanted = check_position(*op, ir, op.source(ir), op.result(ir), &position, dynamic)?;
    let is_single = |ty: Type| !ty.is_vector() || ty == vector_of(&[Dim::UNIT], ty.scalar());
    ensure!(found == wanted || (is_single(found) && is_single(wanted)), op, ir, "must give {wanted}, not {found}");
    Ok(())
}

fn verify_insert(op: Insert, ir: &Ir) -> Result {
    let (position, dynamic, value) = (op.static_position(ir), op.dynamic_position(ir), op.value_to_store(ir));
    let wanted = check_position(*op, ir, op.dest(ir), value, &position, dynamic)?;
    ensure!(value.ty(ir) == wanted, op, ir, "must insert {wanted} at this position, not {}", value.ty(ir));
    Ok(())
}

fn infer_elements(state: &OpState, ir: &Ir) -> Result<Vec<Type>, String> {
    let source = state.operands.first().map(|source| source.ty(ir)).filter(|ty| ty.is_vector());
    let source = source.ok_or("needs a vector")?;
    let count = source.element_count().filter(|&count| count <= MAX_RESULTS);
    let count = count.ok_or_else(|| format!("can give at most {MAX_RESULTS} elements, and {source} has more"))?;
    Ok(vec![source.scalar(); count as usize])
}

fn verify_from_elements(op: FromElements, ir: &Ir) -> Result {
    let (count, ty) = (op.elements(ir).len(), op.dest(ir).ty(ir));
    ensure!(ty.element_count() == Some(count as i64), op, ir, "cannot make {ty} of {count} elements");
    Ok(())
}
