//! The comparisons.

use std::cmp::Ordering;

use tahr_ir::constraints::{BOOL_LIKE, FLOAT_LIKE, SIGNLESS_OR_INDEX_LIKE};
use tahr_ir::{Attr, Builder, Float, Folded, IBig, Int, Ir, ops};

use super::cast_folds::converts_exactly;
use super::elements::{fold, pair, splat, uniform_float, uniform_int};
use super::float_folds::order;
use super::integer_patterns::{common_extension, replace};
use super::{DIALECT, ExtSI, ExtUI, FastMath, FloatPredicate, IntPredicate, SIToFP, UIToFP, boolean, integer, mask_of};

ops! {
    family Comparison {
        results: { result: BOOL_LIKE },
        types: { result = mask_of(lhs) },
        traits: [Pure, Elementwise, SameTypeOperands],
    }

    /// Compares integers.
    op CmpI = "arith.cmpi": Comparison {
        operands: { lhs: SIGNLESS_OR_INDEX_LIKE, rhs: SIGNLESS_OR_INDEX_LIKE },
        properties: { predicate: IntPredicate },
        format: "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)",
        fold: fold_integers,
        canonicalize: [move_constant_right, compare_before_extending],
    }

    /// Compares floats.
    op CmpF = "arith.cmpf": Comparison {
        operands: { lhs: FLOAT_LIKE, rhs: FLOAT_LIKE },
        properties: { predicate: FloatPredicate, fastmath: FastMath = FastMath::NONE },
        format: "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)",
        fold: fold_floats,
        canonicalize: [compare_before_converting],
    }
}

fn fold_integers(op: CmpI, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let ((lhs, rhs), predicate, ty) = (pair(*op, ir), op.predicate(ir), op.result(ir).ty(ir));
    if lhs == rhs {
        return splat(ty, predicate.accepts(Ordering::Equal)).map(Folded::from);
    }
    let truth = match (predicate, uniform_int(constants[1])) {
        (IntPredicate::Ne, Some(rhs)) if rhs.is_zero() => {
            let extension = lhs.op(ir).filter(|earlier| earlier.is::<ExtSI>(ir) || earlier.is::<ExtUI>(ir));
            Some(extension.map_or(lhs, |extension| extension.operand(ir, 0)))
        }
        (IntPredicate::Eq, Some(rhs)) if rhs.is_one() => Some(lhs),
        _ => None,
    };
    match truth.filter(|truth| truth.ty(ir) == ty) {
        Some(truth) => Some(truth.into()),
        None => fold(*op, ir, constants, &|x: &[Int]| Some(Int::new(1, predicate.holds(&x[0], &x[1])))),
    }
}

fn move_constant_right(op: CmpI, b: &mut Builder) -> Option<()> {
    let ((lhs, rhs), predicate) = (pair(*op, b), op.predicate(b));
    (lhs.constant(b).is_some() && rhs.constant(b).is_none()).then(|| {
        b.set_operands(op, &[rhs, lhs]);
        op.set_predicate(b, predicate.swapped());
    })
}

fn compare_before_extending(op: CmpI, b: &mut Builder) -> Option<()> {
    let (_, sources) = common_extension(*op, b)?;
    matches!(op.predicate(b), IntPredicate::Eq | IntPredicate::Ne).then(|| b.set_operands(op, &sources))
}

fn fold_floats(op: CmpF, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let predicate = op.predicate(ir);
    if constants.iter().any(|&constant| uniform_float(constant).is_some_and(Float::is_nan)) {
        return splat(op.result(ir).ty(ir), predicate.accepts(None)).map(Folded::from);
    }
    fold(*op, ir, constants, &|x: &[Float]| Some(Int::new(1, predicate.accepts(order(x[0], x[1])))))
}

/// An integer that becomes a float exactly, only to be compared with a constant, is compared as an integer.
fn compare_before_converting(op: CmpF, b: &mut Builder) -> Option<()> {
    use IntPredicate::*;
    let limit = op.rhs(b).constant(b)?.as_float().filter(|limit| !limit.is_nan())?;
    let conversion = op.lhs(b).op(b).filter(|earlier| earlier.is::<SIToFP>(b) || earlier.is::<UIToFP>(b))?;
    let (value, signed) = (conversion.operand(b, 0), conversion.is::<SIToFP>(b));
    let ty = Some(value.ty(b)).filter(|&ty| converts_exactly(ty, limit.kind()))?;
    let width = ty.width().filter(|&width| width > 0)?;
    let lowest = if signed { Int::signed_min(width).signed().clone() } else { IBig::ZERO };
    let range = lowest.clone()..lowest + (IBig::ONE << width as usize);

    // The outcome for an integer that is less than, equal to and greater than `whole`.
    let holds = |order| op.predicate(b).accepts(Some(order));
    let beyond = if limit.is_negative() { Ordering::Greater } else { Ordering::Less };
    let whole = limit.to_integer().filter(|whole| range.contains(whole));
    let outcomes = match &whole {
        None => [holds(beyond); 3],
        Some(whole) => {
            let at_whole = order(Float::from_integer(limit.kind(), whole), limit)?;
            [holds(Ordering::Less), holds(at_whole), holds(Ordering::Greater)]
        }
    };
    let predicate = match outcomes {
        [false, true, false] => Some([Eq, Eq]),
        [true, false, true] => Some([Ne, Ne]),
        [true, false, false] => Some([Ult, Slt]),
        [true, true, false] => Some([Ule, Sle]),
        [false, false, true] => Some([Ugt, Sgt]),
        [false, true, true] => Some([Uge, Sge]),
        _ => None,
    };
    let result = match predicate.zip(whole) {
        Some((predicate, whole)) => {
            let whole = integer(b, ty, whole);
            CmpI::emit(b, value, whole, predicate[usize::from(signed)])
        }
        None => boolean(b, outcomes[0]),
    };
    replace(b, op, result)
}
