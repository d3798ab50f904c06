//! Allocating, viewing, reading and writing buffers.

use tahr_ir::DialectDef;

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("memref");
