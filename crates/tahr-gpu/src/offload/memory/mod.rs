//! The host's side: where the buffers of launches live, and when they are copied.
//!
//! Functions are taken callees first. One that touches its memref arguments only on the device gets a second version,
//! which takes their twins. A call of that counts as work on the device, so data stays there across it.

mod events;
mod mirror;
mod usage;

use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::llvm;
use tahr_ir::{Attr, Builder, Ir, Mapping, Op, SymbolTable, Value};

use self::usage::{Summary, Usage};

/// What is known of the module's symbols.
struct Symbols {
    table: SymbolTable,
    summaries: FxHashMap<&'static str, Summary>,
    /// Whether the device may be used only inside marked ops.
    only_marked: bool,
}

fn references(ir: &Ir, op: Op) -> impl Iterator<Item = &'static str> {
    op.walk(ir).flat_map(|op| op.symbol_references(ir)).filter_map(|reference| Some(reference.as_symbol()?[0]))
}

fn callees_first(ir: &Ir, module: Op) -> Vec<Op> {
    let mut graph = DiGraph::<Op, ()>::new();
    let functions = super::functions(ir, module);
    let nodes: FxHashMap<_, _> = functions.iter().map(|&op| (op.symbol_name(ir), graph.add_node(op))).collect();
    for op in functions {
        let callees = references(ir, op).filter_map(|name| nodes.get(&Some(name)));
        callees.for_each(|&callee| _ = graph.add_edge(nodes[&op.symbol_name(ir)], callee, ()));
    }
    petgraph::algo::kosaraju_scc(&graph).into_iter().flatten().map(|node| graph[node]).collect()
}

/// Makes the launches of `module` use the device's memory.
pub(super) fn place(ir: &mut Ir, module: Op, only_marked: bool) {
    let mut symbols = Symbols { table: SymbolTable::new(ir, module), summaries: FxHashMap::default(), only_marked };
    let (mut optional, mut doubtful) = (FxHashSet::default(), FxHashSet::default());
    for function in callees_first(ir, module) {
        let (name, usage) = (function.symbol_name(ir).unwrap_or_default(), Usage::of(ir, function, &symbols));
        let mut summary = usage.summary(ir);
        let global = |root: Value| symbols.table.get(root.op(ir)?.attr(ir, "name")?.as_symbol()?[0]);
        doubtful.extend(usage.doubtful_constants().filter_map(global));
        if usage.can_take_twins(ir) {
            let twin_name = symbols.table.unused_name(&format!("{name}_on_device"));
            let version = Builder::before(ir, function).copy(function, &mut Mapping::default());
            ir.set_attr(version, "sym_name", Some(Attr::string(twin_name)));
            ir.set_attr(version, "sym_visibility", Some(Attr::string("private")));
            ir.set_attr(version, "llvm.linkage", Some(Attr::custom(llvm::Linkage::Internal)));
            ir.set_attr(version, "llvm.emit_c_interface", None);
            symbols.table.insert(twin_name, version);
            let usage = Usage::of(ir, version, &symbols);
            mirror::emit(ir, &usage, true);
            summary.on_device = Some(twin_name);
            optional.insert(version);
            let is_hidden = !function.is_public(ir) && function.attr(ir, "llvm.emit_c_interface").is_none();
            optional.extend(is_hidden.then_some(function));
        }
        mirror::emit(ir, &usage, false);
        symbols.summaries.insert(name, summary);
    }
    // A twin is copied back even if its kernel has stored nothing, and read-only pages would not take that.
    doubtful.into_iter().for_each(|global| ir.set_attr(global, "constant", None));
    let all: Vec<_> = module.regions(ir)[0].ops(ir).collect();
    let mut needed: Vec<_> = all.iter().copied().filter(|op| !optional.contains(op)).collect();
    while let Some(op) = needed.pop() {
        needed.extend(references(ir, op).filter_map(|name| symbols.table.get(name)).filter(|op| optional.remove(op)));
    }
    all.into_iter().filter(|op| optional.contains(op)).for_each(|op| ir.erase(op));
}
