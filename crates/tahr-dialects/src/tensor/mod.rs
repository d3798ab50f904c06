//! Casts between tensor types, the one part of this dialect that is supported.

use tahr_ir::DialectDef;

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("tensor");
