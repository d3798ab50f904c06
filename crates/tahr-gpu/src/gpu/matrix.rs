//! Products of small matrices that a subgroup holds together.

use tahr_ir::{Ir, Op, Result, Type, TypeConstraint, Value, ensure, enum_property, ops};

use super::collective::NUMBER;
use super::types::{is_byte, is_matrix_float};
use super::{DIALECT, MatrixRole, MatrixType};

enum_property! {
    /// What `gpu.subgroup_mma_elementwise` does to each element.
    pub enum MatrixFunction = "gpu.mma_element_wise" bare {
        AddF => "addf", MulF => "mulf", SubF => "subf", MaxF => "maxf", MinF => "minf", DivF => "divf", AddI => "addi",
        MulI => "muli", SubI => "subi", DivS => "divs", DivU => "divu", NegateF => "negatef", NegateS => "negates",
        ExtF => "extf",
    }
}

fn element(ty: Type) -> Option<Type> {
    Some(ty.downcast::<MatrixType>()?.element)
}

const MATRIX: TypeConstraint = TypeConstraint::new("a !gpu.mma_matrix", |ty| element(ty).is_some());
const FACTOR: TypeConstraint = TypeConstraint::new("a !gpu.mma_matrix of si8, ui8 or floats", |ty| {
    element(ty).is_some_and(|element| element != Type::i32())
});
const SUM: TypeConstraint = TypeConstraint::new("a !gpu.mma_matrix of i32 or floats", |ty| {
    element(ty).is_some_and(|element| !is_byte(element))
});
const FILLER: TypeConstraint = TypeConstraint::new("si8, ui8, i32, f16 or f32", |ty| {
    is_byte(ty) || [Type::i32(), Type::f16(), Type::f32()].contains(&ty)
});
const BUFFER: TypeConstraint =
    TypeConstraint::new("a memref of i8, i32, f16, f32 or f64, or of vectors of them", |ty| {
        let Some(element) = ty.as_memref().map(|memref| memref.element) else { return false };
        let lane = if element.is_vector() && element.rank() == Some(1) { element.scalar() } else { element };
        is_matrix_float(lane) || lane == Type::i8() || lane == Type::i32()
    });

ops! {
    /// Reads a matrix whose rows start `leadDimension` elements apart.
    op MmaLoadMatrix = "gpu.subgroup_mma_load_matrix" {
        operands: { srcMemref: BUFFER, indices* = Type::index() },
        results: { res: MATRIX },
        properties: { leadDimension: isize, transpose?: () },
        effects: [read(srcMemref)],
        format: "$srcMemref `[` $indices `]` attr-dict `:` type($srcMemref) `->` type($res)",
        verify: verify_load,
    }

    /// Writes a matrix so that its rows start `leadDimension` elements apart.
    op MmaStoreMatrix = "gpu.subgroup_mma_store_matrix" {
        operands: { src: MATRIX, dstMemref: BUFFER, indices* = Type::index() },
        properties: { leadDimension: isize, transpose?: () },
        effects: [write(dstMemref)],
        format: "$src `,` $dstMemref `[` $indices `]` attr-dict `:` type($src) `,` type($dstMemref)",
        verify: verify_store,
    }

    /// `A * B + C`.
    op MmaCompute = "gpu.subgroup_mma_compute" {
        operands: { opA: FACTOR, opB: FACTOR, opC: SUM },
        results: { res: MATRIX },
        properties: { a_transpose?: (), b_transpose?: () },
        same_type: [opC, res],
        traits: [NoMemoryEffect],
        format: "$opA `,` $opB `,` $opC attr-dict `:` type($opA) `,` type($opB) `->` type($res)",
        verify: verify_compute,
    }

    /// A matrix with `value` in each place.
    op MmaConstantMatrix = "gpu.subgroup_mma_constant_matrix" {
        operands: { value: FILLER },
        results: { res: MATRIX },
        types: { value = element(res) },
        traits: [Pure],
        format: "$value attr-dict `:` type($res)",
    }

    /// One of the elements that this thread holds.
    op MmaExtractThreadLocal = "gpu.subgroup_mma_extract_thread_local" {
        operands: { matrix: MATRIX, indices* = Type::index() },
        results: { res: NUMBER },
        types: { res = element(matrix) },
        traits: [Pure],
        format: "$matrix `[` $indices `]` attr-dict `:` type($matrix) `->` type($res)",
    }

    /// The matrix with one of the elements that this thread holds replaced.
    op MmaInsertThreadLocal = "gpu.subgroup_mma_insert_thread_local" {
        operands: { value: NUMBER, matrix: MATRIX, indices* = Type::index() },
        results: { res: MATRIX },
        types: { value = element(matrix) },
        traits: [Pure],
        format: "$value `,` $matrix `[` $indices `]` attr-dict `:` type($value) `,` type($matrix) `->` type($res)",
    }

    /// Applies a function to the elements at each place.
    op MmaElementwise = "gpu.subgroup_mma_elementwise" {
        operands: { args*: MATRIX },
        results: { res: MATRIX },
        properties: { opType: MatrixFunction },
        traits: [Pure],
        format: "$opType $args attr-dict `:` functional-type($args, $res)",
    }
}

fn matrix(value: Value, ir: &Ir) -> &'static MatrixType {
    value.ty(ir).downcast().expect("the op's table demands a matrix")
}

fn verify_rows(op: Op, ir: &Ir, buffer: Value) -> Result {
    let ty = buffer.ty(ir);
    let layout = ty.as_memref().and_then(|memref| memref.strided_layout());
    let is_dense = layout.is_some_and(|layout| layout.strides.last().is_none_or(|&stride| stride == 1));
    ensure!(is_dense, op, ir, "needs the last dimension of {ty} to have stride 1");
    Ok(())
}

fn verify_load(op: MmaLoadMatrix, ir: &Ir) -> Result {
    verify_rows(*op, ir, op.src_memref(ir))
}

fn verify_store(op: MmaStoreMatrix, ir: &Ir) -> Result {
    verify_rows(*op, ir, op.dst_memref(ir))?;
    ensure!(matrix(op.src(ir), ir).role == MatrixRole::C, op, ir, "can only store a \"COp\" matrix");
    Ok(())
}

fn verify_compute(op: MmaCompute, ir: &Ir) -> Result {
    let [a, b, c] = [op.op_a(ir), op.op_b(ir), op.op_c(ir)].map(|value| matrix(value, ir));
    let is_ordered = [a.role, b.role, c.role] == [MatrixRole::A, MatrixRole::B, MatrixRole::C];
    ensure!(is_ordered, op, ir, "needs matrices for \"AOp\", \"BOp\" and \"COp\", in this order");
    let fits = a.shape[1] == b.shape[0] && c.shape == [a.shape[0], b.shape[1]];
    ensure!(fits, op, ir, "cannot multiply the shapes {:?} and {:?} into {:?}", a.shape, b.shape, c.shape);
    Ok(())
}
