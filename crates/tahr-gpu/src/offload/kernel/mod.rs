//! Turning a nest into a launch. There are three ways to share its work out: see [`flat`], [`team`] and [`tiles`].

mod flat;
mod space;
mod team;
mod tiles;

pub(super) use space::{bounds, can_enclose};
use tahr_dialects::arith::{self, AtomicRmwKind, FastMath, IntPredicate};
use tahr_dialects::mixed::Mixed;
use tahr_dialects::scf;
use tahr_ir::{Attr, Builder, InsertPoint, Ir, Op, Property, Type, Value};
use tahr_loops::analysis::{Nest, Overlap, version};

use self::space::Space;
use super::select::Chosen;
use super::{Options, band, number, roots, scalars};
use crate::gpu::{self, Launch, ReduceKind};

const WARP: i64 = 32;
const LARGEST_BLOCK: i64 = 256;
/// How deep in a thread's loops an element is still moved into a register.
const DEEPEST_ACCUMULATOR: usize = 6;

/// Replaces a nest by a launch, and says how the work is shared out.
pub(super) fn launch(ir: &mut Ir, nest: &Chosen, options: Options) -> Result<String, String> {
    version(ir, &[nest.root], &nest.overlaps)?;
    // Each root has a twin of its own.
    let is_ruled_out = |ir: &Ir, overlap: Overlap| {
        let [first, second] = overlap.memrefs().map(|memref| roots::root_of(ir, memref));
        first != second || nest.overlaps.contains(&overlap)
    };
    let mut levels = band::band(ir, nest.root);
    levels.truncate(nest.depth);
    let last = levels[nest.depth - 1].op;
    let is_near = |op: &Op| op.ancestors(ir).take(DEEPEST_ACCUMULATOR).any(|outer| outer == last);
    for op in last.walk_post_order(ir).filter(|op| !op.regions(ir).is_empty()).filter(is_near).collect::<Vec<_>>() {
        scalars::promote(ir, op, &is_ruled_out);
    }
    if options.keeps_bits {
        nest.root.walk(ir).collect::<Vec<_>>().into_iter().for_each(|op| drop_fast_math(ir, op));
    }
    let b = &mut Builder::before(ir, nest.root);
    let space = Space::new(b, levels);
    let tiling = (options.tiles && nest.reductions.is_empty()).then(|| tiles::Tiling::find(b, &space)).flatten();
    let team = nest.reductions.is_empty().then(|| team::Team::find(b, &space, options, &is_ruled_out)).flatten();
    let (how, results) = match (tiling, team) {
        (Some(tiling), team) if tiling.is_product() || team.is_none() => (tiling.emit(b, &space, options), Vec::new()),
        (_, Some(team)) => (team.emit(b, &space, options), Vec::new()),
        _ => flat::emit(b, &space, &nest.reductions, options),
    };
    b.replace(nest.root, &results);
    Ok(match nest.overlaps.len() {
        0 => how,
        1 => format!("{how}, behind 1 run-time overlap test"),
        tests => format!("{how}, behind {tests} run-time overlap tests"),
    })
}

fn drop_fast_math(ir: &mut Ir, op: Op) {
    if FastMath::of(op, ir) != FastMath::NONE {
        ir.set_attr(op, "fastmath", Some(FastMath::NONE.into_attr()));
    }
}

/// What `fill` gives if `condition` holds or is missing, and else `otherwise`.
pub(super) fn guarded(
    b: &mut Builder,
    condition: Option<Value>,
    otherwise: &[Value],
    fill: impl FnOnce(&mut Builder) -> Vec<Value>,
) -> Vec<Value> {
    let choice = match condition {
        None => return fill(b),
        Some(condition) if otherwise.is_empty() => scf::If::with_then(b, condition, |b| _ = fill(b)),
        Some(condition) => scf::If::with_branches(b, &b.types(otherwise), condition, fill, |_| otherwise.to_vec()),
    };
    choice.results(b).to_vec()
}

/// A loop over `first`, `first + step` and so on, below `end`.
fn repeat(
    b: &mut Builder,
    [first, end, step]: [Mixed; 3],
    inits: &[Value],
    fill: impl FnOnce(&mut Builder, Value, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let [first, end, step] = [first, end, step].map(|number| number.materialize(b));
    scf::For::with_body(b, first, end, step, inits, fill).results(b).to_vec()
}

/// A launch along one axis.
struct Grid {
    launch: Launch,
    blocks: Mixed,
    block: Value,
    thread: Value,
}

impl Grid {
    /// Hardware refuses an empty grid and a huge one, so there may be more or fewer blocks than are `wanted`.
    fn new(b: &mut Builder, wanted: Mixed, most_blocks: i64, threads: i64) -> Self {
        let blocks = number::min(b, wanted, most_blocks);
        let blocks = number::max(b, blocks, 1);
        let (count, threads, one) = (blocks.materialize(b), arith::index(b, threads), arith::index(b, 1));
        let launch = Launch::create(b, [count, one, one], [threads, one, one]);
        Self { launch, blocks, block: launch.block_ids(b)[0], thread: launch.thread_ids(b)[0] }
    }

    fn inside<'a>(&self, b: &'a mut Builder) -> Builder<'a> {
        let end = self.launch.body(b).last(b).expect("a launch has a terminator");
        b.at(InsertPoint::Before(end))
    }

    fn shared_buffer(&self, b: &mut Builder, shape: &[i64], element: Type) -> Value {
        let mut ty = Type::memref(shape, element).as_memref().expect("it is a memref").clone();
        ty.memory_space = Some(gpu::AddressSpace::Workgroup.into_attr());
        self.launch.add_workgroup_buffer(b, ty.into())
    }
}

