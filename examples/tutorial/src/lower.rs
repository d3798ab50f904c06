//! From the modular dialect to arith. A number becomes an `i64`, which has room for any product of two.

use tahr::dialects::{arith, func};
use tahr::ir::{Builder, OpView, Type, Value, with_stack};
use tahr::rewrite::{Conversion, Converter, OptionDef, PassDef};

use crate::dialect::{Add, Constant, DIALECT, Int, Lift, Mul, Pow, Reduce, modulus};

pub static TO_ARITH: PassDef = PassDef::new("convert-modular-to-arith", "Computes with remainders in i64", |job| {
    let mut conversion = Conversion::new(|ty| Some(convert_type(ty)));
    populate(&mut conversion, job.flag("avoid-division"));
    conversion.retype_control_flow(job.context).retype([arith::Select::DEF, func::Constant::DEF]);
    conversion.forbid(DIALECT.all_ops()).run(job)
})
.on_module()
.options(&[OptionDef::flag("avoid-division", false, "Reduces a sum by a subtraction")]);

fn convert_type(ty: Type) -> Type {
    let convert_all = |types: &[Type]| with_stack(|| types.iter().copied().map(convert_type).collect::<Vec<_>>());
    match ty.as_function() {
        Some(function) => Type::function(&convert_all(&function.inputs), &convert_all(&function.results)),
        None if Int::ANY.accepts(ty) => Type::i64(),
        None => ty,
    }
}

pub fn populate(conversion: &mut Conversion, avoid_division: bool) {
    conversion
        .add(|op: Constant, b, c| {
            let value = op.value(b);
            let constant = arith::integer(b, Type::i64(), value);
            c.replace(b, op, &[constant])
        })
        .add(|op: Reduce, b, c| {
            let remainder = remainder(b, op.input(b), op.result(b));
            c.replace(b, op, &[remainder])
        })
        .add(|op: Lift, b, c| {
            let operands = c.operands(b, op)?;
            c.replace(b, op, &operands)
        })
        .add(|op: Mul, b, c| {
            let operands = c.operands(b, op)?;
            let product = arith::MulI::emit(b, operands[0], operands[1]);
            let remainder = remainder(b, product, op.result(b));
            c.replace(b, op, &[remainder])
        })
        .add(move |op: Add, b, c| {
            let operands = c.operands(b, op)?;
            let sum = arith::AddI::emit(b, operands[0], operands[1]);
            let reduce = if avoid_division { remainder_of_sum } else { remainder };
            let remainder = reduce(b, sum, op.result(b));
            c.replace(b, op, &[remainder])
        })
        .add(square_and_multiply);
}

/// `number` modulo the modulus of `result`.
fn remainder(b: &mut Builder, number: Value, result: Value) -> Value {
    let modulus = arith::integer(b, Type::i64(), modulus(result, b));
    arith::RemUI::emit(b, number, modulus)
}

/// The same for a number below twice the modulus. If the difference wraps around, it is the larger of the two.
fn remainder_of_sum(b: &mut Builder, sum: Value, result: Value) -> Value {
    let modulus = arith::integer(b, Type::i64(), modulus(result, b));
    let difference = arith::SubI::emit(b, sum, modulus);
    arith::MinUI::emit(b, sum, difference)
}

fn square_and_multiply(op: Pow, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (base, exponent) = (op.base(b), op.exponent(b));
    let mut power = Constant::emit(b, base.ty(b), 1);
    for bit in (0..i64::BITS - exponent.leading_zeros()).rev() {
        power = Mul::emit(b, power, power);
        if exponent >> bit & 1 == 1 {
            power = Mul::emit(b, power, base);
        }
    }
    c.replace(b, op, &[power])
}
