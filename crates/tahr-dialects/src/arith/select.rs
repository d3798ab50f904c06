//! The choice between two values.

use tahr_ir::constraints::{ANY, BOOL_LIKE};
use tahr_ir::{Attr, Builder, Dense, Directive, Folded, Int, Ir, Result, Type, Value, ensure, ops};

use super::elements::{is_int, pair, splat, uniform_int};
use super::integer_patterns::replace;
use super::{CmpI, DIALECT, ExtUI, IntPredicate, XOrI, constant, mask_of};
use crate::ub;

ops! {
    /// One of two values: as a whole under an `i1`, element by element under a mask.
    op Select = "arith.select" {
        operands: { condition: BOOL_LIKE, true_value: ANY, false_value: ANY },
        results: { result: ANY },
        same_type: [true_value, false_value, result],
        traits: [Pure, Elementwise],
        format: "$condition `,` $true_value `,` $false_value attr-dict
            `:` custom<SELECT_TYPES>(type($condition), type($result))",
        verify: verify,
        fold: fold,
        canonicalize: [skip_repeated_choice, swap_on_negation, choose_truth_value],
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

fn verify(op: Select, ir: &Ir) -> Result {
    let (condition, result) = (op.condition(ir).ty(ir), op.result(ir).ty(ir));
    let fits = condition == Type::i1() || Some(condition) == mask_of(result);
    ensure!(fits, op, ir, "needs a condition that is i1 or has the shape of {result}, but it is {condition}");
    Ok(())
}

fn parts(op: Select, ir: &Ir) -> (Value, Value, Value) {
    (op.condition(ir), op.true_value(ir), op.false_value(ir))
}

fn fold(op: Select, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let (condition, yes, no) = parts(op, ir);
    let is_poison = |position: usize| constants[position].is_some_and(ub::is_poison);
    let chosen = match uniform_int(constants[0]) {
        Some(truth) if truth.is_one() => yes,
        Some(_) => no,
        None if yes == no || is_poison(1) => no,
        None if is_poison(2) => yes,
        None if condition.ty(ir) == yes.ty(ir) && is_int(yes, ir, Int::is_one) && is_int(no, ir, Int::is_zero) => {
            condition
        }
        None => {
            let comparison =
                condition.defined_by::<CmpI>(ir).filter(|&cmp| [(yes, no), (no, yes)].contains(&pair(*cmp, ir)));
            match comparison.map(|comparison| comparison.predicate(ir)) {
                Some(IntPredicate::Eq) => no,
                Some(IntPredicate::Ne) => yes,
                _ => return blend(constants[0]?.as_dense()?, constants[1]?.as_dense()?, constants[2]?.as_dense()?),
            }
        }
    };
    Some(chosen.into())
}

fn blend(mask: &Dense, yes: &Dense, no: &Dense) -> Option<Folded> {
    let element = |position| if mask.element_bytes(position)[0] & 1 == 1 { yes } else { no }.element_bytes(position);
    let bytes = (0..mask.len()).flat_map(element).copied().collect();
    Dense::from_bytes(yes.ty(), bytes).map(|dense| Attr::from(dense).into())
}

/// Inside one side of a choice, the same condition is known.
fn skip_repeated_choice(op: Select, b: &mut Builder) -> Option<()> {
    [2, 1].into_iter().find_map(|side| {
        let inner = op.operand(b, side).defined_by::<Select>(b)?;
        let known = inner.operand(b, side);
        (inner.condition(b) == op.condition(b) && known != inner.result(b)).then(|| b.set_operand(op, side, known))
    })
}

fn swap_on_negation(op: Select, b: &mut Builder) -> Option<()> {
    let (condition, yes, no) = parts(op, b);
    let (negated, mask) = pair(*condition.defined_by::<XOrI>(b)?, b);
    (is_int(mask, b, Int::is_all_ones) && negated != condition).then(|| b.set_operands(op, &[negated, no, yes]))
}

/// A choice between 1 and 0 is the condition itself, negated and widened as need be.
fn choose_truth_value(op: Select, b: &mut Builder) -> Option<()> {
    let (mut truth, yes, no) = parts(op, b);
    let ty = Some(yes.ty(b)).filter(|ty| ty.is_signless_integer() || *ty == truth.ty(b))?;
    if is_int(yes, b, Int::is_zero) && is_int(no, b, Int::is_one) {
        let one = constant(b, splat(truth.ty(b), 1)?);
        truth = XOrI::emit(b, truth, one);
    } else if !(is_int(yes, b, Int::is_one) && is_int(no, b, Int::is_zero)) {
        return None;
    }
    let value = if truth.ty(b) == ty { truth } else { ExtUI::emit(b, ty, truth) };
    replace(b, op, value)
}
