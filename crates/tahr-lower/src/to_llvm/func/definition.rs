//! Converting a `func.func` itself.

use tahr_dialects::func;
use tahr_dialects::llvm::{self, FuncType, Linkage};
use tahr_ir::{Attr, Builder, InsertPoint, Ir, NamedAttr, function};
use tahr_rewrite::{Converter, Types, Values};

use super::{Convention, EMIT_C_INTERFACE, c_interface};
use crate::to_llvm::types::convert_type;

const LINKAGE: &str = "llvm.linkage";
const VARIADIC: &str = "func.varargs";
const READS_NOTHING: &str = "llvm.readnone";

/// Whether a function, converted or not, takes more arguments than it lists.
pub(super) fn is_variadic(ir: &Ir, function: tahr_ir::Op) -> bool {
    match function.cast::<llvm::Func>(ir) {
        Some(converted) => converted.function_type(ir).variadic,
        None => function.attr(ir, VARIADIC).and_then(Attr::as_bool) == Some(true),
    }
}

/// A function with a type that the llvm dialect lacks is left as it is.
pub(super) fn function(op: func::Func, b: &mut Builder, c: &mut Converter, usual: Convention) -> Option<()> {
    let (convention, signature, name) = (usual.of(b, *op), op.function_type(b), op.sym_name(b).0);
    let Some(mut ty) = convention.signature(signature) else {
        Convention::Descriptors.signature(signature)?;
        return c
            .fail(op.error(b, "passes memrefs as bare pointers, so their sizes, strides and offsets must be static"));
    };
    ty.variadic = is_variadic(b, *op);
    let has_c_interface = convention == Convention::Descriptors && op.attr(b, EMIT_C_INTERFACE).is_some();
    if has_c_interface && ty.variadic {
        return c.fail(op.error(b, format_args!("is variadic, so it cannot have '{EMIT_C_INTERFACE}'")));
    }
    let Some(linkage) = op.attr(b, LINKAGE).map_or(Some(Linkage::External), |attr| attr.downcast().copied()) else {
        return c.fail(op.error(b, format_args!("needs '{LINKAGE}' to be an #{LINKAGE}")));
    };

    let groups: Vec<Types> = signature.inputs.iter().map(|&ty| convention.argument_types(ty)).collect::<Option<_>>()?;
    // What is said of a memref is not true of each of its fields.
    let arguments = groups
        .iter()
        .enumerate()
        .flat_map(|(position, group)| std::iter::repeat_n((group.len() == 1).then_some(position), group.len()));
    let converted = declare_like(b, op, name, ty, arguments.collect());
    converted.set_linkage(b, linkage);
    let (old_body, body) = (op.body(b), converted.body(b));
    b.move_blocks(old_body, body);
    if let Some(entry) = body.entry(b) {
        let receive = |b: &mut Builder, position: usize, parts: &[_]| {
            Values::from_slice(&[convention.receive(b, signature.inputs[position], parts)])
        };
        c.replace_arguments(b, entry, &groups, receive);
    }
    if let Some(scope) = op.symbol_scope(b) {
        c.symbols.table(b, scope).insert(name, *converted);
    }
    if has_c_interface {
        c_interface::add(&mut b.at(InsertPoint::Before(*op)), c, op, converted)?;
    }
    b.erase(op);
    Some(())
}

/// Declares a function with the attributes of `original`. `arguments` says for each parameter which of the original's
/// gives it its attributes.
pub(super) fn declare_like(
    b: &mut Builder,
    original: func::Func,
    name: &str,
    ty: FuncType,
    arguments: Vec<Option<usize>>,
) -> llvm::Func {
    let keeps_result = ty.result.is_some() && original.function_type(b).results.len() == 1;
    let new = llvm::func(b, name, ty);
    let own = ["sym_visibility", "no_inline"].into_iter().filter_map(|name| Some((name, original.attr(b, name)?)));
    let attributes: Vec<NamedAttr> = original.attributes(b).iter().copied().chain(own).collect();
    for (name, value) in attributes.into_iter().filter(|entry| ![LINKAGE, VARIADIC, READS_NOTHING].contains(&entry.0)) {
        b.set_attr(new, name, Some(value));
    }
    for (list, sources) in [("arg_attrs", arguments), ("res_attrs", vec![Some(0); keeps_result.into()])] {
        let found = |source: &Option<usize>| function::attributes_at(*original, b, list, (*source)?);
        let dictionaries: Vec<Option<Attr>> = sources.iter().map(found).collect();
        if dictionaries.iter().any(Option::is_some) {
            b.set_attr(new, list, Some(Attr::array(dictionaries.into_iter().map(with_converted_types))));
        }
    }
    new
}

/// Converts the types that attributes such as `llvm.byval` name.
fn with_converted_types(dictionary: Option<Attr>) -> Attr {
    let convert = |&(name, value): &NamedAttr| {
        let ty = value.as_type().filter(|_| name.starts_with("llvm.")).and_then(convert_type);
        (name, ty.map_or(value, Attr::from))
    };
    Attr::dictionary(dictionary.and_then(Attr::as_dictionary).unwrap_or_default().iter().map(convert))
}
