//! Short ways to create the ops whose properties are awkward. All other ops have their own `build` and `emit`.

use tahr_ir::{Attr, Block, Builder, IBig, Type, Value};

use super::{
    Alloca, Call, Constant, Func, FuncType, GepIndex, GetElementPtr, Global, Linkage, Switch, UnnamedAddr, address,
    control, ptr_type,
};

/// The integer `value`, wrapped to `ty`; in every lane if that is a vector.
pub fn constant_int(b: &mut Builder, ty: Type, value: impl Into<IBig>) -> Value {
    Constant::emit(b, ty, Attr::integer(ty, value))
}

/// The float `value`, rounded to `ty`; in every lane if that is a vector.
pub fn constant_float(b: &mut Builder, ty: Type, value: f64) -> Value {
    Constant::emit(b, ty, Attr::float(ty, value))
}

/// `value` as the `i64` that an `index` is lowered to, written `(1 : index) : i64`.
pub fn constant_index(b: &mut Builder, value: i64) -> Value {
    Constant::emit(b, Type::i64(), Attr::index(value))
}

/// Room on the stack for `count` values of the type `element`.
pub fn alloca(b: &mut Builder, element: Type, count: Value) -> Alloca {
    Alloca::build(b, ptr_type(), count, element)
}

/// The address of a part of the array of `element` at `base`, as in `gep(b, ty, base, &[row.into(), 2.into()])`.
/// With a vector among the indices, it is a vector of addresses.
pub fn gep(b: &mut Builder, element: Type, base: Value, indices: &[GepIndex]) -> GetElementPtr {
    let ((dynamic, raw), pointer) = (address::split(indices), base.ty(b));
    let vector = dynamic.iter().map(|index| index.ty(b)).find(|ty| ty.is_vector());
    let ty = vector.map_or(pointer, |vector| vector.with_scalar(pointer.scalar()));
    GetElementPtr::build(b, ty, base, &dynamic, raw, element)
}

/// Calls the function `name`, which is not variadic.
pub fn call(b: &mut Builder, name: &str, arguments: &[Value], result: Option<Type>) -> Call {
    Call::build(b, result, arguments, &[]).set_callee(b, Some(name.into()))
}

/// Calls `function`, which may be variadic.
pub fn call_func(b: &mut Builder, function: Func, arguments: &[Value]) -> Call {
    let (name, ty) = (function.sym_name(b).0, function.function_type(b));
    let convention = function.cconv(b);
    call(b, name, arguments, ty.result).set_var_callee_type(b, ty.variadic.then_some(ty)).set_cconv(b, convention)
}

/// Calls the function at `pointer`, which is not variadic.
pub fn call_indirect(b: &mut Builder, pointer: Value, arguments: &[Value], result: Option<Type>) -> Call {
    Call::build(b, result, &[&[pointer], arguments].concat(), &[])
}

/// Declares an external function. A block in its `body` makes it a definition.
pub fn func(b: &mut Builder, name: &str, ty: FuncType) -> Func {
    Func::build(b, name, ty.intern()).set_unnamed_addr(b, Some(UnnamedAddr::None))
}

/// A global variable that starts as `value`. `set_constant` makes it read-only.
pub fn global(b: &mut Builder, name: &str, ty: Type, linkage: Linkage, value: Option<Attr>) -> Global {
    Global::build(b, name, ty, linkage).set_value(b, value).set_unnamed_addr(b, Some(UnnamedAddr::None))
}

/// An internal constant that holds `bytes`. No zero is added at the end.
pub fn global_string(b: &mut Builder, name: &str, bytes: &[u8]) -> Global {
    let ty = super::array_type(bytes.len() as u64, Type::i8());
    global(b, name, ty, Linkage::Internal, Some(Attr::string(bytes))).set_constant(b, true)
}

/// Jumps to the block of the case whose integer attribute equals `value`, or else to `default`.
pub fn switch(b: &mut Builder, value: Value, default: (Block, &[Value]), cases: &[(Attr, Block, &[Value])]) -> Switch {
    let values = control::case_values(value.ty(b), cases.iter().map(|case| case.0).collect());
    let blocks: Vec<_> = cases.iter().map(|case| case.1).collect();
    let operands: Vec<_> = cases.iter().flat_map(|case| case.2).copied().collect();
    let sizes: Vec<_> = cases.iter().map(|case| case.2.len() as i64).collect();
    Switch::build(b, value, default.1, &operands, default.0, &blocks, sizes).set_case_values(b, values)
}
