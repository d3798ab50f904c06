//! What code compiled by Tahr calls at run time.
//!
//! Compiled code sees a set of C functions: those of MLIR's runner and CUDA libraries, and Tahr's own for failed
//! checks, timers, threads and clusters. A JIT finds them through [`symbols`], and enters compiled code through
//! [`guard`]. An executable gets them from this crate's static library, by [`link_command`].

mod check;
mod clock;
mod cluster;
pub mod directory;
mod element;
mod export;
mod gpu;
mod heap;
mod link;
mod memref;
mod print;
mod random;
mod stdio;
mod threads;
mod timer;

pub use check::{CheckFailure, guard};
pub use cluster::launcher_rank;
pub use link::link_command;
pub use stdio::flush_stdout;
pub use threads::default_threads;

/// The name and address of every C function of the runtime, as a JIT's symbol table wants them.
///
/// ```
/// assert!(tahr_runtime::symbols().any(|(name, _)| name == "printMemrefF32"));
/// ```
pub fn symbols() -> impl Iterator<Item = (&'static str, *const u8)> {
    [check::symbols(), clock::symbols(), heap::symbols(), memref::symbols(), print::symbols(), random::symbols()]
        .into_iter()
        .flatten()
        .chain(threads::symbols())
        .chain(timer::symbols())
        .chain(cluster::symbols())
        .chain(gpu::symbols())
}
