//! The functions that move a row of [words] into a lowered function's registers, or out of them.
//!
//! They are added once the module is in the llvm dialect, so the optimiser never sees them and the back end decides
//! every calling convention.

use tahr_dialects::llvm::{self, FuncType, Linkage};
use tahr_ir::{Builder, FunctionType, Ir, Result, Type, Value};

use super::host::Binding;
use super::words;

/// The position and type of each scalar inside a lowered result.
fn leaves(ty: Type) -> Vec<(Vec<i64>, Type)> {
    let members = match (llvm::as_struct(ty), llvm::as_array(ty)) {
        (Some(fields), _) => fields.fields.clone(),
        (_, Some(array)) => vec![array.element; array.len as usize],
        _ => return vec![(Vec::new(), ty)],
    };
    let inside = |(member, at)| leaves(member).into_iter().map(move |(path, ty)| ([vec![at], path].concat(), ty));
    members.into_iter().zip(0..).flat_map(inside).collect()
}

/// The leaves of the function's result, if it has become what `ty` usually does.
fn result_leaves(ir: &Ir, function: llvm::Func, ty: &FunctionType) -> Result<Vec<(Vec<i64>, Type)>> {
    let lowered = function.function_type(ir);
    let leaves = lowered.result.map(leaves).unwrap_or_default();
    let results: Vec<_> = leaves.iter().map(|leaf| leaf.1).collect();
    if lowered.variadic || lowered.params != words::lowered(&ty.inputs) || results != words::lowered(&ty.results) {
        return Err(function.error(ir, "is variadic or takes bare pointers, so it cannot call Rust or be called by it"));
    }
    Ok(leaves)
}

fn word(b: &mut Builder, row: Value, position: usize) -> Value {
    llvm::gep(b, Type::i64(), row, &[(position as i32).into()]).result(b)
}

fn load(b: &mut Builder, row: Value, position: usize, ty: Type) -> Value {
    let address = word(b, row, position);
    llvm::Load::emit(b, ty, address)
}

fn store(b: &mut Builder, row: Value, position: usize, value: Value) {
    let address = word(b, row, position);
    llvm::Store::build(b, value, address);
}

/// Gives `function` its block, and a builder there with the arguments.
fn start_body<'b>(b: &'b mut Builder, function: llvm::Func) -> (Builder<'b>, Vec<Value>) {
    let (body, ty) = (function.body(b), function.function_type(b));
    let block = b.new_block(body, &ty.params);
    let arguments = block.arguments(b).to_vec();
    (b.at_end(block), arguments)
}

/// Adds the function `name`, which takes a row of the arguments of `callee` and writes the results over them.
pub(super) fn add_entry(ir: &mut Ir, name: &str, callee: llvm::Func, ty: &FunctionType) -> Result {
    let leaves = result_leaves(ir, callee, ty)?;
    let b = &mut Builder::before(ir, callee);
    let entry = llvm::func(b, name, FuncType::new(&[llvm::ptr_type()], None));
    let (mut b, parameters) = start_body(b, entry);
    let (b, row) = (&mut b, parameters[0]);
    let types = callee.function_type(b).params.iter().enumerate();
    let arguments: Vec<_> = types.map(|(position, &ty)| load(b, row, position, ty)).collect();
    if let Some(returned) = llvm::call_func(b, callee, &arguments).returned(b) {
        for (position, (path, _)) in leaves.into_iter().enumerate() {
            let leaf = if path.is_empty() { returned } else { llvm::ExtractValue::emit(b, returned, path) };
            store(b, row, position, leaf);
        }
    }
    llvm::Return::build(b, None);
    Ok(())
}

/// Gives `declaration` a body that calls the host function. The code holds the address of `binding`.
pub(super) fn define_host(ir: &mut Ir, declaration: llvm::Func, binding: &Binding) -> Result {
    let leaves = result_leaves(ir, declaration, binding.ty)?;
    declaration.set_linkage(ir, Linkage::Private);
    let b = &mut Builder::before(ir, declaration);
    let (mut b, arguments) = start_body(b, declaration);
    let b = &mut b;
    let length = llvm::constant_index(b, arguments.len().max(leaves.len()).max(1) as i64);
    let row = llvm::alloca(b, Type::i64(), length).res(b);
    arguments.into_iter().enumerate().for_each(|(position, argument)| store(b, row, position, argument));
    let [enter, binding] = [Binding::enter as *const (), std::ptr::from_ref(binding).cast()].map(|address| {
        let number = llvm::constant_index(b, address as i64);
        llvm::IntToPtr::emit(b, llvm::ptr_type(), number)
    });
    llvm::call_indirect(b, enter, &[binding, row], None);
    let returned = declaration.function_type(b).result.map(|ty| {
        let mut whole = llvm::Poison::emit(b, ty);
        for (position, (path, ty)) in leaves.into_iter().enumerate() {
            let leaf = load(b, row, position, ty);
            whole = if path.is_empty() { leaf } else { llvm::InsertValue::emit(b, whole, leaf, path) };
        }
        whole
    });
    llvm::Return::build(b, returned);
    Ok(())
}
