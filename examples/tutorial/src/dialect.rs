//! The type and the ops.

use tahr::ir::algebra::Cost;
use tahr::ir::{DialectDef, Ir, Result, Type, Value, ensure, ops};
use tahr::lower::to_llvm::{ToLlvm, types::LlvmType};

use crate::{lower, simplify};

pub static DIALECT: DialectDef = DialectDef::new("modular")
    .summary("Arithmetic modulo a number.")
    .types(TYPES)
    .ops(&[OPS])
    .materialize_constant(simplify::materialize_constant)
    .algebra(simplify::ALGEBRA)
    .interfaces(&[&ToLlvm(|conversion| lower::populate(conversion, false))]);

ops! {
    /// The numbers from 0 to `modulus - 1`, whose sums and products wrap around.
    type Int = "modular.int" {
        parameters: { modulus: u32 },
        verify: |int| if int.modulus < 2 { Err("the modulus must be at least 2".into()) } else { Ok(()) },
        interfaces: [LlvmType(|_| Some(Type::i64()))],
    }

    /// A number that is known when the program is compiled.
    op Constant = "modular.constant" {
        results: { result: Int::ANY },
        properties: { value: i64 },
        traits: [Pure, ConstantLike],
        format: "$value attr-dict `:` type($result)",
        verify: verify_constant,
    }

    /// The remainder of an unsigned integer.
    op Reduce = "modular.reduce" {
        operands: { input = Type::i64() },
        results: { result: Int::ANY },
        traits: [Pure],
        format: "$input attr-dict `:` type($result)",
        fold: simplify::fold_reduce,
    }

    /// A number as an ordinary integer.
    op Lift = "modular.lift" {
        operands: { input: Int::ANY },
        results: { result = Type::i64() },
        traits: [Pure],
        format: "$input attr-dict `:` type($input)",
        fold: simplify::fold_lift,
    }

    family Binary {
        operands: { lhs: Int::ANY, rhs: Int::ANY },
        results: { result: Int::ANY },
        traits: [Pure, Commutative, SameOperandsAndResultType],
        format: "$lhs `,` $rhs attr-dict `:` type($result)",
    }

    /// The sum.
    op Add = "modular.add": Binary { fold: simplify::fold_add }
    /// The product.
    op Mul = "modular.mul": Binary { fold: simplify::fold_mul, interfaces: [Cost(|_, _| Some(20))] }

    /// A power.
    op Pow = "modular.pow" {
        operands: { base: Int::ANY },
        results: { result: Int::ANY },
        properties: { exponent: i64 where ("at least 0", |exponent| exponent.as_i64() >= Some(0)) },
        traits: [Pure, SameOperandsAndResultType],
        format: "$base `to` $exponent attr-dict `:` type($result)",
        canonicalize: [simplify::join_powers],
    }
}

/// The modulus of a value whose constraint is `Int::ANY`.
pub fn modulus(value: Value, ir: &Ir) -> i64 {
    value.ty(ir).downcast::<Int>().expect("the verifier has checked the type").modulus.into()
}

fn verify_constant(op: Constant, ir: &Ir) -> Result {
    let modulus = modulus(op.result(ir), ir);
    ensure!((0..modulus).contains(&op.value(ir)), op, ir, "needs a value from 0 to {}", modulus - 1);
    Ok(())
}
