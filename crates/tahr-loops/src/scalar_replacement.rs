//! Removing the loads whose value is at hand, and the stores that nothing reads.
//!
//! Each access is compared with the last one of the same place that is sure to run before it. What lies between the two
//! is then held against it, by the exact dependence test.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tahr_dialects::memref;
use tahr_ir::{Block, Diagnostic, Ir, Op, Value};
use tahr_rewrite::PassDef;

use crate::analysis::{Access, Nest, Obstacle, Overlap, Search, Target, Versioner, behind_tests, remark};

/// The most accesses between a pair that are held against it, which keeps the time linear.
const MOST_BETWEEN: usize = 512;

/// Runs [`replace_scalars`].
pub static AFFINE_SCALREP: PassDef =
    PassDef::new("affine-scalrep", "Forwards stores to loads, and removes repeated loads and dead stores", |job| {
        for note in replace_scalars(job.ir, job.root) {
            job.remark(note.location(), note.message());
        }
        Ok(())
    })
    .on_functions();

/// Replaces the loads in `root` whose element was just loaded or stored, removes the stores that are overwritten
/// unread, and then the allocations that are only written. In a loop it does so behind a run-time test if memrefs may
/// overlap. Gives a remark for each access that it considered.
pub fn replace_scalars(ir: &mut Ir, root: Op) -> Vec<Diagnostic> {
    let (mut pending, mut versioner, mut remarks) = (vec![root], Versioner::default(), Vec::new());
    while let Some(op) = pending.pop() {
        let regions =
            op.regions(ir).iter().filter(|region| !region.is_graph(ir) || op.has(ir, tahr_ir::Traits::SymbolTable));
        for block in regions.flat_map(|region| region.blocks(ir)).collect::<Vec<_>>() {
            let nest = model(ir, block);
            let loads = needless(ir, &nest, false);
            pending.extend(&nest.unentered);
            let nest = if loads.is_empty() {
                nest
            } else {
                remove(ir, loads, &mut versioner, &mut remarks);
                model(ir, block)
            };
            remove(ir, needless(ir, &nest, true), &mut versioner, &mut remarks);
        }
    }
    for op in root.walk(ir).collect::<Vec<_>>() {
        remove_if_only_written(ir, op);
    }
    remarks
}

fn model(ir: &Ir, block: Block) -> Nest {
    Nest::of_siblings(ir, &block.ops(ir).collect::<Vec<_>>())
}

/// An access that `reason` makes needless, if nothing between them interferes.
struct Needless {
    op: Op,
    reason: Op,
    /// The outermost loop around it.
    outermost: Option<Op>,
    verdict: Result<Vec<Overlap>, Obstacle>,
}

/// What a plain load gives, or a plain store writes.
fn moved_value(ir: &Ir, op: Op) -> Value {
    op.results(ir).first().copied().unwrap_or_else(|| op.operand(ir, 0))
}

/// The candidates among the loads, or among the stores.
fn needless(ir: &Ir, nest: &Nest, of_stores: bool) -> Vec<Needless> {
    let accesses = nest.accesses();
    let interferes = |access: &Access| access.is_write != of_stores || access.target == Target::Anything;
    let interfering: Vec<_> = (0..accesses.len()).filter(|&position| interferes(&accesses[position])).collect();
    let (mut search, mut found) = (Search::new(nest, 0), Vec::new());
    let mut of_place = FxHashMap::<_, Vec<usize>>::default();
    for (later, access) in accesses.iter().enumerate().filter(|(_, access)| access.is_plain(ir)) {
        if of_stores && !access.is_write {
            continue;
        }
        let before = of_place.entry((access.place(), moved_value(ir, access.op).ty(ir))).or_default();
        let is_left = |earlier: &mut usize| {
            !nest.blocks_around(later).any(|block| accesses[*earlier].op.block(ir) == Some(block))
        };
        while before.pop_if(is_left).is_some() {}
        let last = before.last().copied();
        before.push(later);
        let is_candidate = |&earlier: &usize| match of_stores {
            true => accesses[earlier].op.block(ir) == access.op.block(ir),
            false => !access.is_write,
        };
        let Some(earlier) = last.filter(is_candidate) else { continue };

        // In a loop that the earlier one is not in, what stands below the later one also runs between them.
        let shared = accesses[earlier].loops.len();
        let end = access.loops.get(shared).map_or(later, |&own| nest.loops()[own].accesses.end);
        let [first, end] = [earlier + 1, end].map(|limit| interfering.partition_point(|&position| position < limit));
        search.allow_for_an_access();
        let mut overlaps = Vec::new();
        let mut rule_out = |&between: &usize| {
            search.rule_out(ir, if of_stores { (earlier, between) } else { (between, later) }, shared, &mut overlaps)
        };
        let verdict = match end - first {
            ..=MOST_BETWEEN => interfering[first..end].iter().try_for_each(&mut rule_out),
            _ => Err(Obstacle::new("too many accesses lie between it and the last of its element")),
        };
        let (own, reason) = if of_stores { (&accesses[earlier], access) } else { (access, &accesses[earlier]) };
        let outermost = own.loops.first().map(|&outermost| nest.loops()[outermost].op);
        found.push(Needless {
            op: own.op,
            reason: reason.op,
            outermost,
            verdict: verdict.map(|()| Overlap::sorted(overlaps)),
        });
    }
    found
}

