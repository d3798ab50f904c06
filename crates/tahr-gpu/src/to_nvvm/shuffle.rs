//! Reading another lane's value, 32 bits at a time.

use tahr_dialects::llvm::{self, ICmpPredicate};
use tahr_ir::{Builder, Op, Result, Type, Value, ensure};
use tahr_lower::to_llvm::types::convert_type;

use super::ids::{self, WARP_SIZE};
use super::{cast, converted, int};
use crate::gpu::{self, ShuffleMode};
use crate::nvvm::{self, ShflKind};

/// A bit for each of the first `count` lanes, of which there is at least one.
pub(super) fn first_lanes(b: &mut Builder, count: Value) -> Value {
    let (all, size) = (int(b, -1), int(b, WARP_SIZE));
    let missing = llvm::Sub::emit(b, size, count);
    llvm::LShr::emit(b, all, missing)
}

/// A bit for each lane that is here now.
pub(super) fn active_lanes(b: &mut Builder) -> Value {
    llvm::CallIntrinsic::build(b, Some(Type::i32()), &[], &[], "llvm.nvvm.activemask").result(b)
}

/// The bits of a value of the type `ty` in the llvm dialect, if it is a number or one row of them.
fn bit_count(ty: Type) -> Option<u32> {
    let ty = convert_type(ty).filter(|ty| !ty.is_scalable())?;
    ty.scalar().width()?.checked_mul(ty.element_count().unwrap_or(1).try_into().ok()?).filter(|&bits| bits > 0)
}

pub(super) fn check_type(op: Op, b: &Builder) -> Result {
    let ty = op.operand(b, 0).ty(b);
    ensure!(bit_count(ty).is_some(), op, b, "can pass only numbers and vectors of rank 1 between lanes, not {ty}");
    Ok(())
}

fn bitcast(b: &mut Builder, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { llvm::Bitcast::emit(b, ty, value) }
}

/// Applies `function` to each lane of a vector.
fn by_lanes(b: &mut Builder, vector: Value, mut function: impl FnMut(&mut Builder, Value) -> Value) -> Value {
    (0..vector.ty(b).element_count().unwrap_or(0)).fold(vector, |result, lane| {
        let lane = llvm::constant_index(b, lane);
        let old = llvm::ExtractElement::emit(b, vector, lane);
        let new = function(b, old);
        llvm::InsertElement::emit(b, result, new, lane)
    })
}

/// A shuffle among the lanes of `members`. A lane that would read one beyond `bound` keeps its own value.
#[derive(Clone, Copy)]
pub(super) struct Exchange {
    pub kind: ShflKind,
    pub members: Value,
    pub offset: Value,
    pub bound: Value,
}

impl Exchange {
    /// One that may read any lane.
    pub fn unbounded(b: &mut Builder, kind: ShflKind, members: Value, offset: Value) -> Self {
        Self { kind, members, offset, bound: int(b, WARP_SIZE - 1) }
    }

    /// The type of `value` has passed [`check_type`].
    pub fn of(self, b: &mut Builder, value: Value) -> Value {
        let (original, value) = (value.ty(b), converted(b, value));
        let (ty, bits) = (value.ty(b), bit_count(original).unwrap_or(32));
        let word = |b: &mut Builder, word: Value| {
            let ty = word.ty(b);
            nvvm::Shfl::emit(b, ty, self.members, word, self.offset, self.bound, self.kind)
        };
        let result = if ty == Type::i32() || ty == Type::f32() {
            word(b, value)
        } else if bits.is_multiple_of(32) {
            let words = bitcast(b, value, Type::vector(&[(bits / 32).into()], Type::i32()));
            let words = by_lanes(b, words, word);
            bitcast(b, words, ty)
        } else if ty.is_vector() {
            by_lanes(b, value, |b, lane| self.of(b, lane))
        } else {
            let narrow = bitcast(b, value, Type::integer(bits));
            let wide = llvm::ZExt::emit(b, Type::integer(bits.next_multiple_of(32)), narrow);
            let wide = self.of(b, wide);
            let narrow = llvm::Trunc::emit(b, Type::integer(bits), wide);
            bitcast(b, narrow, ty)
        };
        cast(b, result, original)
    }
}

/// Reads `value` from one of the first `width` lanes, and says whether there is such a lane.
fn among_first(b: &mut Builder, kind: ShflKind, value: Value, offset: Value, width: Value) -> Vec<Value> {
    let (lane, one, size) = (ids::read(b, "laneid"), int(b, 1), int(b, WARP_SIZE));
    let is_whole = width.constant_int(b) == Some(WARP_SIZE.into());
    let (is_inside, members) = (llvm::ICmp::emit(b, lane, width, ICmpPredicate::Ult), first_lanes(b, width));
    // The hardware wants each lane that gets here to be in its own mask.
    let alone = llvm::Shl::emit(b, one, lane);
    let members = if is_whole { members } else { llvm::Select::emit(b, is_inside, members, alone) };
    let bound = if kind == ShflKind::Up { int(b, 0) } else { llvm::Sub::emit(b, width, one) };
    let source = match kind {
        ShflKind::Bfly => llvm::XOr::emit(b, lane, offset),
        ShflKind::Down => llvm::Add::emit(b, lane, offset),
        ShflKind::Up => llvm::Sub::emit(b, lane, offset),
        ShflKind::Idx => offset,
    };
    let exists = llvm::ICmp::emit(b, source, width, ICmpPredicate::Ult);
    // It looks only at the low five bits of the offset.
    let is_near = llvm::ICmp::emit(b, offset, size, ICmpPredicate::Ult);
    let is_valid = [is_near, is_inside].into_iter().fold(exists, |all, next| llvm::And::emit(b, all, next));
    vec![Exchange { kind, members, offset, bound }.of(b, value), is_valid]
}

/// The results of `op`, if it is a shuffle, a rotation or a broadcast.
pub(super) fn lower(op: Op, b: &mut Builder) -> Result<Option<Vec<Value>>> {
    if !(op.is::<gpu::Shuffle>(b) || op.is::<gpu::Rotate>(b) || op.is::<gpu::SubgroupBroadcast>(b)) {
        return Ok(None);
    }
    check_type(op, b)?;
    let value = op.operand(b, 0);
    Ok(Some(if let Some(op) = op.cast::<gpu::Shuffle>(b) {
        let kind = match op.mode(b) {
            ShuffleMode::Xor => ShflKind::Bfly,
            ShuffleMode::Down => ShflKind::Down,
            ShuffleMode::Up => ShflKind::Up,
            ShuffleMode::Idx => ShflKind::Idx,
        };
        let (offset, width) = (op.offset(b), op.width(b));
        ensure!(
            width.constant_int(b).is_none_or(|width| (1..=32).contains(&width)),
            op,
            b,
            "needs a width from 1 to 32"
        );
        among_first(b, kind, value, offset, width)
    } else if let Some(op) = op.cast::<gpu::Rotate>(b) {
        ensure!(op.width(b) <= WARP_SIZE, op, b, "needs a width from 1 to 32");
        let [offset, width] = [op.offset(b), op.width(b)].map(|number| int(b, number));
        let lane = ids::read(b, "laneid");
        let further = llvm::Add::emit(b, lane, offset);
        let source = llvm::URem::emit(b, further, width);
        among_first(b, ShflKind::Idx, value, source, width)
    } else {
        let (members, chosen) = (active_lanes(b), op.operands(b).get(1).copied());
        let source = chosen.unwrap_or_else(|| llvm::CountTrailingZeros::emit(b, members, true));
        vec![Exchange::unbounded(b, ShflKind::Idx, members, source).of(b, value)]
    }))
}
