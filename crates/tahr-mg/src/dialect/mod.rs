//! The ops of the `mg` dialect.

mod algebra;
pub(crate) mod folds;
mod kinds;
pub(crate) mod shapes;

pub use kinds::{Arithmetic, Reduction};
use tahr_dialects::arith::{self, FastMath};
use tahr_ir::interfaces::{DynamicEffects, Speculation};
use tahr_ir::{Attr, Builder, DenseI64, DialectDef, Ir, Type, TypeConstraint, Value, ops};

/// The dialect. Its values are ranked tensors of `f64`.
///
/// Only [`Broadcast`] stretches a size, and only a static 1. Wherever else two sizes must agree, they are compared by
/// the verifier if both are static, and when the program runs if one is `?`. An op that makes such a comparison has
/// unknown effects, so no pass drops it; any other op but [`Print`] is pure. A result may have a `?` for any size.
pub static DIALECT: DialectDef = DialectDef::new("mg")
    .summary("The whole-tensor operations of Mountain Goat.")
    .ops(&[OPS])
    .materialize_constant(materialize_constant)
    .algebra(algebra::ALGEBRA);

const TENSOR: TypeConstraint = TypeConstraint::new("a ranked tensor of f64", is_tensor);

pub(crate) fn is_tensor(ty: Type) -> bool {
    ty.as_tensor().is_some_and(|tensor| tensor.element == Type::f64() && tensor.encoding.is_none())
}

fn is_numbers(value: Attr) -> bool {
    value.as_dense().is_some()
}

fn materialize_constant(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    if is_tensor(ty) {
        return (is_numbers(value) && value.ty() == Some(ty)).then(|| Constant::emit(b, value));
    }
    arith::materialize_constant(b, value, ty)
}

ops! {
    family Shaped {
        results: { result: TENSOR },
        verify: shapes::verify,
        interfaces: [
            DynamicEffects(|op, ir| (!shapes::may_stop(op, ir)).then(Vec::new)),
            Speculation(|op, ir| !shapes::may_stop(op, ir)),
        ],
    }
    family Computing { properties: { fastmath: FastMath = FastMath::NONE } }
    family Binary {
        operands: { lhs: TENSOR, rhs: TENSOR },
        format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)",
    }
    family Unary {
        operands: { input: TENSOR },
        format: "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `->` type($result)",
    }
    family Resizing {
        operands: { input: TENSOR, sizes* = Type::index() },
        format: "$input (`,` $sizes^)? attr-dict `:` type($input) `->` type($result)",
    }

    /// A tensor of known numbers.
    op Constant = "mg.constant" {
        results: { result: TENSOR },
        properties: { value: Attr where ("dense numbers", is_numbers) },
        types: { result = value },
        traits: [Pure, ConstantLike],
        format: "attr-dict $value",
    }

    /// The sums of the elements of two tensors of one shape.
    op Add = "mg.add": Shaped + Computing + Binary { fold: folds::binary }
    /// The differences of the elements of two tensors of one shape.
    op Sub = "mg.sub": Shaped + Computing + Binary { fold: folds::binary }
    /// The products of the elements of two tensors of one shape.
    op Mul = "mg.mul": Shaped + Computing + Binary { fold: folds::binary }
    /// The quotients of the elements of two tensors of one shape.
    op Div = "mg.div": Shaped + Computing + Binary { fold: folds::binary }
    /// For two tensors of one shape, 1 where `lhs >= rhs` and 0 elsewhere, also where one is NaN.
    op Ge = "mg.ge": Shaped + Computing + Binary { fold: folds::binary }
    /// The product of an RxK and a KxC matrix. Each sum starts at +0 and adds its K terms in order.
    op Matmul = "mg.matmul": Shaped + Computing + Binary;

    /// `x op value` for each element `x`, or `value op x` if it is `reversed`.
    op Scalar = "mg.scalar": Shaped + Computing + Unary {
        properties: { op: Arithmetic, value: f64, reversed?: bool },
        fold: folds::scalar,
    }
    /// Each element that is positive or NaN, and +0 for the others.
    op Relu = "mg.relu": Shaped + Computing + Unary { fold: folds::relu }
    /// `math.exp` of each element.
    op Exp = "mg.exp": Shaped + Computing + Unary;
    /// The square root of each element.
    op Sqrt = "mg.sqrt": Shaped + Computing + Unary { fold: folds::sqrt }
    /// `math.log` of each element.
    op Log = "mg.log": Shaped + Computing + Unary;
    /// Each element with the other sign.
    op Neg = "mg.neg": Shaped + Computing + Unary { fold: folds::neg }

    /// Combines the elements along `axis` in order, which leaves that axis with size 1.
    op Reduce = "mg.reduce": Shaped + Computing + Unary { properties: { axis: i64, kind: Reduction } }

    /// Repeats the input along each axis on which it has the static size 1; the rank stays. `sizes` has an entry for
    /// each such axis on which the result has a `?`.
    op Broadcast = "mg.broadcast": Shaped + Resizing { fold: folds::broadcast }
    /// The same elements in the same row-major order, in another shape. `sizes` has an entry for each `?` of the result.
    op Reshape = "mg.reshape": Shaped + Resizing { fold: folds::reshape, canonicalize: [folds::join_reshapes] }
    /// Reorders the axes: axis `i` of the result is axis `permutation[i]` of the input.
    op Permute = "mg.permute": Shaped {
        operands: { input: TENSOR },
        properties: { permutation: DenseI64 },
        format: "$input attr-dict `:` type($input) `->` type($result)",
        fold: folds::permute,
    }
    /// Swaps the two axes of a matrix.
    op Transpose = "mg.transpose": Shaped {
        operands: { input: TENSOR },
        format: "$input attr-dict `:` type($input) `to` type($result)",
        fold: folds::permute,
    }

    /// The size of one axis.
    op Size = "mg.size" {
        operands: { input: TENSOR },
        results: { result = Type::index() },
        properties: { axis: i64 },
        traits: [Pure],
        format: "$input attr-dict `:` type($input)",
        verify: shapes::verify_size,
        fold: folds::size,
    }

    /// Writes a tensor to standard output as `printMemrefF64` does.
    op Print = "mg.print" {
        operands: { input: TENSOR },
        format: "$input attr-dict `:` type($input)",
    }
}

impl Scalar {
    /// Whether the number is the left operand.
    pub fn is_reversed(self, ir: &Ir) -> bool {
        self.reversed(ir) == Some(true)
    }
}
