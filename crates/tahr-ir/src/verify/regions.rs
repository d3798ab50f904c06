//! What an op's traits demand of its regions.

use rustc_hash::FxHashMap;

use crate::{Diagnostic, Ir, Op, Result, Traits, ensure};

/// The checks that come before those of the ops inside.
pub(super) fn check_shape(op: Op, ir: &Ir) -> Result {
    for (position, region) in op.regions(ir).iter().enumerate() {
        let Some(entry) = region.entry(ir) else {
            ensure!(!op.has(ir, Traits::NonEmptyRegions), op, ir, "needs a block in region #{position}");
            continue;
        };
        let is_single = entry.next(ir).is_none();
        let wants_single =
            op.has(ir, Traits::SingleBlock) || op.has(ir, Traits::GraphRegions) || op.def(ir).terminator.is_some();
        ensure!(is_single || !wants_single, op, ir, "takes at most one block in region #{position}");
        let refuses_arguments = op.has(ir, Traits::NoRegionArguments);
        ensure!(
            !refuses_arguments || entry.arguments(ir).is_empty(),
            op,
            ir,
            "takes no arguments in region #{position}"
        );
        ensure!(entry.branches(ir).is_empty(), op, ir, "has a branch to the first block of region #{position}");
        let is_filled =
            may_lack_terminator(op, ir, is_single) || region.blocks(ir).all(|block| block.first(ir).is_some());
        ensure!(is_filled, op, ir, "has an empty block in region #{position}; a block needs at least a terminator");
    }
    Ok(())
}

fn may_lack_terminator(op: Op, ir: &Ir, is_single_block: bool) -> bool {
    is_single_block && (op.has(ir, Traits::NoTerminator) || !op.def(ir).is_registered())
}

/// Whether each block ends as it must. This is reported after the ops inside.
pub(super) fn check_ends(op: Op, ir: &Ir) -> Result {
    for region in op.regions(ir).iter().filter(|region| !may_lack_terminator(op, ir, region.single_block(ir).is_some()))
    {
        for last in region.blocks(ir).filter_map(|block| block.last(ir)) {
            let ends = last.has(ir, Traits::Terminator) || !last.def(ir).is_registered();
            ensure!(ends, last, ir, "is the last op of a block, which must end with a terminator");
            if let Some(wanted) = op.def(ir).terminator.map(|def| def()).filter(|&wanted| wanted != last.def(ir)) {
                let error = op.error(ir, format_args!("needs its blocks to end with '{}'", wanted.name));
                return Err(error.with_note(last.location(ir), format_args!("this one ends with '{}'", last.name(ir))));
            }
        }
    }
    Ok(())
}

pub(super) fn check_unique_symbols(table: Op, ir: &Ir) -> Result {
    let mut seen = FxHashMap::default();
    for op in table.regions(ir).iter().flat_map(|region| region.ops(ir)) {
        if let Some((name, earlier)) = op.symbol_name(ir).and_then(|name| Some((name, seen.insert(name, op)?))) {
            let error = Diagnostic::error(op.location(ir), format_args!("the symbol '{name}' is defined twice"));
            return Err(error.with_note(earlier.location(ir), "it is first defined here"));
        }
    }
    Ok(())
}
