//! Printing a vector as its scalars and punctuation. A vector of rank 0 prints like a row of one lane.

use tahr_dialects::arith::{self, AddI, CmpI, ExtSI, ExtUI, IntPredicate, MulI};
use tahr_dialects::scf;
use tahr_dialects::vector::{BitCast, Extract, Print, Punctuation, VScale};
use tahr_ir::{Builder, DYNAMIC, InsertPoint, Signedness, Type, TypeKind, Value};
use tahr_rewrite::Values;

use super::lanes::{Lanes, reshape, sizes};
use crate::positions::row_major;

fn print(b: &mut Builder, scalar: Option<Value>, punctuation: Punctuation) {
    Print::build(b, scalar).set_punctuation(b, punctuation);
}

/// The vector that `op` prints, and the sizes between its brackets.
fn printed(op: Print, b: &Builder) -> Option<(Value, &'static [i64])> {
    let vector = op.source(b).filter(|source| source.ty(b).is_vector())?;
    Some((vector, Some(sizes(vector.ty(b))).filter(|shape| !shape.is_empty()).unwrap_or(&[1])))
}

fn finish(op: Print, b: &mut Builder) -> Option<Values> {
    if op.punctuation(b) != Punctuation::None {
        print(b, None, op.punctuation(b));
    }
    Some(Values::new())
}

/// Prints element after element, with no control flow.
pub(super) fn unrolled(op: Print, b: &mut Builder) -> Option<Values> {
    let (vector, shape) = printed(op, b)?;
    let mut lanes = Lanes::new(vector);
    for (number, position) in (0..).zip(row_major(shape)) {
        let opened = position.iter().rev().take_while(|&&index| index == 0).count();
        let closed = position.iter().zip(shape).rev().take_while(|&(index, size)| index + 1 == *size).count();
        (0..opened).for_each(|_| print(b, None, Punctuation::Open));
        let element = lanes.element(b, number);
        print(b, Some(element), Punctuation::None);
        (0..closed).for_each(|_| print(b, None, Punctuation::Close));
        if closed < shape.len() {
            print(b, None, Punctuation::Comma);
        }
    }
    finish(op, b)
}

/// Widens integers to a size at which a lane can be addressed, which a dynamic index needs.
fn with_whole_lanes(b: &mut Builder, vector: Value) -> Value {
    let ty = vector.ty(b);
    let &TypeKind::Integer(width, signedness) = ty.scalar().kind() else { return vector };
    let whole = width.next_power_of_two().max(8);
    if whole == width {
        return vector;
    }
    let retype = |b: &mut Builder, vector: Value, width, to| match signedness {
        Signedness::Signless => vector,
        _ => BitCast::emit(b, ty.with_scalar(Type::new(TypeKind::Integer(width, to))), vector),
    };
    let (narrow, wide) = (retype(b, vector, width, Signedness::Signless), ty.with_scalar(Type::integer(whole)));
    let is_unsigned = width == 1 || signedness == Signedness::Unsigned;
    let wide = if is_unsigned { ExtUI::emit(b, wide, narrow) } else { ExtSI::emit(b, wide, narrow) };
    retype(b, wide, whole, signedness)
}

/// Prints in a loop for each dimension.
pub(super) fn in_loops(op: Print, b: &mut Builder) -> Option<Values> {
    let (mut vector, shape) = printed(op, b)?;
    let ty = vector.ty(b);
    if sizes(ty).len() != 1 {
        vector = reshape(b, vector, Type::vector(&[ty.element_count().filter(|_| !ty.is_scalable())?], ty.scalar()));
    }
    let vector = with_whole_lanes(b, vector);
    let (zero, one, after) = (arith::index(b, 0), arith::index(b, 1), b.point);
    let mut number = None;
    for &size in shape {
        let mut size = arith::index(b, size);
        if ty.is_scalable() {
            let scale = VScale::emit(b);
            size = MulI::emit(b, size, scale);
        }
        print(b, None, Punctuation::Open);
        let along = scf::For::with_body(b, zero, size, one, &[], |_, _, _| Vec::new());
        print(b, None, Punctuation::Close);
        b.point = InsertPoint::Before(along.terminator(b));
        let index = along.induction_variable(b);
        let follows = CmpI::emit(b, index, zero, IntPredicate::Ne);
        scf::If::with_then(b, follows, |b| print(b, None, Punctuation::Comma));
        number = Some(number.map_or(index, |outer| {
            let skipped = MulI::emit(b, outer, size);
            AddI::emit(b, skipped, index)
        }));
    }
    let element = Extract::emit(b, vector.ty(b).scalar(), vector, number.as_slice(), vec![DYNAMIC]);
    print(b, Some(element), Punctuation::None);
    b.point = after;
    finish(op, b)
}
