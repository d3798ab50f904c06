//! The custom form of calls.

use tahr_ir::{
    Attr, DenseI32, Diagnostic, Directive, Op, OpState, OpView, Operand, Parser, Printer, Property, Result, Type,
    Value, function,
};

use super::calls::{CallIntrinsic, Invoke, argument_range};
use super::control::parse_typed_operands;
use super::{CConv, Call, TailCallKind, void_type};
use crate::segments;

/// `["tag"(%a, %b : i32, i32), ...]` as it was read.
#[derive(Default)]
struct Bundles {
    tags: Vec<Attr>,
    sizes: Vec<i64>,
    operands: Vec<Operand>,
    types: Vec<Type>,
}

impl Bundles {
    /// Reads the bundles if they are next, and sets the op's properties for them.
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<Self> {
        let mut bundles = Self::default();
        if p.at("[") {
            p.list("[", "]", |p| {
                bundles.tags.push(Attr::string(p.string()?));
                bundles.sizes.push(parse_typed_operands(p, &mut bundles.operands, &mut bundles.types)?);
                Ok(())
            })?;
        }
        if !bundles.tags.is_empty() {
            state.set_attr("op_bundle_tags", Attr::array(bundles.tags.iter().copied()));
            state.set_attr("op_bundle_sizes", DenseI32::from(bundles.sizes.clone()).into_attr());
        }
        Ok(bundles)
    }
}

fn print_bundles(op: Op, p: &mut Printer, before: &str) {
    let ir = p.ir();
    let tags = op.attr(ir, "op_bundle_tags").and_then(Attr::as_array).unwrap_or_default();
    if tags.is_empty() {
        return;
    }
    let operands = op.operand_group(ir, op.def(ir).operands.len() - 1);
    p.text(before);
    p.list(
        "[",
        "]",
        tags.iter().zip(segments::ranges(op, ir, "op_bundle_sizes", 0).filter_map(|range| operands.get(range))),
        |p, (&tag, values)| {
            p.attr(tag);
            p.text("(");
            if !values.is_empty() {
                p.values(values);
                p.text(" : ");
                p.types_of(values);
            }
            p.text(")");
        },
    );
}

/// Takes the bundles' operands, their types and the tags.
pub(super) const BUNDLES: Directive = Directive {
    parse: |p, fields| {
        let bundles = Bundles::parse(p, fields.state())?;
        fields.set_operands(0, &bundles.operands);
        fields.set_types(1, &bundles.types);
        Ok(())
    },
    print: |p, fields| print_bundles(fields.op(), p, ""),
};

/// Takes the next word if it is a case of `T`, and stores it as the property `name`.
pub(super) fn parse_optional_word<T: Property>(
    p: &mut Parser,
    state: &mut OpState,
    name: &'static str,
    from_word: fn(&str) -> Option<T>,
) -> bool {
    let case = Some(p.peek().text).filter(|word| !word.is_empty()).and_then(from_word);
    case.map(|case| {
        p.advance();
        state.set_attr(name, case.into_attr());
    })
    .is_some()
}

/// Writes a space and `word`, unless it is the one that goes without saying.
pub(super) fn print_word(p: &mut Printer, word: &str, default: &str) {
    if word != default {
        write!(p, " {word}");
    }
}

/// Reads from the bundles to the end, and gives the op all its operands.
fn parse_tail(
    p: &mut Parser,
    state: &mut OpState,
    target: Option<Operand>,
    arguments: &[Operand],
    edges: &[Vec<Value>],
) -> Result {
    let bundles = Bundles::parse(p, state)?;
    p.attr_dict(state)?;
    p.expect(":")?;
    if let Some(target) = target {
        if p.at("(") {
            return Err(p.error("an indirect call needs the pointer's type before the signature"));
        }
        let ty = p.ty()?;
        p.add_operands(state, &[target], &[ty])?;
        p.expect(",")?;
    }
    let (location, signature) = (p.location(), function::parse_signature(p, state, false)?);
    if signature.results.len() > 1 || signature.results.contains(&void_type()) {
        return Err(Diagnostic::error(location, "a call gives one value, or () for none"));
    }
    state.result_types.extend(signature.results);
    p.add_operands(state, arguments, &signature.inputs)?;
    let passed = state.operands.len();
    state.operands.extend(edges.concat());
    p.add_operands(state, &bundles.operands, &bundles.types)?;
    state.set_segments([passed].into_iter().chain(edges.iter().map(Vec::len)).chain([bundles.operands.len()]));
    Ok(())
}

