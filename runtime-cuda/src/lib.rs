//! MLIR's `mgpu*` C functions, over the CUDA driver or a PTX simulator.
//!
//! Compiled code calls the C functions, which share one [`Runtime`] in a process. Rust can make its own:
//!
//! ```
//! use tahr_runtime_cuda::{Backend, Launch, Runtime, Stream};
//!
//! let mut gpu = Runtime::open(Backend::Simulator)?;
//! let module = gpu.load(
//!     b".version 7.0 .target sm_80 .address_size 64
//!       .entry answer(.param .u64 out) { .reg .b64 %p; ld.param.u64 %p, [out]; st.global.u32 [%p], 42; }",
//!     None,
//! )?;
//! let (kernel, mut out, mut answer) = (gpu.function(module, c"answer")?, gpu.allocate(4, false)?, 0u32);
//! // SAFETY: the kernel takes one pointer, and both sides of the copy have four bytes.
//! unsafe {
//!     gpu.launch(kernel, Launch::new([1; 3], [1; 3]), Stream::DEFAULT, &[(&raw mut out).cast()])?;
//!     gpu.copy((&raw mut answer).cast(), out, 4, Stream::DEFAULT)?;
//! }
//! assert_eq!(answer, 42);
//! # Ok::<(), tahr_runtime_cuda::Error>(())
//! ```

mod abi;
mod device;
mod driver;
mod modules;
mod process;
mod registrations;
mod runtime;
mod simulator;
mod stdio;

pub use abi::symbols;
pub use device::{Backend, Error};
pub use process::set_failure_handler;
pub use runtime::{Event, Function, Module, Runtime, Stream};
pub use tahr_ptx_sim::Launch;
