//! What may stand in the properties that hold any attribute, and in the dialect's attributes on other ops.

use tahr_ir::{Attr, Directive, Ir, Op, Result, Type, ensure, function};

use super::node::stripped;
use super::schemas as s;
use crate::llvm::{is_compatible, is_ptr};

macro_rules! rules {
    ($($name:ident = $summary:literal, $test:expr;)*) => {
        $(pub const $name: (&str, fn(Attr) -> bool) = ($summary, $test);)*
    };
}

fn is_list_of(attr: Attr, test: impl Fn(Attr) -> bool) -> bool {
    attr.as_array().is_some_and(|all| all.iter().copied().all(test))
}

rules! {
    ACCESS_GROUPS = "a list of #llvm.access_group", |attr| s::ACCESS_GROUP.has_all(attr);
    ALIAS_SCOPE = "an #llvm.alias_scope", |attr| s::ALIAS_SCOPE.has(attr);
    ALIAS_SCOPES = "a list of #llvm.alias_scope", |attr| s::ALIAS_SCOPE.has_all(attr);
    BLOCK_ADDRESS = "an #llvm.blockaddress", |attr| s::BLOCK_ADDRESS.has(attr);
    BLOCK_TAG = "an #llvm.blocktag", |attr| s::BLOCK_TAG.has(attr);
    DEBUG_EXPRESSION = "an #llvm.di_expression", |attr| s::DI_EXPRESSION.has(attr);
    DEBUG_GLOBALS = "a list of #llvm.di_global_variable_expression",
        |attr| s::DI_GLOBAL_VARIABLE_EXPRESSION.has_all(attr);
    DEBUG_LABEL = "an #llvm.di_label", |attr| s::DI_LABEL.has(attr);
    DEBUG_VARIABLE = "an #llvm.di_local_variable", |attr| s::DI_LOCAL_VARIABLE.has(attr);
    DEREFERENCEABLE = "an #llvm.dereferenceable", |attr| s::DEREFERENCEABLE.has(attr);
    DICTIONARIES = "a list of dictionaries", |attr| is_list_of(attr, |one| one.as_dictionary().is_some());
    FRAME_POINTER = "an #llvm.framePointerKind", |attr| s::FRAME_POINTER.has(attr);
    I32S = "a list of i32", |attr| is_list_of(attr, |one| one.ty() == Some(Type::i32()));
    LOOP = "an #llvm.loop_annotation", |attr| s::LOOP_ANNOTATION.has(attr);
    MEMORY_EFFECTS = "an #llvm.memory_effects", |attr| s::MEMORY_EFFECTS.has(attr);
    MODULE_FLAGS = "a list of #llvm.mlir.module_flag", |attr| s::MODULE_FLAG.has_all(attr);
    NOT_NEGATIVE = "0 or more", |attr| attr.as_i64().is_some_and(|number| number >= 0);
    STRINGS = "a list of strings", |attr| is_list_of(attr, |one| one.as_bytes().is_some());
    SYMBOL = "a symbol reference", |attr| attr.as_symbol().is_some();
    SYMBOLS = "a list of symbols", |attr| is_list_of(attr, |one| matches!(one.as_symbol(), Some([_])));
    TARGET_FEATURES = "an #llvm.target_features", |attr| s::TARGET_FEATURES.has(attr);
    TBAA_TAGS = "a list of #llvm.tbaa_tag", |attr| s::TBAA_TAG.has_all(attr);
    UWTABLE = "an #llvm.uwtableKind", |attr| s::UWTABLE.has(attr);
    VEC_TYPE_HINT = "an #llvm.vec_type_hint", |attr| s::VEC_TYPE_HINT.has(attr);
    VSCALE_RANGE = "an #llvm.vscale_range", |attr| s::VSCALE_RANGE.has(attr);
}

macro_rules! short_forms {
    ($($name:ident = $schema:path;)*) => {$(
        pub const $name: Directive =
            stripped(|p, fields| $schema.parse_stripped(p).map(|attr| fields.set_property(0, attr)));
    )*};
}

