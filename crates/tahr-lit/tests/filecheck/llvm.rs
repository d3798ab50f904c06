//! Finds LLVM's tools for the oracle tests.

use std::env;
use std::path::PathBuf;

/// The tool in `$LLVM_PREFIX/bin`, or else beside `mlir-opt-22`. A missing one fails the test.
pub fn tool(name: &str) -> PathBuf {
    let beside_mlir = || {
        let found = env::split_paths(&env::var_os("PATH")?).find_map(|dir| dir.join("mlir-opt-22").canonicalize().ok());
        Some(found?.with_file_name(name))
    };
    let path = env::var_os("LLVM_PREFIX").map(|prefix| PathBuf::from(prefix).join("bin").join(name));
    let path = path.or_else(beside_mlir).filter(|path| path.is_file());
    path.unwrap_or_else(|| panic!("LLVM's {name} is missing: set LLVM_PREFIX, or put mlir-opt-22 on PATH"))
}
