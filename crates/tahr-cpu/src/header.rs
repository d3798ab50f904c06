//! The C declarations of a module's public functions.

use std::collections::BTreeMap;
use std::fmt::Write;

use tahr_dialects::llvm;
use tahr_ir::{Attr, Diagnostics, Ir, Module, Type, Value};

use crate::abi::by_value;
use crate::types::{member, member_count};

/// The most members of a struct that gets a declaration.
const MAX_FIELDS: u64 = 64;

/// The words that C or C++ keeps for itself, and `main`, which the caller has.
const RESERVED: &str = "\
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept const const_cast \
    consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum explicit export \
    extern false float for friend goto if inline int long main mutable namespace new noexcept not not_eq nullptr \
    operator or or_eq private protected public register reinterpret_cast requires restrict return short signed \
    sizeof static static_assert static_cast struct switch template this thread_local throw true try typedef typeid \
    typename typeof union unsigned using virtual void volatile while xor xor_eq";

const OPENING: &str = "\
// Written by Tahr. A memref argument is its descriptor's fields, or one pointer in a _mlir_ciface_ function.
#pragma once
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern \"C\" {
#endif
";

const CLOSING: &str = "\n#ifdef __cplusplus\n}\n#endif\n";

/// A header for C and C++ that declares the module's public functions. One that C cannot call is named in a comment.
/// A function's string attribute `tahr.header_comment` stands above its declaration.
pub fn c_header(module: &Module) -> Result<String, Diagnostics> {
    crate::leftovers::check(module)?;
    let (ir, mut structs, mut declarations) = (&module.ir, Structs::default(), String::new());
    for function in module.body().ops(ir).filter_map(|op| op.cast::<llvm::Func>(ir)) {
        let is_private = matches!(function.linkage(ir), llvm::Linkage::Internal | llvm::Linkage::Private);
        if is_private || !function.is_public(ir) || function.body(ir).is_empty(ir) {
            continue;
        }
        let name = function.sym_name(ir).0;
        let comment = function.attr(ir, "tahr.header_comment").and_then(Attr::as_str);
        if let Some(comment) = comment.filter(|_| !name.starts_with("_mlir_ciface_")) {
            let _ = writeln!(declarations, "/* {} */", comment.replace("*/", "* /"));
        }
        let _ = match structs.declaration(function, ir).filter(|_| is_identifier(name)) {
            Some(declaration) => writeln!(declarations, "{declaration}"),
            None => writeln!(declarations, "// C cannot declare \"{}\".", name.escape_default()),
        };
    }
    let guarded = |(name, fields): (&String, &String)| {
        format!(
            "\n#ifndef {name}_DEFINED\n#define {name}_DEFINED\ntypedef struct {name} {{\n{fields}}} {name};\n#endif\n"
        )
    };
    Ok(format!("{OPENING}{}\n{declarations}{CLOSING}", structs.0.iter().map(guarded).collect::<String>()))
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !RESERVED.split(' ').any(|word| word == name)
}

/// A scalar's name in C, with the space before a variable's name.
fn scalar(ty: Type) -> Option<&'static str> {
    Some(match ty.width() {
        _ if llvm::is_ptr(ty) => "void *",
        _ if ty == Type::f32() => "float ",
        _ if ty == Type::f64() => "double ",
        _ if ty.is_float() => return None,
        Some(1) => "bool ",
        Some(8) => "int8_t ",
        Some(16) => "int16_t ",
        Some(32) => "int32_t ",
        Some(64) => "int64_t ",
        _ => return None,
    })
}

/// The rank, if `ty` is laid out as the descriptor of a ranked memref.
fn descriptor_rank(ty: Type) -> Option<u64> {
    let (pointer, index) = (llvm::ptr_type(), Type::i64());
    match llvm::as_struct(ty)?.fields.strip_prefix(&[pointer, pointer, index])? {
        [] => Some(0),
        [sizes, strides] if sizes == strides => {
            llvm::as_array(*sizes).filter(|array| array.element == index && array.len > 0).map(|array| array.len)
        }
        _ => None,
    }
}

