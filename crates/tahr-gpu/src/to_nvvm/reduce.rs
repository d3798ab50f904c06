//! Reductions over a warp and over a block, for blocks of any size. The values keep the order of their threads.

use tahr_dialects::llvm::{self, ICmpPredicate};
use tahr_dialects::{arith, func, scf};
use tahr_ir::{Builder, Op, Result, Type, Value, ensure};

use super::ids::{self, WARP_SIZE};
use super::shuffle::{self, Exchange};
use super::{Device, cast, converted, int, memory};
use crate::gpu::{self, ReduceKind};
use crate::nvvm::{self, ReduxKind, ShflKind};

#[derive(Clone, Copy)]
enum Combiner {
    Kind(ReduceKind),
    Function(&'static str),
}

impl Combiner {
    fn apply(self, b: &mut Builder, left: Value, right: Value) -> Value {
        let ty = left.ty(b);
        let kind = match self {
            Self::Function(name) => return func::Call::build(b, &[ty], &[left, right], name).result(b),
            Self::Kind(kind) => kind,
        };
        let emit: fn(&mut Builder, Value, Value) -> Value = match kind {
            ReduceKind::Add if ty.scalar().is_float() => arith::AddF::emit,
            ReduceKind::Mul if ty.scalar().is_float() => arith::MulF::emit,
            ReduceKind::Add => arith::AddI::emit,
            ReduceKind::Mul => arith::MulI::emit,
            ReduceKind::MinUI => arith::MinUI::emit,
            ReduceKind::MinSI => arith::MinSI::emit,
            ReduceKind::MaxUI => arith::MaxUI::emit,
            ReduceKind::MaxSI => arith::MaxSI::emit,
            ReduceKind::MinNumF => arith::MinNumF::emit,
            ReduceKind::MaxNumF => arith::MaxNumF::emit,
            ReduceKind::MinimumF => arith::MinimumF::emit,
            ReduceKind::MaximumF => arith::MaximumF::emit,
            ReduceKind::And => arith::AndI::emit,
            ReduceKind::Or => arith::OrI::emit,
            ReduceKind::Xor => arith::XOrI::emit,
        };
        emit(b, left, right)
    }

    /// Both values combined if `condition` holds, and else `left`. A function is called only on values that count.
    fn apply_if(self, b: &mut Builder, condition: Value, left: Value, right: Value) -> Value {
        if let Self::Function(_) = self {
            return choose(b, condition, |b| self.apply(b, left, right), left);
        }
        let both = self.apply(b, left, right);
        arith::Select::emit(b, condition, both, left)
    }
}

/// What `compute` gives if `condition` holds, and else `otherwise`.
fn choose(b: &mut Builder, condition: Value, compute: impl FnOnce(&mut Builder) -> Value, otherwise: Value) -> Value {
    let ty = otherwise.ty(b);
    scf::If::with_branches(b, &[ty], condition, |b| vec![compute(b)], |_| vec![otherwise]).result(b)
}

/// Groups of `size` lanes that lie `stride` apart.
#[derive(Clone, Copy)]
struct Clusters {
    size: i32,
    stride: i32,
}

const WHOLE_WARP: Clusters = Clusters { size: WARP_SIZE, stride: 1 };

impl Clusters {
    /// The first lane of this lane's cluster.
    fn leader(self, b: &mut Builder) -> Value {
        let (lane, kept) = (ids::read(b, "laneid"), int(b, !((self.size - 1) * self.stride)));
        llvm::And::emit(b, lane, kept)
    }

    /// Gives each leader the outcome for its cluster's part of the first `count` lanes. All `members` must get here.
    fn gather(self, b: &mut Builder, combiner: Combiner, value: Value, members: Value, count: Value) -> Value {
        let lane = ids::read(b, "laneid");
        (0..self.size.ilog2()).fold(value, |value, round| {
            let distance = int(b, self.stride << round);
            let other = Exchange::unbounded(b, ShflKind::Down, members, distance).of(b, value);
            let source = llvm::Add::emit(b, lane, distance);
            let exists = llvm::ICmp::emit(b, source, count, ICmpPredicate::Ult);
            combiner.apply_if(b, exists, value, other)
        })
    }

