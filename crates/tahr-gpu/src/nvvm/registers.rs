//! The ops that read PTX's special registers.

use tahr_dialects::llvm::{self, ConstantRange};
use tahr_ir::{Ir, Op, Result, TypeConstraint, ensure, ops};

use super::{DIALECT, NeedsChip};

const VALUE: TypeConstraint = TypeConstraint::new("a type of the llvm dialect", llvm::is_compatible);

/// The register that `op` reads, as its name spells it: `tid.x`, `lanemask.eq`.
pub fn special_register(op: Op, ir: &Ir) -> Option<&'static str> {
    op.name(ir).strip_prefix("nvvm.read.ptx.sreg.")
}

ops! {
    family Register { results: { res: VALUE }, format: "attr-dict `:` type($res)" }
    family Fixed: Register { traits: [Pure] }
    family Ranged: Fixed {
        properties: { range?: ConstantRange },
        format: "(`range` $range^)? attr-dict `:` type($res)",
        verify: verify_range,
    }
    family Hopper { interfaces: [NeedsChip(90)] }

    /// The thread's position in its block, along x.
    op ThreadIdX = "nvvm.read.ptx.sreg.tid.x": Ranged;
    /// The thread's position in its block, along y.
    op ThreadIdY = "nvvm.read.ptx.sreg.tid.y": Ranged;
    /// The thread's position in its block, along z.
    op ThreadIdZ = "nvvm.read.ptx.sreg.tid.z": Ranged;
    /// The number of threads in a block, along x.
    op BlockDimX = "nvvm.read.ptx.sreg.ntid.x": Ranged;
    /// The number of threads in a block, along y.
    op BlockDimY = "nvvm.read.ptx.sreg.ntid.y": Ranged;
    /// The number of threads in a block, along z.
    op BlockDimZ = "nvvm.read.ptx.sreg.ntid.z": Ranged;
    /// The block's position in the grid, along x.
    op BlockIdX = "nvvm.read.ptx.sreg.ctaid.x": Ranged;
    /// The block's position in the grid, along y.
    op BlockIdY = "nvvm.read.ptx.sreg.ctaid.y": Ranged;
    /// The block's position in the grid, along z.
    op BlockIdZ = "nvvm.read.ptx.sreg.ctaid.z": Ranged;
    /// The number of blocks in the grid, along x.
    op GridDimX = "nvvm.read.ptx.sreg.nctaid.x": Ranged;
    /// The number of blocks in the grid, along y.
    op GridDimY = "nvvm.read.ptx.sreg.nctaid.y": Ranged;
    /// The number of blocks in the grid, along z.
    op GridDimZ = "nvvm.read.ptx.sreg.nctaid.z": Ranged;
    /// The cluster's position in the grid, along x.
    op ClusterIdX = "nvvm.read.ptx.sreg.clusterid.x": Ranged + Hopper;
    /// The cluster's position in the grid, along y.
    op ClusterIdY = "nvvm.read.ptx.sreg.clusterid.y": Ranged + Hopper;
    /// The cluster's position in the grid, along z.
    op ClusterIdZ = "nvvm.read.ptx.sreg.clusterid.z": Ranged + Hopper;
    /// The number of clusters in the grid, along x.
    op ClusterDimX = "nvvm.read.ptx.sreg.nclusterid.x": Ranged + Hopper;
    /// The number of clusters in the grid, along y.
    op ClusterDimY = "nvvm.read.ptx.sreg.nclusterid.y": Ranged + Hopper;
    /// The number of clusters in the grid, along z.
    op ClusterDimZ = "nvvm.read.ptx.sreg.nclusterid.z": Ranged + Hopper;
    /// The block's position in its cluster, along x.
    op BlockInClusterIdX = "nvvm.read.ptx.sreg.cluster.ctaid.x": Ranged + Hopper;
    /// The block's position in its cluster, along y.
    op BlockInClusterIdY = "nvvm.read.ptx.sreg.cluster.ctaid.y": Ranged + Hopper;
    /// The block's position in its cluster, along z.
    op BlockInClusterIdZ = "nvvm.read.ptx.sreg.cluster.ctaid.z": Ranged + Hopper;
    /// The number of blocks in a cluster, along x.
    op ClusterDimBlocksX = "nvvm.read.ptx.sreg.cluster.nctaid.x": Ranged + Hopper;
    /// The number of blocks in a cluster, along y.
    op ClusterDimBlocksY = "nvvm.read.ptx.sreg.cluster.nctaid.y": Ranged + Hopper;
    /// The number of blocks in a cluster, along z.
    op ClusterDimBlocksZ = "nvvm.read.ptx.sreg.cluster.nctaid.z": Ranged + Hopper;
    /// The block's number in its cluster.
    op ClusterRank = "nvvm.read.ptx.sreg.cluster.ctarank": Ranged + Hopper;
    /// The number of blocks in a cluster.
    op ClusterSize = "nvvm.read.ptx.sreg.cluster.nctarank": Ranged + Hopper;
    /// The thread's position in its warp.
    op LaneId = "nvvm.read.ptx.sreg.laneid": Ranged;
    /// The number of threads in a warp.
    op WarpSize = "nvvm.read.ptx.sreg.warpsize": Ranged;
    /// The warp's slot on its multiprocessor.
    op WarpId = "nvvm.read.ptx.sreg.warpid": Ranged;
    /// The number of such slots.
    op WarpDim = "nvvm.read.ptx.sreg.nwarpid": Ranged;
    /// The multiprocessor's number.
    op SmId = "nvvm.read.ptx.sreg.smid": Ranged;
    /// The bound of the multiprocessors' numbers.
    op SmDim = "nvvm.read.ptx.sreg.nsmid": Ranged;
    /// The launch's number.
    op GridId = "nvvm.read.ptx.sreg.gridid": Ranged;
    /// A bit for each lane that is this one.
    op LaneMaskEq = "nvvm.read.ptx.sreg.lanemask.eq": Fixed;
    /// A bit for each lane up to this one.
    op LaneMaskLe = "nvvm.read.ptx.sreg.lanemask.le": Fixed;
    /// A bit for each lane below this one.
    op LaneMaskLt = "nvvm.read.ptx.sreg.lanemask.lt": Fixed;
    /// A bit for each lane from this one on.
    op LaneMaskGe = "nvvm.read.ptx.sreg.lanemask.ge": Fixed;
    /// A bit for each lane above this one.
    op LaneMaskGt = "nvvm.read.ptx.sreg.lanemask.gt": Fixed;
    /// The bytes of shared memory that the block has.
    op TotalSmemSize = "nvvm.read.ptx.sreg.total.smem.size": Fixed;
    /// The bytes of shared memory that the launch asked for.
    op DynamicSmemSize = "nvvm.read.ptx.sreg.dynamic.smem.size": Fixed;
    /// The bytes of shared memory that the block has, with those that the system keeps.
    op AggrSmemSize = "nvvm.read.ptx.sreg.aggr.smem.size": Fixed;
    /// The low 32 bits of the count of cycles.
    op Clock = "nvvm.read.ptx.sreg.clock": Register;
    /// The count of cycles.
    op Clock64 = "nvvm.read.ptx.sreg.clock64": Register;
    /// The time in nanoseconds.
    op GlobalTimer = "nvvm.read.ptx.sreg.globaltimer": Register;
    /// The low 32 bits of that time.
    op GlobalTimerLo = "nvvm.read.ptx.sreg.globaltimer.lo": Register;
}

fn verify_range(op: Op, ir: &Ir) -> Result {
    let Some(range) = op.properties(ir)[0].and_then(<ConstantRange as tahr_ir::Property>::from_attr) else {
        return Ok(());
    };
    let (lower, upper) = (range.lower.as_i64(), range.upper.as_i64());
    // Equal bounds stand for no value if all their bits are clear, and for every value if all are set.
    ensure!(lower != upper || matches!(lower, Some(0 | -1)), op, ir, "needs the bounds of its range to differ");
    Ok(())
}
