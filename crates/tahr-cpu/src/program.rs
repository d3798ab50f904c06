//! A module's functions and globals, compiled but not yet given addresses.

use cranelift_codegen::ir::Signature;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::isa::CallConv;
use cranelift_module::Linkage;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tahr_dialects::llvm;
use tahr_ir::{Attr, Diagnostics, DominatorTree, Ir, Location, Module, Op, Result, SymbolTable, intern};

use crate::codegen::{Code, Generator, Listing};
use crate::emit::{Emitter, Machine, Reference, ins};
use crate::image::Image;
use crate::translate::translate;
use crate::wide;

/// The size in bytes from which a splat is not stored, but filled in when the program is loaded.
const LARGE_SPLAT: u64 = 1 << 20;
/// The strictest alignment of a global.
const MAX_ALIGNMENT: u64 = 4096;

/// What the translation of every function of a module reads.
pub(crate) struct Unit<'a> {
    pub module: &'a Module,
    pub symbols: SymbolTable,
    pub machine: Machine,
    pub optimize: bool,
    pub keeps_origins: bool,
}

pub(crate) struct Function {
    pub name: &'static str,
    pub linkage: Linkage,
    pub code: Code,
}

pub(crate) struct Global {
    pub name: &'static str,
    pub linkage: Linkage,
    pub location: Location,
    /// All zeros, or spelled out.
    pub image: Image,
    pub alignment: u64,
    pub writable: bool,
}

