//! Printing the results of every op.

use tahr_ir::{Builder, InsertPoint, Ir, Op, Step, Traits, Type, Walk};
use tahr_rewrite::PassDef;

use crate::Print;
use crate::cluster::unwrap_replicates;
use crate::dialect::place;
use crate::lower::can_print;

/// `--arey-trace`: after each op of a function, a [`Print`] of each result, labelled with the op's place.
pub static TRACE: PassDef = PassDef::new("arey-trace", "Prints each op's results with its source line", |job| {
    unwrap_replicates(job.root, job.ir);
    traced_ops(job.root, job.ir).into_iter().for_each(|op| trace(op, job.ir));
    Ok(())
});

/// Whether the op's regions hold ordinary code, in which a print may stand.
fn holds_code(op: Op, ir: &Ir) -> bool {
    let describes_a_function = op.has(ir, Traits::ReinterpretsBody)
        || op.has(ir, Traits::GraphRegions)
        || matches!(op.name(ir), "memref.generic_atomic_rmw" | "gpu.all_reduce" | "scf.reduce");
    op.def(ir).is_registered() && !describes_a_function
}

fn traced_ops(root: Op, ir: &Ir) -> Vec<Op> {
    let (mut walk, mut ops, mut functions) = (Walk::new(root), Vec::new(), 0usize);
    while let Some(step) = walk.next(ir) {
        match step {
            Step::Enter(op) if op.has(ir, Traits::FunctionLike) => functions += 1,
            Step::Leave(op) if op.has(ir, Traits::FunctionLike) => functions -= 1,
            Step::Enter(op) if functions > 0 => {
                // It holds one loop and nothing after it.
                let is_wrapped = op.parent(ir).is_some_and(|parent| parent.name(ir) == "dhir.converge");
                ops.extend((!op.has(ir, Traits::Terminator) && !is_wrapped).then_some(op));
                if !holds_code(op, ir) {
                    walk.skip_children();
                }
            }
            _ => {}
        }
    }
    ops
}

fn is_traced(ty: Type) -> bool {
    ty.is_memref() || can_print(ty)
}

fn trace(op: Op, ir: &mut Ir) {
    let (results, point, location) = (op.results(ir).to_vec(), InsertPoint::after(ir, op), op.location(ir));
    let b = &mut Builder::new(ir, point, location);
    for (position, &result) in results.iter().enumerate() {
        let ty = result.ty(b);
        if !is_traced(ty) {
            continue;
        }
        let number = if results.len() > 1 { format!("#{position}") } else { String::new() };
        let name = match (result.source_name(b), results[0].source_name(b)) {
            (Some(name), _) if results.iter().skip(1).all(|other| other.source_name(b).is_some()) => named(name, ""),
            (_, Some(group)) => named(group, &number),
            _ if results.len() > 1 => format!(" {number}"),
            _ => String::new(),
        };
        let label = tahr_ir::intern(&format!("{}{}{name} = ", place(op, b), op.name(b)));
        Print::build(b, result).set_label(b, Some(label.as_bytes())).set_sizes(b, ty.is_memref());
    }
}

fn named(name: &str, number: &str) -> String {
    format!(" %{}{number}", name.trim_start_matches('%'))
}
