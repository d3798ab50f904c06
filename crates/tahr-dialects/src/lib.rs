//! MLIR's standard dialects for Tahr.
