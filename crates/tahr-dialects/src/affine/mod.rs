//! Loops, conditions and memory accesses whose bounds and indices are affine expressions.

use tahr_ir::DialectDef;

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("affine");
