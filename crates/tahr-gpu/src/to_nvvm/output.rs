//! Printing and assertions, as calls of the driver's `vprintf` and `__assertfail`.

use tahr_dialects::llvm::{self, FuncType};
use tahr_dialects::{arith, cf, scf};
use tahr_ir::{Builder, InsertPoint, Op, Result, Traits, Type, Value, ensure};

use super::{Device, converted, int};
use crate::gpu;

fn declare(user: Op, b: &mut Builder, device: &mut Device, name: &str, ty: FuncType) -> Result<llvm::Func> {
    if device.symbols.get(name).is_none() {
        device.add(b, name, |b, name| *llvm::func(b, name, ty.clone()));
    }
    let function = device.symbols.get(name).and_then(|symbol| symbol.cast::<llvm::Func>(b));
    let taken = || user.error(b, format_args!("becomes a call of '{name}', but that name is taken"));
    function.filter(|function| *function.function_type(b) == ty).ok_or_else(taken)
}

/// The address of a new global that holds `text` and a zero.
fn string(b: &mut Builder, device: &mut Device, wish: &str, text: &[u8]) -> Value {
    let name = device.add(b, wish, |b, name| *llvm::global_string(b, name, &[text, &[0]].concat()));
    llvm::AddressOf::emit(b, llvm::ptr_type(), name)
}

/// An argument as C passes it to a variadic function.
fn promote(op: gpu::Printf, b: &mut Builder, argument: Value) -> Result<Value> {
    let (original, value) = (argument.ty(b), converted(b, argument));
    let (ty, width) = (value.ty(b), value.ty(b).width().unwrap_or(0));
    let is_printable = (1..=64).contains(&width) && llvm::is_compatible(ty) && ty.is_float() == original.is_float();
    ensure!(is_printable, op, b, "cannot print {original}, which C's printf does not know");
    let whole = Type::integer(width.next_multiple_of(32));
    Ok(match ty.is_float() {
        true if width < 64 => llvm::FPExt::emit(b, Type::f64(), value),
        _ if width.is_multiple_of(32) => value,
        _ if width == 1 || original.signedness() == Some(tahr_ir::Signedness::Unsigned) => {
            llvm::ZExt::emit(b, whole, value)
        }
        _ => llvm::SExt::emit(b, whole, value),
    })
}

pub(super) fn print(op: gpu::Printf, b: &mut Builder, device: &mut Device) -> Result {
    let vprintf = declare(*op, b, device, "vprintf", FuncType::new(&[llvm::ptr_type(); 2], Some(Type::i32())))?;
    let (format, arguments) = (op.format(b), op.args(b).to_vec());
    let format = string(b, device, "printfFormat", format);
    let values = arguments.into_iter().map(|argument| promote(op, b, argument)).collect::<Result<Vec<_>>>()?;
    let function = op.ancestors(b).find(|outer| outer.has(b, Traits::FunctionLike) || outer.is::<gpu::AllReduce>(b));
    let entry = function.and_then(|function| function.regions(b)[0].entry(b));
    let (record, start) =
        (llvm::struct_type(&b.types(&values)), entry.map_or(b.point, |entry| InsertPoint::start(b, entry)));
    let buffer = if values.is_empty() {
        llvm::Zero::emit(b, llvm::ptr_type())
    } else {
        let b = &mut b.at(start);
        let one = llvm::constant_index(b, 1);
        llvm::alloca(b, record, one).res(b)
    };
    for (position, value) in (0..).zip(values) {
        let field =
            llvm::gep(b, record, buffer, &[llvm::GepIndex::Constant(0), llvm::GepIndex::Constant(position)]).result(b);
        llvm::Store::build(b, value, field);
    }
    llvm::call_func(b, vprintf, &[format, buffer]);
    Ok(())
}

pub(super) fn check(op: cf::Assert, b: &mut Builder, device: &mut Device) -> Result {
    let pointer = llvm::ptr_type();
    let ty = FuncType::new(&[pointer, pointer, Type::i32(), pointer, Type::i64()], None);
    let report = declare(*op, b, device, "__assertfail", ty)?;
    let (place, message, holds) = (op.location(b).position(), op.msg(b), op.arg(b));
    let function = op.ancestors(b).find_map(|outer| outer.symbol_name(b)).unwrap_or_default();
    let yes = arith::boolean(b, true);
    let fails = llvm::XOr::emit(b, holds, yes);
    scf::If::with_then(b, fails, |b| {
        let arguments = [
            string(b, device, "assert_message", message),
            string(b, device, "assert_file", place.map_or("(unknown)", |place| place.file).as_bytes()),
            int(b, place.map_or(0, |place| place.line.cast_signed())),
            string(b, device, "assert_func", function.as_bytes()),
            // The size of a character.
            llvm::constant_index(b, 1),
        ];
        llvm::call_func(b, report, &arguments);
    });
    Ok(())
}
