//! Reductions, masked accesses, and other functions of vectors.

use tahr_ir::constraints::SIGNLESS;
use tahr_ir::{Attr, Type};

use crate::llvm::types::constraints::{
    FLOAT, FLOAT_VECTOR, INT_VECTOR, MASK, PTR, PTR_VECTOR, VALUE, VECTOR, bools_like, lane_of, lanes, with_lanes,
};
use crate::llvm::{DIALECT, FastMath, struct_type};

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
    }
    /// Lanes of `srcvec` from `pos` on.
    op VectorExtract = "llvm.intr.vector.extract" {
        operands: { srcvec: VECTOR },
        results: { res: VECTOR },
        properties: { pos: i64 },
        traits: [Pure],
        format: "$srcvec `[` $pos `]` attr-dict `:` type($res) `from` type($srcvec)",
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
        format: "$data `,` `<` `stride` `=` $stride `>` attr-dict `:` type($res) `from` type($data) `stride` type($stride)",
    }
    /// Writes a matrix so that its columns start `stride` elements apart.
    op MatrixColumnMajorStore = "llvm.intr.matrix.column.major.store" {
        operands: { matrix: VECTOR, data: PTR, stride: SIGNLESS },
        properties: { isVolatile: bool, rows: i32, columns: i32 },
        format: "$matrix `,` $data `,` `<` `stride` `=` $stride `>` attr-dict
                 `:` type($matrix) `to` type($data) `stride` type($stride)",
    }
    /// The product of two matrices.
    op MatrixMultiply = "llvm.intr.matrix.multiply" {
        operands: { lhs: VECTOR, rhs: VECTOR },
        results: { res: VECTOR },
        properties: { lhs_rows: i32, lhs_columns: i32, rhs_columns: i32 },
        traits: [Pure],
        format: "$lhs `,` $rhs attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type($res)",
    }
    /// The transpose of a matrix of `rows` by `columns`.
    op MatrixTranspose = "llvm.intr.matrix.transpose" {
        operands: { matrix: VECTOR },
        results: { res: VECTOR },
        properties: { rows: i32, columns: i32 },
        traits: [Pure],
        types: { res = matrix },
        format: "$matrix attr-dict `:` type($matrix) `into` type($res)",
    }
}

fn doubled(vector: Type) -> Option<Type> {
    with_lanes(vector, lanes(vector)?.0.checked_mul(2)?)
}

fn halves(vector: Type) -> Option<Type> {
    let (count, _) = lanes(vector).filter(|(count, _)| count % 2 == 0)?;
    Some(struct_type(&[with_lanes(vector, count / 2)?; 2]))
}
