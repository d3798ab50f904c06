//! Reports the ops that no pass has lowered to the llvm dialect.

use rustc_hash::FxHashSet;
use tahr_ir::{Diagnostics, Module};

const CAST: &str = "builtin.unrealized_conversion_cast";

/// The pass that takes an op a step toward the llvm dialect.
fn lowering_pass(op: &str) -> Option<&'static str> {
    Some(match op.split_once('.')? {
        ("affine", _) => "lower-affine",
        ("scf", _) => "convert-scf-to-cf",
        ("arith", "ceildivsi" | "ceildivui" | "floordivsi") => "arith-expand",
        ("arith", _) => "convert-arith-to-llvm",
        ("cf", _) => "convert-cf-to-llvm",
        ("func", _) => "convert-func-to-llvm",
        ("gpu", "launch") => "gpu-kernel-outlining",
        ("gpu", "module") => "gpu-module-to-binary",
        ("gpu", "binary" | "launch_func") => "gpu-binary-to-llvm",
        ("gpu", "alloc" | "dealloc" | "memcpy" | "memset" | "wait" | "host_register" | "host_unregister") => {
            "gpu-to-llvm"
        }
        ("index", _) => "convert-index-to-llvm",
        ("math", _) => "convert-math-to-llvm",
        ("memref", "subview" | "expand_shape" | "collapse_shape") => "expand-strided-metadata",
        ("memref", _) => "finalize-memref-to-llvm",
        ("ub", _) => "convert-ub-to-llvm",
        ("vector", "transfer_read" | "transfer_write") => "convert-vector-to-scf",
        ("vector", _) => "convert-vector-to-llvm",
        _ if op == CAST => "reconcile-unrealized-casts",
        _ => return None,
    })
}

/// Gives one error for each kind of op that is left. Casts are named only if nothing else explains them.
pub(crate) fn check(module: &Module) -> Result<(), Diagnostics> {
    let (ir, mut seen) = (&module.ir, FxHashSet::default());
    let is_foreign = |op: &tahr_ir::Op| !op.name(ir).starts_with("llvm.") && seen.insert(op.name(ir));
    let mut foreign: Vec<_> = module.root.walk(ir).skip(1).filter(is_foreign).collect();
    if foreign.len() > 1 {
        foreign.retain(|op| op.name(ir) != CAST);
    }
    let report = |op: tahr_ir::Op| match lowering_pass(op.name(ir)) {
        Some(pass) => op.error(ir, format_args!("reached the CPU back end; the pass for it is --{pass}")),
        None => op.error(ir, "reached the CPU back end, and no pass lowers it to the llvm dialect"),
    };
    Diagnostics(foreign.into_iter().map(report).collect()).into_result()
}
