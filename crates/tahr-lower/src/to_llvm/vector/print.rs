//! Printing scalars, strings and punctuation, by calls to the runtime.

use tahr_dialects::vector::{Print, Punctuation};
use tahr_dialects::{func, llvm};
use tahr_ir::builtin::UnrealizedCast;
use tahr_ir::{Builder, FloatKind, FunctionType, InsertPoint, Signedness, Type, TypeKind, Value};
use tahr_rewrite::Converter;

use crate::to_llvm::runtime::declare;

/// Calls a function of the runtime, which the program may have declared already, in either dialect.
fn call(op: Print, b: &mut Builder, c: &mut Converter, name: &str, arguments: &[Value]) -> Option<()> {
    let types = b.types(arguments);
    let declared = c.symbols.lookup(b, *op, name).and_then(|symbol| symbol.cast::<func::Func>(b));
    let suits = |declared: &&FunctionType| {
        declared.results.is_empty() && declared.inputs.iter().map(|&ty| c.ty(ty)).eq(types.iter().copied().map(Some))
    };
    if let Some(declared) = declared.map(|function| function.function_type(b)).filter(suits) {
        let as_declared = |(&argument, &ty): (&Value, &Type)| {
            if argument.ty(b) == ty { argument } else { UnrealizedCast::build(b, &[ty], &[argument]).result(b) }
        };
        let arguments: Vec<_> = arguments.iter().zip(&declared.inputs).map(as_declared).collect();
        func::Call::build(b, &[], &arguments, name);
    } else {
        let function = declare(b, c, name, llvm::FuncType::new(&types, None))?;
        llvm::call_func(b, function, arguments);
    }
    Some(())
}

/// The function that prints a scalar of the type `ty`, and the argument that it takes for `scalar`.
fn printer(b: &mut Builder, ty: Type, scalar: Value) -> Option<(&'static str, Value)> {
    Some(match *ty.kind() {
        TypeKind::Float(FloatKind::F32) => ("printF32", scalar),
        TypeKind::Float(FloatKind::F64) => ("printF64", scalar),
        TypeKind::Float(FloatKind::F16) => ("printF16", llvm::Bitcast::emit(b, Type::i16(), scalar)),
        TypeKind::Float(FloatKind::BF16) => ("printBF16", llvm::Bitcast::emit(b, Type::i16(), scalar)),
        TypeKind::Index | TypeKind::Integer(64, Signedness::Unsigned) => ("printU64", scalar),
        TypeKind::Integer(64, _) => ("printI64", scalar),
        TypeKind::Integer(1..64, Signedness::Unsigned) => ("printU64", llvm::ZExt::emit(b, Type::i64(), scalar)),
        TypeKind::Integer(1, _) => ("printI64", llvm::ZExt::emit(b, Type::i64(), scalar)),
        TypeKind::Integer(2..64, _) => ("printI64", llvm::SExt::emit(b, Type::i64(), scalar)),
        _ => return None,
    })
}

fn print_string(op: Print, b: &mut Builder, c: &mut Converter, text: &[u8]) -> Option<()> {
    let scope = op.symbol_scope(b)?;
    let name = c.symbols.table(b, scope).unused_name("vector_print_str");
    let top = InsertPoint::start(b, scope.regions(b).first()?.entry(b)?);
    let global = llvm::global_string(&mut b.at(top), name, &[text, &[0]].concat());
    c.symbols.table(b, scope).insert(name, *global);
    let address = llvm::AddressOf::emit(b, llvm::ptr_type(), name);
    call(op, b, c, "printString", &[address])
}

pub(super) fn print(op: Print, b: &mut Builder, c: &mut Converter) -> Option<()> {
    if let Some(text) = op.string_literal(b) {
        print_string(op, b, c, text)?;
        return c.replace(b, op, &[]);
    }
    if let Some(source) = op.source(b) {
        let ty = Some(source.ty(b)).filter(|ty| !ty.is_vector())?;
        let Some((name, argument)) = c.value(b, source).and_then(|scalar| printer(b, ty, scalar)) else {
            let known = "f16, bf16, f32, f64, index and integers of up to 64 bits";
            return c.fail(op.error(b, format_args!("cannot print {ty}: the runtime prints {known}")));
        };
        call(op, b, c, name, &[argument])?;
    }
    match op.punctuation(b) {
        Punctuation::None => {}
        Punctuation::NewLine => call(op, b, c, "printNewline", &[])?,
        Punctuation::Comma => call(op, b, c, "printComma", &[])?,
        Punctuation::Open => call(op, b, c, "printOpen", &[])?,
        Punctuation::Close => call(op, b, c, "printClose", &[])?,
    }
    c.replace(b, op, &[])
}
