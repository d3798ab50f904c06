//! The instructions of NVIDIA's GPUs that the llvm dialect lacks, as far as the gpu dialect lowers to them.

mod registers;
mod sync;
mod target;

pub use registers::{
    AggrSmemSize, BlockDimX, BlockDimY, BlockDimZ, BlockIdX, BlockIdY, BlockIdZ, BlockInClusterIdX, BlockInClusterIdY,
    BlockInClusterIdZ, Clock, Clock64, ClusterDimBlocksX, ClusterDimBlocksY, ClusterDimBlocksZ, ClusterDimX,
    ClusterDimY, ClusterDimZ, ClusterIdX, ClusterIdY, ClusterIdZ, ClusterRank, ClusterSize, DynamicSmemSize,
    GlobalTimer, GlobalTimerLo, GridDimX, GridDimY, GridDimZ, GridId, LaneId, LaneMaskEq, LaneMaskGe, LaneMaskGt,
    LaneMaskLe, LaneMaskLt, SmDim, SmId, ThreadIdX, ThreadIdY, ThreadIdZ, TotalSmemSize, WarpDim, WarpId, WarpSize,
    special_register,
};
pub use sync::{
    Barrier, Barrier0, BarrierArrive, BarrierReduction, Breakpoint, ClusterArrive, ClusterWait, Elect, Exit, Match,
    MatchKind, MemScope, MemoryBarrier, Nanosleep, RcpApproxFtz, Redux, ReduxKind, Shfl, ShflKind, SyncWarp, Vote,
    VoteKind,
};
use tahr_dialects::llvm;
use tahr_ir::{Attr, CustomDef, DialectDef, Ir, Op, Result, Type, ensure};
pub use target::{NeedsChip, Target};

/// The attribute that makes an `llvm.func` an entry of its PTX.
pub const KERNEL: &str = "nvvm.kernel";

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("nvvm")
    .summary("The instructions of NVIDIA's GPUs.")
    .ops(&[registers::OPS, sync::OPS])
    .attributes(&[
        CustomDef::attr::<BarrierReduction>(),
        CustomDef::attr::<MatchKind>(),
        CustomDef::attr::<MemScope>(),
        CustomDef::attr::<ReduxKind>(),
        CustomDef::attr::<ShflKind>(),
        CustomDef::attr::<Target>(),
        CustomDef::attr::<VoteKind>(),
    ])
    .verify_attribute(verify_attribute);

fn verify_attribute(op: Op, ir: &Ir, name: &str, value: Attr) -> Result {
    match name {
        KERNEL => ensure!(op.is::<llvm::Func>(ir), op, ir, "cannot have '{name}', which is for 'llvm.func'"),
        "nvvm.maxntid" | "nvvm.reqntid" | "nvvm.cluster_dim" => {
            let fits = value.as_dense_array(Type::i32()).is_some_and(|sizes| (1..=3).contains(&sizes.len()));
            ensure!(fits, op, ir, "needs '{name}' to be an array<i32> of 1 to 3 sizes, but it is {value}");
        }
        "nvvm.minctasm" | "nvvm.maxnreg" | "nvvm.cluster_max_blocks" => {
            ensure!(value.as_int().is_some(), op, ir, "needs '{name}' to be an integer, but it is {value}");
        }
        _ => {}
    }
    Ok(())
}
