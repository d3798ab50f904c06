//! Barriers, the exchanges inside a warp, and a few other single instructions. A mask has a bit for each lane that
//! takes part.

use tahr_dialects::llvm;
use tahr_ir::constraints::ANY;
use tahr_ir::{Ir, Op, Result, Type, TypeConstraint, ensure, enum_property, ops};

use super::{DIALECT, NeedsChip};

enum_property! {
    /// Which lane a shuffle reads: its own xor, minus or plus the offset, or the offset itself.
    pub enum ShflKind = "nvvm.shfl_kind" bare { Bfly => "bfly", Up => "up", Down => "down", Idx => "idx" }
}

enum_property! {
    /// What a vote gives: whether any, all or all alike said yes, or a bit for each lane.
    pub enum VoteKind = "nvvm.vote_sync_kind" bare { Any => "any", All => "all", Ballot => "ballot", Uni => "uni" }
}

enum_property! {
    /// Whether a match finds the lanes that agree with this one, or tests that all agree.
    pub enum MatchKind = "nvvm.match_sync_kind" bare { Any => "any", All => "all" }
}

enum_property! {
    /// How a warp's values are combined.
    pub enum ReduxKind = "nvvm.redux_kind" bare {
        Add => "add", And => "and", Max => "max", Min => "min", Or => "or", UMax => "umax", UMin => "umin",
        Xor => "xor", FMin => "fmin", FMax => "fmax",
    }
}

enum_property! {
    /// How a barrier combines the threads' predicates.
    pub enum BarrierReduction = "nvvm.reduction" { Popc => "popc", And => "and", Or => "or" }
}

enum_property! {
    /// The threads for which a fence orders memory.
    pub enum MemScope = "nvvm.mem_scope" { Cta => "cta", Cluster => "cluster", Gpu => "gpu", Sys => "sys" }
}

const WORD: TypeConstraint = TypeConstraint::new("i32 or f32", |ty| ty == Type::i32() || ty == Type::f32());
const BITS: TypeConstraint = TypeConstraint::new("i32 or i64", |ty| ty == Type::i32() || ty == Type::i64());
const COUNT: TypeConstraint = TypeConstraint::new("i32", |ty| ty == Type::i32());

ops! {
    /// Waits for all threads of the block, at barrier 0.
    op Barrier0 = "nvvm.barrier0" { format: "attr-dict" }

    /// Waits at one of the block's 16 barriers for some or all of its threads, and may combine a predicate of each.
    op Barrier = "nvvm.barrier" {
        operands: { barrierId? = Type::i32(), numberOfThreads? = Type::i32(), reductionPredicate? = Type::i32() },
        results: { res?: COUNT },
        properties: { reductionOp?: BarrierReduction },
        format: "(`id` `=` $barrierId^)? (`number_of_threads` `=` $numberOfThreads^)?
                 (custom<REDUCTION>($reductionOp)^ $reductionPredicate)? (`->` type($res)^)? attr-dict",
        verify: verify_barrier,
    }

    /// Counts as having reached a barrier, and goes on.
    op BarrierArrive = "nvvm.barrier.arrive" {
        operands: { barrierId? = Type::i32(), numberOfThreads = Type::i32() },
        format: "(`id` `=` $barrierId^)? `number_of_threads` `=` $numberOfThreads attr-dict",
    }

    /// Waits for the lanes of the mask.
    op SyncWarp = "nvvm.bar.warp.sync" {
        operands: { mask = Type::i32() },
        format: "$mask attr-dict `:` type($mask)",
    }

    /// Counts as having reached the cluster's barrier, and goes on.
    op ClusterArrive = "nvvm.cluster.arrive" { properties: { aligned?: () }, format: "attr-dict" }

    /// Waits until all threads of the cluster have arrived.
    op ClusterWait = "nvvm.cluster.wait" {
        properties: { aligned?: () },
        format: "attr-dict",
        interfaces: [NeedsChip(90)],
    }

    /// Lets the threads of the scope see this one's earlier writes before its later ones.
    op MemoryBarrier = "nvvm.memory.barrier" { properties: { scope: MemScope }, format: "$scope attr-dict" }

    /// Gives the `val` of another lane. With `return_value_and_is_valid` it gives a struct of that and an `i1` that
    /// says whether the lane was in range.
    op Shfl = "nvvm.shfl.sync" {
        operands: { thread_mask = Type::i32(), val: WORD, offset = Type::i32(), mask_and_clamp = Type::i32() },
        results: { res: ANY },
        properties: { kind: ShflKind, return_value_and_is_valid?: () },
        format: "$kind $thread_mask `,` $val `,` $offset `,` $mask_and_clamp attr-dict `:` type($val) `->` type($res)",
        verify: verify_shfl,
        interfaces: [NeedsChip(30)],
    }

    /// Combines a predicate of each lane.
    op Vote = "nvvm.vote.sync" {
        operands: { mask = Type::i32(), pred = Type::i1() },
        results: { res: ANY },
        properties: { kind: VoteKind },
        format: "$kind $mask `,` $pred attr-dict `->` type($res)",
        verify: verify_vote,
    }

    /// Gives the mask of the lanes that have the same `val`; for `all`, in a struct with whether that is all of them.
    op Match = "nvvm.match.sync" {
        operands: { thread_mask = Type::i32(), val: BITS },
        results: { res: ANY },
        properties: { kind: MatchKind },
        format: "$kind $thread_mask `,` $val attr-dict `:` type($val) `->` type($res)",
        verify: verify_match,
    }

    /// Combines a value of each lane.
    op Redux = "nvvm.redux.sync" {
        operands: { val: WORD, mask_and_clamp = Type::i32() },
        results: { res: WORD },
        properties: { kind: ReduxKind, abs: bool = false, nan: bool = false },
        same_type: [val, res],
        format: "$kind $val `,` $mask_and_clamp attr-dict `:` type($val) `->` type($res)",
        verify: verify_redux,
        interfaces: [NeedsChip(80)],
    }

    /// Gives true to one lane and false to the others.
    op Elect = "nvvm.elect.sync" {
        operands: { membermask? = Type::i32() },
        results: { pred = Type::i1() },
        format: "($membermask^)? attr-dict `->` type(results)",
    }

    /// Roughly `1 / arg`, with subnormals taken as zero.
    op RcpApproxFtz = "nvvm.rcp.approx.ftz.f" {
        operands: { arg = Type::f32() },
        results: { res = Type::f32() },
        traits: [Pure],
        format: "$arg attr-dict `:` type($res)",
    }

    /// Pauses the thread for about so many nanoseconds.
    op Nanosleep = "nvvm.nanosleep" { operands: { duration = Type::i32() }, format: "attr-dict $duration" }

    /// Ends the thread.
    op Exit = "nvvm.exit" { format: "attr-dict" }

    /// Stops in the debugger.
    op Breakpoint = "nvvm.breakpoint" { format: "attr-dict" }
}

