//! The custom forms that a format cannot state.

use tahr_ir::{
    Attr, DYNAMIC, DenseI64, Diagnostic, Directive, OpState, OpView, Parser, Printer, RegionStyle, Result, Type,
};

use super::{ExecuteRegion, For, Forall, If, InParallel, Parallel, Reduce, While, Yield};
use crate::mixed;
use crate::structured::{
    add_inits, parse_body, parse_branches, parse_carried, parse_error, parse_induction_variables, print_assignments,
    print_body, print_branches, print_result_arrow, print_result_list,
};

pub(super) fn parse_for(p: &mut Parser, state: &mut OpState) -> Result {
    if p.eat("unsigned") {
        state.set_attr("unsignedCmp", Attr::unit());
    }
    let mut counter = p.untyped_argument(Type::index())?;
    let mut bound = |keyword| p.expect(keyword).and_then(|()| p.operand());
    let bounds = [bound("=")?, bound("to")?, bound("step")?];
    let (mut arguments, inits) = parse_carried(p, state, "iter_args")?;
    if p.at(":") {
        counter.ty = p.colon_type()?;
    }
    arguments.insert(0, counter);
    parse_body(p, state, &arguments, Yield::DEF)?;
    p.add_operands_of_type(state, &bounds, counter.ty)?;
    add_inits(p, state, &inits)?;
    p.attr_dict(state)
}

pub(super) fn print_for(op: For, p: &mut Printer) {
    let ir = p.ir();
    p.text(if op.unsigned_cmp(ir) { " unsigned " } else { " " });
    p.value(op.induction_variable(ir));
    for (keyword, &bound) in [" = ", " to ", " step "].into_iter().zip(op.operands(ir)) {
        p.text(keyword);
        p.value(bound);
    }
    print_assignments(p, " iter_args", op.iter_args(ir), op.init_args(ir));
    print_result_list(p, *op);
    if !op.step(ir).ty(ir).is_index() {
        p.text("  : ");
        p.ty(op.step(ir).ty(ir));
    }
    print_body(p, op.region(ir));
    p.attr_dict(op, &["unsignedCmp"]);
}

pub(super) fn parse_if(p: &mut Parser, state: &mut OpState) -> Result {
    let condition = p.operand()?;
    p.add_operands_of_type(state, &[condition], Type::i1())?;
    parse_branches(p, state, Yield::DEF)
}

pub(super) fn print_if(op: If, p: &mut Printer) {
    p.text(" ");
    p.value(op.condition(p.ir()));
    print_result_list(p, *op);
    print_branches(p, *op);
    p.attr_dict(op, &[]);
}

pub(super) fn parse_while(p: &mut Parser, state: &mut OpState) -> Result {
    let (mut arguments, inits) = if p.at("(") { p.assignments()? } else { Default::default() };
    let location = p.location();
    p.expect(":")?;
    let signature = p.function_type()?;
    if signature.inputs.len() != inits.len() {
        let (values, types) = (inits.len(), signature.inputs.len());
        let message = format_args!("'scf.while' op carries {values} values, but has types for {types}");
        return Err(Diagnostic::error(location, message));
    }
    p.add_operands(state, &inits, &signature.inputs)?;
    arguments.iter_mut().zip(&signature.inputs).for_each(|(argument, &ty)| argument.ty = ty);
    state.result_types = signature.results[..].into();
    state.regions.push(p.region(&arguments)?);
    p.expect("do")?;
    state.regions.push(p.region(&[])?);
    p.attr_dict_with_keyword(state)
}

pub(super) fn print_while(op: While, p: &mut Printer) {
    let ir = p.ir();
    print_assignments(p, " ", op.before(ir).arguments(ir), op.inits(ir));
    p.list(" : (", ")", [op.inits(ir)], Printer::types_of);
    p.arrow_types(&ir.types(op.results(ir)));
    p.text(" ");
    p.region(op.before(ir), RegionStyle::BODY);
    p.text(" do ");
    p.region(op.after(ir), RegionStyle::FULL);
    p.attr_dict_with_keyword(op, &[]);
}

pub(super) fn parse_execute_region(p: &mut Parser, state: &mut OpState) -> Result {
    state.result_types = p.optional_arrow_types()?.into();
    if p.eat("no_inline") {
        state.set_attr("no_inline", Attr::unit());
    }
    state.regions.push(p.region(&[])?);
    p.attr_dict(state)
}

pub(super) fn print_execute_region(op: ExecuteRegion, p: &mut Printer) {
    print_result_arrow(p, *op);
    p.text(if op.no_inline(p.ir()) { " no_inline " } else { " " });
    p.region(op.region(p.ir()), RegionStyle::BODY);
    p.attr_dict(op, &["no_inline"]);
}