#[derive(Default)]
pub(crate) struct Program {
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    /// The declared symbols that are null if nothing defines them.
    pub weak_imports: FxHashSet<&'static str>,
    /// The globals that are only declared.
    pub imported_globals: FxHashSet<&'static str>,
    pub thread_locals: FxHashSet<&'static str>,
    /// The functions that fill in large splats.
    pub fillers: Vec<&'static str>,
    /// In the order in which they run.
    pub constructors: Vec<(&'static str, Location)>,
    /// In the order in which they run.
    pub destructors: Vec<(&'static str, Location)>,
}

fn linkage(linkage: llvm::Linkage, visibility: llvm::Visibility) -> Linkage {
    use llvm::Linkage::*;
    match linkage {
        Internal | Private | AvailableExternally => Linkage::Local,
        Linkonce | LinkonceOdr | Weak | WeakOdr | ExternWeak | Common => Linkage::Preemptible,
        _ if visibility == llvm::Visibility::Hidden => Linkage::Hidden,
        External | Appending => Linkage::Export,
    }
}

/// Whether `function` has a body that no other definition can replace.
pub(crate) fn is_final_definition(function: llvm::Func, ir: &Ir) -> bool {
    !function.body(ir).is_empty(ir) && linkage(function.linkage(ir), function.visibility_(ir)).is_final()
}

impl<'a> Unit<'a> {
    pub fn new(module: &'a Module, generator: &Generator) -> Self {
        let symbols = SymbolTable::new(&module.ir, module.root);
        let keeps_origins = generator.listing == Listing::Instructions;
        Self { module, symbols, machine: generator.machine, optimize: generator.optimizes(), keeps_origins }
    }

    /// The function, followed by the leaves that it calls.
    pub fn compile(&self, function: llvm::Func, generator: &Generator) -> Result<Vec<Function>> {
        let ir = &self.module.ir;
        let name = function.sym_name(ir).0;
        let (tree, with_listing) =
            (DominatorTree::new(ir, function.body(ir)), generator.listing == Listing::Instructions);
        let leaves =
            generator.extension.map(|extension| wide::leaves(self.module, name, &tree, extension, with_listing));
        let leaves = leaves.unwrap_or_default();
        let code = generator.compile(name, function.location(ir), translate(self, function, &tree, &leaves)?)?;
        let whole = Function { name, linkage: linkage(function.linkage(ir), function.visibility_(ir)), code };
        let leaves =
            leaves.into_iter().map(|leaf| Function { name: leaf.name, linkage: Linkage::Local, code: leaf.code });
        Ok(std::iter::once(whole).chain(leaves).collect())
    }
}

impl Program {
    /// Compiles the functions in parallel.
    pub fn compile(module: &Module, generator: &Generator) -> Result<Self, Diagnostics> {
        crate::leftovers::check(module)?;
        let (ir, unit) = (&module.ir, Unit::new(module, generator));
        let (mut program, mut errors) = (Self::default(), Vec::new());
        let (mut functions, mut globals) = (Vec::new(), Vec::new());
        for op in module.body().ops(ir) {
            if op.symbol_name(ir).is_some_and(|name| name.is_empty() || name.contains('\0')) {
                errors.push(op.error(ir, "has a name that no symbol can have"));
            } else if let Some(function) = op.cast::<llvm::Func>(ir) {
                match function.body(ir).is_empty(ir) {
                    true => program.import(op, function.linkage(ir), ir),
                    false => functions.push(function),
                }
            } else if let Some(global) = op.cast::<llvm::Global>(ir) {
                globals.push(global);
            } else if let Some(list) = op.attr(ir, "ctors") {
                program.constructors.extend(by_priority(op, list, ir));
            } else if let Some(list) = op.attr(ir, "dtors") {
                program.destructors.extend(by_priority(op, list, ir).rev());
            } else if !matches!(op.name(ir), "llvm.comdat" | "llvm.module_flags" | "llvm.linker_options") {
                errors.push(op.error(ir, "is not supported outside a function by the CPU back end"));
            }
        }
        drop_unused(&mut functions, &mut globals, module);
        let compiled: Vec<_> = functions.par_iter().map(|&function| unit.compile(function, generator)).collect();
        for function in compiled {
            errors.extend(function.map(|functions| program.functions.extend(functions)).err());
        }
        errors.extend(globals.into_iter().filter_map(|global| program.add_global(global, module, generator).err()));
        Diagnostics(errors).into_result().map(|()| program)
    }

    fn import(&mut self, op: Op, linkage: llvm::Linkage, ir: &Ir) {
        self.weak_imports.extend(op.symbol_name(ir).filter(|_| linkage == llvm::Linkage::ExternWeak));
    }

    fn add_global(&mut self, global: llvm::Global, module: &Module, generator: &Generator) -> Result {
        let ir = &module.ir;
        let (name, ty, location) = (global.sym_name(ir).0, global.global_type(ir), global.location(ir));
        let (thread_local, refuse) = (global.thread_local_(ir), |message| global.error(ir, message));
        self.thread_locals.extend(thread_local.then_some(name));
        let mut image = match (global.value(ir), global.linkage(ir)) {
            (Some(value), _) => Image::of_attribute(value, ty, module).map_err(refuse)?,
            _ if !global.initializer(ir).is_empty(ir) => {
                Image::of_initializer(global.initializer(ir), *global, module)?
            }
            (None, linkage @ (llvm::Linkage::External | llvm::Linkage::ExternWeak)) => {
                self.import(*global, linkage, ir);
                self.imported_globals.insert(name);
                return Ok(());
            }
            (None, _) => Image::zeros(ty).map_err(refuse)?,
        };
        let natural = llvm::layout_of(ty).map_or(1, |layout| layout.align.min(MAX_ALIGNMENT));
        let alignment = natural.max(global.alignment(ir).unwrap_or(0).max(0) as u64).next_power_of_two();
        if alignment > MAX_ALIGNMENT {
            return Err(refuse(format!("is aligned to more than {MAX_ALIGNMENT} bytes")));
        }
        let is_splat = (image.pattern.len() as u64) < image.size && image.pointers.is_empty();
        let mut writable = !global.constant(ir);
        if image.is_zero() {
            image.pattern.clear();
        } else if is_splat && image.size >= LARGE_SPLAT && !thread_local {
            self.add_filler(name, std::mem::take(&mut image.pattern), image.size, location, generator)?;
            writable = true;
        } else {
            image.expand().map_err(refuse)?;
        }
        let linkage = linkage(global.linkage(ir), global.visibility_(ir));
        self.globals.push(Global { name, linkage, location, image, alignment, writable });
        Ok(())
    }

    /// Makes the function that writes `pattern` once, and then doubles what is written until the global is full.
    fn add_filler(
        &mut self,
        global: &'static str,
        pattern: Vec<u8>,
        size: u64,
        location: Location,
        generator: &Generator,
    ) -> Result {
        let (emitter, _) = Emitter::new(generator.machine, Signature::new(CallConv::SystemV), location);
        let (start, size) = (emitter.address(Reference::Symbol(global)), emitter.word(size as i64));
        let length = emitter.word(pattern.len() as i64);
        emitter.call_c("memcpy", &[start, emitter.address(Reference::Bytes(pattern)), length], &[]);
        emitter.repeat([length], |[done]| {
            let step = done.preferring(IntCC::UnsignedLessThan, size - done);
            emitter.call_c("memcpy", &[start + done, start, step], &[]);
            ((done + step).compare(IntCC::UnsignedLessThan, size), [done + step])
        });
        ins!(emitter, return_(&[]));
        let name = intern(&format!("tahr.fill.{global}"));
        let code = generator.compile(name, location, emitter.finish())?;
        self.functions.push(Function { name, linkage: Linkage::Local, code });
        self.fillers.push(name);
        Ok(())
    }

    /// Every use of a symbol, and where it is.
    pub fn uses(&self) -> impl Iterator<Item = (&'static str, Location)> {
        let relocations = self.functions.iter().flat_map(|function| &function.code.relocations);
        let in_code = relocations.filter_map(|relocation| match relocation.target {
            Reference::Symbol(name) => Some((name, relocation.location)),
            _ => None,
        });
        let in_data =
            self.globals.iter().flat_map(|global| global.image.pointers.values().map(|&name| (name, global.location)));
        in_code.chain(in_data).chain(self.constructors.iter().chain(&self.destructors).copied())
    }

    /// The names of the functions and globals.
    pub fn defined(&self) -> impl Iterator<Item = &'static str> {
        self.functions.iter().map(|function| function.name).chain(self.globals.iter().map(|global| global.name))
    }

    /// The first use of each symbol that the program does not define.
    pub fn imports(&self) -> Vec<(&'static str, Location)> {
        let mut seen: FxHashSet<_> = self.defined().collect();
        self.uses().filter(|(name, _)| seen.insert(name)).collect()
    }

    /// Gives a symbol another name, where it is defined and wherever it is used.
    pub fn rename(&mut self, old: &str, new: &'static str) {
        let change = |name: &mut &'static str| *name = if *name == old { new } else { name };
        for function in &mut self.functions {
            change(&mut function.name);
            for relocation in &mut function.code.relocations {
                if let Reference::Symbol(name) = &mut relocation.target {
                    change(name);
                }
            }
        }
        for global in &mut self.globals {
            change(&mut global.name);
            global.image.pointers.values_mut().for_each(change);
        }
        self.constructors.iter_mut().chain(&mut self.destructors).for_each(|(name, _)| change(name));
    }
}

/// The functions of a list of constructors or destructors, the lowest priority first.
fn by_priority(op: Op, functions: Attr, ir: &Ir) -> impl DoubleEndedIterator<Item = (&'static str, Location)> {
    let priorities = op.attr(ir, "priorities").and_then(Attr::as_array).unwrap_or_default();
    let names = functions.as_array().unwrap_or_default().iter().filter_map(|name| Some(name.as_symbol()?[0]));
    let mut list: Vec<_> = names.zip(priorities).collect();
    list.sort_by_key(|(_, priority)| priority.as_i64());
    list.into_iter().map(move |(name, _)| (name, op.location(ir)))
}

/// Leaves out what is private, named by nothing, and no possible entry: it may be too large to hold, or may be the
/// wrapper of a function that exists nowhere.
fn drop_unused(functions: &mut Vec<llvm::Func>, globals: &mut Vec<llvm::Global>, module: &Module) {
    let ir = &module.ir;
    let references = module.root.walk(ir).flat_map(|op| op.symbol_references(ir));
    let used: FxHashSet<_> = references.filter_map(|name| Some(name.as_symbol()?[0])).collect();
    functions.retain(|function| {
        function.linkage(ir) != llvm::Linkage::Private
            || function.function_type(ir).params.is_empty()
            || used.contains(function.sym_name(ir).0)
    });
    globals.retain(|global| {
        linkage(global.linkage(ir), global.visibility_(ir)) != Linkage::Local || used.contains(global.sym_name(ir).0)
    });
}
