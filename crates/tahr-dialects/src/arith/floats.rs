//! The ops on floats. They round to nearest, ties to even.

use tahr_ir::constraints::FLOAT_LIKE;
use tahr_ir::ops;

use super::{DIALECT, FastMath, float_folds as folds};

ops! {
    family Floating {
        results: { result: FLOAT_LIKE },
        properties: { fastmath: FastMath = FastMath::NONE },
        traits: [Pure, Elementwise, SameOperandsAndResultType],
    }
    family Binary {
        operands: { lhs: FLOAT_LIKE, rhs: FLOAT_LIKE },
        format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    }
    family Symmetric { traits: [Commutative] }

    /// The operand with the other sign.
    op NegF = "arith.negf": Floating {
        operands: { operand: FLOAT_LIKE },
        format: "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        fold: folds::negate,
    }
    /// The sum.
    op AddF = "arith.addf": Floating + Binary + Symmetric { fold: folds::add }
    /// The difference.
    op SubF = "arith.subf": Floating + Binary { fold: folds::subtract }
    /// The product.
    op MulF = "arith.mulf": Floating + Binary + Symmetric {
        fold: folds::multiply,
        canonicalize: [folds::cancel_negations],
    }
    /// The quotient.
    op DivF = "arith.divf": Floating + Binary { fold: folds::divide, canonicalize: [folds::cancel_negations] }
    /// The remainder with the sign of `lhs`, as C's `fmod` gives it.
    op RemF = "arith.remf": Floating + Binary { fold: folds::remainder }
    /// The larger, or NaN if either is. -0 is less than +0.
    op MaximumF = "arith.maximumf": Floating + Binary + Symmetric { fold: folds::maximum }
    /// The smaller, or NaN if either is. -0 is less than +0.
    op MinimumF = "arith.minimumf": Floating + Binary + Symmetric { fold: folds::minimum }
    /// The larger, or the other if one is NaN. Of two zeros it gives either.
    op MaxNumF = "arith.maxnumf": Floating + Binary + Symmetric { fold: folds::max_number }
    /// The smaller, or the other if one is NaN. Of two zeros it gives either.
    op MinNumF = "arith.minnumf": Floating + Binary + Symmetric { fold: folds::min_number }
}