/// `case 1 { ... }`, any number of times.
pub(super) static SWITCH_CASES: Directive = Directive {
    parse: |p, fields| {
        let mut cases = Vec::new();
        while p.eat("case") {
            cases.push(p.integer::<i64>()?);
            fields.add_region(1, p.region(&[])?);
        }
        fields.set_property(0, DenseI64::from(cases));
        Ok(())
    },
    print: |p, fields| {
        for (case, &region) in fields.property::<DenseI64>(0).unwrap_or_default().iter().zip(fields.regions(1)) {
            p.newline();
            write!(p, "case {case} ");
            p.region(region, RegionStyle::BODY);
        }
    },
};

/// Takes `keyword (item, ...)` with an item for each dimension.
fn parse_dimensions<T>(
    p: &mut Parser,
    keyword: &str,
    rank: usize,
    item: impl FnMut(&mut Parser) -> Result<T>,
) -> Result<Vec<T>> {
    p.expect(keyword)?;
    let (location, items) = (p.location(), p.list("(", ")", item)?);
    if items.len() != rank {
        let message = format_args!("expected an entry for each of {rank} induction variables, found {}", items.len());
        return Err(Diagnostic::error(location, message));
    }
    Ok(items)
}

pub(super) fn parse_parallel(p: &mut Parser, state: &mut OpState) -> Result {
    let counters = parse_induction_variables(p)?;
    let rank = counters.len();
    for keyword in ["=", "to", "step"] {
        let bounds = parse_dimensions(p, keyword, rank, |p| p.operand())?;
        p.add_operands_of_type(state, &bounds, Type::index())?;
    }
    let inits = if p.eat("init") { p.list("(", ")", Parser::operand)? } else { Vec::new() };
    state.result_types = p.optional_arrow_types()?.into();
    parse_body(p, state, &counters, Reduce::DEF)?;
    state.set_segments([rank, rank, rank, inits.len()]);
    p.attr_dict(state)?;
    if inits.len() != state.result_types.len() {
        return Err(parse_error(state, "needs as many initial values as results"));
    }
    add_inits(p, state, &inits)
}

pub(super) fn print_parallel(op: Parallel, p: &mut Printer) {
    let ir = p.ir();
    p.list(" (", ")", [op.induction_variables(ir)], Printer::values);
    p.list(" = (", ")", [op.lower_bound(ir)], Printer::values);
    p.list(" to (", ")", [op.upper_bound(ir)], Printer::values);
    p.list(" step (", ")", [op.step(ir)], Printer::values);
    if !op.init_vals(ir).is_empty() {
        p.list(" init (", ")", [op.init_vals(ir)], Printer::values);
    }
    print_result_arrow(p, *op);
    p.text(" ");
    p.region(op.region(ir), RegionStyle::BODY);
    p.attr_dict(op, &[]);
}

const FORALL_BOUNDS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

pub(super) fn parse_forall(p: &mut Parser, state: &mut OpState) -> Result {
    let mut arguments = parse_induction_variables(p)?;
    let (rank, is_normalized) = (arguments.len(), p.at("in"));
    let mut sizes = Vec::new();
    for (name, keyword, implied) in [
        (FORALL_BOUNDS[0], "=", Some(0)),
        (FORALL_BOUNDS[1], if is_normalized { "in" } else { "to" }, None),
        (FORALL_BOUNDS[2], "step", Some(1)),
    ] {
        let mut values = Vec::new();
        let numbers = match implied.filter(|_| is_normalized) {
            Some(number) => vec![number; rank],
            None => parse_dimensions(p, keyword, rank, |p| {
                if !p.at_operand() {
                    return p.integer();
                }
                values.push(p.operand()?);
                Ok(DYNAMIC)
            })?,
        };
        p.add_operands_of_type(state, &values, Type::index())?;
        state.set_attr(name, Attr::dense_array(Type::i64(), numbers));
        sizes.push(values.len());
    }
    let (shared, outputs) = parse_carried(p, state, "shared_outs")?;
    add_inits(p, state, &outputs)?;
    arguments.extend(shared);
    parse_body(p, state, &arguments, InParallel::DEF)?;
    state.set_segments(sizes.into_iter().chain([outputs.len()]));
    p.attr_dict(state)
}

pub(super) fn print_forall(op: Forall, p: &mut Printer) {
    let ir = p.ir();
    let (lower, upper, step) = (op.static_lower_bound(ir), op.static_upper_bound(ir), op.static_step(ir));
    p.list(" (", ")", [op.induction_variables(ir)], Printer::values);
    if lower.iter().all(|&bound| bound == 0) && step.iter().all(|&step| step == 1) {
        mixed::print(p, " in (", ")", op.dynamic_upper_bound(ir), &upper);
    } else {
        mixed::print(p, " = (", ")", op.dynamic_lower_bound(ir), &lower);
        mixed::print(p, " to (", ")", op.dynamic_upper_bound(ir), &upper);
        mixed::print(p, " step (", ")", op.dynamic_step(ir), &step);
    }
    print_assignments(p, " shared_outs", op.shared_outs(ir), op.outputs(ir));
    print_result_list(p, *op);
    p.text(" ");
    p.region(op.region(ir), RegionStyle { arguments: false, terminator: !op.results(ir).is_empty() });
    p.attr_dict(op, &FORALL_BOUNDS);
}
