//! The builtin dialect: the module, and the cast that glues half-converted programs together.

use crate::constraints::ANY;
use crate::{Attr, DialectDef, Folded, Ir, Result, SymbolName, ensure, ops};

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("builtin")
    .summary("Modules, and the cast that stands between the steps of a conversion.")
    .ops(&[OPS]);

ops! {
    /// Holds functions, globals and other symbols.
    op ModuleOp = "builtin.module" {
        properties: { sym_name?: SymbolName, sym_visibility?: &'static str },
        regions: { body },
        traits: [
            IsolatedFromAbove, Symbol, SymbolTable, SingleBlock, NonEmptyRegions, NoTerminator, NoRegionArguments,
            GraphRegions, AffineScope,
        ],
        default_dialect: "builtin",
        format: "($sym_name^)? attr-dict-with-keyword $body",
        verify: verify_module,
    }

    /// Lets values stand for values of other types while a program is converted bit by bit. It cannot be run.
    op UnrealizedCast = "builtin.unrealized_conversion_cast" {
        operands: { inputs*: ANY },
        results: { outputs*: ANY },
        traits: [Pure],
        format: "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
        verify: verify_cast,
        fold: fold_cast,
    }
}

fn verify_module(op: ModuleOp, ir: &Ir) -> Result {
    for (name, _) in op.attributes(ir) {
        ensure!(name.contains('.'), op, ir, "takes only attributes whose name starts with a dialect, not '{name}'");
    }
    Ok(())
}

fn verify_cast(op: UnrealizedCast, ir: &Ir) -> Result {
    ensure!(!op.outputs(ir).is_empty(), op, ir, "needs at least one result");
    Ok(())
}

/// A cast to the same types, or back to where the cast before it started, is no cast.
fn fold_cast(op: UnrealizedCast, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let (mut values, outputs) = (op.inputs(ir), op.outputs(ir));
    let fits = |values: &[crate::Value]| values.iter().map(|v| v.ty(ir)).eq(outputs.iter().map(|v| v.ty(ir)));
    if !fits(values) {
        let earlier = values.first()?.defined_by::<UnrealizedCast>(ir).filter(|cast| cast.outputs(ir) == values)?;
        values = Some(earlier.inputs(ir)).filter(|inputs| fits(inputs))?;
    }
    Some(Folded::Many(values.iter().map(|&value| value.into()).collect()))
}
