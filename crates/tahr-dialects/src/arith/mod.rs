//! Arithmetic on integers and floats, and on vectors and tensors of them.

use tahr_ir::DialectDef;

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("arith");
