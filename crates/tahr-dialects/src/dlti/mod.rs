//! Attributes that describe a target's data layout.

use tahr_ir::DialectDef;

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("dlti");
