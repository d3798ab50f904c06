//! The comparisons, and the choice between two values.

use tahr_ir::constraints::{ANY, BOOL_LIKE, FLOAT_LIKE, SIGNLESS_OR_INDEX_LIKE};
use tahr_ir::{Directive, Ir, Result, Type, ensure, ops};

use super::{DIALECT, FastMath, FloatPredicate, IntPredicate, mask_of};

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
    }

    /// Compares floats.
    op CmpF = "arith.cmpf": Comparison {
        operands: { lhs: FLOAT_LIKE, rhs: FLOAT_LIKE },
        properties: { predicate: FloatPredicate, fastmath: FastMath = FastMath::NONE },
        format: "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)",
    }

    /// One of two values: as a whole under an `i1`, element by element under a mask.
    op Select = "arith.select" {
        operands: { condition: BOOL_LIKE, true_value: ANY, false_value: ANY },
        results: { result: ANY },
        same_type: [true_value, false_value, result],
        traits: [Pure, Elementwise],
        format: "$condition `,` $true_value `,` $false_value attr-dict `:` custom<SELECT_TYPES>(type($condition), type($result))",
        verify: verify_select,
    }
}

/// `result`, or `mask, result`.
static SELECT_TYPES: Directive = Directive {
    parse: |p, fields| {
        let first = p.ty()?;
        let (condition, result) = if p.eat(",") { (first, p.ty()?) } else { (Type::i1(), first) };
        fields.set_types(0, &[condition]);
        fields.set_types(1, &[result]);
        Ok(())
    },
    print: |p, fields| {
        if fields.values(0)[0].ty(p.ir()) != Type::i1() {
            p.types_of(fields.values(0));
            p.text(", ");
        }
        p.types_of(fields.values(1));
    },
};

fn verify_select(op: Select, ir: &Ir) -> Result {
    let (condition, result) = (op.condition(ir).ty(ir), op.result(ir).ty(ir));
    let fits = condition == Type::i1() || Some(condition) == mask_of(result);
    ensure!(fits, op, ir, "needs a condition that is i1 or has the shape of {result}, but it is {condition}");
    Ok(())
}
