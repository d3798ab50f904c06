//! What the passes for GPUs and for clusters both ask when they decide where a buffer's elements must be.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::{affine, arith, memref};
use tahr_ir::{InsertPoint, Ir, Op, Step, Traits, Value, Walk};

/// Marks the `scf.if` around a task whose node has a GPU. The other nodes, which skip it, must never call the driver.
pub const OFFLOAD: &str = "tahr.offload";

/// Whether all that becomes of an address is comparisons, as in a test for null or for overlap.
pub fn is_only_compared(ir: &Ir, address: Value) -> bool {
    const MOST_OPS: usize = 512;
    let (mut pending, mut seen) = (vec![address], FxHashSet::default());
    while let Some(value) = pending.pop() {
        for user in value.users(ir).filter(|user| !user.is::<arith::CmpI>(ir)) {
            if !(user.name(ir).starts_with("arith.") || user.is::<affine::Apply>(ir)) || seen.len() > MOST_OPS {
                return false;
            } else if seen.insert(user) {
                pending.extend(user.results(ir));
            }
        }
    }
    true
}

/// Whether it is a function of the runtime that only prints its arguments.
pub fn is_printer(name: &str) -> bool {
    const PLAIN: [&str; 10] = ["I64", "U64", "F16", "BF16", "F32", "F64", "Open", "Close", "Comma", "Newline"];
    name.strip_prefix("print").is_some_and(|rest| rest.starts_with("Memref") || PLAIN.contains(&rest))
}

/// Leaves one op for each global that is named inside `root`, at the place that `point` gives.
pub fn gather_globals(ir: &mut Ir, root: Op, point: impl Fn(&Ir) -> InsertPoint) {
    let (mut walk, mut found) = (Walk::new(root), Vec::new());
    while let Some(step) = walk.next(ir) {
        match step {
            Step::Enter(op) if op == root => {}
            Step::Enter(op) if op.has(ir, Traits::IsolatedFromAbove) => walk.skip_children(),
            Step::Enter(op) if op.is::<memref::GetGlobal>(ir) => found.push(op),
            _ => {}
        }
    }
    let mut first = FxHashMap::default();
    for op in found {
        let kept = *first.entry(op.attr(ir, "name")).or_insert(op);
        if kept == op {
            ir.detach(op);
            ir.insert(op, point(ir));
        } else {
            ir.replace(op, &[kept.result(ir)]);
        }
    }
}
