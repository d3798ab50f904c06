//! A map together with the values that it is applied to.

use tahr_ir::AffineBinary::{CeilDiv, FloorDiv, Mod};
use tahr_ir::{
    AffineExpr, AffineKind, AffineMap, Attr, Diagnostic, Ir, Op, OpState, Parser, Printer, Result, Type, Value, ensure,
};

use crate::structured::parse_error;

/// A map with a value for each of its inputs.
#[derive(Clone, PartialEq, Eq)]
pub struct AppliedMap {
    /// The map.
    pub map: AffineMap,
    /// Its dimensions, then its symbols.
    pub operands: Vec<Value>,
}

impl AppliedMap {
    /// A copy of `map` and `operands`.
    pub fn new(map: &AffineMap, operands: &[Value]) -> Self {
        Self { map: map.clone(), operands: operands.to_vec() }
    }
}

/// `() -> (number)`.
impl From<i64> for AppliedMap {
    fn from(number: i64) -> Self {
        Self { map: AffineMap::constant(number), operands: Vec::new() }
    }
}

/// `()[s0] -> (s0)` of a value that is a valid symbol.
impl From<Value> for AppliedMap {
    fn from(symbol: Value) -> Self {
        Self { map: AffineMap::new(0, 1, [AffineExpr::symbol(0)]), operands: vec![symbol] }
    }
}

/// The right side of each quotient and remainder.
pub(super) fn divisors(map: &AffineMap) -> impl Iterator<Item = AffineExpr> {
    map.results().iter().flat_map(|result| result.nodes()).filter_map(|node| match *node.kind() {
        AffineKind::Binary(Mod | FloorDiv | CeilDiv, _, divisor) => Some(divisor),
        _ => None,
    })
}

/// Whether no result can divide by zero.
pub(super) fn is_total(map: &AffineMap) -> bool {
    divisors(map).all(|divisor| divisor.as_constant() > Some(0))
}

/// Whether a result divides by a number that is not positive. Such a map cannot be lowered, even where it never runs.
pub(super) fn has_bad_divisor(map: &AffineMap) -> bool {
    divisors(map).any(|divisor| divisor.as_constant().is_some_and(|number| number <= 0))
}

/// Checks that there is an operand for each input of the map that `what` names.
pub(super) fn check_inputs(op: Op, ir: &Ir, what: &str, map: &AffineMap, operands: &[Value]) -> Result {
    let (wanted, found) = (map.inputs(), operands.len());
    ensure!(wanted == found, op, ir, "needs {wanted} operands for its {what}, but has {found}");
    Ok(())
}

/// Takes an attribute that `pick` accepts; `what` names such.
pub(super) fn parse_attr<T>(p: &mut Parser, what: &str, pick: fn(Attr) -> Option<T>) -> Result<(Attr, T)> {
    let (location, attr) = (p.location(), p.attr()?);
    let wrong = || Diagnostic::error(location, format_args!("expected {what}, found {attr}"));
    Ok((attr, pick(attr).ok_or_else(wrong)?))
}

/// Takes `(dimensions)[symbols]`, adds them to the operands, and gives how many there are of each.
pub(super) fn parse_any_inputs(p: &mut Parser, state: &mut OpState) -> Result<(usize, usize)> {
    let dims = p.list("(", ")", Parser::operand)?;
    let symbols = if p.at("[") { p.list("[", "]", Parser::operand)? } else { Vec::new() };
    p.add_operands_of_type(state, &dims, Type::index())?;
    p.add_operands_of_type(state, &symbols, Type::index())?;
    Ok((dims.len(), symbols.len()))
}

/// Takes `(dimensions)[symbols]`, which must be as many as `map` has.
pub(super) fn parse_inputs(p: &mut Parser, state: &mut OpState, map: &AffineMap) -> Result {
    let (found, wanted) = (parse_any_inputs(p, state)?, (map.dims(), map.symbols()));
    if found == wanted {
        return Ok(());
    }
    let message =
        format_args!("needs {} dimensions and {} symbols, but has {} and {}", wanted.0, wanted.1, found.0, found.1);
    Err(parse_error(state, message))
}

/// Writes the property called `name`, which is `map` or a set over it, and `(dimensions)[symbols]`.
pub(super) fn print_applied(p: &mut Printer, op: Op, name: &str, map: &AffineMap, operands: &[Value]) {
    let (dims, symbols) = operands.split_at(map.dims());
    op.attr(p.ir(), name).into_iter().for_each(|attr| p.attr(attr));
    p.list("(", ")", [dims], Printer::values);
    if !symbols.is_empty() {
        p.list("[", "]", [symbols], Printer::values);
    }
}
