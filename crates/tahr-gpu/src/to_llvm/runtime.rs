//! Declaring the runtime's functions, and defining the small ones that converted code shares.

use rustc_hash::FxHashMap;
use tahr_dialects::func;
use tahr_dialects::llvm::{self, AtomicOrdering, FuncType, ICmpPredicate, Linkage};
use tahr_ir::{
    Attr, Block, Builder, Diagnostic, InsertPoint, Ir, Location, Op, Result, SymbolTable, SymbolTables, Type, Value,
};

use crate::gpu;

/// The priority of a destructor that runs after the program's own.
const LATE: i32 = 123;

/// The symbols of one host's module.
pub(super) struct Runtime {
    pub symbols: SymbolTable,
    /// Those of its `gpu.module`s.
    kernels: SymbolTables,
    end: InsertPoint,
    /// What was defined here, by the name that was wished for it and its type.
    helpers: FxHashMap<(String, FuncType), llvm::Func>,
    strings: FxHashMap<Vec<u8>, &'static str>,
    /// The globals of [`once`](Self::once), each with the function that gives its pointer back.
    cells: Vec<(&'static str, Option<&'static str>)>,
}

impl Runtime {
    pub fn new(ir: &Ir, module: Op) -> Self {
        let body = module.regions(ir)[0].entry(ir).expect("a module has a block");
        let symbols = SymbolTable::new(ir, module);
        Self {
            symbols,
            kernels: SymbolTables::default(),
            end: InsertPoint::End(body),
            helpers: FxHashMap::default(),
            strings: FxHashMap::default(),
            cells: Vec::new(),
        }
    }

    /// The function that `launch` names, unless it is compiled already.
    pub fn kernel(&mut self, launch: gpu::LaunchFunc, ir: &Ir) -> Option<Op> {
        let module = self.symbols.get(launch.module_name(ir))?.cast::<gpu::Module>(ir)?;
        self.kernels.table(ir, *module).get(launch.kernel_name(ir))
    }

    fn invoke(&mut self, b: &mut Builder, name: &str, arguments: &[Value], result: Option<Type>) -> Result<Op> {
        let ty = FuncType::new(&b.types(arguments), result);
        let Some(symbol) = self.symbols.get(name) else {
            let function = llvm::func(&mut b.at(self.end), name, ty);
            self.symbols.insert(name, *function);
            return Ok(*llvm::call_func(b, function, arguments));
        };
        // The program's own `func.func` for it is converted later in the same pass.
        let own = symbol.cast::<func::Func>(b).map(|own| own.function_type(b));
        let fits = own.is_some_and(|own| own.inputs == ty.params[..] && own.results == result.as_slice())
            || symbol.cast::<llvm::Func>(b).is_some_and(|function| *function.function_type(b) == ty);
        if !fits {
            let error =
                Diagnostic::error(b.location, format_args!("this becomes a call of '{name}', but that name is taken"));
            return Err(error.with_note(symbol.location(b), "this is no function of the type that the call needs"));
        }
        Ok(*llvm::call(b, name, arguments, result))
    }

    /// Calls a function of the runtime that gives nothing.
    pub fn call(&mut self, b: &mut Builder, name: &str, arguments: &[Value]) -> Result {
        self.invoke(b, name, arguments, None).map(drop)
    }

    /// Calls one that gives a pointer.
    pub fn ask(&mut self, b: &mut Builder, name: &str, arguments: &[Value]) -> Result<Value> {
        Ok(self.invoke(b, name, arguments, Some(llvm::ptr_type()))?.result(b))
    }

    /// An internal function. The first time, `fill` writes its body: it gets a builder there, and the arguments.
    pub fn helper(
        &mut self,
        b: &mut Builder,
        name: &str,
        ty: FuncType,
        fill: impl FnOnce(&mut Self, &mut Builder, &[Value]) -> Result,
    ) -> Result<llvm::Func> {
        let key = (name.to_owned(), ty.clone());
        if let Some(&known) = self.helpers.get(&key) {
            return Ok(known);
        }
        let name = self.symbols.unused_name(name);
        let function = llvm::func(&mut b.at(self.end), name, ty).set_linkage(b, Linkage::Internal);
        self.symbols.insert(name, *function);
        let entry = b.new_block(function.body(b), &key.1.params);
        let arguments = entry.arguments(b).to_vec();
        fill(self, &mut b.at_end(entry), &arguments)?;
        self.helpers.insert(key, function);
        Ok(function)
    }