short_forms! {
    SHORT_ALIAS_SCOPE = s::ALIAS_SCOPE;
    SHORT_BLOCK_ADDRESS = s::BLOCK_ADDRESS;
    SHORT_BLOCK_TAG = s::BLOCK_TAG;
    SHORT_DEBUG_LABEL = s::DI_LABEL;
    SHORT_DEREFERENCEABLE = s::DEREFERENCEABLE;
}

/// Checks an attribute named `llvm.*` on any op.
pub fn verify_attribute(op: Op, ir: &Ir, name: &str, value: Attr) -> Result {
    if name == "llvm.data_layout" {
        let layout = value.as_str().ok_or_else(|| op.error(ir, "needs a string in 'llvm.data_layout'"))?;
        if let Some(part) = layout.split('-').find(|part| !layout.is_empty() && !is_layout_part(part)) {
            return Err(op.error(ir, format_args!("has '{part}' in its data layout, which means nothing to LLVM")));
        }
    }
    Ok(())
}

/// Checks the outline of a part only: a known letter, then numbers.
fn is_layout_part(part: &str) -> bool {
    let numbers = ["ni", "Fi", "Fn", "pu", "pe", "S", "P", "G", "A", "p", "i", "v", "f", "a", "n", "s"];
    let are_numbers = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
    matches!(part.as_bytes(), b"e" | b"E" | [b'm', b':', _])
        || numbers.iter().any(|letter| part.strip_prefix(letter).is_some_and(are_numbers))
}

/// Checks the `llvm.*` attributes of a function's arguments and results.
pub fn verify_parameters(op: Op, ir: &Ir, params: &[Type], results: &[Type]) -> Result {
    if op.attr(ir, "arg_attrs").is_none() && op.attr(ir, "res_attrs").is_none() {
        return Ok(());
    }
    let entries = |list, position| function::attributes_at(op, ir, list, position).and_then(Attr::as_dictionary);
    for (position, &ty) in params.iter().enumerate() {
        let entries = entries("arg_attrs", position).unwrap_or_default();
        entries.iter().try_for_each(|&(name, value)| verify_parameter(op, ir, name, value, ty))?;
    }
    for (position, &ty) in results.iter().enumerate() {
        for &(name, value) in entries("res_attrs", position).unwrap_or_default() {
            let is_barred = name.strip_prefix("llvm.").is_some_and(|name| ARGUMENTS_ONLY.contains(&name));
            ensure!(!is_barred, op, ir, "cannot have '{name}' on its result");
            verify_parameter(op, ir, name, value, ty)?;
        }
    }
    Ok(())
}

const ARGUMENTS_ONLY: &[&str] = &[
    "alignstack",
    "allocalign",
    "allocptr",
    "byref",
    "byval",
    "inalloca",
    "nest",
    "nocapture",
    "nofree",
    "preallocated",
    "readnone",
    "readonly",
    "returned",
    "sret",
    "writeonly",
];

fn verify_parameter(op: Op, ir: &Ir, name: &str, value: Attr, ty: Type) -> Result {
    let (unit, typed) = (("no value", value == Attr::unit()), ("a type", value.as_type().is_some()));
    let number = ("an integer", value.as_int().is_some());
    let (pointer, integer, any) = (("pointers", is_ptr(ty)), ("integers", ty.is_integer()), ("all types", true));
    let ((kind, has_kind), (subject, has_subject)) = match name.strip_prefix("llvm.").unwrap_or_default() {
        "noalias" | "readonly" | "readnone" | "writeonly" | "nest" | "nocapture" | "nofree" | "nonnull" => {
            (unit, pointer)
        }
        "sret" | "byval" | "byref" | "elementtype" | "inalloca" | "preallocated" => (typed, pointer),
        "align" | "dereferenceable" | "dereferenceable_or_null" => (number, pointer),
        "alignstack" => (number, any),
        "signext" | "zeroext" => (unit, integer),
        "noundef" | "inreg" | "returned" => (unit, any),
        _ => return Ok(()),
    };
    ensure!(has_kind, op, ir, "must give '{name}' {kind}");
    ensure!(has_subject || !is_compatible(ty), op, ir, "can have '{name}' only on {subject}, not on {ty}");
    Ok(())
}
