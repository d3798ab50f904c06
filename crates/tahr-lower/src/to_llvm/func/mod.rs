//! From the func dialect to the llvm dialect, with MLIR's C ABI.

mod c_interface;
mod calls;
mod convention;
mod definition;

use convention::Convention;
use tahr_dialects::func;
use tahr_dialects::llvm::{self, FuncType};
use tahr_ir::{Attr, Builder, Op};
use tahr_rewrite::{Conversion, Converter, OptionDef, PassDef};

use super::runtime;
use super::types::convert_type;

/// The attribute that asks for a function's `_mlir_ciface_` form.
const EMIT_C_INTERFACE: &str = "llvm.emit_c_interface";

/// `--convert-func-to-llvm`.
pub(crate) static PASS: PassDef =
    PassDef::new("convert-func-to-llvm", "Converts functions and calls to the llvm dialect", |job| {
        let is_bare = job.flag("use-bare-ptr-memref-call-conv");
        let mut conversion = Conversion::new(convert_type);
        populate_with(&mut conversion, if is_bare { Convention::BarePointers } else { Convention::Descriptors });
        conversion.run(job)
    })
    .on_module()
    .options(&[
        super::INDEX_BITWIDTH,
        OptionDef::flag("use-bare-ptr-memref-call-conv", false, "Passes each memref as a pointer; it must be static"),
    ]);

/// `--llvm-request-c-wrappers`.
pub(crate) static REQUEST_C_WRAPPERS: PassDef =
    PassDef::new("llvm-request-c-wrappers", "Marks each function with 'llvm.emit_c_interface'", |job| {
        let functions: Vec<Op> = job.root.walk(job.ir).filter(|op| op.is::<func::Func>(job.ir)).collect();
        functions.into_iter().for_each(|function| job.ir.set_attr(function, EMIT_C_INTERFACE, Some(Attr::unit())));
        Ok(())
    });

/// Adds the patterns, for memrefs that are passed as descriptors.
pub(crate) fn populate(conversion: &mut Conversion) {
    populate_with(conversion, Convention::Descriptors);
}

fn populate_with(conversion: &mut Conversion, usual: Convention) {
    conversion
        .add(move |op, b, c| definition::function(op, b, c, usual))
        .add(move |op, b, c| calls::direct(op, b, c, usual))
        .add(move |op, b, c| calls::indirect(op, b, c, usual))
        .add(move |op, b, c| calls::leave(op, b, c, usual))
        .add(move |op, b, c| calls::address(op, b, c, usual));
}

/// Declares a function of the C library. The program may have a `func.func` for it, which is then converted early.
pub(super) fn declare(b: &mut Builder, c: &mut Converter, user: Op, name: &str, ty: FuncType) -> Option<llvm::Func> {
    if let Some(own) = c.symbols.lookup(b, user, name).and_then(|symbol| symbol.cast::<func::Func>(b))
        && own.body(b).is_empty(b)
    {
        definition::function(own, &mut Builder::before(b, own), c, Convention::Descriptors);
    }
    runtime::declare(b, c, name, ty)
}

/// Gives `to` the attributes of `from`. Those that it has a property for become that.
pub(super) fn copy_attributes(b: &mut Builder, from: Op, to: Op) {
    from.attributes(b).iter().for_each(|&(name, value)| b.set_attr(to, name, Some(value)));
}
