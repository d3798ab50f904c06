//! The canonicalisation patterns of the ops on two integers.

use tahr_ir::{Builder, IBig, Int, Ir, Op, OpDef, OpState, OpView, Type, Value};

use super::elements::{is_int, pair, splat};
use super::{
    AddI, AddUIExtended, CmpI, ExtSI, ExtUI, IntPredicate, MulI, MulSIExtended, Overflow, SubI, XOrI, constant, integer,
};

/// Replaces an op that has one result. It gives `Some`, to end a pattern with.
pub(crate) fn replace(b: &mut Builder, op: impl Into<Op>, value: Value) -> Option<()> {
    b.replace(op, &[value]);
    Some(())
}

/// Creates an op that is known only at run time, with one result and no properties but its defaults.
pub(crate) fn emit(b: &mut Builder, def: &'static OpDef, ty: Type, operands: &[Value]) -> Value {
    let mut state = OpState::new(def, b.location);
    state.operands.extend_from_slice(operands);
    state.result_types.push(ty);
    b.build(state).result(b)
}

#[inline]
fn scalar(value: Value, ir: &Ir) -> Option<&'static Int> {
    value.constant(ir)?.as_int()
}

/// An `addi` or `subi` of one constant, seen as `±term ± offset`.
struct Offset {
    term: Value,
    negates_term: bool,
    offset: &'static Int,
    negates_offset: bool,
}

impl Offset {
    fn of(op: Op, ir: &Ir) -> Option<Self> {
        let subtracts = op.is::<SubI>(ir);
        let (lhs, rhs) = (subtracts || op.is::<AddI>(ir)).then(|| pair(op, ir))?;
        match scalar(rhs, ir) {
            Some(offset) => Some(Self { term: lhs, negates_term: false, offset, negates_offset: subtracts }),
            None if subtracts => {
                Some(Self { term: rhs, negates_term: true, offset: scalar(lhs, ir)?, negates_offset: false })
            }
            None => None,
        }
    }

    fn signed_offset(&self) -> IBig {
        if self.negates_offset { -self.offset.signed() } else { self.offset.signed().clone() }
    }
}

/// The flags of two ops that still hold once their constants are combined, which may itself wrap.
fn surviving_flags(ir: &Ir, ops: [Op; 2], [a, b]: [&Int; 2], combine: fn(IBig, IBig) -> IBig) -> Overflow {
    let shared = Overflow::of(ops[0], ir) & Overflow::of(ops[1], ir);
    let kept = |flag, read: fn(&Int) -> IBig| {
        let is_exact = || {
            let exact = combine(read(a), read(b));
            read(&Int::new(a.width(), exact.clone())) == exact
        };
        if shared.contains(flag) && is_exact() { flag } else { Overflow::NONE }
    };
    kept(Overflow::NSW, |value| value.signed().clone()) | kept(Overflow::NUW, Int::unsigned)
}

/// Two additions or subtractions of constants in a row become one.
pub(super) fn merge_offsets(op: Op, b: &mut Builder) -> Option<()> {
    let outer = Offset::of(op, b)?;
    let earlier = outer.term.op(b).filter(|&earlier| earlier != op)?;
    let inner = Offset::of(earlier, b)?;
    let carried = if outer.negates_term { -inner.signed_offset() } else { inner.signed_offset() };
    let (ty, total) = (inner.term.ty(b), carried + outer.signed_offset());
    let merged = if outer.negates_term != inner.negates_term {
        let total = integer(b, ty, total);
        SubI::emit(b, total, inner.term)
    } else if outer.negates_offset && inner.negates_offset {
        let total = integer(b, ty, -total);
        SubI::emit(b, inner.term, total)
    } else {
        let total = integer(b, ty, total);
        let sum = AddI::build(b, inner.term, total);
        if op.is::<AddI>(b) && earlier.is::<AddI>(b) {
            let flags = surviving_flags(b, [op, earlier], [outer.offset, inner.offset], |a, b| a + b);
            sum.set_overflow_flags(b, flags);
        }
        sum.result(b)
    };
    replace(b, op, merged)
}

