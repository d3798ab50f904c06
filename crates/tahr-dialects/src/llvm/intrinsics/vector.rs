//! Reductions, masked accesses, and other functions of vectors.

use tahr_ir::constraints::SIGNLESS;
use tahr_ir::{Attr, Ir, Op, Result, Type, Value, ensure};

use crate::llvm::types::constraints::{
    FLOAT, FLOAT_VECTOR, INT_VECTOR, MASK, PTR, PTR_VECTOR, VALUE, VECTOR, bools_like, lane_of, lanes, with_lanes,
};
use crate::llvm::{DIALECT, FastMath, layout_of, struct_type};

tahr_ir::ops! {
    family Reduce { traits: [Pure], types: { res = lane_of(input) } }
    family ReduceInts: Reduce { operands: { input: INT_VECTOR }, results: { res: SIGNLESS } }
    family Fast: Reduce { results: { res: FLOAT }, properties: { fastmathFlags: FastMath = FastMath::NONE } }
    family ReduceFloats: Fast {
        operands: { input: FLOAT_VECTOR },
        format: "`(` operands `)` attr-dict `:` functional-type(operands, results)",
    }
    family Accumulate: Fast {
        operands: { start_value: FLOAT, input: FLOAT_VECTOR },
        types: { start_value = lane_of(input) },
    }
    family Annotated { properties: { arg_attrs?: &'static [Attr], res_attrs?: &'static [Attr] } }

    /// The sum of the lanes.
    op VectorReduceAdd = "llvm.intr.vector.reduce.add": ReduceInts;
    /// The product of the lanes.
    op VectorReduceMul = "llvm.intr.vector.reduce.mul": ReduceInts;
    /// The bits set in all lanes.
    op VectorReduceAnd = "llvm.intr.vector.reduce.and": ReduceInts;
    /// The bits set in any lane.
    op VectorReduceOr = "llvm.intr.vector.reduce.or": ReduceInts;
    /// The bits set in an odd number of lanes.
    op VectorReduceXor = "llvm.intr.vector.reduce.xor": ReduceInts;
    /// The signed maximum of the lanes.
    op VectorReduceSMax = "llvm.intr.vector.reduce.smax": ReduceInts;
    /// The signed minimum of the lanes.
    op VectorReduceSMin = "llvm.intr.vector.reduce.smin": ReduceInts;
    /// The unsigned maximum of the lanes.
    op VectorReduceUMax = "llvm.intr.vector.reduce.umax": ReduceInts;
    /// The unsigned minimum of the lanes.
    op VectorReduceUMin = "llvm.intr.vector.reduce.umin": ReduceInts;
    /// `maxnum` over the lanes.
    op VectorReduceFMax = "llvm.intr.vector.reduce.fmax": ReduceFloats;
    /// `minnum` over the lanes.
    op VectorReduceFMin = "llvm.intr.vector.reduce.fmin": ReduceFloats;
    /// `maximum` over the lanes.
    op VectorReduceFMaximum = "llvm.intr.vector.reduce.fmaximum": ReduceFloats;
    /// `minimum` over the lanes.
    op VectorReduceFMinimum = "llvm.intr.vector.reduce.fminimum": ReduceFloats;
    /// Adds the lanes to `start_value`, in order unless `reassoc` is set.
    op VectorReduceFAdd = "llvm.intr.vector.reduce.fadd": Accumulate;
    /// Multiplies `start_value` by the lanes, in order unless `reassoc` is set.
    op VectorReduceFMul = "llvm.intr.vector.reduce.fmul": Accumulate;

    /// Reads the lanes that `mask` sets. The others come from `pass_thru`, or are poison.
    op MaskedLoad = "llvm.intr.masked.load" {
        operands: { data: PTR, mask: MASK, pass_thru?: VECTOR },
        results: { res: VECTOR },
        properties: { alignment: i32, nontemporal?: () },
        effects: [read(data)],
        format: "operands attr-dict `:` functional-type(operands, results)",
        verify: verify_masked_read,
    }
    /// Writes the lanes that `mask` sets.
    op MaskedStore = "llvm.intr.masked.store" {
        operands: { value: VECTOR, data: PTR, mask: MASK },
        properties: { alignment: i32 },
        types: { mask = bools_like(value) },
        effects: [write(data)],
        format: "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)",
    }
    /// Reads each lane that `mask` sets from its own address. The others come from `pass_thru`, or are poison.
    op MaskedGather = "llvm.intr.masked.gather" {
        operands: { ptrs: PTR_VECTOR, mask: MASK, pass_thru?: VECTOR },
        results: { res: VECTOR },
        properties: { alignment: i32 },
        types: { mask = bools_like(ptrs) },
        effects: [read],
        format: "operands attr-dict `:` functional-type(operands, results)",
        verify: verify_masked_read,
    }
    /// Writes each lane that `mask` sets to its own address, lane 0 first.
    op MaskedScatter = "llvm.intr.masked.scatter" {
        operands: { value: VECTOR, ptrs: PTR_VECTOR, mask: MASK },
        properties: { alignment: i32 },
        types: { mask = bools_like(value), mask = bools_like(ptrs) },
        effects: [write],
        format: "$value `,` $ptrs `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($ptrs)",
    }
    /// Reads consecutive elements into the lanes that `mask` sets. The others come from `passthru`.
    op MaskedExpandLoad = "llvm.intr.masked.expandload": Annotated {
        operands: { ptr: PTR, mask: MASK, passthru: VECTOR },
        results: { res: VECTOR },
        types: { res = passthru, mask = bools_like(passthru) },
        effects: [read(ptr)],
    }
    /// Writes the lanes that `mask` sets to consecutive elements.
    op MaskedCompressStore = "llvm.intr.masked.compressstore": Annotated {
        operands: { value: VECTOR, ptr: PTR, mask: MASK },
        types: { mask = bools_like(value) },
        effects: [write(ptr)],
    }
    /// The mask whose lane `i` is set if `base + i` is below `n`, unsigned and without wrapping.
    op GetActiveLaneMask = "llvm.intr.get.active.lane.mask" {
        operands: { base: SIGNLESS, n: SIGNLESS },
        results: { res: MASK },
        traits: [Pure, SameTypeOperands],
        format: "$base `,` $n attr-dict `:` type($base) `,` type($n) `to` type($res)",
    }
    /// The vector 0, 1, 2 and so on.
    op StepVector = "llvm.intr.stepvector" {
        results: { res: INT_VECTOR },
        traits: [Pure],
        format: "attr-dict `:` type($res)",
    }
    /// The number by which the hardware multiplies the lanes of a scalable vector.
    op VScale = "llvm.intr.vscale" { results: { res: SIGNLESS }, traits: [Pure] }
    /// `dstvec` with `srcvec` in its lanes from `pos` on.
    op VectorInsert = "llvm.intr.vector.insert" {
        operands: { dstvec: VECTOR, srcvec: VECTOR },
        results: { res: VECTOR },
        properties: { pos: i64 },
        traits: [Pure],
        types: { res = dstvec },
        format: "$srcvec `,` $dstvec `[` $pos `]` attr-dict `:` type($srcvec) `into` type($res)",
        verify: |op: VectorInsert, ir| verify_part(*op, ir, op.srcvec(ir), op.res(ir), op.pos(ir)),
    }
    /// Lanes of `srcvec` from `pos` on.
    op VectorExtract = "llvm.intr.vector.extract" {
        operands: { srcvec: VECTOR },
        results: { res: VECTOR },
        properties: { pos: i64 },
        traits: [Pure],
        format: "$srcvec `[` $pos `]` attr-dict `:` type($res) `from` type($srcvec)",
        verify: |op: VectorExtract, ir| verify_part(*op, ir, op.res(ir), op.srcvec(ir), op.pos(ir)),
    }
    /// The lanes of two vectors in turn.
    op VectorInterleave2 = "llvm.intr.vector.interleave2" {
        operands: { vec1: VECTOR, vec2: VECTOR },
        results: { res: VECTOR },
        traits: [Pure, SameTypeOperands],
        types: { res = doubled(vec1) },
    }
    /// A struct of the even lanes and the odd lanes.
    op VectorDeinterleave2 = "llvm.intr.vector.deinterleave2" {
        operands: { vec: VECTOR },
        results: { res: VALUE },
        traits: [Pure],
        types: { res = halves(vec) },
    }

    /// Reads a matrix whose columns start `stride` elements apart. A matrix is a vector, column after column.
    op MatrixColumnMajorLoad = "llvm.intr.matrix.column.major.load" {
        operands: { data: PTR, stride: SIGNLESS },
        results: { res: VECTOR },
        properties: { isVolatile: bool, rows: i32, columns: i32 },
        format: "$data `,` `<` `stride` `=` $stride `>` attr-dict
                 `:` type($res) `from` type($data) `stride` type($stride)",
        verify: |op: Op, ir| verify_matrix(op, ir, op.result(ir), "rows", "columns"),
    }
    /// Writes a matrix so that its columns start `stride` elements apart.
    op MatrixColumnMajorStore = "llvm.intr.matrix.column.major.store" {
        operands: { matrix: VECTOR, data: PTR, stride: SIGNLESS },
        properties: { isVolatile: bool, rows: i32, columns: i32 },
        format: "$matrix `,` $data `,` `<` `stride` `=` $stride `>` attr-dict
                 `:` type($matrix) `to` type($data) `stride` type($stride)",
        verify: verify_first_matrix,
    }
    /// The product of two matrices.
    op MatrixMultiply = "llvm.intr.matrix.multiply" {
        operands: { lhs: VECTOR, rhs: VECTOR },
        results: { res: VECTOR },
        properties: { lhs_rows: i32, lhs_columns: i32, rhs_columns: i32 },
        traits: [Pure],
        format: "$lhs `,` $rhs attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type($res)",
        verify: verify_product,
    }
    /// The transpose of a matrix of `rows` by `columns`.
    op MatrixTranspose = "llvm.intr.matrix.transpose" {
        operands: { matrix: VECTOR },
        results: { res: VECTOR },
        properties: { rows: i32, columns: i32 },
        traits: [Pure],
        types: { res = matrix },
        format: "$matrix attr-dict `:` type($matrix) `into` type($res)",
        verify: verify_first_matrix,
    }
}

