//! Replacing calls by the bodies of their functions.
//!
//! Functions are taken callees first, and the calls that come with a copied body are not looked at again, so recursion
//! ends. One budget bounds what all but the smallest functions may add to the program.

mod sites;
mod splice;

use rustc_hash::{FxHashMap, FxHashSet};
use sites::{Site, call_sites};
use tahr_ir::interfaces::{Call, Inlinable, StackSlot};
use tahr_ir::{Attr, Ir, Op, SymbolTables, Traits};

use super::scopes::{is_definition, resolve, walk_with_nearest};
use super::symbol_dce::erase_dead_symbols;
use crate::{Greedy, Job, OptionDef, PassDef};

/// A function of at most this many ops is always worth its copy.
const SMALL_FUNCTION: usize = 16;
/// Larger ones may together add this many ops for each that the program had...
const GROWTH_FACTOR: usize = 8;
/// ...and this many more.
const GROWTH_BASE: usize = 20_000;
/// A frame holds the stack slots of all that was inlined at once, where calls would have used the same stack in turn.
/// So slots are added to others only up to this many bytes.
const MAX_JOINED_STACK: u64 = 64 << 10;
/// A recursive function has a frame for each level, so it takes far fewer.
const MAX_RECURSIVE_STACK: u64 = 128;

/// Inlines calls, and erases the private functions that this leaves unused.
pub static INLINE: PassDef = PassDef::new("inline", "Replaces calls by the bodies of their functions", |job| {
    let simplifies = job.text("default-pipeline") == "canonicalize";
    if !simplifies && !job.text("default-pipeline").is_empty() {
        let message = "the default-pipeline of --inline must be 'canonicalize' or empty";
        return Err(tahr_ir::Diagnostic::error(job.root.location(job.ir), message));
    }
    let mut canonicalizer = Greedy::default();
    canonicalizer.canonicalize = true;
    let simplify = |job: &mut Job| {
        erase_dead_symbols(job, is_definition);
        simplifies && canonicalizer.run(job)
    };
    simplify(job);
    let mut budget = GROWTH_BASE + GROWTH_FACTOR * job.root.walk(job.ir).count();
    for _ in 0..job.integer("max-iterations") {
        if !inline_round(job, &mut budget) {
            break;
        }
        simplify(job);
    }
    erase_dead_symbols(job, is_definition);
    Ok(())
})
.on_module()
.options(&[
    OptionDef::text(
        "default-pipeline",
        "canonicalize",
        "What runs before and after inlining: 'canonicalize', or nothing",
    ),
    OptionDef::integer("max-iterations", "4", "How often to look for the calls that simplifying has made direct"),
    OptionDef::integer("inlining-threshold", "-1", "The largest callee, in percent of its caller's ops; -1 for any"),
]);

/// What matters about a function when it is copied, or copied into.
#[derive(Clone, Copy)]
struct Summary {
    ops: usize,
    /// About how many bytes its stack slots take; `None` if it has none.
    stack: Option<u64>,
    /// Whether its body is one block that ends by returning.
    is_straight: bool,
    may_be_copied: bool,
    /// Whether its calls may lead into a recursion, which it may be part of.
    may_recurse: bool,
}

impl Summary {
    fn of(ir: &Ir, function: Op, may_recurse: bool) -> Self {
        let body = function.regions(ir)[0];
        let is_return = |op: Op| op.has(ir, Traits::ReturnLike);
        // An unknown terminator may be a return, and other ops may insist on standing in a function.
        let can_move = |op: Op| {
            let is_unknown_end = !op.def(ir).is_registered() && op.next(ir).is_none() && op.successors(ir).is_empty();
            is_return(op) || (!is_unknown_end && op.def(ir).parents.is_empty())
        };
        let mut summary = Self {
            ops: 0,
            stack: None,
            is_straight: body.single_block(ir).and_then(|block| block.last(ir)).is_some_and(is_return),
            may_be_copied: is_definition(ir, function)
                && function.attr(ir, "no_inline").is_none()
                && function.interface::<Inlinable>(ir).is_some_and(|inlinable| (inlinable.allows)(function, ir))
                && body.ops(ir).all(can_move),
            may_recurse,
        };
        let own_name = function.symbol_name(ir).map(Attr::symbol);
        for op in body.walk(ir) {
            summary.ops += 1;
            summary.may_be_copied &= sites::callee(ir, op).is_none_or(|callee| Some(callee) != own_name);
            if let Some(slot) = op.interface::<StackSlot>(ir) {
                summary.add_stack(Some((slot.bytes)(op, ir).unwrap_or(u64::MAX)));
            }
        }
        summary
    }

