//! What most programs that use Tahr need: `use tahr::prelude::*`.
//!
//! It has no `Result` or `Error`, so it hides nothing of the standard library's or of the program's own.

pub use tahr_dialects::{affine, arith, cf, func, index, llvm, math, memref, scf, vector};
pub use tahr_ir::{
    Attr, Block, Builder, Context, DYNAMIC, Diagnostic, Diagnostics, DialectDef, Folded, InsertPoint, Ir, Location,
    Module, Op, OpView, Region, Type, Value, constraints, ensure, ops,
};
pub use tahr_rewrite::{Conversion, Converter, Job, OptionDef, PassDef, PassManager, Pipeline, Report};

#[cfg(feature = "cpu")]
pub use crate::embed::{Array, Compiled, Compiler, Shaped};
pub use crate::{CompileOptions, Level, Processor, Tool};
