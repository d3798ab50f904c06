//! The symbols that converted ops add to their module.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::llvm::{self, FuncType, Linkage};
use tahr_ir::{
    Attr, Builder, Context, Dense, Diagnostic, Float, FloatKind, InsertPoint, Ir, Module, Op, Result, SymbolTable,
    Type, Value,
};

/// A module or a `gpu.module`.
pub(super) struct Scope<'a> {
    /// Whether the op at hand runs on a GPU.
    pub is_on_device: bool,
    context: &'a Context,
    module: Op,
    symbols: SymbolTable,
    /// The global that holds each constant.
    globals: FxHashMap<Attr, &'static str>,
    included: FxHashSet<String>,
}

impl<'a> Scope<'a> {
    pub fn new(context: &'a Context, ir: &Ir, module: Op) -> Self {
        let (globals, included) = Default::default();
        Self { is_on_device: false, context, module, symbols: SymbolTable::new(ir, module), globals, included }
    }

    fn top(&self, ir: &Ir) -> InsertPoint {
        InsertPoint::start(ir, self.module.regions(ir)[0].entry(ir).expect("it holds the op at hand"))
    }

    /// The external function `name`, which the program may have declared already.
    pub fn declare(&mut self, b: &mut Builder, name: &str, ty: FuncType) -> Result<llvm::Func> {
        let Some(symbol) = self.symbols.get(name) else {
            let top = self.top(b);
            let function = llvm::func(&mut b.at(top), name, ty);
            self.symbols.insert(name, *function);
            return Ok(function);
        };
        // A program that ignores the result of a C function may have left it out.
        let suits =
            |own: &FuncType| own.params == ty.params && own.variadic == ty.variadic && ty.variadic || *own == ty;
        symbol.cast::<llvm::Func>(b).filter(|function| suits(function.function_type(b))).ok_or_else(|| {
            Diagnostic::error(b.location, format_args!("this becomes a call of '{name}', but that name is taken"))
                .with_note(symbol.location(b), "this is no 'llvm.func' of the type that the call needs")
        })
    }

    /// Adds the functions of a text, once. Their names are reserved, so one that is there comes from an earlier run.
    pub fn include(&mut self, b: &mut Builder, text: &str) -> Result {
        if !self.included.insert(text.to_owned()) {
            return Ok(());
        }
        let source = Module::parse(self.context, text, "<arey>").map_err(|mut errors| errors.0.swap_remove(0))?;
        for op in source.body().ops(&source.ir) {
            let name = op.symbol_name(&source.ir).expect("the text has only functions");
            if let Some(external) = op.cast::<llvm::Func>(&source.ir).filter(|_| !name.starts_with("__arey_")) {
                self.declare(b, name, external.function_type(&source.ir).clone())?;
            } else if self.symbols.get(name).is_none() {
                let (copy, top) = (b.import(&source.ir, op), self.top(b));
                b.insert(copy, top);
                self.symbols.insert(name, copy);
            }
        }
        Ok(())
    }

    fn constant(&mut self, b: &mut Builder, wish: &str, ty: Type, value: Attr) -> Value {
        let top = self.top(b);
        let name = *self.globals.entry(value).or_insert_with(|| {
            let name = self.symbols.unused_name(wish);
            let global = llvm::global(&mut b.at(top), name, ty, Linkage::Internal, Some(value)).set_constant(b, true);
            self.symbols.insert(name, *global);
            name
        });
        llvm::AddressOf::emit(b, llvm::ptr_type(), name)
    }

    /// The address of `text` with a zero after it.
    pub fn string(&mut self, b: &mut Builder, text: &[u8]) -> Value {
        let ty = llvm::array_type(text.len() as u64 + 1, Type::i8());
        self.constant(b, "arey_text", ty, Attr::string([text, &[0]].concat()))
    }

    /// The address of an array with each value of a small float type as an `f64`, in the order of their bits.
    pub fn float_table(&mut self, b: &mut Builder, kind: FloatKind) -> Value {
        let count = 1 << kind.width();
        let values = (0..count).map(|bits| Float::from_bits(kind, bits as u128).convert(FloatKind::F64).into());
        let table = Dense::new(Type::tensor(&[count], Type::f64()), values);
        self.constant(b, "arey_floats", llvm::array_type(count as u64, Type::f64()), table.into())
    }
}