    /// A pointer that `make` computes when it is first needed. Threads that race for that may each compute one.
    pub fn once(
        &mut self,
        b: &mut Builder,
        name: &str,
        release: Option<&'static str>,
        make: impl FnOnce(&mut Self, &mut Builder) -> Result<Value>,
    ) -> Result<Value> {
        let pointer = llvm::ptr_type();
        let getter = self.helper(b, name, FuncType::new(&[], Some(pointer)), |runtime, b, _| {
            let cell = runtime.symbols.unused_name(&format!("{name}.cell"));
            runtime.cells.push((cell, release));
            let zero = Some(Attr::integer(Type::i64(), 0));
            let global = llvm::global(&mut b.at(runtime.end), cell, Type::i64(), Linkage::Internal, zero);
            runtime.symbols.insert(cell, *global.set_alignment(b, Some(8)));
            let (address, null) = (llvm::AddressOf::emit(b, pointer, cell), llvm::Zero::emit(b, pointer));
            let load = llvm::Load::build(b, pointer, address);
            let known = load.set_ordering(b, AtomicOrdering::Acquire).set_alignment(b, Some(8)).res(b);
            let [first, later] = [(); 2].map(|()| new_block(b, &[]));
            let is_missing = llvm::ICmp::emit(b, known, null, ICmpPredicate::Eq);
            llvm::CondBr::build(b, is_missing, &[], &[], first, later);
            llvm::Return::build(&mut b.at_end(later), Some(known));
            let b = &mut b.at_end(first);
            let made = make(runtime, b)?;
            llvm::Store::build(b, made, address).set_ordering(b, AtomicOrdering::Release).set_alignment(b, Some(8));
            llvm::Return::build(b, Some(made));
            Ok(())
        })?;
        Ok(llvm::call_func(b, getter, &[]).result(b))
    }

    /// Adds a destructor that releases and forgets what [`once`](Self::once) has made, so the program can run again.
    pub fn add_destructor(&mut self, ir: &mut Ir, location: Location) -> Result {
        if self.cells.is_empty() {
            return Ok(());
        }
        let (b, pointer) = (&mut Builder::new(ir, self.end, location), llvm::ptr_type());
        let destructor = self.helper(b, "gpu.unload", FuncType::new(&[], None), |runtime, b, _| {
            let null = llvm::Zero::emit(b, pointer);
            for (cell, release) in std::mem::take(&mut runtime.cells) {
                let address = llvm::AddressOf::emit(b, pointer, cell);
                if let Some(release) = release {
                    let (known, [used, next]) =
                        (llvm::Load::emit(b, pointer, address), [(); 2].map(|()| new_block(b, &[])));
                    let is_missing = llvm::ICmp::emit(b, known, null, ICmpPredicate::Eq);
                    llvm::CondBr::build(b, is_missing, &[], &[], next, used);
                    runtime.call(&mut b.at_end(used), release, &[known])?;
                    llvm::Br::build(&mut b.at_end(used), &[], next);
                    b.point = InsertPoint::End(next);
                }
                llvm::Store::build(b, null, address);
            }
            llvm::Return::build(b, None);
            Ok(())
        })?;
        let entry =
            [Attr::symbol(destructor.sym_name(b).0), Attr::integer(Type::i32(), LATE), Attr::custom(llvm::ZeroAttr)];
        let [names, priorities, data] = entry.map(|attr| Attr::array([attr]).as_array().unwrap_or_default());
        llvm::GlobalDtors::build(b, names, priorities, data);
        Ok(())
    }

    /// The address of a constant that holds `bytes` and a zero.
    pub fn string(&mut self, b: &mut Builder, name: &str, bytes: &[u8]) -> Value {
        let name = *self.strings.entry([bytes, &[0]].concat()).or_insert_with_key(|bytes| {
            let name = self.symbols.unused_name(name);
            // The driver reads machine code in place, as words.
            let global = llvm::global_string(&mut b.at(self.end), name, bytes).set_alignment(b, Some(8));
            self.symbols.insert(name, *global);
            name
        });
        llvm::AddressOf::emit(b, llvm::ptr_type(), name)
    }
}

/// Adds a block to the function that the builder is in.
pub(super) fn new_block(b: &mut Builder, arguments: &[Type]) -> Block {
    let body = b.point.block(b).region(b).expect("the builder is in a function");
    b.new_block(body, arguments)
}