/// Runs `fill` for the numbers below `count` that fall to worker `own` of `workers`.
fn share_out(
    b: &mut Builder,
    [own, workers, count]: [Mixed; 3],
    inits: &[Value],
    fill: impl FnOnce(&mut Builder, Value, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    match workers.constant(b).zip(count.constant(b)) {
        Some((workers, count)) if count <= workers => {
            let (is_needed, own) =
                ((count < workers).then(|| number::compare(b, own, IntPredicate::Slt, count)), own.materialize(b));
            guarded(b, is_needed, inits, |b| fill(b, own, inits))
        }
        _ => repeat(b, [own, count, workers], inits, fill),
    }
}

/// How many threads a block has that shares `count` pieces of work.
fn block_size(count: Option<i64>) -> i64 {
    count.map_or(LARGEST_BLOCK, |count| (count.clamp(1, LARGEST_BLOCK) + WARP - 1) / WARP * WARP)
}

/// Takes from the ops that reduce in the loop `op` the promises that other partial results would break.
fn prepare_reordering(ir: &mut Ir, op: Op) {
    let updates: Vec<_> = Nest::new(ir, op).loops()[0].carried.iter().flat_map(|value| value.updates.clone()).collect();
    for update in updates {
        if arith::Overflow::of(update, ir) != arith::Overflow::NONE {
            ir.set_attr(update, "overflowFlags", Some(arith::Overflow::NONE.into_attr()));
        }
        // A thread may start from an infinity or a NaN.
        let flags = FastMath::of(update, ir);
        if flags != FastMath::NONE {
            let kept = FastMath::from_bits(flags.bits() & !(FastMath::NNAN.bits() | FastMath::NINF.bits()));
            ir.set_attr(update, "fastmath", Some(kept.into_attr()));
        }
    }
}

/// For each of `results`, the value that changes nothing under its kind of reduction.
fn identities(b: &mut Builder, kinds: &[AtomicRmwKind], results: &[Value]) -> Vec<Value> {
    let identity = |(&kind, result): (&AtomicRmwKind, &Value)| {
        let ty = result.ty(b);
        let identity = if kind == AtomicRmwKind::AddF { Some(Attr::float(ty, -0.0)) } else { kind.identity(ty) };
        arith::constant(b, identity.expect("a reduction has an identity"))
    };
    kinds.iter().zip(results).map(identity).collect()
}

/// Combines a value of each thread of the block, and gives all of them the outcome.
fn reduce_in_block(b: &mut Builder, kind: AtomicRmwKind, value: Value) -> Value {
    let reduction = match kind {
        AtomicRmwKind::AddF | AtomicRmwKind::AddI => ReduceKind::Add,
        AtomicRmwKind::MulF | AtomicRmwKind::MulI => ReduceKind::Mul,
        AtomicRmwKind::AndI => ReduceKind::And,
        AtomicRmwKind::OrI => ReduceKind::Or,
        AtomicRmwKind::XOrI => ReduceKind::Xor,
        AtomicRmwKind::MaximumF => ReduceKind::MaximumF,
        AtomicRmwKind::MinimumF => ReduceKind::MinimumF,
        AtomicRmwKind::MaxNumF => ReduceKind::MaxNumF,
        AtomicRmwKind::MinNumF => ReduceKind::MinNumF,
        AtomicRmwKind::MaxS => ReduceKind::MaxSI,
        AtomicRmwKind::MinS => ReduceKind::MinSI,
        AtomicRmwKind::MaxU => ReduceKind::MaxUI,
        AtomicRmwKind::MinU => ReduceKind::MinUI,
        AtomicRmwKind::Assign => unreachable!("no op combines by assigning"),
    };
    let is_index = value.ty(b).is_index();
    let own = if is_index { arith::IndexCast::emit(b, Type::i64(), value) } else { value };
    let all = gpu::AllReduce::build(b, own);
    all.set_op(b, Some(reduction)).set_uniform(b, true);
    let total = all.result(b);
    if is_index { arith::IndexCast::emit(b, Type::index(), total) } else { total }
}