fn doubled(vector: Type) -> Option<Type> {
    with_lanes(vector, lanes(vector)?.0.checked_mul(2)?)
}

fn halves(vector: Type) -> Option<Type> {
    let (count, _) = lanes(vector).filter(|(count, _)| count % 2 == 0)?;
    Some(struct_type(&[with_lanes(vector, count / 2)?; 2]))
}

fn verify_masked_read(op: Op, ir: &Ir) -> Result {
    let (ty, mask) = (op.result(ir).ty(ir), op.operand(ir, 1).ty(ir));
    ensure!(lanes(ty) == lanes(mask), op, ir, "cannot read {ty} under a mask of type {mask}");
    ensure!(op.operands(ir).get(2).is_none_or(|rest| rest.ty(ir) == ty), op, ir, "needs {ty} for the other lanes");
    Ok(())
}

/// The largest vector that LLVM takes parts of.
const MAX_BYTES: u64 = 1 << 14;

fn verify_part(op: Op, ir: &Ir, part: Value, whole: Value, position: i64) -> Result {
    let (part, whole) = (part.ty(ir), whole.ty(ir));
    let [(count, scalable), (room, whole_scalable)] = [part, whole].map(|ty| lanes(ty).unwrap_or_default());
    let bytes = layout_of(Type::vector(&[count.max(room)], whole.scalar())).map(|layout| layout.store_size);
    ensure!(bytes.is_some_and(|bytes| bytes <= MAX_BYTES), op, ir, "takes vectors of at most {MAX_BYTES} bytes");
    ensure!(part.scalar() == whole.scalar() && whole_scalable >= scalable, op, ir, "finds no {part} in {whole}");
    let fits = position >= 0 && (whole_scalable || position <= room - count);
    ensure!(fits, op, ir, "finds no {part} at lane {position} of {whole}");
    Ok(())
}

