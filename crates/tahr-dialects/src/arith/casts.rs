//! The ops that change a number's type.

use std::cmp::Ordering;

use tahr_ir::constraints::{FLOAT_LIKE, SIGNLESS_LIKE, SIGNLESS_OR_INDEX};
use tahr_ir::{Ir, Op, Result, Type, TypeConstraint, ensure, ops};

use super::cast_folds::{self as folds, skip};
use super::{DIALECT, FastMath, Overflow, RoundingMode};

const INDEX_CASTABLE: TypeConstraint =
    TypeConstraint::new("a signless integer or an index, or a vector, tensor or ranked memref of them", |ty| {
        is_castable(ty) && SIGNLESS_OR_INDEX.accepts(ty.scalar())
    });

const BIT_CASTABLE: TypeConstraint =
    TypeConstraint::new("a signless integer or a float, or a vector, tensor or ranked memref of them", |ty| {
        is_castable(ty) && (ty.scalar().is_signless_integer() || ty.scalar().is_float())
    });

ops! {
    family Cast {
        traits: [Pure, Elementwise],
        format: "$input attr-dict `:` type($input) `to` type($out)",
        verify: verify_shape,
    }
    family Integers { operands: { input: SIGNLESS_LIKE }, results: { out: SIGNLESS_LIKE } }
    family Floats { operands: { input: FLOAT_LIKE }, results: { out: FLOAT_LIKE } }
    family ToFloat { operands: { input: SIGNLESS_LIKE }, results: { out: FLOAT_LIKE } }
    family ToInteger { operands: { input: FLOAT_LIKE }, results: { out: SIGNLESS_LIKE } }
    family Indices { operands: { input: INDEX_CASTABLE }, results: { out: INDEX_CASTABLE }, verify: verify_index_cast }
    family Scaling { operands: { scale: FLOAT_LIKE } }
    family Widening { verify: verify_widening }
    family Narrowing { verify: verify_narrowing }

    /// Widens an integer with zeros.
    op ExtUI = "arith.extui": Cast + Integers + Widening { fold: folds::extend, canonicalize: [skip::<ExtUI>] }
    /// Widens an integer with copies of its sign.
    op ExtSI = "arith.extsi": Cast + Integers + Widening {
        fold: folds::extend,
        canonicalize: [skip::<ExtSI>, folds::extend_zero_sign],
    }
    /// Keeps the low bits of an integer.
    op TruncI = "arith.trunci": Cast + Integers + Narrowing {
        properties: { overflowFlags: Overflow = Overflow::NONE },
        format: "$input (`overflow` `` $overflowFlags^)? attr-dict `:` type($input) `to` type($out)",
        fold: folds::truncate,
        canonicalize: [
            folds::truncate_extension::<ExtSI>, folds::truncate_extension::<ExtUI>, folds::merge_truncations,
            folds::truncate_signed_shift,
        ],
    }
    /// Widens a float.
    op ExtF = "arith.extf": Cast + Floats + Widening {
        properties: { fastmath?: FastMath },
        format: "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($out)",
        fold: folds::extend_float,
    }
    /// Rounds a float to a narrower format, by default to nearest with ties to even.
    op TruncF = "arith.truncf": Cast + Floats + Narrowing {
        properties: { roundingmode?: RoundingMode, fastmath?: FastMath },
        format: "$input ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($out)",
        fold: folds::truncate_float,
        canonicalize: [folds::truncate_widened, folds::truncate_converted],
    }
    /// Widens a float and multiplies it by `scale`, taken as an `f8E8M0FNU`.
    op ScalingExtF = "arith.scaling_extf": Cast + Floats + Scaling + Widening {
        properties: { fastmath?: FastMath },
        format: "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict
            `:` type($input) `,` type($scale) `to` type($out)",
    }
    /// Divides a float by `scale`, taken as an `f8E8M0FNU`, and rounds it to a narrower format.
    op ScalingTruncF = "arith.scaling_truncf": Cast + Floats + Scaling + Narrowing {
        properties: { roundingmode?: RoundingMode, fastmath?: FastMath },
        format: "$input `,` $scale ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict
            `:` type($input) `,` type($scale) `to` type($out)",
    }
    /// The float nearest to an unsigned integer.
    op UIToFP = "arith.uitofp": Cast + ToFloat { fold: folds::to_float }
    /// The float nearest to a signed integer.
    op SIToFP = "arith.sitofp": Cast + ToFloat { fold: folds::to_float }
    /// A float rounded toward zero, as an unsigned integer; poison if that does not fit.
    op FPToUI = "arith.fptoui": Cast + ToInteger { fold: folds::to_integer }
    /// A float rounded toward zero, as a signed integer; poison if that does not fit.
    op FPToSI = "arith.fptosi": Cast + ToInteger { fold: folds::to_integer }
    /// Turns an integer into an `index` or back, widening with the sign.
    op IndexCast = "arith.index_cast": Cast + Indices { fold: folds::index_cast, canonicalize: [skip::<ExtSI>] }
    /// Turns an integer into an `index` or back, widening with zeros.
    op IndexCastUI = "arith.index_castui": Cast + Indices { fold: folds::index_cast, canonicalize: [skip::<ExtUI>] }
    /// Reads the same bits as another type.
    op Bitcast = "arith.bitcast": Cast {
        operands: { input: BIT_CASTABLE },
        results: { out: BIT_CASTABLE },
        verify: verify_bitcast,
        fold: folds::bitcast,
        canonicalize: [skip::<Bitcast>],
    }
}

fn is_castable(ty: Type) -> bool {
    ty.is_memref() == ty.as_memref().is_some()
}

fn ends(op: Op, ir: &Ir) -> (Type, Type) {
    (op.operand(ir, 0).ty(ir), op.result(ir).ty(ir))
}

fn verify_shape(op: Op, ir: &Ir) -> Result {
    let (from, to) = ends(op, ir);
    let fits = match (from.as_tensor(), to.as_tensor()) {
        (Some(from), Some(to)) => from.shape == to.shape && from.encoding == to.encoding,
        _ if from.is_memref() => to.is_memref() && from.has_compatible_shape(to),
        _ => from.shape() == to.shape() && from.element().is_some() == to.element().is_some(),
    };
    ensure!(fits, op, ir, "changes only the element type, so it cannot cast {from} to {to}");
    Ok(())
}

fn verify_width(op: Op, ir: &Ir, order: Ordering, wanted: &str) -> Result {
    let (from, to) = ends(op, ir);
    let fits = to.scalar().width().cmp(&from.scalar().width()) == order;
    ensure!(fits, op, ir, "needs a result {wanted} {from}, but it is {to}");
    verify_shape(op, ir)
}

fn verify_widening(op: Op, ir: &Ir) -> Result {
    verify_width(op, ir, Ordering::Greater, "wider than")
}

fn verify_narrowing(op: Op, ir: &Ir) -> Result {
    verify_width(op, ir, Ordering::Less, "narrower than")
}

fn verify_bitcast(op: Op, ir: &Ir) -> Result {
    verify_width(op, ir, Ordering::Equal, "as wide as")
}

fn verify_index_cast(op: Op, ir: &Ir) -> Result {
    let (from, to) = ends(op, ir);
    let has_one_index = from.scalar().is_index() != to.scalar().is_index();
    ensure!(has_one_index, op, ir, "casts between index and an integer, not from {from} to {to}");
    verify_shape(op, ir)
}
