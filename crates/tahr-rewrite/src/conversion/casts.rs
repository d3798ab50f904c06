//! Removing the casts that lead back to where they started, and those that lead nowhere.

use tahr_ir::builtin::UnrealizedCast;
use tahr_ir::{Ir, Op, Value};

use super::Values;

/// How many casts in a row are looked through. It also ends the search in a cycle of casts.
const LONGEST_CHAIN: usize = 64;

/// Removes every `unrealized_conversion_cast` inside `root` that is not needed.
pub fn reconcile_casts(ir: &mut Ir, root: Op) {
    reconcile(ir, root.walk(ir).filter(|op| op.is::<UnrealizedCast>(ir)).collect());
}

/// The values further up a chain of casts that already have the types that `cast` gives.
fn origin(ir: &Ir, cast: UnrealizedCast) -> Option<Values> {
    let earlier = |cast: &UnrealizedCast| {
        let inputs = cast.inputs(ir);
        inputs.first()?.defined_by::<UnrealizedCast>(ir).filter(|earlier| earlier.outputs(ir) == inputs)
    };
    let fits = |values: &&[Value]| {
        values.iter().map(|value| value.ty(ir)).eq(cast.outputs(ir).iter().map(|value| value.ty(ir)))
    };
    let found =
        std::iter::successors(Some(cast), earlier).take(LONGEST_CHAIN).map(|link| link.inputs(ir)).find(fits)?;
    found.iter().all(|value| value.op(ir) != Some(*cast)).then(|| found.into())
}

/// Looks at the casts among `ops`, and at those that feed them.
pub(super) fn reconcile(ir: &mut Ir, mut ops: Vec<Op>) {
    ops.retain(|op| op.is::<UnrealizedCast>(ir));
    for &op in &ops {
        for (position, value) in op.cast(ir).and_then(|cast| origin(ir, cast)).into_iter().flatten().enumerate() {
            ir.replace_uses(op.results(ir)[position], value);
        }
    }
    while let Some(op) = ops.pop() {
        if !op.is_erased(ir) && op.is_unused(ir) {
            ops.extend(op.operands(ir).iter().filter_map(|input| input.defined_by::<UnrealizedCast>(ir)).map(Op::from));
            ir.erase(op);
        }
    }
}
