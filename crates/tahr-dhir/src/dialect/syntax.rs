//! `dhir.task on 1 after(%t) reads(%A[0 to %n, 0 to 8] : memref<?x8xf32>) -> f32 { ... }` and its like.

use tahr_ir::{
    AffineExpr, Attr, Constraint, IntegerSet, Op, OpState, OpView, Operand, Parser, Printer, RegionStyle, Result, Type,
    Value, function,
};

use super::part::{entry, implicit_symbols};
use super::{Converge, Mode, Part, Replicate, Task, TaskRef, Yield, body, parts_of};

pub(super) fn parse_schedule(p: &mut Parser, state: &mut OpState) -> Result {
    function::parse(p, state)?;
    if let Some(&region) = state.regions.first().filter(|region| region.single_block(p.ir()).is_some()) {
        p.ensure_terminator(region, Yield::DEF, state.location);
    }
    Ok(())
}

pub(super) fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    let is_task = state.def == Task::DEF;
    if is_task {
        p.expect("on")?;
        if !p.eat("all") {
            state.set_attr("node", Attr::integer(Type::i64(), p.integer::<i64>()?));
        }
        let after = if p.eat("after") { p.list("(", ")", Parser::operand)? } else { Vec::new() };
        p.add_operands_of_type(state, &after, Type::custom(TaskRef))?;
        state.result_types.push(Type::custom(TaskRef));
    }
    let (awaited, mut parts) = (state.operands.len(), Vec::new());
    if state.def != Converge::DEF {
        while let Some(mode) = Mode::ALL.into_iter().find(|mode| p.eat(mode.word())) {
            parts.extend(p.list("(", ")", |p| parse_part(p, state, mode))?);
        }
        state.set_attr("parts", Attr::array(parts));
    }
    if is_task {
        state.set_segments([awaited, state.operands.len() - awaited]);
    }
    p.attr_dict_with_keyword(state)?;
    state.result_types.extend(p.optional_arrow_types()?);
    let region = p.region(&[])?;
    p.ensure_terminator(region, Yield::DEF, state.location);
    state.regions.push(region);
    Ok(())
}

fn parse_part(p: &mut Parser, state: &mut OpState, mode: Mode) -> Result<Attr> {
    let (memref, implicit) = (p.operand()?, if state.def == Replicate::DEF { 2 } else { 0 });
    let (mut symbols, mut set) = (Vec::new(), None);
    if p.eat("in") {
        let missing = p.expected("an integer set");
        set = Some(p.attr()?.as_integer_set().ok_or(missing)?.clone());
        symbols = if p.at("[") { p.list("[", "]", Parser::operand)? } else { Vec::new() };
    } else if p.at("[") {
        let ranges = p.list("[", "]", |p| {
            let start = parse_bound(p, &mut symbols, implicit)?;
            p.expect("to")?;
            Ok((start, parse_bound(p, &mut symbols, implicit)?))
        })?;
        let sums = (0..).map(AffineExpr::dim).zip(&ranges).flat_map(|(at, &(start, end))| [at - start, end - at - 1]);
        set = Some(IntegerSet::new(
            ranges.len(),
            implicit + symbols.len(),
            sums.map(|sum| (sum, Constraint::NonNegative)),
        ));
    }
    let ty = p.colon_type()?;
    p.add_operands_of_type(state, &[memref], ty)?;
    p.add_operands_of_type(state, &symbols, Type::index())?;
    let whole =
        || IntegerSet::new(ty.rank().unwrap_or(0), implicit, [(AffineExpr::constant(0), Constraint::NonNegative)]);
    Ok(entry(mode, set.unwrap_or_else(whole)))
}

fn parse_bound(p: &mut Parser, symbols: &mut Vec<Operand>, implicit: usize) -> Result<AffineExpr> {
    if !p.at_operand() {
        return p.integer().map(AffineExpr::constant);
    }
    symbols.push(p.operand()?);
    Ok(AffineExpr::symbol((implicit + symbols.len() - 1) as u32))
}

pub(super) fn print(op: Op, p: &mut Printer) {
    let ir = p.ir();
    if let Some(task) = op.cast::<Task>(ir) {
        write!(p, " on {}", task.target(ir).map_or("all".into(), |node| node.to_string()));
        if !task.after(ir).is_empty() {
            p.list(" after(", ")", task.after(ir).iter().copied(), Printer::value);
        }
    }
    let parts = if op.is::<Converge>(ir) { Vec::new() } else { parts_of(op, ir) };
    for group in parts.chunk_by(|first, second| first.mode == second.mode) {
        write!(p, " {}", group[0].mode.word());
        p.list("(", ")", group, |p, part| print_part(p, part, implicit_symbols(op, ir)));
    }
    p.attr_dict_with_keyword(op, &["node", "parts", "operandSegmentSizes"]);
    p.optional_arrow_types(&ir.types(&op.results(ir)[usize::from(op.is::<Task>(ir))..]));
    p.text(" ");
    let terminator = body(op, ir).last(ir).is_some_and(|end| !end.operands(ir).is_empty());
    p.region(op.regions(ir)[0], RegionStyle { arguments: false, terminator });
}

#[derive(Clone, Copy)]
enum Bound {
    Number(i64),
    Symbol(Value),
}

/// The start and the end of each subscript, if those are all that the part says.
fn ranges(part: &Part, rank: usize, implicit: usize) -> Option<Vec<[Bound; 2]>> {
    let mut ranges = vec![[None; 2]; rank];
    for row in &part.rows {
        let (&constant, factors) = row.split_last()?;
        let terms: Vec<_> = factors.iter().copied().enumerate().filter(|term| term.1 != 0).collect();
        let symbol = |column: usize| Some(Bound::Symbol(part.symbols[column.checked_sub(rank + implicit)?]));
        let (dimension, side, bound) = match (&terms[..], constant) {
            (&[(dimension, 1)], _) => (dimension, 0, Bound::Number(constant.checked_neg()?)),
            (&[(dimension, -1)], _) => (dimension, 1, Bound::Number(constant.checked_add(1)?)),
            (&[(dimension, 1), (column, -1)], 0) => (dimension, 0, symbol(column)?),
            (&[(dimension, -1), (column, 1)], -1) => (dimension, 1, symbol(column)?),
            _ => return None,
        };
        ranges.get_mut(dimension)?[side].replace(bound).is_none().then_some(())?;
    }
    ranges.into_iter().map(|[start, end]| Some([start?, end?])).collect()
}

fn print_part(p: &mut Printer, part: &Part, implicit: usize) {
    let rank = part.rank(p.ir());
    let bound = |p: &mut Printer, bound| match bound {
        Bound::Number(number) => p.integer(number),
        Bound::Symbol(value) => p.value(value),
    };
    p.value(part.memref);
    match ranges(part, rank, implicit) {
        _ if part.rows.is_empty() => {}
        Some(ranges) => p.list("[", "]", ranges, |p, [start, end]| {
            bound(p, start);
            p.text(" to ");
            bound(p, end);
        }),
        None => {
            p.text(" in ");
            p.attr(Attr::new(tahr_ir::AttrKind::IntegerSet(part.set(rank, implicit))));
            if !part.symbols.is_empty() {
                p.list("[", "]", part.symbols.iter().copied(), Printer::value);
            }
        }
    }
    p.text(" : ");
    p.ty(part.memref.ty(p.ir()));
}
