//! What the ops of `scf` and `affine` share: bodies of one block that hand values to the op around them.

use std::fmt::Display;

use tahr_ir::{
    Argument, Block, Builder, Diagnostic, Ir, Op, OpDef, OpState, Operand, Parser, Printer, Region, RegionStyle,
    Result, Type, Value, ensure,
};

/// The block of a region that must have one.
pub(crate) fn body(region: Region, ir: &Ir) -> Block {
    region.entry(ir).expect("a structured op that verifies has its body")
}

/// The last op of a block that must have one.
pub(crate) fn end(block: Block, ir: &Ir) -> Op {
    block.last(ir).expect("a block that verifies has a terminator")
}

/// Gives `region` a block with arguments of the given types, and lets `fill` write its ops.
pub(crate) fn fill_region(b: &mut Builder, region: Region, types: &[Type], fill: impl FnOnce(&mut Builder, &[Value])) {
    let block = b.new_block(region, types);
    let arguments = block.arguments(b).to_vec();
    fill(&mut b.at_end(block), &arguments);
}

/// The accessors of a loop whose body takes a counter and then the carried values.
macro_rules! for_accessors {
    () => {
        /// The block that repeats.
        pub fn body(self, ir: &Ir) -> Block {
            $crate::structured::body(self.region(ir), ir)
        }

        /// The counter.
        pub fn induction_variable(self, ir: &Ir) -> Value {
            self.body(ir).arguments(ir)[0]
        }

        /// The carried values, as the body sees them.
        pub fn iter_args(self, ir: &Ir) -> &[Value] {
            &self.body(ir).arguments(ir)[1..]
        }

        /// The yield that ends the body.
        pub fn terminator(self, ir: &Ir) -> Op {
            $crate::structured::end(self.body(ir), ir)
        }

        /// The carried values, as the body hands them on.
        pub fn yielded(self, ir: &Ir) -> &[Value] {
            self.terminator(ir).operands(ir)
        }
    };
}
pub(crate) use for_accessors;

/// Checks that `found` and `wanted` agree in number and types. The names complete "its ...".
pub(crate) fn check_types_agree(
    op: Op,
    ir: &Ir,
    (found_name, found): (impl Display, &[Value]),
    (wanted_name, wanted): (&str, &[Value]),
) -> Result {
    let agree = found.iter().map(|value| value.ty(ir)).eq(wanted.iter().map(|value| value.ty(ir)));
    let list = |values| ir.types(values).iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
    ensure!(agree, op, ir, "needs its {found_name} ({}) to match its {wanted_name} ({})", list(found), list(wanted));
    Ok(())
}

/// Checks that `terminator` gives a value for each result of `op`.
pub(crate) fn check_yields_results(op: Op, ir: &Ir, terminator: Op) -> Result {
    check_types_agree(op, ir, ("yielded values", terminator.operands(ir)), ("results", op.results(ir)))
        .map_err(|error| error.with_note(terminator.location(ir), "they are yielded here"))
}

/// Checks what a two-way choice demands of its regions, of which only the second may be empty.
pub(crate) fn check_branches(op: Op, ir: &Ir) -> Result {
    let [then_region, else_region] = [op.regions(ir)[0], op.regions(ir)[1]];
    ensure!(!then_region.is_empty(ir), op, ir, "needs a block in its first region");
    ensure!(op.results(ir).is_empty() || !else_region.is_empty(ir), op, ir, "has results, so it needs an 'else'");
    Ok(())
}

/// An error about the op being parsed, at its name.
pub(crate) fn parse_error(state: &OpState, message: impl Display) -> Diagnostic {
    Diagnostic::error(state.location, format_args!("'{}' op {message}", state.def.name))
}

/// Takes a region whose bare terminator may be left out, and gives it to the op.
pub(crate) fn parse_body(
    p: &mut Parser,
    state: &mut OpState,
    arguments: &[Argument],
    terminator: &'static OpDef,
) -> Result {
    let region = p.region(arguments)?;
    p.ensure_terminator(region, terminator, state.location);
    state.regions.push(region);
    Ok(())
}

/// Takes `(%i, %j)`.
pub(crate) fn parse_induction_variables(p: &mut Parser) -> Result<Vec<Argument>> {
    p.list("(", ")", |p| p.untyped_argument(Type::index()))
}

