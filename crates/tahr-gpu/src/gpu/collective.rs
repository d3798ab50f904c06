//! The ops in which the threads of a block or of a subgroup act together.
//!
//! What they give depends on which threads reach them, so none may be moved to where other threads run.

use tahr_ir::constraints::ANY;
use tahr_ir::interfaces::Speculation;
use tahr_ir::{
    Attr, Builder, Directive, Folded, Ir, Op, Result, TokenKind, Type, TypeConstraint, ensure, enum_property, ops,
};

use super::{DIALECT, Launch};

enum_property! {
    /// How a reduction combines two values.
    pub enum ReduceKind = "gpu.all_reduce_op" bare {
        Add => "add", Mul => "mul", MinUI => "minui", MinSI => "minsi", MinNumF => "minnumf", MaxUI => "maxui",
        MaxSI => "maxsi", MaxNumF => "maxnumf", And => "and", Or => "or", Xor => "xor", MinimumF => "minimumf",
        MaximumF => "maximumf",
    }
}

enum_property! {
    /// Which lane a shuffle reads: its own xor, plus or minus the offset, or the offset itself.
    pub enum ShuffleMode = "gpu.shuffle_mode" bare { Xor => "xor", Down => "down", Up => "up", Idx => "idx" }
}

enum_property! {
    /// Which lane a broadcast reads.
    pub enum BroadcastKind = "gpu.broadcast" bare {
        FirstActiveLane => "first_active_lane", SpecificLane => "specific_lane",
    }
}

fn is_number(ty: Type) -> bool {
    ty.is_signless_integer() || ty.is_float()
}

pub(super) const NUMBER: TypeConstraint = TypeConstraint::new("a signless integer or a float", is_number);
const NUMBERS: TypeConstraint =
    TypeConstraint::new("a signless integer, a float, or a fixed vector of rank 1 of them", |ty| {
        is_number(ty) || (ty.is_vector() && ty.rank() == Some(1) && !ty.is_scalable() && is_number(ty.scalar()))
    });

ops! {
    /// Waits until all threads of the block are here, and lets each see what the others wrote before.
    op Barrier = "gpu.barrier" {
        format: "attr-dict",
        canonicalize: [erase_repeated_barrier],
    }

    /// Combines a value of each thread of the block, by `op` or by the region, and gives each the outcome.
    /// `uniform` promises that all threads or none get here.
    op AllReduce = "gpu.all_reduce" {
        operands: { value: NUMBER },
        results: { result: NUMBER },
        properties: { op?: ReduceKind, uniform?: () },
        regions: { body },
        traits: [SameOperandsAndResultType, IsolatedFromAbove],
        format: "custom<KIND>($op) $value (`uniform` $uniform^)? $body
                 attr-dict `:` functional-type(operands, results)",
        verify_regions: verify_all_reduce,
        canonicalize: [mark_uniform],
    }

    /// Combines a value of each lane of the subgroup, or of each cluster of `cluster_size` lanes that lie
    /// `cluster_stride` apart. Vectors are combined element by element.
    op SubgroupReduce = "gpu.subgroup_reduce" {
        operands: { value: NUMBERS },
        results: { result: NUMBERS },
        properties: { op: ReduceKind, uniform?: (), cluster_size?: i32, cluster_stride: i32 = 1 },
        traits: [SameOperandsAndResultType],
        format: "custom<KIND>($op) $value (`uniform` $uniform^)?
                 (`cluster` `(` `size` `=` $cluster_size^ (`,` `stride` `=` $cluster_stride^)? `)`)?
                 attr-dict `:` functional-type(operands, results)",
        verify: verify_subgroup_reduce,
        fold: fold_lone_lane,
        canonicalize: [mark_uniform],
    }

    /// Ends a region, and hands values to the op around it.
    op Yield = "gpu.yield" {
        operands: { values*: ANY },
        traits: [Pure, ReturnLike],
        format: "attr-dict ($values^ `:` type($values))?",
    }

    /// Gives the `value` of another of the subgroup's first `width` lanes, and whether there is such a lane.
    op Shuffle = "gpu.shuffle" {
        operands: { value: NUMBERS, offset = Type::i32(), width = Type::i32() },
        results: { shuffleResult: NUMBERS, valid = Type::i1() },
        properties: { mode: ShuffleMode },
        same_type: [value, shuffleResult],
        traits: [NoMemoryEffect],
        format: "$mode $value `,` $offset `,` $width attr-dict `:` type($value)",
    }

    /// Gives the `value` of the lane `offset` further on among the first `width`, going round at the end.
    op Rotate = "gpu.rotate" {
        operands: { value: NUMBERS },
        results: { rotateResult: NUMBERS, valid = Type::i1() },
        properties: { offset: i32, width: i32 },
        same_type: [value, rotateResult],
        traits: [NoMemoryEffect],
        format: "$value `,` $offset `,` $width attr-dict `:` type($value)",
        verify: verify_rotate,
    }

    /// Gives each lane the `src` of one.
    op SubgroupBroadcast = "gpu.subgroup_broadcast" {
        operands: { src: ANY, lane? = Type::i32() },
        results: { result: ANY },
        properties: { broadcast_type: BroadcastKind },
        same_type: [result, src],
        traits: [NoMemoryEffect, Elementwise],
        format: "$src `,` $broadcast_type ($lane^)? attr-dict `:` type($result)",
        verify: verify_broadcast,
        fold: fold_broadcast,
        interfaces: [Speculation(|op, ir| SubgroupBroadcast(op).lane(ir).is_some())],
    }
}

