//! What may stand in a kernel.

use tahr_dialects::{affine, memref, scf};
use tahr_ir::{FloatKind, Ir, Op, Type};

use super::roots;

/// A launch has 4 KiB for its parameters.
const MOST_PARAMETER_WORDS: usize = 448;

pub(super) fn is_scalar(ty: Type) -> bool {
    ty.is_index()
        || (ty.is_signless_integer() && matches!(ty.width(), Some(1 | 8 | 16 | 32 | 64)))
        || matches!(ty.as_float(), Some(FloatKind::F16 | FloatKind::F32 | FloatKind::F64))
}

pub(super) fn is_load(ir: &Ir, op: Op) -> bool {
    op.is::<affine::Load>(ir) || op.is::<memref::Load>(ir)
}

pub(super) fn is_store(ir: &Ir, op: Op) -> bool {
    op.is::<affine::Store>(ir) || op.is::<memref::Store>(ir)
}

/// Whether `op` runs its regions one at a time, where it stands.
pub(super) fn is_sequential(ir: &Ir, op: Op) -> bool {
    op.is::<affine::For>(ir)
        || op.is::<affine::If>(ir)
        || op.is::<scf::For>(ir)
        || op.is::<scf::If>(ir)
        || op.is::<scf::While>(ir)
        || op.is::<scf::IndexSwitch>(ir)
        || op.is::<scf::ExecuteRegion>(ir)
}

fn runs_on_device(ir: &Ir, op: Op) -> bool {
    let (dialect, name) = op.name(ir).split_once('.').unwrap_or_default();
    match dialect {
        "arith" | "math" | "index" => op.def(ir).is_registered(),
        "affine" => !name.starts_with("dma_") && name != "prefetch",
        "scf" => !name.starts_with("forall"),
        "memref" => matches!(name, "load" | "store" | "dim") || roots::is_view(ir, op),
        _ => false,
    }
}

/// Why the loop `root` cannot become a kernel, whatever its dependences are.
pub(super) fn check(ir: &Ir, root: Op) -> Result<(), String> {
    let (mut captured, mut words) = (rustc_hash::FxHashSet::default(), 0);
    for op in root.walk(ir) {
        if !runs_on_device(ir, op) {
            return Err(format!("'{}' runs only on the CPU", op.name(ir)));
        }
        for &value in op.operands(ir).iter().chain(op.results(ir)) {
            let ty = value.ty(ir);
            if !is_scalar(ty) && !roots::can_mirror(ty) {
                return Err(format!("'{}' has the type {ty}, which stays on the CPU", op.name(ir)));
            }
            if !ty.is_memref() && value.constant(ir).is_some() {
                continue;
            }
            if ty.is_memref() && !is_load(ir, op) && !is_store(ir, op) && !op.name(ir).starts_with("memref.") {
                return Err(format!("'{}' chooses between memrefs", op.name(ir)));
            }
            if ty.is_memref() && roots::root_of(ir, value).is_defined_inside(ir, root) {
                return Err(format!("'{}' may reach outside the memref that it is made from", op.name(ir)));
            }
            if !value.is_defined_inside(ir, root) && captured.insert(value) {
                words += ty.rank().map_or(1, |rank| 3 + 2 * rank);
            }
        }
    }
    match words {
        ..=MOST_PARAMETER_WORDS => Ok(()),
        _ => Err("it uses more values than a kernel can have parameters".into()),
    }
}
