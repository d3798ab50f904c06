//! Marking the arguments of functions that overlap nothing else.

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use tahr_dialects::func;
use tahr_ir::{Attr, Ir, Op, Traits, Value, function};
use tahr_rewrite::PassDef;

use super::alias::{DISTINCT, Origin, origins};

/// Runs [`assume_no_alias`].
pub static ASSUME_NO_ALIAS: PassDef =
    PassDef::new("assume-no-alias", "Promises that no memref argument overlaps another, or a global", |job| {
        assume_no_alias(job.ir, job.root);
        Ok(())
    });

/// Runs [`infer_no_alias`].
pub static INFER_NO_ALIAS: PassDef =
    PassDef::new("infer-no-alias", "Marks the memref arguments that overlap nothing else at any call", |job| {
        infer_no_alias(job.ir, job.root);
        Ok(())
    })
    .on_module();

/// Marks every memref argument of the functions in `root` as `tahr.distinct`: it overlaps no other, and no global.
pub fn assume_no_alias(ir: &mut Ir, root: Op) {
    for function in root.walk(ir).filter(|&op| has_body(ir, op)).collect::<Vec<_>>() {
        let chosen: Vec<_> = arguments(ir, function).iter().map(|argument| argument.ty(ir).is_memref()).collect();
        mark(ir, function, &chosen);
    }
}

/// Marks as `tahr.distinct` those arguments of the private functions of `module` that are so at every call.
pub fn infer_no_alias(ir: &mut Ir, module: Op) {
    // Each function with its calls, or `None` if some may be out of sight.
    let mut graph = DiGraph::<(Op, Option<Vec<Op>>), ()>::new();
    let (mut by_name, top_level) =
        (FxHashMap::default(), Vec::from_iter(module.regions(ir).iter().flat_map(|body| body.ops(ir))));
    for &op in top_level.iter().filter(|&&op| has_body(ir, op)) {
        let is_private = op.attr(ir, "sym_visibility").and_then(Attr::as_str) == Some("private");
        let is_hidden = is_private && op.attr(ir, "llvm.emit_c_interface").is_none();
        by_name.insert(op.symbol_name(ir), graph.add_node((op, is_hidden.then(Vec::new))));
    }
    for outer in top_level {
        let caller = by_name.get(&outer.symbol_name(ir)).copied();
        for op in outer.walk(ir) {
            let callee = op.cast::<func::Call>(ir).and_then(|call| call.attr(ir, "callee"));
            for reference in op.symbol_references(ir) {
                let Some(&node) = by_name.get(&reference.as_symbol().map(|path| path[0])) else { continue };
                match (caller.filter(|_| callee == Some(reference)), &mut graph[node].1) {
                    (Some(caller), Some(calls)) => {
                        calls.push(op);
                        graph.add_edge(caller, node, ());
                    }
                    (_, calls) => *calls = None,
                }
            }
        }
    }
    // Callers come first, so that what is known of their arguments passes on.
    let order: Vec<NodeIndex> = petgraph::algo::kosaraju_scc(&graph).into_iter().flatten().rev().collect();
    for (function, calls) in order.into_iter().map(|node| &graph[node]) {
        let at_each_call = calls.iter().flatten().map(|call| are_distinct(ir, call.operands(ir)));
        if let Some(chosen) = at_each_call.reduce(|all, more| all.iter().zip(more).map(|(a, b)| *a && b).collect()) {
            mark(ir, *function, &chosen);
        }
    }
}

fn has_body(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::FunctionLike) && op.is::<func::Func>(ir) && !op.regions(ir)[0].is_empty(ir)
}

fn arguments(ir: &Ir, function: Op) -> &[Value] {
    function.regions(ir)[0].arguments(ir)
}

/// For each of `values`, whether it is a memref that overlaps none of the others, and no global.
fn are_distinct(ir: &Ir, values: &[Value]) -> Vec<bool> {
    let of = |&value: &Value| if value.ty(ir).is_memref() { origins(ir, value) } else { Default::default() };
    let (all, mut counts) = (Vec::from_iter(values.iter().map(of)), FxHashMap::<Origin, usize>::default());
    all.iter().flatten().for_each(|&origin| *counts.entry(origin).or_default() += 1);
    let is_alone = |origin: &Origin| matches!(origin, Origin::Own(_)) && counts[origin] == 1;
    all.iter()
        .map(|own| !own.is_empty() && own.iter().all(is_alone) && !counts.contains_key(&Origin::Unknown))
        .collect()
}

fn mark(ir: &mut Ir, function: Op, chosen: &[bool]) {
    let attributes = |(position, &is_chosen): (usize, &bool)| {
        let known = function::attributes_at(function, ir, "arg_attrs", position).and_then(Attr::as_dictionary);
        let others = known.unwrap_or_default().iter().copied().filter(|entry| !is_chosen || entry.0 != DISTINCT);
        Attr::dictionary(others.chain(is_chosen.then(|| (DISTINCT, Attr::unit()))))
    };
    if chosen.contains(&true) {
        let list = Attr::array(chosen.iter().enumerate().map(attributes));
        ir.set_attr(function, "arg_attrs", Some(list));
    }
}