fn print_tail(op: Op, p: &mut Printer, target: Option<Value>, arguments: &[Value]) {
    let ir = p.ir();
    print_bundles(op, p, " ");
    let own = ["callee", "intrin", "CConv", "TailCallKind", "var_callee_type", "op_bundle_sizes", "op_bundle_tags"];
    p.attr_dict(op, &[&own[..], &["arg_attrs", "res_attrs"]].concat());
    p.text(" : ");
    if let Some(target) = target {
        p.ty(target.ty(ir));
        p.text(", ");
    }
    function::print_signature(op, p, &ir.types(arguments), false, &ir.types(op.results(ir)));
    p.text(if op.results(ir).is_empty() { " -> ()" } else { "" });
}

pub(super) fn parse_call(p: &mut Parser, state: &mut OpState) -> Result {
    parse_optional_word(p, state, "CConv", CConv::from_word);
    if state.def == Call::DEF {
        parse_optional_word(p, state, "TailCallKind", TailCallKind::from_word);
    }
    let target = p.at_operand().then(|| p.operand()).transpose()?;
    if target.is_none() {
        state.set_attr("callee", Attr::symbol(p.symbol_name()?));
    }
    let (arguments, mut edges) = (p.between("(", ")", Parser::operands)?, Vec::new());
    for word in if state.def == Invoke::DEF { &["to", "unwind"][..] } else { &[] } {
        p.expect(word)?;
        let (block, values) = p.successor_and_values()?;
        state.successors.push(block);
        edges.push(values);
    }
    if p.eat("vararg") {
        state.set_attr("var_callee_type", p.between("(", ")", Parser::ty)?);
    }
    parse_tail(p, state, target, &arguments, &edges)
}

pub(super) fn print_call(op: Op, p: &mut Printer) {
    let ir = p.ir();
    let (convention, tail) = (op.attr(ir, "CConv"), op.attr(ir, "TailCallKind"));
    print_word(p, convention.and_then(CConv::from_attr).unwrap_or(CConv::C).word(), "ccc");
    print_word(p, tail.and_then(TailCallKind::from_attr).unwrap_or(TailCallKind::None).word(), "none");
    p.text(" ");
    let range = argument_range(op, ir);
    let (target, arguments) = (op.operands(ir)[..range.start].first().copied(), &op.operands(ir)[range]);
    op.attr(ir, "callee").into_iter().for_each(|callee| p.attr(callee));
    p.values(target.as_slice());
    p.list("(", ")", arguments.iter().copied(), Printer::value);
    for (position, (word, &block)) in [" to ", " unwind "].into_iter().zip(op.successors(ir)).enumerate() {
        p.text(word);
        p.successor_and_values(block, op.operand_group(ir, position + 1));
    }
    if let Some(ty) = op.attr(ir, "var_callee_type") {
        p.list(" vararg(", ")", [ty], Printer::attr);
    }
    print_tail(op, p, target, arguments);
}

pub(super) fn parse_intrinsic(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("intrin", Attr::string(p.string()?));
    let arguments = p.between("(", ")", Parser::operands)?;
    parse_tail(p, state, None, &arguments, &[])
}

pub(super) fn print_intrinsic(op: CallIntrinsic, p: &mut Printer) {
    let ir = p.ir();
    p.text(" ");
    p.string(op.intrin(ir).as_bytes());
    p.list("(", ")", op.args(ir).iter().copied(), Printer::value);
    print_tail(*op, p, None, op.args(ir));
}
