//! Compiles a module into this process.

mod memory;
mod symbols;

use std::mem::transmute;

use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncOrDataId, Module as _};
use memory::{Loaded, ZeroPages};
use rustc_hash::FxHashMap;
pub(crate) use symbols::Libraries;
use tahr_ir::{Diagnostic, Diagnostics, Module};
use tahr_runtime::CheckFailure;

use crate::codegen::{Generator, Listing};
use crate::emit::{Element, Reference};
use crate::entry::Entries;
use crate::link::Linker;
use crate::program::Program;
use crate::{Options, Returned, RunError, Target, general_error};

/// The size in bytes from which a global of zeros gets pages of its own, which cost nothing until they are written.
const LARGE_ZEROS: u64 = 1 << 16;

/// A module compiled into this process. Dropping it frees its code and its globals.
///
/// ```
/// use tahr_cpu::{Jit, Options, Returned};
/// let text = "llvm.func @answer() -> i32 {
///   %0 = llvm.mlir.constant(42 : i32) : i32
///   llvm.return %0 : i32
/// }";
/// let module = tahr_ir::Module::parse(&tahr_dialects::context(), text, "answer.mlir")?;
/// let jit = Jit::compile(&module, &Options::default())?;
/// assert_eq!(unsafe { jit.run_entry("answer") }?, Returned::I32(42));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Jit {
    entries: Entries,
    addresses: FxHashMap<&'static str, usize>,
    constructors: Vec<usize>,
    destructors: Vec<usize>,
    _code: Loaded,
    _zeros: Vec<ZeroPages>,
    _libraries: Libraries,
}

impl Jit {
    /// Compiles `module` for this machine.
    ///
    /// A symbol that the module does not define is looked for in the runtime, then in the shared libraries of
    /// `options`, then in the C library. It is an error to use one that is in none of them.
    pub fn compile(module: &Module, options: &Options) -> Result<Self, Diagnostics> {
        let refuse = |error: &dyn std::fmt::Display| general_error(error);
        let generator =
            Generator::new(&Target::host(), options, false, Listing::None).map_err(|error| refuse(&error))?;
        let mut program = Program::compile(module, &generator)?;
        if let Some((_, location)) = program.uses().find(|(name, _)| program.thread_locals.contains(name)) {
            let message = "a program with a thread-local global cannot be run in memory; build an executable instead";
            return Err(Diagnostic::error(location, message).into());
        }
        program.globals.retain(|global| !program.thread_locals.contains(global.name));
        let libraries = Libraries::open(&options.shared_libraries).map_err(|error| refuse(&error))?;
        let mut addresses = libraries.resolve(&program)?;
        let mut zeros = Vec::new();
        let is_large = |global: &mut crate::program::Global| global.image.is_zero() && global.image.size >= LARGE_ZEROS;
        for global in program.globals.extract_if(.., is_large) {
            let pages = ZeroPages::new(global.image.size, global.alignment).ok_or_else(|| {
                Diagnostic::error(global.location, format_args!("there is no memory for {} bytes", global.image.size))
            })?;
            addresses.insert(global.name, pages.address());
            zeros.push(pages);
        }

        let mut builder = JITBuilder::with_isa(generator.isa.clone(), cranelift_module::default_libcall_names());
        builder.symbols(addresses.iter().map(|(&name, &address)| (name, address as *const u8)));
        // One mapping for everything keeps the functions within reach of each other's calls.
        let arena = ArenaMemoryProvider::new_with_size(room_for(&program)).map_err(|error| refuse(&error))?;
        builder.memory_provider(Box::new(arena));
        let mut code = Loaded::new(JITModule::new(builder));
        Linker::link(code.module(), &program).map_err(|error| refuse(&error))?;
        code.module().finalize_definitions().map_err(|error| refuse(&error))?;
        for name in program.defined() {
            let address = code.module().get_name(name).map(|id: FuncOrDataId| code.module().get_address(&id.into()));
            addresses.extend(address.map(|address| (name, address as usize)));
        }

        for filler in &program.fillers {
            // SAFETY: a filler takes nothing, and writes only its own global.
            unsafe { transmute::<usize, extern "C" fn()>(addresses[filler])() };
        }
        let [constructors, destructors] = [&program.constructors, &program.destructors]
            .map(|functions| functions.iter().map(|(name, _)| addresses[name]).collect());
        let entries = Entries::new(module);
        Ok(Self { entries, addresses, constructors, destructors, _code: code, _zeros: zeros, _libraries: libraries })
    }

