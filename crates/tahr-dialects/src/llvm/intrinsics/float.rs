//! Functions of floats.

use tahr_ir::Type;
use tahr_ir::constraints::SIGNLESS;

use crate::llvm::types::constraints::{BOOLS, FLOAT, FLOATS, INTS, VALUE, bools_like};
use crate::llvm::{DIALECT, FastMath, struct_type};

tahr_ir::ops! {
    family Function {
        traits: [Pure],
        format: "`(` operands `)` attr-dict `:` functional-type(operands, results)",
    }
    family Fast: Function { properties: { fastmathFlags: FastMath = FastMath::NONE } }
    family Same: Fast { results: { res: FLOATS }, traits: [SameOperandsAndResultType] }
    family Unary: Same { operands: { arg: FLOATS } }
    family Binary: Same { operands: { a: FLOATS, b: FLOATS } }
    family Ternary: Same { operands: { a: FLOATS, b: FLOATS, c: FLOATS } }
    family WithPower: Fast {
        operands: { val: FLOATS, power: SIGNLESS },
        results: { res: FLOATS },
        types: { res = val },
    }
    family ToInteger: Function { operands: { val: FLOATS }, results: { res: INTS } }

    /// Clears the sign.
    op FAbs = "llvm.intr.fabs": Unary;
    /// Rounds up.
    op FCeil = "llvm.intr.ceil": Unary;
    /// Rounds down.
    op FFloor = "llvm.intr.floor": Unary;
    /// Rounds toward zero.
    op FTrunc = "llvm.intr.trunc": Unary;
    /// Rounds to the nearest whole number, ties away from zero.
    op Round = "llvm.intr.round": Unary;
    /// Rounds to the nearest whole number, ties to even.
    op RoundEven = "llvm.intr.roundeven": Unary;
    /// Rounds in the current mode.
    op Rint = "llvm.intr.rint": Unary;
    /// Rounds in the current mode, and never signals that it was inexact.
    op Nearbyint = "llvm.intr.nearbyint": Unary;
    /// The square root.
    op Sqrt = "llvm.intr.sqrt": Unary;
    /// e to a power.
    op Exp = "llvm.intr.exp": Unary;
    /// 2 to a power.
    op Exp2 = "llvm.intr.exp2": Unary;
    /// 10 to a power.
    op Exp10 = "llvm.intr.exp10": Unary;
    /// The natural logarithm.
    op Log = "llvm.intr.log": Unary;
    /// The logarithm to base 2.
    op Log2 = "llvm.intr.log2": Unary;
    /// The logarithm to base 10.
    op Log10 = "llvm.intr.log10": Unary;
    /// The sine.
    op Sin = "llvm.intr.sin": Unary;
    /// The cosine.
    op Cos = "llvm.intr.cos": Unary;
    /// The tangent.
    op Tan = "llvm.intr.tan": Unary;
    /// The inverse sine.
    op ASin = "llvm.intr.asin": Unary;
    /// The inverse cosine.
    op ACos = "llvm.intr.acos": Unary;
    /// The inverse tangent.
    op ATan = "llvm.intr.atan": Unary;
    /// The hyperbolic sine.
    op Sinh = "llvm.intr.sinh": Unary;
    /// The hyperbolic cosine.
    op Cosh = "llvm.intr.cosh": Unary;
    /// The hyperbolic tangent.
    op Tanh = "llvm.intr.tanh": Unary;
    /// The angle of the point (`b`, `a`).
    op ATan2 = "llvm.intr.atan2": Binary;
    /// `a` to the power `b`.
    op Pow = "llvm.intr.pow": Binary;
    /// `a` with the sign of `b`.
    op CopySign = "llvm.intr.copysign": Binary;
    /// The larger one; if one is NaN, the other.
    op MaxNum = "llvm.intr.maxnum": Binary;
    /// The smaller one; if one is NaN, the other.
    op MinNum = "llvm.intr.minnum": Binary;
    /// The larger one, with -0 below +0; NaN if either is.
    op Maximum = "llvm.intr.maximum": Binary;
    /// The smaller one, with -0 below +0; NaN if either is.
    op Minimum = "llvm.intr.minimum": Binary;
    /// `a * b + c`, rounded once.
    op FMA = "llvm.intr.fma": Ternary;
    /// `a * b + c`, rounded once or twice.
    op FMulAdd = "llvm.intr.fmuladd": Ternary;
    /// `val` to an integer power.
    op PowI = "llvm.intr.powi": WithPower;
    /// `val` times 2 to an integer power.
    op LoadExp = "llvm.intr.ldexp": WithPower;
    /// The nearest integer, ties away from zero.
    op Lround = "llvm.intr.lround": ToInteger;
    /// The integer that the current mode rounds to.
    op Lrint = "llvm.intr.lrint": ToInteger;
    /// The same as `lrint`, for C's `long long`.
    op Llrint = "llvm.intr.llrint": ToInteger;
    /// The same as `lround`, for C's `long long`.
    op Llround = "llvm.intr.llround": Function { operands: { val: FLOAT }, results: { res: SIGNLESS } }
    /// A struct of the fraction and the exponent.
    op FractionExp = "llvm.intr.frexp": Fast { operands: { val: FLOATS }, results: { res: VALUE } }
    /// A struct of the sine and the cosine.
    op Sincos = "llvm.intr.sincos": Fast {
        operands: { val: FLOATS },
        results: { res: VALUE },
        types: { res = pair(val) },
    }
    /// Whether a float is in one of the classes in `bit`. From bit 0 up they are signalling NaN, quiet NaN, and then
    /// -infinity, normal, subnormal, -0, +0, subnormal, normal and +infinity.
    op IsFPClass = "llvm.intr.is.fpclass" {
        operands: { arg: FLOATS },
        results: { res: BOOLS },
        properties: { bit: i32 },
        traits: [Pure],
        types: { res = bools_like(arg) },
    }
}

fn pair(ty: Type) -> Option<Type> {
    Some(struct_type(&[ty, ty]))
}