/// Checks that a matrix has as many lanes as the properties `rows` and `columns` ask for.
fn verify_matrix(op: Op, ir: &Ir, matrix: Value, rows: &str, columns: &str) -> Result {
    let ([rows, columns], ty) =
        ([rows, columns].map(|name| op.attr(ir, name).and_then(Attr::as_i64).unwrap_or(0)), matrix.ty(ir));
    ensure!(rows > 0 && lanes(ty) == Some((rows * columns, false)), op, ir, "cannot see {ty} as {rows} by {columns}");
    Ok(())
}

fn verify_first_matrix(op: Op, ir: &Ir) -> Result {
    verify_matrix(op, ir, op.operand(ir, 0), "rows", "columns")
}

fn verify_product(op: MatrixMultiply, ir: &Ir) -> Result {
    let element = op.res(ir).ty(ir).scalar();
    ensure!(op.operands(ir).iter().all(|factor| factor.ty(ir).scalar() == element), op, ir, "needs one element type");
    verify_matrix(*op, ir, op.lhs(ir), "lhs_rows", "lhs_columns")?;
    verify_matrix(*op, ir, op.rhs(ir), "lhs_columns", "rhs_columns")?;
    verify_matrix(*op, ir, op.res(ir), "lhs_rows", "rhs_columns")
}
