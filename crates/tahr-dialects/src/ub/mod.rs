//! Poison values and unreachable code.

use tahr_ir::DialectDef;

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("ub");
