//! Functions.

use rustc_hash::FxHashSet;
use tahr_ir::{
    Attr, DenseI32, Diagnostic, FlatSymbol, Ir, OpState, Parser, Printer, Property, Result, SymbolName, Type, ensure,
    function,
};

use super::attrs::rules::{
    DICTIONARIES, FRAME_POINTER, MEMORY_EFFECTS, SYMBOL, TARGET_FEATURES, UWTABLE, VEC_TYPE_HINT, VSCALE_RANGE,
    verify_parameters,
};
use super::attrs::schemas;
use super::call_syntax::{parse_optional_word, print_word};
use super::{
    CConv, DIALECT, FuncType, Linkage, UnnamedAddr, Visibility, globals, is_compatible, labels, symbols, unwinding,
    void_type,
};

tahr_ir::ops! {
    /// A function, or with an empty body the declaration of one. [`func`](super::func) builds it.
    ///
    /// ```mlir
    /// llvm.func @printf(!llvm.ptr, ...) -> i32
    /// ```
    op Func = "llvm.func" {
        properties: {
            sym_name: SymbolName, function_type: &'static FuncType, sym_visibility?: &'static str,
            linkage: Linkage = Linkage::External, CConv: CConv = CConv::C,
            visibility_: Visibility = Visibility::Default, unnamed_addr?: UnnamedAddr,
            arg_attrs?: &'static [Attr] where DICTIONARIES, res_attrs?: &'static [Attr] where DICTIONARIES,
            dso_local?: (), comdat?: Attr where SYMBOL, section?: &'static str, alignment?: i64,
            personality?: FlatSymbol,
            garbageCollector?: &'static str, passthrough?: &'static [Attr], function_entry_count?: i64,
            convergent?: (), no_inline?: (), always_inline?: (), inline_hint?: (), no_unwind?: (), will_return?: (),
            optimize_none?: (), memory_effects?: Attr where MEMORY_EFFECTS,
            vscale_range?: Attr where VSCALE_RANGE, frame_pointer?: Attr where FRAME_POINTER,
            uwtable_kind?: Attr where UWTABLE, target_features?: Attr where TARGET_FEATURES,
            target_cpu?: &'static str, tune_cpu?: &'static str, reciprocal_estimates?: &'static str,
            prefer_vector_width?: &'static str,
            no_infs_fp_math?: bool, no_nans_fp_math?: bool, no_signed_zeros_fp_math?: bool,
            denormal_fp_math?: &'static str, denormal_fp_math_f32?: &'static str, fp_contract?: &'static str,
            instrument_function_entry?: &'static str, instrument_function_exit?: &'static str,
            arm_streaming?: (), arm_locally_streaming?: (), arm_streaming_compatible?: (), arm_new_za?: (),
            arm_in_za?: (), arm_out_za?: (), arm_inout_za?: (), arm_preserves_za?: (),
            vec_type_hint?: Attr where VEC_TYPE_HINT, work_group_size_hint?: DenseI32,
            reqd_work_group_size?: DenseI32, intel_reqd_sub_group_size?: i32,
        },
        regions: { body },
        traits: [FunctionLike, AffineScope, AllocationScope],
        interfaces: [super::inlining::INLINABLE],
        parse: parse,
        print: print,
        verify: verify,
        verify_regions: verify_body,
        verify_symbols: symbols::verify_comdat,
    }
}

fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("unnamed_addr", UnnamedAddr::None.into_attr());
    parse_optional_word(p, state, "linkage", Linkage::from_word);
    parse_optional_word(p, state, "visibility_", Visibility::from_word);
    parse_optional_word(p, state, "unnamed_addr", UnnamedAddr::from_word);
    parse_optional_word(p, state, "CConv", CConv::from_word);
    let location = p.location();
    state.set_attr("sym_name", Attr::string(p.symbol_name()?));
    let signature = function::parse_signature(p, state, true)?;
    let fail = |problem: String| Err(Diagnostic::error(location, format_args!("an 'llvm.func' cannot {problem}")));
    if let Some(ty) = signature.inputs.iter().find(|&&ty| !is_compatible(ty) || !FuncType::can_take(ty)) {
        return fail(format!("take {ty}"));
    }
    let result = match signature.results[..] {
        [] => None,
        [ty] if is_compatible(ty) && FuncType::can_return(ty) => (ty != void_type()).then_some(ty),
        [ty] => return fail(format!("return {ty}")),
        _ => return fail("have several results; return a struct".into()),
    };
    let ty = FuncType { result, params: signature.inputs.clone(), variadic: signature.variadic };
    state.set_attr("function_type", Type::from(ty));
    if p.eat("vscale_range") {
        let bounds = p.list("(", ")", |p| p.integer::<i32>().map(|bound| Some(bound.into_attr())))?;
        if bounds.len() != 2 {
            return fail("have a 'vscale_range' without exactly two bounds".into());
        }
        state.set_attr("vscale_range", schemas::VSCALE_RANGE.make(bounds));
    }
    globals::parse_comdat(p, state)?;
    p.attr_dict_with_keyword(state)?;
    function::parse_body(p, state, &signature)
}

fn print(op: Func, p: &mut Printer) {
    let ir = p.ir();
    print_word(p, op.linkage(ir).word(), "external");
    print_word(p, op.visibility_(ir).word(), "");
    print_word(p, op.unnamed_addr(ir).map_or("", UnnamedAddr::word), "");
    print_word(p, op.cconv(ir).word(), "ccc");
    p.text(" ");
    p.symbol_name(op.sym_name(ir).0);
    let ty = op.function_type(ir);
    function::print_signature(*op, p, &ty.params, ty.variadic, ty.result.as_slice());
    if let Some(range) = op.vscale_range(ir).and_then(|range| schemas::VSCALE_RANGE.view(range)) {
        let bounds = ["minRange", "maxRange"].into_iter().filter_map(|bound| range.get(bound)?.as_i64());
        p.list(" vscale_range(", ")", bounds, Printer::integer);
    }
    globals::print_comdat(*op, p);
    let shown = [
        "sym_name",
        "function_type",
        "arg_attrs",
        "res_attrs",
        "linkage",
        "CConv",
        "visibility_",
        "unnamed_addr",
        "vscale_range",
        "comdat",
    ];
    p.attr_dict_with_keyword(op, &shown);
    function::print_body(*op, p);
}

fn verify(op: Func, ir: &Ir) -> Result {
    let (ty, linkage) = (op.function_type(ir), op.linkage(ir));
    verify_parameters(*op, ir, &ty.params, ty.result.as_slice())?;
    function::verify_signature(*op, ir, &ty.params, ty.result.as_slice())?;
    ensure!(linkage != Linkage::Common, op, ir, "cannot have the linkage 'common'");
    if op.body(ir).is_empty(ir) {
        let is_external = matches!(linkage, Linkage::External | Linkage::ExternWeak);
        ensure!(is_external, op, ir, "has no body, so its linkage must be 'external' or 'extern_weak'");
        return Ok(());
    }
    ensure!(!(op.no_inline(ir) && op.always_inline(ir)), op, ir, "cannot be both 'no_inline' and 'always_inline'");
    ensure!(op.no_inline(ir) || !op.optimize_none(ir), op, ir, "is 'optimize_none', so it must be 'no_inline' too");
    let stranger = ty.params.iter().find(|&&param| !is_compatible(param));
    stranger.map_or(Ok(()), |param| Err(op.error(ir, format_args!("takes {param}, which LLVM does not have"))))
}

fn verify_body(op: Func, ir: &Ir) -> Result {
    let (mut exception, mut tags) = (None, FxHashSet::default());
    op.body(ir).ops(ir).try_for_each(|inner| {
        unwinding::verify_exception_type(op, inner, ir, &mut exception)?;
        labels::verify_unique_tag(inner, ir, &mut tags)
    })
}
