//! Checking the attributes named `dlti.something` on an op.

use rustc_hash::FxHashMap;
use tahr_ir::builtin::ModuleOp;
use tahr_ir::{Attr, Custom, Ir, Op, Result, Type, TypeKind, ensure};

use super::{DataLayoutSpec, Entry, Key, Map, TargetSystemSpec};

/// The names in a data layout that start with `dlti.`.
const FACTS: &[&str] = &[
    "endianness",
    "mangling_mode",
    "default_memory_space",
    "alloca_memory_space",
    "program_memory_space",
    "global_memory_space",
    "stack_alignment",
    "function_pointer_alignment",
    "legal_int_widths",
];

pub(super) fn attribute(op: Op, ir: &Ir, name: &str, value: Attr) -> Result {
    let fits = match name {
        DataLayoutSpec::NAME => value.downcast::<DataLayoutSpec>().is_some(),
        TargetSystemSpec::NAME => value.downcast::<TargetSystemSpec>().is_some(),
        Map::NAME => value.downcast::<Map>().is_some(),
        _ => return Err(op.error(ir, format_args!("has the attribute '{name}', which dlti does not define"))),
    };
    ensure!(fits, op, ir, "needs '{name}' to be a #{name}, but it is {value}");
    match value.downcast() {
        Some(layout) if op.is::<ModuleOp>(ir) => module_layout(op, ir, layout),
        _ => Ok(()),
    }
}

fn layouts(op: Op, ir: &Ir) -> impl Iterator<Item = &'static DataLayoutSpec> {
    op.attributes(ir).iter().filter_map(|entry| entry.1.downcast())
}

fn module_layout(module: Op, ir: &Ir, layout: &DataLayoutSpec) -> Result {
    ensure!(layouts(module, ir).count() == 1, module, ir, "has more than one data layout");
    for entry in &layout.0 {
        check_entry(entry).map_err(|why| module.error(ir, format_args!("has the layout key {}, {why}", entry.key)))?;
    }
    let own: FxHashMap<_, _> = layout.0.iter().map(|entry| (entry.key, entry.value)).collect();
    for outer in module.ancestors(ir).filter(|outer| outer.is::<ModuleOp>(ir)) {
        for Entry { key, value } in layouts(outer, ir).flat_map(|layout| &layout.0) {
            let agrees = matches!(key, Key::Type(_)) || own.get(key).is_none_or(|own| own == value);
            ensure!(agrees, module, ir, "gives {key} another value than a module around it does");
        }
    }
    Ok(())
}

fn check_entry(&Entry { key, value }: &Entry) -> Result<(), &'static str> {
    let require = |holds: bool, otherwise| if holds { Ok(()) } else { Err(otherwise) };
    // `[size,] required[, preferred[, index width]]`
    let alignments = |counts: [usize; 2], required: usize| {
        let dense =
            value.as_dense().filter(|dense| dense.ty().scalar() == Type::i64() && counts.contains(&dense.len()));
        let numbers: Vec<_> = dense.iter().flat_map(|dense| dense.iter()).map(Attr::as_i64).collect();
        !numbers.is_empty() && numbers.get(required + 1).is_none_or(|preferred| *preferred >= numbers[required])
    };
    let wants_pair = "which takes one or two dense i64: the required alignment, and a preferred one no smaller";
    match key {
        Key::Name("dlti.endianness") => {
            require(matches!(value.as_str(), Some("big" | "little")), "which takes \"big\" or \"little\"")
        }
        Key::Name(name) => {
            require(name.strip_prefix("dlti.").is_none_or(|fact| FACTS.contains(&fact)), "which dlti does not define")
        }
        Key::Type(ty) => match ty.kind() {
            TypeKind::Index => require(value.as_int().is_some(), "which takes a width"),
            TypeKind::Integer(..) | TypeKind::Float(_) => require(alignments([1, 2], 0), wants_pair),
            TypeKind::Custom(custom) if custom.name() == "llvm.struct" => require(alignments([1, 2], 0), wants_pair),
            TypeKind::Custom(custom) if custom.name() == "llvm.ptr" => require(
                alignments([3, 4], 1),
                "which takes three or four dense i64: size, required and preferred alignment, and index width",
            ),
            TypeKind::Custom(custom) if custom.name() == "llvm.array" => Ok(()),
            _ => Err("whose layout cannot be set"),
        },
    }
}
