//! Calls of the runtime's `tahr_dhir_*` functions, all of whose arguments and results are `i64`.

use rustc_hash::FxHashMap;
use tahr_dialects::{arith, func, llvm, memref};
use tahr_ir::{Attr, Block, Builder, Dense, FlatSymbol, Ir, Op, SymbolName, SymbolTable, Type, Value};

use crate::dialect::{Part, body};
use crate::facts::element_bytes;

pub(super) struct Runtime {
    module: Block,
    symbols: SymbolTable,
    /// The global that holds each table of constraints.
    tables: FxHashMap<Vec<i64>, &'static str>,
}

fn word(b: &mut Builder, number: i64) -> Value {
    arith::integer(b, Type::i64(), number)
}

impl Runtime {
    pub(super) fn new(ir: &Ir, module: Op) -> Self {
        Self { module: body(module, ir), symbols: SymbolTable::new(ir, module), tables: FxHashMap::default() }
    }

    /// An argument may also be an index.
    pub(super) fn call(&mut self, b: &mut Builder, function: &str, arguments: &[Value]) -> Vec<Value> {
        let (name, inputs) = (format!("tahr_dhir_{function}"), vec![Type::i64(); arguments.len()]);
        let results = vec![Type::i64(); matches!(function, "plays" | "take").into()];
        if self.symbols.get(&name).is_none() {
            let declared = func::Func::declare(&mut b.at_end(self.module), &name, &inputs, &results);
            self.symbols.insert(&name, *declared);
        }
        let cast =
            |&value: &Value| if value.ty(b).is_index() { arith::IndexCast::emit(b, Type::i64(), value) } else { value };
        let arguments: Vec<_> = arguments.iter().map(cast).collect();
        func::Call::build(b, &results, &arguments, FlatSymbol(tahr_ir::intern(&name))).results(b).to_vec()
    }

    pub(super) fn call_with_numbers(&mut self, b: &mut Builder, function: &str, numbers: &[i64]) -> Vec<Value> {
        let arguments: Vec<_> = numbers.iter().map(|&number| word(b, number)).collect();
        self.call(b, function, &arguments)
    }

    /// Says where the elements of a memref lie, for the calls that follow.
    pub(super) fn describe(&mut self, b: &mut Builder, memref: Value) {
        let bytes = element_bytes(memref.ty(b)).expect("the memref was checked");
        let (base, bytes) = (memref::ExtractAlignedPointerAsIndex::emit(b, memref), word(b, bytes));
        let layout = memref::ExtractStridedMetadata::build(b, memref);
        let (offset, sizes, strides) = (layout.offset(b), layout.sizes(b).to_vec(), layout.strides(b).to_vec());
        self.call(b, "array", &[base, offset, bytes]);
        for (size, stride) in sizes.into_iter().zip(strides) {
            self.call(b, "dimension", &[size, stride]);
        }
    }

    /// Each part comes with its task's node.
    pub(super) fn declare_parts(&mut self, b: &mut Builder, parts: &[(Option<usize>, Part)]) {
        let mut first = FxHashMap::default();
        parts.iter().enumerate().for_each(|(position, (_, part))| _ = first.entry(part.memref).or_insert(position));
        let mut parts: Vec<_> = parts.iter().collect();
        parts.sort_by_key(|(_, part)| first[&part.memref]);
        for group in parts.chunk_by(|a, b| a.1.memref == b.1.memref) {
            self.describe(b, group[0].1.memref);
            for (node, part) in group.iter().copied() {
                part.symbols.iter().for_each(|&symbol| _ = self.call(b, "symbol", &[symbol]));
                let numbers = part.rows.concat();
                let [node, mode, length] =
                    [node.map_or(-1, |node| node as i64), part.mode as i64, numbers.len() as i64]
                        .map(|number| word(b, number));
                let table = if numbers.is_empty() { length } else { self.table(b, numbers) };
                self.call(b, "part", &[node, mode, table, length]);
            }
        }
    }

    /// The address of a constant with these numbers.
    fn table(&mut self, b: &mut Builder, numbers: Vec<i64>) -> Value {
        let shape = [numbers.len() as i64];
        let ty = Type::memref(&shape, Type::i64());
        let name = *self.tables.entry(numbers).or_insert_with_key(|numbers| {
            let name = self.symbols.unused_name("dhir_part");
            let global = memref::Global::build(&mut b.at_end(self.module), SymbolName::from(name), ty);
            let elements = numbers.iter().map(|&number| Attr::integer(Type::i64(), number));
            b.set_attr(global, "initial_value", Some(Dense::new(Type::tensor(&shape, Type::i64()), elements).into()));
            b.set_attr(global, "sym_visibility", Some(Attr::string("private")));
            b.set_attr(global, "constant", Some(Attr::unit()));
            self.symbols.insert(name, *global);
            name
        });
        let table = memref::GetGlobal::emit(b, ty, FlatSymbol(name));
        memref::ExtractAlignedPointerAsIndex::emit(b, table)
    }

    /// Hands a task's result to the next `gather`.
    pub(super) fn give(&mut self, b: &mut Builder, node: usize, value: Value) {
        let ty = value.ty(b);
        let bits = match ty.width().filter(|_| !ty.is_index()) {
            _ if llvm::is_ptr(ty) => llvm::PtrToInt::emit(b, Type::i64(), value),
            Some(width) => {
                let bits = if ty.is_float() { arith::Bitcast::emit(b, Type::integer(width), value) } else { value };
                if width < 64 { arith::ExtUI::emit(b, Type::i64(), bits) } else { bits }
            }
            None => value,
        };
        let node = word(b, node as i64);
        self.call(b, "give", &[node, bits]);
    }

    /// A result of a node, after `gather`.
    pub(super) fn take(&mut self, b: &mut Builder, node: usize, position: usize, ty: Type) -> Value {
        let bits = self.call_with_numbers(b, "take", &[node as i64, position as i64])[0];
        match ty.width().filter(|_| !ty.is_index()) {
            _ if llvm::is_ptr(ty) => llvm::IntToPtr::emit(b, ty, bits),
            Some(width) => {
                let bits = if width < 64 { arith::TruncI::emit(b, Type::integer(width), bits) } else { bits };
                if ty.is_float() { arith::Bitcast::emit(b, ty, bits) } else { bits }
            }
            None => arith::IndexCast::emit(b, ty, bits),
        }
    }
}
