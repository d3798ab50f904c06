//! Runs one program on a cluster of CPUs and GPUs.
//!
//! Every rank runs a schedule's control flow and scalar ops. Memory is touched only in tasks, each of which names its
//! node and the parts of arrays that it reads and writes. From those parts the runtime knows what each node has, and
//! sends it what it reads and lacks. So an array may stay spread over the nodes across loops, branches and calls.
//!
//! ```
//! let text = r#"{"cluster": {"world_size": 1, "node_ids": ["a"]}, "nodes": {"a": {"cost": 0.5}}}"#;
//! let cluster = tahr_dhir::Cluster::parse(text, "system_config.json")?;
//! assert_eq!(cluster.nodes[0].cost, 0.5);
//! # Ok::<(), tahr_ir::Diagnostic>(())
//! ```
#![forbid(unsafe_code)]

mod cluster;
pub mod dialect;
mod facts;
mod graph;
mod mpi;
mod placement;
mod plan;
mod regions;
mod replicate;
mod schedule;
mod work;

pub use cluster::{Cluster, Node};
pub use dialect::DIALECT;
pub use graph::TaskGraph;
use tahr_ir::{Ir, Op};
use tahr_rewrite::PassDef;

/// Every pass of this crate, in the order in which they run.
pub static PASSES: &[&PassDef] = &[
    &plan::AFFINE_TO_DHIR,
    &schedule::STD_TO_DHIR,
    &replicate::LOWER_REPLICATE,
    &replicate::LOWER_CONVERGE,
    &mpi::DHIR_TO_MPI,
];

/// Whether a module names a cluster or has ops of this dialect, and so needs these passes.
pub fn is_distributed(ir: &Ir, module: Op) -> bool {
    module.attr(ir, cluster::DEVICES).is_some() || module.walk(ir).any(|op| op.name(ir).starts_with("dhir."))
}