    /// Where a function or a global of the module is, for as long as this lives. No constructor has run yet.
    ///
    /// Call a function inside [`tahr_runtime::guard`], or else a failed check ends the process.
    pub fn address(&self, name: &str) -> Option<*const u8> {
        self.addresses.get(name).map(|&address| address as *const u8)
    }

    /// Runs the global constructors, the function `name`, and the global destructors. A failed check ends the run.
    ///
    /// The function must take nothing, and return nothing or one number. Globals keep their values between runs.
    ///
    /// # Safety
    /// The program runs in this process, and nothing checks its memory accesses.
    pub unsafe fn run_entry(&self, name: &str) -> Result<Returned, RunError> {
        let result = self.entries.result(name)?.map(|(_, element)| element);
        // SAFETY: the caller vouches for the program, and each function has the type that it is called with.
        unsafe {
            self.run_constructors()?;
            let returned = call(self.addresses[name], result)?;
            self.run_destructors()?;
            Ok(returned)
        }
    }

    /// Runs the global constructors, for a caller that enters the code through [`address`](Self::address).
    ///
    /// # Safety
    /// As for [`run_entry`](Self::run_entry).
    pub unsafe fn run_constructors(&self) -> Result<(), CheckFailure> {
        // SAFETY: the caller vouches for the program, and a constructor takes nothing.
        self.constructors.iter().try_for_each(|&address| unsafe { call(address, None) }.map(drop))
    }

    /// Runs the global destructors.
    ///
    /// # Safety
    /// As for [`run_entry`](Self::run_entry).
    pub unsafe fn run_destructors(&self) -> Result<(), CheckFailure> {
        // SAFETY: the caller vouches for the program, and a destructor takes nothing.
        self.destructors.iter().try_for_each(|&address| unsafe { call(address, None) }.map(drop))
    }
}

/// More bytes than the program's code and data can take. What is not used is only address space.
fn room_for(program: &Program) -> usize {
    const SLACK: usize = 128;
    const PAGES: usize = 1 << 16;
    let referred = |target: &Reference| if let Reference::Bytes(bytes) = target { bytes.len() + SLACK } else { SLACK };
    let code = program.functions.iter().map(|function| {
        let code = &function.code;
        code.bytes.len() + SLACK + code.relocations.iter().map(|place| referred(&place.target)).sum::<usize>()
    });
    let data = program.globals.iter().map(|global| (global.image.size + global.alignment) as usize + SLACK);
    4 * code.chain(data).sum::<usize>() + 16 * PAGES
}

/// Calls a function that takes nothing, inside a guard.
///
/// # Safety
/// There must be such a function at `address`, with that result.
unsafe fn call(address: usize, result: Option<Element>) -> Result<Returned, CheckFailure> {
    struct Call {
        address: usize,
        returns_float: bool,
        bits: u64,
    }

    unsafe extern "C" fn enter(call: *mut u8) {
        // SAFETY: the argument is the `Call` below. Reading more of a register than is set does no harm.
        unsafe {
            let call = &mut *call.cast::<Call>();
            call.bits = match call.returns_float {
                true => transmute::<usize, extern "C" fn() -> f64>(call.address)().to_bits(),
                false => transmute::<usize, extern "C" fn() -> u64>(call.address)(),
            };
        }
    }

    let mut call = Call { address, returns_float: result.is_some_and(Element::is_float), bits: 0 };
    // SAFETY: `enter` owns nothing with a destructor.
    unsafe { tahr_runtime::guard(enter, (&raw mut call).cast()) }?;
    Ok(result.map_or(Returned::Nothing, |element| Returned::from_bits(element, call.bits)))
}