/// Takes `keyword(%a = %x, ...) -> (T, ...)` if it is next, and sets the result types.
pub(crate) fn parse_carried(
    p: &mut Parser,
    state: &mut OpState,
    keyword: &str,
) -> Result<(Vec<Argument>, Vec<Operand>)> {
    if !p.eat(keyword) {
        return Ok(Default::default());
    }
    let (mut arguments, inits) = p.assignments()?;
    let types = p.arrow_types()?;
    if types.len() != inits.len() {
        return Err(parse_error(
            state,
            format_args!("carries {} values, but has types for {}", inits.len(), types.len()),
        ));
    }
    arguments.iter_mut().zip(&types).for_each(|(argument, &ty)| argument.ty = ty);
    state.result_types = types.into();
    Ok((arguments, inits))
}

/// Adds the initial values that [`parse_carried`] read to the operands.
pub(crate) fn add_inits(p: &mut Parser, state: &mut OpState, inits: &[Operand]) -> Result {
    let types = state.result_types.clone();
    p.add_operands(state, inits, &types)
}

/// Takes the result types, both regions and the attributes of a two-way choice.
pub(crate) fn parse_branches(p: &mut Parser, state: &mut OpState, terminator: &'static OpDef) -> Result {
    state.result_types = p.optional_arrow_types()?.into();
    parse_body(p, state, &[], terminator)?;
    if p.eat("else") {
        parse_body(p, state, &[], terminator)?;
    } else {
        state.regions.push(p.ir().create_region());
    }
    p.attr_dict(state)
}

/// Writes a space and a region, without its arguments or a terminator that holds nothing.
pub(crate) fn print_body(p: &mut Printer, region: Region) {
    p.text(" ");
    p.region(region, RegionStyle { arguments: false, terminator: false });
}

/// Writes both regions of a two-way choice.
pub(crate) fn print_branches(p: &mut Printer, op: Op) {
    let regions = op.regions(p.ir());
    print_body(p, regions[0]);
    if !regions[1].is_empty(p.ir()) {
        p.text(" else");
        print_body(p, regions[1]);
    }
}

/// Writes `prefix(%a = %x, ...)`, unless there are no values.
pub(crate) fn print_assignments(p: &mut Printer, prefix: &str, arguments: &[Value], inits: &[Value]) {
    if !inits.is_empty() {
        p.text(prefix);
        p.list("(", ")", arguments.iter().zip(inits), |p, (&argument, &init)| {
            p.value(argument);
            p.text(" = ");
            p.value(init);
        });
    }
}

/// Writes ` -> (T, ...)`, unless the op has no results.
pub(crate) fn print_result_list(p: &mut Printer, op: Op) {
    let results = op.results(p.ir());
    if !results.is_empty() {
        p.list(" -> (", ")", [results], Printer::types_of);
    }
}

/// Writes ` -> T` or ` -> (T, ...)`, unless the op has no results.
pub(crate) fn print_result_arrow(p: &mut Printer, op: Op) {
    let types = p.ir().types(op.results(p.ir()));
    if !types.is_empty() {
        p.arrow_types(&types);
    }
}

/// Whether the terminator is the only op of the block.
pub(crate) fn is_bare(block: Block, ir: &Ir) -> bool {
    block.first(ir) == block.last(ir)
}

/// Moves the ops of `block` to the builder's place, erases its terminator, and gives what that yielded.
pub(crate) fn inline_body(b: &mut Builder, block: Block, arguments: &[Value]) -> Vec<Value> {
    let (point, terminator) = (b.point, end(block, b));
    b.inline_block(block, point, arguments);
    let yielded = terminator.operands(b).to_vec();
    b.erase(terminator);
    yielded
}

/// Replaces `op`, which the builder stands before, by the ops of one of its blocks, or by nothing.
pub(crate) fn replace_by_body(b: &mut Builder, op: Op, block: Option<Block>, arguments: &[Value]) {
    let yielded = block.map(|block| inline_body(b, block, arguments)).unwrap_or_default();
    b.replace(op, &yielded);
}

/// Removes an `else` that does nothing from a two-way choice.
pub(crate) fn drop_empty_else(op: Op, b: &mut Builder) -> Option<()> {
    let block = op.regions(b)[1].entry(b).filter(|&block| op.results(b).is_empty() && is_bare(block, b))?;
    b.erase_block(block);
    Some(())
}
