//! Calls and returns.
//!
//! An unranked memref points to a descriptor on some stack. One that is returned travels on the heap: the callee copies
//! the descriptor there, and the caller copies it to its own stack and frees it.

use tahr_dialects::func;
use tahr_dialects::llvm::{self, FuncType};
use tahr_ir::{Builder, FunctionType, Op, Type, Value};
use tahr_rewrite::{Converter, Values};

use super::{Convention, copy_attributes, declare, definition};
use crate::to_llvm::descriptor::Unranked;

fn is_unranked(ty: Type) -> bool {
    ty.is_memref() && ty.rank().is_none()
}

pub(super) fn address(op: func::Constant, b: &mut Builder, c: &mut Converter, usual: Convention) -> Option<()> {
    let name = op.value(b);
    usual.signature(op.result(b).ty(b).as_function()?)?;
    let pointer = llvm::AddressOf::emit(b, llvm::ptr_type(), name);
    c.replace(b, op, &[pointer])
}

pub(super) fn direct(op: func::Call, b: &mut Builder, c: &mut Converter, usual: Convention) -> Option<()> {
    let name = op.callee(b).0;
    let callee = c.symbols.lookup(b, *op, name)?;
    let (convention, arguments) = (usual.of(b, callee), Values::from(op.arguments(b)));
    call(*op, b, c, convention, &arguments, |b, arguments, ty| {
        let call = llvm::call(b, name, arguments, ty.result);
        let (variadic, no_inline) = (definition::is_variadic(b, callee), op.no_inline(b));
        let registers = callee.attr(b, "CConv");
        b.set_attr(call, "CConv", registers);
        call.set_var_callee_type(b, variadic.then(|| ty.variadic().intern())).set_no_inline(b, no_inline)
    })
}

pub(super) fn indirect(op: func::CallIndirect, b: &mut Builder, c: &mut Converter, usual: Convention) -> Option<()> {
    let (callee, arguments) = (op.callee(b), Values::from(op.arguments(b)));
    let pointer = c.value(b, callee)?;
    call(*op, b, c, usual, &arguments, |b, arguments, ty| llvm::call_indirect(b, pointer, arguments, ty.result))
}

/// Replaces `op` by the call that `emit` makes from the converted arguments and the converted type of the callee.
fn call(
    op: Op,
    b: &mut Builder,
    c: &mut Converter,
    convention: Convention,
    arguments: &[Value],
    emit: impl FnOnce(&mut Builder, &[Value], FuncType) -> llvm::Call,
) -> Option<()> {
    let signature = FunctionType { inputs: b.types(arguments), results: b.types(op.results(b)) };
    let (ty, mut passed) = (convention.signature(&signature)?, Vec::new());
    for (&argument, &input) in arguments.iter().zip(&signature.inputs) {
        let value = c.value(b, argument)?;
        passed.extend(convention.send_argument(b, input, value));
    }
    let call = emit(b, &passed, ty);
    copy_attributes(b, op, *call);

    let mut results = Values::new();
    for (position, &ty) in signature.results.iter().enumerate() {
        let mut value = call.result(b);
        if signature.results.len() > 1 {
            value = llvm::ExtractValue::emit(b, value, [position as i64]);
        }
        results.push(if is_unranked(ty) { from_heap(op, b, c, value)? } else { convention.receive(b, ty, &[value]) });
    }
    c.replace(b, op, &results)
}

pub(super) fn leave(op: func::Return, b: &mut Builder, c: &mut Converter, usual: Convention) -> Option<()> {
    let function = op.parent(b)?.cast::<llvm::Func>(b)?;
    let (convention, types) = (usual.of(b, *function), b.types(op.values(b)));
    let mut values = c.operands(b, op)?;
    for (value, &ty) in values.iter_mut().zip(&types) {
        *value = if is_unranked(ty) { to_heap(*op, b, c, *value)? } else { convention.send_result(b, ty, *value) };
    }
    let result = match function.function_type(b).result {
        Some(ty) if values.len() > 1 => {
            let empty = llvm::Poison::emit(b, ty);
            Some(values.iter().zip(0..).fold(empty, |all, (&value, at)| llvm::InsertValue::emit(b, all, value, [at])))
        }
        _ => values.first().copied(),
    };
    let converted = llvm::Return::build(b, result);
    copy_attributes(b, *op, *converted);
    c.replace(b, op, &[])
}

fn to_heap(user: Op, b: &mut Builder, c: &mut Converter, memref: Value) -> Option<Value> {
    let malloc = declare(b, c, user, "malloc", FuncType::new(&[Type::i64()], Some(llvm::ptr_type())))?;
    let memref = Unranked::unpack(b, memref);
    let bytes = memref.byte_count(b);
    let pointer = llvm::call_func(b, malloc, &[bytes]).result(b);
    Some(memref.copy_to(b, pointer).pack(b))
}

fn from_heap(user: Op, b: &mut Builder, c: &mut Converter, memref: Value) -> Option<Value> {
    let free = declare(b, c, user, "free", FuncType::new(&[llvm::ptr_type()], None))?;
    let on_heap = Unranked::unpack(b, memref);
    let room = Unranked::on_stack(b, on_heap.rank);
    let copy = on_heap.copy_to(b, room.pointer);
    llvm::call_func(b, free, &[on_heap.pointer]);
    Some(copy.pack(b))
}
