//! The code that goes into an object beside the program's own. It is written in the llvm dialect, and so serves
//! every target.

use cranelift_module::Linkage;
use rustc_hash::FxHashSet;
use tahr_ir::{Diagnostics, Module, Type, intern};

use crate::codegen::Generator;
use crate::emit::Element;
use crate::program::Program;

/// What the program's own `main` is called in an executable.
const DISPLACED_MAIN: &str = "tahr.main";

fn compile(text: &str, generator: &Generator) -> Result<Program, Diagnostics> {
    Program::compile(&Module::parse(&tahr_dialects::context(), text, "<support>")?, generator)
}

/// Defines those functions of the runtime that `program` uses and that have a fallback.
pub(crate) fn add_fallbacks(program: &mut Program, generator: &Generator) -> Result<(), Diagnostics> {
    let missing = |program: &Program| program.imports().into_iter().map(|import| import.0).collect::<FxHashSet<_>>();
    let mut wanted = missing(program);
    if !tahr_runtime::symbols().any(|(name, _)| wanted.contains(name)) {
        return Ok(());
    }
    let mut fallbacks = compile(include_str!("fallbacks.mlir"), generator)?;
    while fallbacks.defined().any(|name| wanted.contains(name)) {
        program.functions.extend(fallbacks.functions.extract_if(.., |function| wanted.contains(function.name)));
        program.globals.extend(fallbacks.globals.extract_if(.., |global| wanted.contains(global.name)));
        wanted = missing(program);
    }
    Ok(())
}

/// Adds the C `main`, which calls `entry` and deals with its result.
pub(crate) fn add_main(
    program: &mut Program,
    entry: &str,
    result: Option<(Type, Element)>,
    generator: &Generator,
) -> Result<(), Diagnostics> {
    let (ty, finish) = match result {
        None => (String::new(), "%status = llvm.call @tahr.finish(%zero)".to_owned()),
        Some((ty, Element::Int(32))) => (ty.to_string(), "%status = llvm.call @tahr.finish(%result)".to_owned()),
        Some((ty, element)) => {
            let (cast, wide) = match element {
                Element::Int(1) => ("zext", "i64"),
                Element::Int(64) => ("bitcast", "i64"),
                Element::Int(_) => ("sext", "i64"),
                Element::F64 => ("bitcast", "f64"),
                _ => ("fpext", "f64"),
            };
            let print = format!(
                "%wide = llvm.{cast} %result : {ty} to {wide}\nllvm.call @tahr.print.{wide}(%wide) : ({wide}) -> ()"
            );
            (ty.to_string(), format!("{print}\n%status = llvm.call @tahr.finish(%zero)"))
        }
    };
    let text = format!(
        "{shared}
        llvm.func @tahr.entry() {arrow} {ty}
        llvm.func @main() -> i32 {{
          %zero = llvm.mlir.constant(0 : i32) : i32
          {name} llvm.call @tahr.entry() : () -> ({ty})
          {finish} : (i32) -> i32
          llvm.return %status : i32
        }}",
        shared = include_str!("main.mlir"),
        arrow = if result.is_some() { "->" } else { "" },
        name = if result.is_some() { "%result =" } else { "" },
    );
    let mut main = compile(&text, generator)?;
    main.rename("tahr.entry", if entry == "main" { DISPLACED_MAIN } else { intern(entry) });
    program.rename("main", DISPLACED_MAIN);
    // As in the JIT, a function called `write` or `free` must not take the C library's place for the runtime.
    program.functions.iter_mut().for_each(|function| function.linkage = Linkage::Local);
    program.globals.iter_mut().for_each(|global| global.linkage = Linkage::Local);
    program.functions.append(&mut main.functions);
    program.globals.append(&mut main.globals);
    Ok(())
}
