//! The instructions that the back ends read, as ops. It needs no LLVM.

use tahr_ir::DialectDef;

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("llvm");
