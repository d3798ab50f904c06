//! Erasing the symbols that nothing live refers to.

use rustc_hash::FxHashSet;
use tahr_ir::{Ir, Op, SymbolTables, Traits};

use super::scopes::{is_private, resolve_path};
use crate::{Job, PassDef};

/// Erases the private symbols that cannot be reached from public ones.
pub static SYMBOL_DCE: PassDef =
    PassDef::new("symbol-dce", "Erases private symbols that nothing live refers to", |job| {
        erase_dead_symbols(job, |_, _| true);
        Ok(())
    })
    .on_module();

/// Erases the dead symbols inside the job's op that `may_erase` accepts. Those that it rejects count as live.
pub(super) fn erase_dead_symbols(job: &mut Job, may_erase: impl Fn(&Ir, Op) -> bool) {
    let (ir, root) = (&mut *job.ir, job.root);
    let (mut tables, mut candidates, mut referenced) = (SymbolTables::default(), Vec::new(), FxHashSet::default());
    // Each live op whose references are still to be followed, with its table, and whether that is hidden from outside.
    let mut pending = vec![(root, root, !job.is_nested || root.symbol_name(ir).is_none())];
    let mut hidden_tables = FxHashSet::default();
    let is_candidate = |op: Op, is_hidden: bool| {
        op.has(ir, Traits::Symbol)
            && op.symbol_name(ir).is_some()
            && op.is_unused(ir)
            && (is_private(ir, op) || (is_hidden && !op.is_public(ir)))
            && may_erase(ir, op)
    };
    let mut visited = FxHashSet::default();
    while let Some((op, scope, is_hidden)) = pending.pop() {
        if op.has(ir, Traits::Symbol) && !visited.insert(op) {
            continue;
        }
        for reference in op.symbol_references(ir) {
            for symbol in resolve_path(ir, &mut tables, scope, reference) {
                if referenced.insert(symbol) && symbol.has(ir, Traits::Symbol) {
                    let table = symbol.parent(ir).unwrap_or(root);
                    pending.push((symbol, table, hidden_tables.contains(&table)));
                }
            }
        }
        let is_table = op.has(ir, Traits::SymbolTable);
        let is_hidden = is_hidden || (is_table && is_private(ir, op));
        hidden_tables.extend((is_table && is_hidden).then_some(op));
        for child in op.regions(ir).iter().flat_map(|region| region.ops(ir)) {
            if is_table && is_candidate(child, is_hidden) {
                candidates.push(child);
            } else {
                pending.push((child, if is_table { op } else { scope }, is_hidden));
            }
        }
    }
    candidates.into_iter().filter(|symbol| !referenced.contains(symbol)).for_each(|symbol| ir.erase(symbol));
}
