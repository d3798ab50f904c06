//! Names, and how arguments and results are passed.

use std::fmt::Write;

use tahr_dialects::llvm;
use tahr_gpu::{gpu, nvvm};
use tahr_ir::{Attr, Ir, Type};

use crate::emit::{Kind, Place, Val, Writer};
use crate::types::{Types, check_storable, layout};

/// What a symbol is called in PTX. Other characters than those of C's names become `$` and two hexadecimal digits, so
/// no symbol can be one of the emitter's own names, such as `$L1` and `$param1`.
pub(crate) fn symbol(name: &str) -> String {
    let (mut spelled, is_reserved) = (String::new(), matches!(name, "_" | "WARP_SZ" | "function_name" | "inlined_at"));
    for (position, byte) in name.bytes().enumerate() {
        let is_refused_first = position == 0 && (is_reserved || byte.is_ascii_digit());
        match (byte.is_ascii_alphanumeric() || byte == b'_') && !is_refused_first {
            true => spelled.push(byte.into()),
            false => _ = write!(spelled, "${byte:02x}"),
        }
    }
    if spelled.is_empty() { "$unnamed".into() } else { spelled }
}

pub(crate) fn is_kernel(function: llvm::Func, ir: &Ir) -> bool {
    [nvvm::KERNEL, gpu::KERNEL].iter().any(|name| function.attr(ir, name).is_some())
}

/// A variable in the parameter space.
pub(crate) struct Parameter {
    pub name: String,
    pub ty: Type,
    /// Whether the host fills it. It then has the layout that the type has in memory.
    pub is_of_kernel: bool,
}

impl Parameter {
    /// What it is declared as, if it is one scalar.
    fn scalar(&self, types: &mut Types) -> Result<Option<Kind>, String> {
        let least = if self.is_of_kernel { 8 } else { 32 };
        Ok(match *types.leaves(self.ty)? {
            [leaf] if !llvm::is_aggregate(self.ty) && !self.ty.is_vector() => Some(match leaf.kind {
                Kind::F32 | Kind::F64 => leaf.kind,
                kind => Kind::Int(kind.width().next_power_of_two().max(least)),
            }),
            _ => None,
        })
    }

    pub fn declaration(&self, types: &mut Types) -> Result<String, String> {
        let (name, whole) = (&self.name, layout(self.ty)?);
        if let Some(kind) = self.scalar(types)? {
            return Ok(format!(".param .{}{} {name}", if kind.format().is_some() { 'f' } else { 'b' }, kind.width()));
        }
        // Between functions of the device, each lane of a lone vector has bytes of its own.
        if self.is_of_kernel || llvm::is_aggregate(self.ty) {
            check_storable(self.ty)?;
        }
        let end =
            types.leaves(self.ty)?.last().map_or(1, |leaf| leaf.offset + u64::from(leaf.kind.width().div_ceil(8)));
        Ok(format!(".param .align {} .b8 {name}[{}]", whole.align.min(128), whole.size.max(end)))
    }

    pub fn read<'w>(
        &self,
        writer: &'w Writer,
        place: Place<'_, 'w>,
        types: &mut Types,
    ) -> Result<Vec<Val<'w>>, String> {
        let (scalar, align, mut row) = (self.scalar(types)?, layout(self.ty)?.align, Vec::new());
        for &leaf in types.leaves(self.ty)?.iter() {
            let mut value = match scalar {
                Some(kind) => writer.load(place, 0, kind, 8).resize(leaf.kind.width(), false).reinterpret(leaf.kind),
                None => writer.load(place, leaf.offset, leaf.kind, leaf.align(align)),
            };
            value.space = leaf.space();
            row.push(value);
        }
        Ok(row)
    }

    pub fn write<'w>(&self, writer: &'w Writer, row: &[Val<'w>], types: &mut Types) -> Result<(), String> {
        let (scalar, align, place) = (self.scalar(types)?, layout(self.ty)?.align, Place::Passed(&self.name));
        for (leaf, &value) in types.leaves(self.ty)?.iter().zip(row) {
            match scalar {
                Some(Kind::Int(width)) => writer.store(place, 0, value.bits().resize(width, false), 8),
                _ => writer.store(place, leaf.offset, value, leaf.align(align)),
            }
        }
        Ok(())
    }
}

/// The parameters and the result of a function. Their names start with `prefix`.
pub(crate) fn parameters(function: llvm::Func, prefix: &str, ir: &Ir) -> (Vec<Parameter>, Option<Parameter>) {
    let (ty, is_of_kernel) = (function.function_type(ir), is_kernel(function, ir));
    let inputs = ty.params.iter().enumerate();
    let inputs = inputs.map(|(position, &ty)| Parameter { name: format!("{prefix}{position}"), ty, is_of_kernel });
    (inputs.collect(), ty.result.map(|ty| Parameter { name: format!("{prefix}_result"), ty, is_of_kernel }))
}

/// All of a function before its body, but for its linkage.
pub(crate) fn heading(function: llvm::Func, types: &mut Types, ir: &Ir) -> Result<String, String> {
    let ((inputs, result), name) = (parameters(function, "$param", ir), symbol(function.sym_name(ir).0));
    if function.function_type(ir).variadic {
        return Err("is variadic, which no function of the device can be; use 'gpu.printf' to print".into());
    }
    if function.arg_attrs(ir).unwrap_or_default().iter().any(|entries| entries.get("llvm.byval").is_some()) {
        return Err(
            "has an 'llvm.byval' argument, which the PTX back end does not support; pass the value itself".into()
        );
    }
    let inputs = inputs.iter().map(|input| Ok(format!("\n\t{}", input.declaration(types)?)));
    let inputs = inputs.collect::<Result<Vec<_>, String>>()?.join(",");
    let mut text = match (is_kernel(function, ir), result) {
        (true, Some(_)) => return Err("is a kernel, so it cannot have a result".into()),
        (true, None) => format!(".entry {name}({inputs})"),
        (false, Some(result)) => return Ok(format!(".func ({}) {name}({inputs})", result.declaration(types)?)),
        (false, None) => return Ok(format!(".func {name}({inputs})")),
    };
    let directives = [
        ("reqntid", "reqntid"),
        ("maxntid", "maxntid"),
        ("minctasm", "minnctapersm"),
        ("maxnreg", "maxnreg"),
        ("cluster_dim", "reqnctapercluster"),
        ("cluster_max_blocks", "maxclusterrank"),
    ];
    let is_fixed = function.attr(ir, "nvvm.reqntid").is_some();
    for (attribute, directive) in directives.into_iter().filter(|pair| !is_fixed || pair.0 != "maxntid") {
        let numbers = |value: Attr| value.as_dense_array(Type::i32()).map_or(Vec::from_iter(value.as_i64()), Vec::from);
        if let Some(numbers) = function.attr(ir, &format!("nvvm.{attribute}")).map(numbers) {
            _ = write!(text, "\n.{directive} {}", numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(", "));
        }
    }
    Ok(text)
}
