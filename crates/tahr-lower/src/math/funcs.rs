//! From the math ops that need a loop to calls of functions that are added to the module.

use tahr_dialects::arith::{self, IntPredicate};
use tahr_dialects::{cf, func, llvm, math};
use tahr_ir::{Attr, Builder, InsertPoint, Op, Value};
use tahr_rewrite::{Conversion, Converter, OptionDef, PassDef};

use super::{by_elements, call, find_or_create, in_single_or_wider};

/// `--convert-math-to-funcs`.
pub(crate) static PASS: PassDef =
    PassDef::new("convert-math-to-funcs", "Turns integer powers into calls of functions that it adds", |job| {
        let (mut conversion, least_width) = (Conversion::default(), job.integer("min-width-of-fpowi-exponent"));
        conversion.add(|op: math::IPowI, b, c| {
            by_elements(*op, b, c, &|b, c, operands| call_helper(*op, b, c, &operands[..1], operands, integer_power))
        });
        conversion.add(move |op: math::FPowI, b, c| {
            op.rhs(b).ty(b).scalar().width().filter(|&width| i64::from(width) >= least_width)?;
            by_elements(*op, b, c, &|b, c, operands| {
                in_single_or_wider(b, operands, |b, wide| call_helper(*op, b, c, wide, wide, float_power))
            })
        });
        if job.flag("convert-ctlz") {
            conversion.add(|op: math::CountLeadingZeros, b, c| {
                by_elements(*op, b, c, &|b, c, operands| call_helper(*op, b, c, operands, operands, leading_zeros))
            });
        }
        conversion.run(job)
    })
    .on_module()
    .options(&[
        OptionDef::integer("min-width-of-fpowi-exponent", "1", "Leaves math.fpowi with a narrower exponent as it is"),
        OptionDef::flag("convert-ctlz", false, "Converts math.ctlz too"),
    ]);

/// Calls the function that is named after `op` and the types of `named`, which `body` defines on first use.
fn call_helper(
    op: Op,
    b: &mut Builder,
    c: &mut Converter,
    named: &[Value],
    arguments: &[Value],
    body: fn(&mut Builder, &[Value]) -> Value,
) -> Option<Value> {
    let suffix: String = named.iter().map(|value| format!("_{}", value.ty(b))).collect();
    let (name, types) = (format!("__mlir_{}{suffix}", op.name(b).replace('.', "_")), b.types(arguments));
    let callee = find_or_create(op, b, c, &name, |b| {
        let function = func::Func::define(b, &name, &types, &types[..1]).set_sym_visibility(b, Some("private"));
        b.set_attr(function, "llvm.linkage", Some(Attr::custom(llvm::Linkage::LinkonceOdr)));
        let entry = function.body(b).entry(b).expect("a definition has a block");
        let (parameters, mut b) = (entry.arguments(b).to_vec(), b.at_end(entry));
        let result = body(&mut b, &parameters);
        func::Return::build(&mut b, &[result]);
        function
    })?;
    call(b, callee, arguments)
}

/// Runs `step` on `state` for each bit of `bits`, from the lowest to the highest that is set, and at least once.
/// It gives the first part of the last state, and leaves the builder after the loop.
fn for_each_bit<const N: usize>(
    b: &mut Builder,
    bits: Value,
    state: [Value; N],
    step: impl FnOnce(&mut Builder, Value, [Value; N]) -> [Value; N],
) -> Value {
    let ty = bits.ty(b);
    let [zero, one] = [0, 1].map(|value| arith::integer(b, ty, value));
    let initial = [&state[..], &[bits]].concat();
    let (region, types) = (b.point.block(b).region(b).expect("the block is in a function"), b.types(&initial));
    let (body, exit) = (b.new_block(region, &types), b.new_block(region, &[]));
    cf::Br::build(b, &initial, body);

    b.point = InsertPoint::End(body);
    let (state, bits) = (std::array::from_fn(|part| body.arguments(b)[part]), body.arguments(b)[N]);
    let lowest = arith::AndI::emit(b, bits, one);
    let is_set = arith::CmpI::emit(b, lowest, zero, IntPredicate::Ne);
    let next = step(b, is_set, state);
    // A single bit cannot be shifted.
    let rest = if ty.width() > Some(1) { arith::ShRUI::emit(b, bits, one) } else { zero };
    let goes_on = arith::CmpI::emit(b, rest, zero, IntPredicate::Ne);
    cf::CondBr::build(b, goes_on, &[&next[..], &[rest]].concat(), &[], body, exit);
    b.point = InsertPoint::End(exit);
    next[0]
}

/// `base` to an unsigned power, by repeated squaring.
fn power(
    b: &mut Builder,
    [one, base, exponent]: [Value; 3],
    multiply: fn(&mut Builder, Value, Value) -> Value,
) -> Value {
    for_each_bit(b, exponent, [one, base], |b, is_set, [power, square]| {
        let product = multiply(b, power, square);
        [arith::Select::emit(b, is_set, product, power), multiply(b, square, square)]
    })
}

fn is_negative(b: &mut Builder, value: Value) -> Value {
    let zero = arith::integer(b, value.ty(b), 0);
    arith::CmpI::emit(b, value, zero, IntPredicate::Slt)
}

/// A negative power is zero, except of 1 and -1, where only the exponent's lowest bit matters.
fn integer_power(b: &mut Builder, parameters: &[Value]) -> Value {
    let (base, exponent, ty) = (parameters[0], parameters[1], parameters[0].ty(b));
    let [zero, one, minus_one] = [0, 1, -1].map(|value| arith::integer(b, ty, value));
    let unsigned = power(b, [one, base, exponent], arith::MulI::emit);
    let vanishes = [one, minus_one].into_iter().fold(is_negative(b, exponent), |vanishes, unit| {
        let is_other = arith::CmpI::emit(b, base, unit, IntPredicate::Ne);
        arith::AndI::emit(b, vanishes, is_other)
    });
    arith::Select::emit(b, vanishes, zero, unsigned)
}

/// The same products in the same order as `llvm.intr.powi`.
fn float_power(b: &mut Builder, parameters: &[Value]) -> Value {
    let (base, exponent) = (parameters[0], parameters[1]);
    let (one, zero) = (arith::float(b, base.ty(b), 1.0), arith::integer(b, exponent.ty(b), 0));
    let (inverts, negated) = (is_negative(b, exponent), arith::SubI::emit(b, zero, exponent));
    let magnitude = arith::Select::emit(b, inverts, negated, exponent);
    let positive = power(b, [one, base, magnitude], arith::MulF::emit);
    let reciprocal = arith::DivF::emit(b, one, positive);
    arith::Select::emit(b, inverts, reciprocal, positive)
}

fn leading_zeros(b: &mut Builder, parameters: &[Value]) -> Value {
    let ty = parameters[0].ty(b);
    let [width, one] = [ty.width().unwrap_or(0), 1].map(|value| arith::integer(b, ty, value));
    for_each_bit(b, parameters[0], [width, width], |b, is_set, [count, above]| {
        let above = arith::SubI::emit(b, above, one);
        [arith::Select::emit(b, is_set, above, count), above]
    })
}