    fn add_stack(&mut self, more: Option<u64>) {
        self.stack = [self.stack, more].into_iter().flatten().reduce(u64::saturating_add);
    }

    /// Why this function's body cannot stand at `site` in `caller`, if it cannot.
    fn obstacle(&self, site: &Site, caller: &Self) -> Option<&'static str> {
        let joined_stack = self.stack.zip(caller.stack).map(|(own, other)| own.saturating_add(other));
        if !self.may_be_copied {
            Some("the callee is recursive or cannot be copied")
        } else if !self.is_straight && !site.takes_blocks {
            Some("the callee has several blocks, and the region around the call takes one")
        } else if self.stack.is_some() && site.may_repeat {
            Some("the callee's stack allocations would pile up in a loop")
        } else if caller.may_recurse && joined_stack.or(self.stack).is_some_and(|bytes| bytes > MAX_RECURSIVE_STACK) {
            Some("the callee's stack allocations would pile up in a recursion")
        } else if joined_stack.is_some_and(|bytes| bytes > MAX_JOINED_STACK) {
            Some("the caller's stack frame would grow too large")
        } else {
            None
        }
    }
}

/// Every function with a body, each after those that it refers to, unless they refer back to it; and whether its
/// references lead to such a circle, or to an indirect call.
fn callees_first(ir: &Ir, root: Op, tables: &mut SymbolTables) -> Vec<(Op, bool)> {
    let (mut references, mut pending) = (FxHashMap::<Op, Vec<Op>>::default(), Vec::new());
    for (op, symbol) in walk_with_nearest(ir, root, Traits::Symbol) {
        if op.has(ir, Traits::FunctionLike) && !op.regions(ir)[0].is_empty(ir) {
            references.entry(op).or_default();
            pending.push((op, false));
        } else if let (Some(found), Some(scope)) = (references.get_mut(&symbol), symbol.parent(ir)) {
            found.extend(op.symbol_references(ir).into_iter().filter_map(|name| resolve(ir, tables, scope, name)));
            // An indirect call may be one of the function itself.
            found.extend(op.interface::<Call>(ir).filter(|call| (call.callee)(op, ir).is_none()).map(|_| symbol));
        }
    }
    pending.reverse();
    let (mut order, mut seen, mut acyclic) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    while let Some((function, is_finished)) = pending.pop() {
        if is_finished {
            let may_recurse = references[&function].iter().any(|next| seen.contains(next) && !acyclic.contains(next));
            acyclic.extend((!may_recurse).then_some(function));
            order.push((function, may_recurse));
        } else if let Some(callees) = references.get(&function).filter(|_| seen.insert(function)) {
            pending.push((function, true));
            pending.extend(callees.iter().rev().map(|&callee| (callee, false)));
        }
    }
    order
}

/// Inlines what it can into each function, and says whether that was anything.
fn inline_round(job: &mut Job, budget: &mut usize) -> bool {
    let (mut tables, mut finished, mut changed) = (SymbolTables::default(), FxHashMap::<Op, Summary>::default(), false);
    let threshold = usize::try_from(job.integer("inlining-threshold")).ok();
    for (function, may_recurse) in callees_first(job.ir, job.root, &mut tables) {
        let Some(scope) = function.parent(job.ir) else { continue };
        let mut caller = Summary::of(job.ir, function, may_recurse);
        // From the end, so that splitting a block moves each op only once.
        for site in call_sites(job.ir, function).into_iter().rev() {
            let target = resolve(job.ir, &mut tables, scope, site.callee);
            // The names in a body mean something else in another table.
            let target = target.filter(|target| target.parent(job.ir) == Some(scope));
            let Some((&target, callee)) = target.and_then(|target| finished.get_key_value(&target)) else { continue };
            let cost = if callee.ops <= SMALL_FUNCTION { 0 } else { callee.ops };
            let is_large = cost > *budget
                || threshold.is_some_and(|percent| percent == 0 || callee.ops * 100 / caller.ops.max(1) > percent);
            let obstacle = callee.obstacle(&site, &caller).or(is_large.then_some("the program would grow too large"));
            let outcome = obstacle.map_or(Ok(()), Err).and_then(|()| {
                *budget -= cost;
                splice::replace_call(job.ir, site.call, target, callee.is_straight)
            });
            match outcome {
                Ok(()) => {
                    job.trace(site.call, "inlined");
                    caller.add_stack(callee.stack);
                    changed = true;
                }
                Err(why) => job.trace(site.call, &format!("not inlined: {why}")),
            }
        }
        finished.insert(function, Summary::of(job.ir, function, may_recurse));
    }
    changed
}