fn remove(ir: &mut Ir, mut candidates: Vec<Needless>, versioner: &mut Versioner, remarks: &mut Vec<Diagnostic>) {
    // The op that each removed load took its value from.
    let mut sources = FxHashMap::<Op, Op>::default();
    let mut remove_one = |ir: &mut Ir, candidate: &Needless| {
        if candidate.op.results(ir).is_empty() {
            return ir.erase(candidate.op);
        }
        let source = std::iter::successors(Some(candidate.reason), |op| sources.get(op).copied()).last();
        let source = source.unwrap_or(candidate.reason);
        sources.insert(candidate.op, source);
        ir.replace(candidate.op, &[moved_value(ir, source)]);
    };
    let names: Vec<_> = candidates.iter().map(|candidate| (candidate.op.location(ir), candidate.op.name(ir))).collect();

    // What needs no test comes first, so that the copies that tests bring have it too.
    let mut by_loop = BTreeMap::<usize, (Op, Vec<usize>)>::new();
    let mut first_in_loop = FxHashMap::default();
    for (position, candidate) in candidates.iter_mut().enumerate() {
        match (candidate.verdict.as_deref(), candidate.outermost) {
            (Err(_), _) => {}
            (Ok([]), _) => remove_one(ir, candidate),
            (Ok(_), Some(outermost)) => {
                let key = *first_in_loop.entry(outermost).or_insert(position);
                by_loop.entry(key).or_insert((outermost, Vec::new())).1.push(position);
            }
            (Ok([overlap, ..]), None) => {
                let reason = format!("{}, and outside a loop a run-time test does not pay", overlap.describe(ir));
                candidate.verdict = Err(Obstacle::new(reason));
            }
        }
    }
    // Backwards, since a test may measure the result of an earlier loop, which versioning that loop replaces.
    let mut tested = Vec::new();
    for (outermost, members) in by_loop.into_values().rev() {
        let overlaps = members.iter().flat_map(|&member| candidates[member].verdict.iter().flatten()).copied();
        match versioner.version(ir, &[outermost], &Overlap::sorted(overlaps.collect())) {
            Ok(()) => tested.extend(members),
            Err(refusal) => members.into_iter().for_each(|member| candidates[member].verdict = Err(refusal.clone())),
        }
    }
    tested.into_iter().for_each(|member| remove_one(ir, &candidates[member]));

    remarks.extend(candidates.iter().zip(names).map(|(candidate, (location, name))| match &candidate.verdict {
        Ok(overlaps) => remark(location, format_args!("{name} removed{}", behind_tests(overlaps.len()))),
        Err(why) => remark(location, format_args!("{name} not removed: {why}")),
    }));
}

fn remove_if_only_written(ir: &mut Ir, op: Op) {
    if op.is_erased(ir) || !(op.is::<memref::Alloc>(ir) || op.is::<memref::Alloca>(ir)) {
        return;
    }
    let only_writes = |usage: tahr_ir::Use| match usage.user.name(ir) {
        "affine.store" | "affine.vector_store" | "memref.store" | "vector.store" => usage.position == 1,
        _ => usage.user.is::<memref::Dealloc>(ir),
    };
    if op.result(ir).uses(ir).all(only_writes) {
        op.result(ir).users(ir).collect::<Vec<_>>().into_iter().for_each(|user| ir.erase(user));
        ir.erase(op);
    }
}
