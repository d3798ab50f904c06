//! From text or built IR to code in this process.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tahr_cpu::Jit;
use tahr_dialects::{func, llvm};
use tahr_ir::{Context, Diagnostic, Diagnostics, Ir, Location, Module, Op, SymbolTable, Type};
use tahr_mg::Purpose;
use tahr_rewrite::{PassManager, Passes, Pipeline, Report};

use super::arguments::Parameter;
use super::compiled::{Compiled, Signature, entry_name};
use super::host::{Binding, Host, HostFunction};
use super::{Error, stubs, words, writes};
use crate::{CompileOptions, Level, Tool};

type Bindings = BTreeMap<&'static str, Arc<Binding>>;

/// Reads, transforms and compiles modules. One compiler can serve any number of them, on any number of threads.
///
/// ```
/// use tahr::prelude::*;
///
/// let compiler = Compiler::new();
/// let module = compiler.parse("def centre(x: tensor[?x2]) = x - col_mean(x)", "centre.mg")?;
/// let compiled = compiler.compile(module)?;
/// let points = [1.0, 10.0, 3.0, 30.0];
/// // SAFETY: Mountain Goat checks every size.
/// let centred: Array<f64> = unsafe { compiled.function("centre")?.call(Shaped(&points[..], [2, 2])) }?;
/// assert_eq!(centred.as_slice(), [-1.0, -10.0, 1.0, 10.0]);
/// # Ok::<(), tahr::embed::Error>(())
/// ```
#[derive(Clone)]
pub struct Compiler {
    /// The dialects that programs may use.
    pub context: Context,
    /// The passes that [`run_passes`](Self::run_passes) may name.
    pub passes: Passes,
    /// What decides the passes of [`compile`](Self::compile).
    pub options: CompileOptions,
    /// Libraries whose functions programs may call.
    pub shared_libraries: Vec<PathBuf>,
    hosts: HashMap<String, Arc<Host>>,
    tool: Tool,
}

/// A compiler with the tool's dialects and passes, which starts each compilation with the tool's own steps.
impl From<Tool> for Compiler {
    fn from(tool: Tool) -> Self {
        Self {
            context: tool.context(),
            passes: tool.passes(),
            options: CompileOptions::default(),
            shared_libraries: Vec::new(),
            hosts: HashMap::new(),
            tool,
        }
    }
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}

impl Compiler {
    /// A compiler with Tahr's dialects and passes, which optimises for this machine as `tahr run` does.
    pub fn new() -> Self {
        Tool::new("tahr").into()
    }

    /// Makes `function` the body of the function `name` in each module that only declares it, as in
    /// `func.func private @name(f64) -> f64`. Compiling checks that the two types agree.
    ///
    /// A slice is lent for one call, so it cannot be kept:
    ///
    /// ```compile_fail
    /// tahr::embed::Compiler::new().define("keep", |_: &'static [f32]| ());
    /// ```
    pub fn define<Signature>(&mut self, name: &str, function: impl HostFunction<Signature>) -> &mut Self {
        self.hosts.insert(name.into(), Arc::new(function.erase()));
        self
    }

