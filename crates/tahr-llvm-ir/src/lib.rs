//! Writes a module in the llvm dialect as text for LLVM 22's `opt`, `llc` and `clang`.
//!
//! Intrinsics go without declarations and type suffixes, which LLVM's parser works out. What only informs the optimiser
//! or the debugger is left out: debug information, alias scopes, TBAA, loop annotations, branch weights, and function
//! attributes such as `passthrough` and `target_features`. Exceptions, block addresses, operand bundles on calls,
//! aliases, comdats and constrained floats are errors.
#![forbid(unsafe_code)]

mod calls;
mod constants;
mod function;
mod globals;
mod initializer;
mod instructions;
mod spelling;
mod types;

use tahr_dialects::llvm::{Func, Global, GlobalCtors, GlobalDtors};
use tahr_ir::{Diagnostic, Diagnostics, Ir, Module, Op, Result};

use crate::spelling::string;

/// Text, or why there is none in words that follow the name of the op at fault.
type Text = Result<String, String>;

/// The LLVM IR of a verified module, for the target `triple`. Each function or global gives at most one error.
///
/// ```
/// let source = "llvm.func @twice(%x: i32) -> i32 { %y = llvm.add %x, %x : i32  llvm.return %y : i32 }";
/// let module = tahr_ir::Module::parse(&tahr_dialects::context(), source, "twice.mlir")?;
/// assert!(tahr_llvm_ir::emit(&module, "x86_64-unknown-linux-gnu")?.contains("%v1 = add i32 %v0, %v0"));
/// # Ok::<(), tahr_ir::Diagnostics>(())
/// ```
pub fn emit(module: &Module, triple: &str) -> Result<String, Diagnostics> {
    let ir = &module.ir;
    let mut emitter = Emitter { module, ir, named_structs: Default::default() };
    let (mut body, mut errors) = (String::new(), Vec::new());
    for op in module.body().ops(ir) {
        match emitter.top_level(op) {
            Ok(text) => body += &text,
            Err(error) => errors.push(error),
        }
    }
    body += &emitter.constructors_and_destructors();
    Diagnostics(errors).into_result()?;
    let layout = module.root.attr(ir, "llvm.data_layout").and_then(|layout| layout.as_bytes());
    let layout = layout.map(|layout| format!("target datalayout = {}\n", string(layout))).unwrap_or_default();
    Ok(format!("{layout}target triple = {}\n\n{}{body}", string(triple.as_bytes()), emitter.named_structs.definitions))
}

struct Emitter<'a> {
    module: &'a Module,
    ir: &'a Ir,
    named_structs: types::NamedStructs,
}

impl<'a> Emitter<'a> {
    fn top_level(&mut self, op: Op) -> Result<String> {
        if let Some(function) = op.cast::<Func>(self.ir) {
            self.function(function)
        } else if let Some(global) = op.cast::<Global>(self.ir) {
            self.global(global)
        } else if op.is::<GlobalCtors>(self.ir) || op.is::<GlobalDtors>(self.ir) {
            Ok(String::new())
        } else {
            Err(self.blame(op)(unsupported(op, self.ir)))
        }
    }

    /// Turns a reason into an error at `op`.
    fn blame(&self, op: Op) -> impl Fn(String) -> Diagnostic + use<'a> {
        let ir = self.ir;
        move |why| op.error(ir, why)
    }
}

fn unsupported(op: Op, ir: &Ir) -> String {
    if op.name(ir).starts_with("llvm.") {
        "cannot be written as LLVM IR here".into()
    } else {
        "must be lowered to the llvm dialect before it can be written as LLVM IR; try --convert-to-llvm".into()
    }
}