/// The type that a wrapper reads or writes through its argument.
fn pointee(argument: Value, ir: &Ir) -> Option<Type> {
    let usage = argument.single_use(ir)?;
    match usage.user.name(ir) {
        "llvm.load" => Some(usage.user.result(ir).ty(ir)),
        "llvm.store" if usage.position == 1 => Some(usage.user.operand(ir, 0).ty(ir)),
        _ => None,
    }
}

/// The fields of each struct, by its name. A name says what the fields are, so that headers can be used together.
#[derive(Default)]
struct Structs(BTreeMap<String, String>);

impl Structs {
    /// The name of a descriptor, or of a struct of scalars and descriptors.
    fn name(&mut self, ty: Type) -> Option<String> {
        let (name, fields) = match descriptor_rank(ty) {
            Some(rank) => {
                let mut fields = "  void *allocated;\n  void *aligned;\n  int64_t offset;\n".to_owned();
                fields.extend((rank > 0).then(|| format!("  int64_t sizes[{rank}];\n  int64_t strides[{rank}];\n")));
                (format!("TahrMemRef{rank}"), fields)
            }
            None => {
                llvm::as_struct(ty).filter(|record| !record.packed)?;
                let (mut name, mut fields) = ("TahrStruct".to_owned(), String::new());
                for index in 0..member_count(ty).filter(|count| (1..=MAX_FIELDS).contains(count))? {
                    let (_, field) = member(ty, index)?;
                    let field = match descriptor_rank(field) {
                        Some(_) => format!("{} ", self.name(field)?),
                        None => scalar(field)?.to_owned(),
                    };
                    let _ = write!(name, "_{}", field.replace("void *", "ptr").trim_end().trim_end_matches("_t"));
                    let _ = writeln!(fields, "  {field}field{index};");
                }
                (name, fields)
            }
        };
        // A struct's own name sorts after those of the descriptors in it.
        self.0.insert(name.clone(), fields);
        Some(name)
    }

    fn result(&mut self, ty: Type) -> Option<String> {
        let Some(record) = llvm::as_struct(ty) else { return scalar(ty).map(String::from) };
        // C packs small fields into shared registers, and has its own rules for floats.
        let is_word = |&field: &Type| field == Type::i64() || llvm::is_ptr(field);
        let in_memory = llvm::layout_of(ty)?.size > 16 && !record.fields.iter().all(|field| field.is_float());
        let agrees = in_memory || record.fields.iter().all(is_word) || record.fields == [Type::f64(); 2];
        agrees.then(|| self.name(ty)).flatten().map(|name| name + " ")
    }

    fn declaration(&mut self, function: llvm::Func, ir: &Ir) -> Option<String> {
        let (name, ty) = (function.sym_name(ir).0, function.function_type(ir));
        let attributes = function.arg_attrs(ir).unwrap_or_default();
        if attributes
            .iter()
            .any(|attributes| by_value(Some(attributes)).is_some() || attributes.get("llvm.sret").is_some())
        {
            return None;
        }
        let mut parameters = Vec::new();
        for (position, &argument) in function.body(ir).arguments(ir).iter().enumerate() {
            let record =
                pointee(argument, ir).filter(|_| name.starts_with("_mlir_ciface_")).and_then(|ty| self.name(ty));
            let ty = record.map(|record| record + " *").or_else(|| scalar(argument.ty(ir)).map(String::from))?;
            parameters.push(format!("{ty}arg{position}"));
        }
        parameters.extend(ty.variadic.then(|| "...".to_owned()));
        parameters.extend(parameters.is_empty().then(|| "void".to_owned()));
        let result = ty.result.map_or(Some("void ".to_owned()), |result| self.result(result))?;
        Some(format!("{result}{name}({});", parameters.join(", ")))
    }
}
