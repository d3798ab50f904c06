//! Loops on several threads.

use tahr_ir::{Attr, Ir, Op};

const INDEPENDENT: &str = "tahr.independent";

/// Records that the rounds of a loop may run in any order, where no later analysis could tell.
pub(crate) fn mark_independent(ir: &mut Ir, op: Op) {
    ir.set_attr(op, INDEPENDENT, Some(Attr::unit()));
}
