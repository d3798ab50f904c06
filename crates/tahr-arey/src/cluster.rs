//! Making room for prints and checks in a program that is written for a cluster.

use tahr_ir::{InsertPoint, Ir, Op};

/// Replaces each `dhir.replicate` by its loop. It would be split among nodes, and may hold nothing that shows an order.
pub(crate) fn unwrap_replicates(root: Op, ir: &mut Ir) {
    let wrappers: Vec<Op> =
        root.walk(ir).skip(1).filter(|op| op.name(ir) == "dhir.replicate" && op.def(ir).is_registered()).collect();
    for wrapper in wrappers {
        let Some(inner) = wrapper.regions(ir).iter().find_map(|body| body.ops(ir).next()) else { continue };
        ir.detach(inner);
        ir.insert(inner, InsertPoint::Before(wrapper));
        let results = inner.results(ir).to_vec();
        ir.replace(wrapper, &results);
    }
}
