//! Puts a compiled program into a Cranelift module: an object file, or this process.

use cranelift_codegen::ir::Signature;
use cranelift_codegen::isa::CallConv;
use cranelift_module::{DataDescription, DataId, FuncId, FuncOrDataId, Linkage, Module, ModuleError, ModuleReloc};
use rustc_hash::FxHashMap;

use crate::codegen::{Code, variadic_thunk};
use crate::emit::Reference;
use crate::image::Image;
use crate::program::Program;

pub(crate) type LinkResult<T = ()> = Result<T, Box<ModuleError>>;

pub(crate) struct Linker<'m> {
    module: &'m mut dyn Module,
    ids: FxHashMap<Reference, FuncOrDataId>,
}

impl<'m> Linker<'m> {
    /// Defines all that `program` has, and imports the rest.
    pub fn link(module: &'m mut dyn Module, program: &Program) -> LinkResult<Self> {
        let mut linker = Self { module, ids: FxHashMap::default() };
        let is_thread_local = |name| program.thread_locals.contains(name);
        let functions =
            program.functions.iter().map(|function| linker.declare_function(function.name, function.linkage));
        let functions = functions.collect::<LinkResult<Vec<_>>>()?;
        let globals = program.globals.iter().map(|global| {
            linker.declare_data(global.name, global.linkage, global.writable, is_thread_local(global.name))
        });
        let globals = globals.collect::<LinkResult<Vec<_>>>()?;
        for (name, _) in program.imports() {
            let linkage = if program.weak_imports.contains(name) { Linkage::Preemptible } else { Linkage::Import };
            match program.imported_globals.contains(name) {
                true => drop(linker.declare_data(name, linkage, true, is_thread_local(name))?),
                false => drop(linker.declare_function(name, linkage)?),
            }
        }
        for (id, function) in functions.into_iter().zip(&program.functions) {
            linker.define_function(id, &function.code)?;
        }
        for (id, global) in globals.into_iter().zip(&program.globals) {
            linker.define_data(id, &global.image, global.alignment, None)?;
        }
        Ok(linker)
    }

    /// The code is final, so its signature no longer matters.
    fn declare_function(&mut self, name: &'static str, linkage: Linkage) -> LinkResult<FuncId> {
        let id = self.module.declare_function(name, linkage, &Signature::new(CallConv::SystemV))?;
        self.ids.insert(Reference::Symbol(name), FuncOrDataId::Func(id));
        Ok(id)
    }

    fn declare_data(&mut self, name: &'static str, linkage: Linkage, writable: bool, tls: bool) -> LinkResult<DataId> {
        let id = self.module.declare_data(name, linkage, writable, tls)?;
        self.ids.insert(Reference::Symbol(name), FuncOrDataId::Data(id));
        Ok(id)
    }

    /// Bytes and thunks are defined on their first use.
    fn resolve(&mut self, reference: &Reference) -> LinkResult<FuncOrDataId> {
        if let Some(&id) = self.ids.get(reference) {
            return Ok(id);
        }
        let id = match reference {
            Reference::Symbol(name) => return Err(ModuleError::Undeclared(name.to_string()).into()),
            Reference::Bytes(bytes) => {
                let id = self.module.declare_anonymous_data(false, false)?;
                let image = Image { size: bytes.len() as u64, pattern: bytes.clone(), ..Image::default() };
                self.define_data(id, &image, 1, None)?;
                FuncOrDataId::Data(id)
            }
            Reference::VariadicThunk(offset) => {
                let id = self.declare_function(tahr_ir::intern(&reference.to_string()), Linkage::Local)?;
                self.define_function(id, &variadic_thunk(*offset))?;
                FuncOrDataId::Func(id)
            }
        };
        self.ids.insert(reference.clone(), id);
        Ok(id)
    }

    fn define_function(&mut self, id: FuncId, code: &Code) -> LinkResult {
        let mut relocations = Vec::new();
        for place in &code.relocations {
            let name = self.resolve(&place.target)?.into();
            relocations.push(ModuleReloc { offset: place.offset, kind: place.kind, name, addend: place.addend });
        }
        Ok(self.module.define_function_bytes(id, code.alignment, &code.bytes, &relocations)?)
    }

    fn define_data(&mut self, id: DataId, image: &Image, alignment: u64, section: Option<&str>) -> LinkResult {
        let mut data = DataDescription::new();
        match image.pattern.is_empty() {
            true => data.define_zeroinit(image.size as usize),
            false => data.define(image.pattern.clone().into()),
        }
        data.set_align(alignment);
        section.inspect(|section| data.set_custom_section(section));
        for (&offset, name) in &image.pointers {
            let target = self.resolve(&Reference::Symbol(name))?;
            let target = data.import_global_value(target.into());
            data.write_data_addr(offset as u32, target, image.bits(8 * offset, 64)[0] as i64);
        }
        Ok(self.module.define_data(id, &data)?)
    }

    /// Writes the addresses of `functions` into a section that the system's loader reads.
    pub fn list_in_section(&mut self, section: &str, functions: impl Iterator<Item = &'static str>) -> LinkResult {
        let pointers: std::collections::BTreeMap<_, _> = (0..).step_by(8).zip(functions).collect();
        if pointers.is_empty() {
            return Ok(());
        }
        let image = Image { size: 8 * pointers.len() as u64, pattern: vec![0; 8 * pointers.len()], pointers };
        let id = self.module.declare_anonymous_data(true, false)?;
        self.define_data(id, &image, 8, Some(section))
    }
}
