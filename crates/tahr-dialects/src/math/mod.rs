//! Mathematical functions of scalars, vectors and tensors.

use tahr_ir::constraints::{BOOL_LIKE, FLOAT_LIKE, SIGNLESS_OR_INDEX_LIKE};
use tahr_ir::{DialectDef, Ir, Result, ensure, ops};

use crate::arith::{self, FastMath, mask_of};

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("math").ops(&[OPS]).materialize_constant(arith::materialize_constant);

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
    op AbsF = "math.absf": Floating + Unary {}
    /// The inverse cosine.
    op Acos = "math.acos": Floating + Unary {}
    /// The inverse hyperbolic cosine.
    op Acosh = "math.acosh": Floating + Unary {}
    /// The inverse sine.
    op Asin = "math.asin": Floating + Unary {}
    /// The inverse hyperbolic sine.
    op Asinh = "math.asinh": Floating + Unary {}
    /// The inverse tangent.
    op Atan = "math.atan": Floating + Unary {}
    /// The inverse hyperbolic tangent.
    op Atanh = "math.atanh": Floating + Unary {}
    /// The cube root.
    op Cbrt = "math.cbrt": Floating + Unary {}
    /// The next whole number up.
    op Ceil = "math.ceil": Floating + Unary {}
    /// The cosine.
    op Cos = "math.cos": Floating + Unary {}
    /// The hyperbolic cosine.
    op Cosh = "math.cosh": Floating + Unary {}
    /// The error function.
    op Erf = "math.erf": Floating + Unary {}
    /// One minus the error function.
    op Erfc = "math.erfc": Floating + Unary {}
    /// e to the power of the operand.
    op Exp = "math.exp": Floating + Unary {}
    /// 2 to the power of the operand.
    op Exp2 = "math.exp2": Floating + Unary {}
    /// `exp(x) - 1`, accurate near zero.
    op ExpM1 = "math.expm1": Floating + Unary {}
    /// The next whole number down.
    op Floor = "math.floor": Floating + Unary {}
    /// The natural logarithm.
    op Log = "math.log": Floating + Unary {}
    /// The logarithm to base 10.
    op Log10 = "math.log10": Floating + Unary {}
    /// `log(1 + x)`, accurate near zero.
    op Log1p = "math.log1p": Floating + Unary {}
    /// The logarithm to base 2.
    op Log2 = "math.log2": Floating + Unary {}
    /// The nearest whole number, ties away from zero.
    op Round = "math.round": Floating + Unary {}
    /// The nearest whole number, ties to even.
    op RoundEven = "math.roundeven": Floating + Unary {}
    /// One over the square root.
    op Rsqrt = "math.rsqrt": Floating + Unary {}
    /// The sine.
    op Sin = "math.sin": Floating + Unary {}
    /// The hyperbolic sine.
    op Sinh = "math.sinh": Floating + Unary {}
    /// The square root.
    op Sqrt = "math.sqrt": Floating + Unary {}
    /// The tangent.
    op Tan = "math.tan": Floating + Unary {}
    /// The hyperbolic tangent.
    op Tanh = "math.tanh": Floating + Unary {}
    /// The next whole number toward zero.
    op Trunc = "math.trunc": Floating + Unary {}

    /// The angle of the point (`rhs`, `lhs`).
    op Atan2 = "math.atan2": Floating + Binary {}
    /// The magnitude of `lhs` with the sign of `rhs`.
    op CopySign = "math.copysign": Floating + Binary {}
    /// `lhs` to the power of `rhs`.
    op PowF = "math.powf": Floating + Binary {}

    /// Whether it is neither infinite nor NaN.
    op IsFinite = "math.isfinite": Floating + Class {}
    /// Whether it is an infinity.
    op IsInf = "math.isinf": Floating + Class {}
    /// Whether it is NaN.
    op IsNaN = "math.isnan": Floating + Class {}
    /// Whether it is finite, and neither zero nor subnormal.
    op IsNormal = "math.isnormal": Floating + Class {}

    /// The magnitude; the least value stays as it is.
    op AbsI = "math.absi": Integral + OneInteger {}
    /// The number of zeros above the highest set bit.
    op CountLeadingZeros = "math.ctlz": Integral + OneInteger {}
    /// The number of zeros below the lowest set bit.
    op CountTrailingZeros = "math.cttz": Integral + OneInteger {}
    /// The number of set bits.
    op CtPop = "math.ctpop": Integral + OneInteger {}

    /// `lhs` to the power of `rhs`, both signed. A negative power is rounded toward zero.
    op IPowI = "math.ipowi": Integral {
        operands: { lhs: SIGNLESS_OR_INDEX_LIKE, rhs: SIGNLESS_OR_INDEX_LIKE },
        format: "$lhs `,` $rhs attr-dict `:` type($result)",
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
