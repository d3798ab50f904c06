//! The ops that compute one index from a map.

use tahr_ir::interfaces::{Memo, Speculation, VerifyWithMemo};
use tahr_ir::{AffineMap, Attr, Ir, Op, OpState, Parser, Printer, Result, Type, ensure, ops};

use super::applied::{check_inputs, is_total, parse_any_inputs, parse_attr, parse_inputs, print_applied};
use super::simplify::maps;
use super::{DIALECT, Role, Roles};

ops! {
    family OfMap {
        operands: { mapOperands* = Type::index() },
        results: { result = Type::index() },
        properties: { map: &'static AffineMap },
        traits: [NoMemoryEffect],
        print: print,
        fold: maps::fold_value,
        canonicalize: [maps::simplify_map],
        interfaces: [Speculation(|op, ir| is_total(map_of(op, ir)))],
    }

    family Extremum {
        parse: parse_extremum,
        verify: verify_extremum,
        canonicalize: [maps::tidy_extremum, maps::extremum_to_apply],
    }

    /// The only result of a map.
    ///
    /// ```mlir
    /// %at = affine.apply affine_map<(d0)[s0] -> (d0 * 4 + s0)>(%i)[%n]
    /// ```
    op Apply = "affine.apply": OfMap {
        parse: parse_apply,
        verify: verify_apply,
        canonicalize: [maps::expand_non_affine],
        interfaces: [VerifyWithMemo(|op, ir, memo| verify_symbols(Apply(op), ir, memo))],
    }

    /// The least result of a map.
    ///
    /// ```mlir
    /// %end = affine.min affine_map<(d0)[s0] -> (d0 + 32, s0)>(%i)[%n]
    /// ```
    op Min = "affine.min": OfMap + Extremum;

    /// The greatest result of a map.
    ///
    /// ```mlir
    /// %start = affine.max affine_map<(d0) -> (0, d0 - 3)>(%i)
    /// ```
    op Max = "affine.max": OfMap + Extremum;
}

/// The map of any op of this file.
pub(super) fn map_of(op: Op, ir: &Ir) -> &'static AffineMap {
    Apply(op).map(ir)
}

fn parse_map(p: &mut Parser, state: &mut OpState) -> Result<&'static AffineMap> {
    let (attr, map) = parse_attr(p, "an affine map", Attr::as_affine_map)?;
    state.set_attr("map", attr);
    state.result_types.push(Type::index());
    Ok(map)
}

fn parse_apply(p: &mut Parser, state: &mut OpState) -> Result {
    let map = parse_map(p, state)?;
    parse_inputs(p, state, map)?;
    p.attr_dict(state)
}

fn parse_extremum(p: &mut Parser, state: &mut OpState) -> Result {
    parse_map(p, state)?;
    parse_any_inputs(p, state)?;
    p.attr_dict(state)
}

fn print(op: Op, p: &mut Printer) {
    p.text(" ");
    print_applied(p, op, "map", map_of(op, p.ir()), op.operands(p.ir()));
    p.attr_dict(op, &["map"]);
}

fn verify_apply(op: Apply, ir: &Ir) -> Result {
    check_inputs(*op, ir, "map", op.map(ir), op.operands(ir))?;
    let count = op.map(ir).results().len();
    ensure!(count == 1, op, ir, "needs a map with one result, not {count}");
    Ok(())
}

/// The op is also used far from affine loops, so only what is known to be a dimension is refused as a symbol.
fn verify_symbols(op: Apply, ir: &Ir, memo: &mut Memo) -> Result {
    for &symbol in &op.operands(ir)[op.map(ir).dims()..] {
        let role = memo.get::<Roles>().of(symbol, *op, ir);
        ensure!(role != Role::Dimension, op, ir, "uses as a symbol a value that depends on an affine loop's counter");
    }
    Ok(())
}

fn verify_extremum(op: Op, ir: &Ir) -> Result {
    check_inputs(op, ir, "map", map_of(op, ir), op.operands(ir))?;
    ensure!(!map_of(op, ir).results().is_empty(), op, ir, "needs a map with at least one result");
    Ok(())
}
