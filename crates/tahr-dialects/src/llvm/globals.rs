//! Global variables, and what else stands at the top of a module.

use tahr_ir::{
    Attr, AttrKind, Ir, Op, OpState, Parser, Printer, Property, Result, SymbolName, SymbolTables, Type, ensure,
    function,
};

use super::attrs::rules::{DEBUG_GLOBALS, I32S, NOT_NEGATIVE, SYMBOL, SYMBOLS};
use super::call_syntax::{parse_optional_word, print_word};
use super::symbols::{self, Alias};
use super::types::constraints::{is_storable, is_target_type};
use super::{DIALECT, Func, Linkage, Return, UnnamedAddr, Visibility, ZeroAttr, array_type, as_array};

tahr_ir::ops! {
    /// A variable or a constant in static memory. It starts as `value`, or as what `initializer` returns; with
    /// neither, it is defined elsewhere. [`global`](super::global) builds it.
    ///
    /// ```mlir
    /// llvm.mlir.global internal constant @answer(42 : i32) : i32
    /// ```
    op Global = "llvm.mlir.global" {
        properties: {
            sym_name: SymbolName, global_type: Type, linkage: Linkage, constant?: (), value?: Attr, alignment?: i64,
            addr_space: i32 = 0 where NOT_NEGATIVE, dso_local?: (), thread_local_?: (), externally_initialized?: (),
            unnamed_addr?: UnnamedAddr, visibility_: Visibility = Visibility::Default, section?: &'static str,
            comdat?: Attr where SYMBOL, dbg_exprs?: Attr where DEBUG_GLOBALS, target_specific_attrs?: &'static [Attr],
        },
        regions: { initializer },
        traits: [Symbol, IsolatedFromAbove, SingleBlock],
        parse: parse_global,
        print: print_global,
        verify: verify_global,
        verify_regions: verify_global_body,
        verify_symbols: symbols::verify_comdat,
    }
    /// The functions that run before `main`, those of lower priority first.
    op GlobalCtors = "llvm.mlir.global_ctors" {
        properties: {
            ctors: &'static [Attr] where SYMBOLS, priorities: &'static [Attr] where I32S, data: &'static [Attr],
        },
        verify_symbols: verify_structors,
        format: "`ctors` `=` $ctors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict",
    }
    /// The functions that run at exit, those of higher priority first.
    op GlobalDtors = "llvm.mlir.global_dtors" {
        properties: {
            dtors: &'static [Attr] where SYMBOLS, priorities: &'static [Attr] where I32S, data: &'static [Attr],
        },
        verify_symbols: verify_structors,
        format: "`dtors` `=` $dtors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict",
    }
}

/// Reads the words that may stand before the name of a global or an alias.
fn parse_qualifiers(p: &mut Parser, state: &mut OpState) {
    state.set_attr("linkage", Linkage::External.into_attr());
    state.set_attr("unnamed_addr", UnnamedAddr::None.into_attr());
    parse_optional_word(p, state, "linkage", Linkage::from_word);
    parse_optional_word(p, state, "visibility_", Visibility::from_word);
    while parse_optional_word(p, state, "thread_local_", |word| (word == "thread_local").then_some(()))
        || parse_optional_word(p, state, "unnamed_addr", UnnamedAddr::from_word)
    {}
}

const QUALIFIERS: [&str; 5] = ["sym_name", "linkage", "visibility_", "thread_local_", "unnamed_addr"];

fn print_qualifiers(op: Op, p: &mut Printer) {
    let ir = p.ir();
    print_word(p, op.attr(ir, "linkage").and_then(Linkage::from_attr).map_or("", Linkage::word), "");
    print_word(p, op.attr(ir, "visibility_").and_then(Visibility::from_attr).map_or("", Visibility::word), "");
    print_word(p, op.attr(ir, "thread_local_").map_or("", |_| "thread_local"), "");
    print_word(p, op.attr(ir, "unnamed_addr").and_then(UnnamedAddr::from_attr).map_or("", UnnamedAddr::word), "");
}

pub(super) fn parse_comdat(p: &mut Parser, state: &mut OpState) -> Result {
    if p.eat("comdat") {
        state.set_attr("comdat", p.between("(", ")", Parser::attr)?);
    }
    Ok(())
}

pub(super) fn print_comdat(op: Op, p: &mut Printer) {
    if let Some(comdat) = op.attr(p.ir(), "comdat") {
        p.list(" comdat(", ")", [comdat], Printer::attr);
    }
}

fn string_type(value: Option<Attr>) -> Option<Type> {
    Some(array_type(value?.as_bytes()?.len() as u64, Type::i8()))
}

fn parse_initializer(p: &mut Parser, state: &mut OpState) -> Result {
    state.regions.push(if p.at("{") { p.region(&[])? } else { p.ir().create_region() });
    Ok(())
}

fn parse_global(p: &mut Parser, state: &mut OpState) -> Result {
    parse_qualifiers(p, state);
    parse_optional_word(p, state, "constant", |word| (word == "constant").then_some(()));
    state.set_attr("sym_name", Attr::string(p.symbol_name()?));
    let value = p.between("(", ")", |p| (!p.at(")")).then(|| p.attr()).transpose())?;
    value.into_iter().for_each(|value| state.set_attr("value", value));
    parse_comdat(p, state)?;
    p.attr_dict(state)?;
    let ty = if p.eat(":") { Some(p.ty()?) } else { string_type(value) };
    let untyped = || tahr_ir::Diagnostic::error(state.location, "only a global that holds a string may omit its type");
    state.set_attr("global_type", ty.ok_or_else(untyped)?);
    parse_initializer(p, state)
}

