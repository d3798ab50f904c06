//! Exceptions.

use tahr_ir::{Attr, Ir, OpState, Parser, Printer, Result, Type, ensure};

use super::types::constraints::{PTR, VALUE};
use super::{AddressOf, Bitcast, DIALECT, Func, Zero, as_array};

tahr_ir::ops! {
    /// Receives an exception. A clause that is an array is a filter, and any other names a type to catch.
    ///
    /// ```mlir
    /// %exception = llvm.landingpad cleanup (catch %class : !llvm.ptr) : !llvm.struct<(ptr, i32)>
    /// ```
    op Landingpad = "llvm.landingpad" {
        operands: { clauses*: VALUE },
        results: { res: VALUE },
        properties: { cleanup?: () },
        parse: parse,
        print: print,
        verify: verify,
    }
    /// Sends an exception on.
    op Resume = "llvm.resume" {
        operands: { value: VALUE },
        traits: [Terminator],
        format: "$value attr-dict `:` type($value)",
    }
    /// The number by which a landing pad knows a type.
    op EhTypeidFor = "llvm.intr.eh.typeid.for" {
        operands: { type_info: PTR },
        results: { res: VALUE },
        format: "$type_info attr-dict `:` functional-type(operands, results)",
    }
}

fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    if p.eat("cleanup") {
        state.set_attr("cleanup", Attr::unit());
    }
    while p.eat("(") {
        if !p.eat("filter") {
            p.expect("catch")?;
        }
        let (clause, ty) = (p.operand()?, p.colon_type()?);
        p.add_operands(state, &[clause], &[ty])?;
        p.expect(")")?;
    }
    p.attr_dict(state)?;
    state.result_types.push(p.colon_type()?);
    Ok(())
}

fn print(op: Landingpad, p: &mut Printer) {
    let ir = p.ir();
    p.text(if op.cleanup(ir) { " cleanup" } else { "" });
    for &clause in op.clauses(ir) {
        p.text(if as_array(clause.ty(ir)).is_some() { " (filter " } else { " (catch " });
        p.value(clause);
        p.list(" : ", ")", [clause.ty(ir)], Printer::ty);
    }
    p.attr_dict(op, &["cleanup"]);
    p.text(" : ");
    p.ty(op.res(ir).ty(ir));
}

fn verify(op: Landingpad, ir: &Ir) -> Result {
    let function = op.ancestors(ir).find_map(|around| around.cast::<Func>(ir));
    ensure!(function.is_none_or(|f| f.personality(ir).is_some()), op, ir, "needs a function with a 'personality'");
    ensure!(op.cleanup(ir) || !op.clauses(ir).is_empty(), op, ir, "needs a clause, or 'cleanup'");
    for (position, &clause) in op.clauses(ir).iter().enumerate() {
        let source = clause.defined_by::<Bitcast>(ir).map_or(clause, |cast| cast.operand(ir, 0));
        let is_known = source.defined_by::<AddressOf>(ir).is_some() || clause.defined_by::<Zero>(ir).is_some();
        let is_filter = as_array(clause.ty(ir)).is_some();
        ensure!(is_known || is_filter, op, ir, "needs null or the address of a global in clause {position}");
    }
    Ok(())
}

/// Checks that `op` agrees with the rest of `function` on the type of exceptions.
pub(super) fn verify_exception_type(function: Func, op: tahr_ir::Op, ir: &Ir, known: &mut Option<Type>) -> Result {
    let landed = op.cast::<Landingpad>(ir).map(|pad| pad.res(ir));
    let Some(exception) = landed.or_else(|| op.cast::<Resume>(ir).map(|resume| resume.value(ir))) else {
        return Ok(());
    };
    let (found, wanted) = (exception.ty(ir), *known.get_or_insert(exception.ty(ir)));
    if found == wanted {
        return Ok(());
    }
    let error = function.error(ir, format_args!("has exceptions of two types, {wanted} and {found}"));
    Err(error.with_note(op.location(ir), "this is the first of the second type"))
}
