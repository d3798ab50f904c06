//! The back end for NVIDIA GPUs: from the llvm and nvvm dialects to PTX text. It needs no LLVM and no libdevice.
//!
//! ```
//! let source = "llvm.func @clear(%p: !llvm.ptr) attributes {nvvm.kernel} {
//!     %zero = llvm.mlir.constant(0 : i32) : i32
//!     %third = llvm.getelementptr %p[2] : (!llvm.ptr) -> !llvm.ptr, i32
//!     llvm.store %zero, %third : i32, !llvm.ptr
//!     llvm.return
//! }";
//! let mut context = tahr_dialects::context();
//! tahr_gpu::register(&mut context);
//! let module = tahr_ir::Module::parse(&context, source, "clear.mlir")?;
//! let ptx = tahr_ptx::emit(&module.ir, module.root, "sm_80".parse()?)?;
//! assert!(ptx.contains(".entry clear(") && ptx.contains("st.global.b32 [%rd1+8], 0;"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod chip;
mod data;
mod emit;
mod math;
mod module;
mod passes;
mod signature;
mod translate;
mod types;

pub use chip::{Chip, UnknownChip};
pub use module::{emit, emit_with_origins};
pub use passes::PASSES;
