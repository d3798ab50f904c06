//! What the lowering adds to the module: data, shared kernels, and the declarations of the runtime's functions.

use rustc_hash::FxHashMap;
use tahr_dialects::{func, llvm, memref};
use tahr_ir::{Attr, Builder, Dense, InsertPoint, Ir, Op, Result, SymbolTable, Type, Value, ensure};

use super::kernel::{Kernel, Work};
use super::{Options, nest};

pub(crate) struct Symbols {
    pub(super) options: Options,
    module: Op,
    table: SymbolTable,
    data: FxHashMap<Attr, &'static str>,
    kernels: FxHashMap<Kernel, &'static str>,
    routines: Vec<&'static str>,
}

impl Symbols {
    pub(crate) fn new(ir: &Ir, module: Op) -> Self {
        let (options, data, kernels, routines) = Default::default();
        Self { options, module, table: SymbolTable::new(ir, module), data, kernels, routines }
    }

    fn end(&self, ir: &Ir) -> InsertPoint {
        InsertPoint::End(self.module.regions(ir)[0].entry(ir).expect("the module has functions"))
    }

    /// A private function that stays a function, with an empty block.
    pub(crate) fn function(&mut self, b: &mut Builder, stem: &str, inputs: &[Type], results: &[Type]) -> func::Func {
        let (name, end) = (self.table.unused_name(stem), self.end(b));
        let function = func::Func::define(&mut b.at(end), name, inputs, results);
        function.set_sym_visibility(b, Some("private")).set_no_inline(b, true);
        // Two libraries that are linked into one program may both have a function of this name.
        b.set_attr(function, "llvm.linkage", Some(Attr::custom(llvm::Linkage::Internal)));
        self.table.insert(name, *function);
        function
    }

    /// The same, for a function that fills the last of its buffers and only reads the others.
    fn filler(&mut self, b: &mut Builder, stem: &str, parameters: &[Type]) -> func::Func {
        let function = self.function(b, stem, parameters, &[]);
        // Buffers that are only read may overlap, which `noalias` allows.
        let promises = |ty: &Type| Attr::dictionary(ty.is_memref().then(|| ("llvm.noalias", Attr::unit())));
        b.set_attr(function, "arg_attrs", Some(Attr::array(parameters.iter().map(promises))));
        if parameters.iter().filter_map(|ty| ty.shape()).flatten().all(|&size| size > 0) {
            b.set_attr(function, "llvm.bareptr", Some(Attr::unit()));
        }
        function
    }

    /// The function for the next routine.
    pub(super) fn routine(&mut self, b: &mut Builder, stem: &str, parameters: &[Type]) -> func::Func {
        let function = self.filler(b, stem, parameters);
        self.routines.push(function.sym_name(b).0);
        function
    }

    /// A buffer that holds `elements` for as long as the program runs.
    pub(super) fn data(&mut self, b: &mut Builder, stem: &str, elements: Attr) -> Value {
        let tensor = elements.ty().expect("dense elements have a type");
        let (ty, end) = (Type::memref(tensor.shape().unwrap_or_default(), tensor.scalar()), self.end(b));
        let name = *self.data.entry(elements).or_insert_with(|| {
            let name = self.table.unused_name(stem);
            let global = memref::Global::build(&mut b.at(end), name, ty);
            global.set_sym_visibility(b, Some("private")).set_constant(b, true).set_initial_value(b, Some(elements));
            self.table.insert(name, *global);
            name
        });
        memref::GetGlobal::emit(b, ty, name)
    }

    /// The same for a list, from its packed bytes.
    pub(super) fn list(&mut self, b: &mut Builder, stem: &str, element: Type, bytes: Vec<u8>) -> Value {
        let length = bytes.len() / Dense::element_size(element).expect("the elements are numbers");
        let dense = Dense::from_bytes(Type::tensor(&[length as i64], element), bytes).expect("the elements are whole");
        self.data(b, stem, dense.into())
    }

    pub(super) fn call_runtime(&mut self, b: &mut Builder, name: &str, arguments: &[Value]) -> Result {
        let (inputs, end) = (b.types(arguments), self.end(b));
        let symbol = self.table.get(name).unwrap_or_else(|| *func::Func::declare(&mut b.at(end), name, &inputs, &[]));
        self.table.insert(name, symbol);
        let ty = Type::function(&inputs, &[]);
        let fits = symbol.is::<func::Func>(b) && symbol.attr(b, "function_type") == Some(ty.into());
        ensure!(fits, symbol, b, "has the name of the runtime's function '{name}', but not its type {ty}");
        func::Call::build(b, &[], arguments, name);
        Ok(())
    }

    /// Does the work of a kernel in place.
    pub(super) fn expand(&mut self, b: &mut Builder, kernel: &Kernel, arguments: &[Value]) -> Result {
        match &kernel.work {
            Work::Nest(nest) => nest::emit(b, kernel, nest, self.options.style, arguments),
            &Work::Call(routine) => _ = func::Call::build(b, &[], arguments, self.routines[routine]),
            Work::Print => {
                let unranked = memref::Cast::emit(b, Type::unranked_memref(Type::f64(), None), arguments[0]);
                self.call_runtime(b, "printMemrefF64", &[unranked])?;
            }
        }
        Ok(())
    }

    /// Calls the one function that does the work of a kernel.
    pub(super) fn call(&mut self, b: &mut Builder, kernel: &Kernel, arguments: &[Value]) -> Result {
        let name = match self.kernels.get(kernel) {
            Some(&name) => name,
            None if matches!(kernel.work, Work::Call(_)) => return self.expand(b, kernel, arguments),
            None => self.define(b, kernel)?,
        };
        func::Call::build(b, &[], arguments, name);
        Ok(())
    }

    fn define(&mut self, b: &mut Builder, kernel: &Kernel) -> Result<&'static str> {
        let parameters = kernel.parameters();
        let function = match kernel.has_result() {
            true => self.filler(b, "mg_kernel", &parameters),
            false => self.function(b, "mg_print", &parameters, &[]),
        };
        let body = function.body(b).entry(b).expect("the function was defined with a block");
        let (arguments, b) = (body.arguments(b).to_vec(), &mut b.at_end(body));
        self.expand(b, kernel, &arguments)?;
        func::Return::build(b, &[]);
        self.kernels.insert(kernel.clone(), function.sym_name(b).0);
        Ok(function.sym_name(b).0)
    }
}
