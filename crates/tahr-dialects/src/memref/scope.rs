//! A region that frees its stack memory when it ends.

use tahr_ir::constraints::ANY;
use tahr_ir::interfaces::RegionFlow;
use tahr_ir::{
    Builder, EffectKind, InsertPoint, Ir, Op, OpState, OpView, Parser, Printer, RegionStyle, Result, Step, Traits,
    Walk, ensure, ops,
};

use super::{Alloc, DIALECT, Realloc};

ops! {
    /// Runs its region once, and then frees what `memref.alloca` took inside it. Unlike MLIR's, the region may have
    /// several blocks, so that the loops in it can be lowered first.
    ///
    /// ```mlir
    /// memref.alloca_scope {
    ///   %scratch = memref.alloca() : memref<64xf32>
    /// }
    /// ```
    op AllocaScope = "memref.alloca_scope" {
        results: { outputs*: ANY },
        regions: { body },
        traits: [AllocationScope, RecursiveEffects, NonEmptyRegions, NoRegionArguments],
        parse: parse_scope,
        print: print_scope,
        verify_regions: verify_scope,
        canonicalize: [inline_needless_scope],
        interfaces: [RegionFlow::ANY_REGION],
    }

    /// Ends a `memref.alloca_scope` and gives its results.
    op AllocaScopeReturn = "memref.alloca_scope.return" {
        operands: { values*: ANY },
        traits: [Pure, ReturnLike],
        parents: ["memref.alloca_scope"],
        format: "attr-dict ($values^ `:` type($values))?",
    }
}

fn parse_scope(p: &mut Parser, state: &mut OpState) -> Result {
    state.result_types = p.optional_arrow_types()?.into();
    let body = p.region(&[])?;
    p.ensure_terminator(body, AllocaScopeReturn::DEF, state.location);
    state.regions.push(body);
    p.attr_dict(state)
}

fn print_scope(op: AllocaScope, p: &mut Printer) {
    let ir = p.ir();
    let results = op.outputs(ir);
    // MLIR writes two spaces after the name.
    p.text(" ");
    if !results.is_empty() {
        p.text(" -> (");
        p.types_of(results);
        p.text(")");
    }
    p.text(" ");
    p.region(
        op.body(ir),
        RegionStyle { arguments: false, terminator: !results.is_empty() || op.body(ir).single_block(ir).is_none() },
    );
    p.attr_dict(op, &[]);
}

fn verify_scope(op: AllocaScope, ir: &Ir) -> Result {
    let is_single = op.body(ir).single_block(ir).is_some();
    for end in op.body(ir).blocks(ir).filter_map(|block| block.last(ir)) {
        if end.is::<AllocaScopeReturn>(ir) {
            let fits = ir.types(end.operands(ir)) == ir.types(op.outputs(ir));
            ensure!(fits, op, ir, "needs its region to return values of its own result types");
        } else {
            let stays_inside = !is_single && !end.has(ir, Traits::ReturnLike);
            ensure!(stays_inside, op, ir, "needs its region to end with 'memref.alloca_scope.return'");
        }
    }
    Ok(())
}

/// Loops count as allocation scopes, but free nothing once they are branches, so the search goes into them.
fn may_use_stack(scope: AllocaScope, ir: &Ir) -> bool {
    let mut walk = Walk::new(*scope);
    while let Some(step) = walk.next(ir) {
        let Step::Enter(op) = step else { continue };
        let may_allocate =
            op.own_effects(ir).is_none_or(|own| own.iter().any(|effect| effect.kind == EffectKind::Allocate));
        if op != *scope && op.is::<AllocaScope>(ir) {
            walk.skip_children();
        } else if may_allocate && !op.is::<Alloc>(ir) && !op.is::<Realloc>(ir) {
            return true;
        }
    }
    false
}

/// Whether the function or scope around `op` ends right after it.
fn ends_with_parent(op: Op, ir: &Ir) -> bool {
    op.next(ir).is_some_and(|next| next.has(ir, Traits::ReturnLike))
        && op.parent(ir).is_some_and(|parent| parent.has(ir, Traits::FunctionLike) || parent.is::<AllocaScope>(ir))
}

fn inline_needless_scope(op: AllocaScope, b: &mut Builder) -> Option<()> {
    let block = op.body(b).single_block(b)?;
    if !ends_with_parent(*op, b) && may_use_stack(op, b) {
        return None;
    }
    let end = block.last(b)?;
    let values = end.operands(b).to_vec();
    b.erase(end);
    b.inline_block(block, InsertPoint::Before(*op), &[]);
    b.replace(op, &values);
    Some(())
}
