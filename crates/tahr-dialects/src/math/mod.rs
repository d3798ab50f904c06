//! Mathematical functions beyond arithmetic.

use tahr_ir::DialectDef;

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("math");