/// `(x * c) * d` becomes `x * (c * d)`.
pub(super) fn merge_factors(op: MulI, b: &mut Builder) -> Option<()> {
    let earlier = op.lhs(b).defined_by::<MulI>(b).filter(|&earlier| earlier != op)?;
    let factors = [scalar(op.rhs(b), b)?, scalar(earlier.rhs(b), b)?];
    let flags = surviving_flags(b, [*op, *earlier], factors, |a, b| a * b);
    let term = earlier.lhs(b);
    let factor = integer(b, term.ty(b), factors[0].signed() * factors[1].signed());
    let product = MulI::build(b, term, factor).set_overflow_flags(b, flags).result(b);
    replace(b, op, product)
}

/// `x + y * -1` becomes `x - y`.
pub(super) fn subtract_negated(op: AddI, b: &mut Builder) -> Option<()> {
    let (lhs, rhs) = pair(*op, b);
    let (term, negated) = [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(term, other)| {
        let product = other.defined_by::<MulI>(b).filter(|product| is_int(product.rhs(b), b, Int::is_all_ones))?;
        Some((term, product.lhs(b)))
    })?;
    let difference = SubI::emit(b, term, negated);
    replace(b, op, difference)
}

/// `(x - y) - x` becomes `0 - y`.
pub(super) fn cancel_minuend(op: SubI, b: &mut Builder) -> Option<()> {
    let earlier = op.lhs(b).defined_by::<SubI>(b).filter(|earlier| earlier.lhs(b) == op.rhs(b))?;
    let (term, flags) = (earlier.rhs(b), op.overflow_flags(b) & earlier.overflow_flags(b));
    let zero = constant(b, splat(term.ty(b), 0)?);
    let negation = SubI::build(b, zero, term).set_overflow_flags(b, flags).result(b);
    replace(b, op, negation)
}

/// An op with two results becomes a plain sum or product if the second is unused.
pub(super) fn drop_upper_part(op: Op, b: &mut Builder) -> Option<()> {
    let (lhs, rhs) = op.results(b)[1].is_unused(b).then(|| pair(op, b))?;
    let lower = if op.is::<AddUIExtended>(b) { AddI::emit(b, lhs, rhs) } else { MulI::emit(b, lhs, rhs) };
    let old = op.results(b)[0];
    b.replace_uses(old, lower);
    b.erase(op);
    Some(())
}

/// The upper half of `x * 1` is the sign of `x`.
pub(super) fn multiply_wide_by_one(op: MulSIExtended, b: &mut Builder) -> Option<()> {
    let lhs = is_int(op.rhs(b), b, |factor| factor.signed().is_one()).then(|| op.lhs(b))?;
    let ty = Some(lhs.ty(b)).filter(|ty| !ty.scalar().is_index())?;
    let zero = constant(b, splat(ty, 0)?);
    let is_negative = CmpI::emit(b, lhs, zero, IntPredicate::Slt);
    let sign = ExtSI::emit(b, ty, is_negative);
    b.replace(op, &[lhs, sign]);
    Some(())
}

/// The extension that defines both operands and what it extends, if those have one type.
pub(super) fn common_extension(op: Op, ir: &Ir) -> Option<(&'static OpDef, [Value; 2])> {
    let (lhs, rhs) = pair(op, ir);
    let first = lhs.op(ir).filter(|first| [ExtSI::DEF, ExtUI::DEF].contains(&first.def(ir)))?;
    let second = rhs.op(ir).filter(|second| second.def(ir) == first.def(ir))?;
    let sources = [first.operand(ir, 0), second.operand(ir, 0)];
    (sources[0].ty(ir) == sources[1].ty(ir)).then(|| (first.def(ir), sources))
}

/// A bitwise op on two extensions becomes an extension of the op.
pub(super) fn extend_afterwards(op: Op, b: &mut Builder) -> Option<()> {
    let (extension, sources) = common_extension(op, b)?;
    let narrow = emit(b, op.def(b), sources[0].ty(b), &sources);
    let wide = emit(b, extension, op.result(b).ty(b), &[narrow]);
    replace(b, op, wide)
}

/// The negation of a comparison becomes the opposite comparison.
pub(super) fn invert_comparison(op: XOrI, b: &mut Builder) -> Option<()> {
    let comparison = op.lhs(b).defined_by::<CmpI>(b)?;
    scalar(op.rhs(b), b).filter(|mask| mask.is_one())?;
    let ((lhs, rhs), predicate) = (pair(*comparison, b), comparison.predicate(b));
    let inverse = CmpI::emit(b, lhs, rhs, predicate.inverted());
    replace(b, op, inverse)
}
