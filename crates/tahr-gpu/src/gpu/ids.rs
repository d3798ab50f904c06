//! The ops by which a thread learns where it is. `upper_bound` promises that the size along the axis is no greater.

use tahr_ir::{Ir, Namer, Op, Type, ops};

use super::{DIALECT, Dimension};

ops! {
    family AlongAxis {
        results: { result = Type::index() },
        properties: { dimension: Dimension, upper_bound?: isize },
        traits: [Pure],
        format: "$dimension (`upper_bound` $upper_bound^)? attr-dict",
        names: name_after_axis,
    }

    family OfSubgroups {
        results: { result = Type::index() },
        properties: { upper_bound?: isize },
        traits: [Pure],
        format: "(`upper_bound` $upper_bound^)? attr-dict `:` type($result)",
    }

    /// The thread's position in its block.
    op ThreadId = "gpu.thread_id": AlongAxis;
    /// The number of threads in a block.
    op BlockDim = "gpu.block_dim": AlongAxis;
    /// The block's position in the grid.
    op BlockId = "gpu.block_id": AlongAxis;
    /// The number of blocks in the grid.
    op GridDim = "gpu.grid_dim": AlongAxis;
    /// The thread's position in the grid: `block_id * block_dim + thread_id`.
    op GlobalId = "gpu.global_id": AlongAxis;
    /// The cluster's position in the grid.
    op ClusterId = "gpu.cluster_id": AlongAxis;
    /// The number of clusters in the grid.
    op ClusterDim = "gpu.cluster_dim": AlongAxis;
    /// The block's position in its cluster.
    op ClusterBlockId = "gpu.cluster_block_id": AlongAxis;
    /// The number of blocks in a cluster.
    op ClusterDimBlocks = "gpu.cluster_dim_blocks": AlongAxis;

    /// The thread's position in its subgroup, or warp.
    op LaneId = "gpu.lane_id": OfSubgroups { format: "(`upper_bound` $upper_bound^)? attr-dict" }
    /// The subgroup's position in its block.
    op SubgroupId = "gpu.subgroup_id": OfSubgroups;
    /// The number of subgroups in a block.
    op NumSubgroups = "gpu.num_subgroups": OfSubgroups;
    /// The number of threads in a subgroup.
    op SubgroupSize = "gpu.subgroup_size": OfSubgroups;
}

fn name_after_axis(op: Op, ir: &Ir, name: &mut Namer) {
    if let Some(axis) = op.properties(ir)[0].and_then(|axis| axis.downcast::<Dimension>()) {
        name(op.result(ir), &format!("{}_{}", op.name(ir).trim_start_matches("gpu."), axis.word()));
    }
}
