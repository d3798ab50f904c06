//! The custom forms of the loops and the condition.

use tahr_ir::{
    AffineExpr, AffineMap, Attr, Dense, Diagnostic, I64List, OpState, OpView, Operand, Parser, Printer, Property,
    Result, Type, Value,
};

use super::applied::{parse_attr, parse_inputs, print_applied};
use super::{For, If, Parallel, Yield};
use crate::arith::AtomicRmwKind;
use crate::structured::{
    add_inits, parse_body, parse_branches, parse_carried, parse_induction_variables, print_assignments, print_body,
    print_branches, print_result_arrow, print_result_list,
};

/// For the lower and the upper bound of a loop: its property, and the word that picks among several results.
const FOR_BOUNDS: [(&str, &str); 2] = [("lowerBoundMap", "max"), ("upperBoundMap", "min")];

fn only_symbol() -> AffineMap {
    AffineMap::new(0, 1, [AffineExpr::symbol(0)])
}

/// Takes a number, a value or a map with its operands, and gives the number of operands.
fn parse_bound(p: &mut Parser, state: &mut OpState, (name, picker): (&'static str, &str)) -> Result<usize> {
    let picks = p.eat(picker);
    if p.at_operand() {
        let symbol = p.operand()?;
        p.add_operands_of_type(state, &[symbol], Type::index())?;
        state.set_attr(name, only_symbol());
        return Ok(1);
    }
    let location = p.location();
    let attr = if p.at_integer() { p.attr_of_type(Type::index())? } else { p.attr()? };
    let Some(map) = attr.as_affine_map() else {
        let wrong = || Diagnostic::error(location, format_args!("expected a number, a value or a map, found {attr}"));
        state.set_attr(name, AffineMap::constant(attr.as_i64().ok_or_else(wrong)?));
        return Ok(0);
    };
    parse_inputs(p, state, map)?;
    if map.results().len() > 1 && !picks {
        return Err(Diagnostic::error(
            location,
            format_args!("a bound with several results needs '{picker}' in front"),
        ));
    }
    state.set_attr(name, attr);
    Ok(map.inputs())
}

pub(super) fn parse_for(p: &mut Parser, state: &mut OpState) -> Result {
    let counter = p.untyped_argument(Type::index())?;
    p.expect("=")?;
    let lower = parse_bound(p, state, FOR_BOUNDS[0])?;
    p.expect("to")?;
    let upper = parse_bound(p, state, FOR_BOUNDS[1])?;
    state.set_attr("step", if p.eat("step") { p.attr_of_type(Type::index())? } else { Attr::index(1) });
    let (mut arguments, inits) = parse_carried(p, state, "iter_args")?;
    add_inits(p, state, &inits)?;
    state.set_segments([lower, upper, inits.len()]);
    arguments.insert(0, counter);
    parse_body(p, state, &arguments, Yield::DEF)?;
    p.attr_dict(state)
}

pub(super) fn print_for(op: For, p: &mut Printer) {
    let ir = p.ir();
    p.text(" ");
    p.untyped_argument(op.induction_variable(ir));
    for ((keyword, (name, picker)), (map, operands)) in [" = ", " to "].into_iter().zip(FOR_BOUNDS).zip(op.bounds(ir)) {
        p.text(keyword);
        match (map.as_constant(), operands) {
            (Some(number), []) => p.integer(number),
            (_, &[symbol]) if *map == only_symbol() => p.value(symbol),
            _ => {
                if map.results().len() > 1 {
                    write!(p, "{picker} ");
                }
                print_applied(p, *op, name, map, operands);
            }
        }
    }
    if op.step(ir) != 1 {
        write!(p, " step {}", op.step(ir));
    }
    print_assignments(p, " iter_args", op.iter_args(ir), op.inits(ir));
    print_result_list(p, *op);
    print_body(p, op.region(ir));
    p.attr_dict(op, &["lowerBoundMap", "upperBoundMap", "step"]);
}

pub(super) fn parse_if(p: &mut Parser, state: &mut OpState) -> Result {
    let (attr, set) = parse_attr(p, "an integer set", Attr::as_integer_set)?;
    state.set_attr("condition", attr);
    parse_inputs(p, state, set.map())?;
    parse_branches(p, state, Yield::DEF)
}

pub(super) fn print_if(op: If, p: &mut Printer) {
    let ir = p.ir();
    p.text(" ");
    print_applied(p, *op, "condition", op.condition(ir).map(), op.operands(ir));
    print_result_arrow(p, *op);
    print_branches(p, *op);
    p.attr_dict(op, &["condition"]);
}

/// Adds to `all` those of `some` that it lacks, and gives the leaf that stands for each of `some`.
fn merge_inputs(all: &mut Vec<Operand>, some: &[Operand], leaf: fn(u32) -> AffineExpr) -> Vec<AffineExpr> {
    let position = |&input: &Operand| {
        all.iter().position(|&known| known == input).unwrap_or_else(|| {
            all.push(input);
            all.len() - 1
        })
    };
    some.iter().map(position).map(|position| leaf(position as u32)).collect()
}

/// Takes `(%i, picker(%j, 4), ...)` into the properties for a map and its groups.
fn parse_groups(p: &mut Parser, state: &mut OpState, picker: &str, names: [&'static str; 2]) -> Result {
    let (mut dims, mut symbols, mut results) = (Vec::new(), Vec::new(), Vec::new());
    let sizes = p.list("(", ")", |p| {
        let (mut own_dims, mut own_symbols, picks) = (Vec::new(), Vec::new(), p.eat(picker));
        let mut member = |p: &mut Parser| p.affine_expr_of_values(&mut own_dims, &mut own_symbols);
        let group = if picks { p.list("(", ")", member)? } else { vec![member(p)?] };
        let own_dims = merge_inputs(&mut dims, &own_dims, AffineExpr::dim);
        let own_symbols = merge_inputs(&mut symbols, &own_symbols, AffineExpr::symbol);
        results.extend(group.iter().map(|member| member.substitute(&own_dims, &own_symbols)));
        Ok(Attr::integer(Type::i32(), group.len()))
    })?;
    state.set_attr(names[0], AffineMap::new(dims.len(), symbols.len(), results));
    state.set_attr(names[1], Dense::new(Type::tensor(&[sizes.len() as i64], Type::i32()), sizes));
    p.add_operands_of_type(state, &dims, Type::index())?;
    p.add_operands_of_type(state, &symbols, Type::index())
}

fn parse_step(p: &mut Parser) -> Result<i64> {
    let (location, step) = (p.location(), p.affine_expr_of_values(&mut Vec::new(), &mut Vec::new())?);
    step.as_constant().ok_or_else(|| Diagnostic::error(location, "a step must be a number"))
}

fn parse_reduction(p: &mut Parser) -> Result<Attr> {
    let (location, (_, name)) = (p.location(), parse_attr(p, "a string", Attr::as_str)?);
    AtomicRmwKind::from_word(name)
        .map(Property::into_attr)
        .ok_or_else(|| Diagnostic::error(location, format_args!("'{name}' is no kind of reduction")))
}

pub(super) fn parse_parallel(p: &mut Parser, state: &mut OpState) -> Result {
    let counters = parse_induction_variables(p)?;
    p.expect("=")?;
    parse_groups(p, state, "max", ["lowerBoundsMap", "lowerBoundsGroups"])?;
    p.expect("to")?;
    parse_groups(p, state, "min", ["upperBoundsMap", "upperBoundsGroups"])?;
    let steps = if p.eat("step") { p.list("(", ")", parse_step)? } else { vec![1; counters.len()] };
    state.set_attr("steps", I64List::from(steps).into_attr());
    let reductions = if p.eat("reduce") { p.list("(", ")", parse_reduction)? } else { Vec::new() };
    state.set_attr("reductions", Attr::array(reductions));
    state.result_types = p.optional_arrow_types()?.into();
    parse_body(p, state, &counters, Yield::DEF)?;
    p.attr_dict(state)
}

fn print_groups(p: &mut Printer, picker: &str, groups: &[&[AffineExpr]], (map, operands): (&AffineMap, &[Value])) {
    let (dims, symbols) = operands.split_at(map.dims());
    p.list("(", ")", groups, |p, &group| {
        let (open, close) = if group.len() == 1 { ("", "") } else { (picker, ")") };
        p.list(open, close, group, |p, &member| p.affine_expr_of_values(member, dims, symbols));
    });
}

pub(super) fn print_parallel(op: Parallel, p: &mut Printer) {
    let ir = p.ir();
    let ([lower, upper], groups, steps) = (op.bounds(ir), op.groups(ir), op.steps(ir));
    p.list(" (", ") = ", [op.induction_variables(ir)], Printer::values);
    print_groups(p, "max(", &groups[0], lower);
    p.text(" to ");
    print_groups(p, "min(", &groups[1], upper);
    if steps.iter().any(|&step| step != 1) {
        p.list(" step (", ")", steps.iter().copied(), Printer::integer);
    }
    if !op.results(ir).is_empty() {
        p.list(" reduce (", ")", op.reduction_kinds(ir), |p, kind| p.string(kind.word().as_bytes()));
    }
    print_result_list(p, *op);
    print_body(p, op.region(ir));
    let shown = ["reductions", "lowerBoundsMap", "lowerBoundsGroups", "upperBoundsMap", "upperBoundsGroups", "steps"];
    p.attr_dict(op, &shown);
}
