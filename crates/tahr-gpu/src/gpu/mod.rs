//! Kernels, the ops inside them, and the ops with which a host launches them and manages device memory.
//!
//! An op of the host is synchronous unless it gives a token. One that does only starts once the ops whose tokens it
//! takes are done, and the host goes on at once.

/// The methods that both kinds of launch have for their sizes.
macro_rules! launch_sizes {
    () => {
        /// The number of blocks along each axis.
        pub fn grid_size(self, ir: &Ir) -> [Value; 3] {
            [self.grid_size_x(ir), self.grid_size_y(ir), self.grid_size_z(ir)]
        }

        /// The number of threads in a block along each axis.
        pub fn block_size(self, ir: &Ir) -> [Value; 3] {
            [self.block_size_x(ir), self.block_size_y(ir), self.block_size_z(ir)]
        }

        /// The number of blocks in a cluster along each axis.
        pub fn cluster_size(self, ir: &Ir) -> Option<[Value; 3]> {
            Some([self.cluster_size_x(ir)?, self.cluster_size_y(ir)?, self.cluster_size_z(ir)?])
        }
    };
}

mod attributions;
mod attrs;
mod collective;
mod function;
mod host;
mod ids;
mod launch;
mod launch_func;
mod matrix;
mod module;
mod objects;
mod sparse;
mod tokens;
mod types;
mod warp;

pub use attrs::{
    AddressSpace, BlockMapping, Dimension, LaneMapping, LoopDimMap, MappingId, MappingMask, MemorySpaceMapping,
    Processor, ThreadMapping, WarpMapping, WarpgroupMapping,
};
pub use collective::{
    AllReduce, Barrier, BroadcastKind, ReduceKind, Rotate, Shuffle, ShuffleMode, SubgroupBroadcast, SubgroupReduce,
    Yield,
};
pub use function::{DynamicSharedMemory, Func, KERNEL, Printf, Return};
pub use host::{Alloc, Dealloc, HostRegister, HostUnregister, Memcpy, Memset, SetDefaultDevice, Wait};
pub use ids::{
    BlockDim, BlockId, ClusterBlockId, ClusterDim, ClusterDimBlocks, ClusterId, GlobalId, GridDim, LaneId,
    NumSubgroups, SubgroupId, SubgroupSize, ThreadId,
};
pub use launch::{Launch, Terminator};
pub use launch_func::LaunchFunc;
pub use matrix::{
    MatrixFunction, MmaCompute, MmaConstantMatrix, MmaElementwise, MmaExtractThreadLocal, MmaInsertThreadLocal,
    MmaLoadMatrix, MmaStoreMatrix,
};
pub use module::{Binary, CONTAINER_MODULE, Module};
pub use objects::{KernelMetadata, KernelTable, Object, ObjectFormat, SelectObject};
use tahr_ir::builtin::ModuleOp;
use tahr_ir::{Attr, CustomDef, DialectDef, Ir, Op, Result, Type, ensure};
pub(crate) use tokens::{async_token, takes_tokens};
pub use types::{MatrixRole, MatrixType, token_type};
pub use warp::WarpExecuteOnLane0;

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("gpu")
    .summary("Kernels, their launches and device memory.")
    .ops(&[
        collective::OPS,
        function::OPS,
        host::OPS,
        ids::OPS,
        launch::OPS,
        launch_func::OPS,
        matrix::OPS,
        module::OPS,
        sparse::OPS,
        warp::OPS,
    ])
    .types(types::TYPES)
    .attributes(&[
        CustomDef::attr::<AddressSpace>(),
        CustomDef::attr::<BlockMapping>(),
        CustomDef::attr::<BroadcastKind>(),
        CustomDef::attr::<Dimension>(),
        CustomDef::attr::<KernelMetadata>(),
        CustomDef::attr::<KernelTable>(),
        CustomDef::attr::<LaneMapping>(),
        CustomDef::attr::<LoopDimMap>(),
        CustomDef::attr::<MappingMask>(),
        CustomDef::attr::<MatrixFunction>(),
        CustomDef::attr::<MemorySpaceMapping>(),
        CustomDef::attr::<Object>(),
        CustomDef::attr::<ReduceKind>(),
        CustomDef::attr::<SelectObject>(),
        CustomDef::attr::<ShuffleMode>(),
        CustomDef::attr::<ThreadMapping>(),
        CustomDef::attr::<WarpMapping>(),
        CustomDef::attr::<WarpgroupMapping>(),
        CustomDef::attr::<sparse::Phase>(),
        CustomDef::attr::<sparse::Pruning>(),
        CustomDef::attr::<sparse::TransposeMode>(),
    ])
    .verify_attribute(verify_attribute);

pub(crate) fn is_gpu_op(op: Op, ir: &Ir) -> bool {
    std::ptr::eq(op.def(ir).dialect, &DIALECT)
}

fn has_three_sizes(attr: Attr) -> bool {
    attr.as_dense_array(Type::i32()).is_some_and(|sizes| sizes.len() == 3)
}

fn verify_attribute(op: Op, ir: &Ir, name: &str, value: Attr) -> Result {
    match name {
        "gpu.known_block_size" | "gpu.known_grid_size" | "gpu.known_cluster_size" => {
            ensure!(has_three_sizes(value), op, ir, "needs '{name}' to be an array<i32> of 3 sizes, but it is {value}");
        }
        CONTAINER_MODULE if value == Attr::unit() => {
            ensure!(op.is::<ModuleOp>(ir), op, ir, "cannot have '{name}', which is for 'builtin.module'");
        }
        _ => {}
    }
    Ok(())
}
