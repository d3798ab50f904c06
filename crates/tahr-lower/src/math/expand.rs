//! Replacing the intrinsics for `exp`, `log` and `tanh` by the steps of their [`Recipe`].

use tahr_dialects::llvm;
use tahr_dialects::math::{Operation, Recipe, Step};
use tahr_ir::{Attr, Builder, Op, OpView, Type, Value};
use tahr_rewrite::{Conversion, PassDef};

/// `--llvm-expand-math`.
pub(crate) static PASS: PassDef = PassDef::new(
    "llvm-expand-math",
    "Expands exp, log and tanh, so that they give the same bits on every target",
    |job| {
        let mut conversion = Conversion::default();
        for (def, recipe) in
            [(llvm::Exp::DEF, Recipe::Exp), (llvm::Log::DEF, Recipe::Log), (llvm::Tanh::DEF, Recipe::Tanh)]
        {
            conversion
                .add_for(def, move |op, b, c| expand(op, b, recipe).and_then(|result| c.replace(b, op, &[result])));
        }
        conversion.run(job)
    },
);

/// Half floats go through `f32`. Those wider than `f64` stay for the C library.
fn expand(op: Op, b: &mut Builder, recipe: Recipe) -> Option<Value> {
    let (input, ty) = (op.operand(b, 0), op.result(b).ty(b));
    if ty.scalar().width()? >= 32 {
        return follow(b, recipe, input);
    }
    let wide = llvm::FPExt::emit(b, ty.with_scalar(Type::f32()), input);
    follow(b, recipe, wide).map(|result| llvm::FPTrunc::emit(b, ty, result))
}

/// The ops get no fast-math flags: the steps depend on their exact rounding.
fn follow(b: &mut Builder, recipe: Recipe, input: Value) -> Option<Value> {
    let floats = input.ty(b);
    let kind = floats.scalar().as_float()?;
    let (integers, mut values) = (floats.with_scalar(Type::integer(kind.width())), Vec::new());
    for step in recipe.steps(kind)? {
        values.push(match *step {
            Step::Input => input,
            Step::Float(value) => llvm::Constant::emit(b, floats, Attr::from(value).splat_to(floats)),
            Step::Integer(value) => llvm::constant_int(b, integers, value),
            Step::Apply(operation, lhs, rhs) => emitter(operation)(b, values[lhs], values[rhs]),
            Step::Select(condition, yes, no) => llvm::Select::emit(b, values[condition], values[yes], values[no]),
            Step::ToBits(value) => llvm::Bitcast::emit(b, integers, values[value]),
            Step::FromBits(value) => llvm::Bitcast::emit(b, floats, values[value]),
        });
    }
    values.pop()
}

fn emitter(operation: Operation) -> fn(&mut Builder, Value, Value) -> Value {
    match operation {
        Operation::Add => llvm::FAdd::emit,
        Operation::Subtract => llvm::FSub::emit,
        Operation::Multiply => llvm::FMul::emit,
        Operation::Divide => llvm::FDiv::emit,
        Operation::Less => |b, lhs, rhs| llvm::FCmp::emit(b, lhs, rhs, llvm::FCmpPredicate::Olt),
        Operation::AddBits => llvm::Add::emit,
        Operation::SubtractBits => llvm::Sub::emit,
        Operation::And => llvm::And::emit,
        Operation::Or => llvm::Or::emit,
        Operation::Xor => llvm::XOr::emit,
        Operation::ShiftLeft => llvm::Shl::emit,
        Operation::ShiftRight => llvm::LShr::emit,
    }
}