static KIND: Directive = Directive {
    parse: |p, fields| {
        if p.at_kind(TokenKind::Word) {
            fields.set_property(0, ReduceKind::parse_word(p)?);
        }
        Ok(())
    },
    print: |p, fields| fields.property(0).into_iter().for_each(|kind| p.stripped_attr(kind)),
};

fn verify_kind(op: Op, ir: &Ir, kind: ReduceKind, ty: Type) -> Result {
    use ReduceKind::{Add, MaxNumF, MaximumF, MinNumF, MinimumF, Mul};
    let fits = matches!(kind, Add | Mul) || matches!(kind, MinNumF | MaxNumF | MinimumF | MaximumF) == ty.is_float();
    ensure!(fits, op, ir, "cannot combine values of type {ty} by '{}'", kind.word());
    Ok(())
}

fn verify_all_reduce(op: AllReduce, ir: &Ir) -> Result {
    let (body, ty) = (op.body(ir), op.value(ir).ty(ir));
    ensure!(body.is_empty(ir) == op.op(ir).is_some(), op, ir, "needs either a kind of reduction or a body");
    if let Some(kind) = op.op(ir) {
        return verify_kind(*op, ir, kind, ty);
    }
    ensure!(ir.types(body.arguments(ir)) == [ty, ty], op, ir, "needs its body to take two values of type {ty}");
    let yields: Vec<_> = body.blocks(ir).filter_map(|block| block.last(ir)?.cast::<Yield>(ir)).collect();
    let fits = !yields.is_empty() && yields.iter().all(|end| ir.types(end.values(ir)) == [ty]);
    ensure!(fits, op, ir, "needs its body to give one value of type {ty} to 'gpu.yield'");
    Ok(())
}

fn is_power_of_two(number: i32) -> bool {
    number.cast_unsigned().is_power_of_two()
}

fn verify_subgroup_reduce(op: SubgroupReduce, ir: &Ir) -> Result {
    verify_kind(*op, ir, op.op(ir), op.value(ir).ty(ir).scalar())?;
    let (size, stride) = (op.cluster_size(ir), op.cluster_stride(ir));
    ensure!(size.is_none_or(is_power_of_two), op, ir, "needs the size of a cluster to be a power of two");
    ensure!(size.is_some() || stride == 1, op, ir, "has a cluster stride, but no cluster size");
    ensure!(is_power_of_two(stride), op, ir, "needs the stride of a cluster to be a power of two");
    Ok(())
}

fn verify_rotate(op: Rotate, ir: &Ir) -> Result {
    let (offset, width) = (op.offset(ir), op.width(ir));
    ensure!(is_power_of_two(width), op, ir, "needs its width to be a power of two, but it is {width}");
    ensure!((0..width).contains(&offset), op, ir, "needs an offset from 0 to below {width}, but has {offset}");
    Ok(())
}

fn verify_broadcast(op: SubgroupBroadcast, ir: &Ir) -> Result {
    let is_specific = op.broadcast_type(ir) == BroadcastKind::SpecificLane;
    ensure!(is_specific == op.lane(ir).is_some(), op, ir, "takes a lane if and only if it is 'specific_lane'");
    Ok(())
}

fn fold_lone_lane(op: SubgroupReduce, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    (op.cluster_size(ir) == Some(1)).then(|| op.value(ir).into())
}

fn fold_broadcast(op: SubgroupBroadcast, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    op.src(ir).defined_by::<SubgroupBroadcast>(ir).map(|_| op.src(ir).into())
}

/// All threads run the first block of a launch.
fn mark_uniform(op: Op, b: &mut Builder) -> Option<()> {
    let is_uniform = op.parent(b)?.cast::<Launch>(b)?.body(b) == op.block(b)?;
    (is_uniform && op.attr(b, "uniform").is_none()).then(|| b.set_attr(op, "uniform", Some(Attr::unit())))
}

fn erase_repeated_barrier(op: Barrier, b: &mut Builder) -> Option<()> {
    op.next(b)?.is::<Barrier>(b).then(|| b.erase(op))
}