/// A plain attribute would also read the dictionary after it.
static REDUCTION: tahr_ir::Directive = tahr_ir::Directive {
    parse: |p, fields| {
        if p.at_kind(tahr_ir::TokenKind::Hash) {
            fields.set_property(0, p.attr()?);
        }
        Ok(())
    },
    print: |p, fields| fields.property(0).into_iter().for_each(|kind| p.attr(kind)),
};

fn verify_result(op: Op, ir: &Ir, value: Type, with_flag: bool) -> Result {
    let (wanted, found) =
        (if with_flag { llvm::struct_type(&[value, Type::i1()]) } else { value }, op.result(ir).ty(ir));
    ensure!(found == wanted, op, ir, "must give {wanted}, not {found}");
    Ok(())
}

fn verify_barrier(op: Barrier, ir: &Ir) -> Result {
    let (has_id, reduces) = (op.barrier_id(ir).is_some(), op.reduction_op(ir).is_some());
    ensure!(has_id || op.number_of_threads(ir).is_none(), op, ir, "needs an id to go with its number of threads");
    ensure!(!(has_id && reduces), op, ir, "cannot combine predicates at a barrier with an id");
    let is_whole = op.reduction_predicate(ir).is_some() == reduces && op.res(ir).is_some() == reduces;
    ensure!(is_whole, op, ir, "needs all or none of a reduction, its predicate and a result");
    Ok(())
}

fn verify_shfl(op: Shfl, ir: &Ir) -> Result {
    verify_result(*op, ir, op.val(ir).ty(ir), op.return_value_and_is_valid(ir))
}

fn verify_vote(op: Vote, ir: &Ir) -> Result {
    verify_result(*op, ir, if op.kind(ir) == VoteKind::Ballot { Type::i32() } else { Type::i1() }, false)
}

fn verify_match(op: Match, ir: &Ir) -> Result {
    verify_result(*op, ir, Type::i32(), op.kind(ir) == MatchKind::All)
}

fn verify_redux(op: Redux, ir: &Ir) -> Result {
    let (kind, ty) = (op.kind(ir), op.val(ir).ty(ir));
    let fits = matches!(kind, ReduxKind::FMin | ReduxKind::FMax) == ty.is_float();
    ensure!(fits, op, ir, "cannot combine values of type {ty} by '{}'", kind.word());
    ensure!(ty.is_float() || !(op.abs(ir) || op.nan(ir)), op, ir, "takes 'abs' and 'nan' only for f32");
    Ok(())
}
