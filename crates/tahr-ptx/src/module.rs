//! From a module to its PTX: the header, globals, prototypes, and then the functions.

use std::fmt::Write;

use tahr_dialects::llvm::{self, FuncType, Linkage};
use tahr_ir::{Ir, Location, Op, Result, SymbolTable, Type};

use crate::data::Image;
use crate::emit::Space;
use crate::signature::{heading, is_kernel, symbol};
use crate::types::{Types, layout};
use crate::{Chip, translate};

const CLUSTER_BOUNDS: [&str; 2] = ["nvvm.cluster_dim", "nvvm.cluster_max_blocks"];

/// What the functions of a module share.
pub(crate) struct Unit<'a> {
    pub ir: &'a Ir,
    pub symbols: SymbolTable,
    pub chip: Chip,
}

/// Whether the driver has a function of this name and type.
pub(crate) fn is_of_driver(function: llvm::Func, ir: &Ir) -> bool {
    let (pointer, size) = (llvm::ptr_type(), Type::i64());
    let ty = match function.sym_name(ir).0 {
        "vprintf" => FuncType::new(&[pointer, pointer], Some(Type::i32())),
        "__assertfail" => FuncType::new(&[pointer, pointer, Type::i32(), pointer, size], None),
        "malloc" => FuncType::new(&[size], Some(pointer)),
        "free" => FuncType::new(&[pointer], None),
        _ => return false,
    };
    *function.function_type(ir) == ty
}

/// The memory that a global lies in.
pub(crate) fn home(global: llvm::Global, ir: &Ir) -> Result<Space, String> {
    match Space::numbered(global.addr_space(ir).cast_unsigned())? {
        Space::Local => Err("needs a global in a thread's private memory, which PTX does not have".into()),
        Space::Generic => Ok(Space::Global),
        space => Ok(space),
    }
}

fn variable(global: llvm::Global, ir: &Ir) -> Result<String, String> {
    let (space, whole, image) = (home(global, ir)?, layout(global.global_type(ir))?, Image::of_global(global, ir)?);
    // Atomics on narrow scalars work on whole words.
    let (align, size) = (global.alignment(ir).map_or(0, i64::unsigned_abs).max(whole.align), whole.size.max(1));
    let (align, size) = if global.constant(ir) { (align, size) } else { (align.max(4), size.next_multiple_of(4)) };
    let start = format!("{} .align {align} .b8 {}", space.suffix(), symbol(global.sym_name(ir).0));
    let is_defined = global.value(ir).is_some() || !global.initializer(ir).is_empty(ir);
    let linkage = if global.linkage(ir) == Linkage::External { ".visible " } else { "" };
    match space {
        _ if global.thread_local_(ir) => Err("is thread-local, which no global of the device can be".into()),
        Space::Shared if !image.0.is_empty() || global.value(ir).is_some() => {
            Err("is in shared memory, which cannot start with a value".into())
        }
        Space::Shared if whole.size == 0 => Ok(format!(".extern {start}[];")),
        Space::Shared => Ok(format!("{start}[{size}];")),
        _ if !is_defined && global.linkage(ir) == Linkage::External => {
            Err("is only declared, but a module of the device must hold all that it uses".into())
        }
        _ if image.0.is_empty() => Ok(format!("{linkage}{start}[{size}];")),
        _ => {
            let spell = |line: &[u8]| line.iter().map(u8::to_string).collect::<Vec<_>>().join(", ");
            let lines: Vec<_> = image.0.chunks(24).map(spell).collect();
            Ok(format!("{linkage}{start}[{size}] = {{\n\t{}}};", lines.join(",\n\t")))
        }
    }
}

/// The PTX for `module`, a `gpu.module` or `builtin.module` that verifies and holds only the llvm and nvvm dialects.
///
/// Each `llvm.func` with the attribute `nvvm.kernel` becomes an entry. In its name, `$` and two hexadecimal digits
/// stand for each character that C does not allow there. What cannot be compiled is an error at its op.
pub fn emit(ir: &Ir, module: Op, chip: Chip) -> Result<String> {
    emit_with_origins(ir, module, chip).map(|(text, _)| text)
}

/// The text of [`emit`], and for each of its lines the location of the op that it came from, if there is one.
pub fn emit_with_origins(ir: &Ir, module: Op, chip: Chip) -> Result<(String, Vec<Option<Location>>)> {
    let mut origins = Vec::new();
    let (unit, mut types) = (Unit { ir, symbols: SymbolTable::new(ir, module), chip }, Types::default());
    let (mut declarations, mut definitions) = (String::new(), String::new());
    for op in module.regions(ir).iter().flat_map(|region| region.ops(ir)) {
        let blame = |message: String| op.error(ir, message);
        if let Some(global) = op.cast::<llvm::Global>(ir) {
            _ = writeln!(declarations, "{}", variable(global, ir).map_err(blame)?);
        } else if let Some(function) = op.cast::<llvm::Func>(ir) {
            if !function.body(ir).is_empty(ir) {
                let heading = heading(function, &mut types, ir).map_err(blame)?;
                if !is_kernel(function, ir) {
                    _ = writeln!(declarations, "{heading};");
                } else if chip.number() < 90 && CLUSTER_BOUNDS.iter().any(|name| op.attr(ir, name).is_some()) {
                    return Err(blame(format!("has clusters, which need sm_90 or later, but the chip is {chip}")));
                }
                let linkage = if is_kernel(function, ir) { ".visible " } else { "" };
                let (body, body_origins) = translate::body(&unit, function, &mut types)?;
                _ = write!(definitions, "\n{linkage}{heading}\n{{\n{body}}}\n");
                let heading_origins = heading.lines().map(|_| Some(op.location(ir)));
                origins
                    .extend([None].into_iter().chain(heading_origins).chain([None]).chain(body_origins).chain([None]));
            } else if is_of_driver(function, ir) {
                _ = writeln!(declarations, ".extern {};", heading(function, &mut types, ir).map_err(blame)?);
            }
        } else if !matches!(op.name(ir), "llvm.comdat" | "llvm.module_flags") {
            return Err(blame(translate::refusal(op, ir)));
        }
    }
    let head = format!("{}{}{declarations}", chip.header(), if declarations.is_empty() { "" } else { "\n" });
    origins.splice(..0, head.lines().map(|_| None));
    Ok((head + &definitions, origins))
}
