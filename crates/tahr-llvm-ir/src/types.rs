//! Types.

use rustc_hash::FxHashSet;
use tahr_dialects::llvm::{self, FuncType, StructType};
use tahr_ir::{FloatKind, Type, TypeKind, with_stack};

use crate::{Emitter, Text, spelling};

/// The named structs that have come up, with the lines that define them.
#[derive(Default)]
pub struct NamedStructs {
    seen: FxHashSet<&'static str>,
    pub definitions: String,
}

/// The widest integer that LLVM has.
const MAX_WIDTH: u32 = 1 << 23;

/// What stands before and after the fields of a struct, in its type and in its constants.
pub fn braces(record: &StructType) -> (&'static str, &'static str) {
    if record.packed { ("<{ ", " }>") } else { ("{ ", " }") }
}

impl Emitter<'_> {
    pub fn ty(&mut self, ty: Type) -> Text {
        let mut text = String::new();
        self.write_type(&mut text, ty).map(|()| text)
    }

    /// The type of a function's result.
    pub fn result_type(&mut self, result: Option<Type>) -> Text {
        result.map_or(Ok("void".into()), |ty| self.ty(ty))
    }

    pub fn function_type(&mut self, function: &FuncType) -> Text {
        let mut params: Vec<_> = function.params.iter().map(|&param| self.ty(param)).collect::<Result<_, _>>()?;
        params.extend(function.variadic.then(|| "...".into()));
        Ok(format!("{} ({})", self.result_type(function.result)?, params.join(", ")))
    }

    fn write_type(&mut self, out: &mut String, ty: Type) -> Result<(), String> {
        if let Some(array) = llvm::as_array(ty) {
            *out += &format!("[{} x ", array.len);
            with_stack(|| self.write_type(out, array.element))?;
            out.push(']');
        } else if let Some(record) = llvm::as_struct(ty) {
            with_stack(|| self.write_struct(out, record))?;
        } else if let Some(vector) = ty.as_vector().filter(|_| llvm::is_compatible_vector(ty)) {
            let scale = if ty.is_scalable() { "vscale x " } else { "" };
            *out += &format!("<{scale}{} x {}>", vector.shape[0], self.ty(vector.element)?);
        } else {
            *out += &scalar(ty).ok_or_else(|| format!("uses the type {ty}, which cannot be written as LLVM IR"))?;
        }
        Ok(())
    }

    fn write_struct(&mut self, out: &mut String, record: &StructType) -> Result<(), String> {
        let Some(name) = record.name else { return self.write_fields(out, record) };
        let reference = spelling::name('%', name);
        if self.named_structs.seen.insert(name) {
            let mut body = String::new();
            if record.is_opaque() {
                body += "opaque"
            } else {
                self.write_fields(&mut body, record)?
            }
            self.named_structs.definitions += &format!("{reference} = type {body}\n");
        }
        *out += &reference;
        Ok(())
    }

    fn write_fields(&mut self, out: &mut String, record: &StructType) -> Result<(), String> {
        let (open, close) = braces(record);
        *out += open;
        for (position, &field) in record.fields.iter().enumerate() {
            *out += if position == 0 { "" } else { ", " };
            self.write_type(out, field)?;
        }
        *out += close;
        Ok(())
    }
}

fn scalar(ty: Type) -> Option<String> {
    if let Some(space) = llvm::address_space(ty) {
        return Some(format!("ptr{}", spelling::address_space(space)));
    }
    let word = match ty.kind() {
        TypeKind::Integer(width @ 1..=MAX_WIDTH, _) if ty.is_signless_integer() => return Some(format!("i{width}")),
        TypeKind::Float(FloatKind::F16) => "half",
        TypeKind::Float(FloatKind::BF16) => "bfloat",
        TypeKind::Float(FloatKind::F32) => "float",
        TypeKind::Float(FloatKind::F64) => "double",
        TypeKind::Float(FloatKind::F80) => "x86_fp80",
        TypeKind::Float(FloatKind::F128) => "fp128",
        TypeKind::Custom(own) => {
            own.name().strip_prefix("llvm.").filter(|word| ["token", "x86_amx", "ppc_fp128"].contains(word))?
        }
        _ => return None,
    };
    Some(word.into())
}
