//! Reductions and scans.

use tahr_ir::constraints::{ANY, VECTOR};
use tahr_ir::{DenseI64, Ir, Result, ensure, ops};

use super::shape::{RANKED, check_result, dims, sizes, vector_or_scalar};
use super::simplify::reduce;
use super::{CombiningKind, DIALECT};
use crate::arith::FastMath;

ops! {
    /// Combines `acc` with the elements of a vector of rank 0 or 1. Floats go in order, unless `reassoc` is set.
    op Reduction = "vector.reduction" {
        operands: { vector: VECTOR, acc?: ANY },
        results: { dest: ANY },
        properties: { kind: CombiningKind, fastmath: FastMath = FastMath::NONE },
        types: { dest = tahr_ir::Type::element(vector), acc = dest },
        traits: [Pure],
        format: "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict
            `:` type($vector) `into` type($dest)",
        verify: verify_reduction,
        canonicalize: [reduce::reduce_one_element],
    }

    /// Combines `acc` with the elements of `source` along some of its dimensions.
    op MultiReduction = "vector.multi_reduction" {
        operands: { source: RANKED, acc: ANY },
        results: { dest: ANY },
        properties: { kind: CombiningKind, reduction_dims: DenseI64 },
        types: { dest = acc },
        traits: [Pure],
        format: "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)",
        verify: verify_multi_reduction,
        canonicalize: [reduce::reduce_unit_dimensions],
    }

    /// The running combination along one dimension, and the last of them. An exclusive scan starts with
    /// `initial_value` and lags one element behind.
    op Scan = "vector.scan" {
        operands: { source: RANKED, initial_value: VECTOR },
        results: { dest: RANKED, accumulated_value: VECTOR },
        properties: { kind: CombiningKind, reduction_dim: i64, inclusive: bool },
        types: { dest = source, accumulated_value = initial_value },
        traits: [Pure],
        format: "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)",
        verify: verify_scan,
    }
}

impl MultiReduction {
    /// For each dimension of `source`, whether it is reduced.
    pub fn reduced(self, ir: &Ir) -> Vec<bool> {
        let mut reduced = vec![false; sizes(ir, self.source(ir)).len()];
        for &dim in self.reduction_dims(ir).iter() {
            reduced.get_mut(dim as usize).into_iter().for_each(|flag| *flag = true);
        }
        reduced
    }
}

fn verify_reduction(op: Reduction, ir: &Ir) -> Result {
    let ty = op.vector(ir).ty(ir);
    ensure!(ty.rank() <= Some(1), op, ir, "takes a vector of rank 0 or 1, not {ty}; see 'vector.multi_reduction'");
    op.kind(ir).check(*op, ir, ty.scalar())
}

fn verify_multi_reduction(op: MultiReduction, ir: &Ir) -> Result {
    let source = op.source(ir).ty(ir);
    let kept: Vec<_> = dims(source).into_iter().zip(op.reduced(ir)).filter(|dim| !dim.1).map(|dim| dim.0).collect();
    check_result(*op, ir, vector_or_scalar(&kept, source.scalar()))
}

fn verify_scan(op: Scan, ir: &Ir) -> Result {
    let (source, initial, dim) = (op.source(ir), op.initial_value(ir), op.reduction_dim(ir));
    let mut shape = sizes(ir, source).to_vec();
    ensure!((0..shape.len() as i64).contains(&dim), op, ir, "scans dimension {dim}, which {} lacks", source.ty(ir));
    shape.remove(dim as usize);
    ensure!(shape == sizes(ir, initial), op, ir, "needs an initial value of the sizes {shape:?}");
    super::shape::check_same_lanes(*op, ir, source, initial)?;
    op.kind(ir).check(*op, ir, source.ty(ir).scalar())
}
