//! An MLIR-compatible compiler framework in pure Rust.
