//! Functions and calls.

use tahr_ir::DialectDef;

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("func");