    /// Reads and verifies a program: Mountain Goat if `file` ends in `.mg`, and else MLIR. `file` is only the name that
    /// locations get.
    pub fn parse(&self, text: &str, file: &str) -> Result<Module, Error> {
        let parsed = match Path::new(file).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mg")) {
            true => tahr_mg::translate(&self.context, text, Location::file(file, 1, 1), Purpose::Module),
            false => Module::parse(&self.context, text, file),
        };
        Ok(parsed?)
    }

    /// Verifies the module and runs a pipeline on it, such as `canonicalize,func.func(cse)`. Handles into the module
    /// become invalid, and after an error it may be half changed.
    pub fn run_passes(&self, module: &mut Module, pipeline: &str) -> Result<Report, Error> {
        let (pipeline, mut report) = (Pipeline::parse(&self.passes, pipeline)?, Report::default());
        module.verify(&self.context)?;
        PassManager::new(&self.context).run(&pipeline, module, &mut report)?;
        Ok(report)
    }

    /// Verifies, optimises and compiles a module at any level. None of its code runs yet.
    pub fn compile(&self, mut module: Module) -> Result<Compiled, Error> {
        module.verify(&self.context)?;
        let (manager, mut report) = (PassManager::new(&self.context), Report::default());
        // First, since they may change the functions' types.
        manager.run(&self.tool.pipeline(self.options.level, Pipeline::default())?, &mut module, &mut report)?;
        let bindings = self.bind(&mut module)?;
        let mut signatures = signatures(&module, &bindings);
        manager.run(&self.options.pipeline(), &mut module, &mut report)?;

        let (symbols, ir) = (SymbolTable::new(&module.ir, module.root), &mut module.ir);
        let lowered = |ir: &Ir, name| symbols.get(name)?.cast::<llvm::Func>(ir);
        for binding in bindings.values() {
            if let Some(declaration) = lowered(ir, binding.name) {
                stubs::define_host(ir, declaration, binding).map_err(Diagnostics::from)?;
            }
        }
        for (&name, outcome) in &mut signatures {
            if let (Ok(signature), Some(function)) = (&outcome, lowered(ir, name))
                && let Err(error) = stubs::add_entry(ir, &entry_name(name), function, signature.ty)
            {
                *outcome = Err(error);
            }
        }
        let mut options = tahr_cpu::Options::default();
        (options.optimize, options.shared_libraries) = (self.options.level > Level::O0, self.shared_libraries.clone());
        let (jit, location) = (Jit::compile(&module, &options)?, module.root.location(&module.ir));
        Ok(Compiled::new(jit, location, signatures, bindings.into_values().collect(), report.remarks))
    }

    /// Pairs the module's declarations with host functions.
    fn bind(&self, module: &mut Module) -> Result<Bindings, Diagnostics> {
        let (mut bindings, mut errors) = (Bindings::new(), Vec::new());
        for (op, name, ty) in functions(module) {
            let ir = &mut module.ir;
            let Some(host) = self.hosts.get(name).filter(|_| op.regions(ir)[0].is_empty(ir)) else { continue };
            // It would make the declaration call a C function of another name.
            ir.set_attr(op, "llvm.emit_c_interface", None);
            match Binding::new(host.clone(), name, ty, op.location(ir)) {
                Ok(binding) => drop(bindings.insert(name, Arc::new(binding))),
                Err(error) => errors.push(error),
            }
        }
        Diagnostics(errors).into_result().map(|()| bindings)
    }
}

/// The module's functions, with their names and types.
fn functions(module: &Module) -> Vec<(Op, &'static str, Type)> {
    let ir = &module.ir;
    let type_of = |op: Op| match op.cast::<llvm::Func>(ir).map(|function| function.function_type(ir)) {
        Some(ty) => Some(Type::function(&ty.params, ty.result.as_slice())),
        None => op.cast::<func::Func>(ir)?.attr(ir, "function_type")?.as_type(),
    };
    module.body().ops(ir).filter_map(|op| Some((op, op.symbol_name(ir)?, type_of(op)?))).collect()
}

/// How each function is called, or why it cannot be.
fn signatures(module: &Module, bindings: &Bindings) -> BTreeMap<&'static str, Result<Signature, Diagnostic>> {
    let only_reads = |name: &str, position| match bindings.get(name) {
        Some(binding) => binding.only_reads(position),
        None => name.starts_with("printMemref") && tahr_runtime::symbols().any(|symbol| symbol.0 == name),
    };
    let (ir, writers) = (&module.ir, writes::writers(module, only_reads));
    let describe = |op: Op, name: &'static str, ty: Type| {
        let (location, body, ty) = (op.location(ir), op.regions(ir)[0], ty.as_function().expect("it is a function's"));
        let refuse = |why: &str| Err(Diagnostic::error(location, format_args!("'{name}' {why}")));
        if body.is_empty(ir) {
            return refuse("has no body");
        } else if !op.is_public(ir) {
            return refuse("is private, so only the module can call it");
        } else if let Some(odd) = ty.inputs.iter().chain(&ty.results).find(|&&ty| !words::can_cross(ty)) {
            return refuse(&format!("takes or gives {odd}, for which there is no Rust type"));
        }
        let parameter = |value: &tahr_ir::Value| Parameter::new(value.ty(ir), writers.get(value).copied());
        Ok(Signature { name, location, ty, parameters: body.arguments(ir).iter().map(parameter).collect() })
    };
    functions(module).into_iter().map(|(op, name, ty)| (name, describe(op, name, ty))).collect()
}
