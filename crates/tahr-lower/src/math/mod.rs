//! The ways to run math ops other than as the llvm dialect's intrinsics: calls, and expansions.

pub(crate) mod expand;
pub(crate) mod funcs;
pub(crate) mod libm;

use tahr_dialects::{arith, func, llvm, vector};
use tahr_ir::{Attr, Builder, InsertPoint, Op, Type, Value};
use tahr_rewrite::{Converter, Values};

use crate::arith_expand::convert_float;
use crate::positions::positions;

/// Gives the result of an op for one element of each operand.
type Scalar<'a> = &'a dyn Fn(&mut Builder, &mut Converter, &[Value]) -> Option<Value>;

/// Replaces an op that has one result by what `scalar` gives, for a vector element by element.
fn by_elements(op: Op, b: &mut Builder, c: &mut Converter, scalar: Scalar) -> Option<()> {
    let (ty, operands) = (op.result(b).ty(b), Values::from(op.operands(b)));
    if ty.is_tensor() || ty.is_scalable() {
        return None;
    }
    let Some(shape) = ty.shape() else {
        let result = scalar(b, c, &operands)?;
        return c.replace(b, op, &[result]);
    };
    let mut result = arith::constant(b, Attr::zero(ty)?);
    for position in positions(op, b, c, shape)? {
        let elements: Values = operands.iter().map(|&operand| vector::Extract::at(b, operand, &position)).collect();
        let element = scalar(b, c, &elements)?;
        result = vector::Insert::at(b, element, result, &position);
    }
    c.replace(b, op, &[result])
}

/// Has `compute` work in `f32` if the scalar floats among `operands` are narrower.
fn in_single_or_wider(
    b: &mut Builder,
    operands: &[Value],
    compute: impl FnOnce(&mut Builder, &[Value]) -> Option<Value>,
) -> Option<Value> {
    let ty = operands[0].ty(b);
    if ty.width() >= Some(32) {
        return compute(b, operands);
    }
    let widen = |&operand: &Value| if operand.ty(b) == ty { convert_float(b, operand, Type::f32()) } else { operand };
    let wide: Values = operands.iter().map(widen).collect();
    compute(b, &wide).map(|result| convert_float(b, result, ty))
}

/// The symbol `name` that `user` sees. If there is none, `create` makes it at the top of the module.
fn find_or_create(
    user: Op,
    b: &mut Builder,
    c: &mut Converter,
    name: &str,
    create: impl FnOnce(&mut Builder) -> func::Func,
) -> Option<Op> {
    let scope = user.symbol_scope(b)?;
    if let Some(known) = c.symbols.table(b, scope).get(name) {
        return Some(known);
    }
    let top = InsertPoint::start(b, scope.regions(b)[0].entry(b)?);
    let function = *create(&mut b.at(top));
    c.symbols.table(b, scope).insert(name, function);
    Some(function)
}

/// Calls a function of either dialect whose result has the type of its first argument, if `callee` is one.
fn call(b: &mut Builder, callee: Op, arguments: &[Value]) -> Option<Value> {
    let (name, types) = (callee.symbol_name(b)?, b.types(arguments));
    if let Some(function) = callee.cast::<llvm::Func>(b) {
        let fits = *function.function_type(b) == llvm::FuncType::new(&types, Some(types[0]));
        return fits.then(|| llvm::call_func(b, function, arguments).result(b));
    }
    let signature = callee.cast::<func::Func>(b)?.function_type(b);
    let fits = signature.inputs == types && signature.results == types[..1];
    fits.then(|| func::Call::build(b, &types[..1], arguments, name).result(b))
}
