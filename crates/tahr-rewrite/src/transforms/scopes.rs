//! What the passes over symbols ask: which table an op is in, at no cost in the depth of nesting, and what names mean there.

use tahr_ir::interfaces::Inlinable;
use tahr_ir::{Attr, Ir, Op, Step, SymbolTables, Traits, Walk};

/// Each op inside `root`, before its children, with the nearest op around it that has `traits`, or else `root`.
pub(super) fn walk_with_nearest(ir: &Ir, root: Op, traits: Traits) -> impl Iterator<Item = (Op, Op)> {
    let (mut walk, mut around) = (Walk::new(root), vec![root]);
    std::iter::from_fn(move || {
        loop {
            match walk.next(ir)? {
                Step::Enter(op) | Step::Leave(op) if op == root => {}
                Step::Enter(op) => {
                    let nearest = *around.last()?;
                    around.extend(op.has(ir, traits).then_some(op));
                    return Some((op, nearest));
                }
                Step::Leave(op) => _ = around.pop_if(|nearest| *nearest == op),
            }
        }
    })
}

/// The ops that the names of `@outer::@inner` stand for in the table `scope`, as far as they exist.
pub(super) fn resolve_path(ir: &Ir, tables: &mut SymbolTables, scope: Op, reference: Attr) -> Vec<Op> {
    let mut scope = scope;
    let step = |name: &&str| {
        scope = scope.has(ir, Traits::SymbolTable).then(|| tables.table(ir, scope).get(name))??;
        Some(scope)
    };
    reference.as_symbol().unwrap_or_default().iter().map_while(step).collect()
}

/// The op that a reference stands for in the table `scope`.
pub(super) fn resolve(ir: &Ir, tables: &mut SymbolTables, scope: Op, reference: Attr) -> Option<Op> {
    resolve_path(ir, tables, scope, reference).get(reference.as_symbol()?.len() - 1).copied()
}

/// Whether `op` is an [`Inlinable`] function that has a body.
pub(super) fn is_definition(ir: &Ir, op: Op) -> bool {
    op.interface::<Inlinable>(ir).is_some() && !op.regions(ir)[0].is_empty(ir)
}

/// Whether only the ops in a symbol's own table may refer to it.
pub(super) fn is_private(ir: &Ir, symbol: Op) -> bool {
    symbol.attr(ir, "sym_visibility").and_then(Attr::as_str) == Some("private")
}
