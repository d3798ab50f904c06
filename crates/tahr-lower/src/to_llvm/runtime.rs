//! Declaring the functions that converted code calls.

use tahr_dialects::llvm::{self, Func, FuncType};
use tahr_ir::{Builder, Diagnostic, InsertPoint, Traits};
use tahr_rewrite::Converter;

/// The function `name` of the module around the builder, which is declared at its start unless it is there.
/// A symbol of that name that is something else ends the conversion with an error.
pub(super) fn declare(b: &mut Builder, c: &mut Converter, name: &str, ty: FuncType) -> Option<Func> {
    let parent = b.point.block(b).parent(b)?;
    let module = if parent.has(b, Traits::SymbolTable) { parent } else { parent.symbol_scope(b)? };
    if let Some(symbol) = c.symbols.table(b, module).get(name) {
        return symbol.cast::<Func>(b).filter(|function| *function.function_type(b) == ty).or_else(|| {
            let error =
                Diagnostic::error(b.location, format_args!("this becomes a call of '{name}', but that name is taken"));
            c.fail(error.with_note(symbol.location(b), "this is no 'llvm.func' of the type that the call needs"))
        });
    }
    let start = InsertPoint::start(b, module.regions(b)[0].entry(b)?);
    let function = llvm::func(&mut b.at(start), name, ty);
    c.symbols.table(b, module).insert(name, *function);
    Some(function)
}
