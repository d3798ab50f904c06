//! Reports the ops that no pass has lowered to the llvm dialect.

use rustc_hash::FxHashSet;
use tahr_ir::{Diagnostics, FloatKind, Ir, Module, Op, Type};

const CAST: &str = "builtin.unrealized_conversion_cast";

/// The pass that takes an op a step toward the llvm dialect.
fn lowering_pass(op: &str) -> Option<&'static str> {
    Some(match op.split_once('.')? {
        ("affine", _) => "lower-affine",
        ("scf", _) => "convert-scf-to-cf",
        ("arey", _) => "convert-arey-to-llvm",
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

/// A type of `op` for which its pass leaves it alone.
fn type_without_lowering(op: Op, ir: &Ir) -> Option<Type> {
    use FloatKind::{BF16, F16, F32, F64};
    let is_rare = |kind| !matches!(kind, BF16 | F16 | F32 | F64);
    let mut types = op.operands(ir).iter().chain(op.results(ir)).map(|value| value.ty(ir));
    types.find(|ty| ty.is_tensor() || (!ty.is_memref() && ty.scalar().as_float().is_some_and(is_rare)))
}

/// Gives one error for each kind of op that is left. Casts are named only if nothing else explains them, and other ops
/// only if no unsupported type does.
pub(crate) fn check(module: &Module) -> Result<(), Diagnostics> {
    let (ir, mut seen) = (&module.ir, FxHashSet::default());
    let is_foreign = |op: &Op| !op.name(ir).starts_with("llvm.") && seen.insert(op.name(ir));
    let mut foreign: Vec<_> = module.root.walk(ir).skip(1).filter(is_foreign).collect();
    if foreign.iter().any(|&op| type_without_lowering(op, ir).is_some()) {
        foreign.retain(|&op| type_without_lowering(op, ir).is_some());
    }
    if foreign.len() > 1 {
        foreign.retain(|op| op.name(ir) != CAST);
    }
    let report = |op: Op| match (lowering_pass(op.name(ir)), type_without_lowering(op, ir)) {
        (Some(_), Some(ty)) => {
            op.error(ir, format_args!("computes with {ty}, which the CPU back end does not support"))
        }
        (Some(pass), None) => op.error(ir, format_args!("reached the CPU back end; the pass for it is --{pass}")),
        (None, _) => op.error(ir, "reached the CPU back end, and no pass lowers it to the llvm dialect"),
    };
    Diagnostics(foreign.into_iter().map(report).collect()).into_result()
}
