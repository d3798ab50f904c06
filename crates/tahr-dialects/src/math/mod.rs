//! Mathematical functions of scalars, vectors and tensors.

mod algebra;
mod folds;
mod recipe;

pub use recipe::Recipe;
#[doc(hidden)]
pub use recipe::{Operation, Step};
use tahr_ir::constraints::{BOOL_LIKE, FLOAT_LIKE, SIGNLESS_OR_INDEX_LIKE};
use tahr_ir::{DialectDef, Ir, Result, ensure, ops};

use crate::arith::{self, FastMath, mask_of};

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("math")
    .summary("Elementary functions, and counts of bits.")
    .ops(&[OPS])
    .materialize_constant(arith::materialize_constant)
    .algebra(algebra::ALGEBRA);

ops! {
    family Floating {
        properties: { fastmath: FastMath = FastMath::NONE },
        traits: [Pure, Elementwise],
    }
    family Unary {
        operands: { operand: FLOAT_LIKE },
        results: { result: FLOAT_LIKE },
        traits: [SameOperandsAndResultType],
        format: "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    }
    family Binary {
        operands: { lhs: FLOAT_LIKE, rhs: FLOAT_LIKE },
        results: { result: FLOAT_LIKE },
        traits: [SameOperandsAndResultType],
        format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    }
    family Class {
        operands: { operand: FLOAT_LIKE },
        results: { result: BOOL_LIKE },
        types: { result = mask_of(operand) },
        format: "$operand attr-dict `:` type($operand)",
    }
    family Integral {
        results: { result: SIGNLESS_OR_INDEX_LIKE },
        traits: [Pure, Elementwise, SameOperandsAndResultType],
    }
    family OneInteger {
        operands: { operand: SIGNLESS_OR_INDEX_LIKE },
        format: "$operand attr-dict `:` type($result)",
    }

    /// The magnitude.
    op AbsF = "math.absf": Floating + Unary { fold: folds::absf }
    /// The inverse cosine.
    op Acos = "math.acos": Floating + Unary { fold: folds::acos }
    /// The inverse hyperbolic cosine.
    op Acosh = "math.acosh": Floating + Unary { fold: folds::acosh }
    /// The inverse sine.
    op Asin = "math.asin": Floating + Unary { fold: folds::asin }
    /// The inverse hyperbolic sine.
    op Asinh = "math.asinh": Floating + Unary { fold: folds::asinh }
    /// The inverse tangent.
    op Atan = "math.atan": Floating + Unary { fold: folds::atan }
    /// The inverse hyperbolic tangent.
    op Atanh = "math.atanh": Floating + Unary { fold: folds::atanh }
    /// The cube root.
    op Cbrt = "math.cbrt": Floating + Unary {}
    /// The next whole number up.
    op Ceil = "math.ceil": Floating + Unary { fold: folds::ceil }
    /// The cosine.
    op Cos = "math.cos": Floating + Unary { fold: folds::cos }
    /// The hyperbolic cosine.
    op Cosh = "math.cosh": Floating + Unary { fold: folds::cosh }
    /// The error function.
    op Erf = "math.erf": Floating + Unary { fold: folds::erf }
    /// One minus the error function.
    op Erfc = "math.erfc": Floating + Unary { fold: folds::erfc }
    /// e to the power of the operand.
    op Exp = "math.exp": Floating + Unary { fold: folds::exp }
    /// 2 to the power of the operand.
    op Exp2 = "math.exp2": Floating + Unary { fold: folds::exp2 }
    /// `exp(x) - 1`, accurate near zero.
    op ExpM1 = "math.expm1": Floating + Unary { fold: folds::expm1 }
    /// The next whole number down.
    op Floor = "math.floor": Floating + Unary { fold: folds::floor }
    /// The natural logarithm.
    op Log = "math.log": Floating + Unary { fold: folds::log }
    /// The logarithm to base 10.
    op Log10 = "math.log10": Floating + Unary { fold: folds::log10 }
    /// `log(1 + x)`, accurate near zero.
    op Log1p = "math.log1p": Floating + Unary { fold: folds::log1p }
    /// The logarithm to base 2.
    op Log2 = "math.log2": Floating + Unary { fold: folds::log2 }
    /// The nearest whole number, ties away from zero.
    op Round = "math.round": Floating + Unary { fold: folds::round }
    /// The nearest whole number, ties to even.
    op RoundEven = "math.roundeven": Floating + Unary { fold: folds::roundeven }
    /// One over the square root.
    op Rsqrt = "math.rsqrt": Floating + Unary {}
    /// The sine.
    op Sin = "math.sin": Floating + Unary { fold: folds::sin }
    /// The hyperbolic sine.
    op Sinh = "math.sinh": Floating + Unary { fold: folds::sinh }
    /// The square root.
    op Sqrt = "math.sqrt": Floating + Unary { fold: folds::sqrt }
    /// The tangent.
    op Tan = "math.tan": Floating + Unary { fold: folds::tan }
    /// The hyperbolic tangent.
    op Tanh = "math.tanh": Floating + Unary { fold: folds::tanh }
    /// The next whole number toward zero.
    op Trunc = "math.trunc": Floating + Unary { fold: folds::trunc }

    /// The angle of the point (`rhs`, `lhs`).
    op Atan2 = "math.atan2": Floating + Binary { fold: folds::atan2 }
    /// The magnitude of `lhs` with the sign of `rhs`.
    op CopySign = "math.copysign": Floating + Binary { fold: folds::copysign }
    /// `lhs` to the power of `rhs`.
    op PowF = "math.powf": Floating + Binary { fold: folds::powf }

    /// Whether it is neither infinite nor NaN.
    op IsFinite = "math.isfinite": Floating + Class { fold: folds::isfinite }
    /// Whether it is an infinity.
    op IsInf = "math.isinf": Floating + Class { fold: folds::isinf }
    /// Whether it is NaN.
    op IsNaN = "math.isnan": Floating + Class { fold: folds::isnan }
    /// Whether it is finite, and neither zero nor subnormal.
    op IsNormal = "math.isnormal": Floating + Class { fold: folds::isnormal }

    /// The magnitude; the least value stays as it is.
    op AbsI = "math.absi": Integral + OneInteger { fold: folds::absi }
    /// The number of zeros above the highest set bit.
    op CountLeadingZeros = "math.ctlz": Integral + OneInteger { fold: folds::ctlz }
    /// The number of zeros below the lowest set bit.
    op CountTrailingZeros = "math.cttz": Integral + OneInteger { fold: folds::cttz }
    /// The number of set bits.
    op CtPop = "math.ctpop": Integral + OneInteger { fold: folds::ctpop }

    /// `lhs` to the power of `rhs`, both signed. A negative power is rounded toward zero.
    op IPowI = "math.ipowi": Integral {
        operands: { lhs: SIGNLESS_OR_INDEX_LIKE, rhs: SIGNLESS_OR_INDEX_LIKE },
        format: "$lhs `,` $rhs attr-dict `:` type($result)",
        fold: folds::ipowi,
    }

    /// A float to the power of a signed integer.
    op FPowI = "math.fpowi": Floating {
        operands: { lhs: FLOAT_LIKE, rhs: SIGNLESS_OR_INDEX_LIKE },
        results: { result: FLOAT_LIKE },
        same_type: [lhs, result],
        format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)",
        verify: verify_power,
    }

    /// `a * b + c`, rounded once.
    op Fma = "math.fma": Floating {
        operands: { a: FLOAT_LIKE, b: FLOAT_LIKE, c: FLOAT_LIKE },
        results: { result: FLOAT_LIKE },
        traits: [SameOperandsAndResultType],
        format: "$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    }

    /// `value`, brought within two bounds.
    op ClampF = "math.clampf": Floating {
        operands: { value: FLOAT_LIKE, min: FLOAT_LIKE, max: FLOAT_LIKE },
        results: { result: FLOAT_LIKE },
        traits: [SameOperandsAndResultType],
        format: "$value `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    }

    /// The sine and the cosine.
    op Sincos = "math.sincos": Floating {
        operands: { operand: FLOAT_LIKE },
        results: { sin: FLOAT_LIKE, cos: FLOAT_LIKE },
        traits: [SameOperandsAndResultType],
        format: "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)",
    }
}

fn verify_power(op: FPowI, ir: &Ir) -> Result {
    let (base, power) = (op.lhs(ir).ty(ir), op.rhs(ir).ty(ir));
    ensure!(base.has_compatible_shape(power), op, ir, "needs a base and a power of one shape, not {base} and {power}");
    Ok(())
}