    /// Gives each of any `members` the outcome for those of its cluster, by reading the lanes one after another.
    fn gather_scattered(self, b: &mut Builder, combiner: Combiner, value: Value, members: Value) -> Value {
        let pattern = (0..self.size).fold(0u32, |bits, member| bits | 1 << (member * self.stride));
        let (pattern, leader, zero, one) = (int(b, pattern.cast_signed()), self.leader(b), int(b, 0), int(b, 1));
        let cluster = llvm::Shl::emit(b, pattern, leader);
        let present = llvm::And::emit(b, cluster, members);
        let read = |b: &mut Builder, lane| Exchange::unbounded(b, ShflKind::Idx, members, lane).of(b, value);
        let (first, end) = (llvm::CountTrailingZeros::emit(b, present, true), int(b, WARP_SIZE));
        let (start, before) = (read(b, first), llvm::Sub::emit(b, present, one));
        let later = llvm::And::emit(b, present, before);
        let step = |b: &mut Builder, lane: Value, state: &[Value]| {
            let (other, bit) = (read(b, lane), llvm::Shl::emit(b, one, lane));
            let bit = llvm::And::emit(b, later, bit);
            let counts = llvm::ICmp::emit(b, bit, zero, ICmpPredicate::Ne);
            vec![combiner.apply_if(b, counts, state[0], other)]
        };
        scf::For::with_body(b, zero, end, one, &[start], step).result(b)
    }
}

fn redux_kind(kind: ReduceKind) -> Option<ReduxKind> {
    Some(match kind {
        ReduceKind::Add => ReduxKind::Add,
        ReduceKind::MinSI => ReduxKind::Min,
        ReduceKind::MaxSI => ReduxKind::Max,
        ReduceKind::MinUI => ReduxKind::UMin,
        ReduceKind::MaxUI => ReduxKind::UMax,
        ReduceKind::And => ReduxKind::And,
        ReduceKind::Or => ReduxKind::Or,
        ReduceKind::Xor => ReduxKind::Xor,
        _ => return None,
    })
}

pub(super) fn subgroup(op: gpu::SubgroupReduce, b: &mut Builder, device: &Device) -> Result<Value> {
    shuffle::check_type(*op, b)?;
    let clusters = Clusters { size: op.cluster_size(b).unwrap_or(WARP_SIZE), stride: op.cluster_stride(b) };
    let span = i64::from(clusters.size) * i64::from(clusters.stride);
    ensure!(
        clusters.size > 0 && (1..=WARP_SIZE.into()).contains(&span),
        op,
        b,
        "has clusters beyond the 32 lanes of a warp"
    );
    let (value, kind, count) = (op.value(b), op.op(b), ids::lane_count(b));
    let (combiner, ty, all) = (Combiner::Kind(kind), value.ty(b), shuffle::first_lanes(b, count));
    let kernel = op.parent(b).and_then(|parent| parent.cast::<gpu::Func>(b)).filter(|function| function.is_kernel(b));
    let is_uniform = op.uniform(b) || kernel.is_some_and(|kernel| op.block(b) == Some(kernel.entry(b)));
    let members = if is_uniform { all } else { shuffle::active_lanes(b) };
    if let Some(kind) = redux_kind(kind).filter(|_| device.has_redux && ty == Type::i32() && clusters.size == WARP_SIZE)
    {
        return Ok(nvvm::Redux::emit(b, value, members, kind));
    }
    let by_tree = |b: &mut Builder| {
        let (outcome, leader) = (clusters.gather(b, combiner, value, all, count), clusters.leader(b));
        Exchange::unbounded(b, ShflKind::Idx, all, leader).of(b, outcome)
    };
    if is_uniform {
        return Ok(by_tree(b));
    }
    let is_whole = llvm::ICmp::emit(b, members, all, ICmpPredicate::Eq);
    let in_turn = |b: &mut Builder| vec![clusters.gather_scattered(b, combiner, value, members)];
    Ok(scf::If::with_branches(b, &[ty], is_whole, |b| vec![by_tree(b)], in_turn).result(b))
}

/// Moves the body of a reduction into a function.
fn outline(op: gpu::AllReduce, b: &mut Builder, device: &mut Device) -> Combiner {
    let (ty, region) = (op.value(b).ty(b), op.body(b));
    let exits: Vec<Op> =
        region.blocks(b).filter_map(|block| block.last(b)).filter(|end| end.is::<gpu::Yield>(b)).collect();
    for exit in exits {
        let values = exit.operands(b).to_vec();
        func::Return::build(&mut Builder::before(b, exit), &values);
        b.erase(exit);
    }
    Combiner::Function(device.add(b, "__combine", |b, name| {
        let function = func::Func::declare(b, name, &[ty, ty], &[ty]);
        let body = function.body(b);
        b.move_blocks(region, body);
        *function
    }))
}

/// Each warp leaves its outcome in shared memory, and the first warp combines those into one more slot. So the slots
/// are never written while a thread still reads them from an earlier round.
pub(super) fn block(op: gpu::AllReduce, b: &mut Builder, device: &mut Device) -> Result<Value> {
    shuffle::check_type(*op, b)?;
    let combiner = op.op(b).map_or_else(|| outline(op, b, device), Combiner::Kind);
    let (value, zero) = (op.value(b), int(b, 0));
    let (ty, element) = (value.ty(b), converted(b, value).ty(b));
    let slots = memory::shared_array(b, device, "__reduce", llvm::array_type(WARP_SIZE as u64 + 1, element), None);
    let address = |b: &mut Builder, slot: Value| llvm::gep(b, element, slots, &[slot.into()]).result(b);
    let read = |b: &mut Builder, slot| {
        let address = address(b, slot);
        let loaded = llvm::Load::emit(b, element, address);
        cast(b, loaded, ty)
    };
    let (lane, lanes, warp, last) =
        (ids::read(b, "laneid"), ids::lane_count(b), ids::warp_number(b), int(b, WARP_SIZE));
    let (members, leads) = (shuffle::first_lanes(b, lanes), llvm::ICmp::emit(b, lane, zero, ICmpPredicate::Eq));
    let gather_into = |b: &mut Builder, slot, value, count| {
        let outcome = WHOLE_WARP.gather(b, combiner, value, members, count);
        scf::If::with_then(b, leads, |b| {
            let (outcome, address) = (converted(b, outcome), address(b, slot));
            llvm::Store::build(b, outcome, address);
        });
    };
    gather_into(b, warp, value, lanes);
    nvvm::Barrier0::build(b);
    let is_first = llvm::ICmp::emit(b, warp, zero, ICmpPredicate::Eq);
    scf::If::with_then(b, is_first, |b| {
        let warps = ids::warp_count(b);
        let has_slot = llvm::ICmp::emit(b, lane, warps, ICmpPredicate::Ult);
        let part = choose(b, has_slot, |b| read(b, lane), value);
        gather_into(b, last, part, warps);
    });
    nvvm::Barrier0::build(b);
    Ok(read(b, last))
}