fn print_global(op: Global, p: &mut Printer) {
    let ir = p.ir();
    print_qualifiers(*op, p);
    p.text(if op.constant(ir) { " constant " } else { " " });
    p.symbol_name(op.sym_name(ir).0);
    p.list("(", ")", op.value(ir), Printer::attr);
    print_comdat(*op, p);
    // Unlike other defaults, `addr_space = 0` is shown.
    let properties = op.def(ir).properties.iter().zip(op.properties(ir));
    let all =
        properties.filter_map(|(def, value)| Some((def.name, (*value)?))).chain(op.attributes(ir).iter().copied());
    let is_shown = |name| QUALIFIERS.contains(&name) || ["global_type", "constant", "value", "comdat"].contains(&name);
    let mut rest: Vec<_> = all.filter(|entry| !is_shown(entry.0)).collect();
    rest.sort_by_key(|entry| entry.0);
    p.optional_dictionary(&rest);
    if op.value(ir).and_then(Attr::as_bytes).is_none() {
        p.text(" : ");
        p.ty(op.global_type(ir));
        function::print_body(*op, p);
    }
}

pub(super) fn parse_alias(p: &mut Parser, state: &mut OpState) -> Result {
    parse_qualifiers(p, state);
    state.set_attr("sym_name", Attr::string(p.symbol_name()?));
    p.attr_dict(state)?;
    state.set_attr("alias_type", p.colon_type()?);
    parse_initializer(p, state)
}

pub(super) fn print_alias(op: Alias, p: &mut Printer) {
    let ir = p.ir();
    print_qualifiers(*op, p);
    p.text(" ");
    p.symbol_name(op.sym_name(ir).0);
    p.attr_dict(op, &[&QUALIFIERS[..], &["alias_type"]].concat());
    p.text(" : ");
    p.ty(op.alias_type(ir));
    function::print_body(*op, p);
}

pub(super) fn verify_stored_type(op: Op, ir: &Ir, ty: Type) -> Result {
    ensure!(is_storable(ty), op, ir, "cannot have the type {ty}");
    Ok(())
}

fn is_zero(value: Attr) -> bool {
    match value.kind() {
        AttrKind::Integer(int, _) => int.is_zero(),
        AttrKind::Float(float, _) => float.is_zero(),
        AttrKind::Dense(dense) => dense.bytes().iter().all(|&byte| byte == 0),
        AttrKind::Array(members) => tahr_ir::with_stack(|| members.iter().copied().all(is_zero)),
        _ => value.downcast::<ZeroAttr>().is_some(),
    }
}

fn verify_global(op: Global, ir: &Ir) -> Result {
    let (ty, value) = (op.global_type(ir), op.value(ir));
    verify_stored_type(*op, ir, ty)?;
    symbols::verify_top_level(*op, ir)?;
    if let Some(wanted) = string_type(value) {
        ensure!(ty == wanted, op, ir, "holds a string, so its type must be {wanted}, not {ty}");
    }
    ensure!(value.is_none() || !is_target_type(ty), op, ir, "can give {ty} a value only in an initializer region");
    let is_power_of_two = |alignment: i64| alignment.cast_unsigned().is_power_of_two();
    ensure!(op.alignment(ir).is_none_or(is_power_of_two), op, ir, "needs a power of two as its alignment");
    match op.linkage(ir) {
        Linkage::Common => ensure!(value.is_none_or(is_zero), op, ir, "is 'common', so it must start as zero"),
        Linkage::Appending => ensure!(as_array(ty).is_some(), op, ir, "is 'appending', so it must be an array"),
        _ => {}
    }
    Ok(())
}

/// Checks the op's region, and gives the type of what that returns unless it is empty.
pub(super) fn verify_initializer(op: Op, ir: &Ir) -> Result<Option<Type>> {
    let Some(block) = op.regions(ir)[0].entry(ir) else { return Ok(None) };
    ensure!(block.arguments(ir).is_empty(), op, ir, "cannot have arguments in its initializer");
    let returned = block.last(ir).and_then(|last| last.cast::<Return>(ir)?.arg(ir));
    let returned = returned.ok_or_else(|| op.error(ir, "must end its initializer with 'llvm.return' of a value"))?;
    match block.ops(ir).find(|inner| !inner.has_no_effects(ir)) {
        Some(inner) => Err(inner.error(ir, "may have side effects, so it cannot stand in an initializer")),
        None => Ok(Some(returned.ty(ir))),
    }
}

fn verify_global_body(op: Global, ir: &Ir) -> Result {
    let (Some(found), wanted) = (verify_initializer(*op, ir)?, op.global_type(ir)) else { return Ok(()) };
    ensure!(found == wanted, op, ir, "has the type {wanted}, but its initializer returns {found}");
    ensure!(op.value(ir).is_none(), op, ir, "cannot have both a value and an initializer");
    Ok(())
}

fn verify_structors(op: Op, ir: &Ir, tables: &mut SymbolTables) -> Result {
    let [functions, priorities, data] =
        [0, 1, 2].map(|slot| op.properties(ir)[slot].and_then(Attr::as_array).unwrap_or_default());
    let is_even = functions.len() == priorities.len() && functions.len() == data.len();
    ensure!(is_even, op, ir, "needs one priority and one entry of data for each function");
    let is_datum = |datum: &Attr| matches!(datum.as_symbol(), Some([_])) || datum.downcast::<ZeroAttr>().is_some();
    ensure!(data.iter().all(is_datum), op, ir, "takes only symbols and #llvm.zero as data");
    for &name in functions {
        let function = tables.resolve(ir, op, name).and_then(|found| found.cast::<Func>(ir));
        ensure!(
            function.is_some_and(|f| !f.body(ir).is_empty(ir)),
            op,
            ir,
            "needs {name} to be an 'llvm.func' with a body"
        );
    }
    Ok(())
}
