//! The `_mlir_ciface_` form of a function, which C can spell: each memref is a pointer to its descriptor, and a result
//! that is a struct is written through a pointer that comes first.

use tahr_dialects::func;
use tahr_dialects::llvm::{self, FuncType, Linkage};
use tahr_ir::{Builder, Type, Value};
use tahr_rewrite::Converter;

use super::Convention;
use super::definition::declare_like;
use crate::to_llvm::descriptor;
use crate::to_llvm::types::convert_type;

/// Adds that form of `converted`. Of the two, the one that the program does not define elsewhere calls the other.
pub(super) fn add(b: &mut Builder, c: &mut Converter, original: func::Func, converted: llvm::Func) -> Option<()> {
    let (inputs, name) = (&original.function_type(b).inputs, format!("_mlir_ciface_{}", original.sym_name(b).0));
    if let Some(other) = c.symbols.lookup(b, *original, &name) {
        let error = original.error(b, format_args!("needs the name '{name}' for its C interface, but that is taken"));
        return c.fail(error.with_note(other.location(b), "it is defined here"));
    }
    let result = converted.function_type(b).result;
    let in_memory = result.filter(|&ty| llvm::as_struct(ty).is_some());
    let parameter = |&ty: &Type| if ty.is_memref() { Some(llvm::ptr_type()) } else { convert_type(ty) };
    let first = in_memory.map(|_| Some(llvm::ptr_type()));
    let parameters: Vec<Type> = first.into_iter().chain(inputs.iter().map(parameter)).collect::<Option<_>>()?;
    let sources = in_memory.map(|_| None).into_iter().chain((0..inputs.len()).map(Some)).collect();
    let ty = FuncType::new(&parameters, result.filter(|_| in_memory.is_none()));
    let c_form = declare_like(b, original, &name, ty, sources);
    if let Some(scope) = original.symbol_scope(b) {
        c.symbols.table(b, scope).insert(&name, *c_form);
    }
    if converted.body(b).is_empty(b) {
        converted.set_linkage(b, Linkage::Private);
        call_c_form(b, converted, c_form, inputs, in_memory)
    } else {
        call_converted(b, c_form, converted, inputs, in_memory.is_some())
    }
}

/// Gives `function` its block, and a builder there with the arguments.
fn start_body<'b>(b: &'b mut Builder, function: llvm::Func) -> (Builder<'b>, Vec<Value>) {
    let (body, ty) = (function.body(b), function.function_type(b));
    let block = b.new_block(body, &ty.params);
    let arguments = block.arguments(b).to_vec();
    (b.at_end(block), arguments)
}

fn call_converted(
    b: &mut Builder,
    c_form: llvm::Func,
    callee: llvm::Func,
    inputs: &[Type],
    in_memory: bool,
) -> Option<()> {
    let (mut b, parameters) = start_body(b, c_form);
    let (result_pointer, parameters) = parameters.split_at(in_memory.into());
    let mut arguments = Vec::new();
    for (&ty, &parameter) in inputs.iter().zip(parameters) {
        let value = if ty.is_memref() { llvm::Load::emit(&mut b, convert_type(ty)?, parameter) } else { parameter };
        arguments.extend(Convention::Descriptors.send_argument(&mut b, ty, value));
    }
    let mut result = llvm::call_func(&mut b, callee, &arguments).returned(&b);
    if let &[pointer] = result_pointer {
        llvm::Store::build(&mut b, result.take()?, pointer);
    }
    llvm::Return::build(&mut b, result);
    Some(())
}

fn call_c_form(
    b: &mut Builder,
    converted: llvm::Func,
    callee: llvm::Func,
    inputs: &[Type],
    in_memory: Option<Type>,
) -> Option<()> {
    let (mut b, parameters) = start_body(b, converted);
    let mut arguments = Vec::new();
    if let Some(ty) = in_memory {
        let one = llvm::constant_index(&mut b, 1);
        arguments.push(llvm::alloca(&mut b, ty, one).res(&b));
    }
    let mut rest = &parameters[..];
    for &ty in inputs {
        let parts = rest.split_off(..Convention::Descriptors.argument_types(ty)?.len())?;
        let value = Convention::Descriptors.receive(&mut b, ty, parts);
        arguments.push(if ty.is_memref() { descriptor::spill(&mut b, value) } else { value });
    }
    let returned = llvm::call_func(&mut b, callee, &arguments).returned(&b);
    let result = in_memory.map(|ty| llvm::Load::emit(&mut b, ty, arguments[0])).or(returned);
    llvm::Return::build(&mut b, result);
    Some(())
}
