//! How long each twin lives, and before which ops one side must be brought up to date.
//!
//! A twin lives in one block, from the first op that uses it to the last. Where an op with regions touches a root on one
//! side only, as a stencil's time loop does, the need arises once before that op. The device's need does not leave
//! a branch, since the buffer may have been freed when that is not taken.
//!
//! Roots that may overlap meet in the host's memory: a use of one counts as the host's use of the others, if a run-time
//! test finds that they do overlap. So of two twins that overlap, one that is newer than the host is the only valid one.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tahr_ir::interfaces::Loop;
use tahr_ir::{Ir, Op, Region, Value};

use super::usage::Usage;
use crate::offload::{marked_around, roots};

/// How many times over the accesses of a function are searched for those that may overlap a root.
const MOST_SEARCHES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Device,
    Host,
    /// Only if the root overlaps this other one.
    HostIfOverlapping(Value),
    /// Only of this view.
    HostPart(Value),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Event {
    pub(super) before: Op,
    pub(super) need: Need,
    pub(super) is_write: bool,
}

/// The life of one twin.
pub(super) struct Life {
    pub(super) root: Value,
    pub(super) first: Op,
    pub(super) last: Op,
    /// Whether the root has no contents yet at `first`.
    pub(super) is_fresh: bool,
    /// Whether nothing reads the root after `last`.
    pub(super) is_final: bool,
    /// In the order of the text.
    pub(super) events: Vec<Event>,
}

/// `op`, or the op around it that lies in `region`.
fn ancestor_in(ir: &Ir, op: Op, region: Option<Region>) -> Op {
    std::iter::once(op).chain(op.ancestors(ir)).find(|op| op.parent_region(ir) == region).unwrap_or(op)
}

/// The twins of a function. With `takes_twins`, its arguments need none.
pub(super) fn lives(ir: &Ir, usage: &Usage, takes_twins: bool) -> Vec<Life> {
    let (mut positions, mut roots) = (FxHashMap::<Value, Vec<usize>>::default(), Vec::new());
    for (position, access) in usage.accesses.iter().enumerate() {
        let Some(root) = access.root.filter(|&root| !(takes_twins && usage.is_parameter(ir, root))) else { continue };
        let own = positions.entry(root).or_default();
        roots.extend(own.is_empty().then_some(root));
        own.push(position);
    }
    let (mut lives, mut budget) = (Vec::new(), MOST_SEARCHES * usage.accesses.len());
    for root in roots {
        let (own, region) = (&positions[&root], root.block(ir).and_then(|block| block.region(ir)));
        let home = |site| {
            let task = marked_around(ir, site).filter(|&task| !root.is_defined_inside(ir, task));
            task.map_or(region, |task| task.regions(ir).first().copied())
        };
        let sites =
            own.iter().map(|&at| usage.accesses[at]).filter(|access| access.is_on_device).map(|access| access.site);
        let mut sites: Vec<_> = sites.map(|site| (ancestor_in(ir, site, home(site)), site)).collect();
        sites.dedup();
        for run in sites.chunk_by(|earlier, later| earlier.0.block(ir) == later.0.block(ir)) {
            let (first, last) = (run[0].0, run[run.len() - 1].0);
            let cost = if usage.is_shared(ir, root) { span(usage, first, last).len() } else { 0 };
            match budget.checked_sub(cost) {
                Some(left) => {
                    budget = left;
                    lives.push(life(ir, usage, root, own, first, last));
                }
                None => lives.extend(run.iter().map(|&(_, site)| life(ir, usage, root, own, site, site))),
            }
        }
    }
    lives
}

fn span(usage: &Usage, first: Op, last: Op) -> Range<usize> {
    usage.spans[&first].start..usage.spans[&last].end
}

/// `own` has the positions of all accesses to `root`.
fn life(ir: &Ir, usage: &Usage, root: Value, own: &[usize], first: Op, last: Op) -> Life {
    let (span, is_shared) = (span(usage, first, last), usage.is_shared(ir, root));
    let [start, end] = [span.start, span.end].map(|limit| own.partition_point(|&position| position < limit));
    let is_at_home = roots::is_allocation(ir, root) && root.block(ir) == first.block(ir);
    let is_fresh = is_at_home && start == 0 && usage.escapes.get(&root).is_none_or(|&position| position > span.start);
    let is_straight = start == 0 || first.parent_region(ir).and_then(|region| region.single_block(ir)).is_some();
    let is_final = is_at_home && !is_shared && is_straight && own[end..].iter().all(|&at| usage.accesses[at].is_free);
    let event = |position: usize| {
        let access = usage.accesses[position];
        let is_part = |view: &Value| {
            let is_cut =
                |view: &Value| view.op(ir).is_some_and(|op| matches!(op.name(ir), "memref.view" | "memref.subview"));
            view.ty(ir).rank().is_some() && roots::chain(ir, *view).iter().any(is_cut)
        };
        let need = match access.root {
            None => Need::Host,
            Some(other) if other != root => (usage.is_shared(ir, other) && roots::may_overlap(ir, root, other))
                .then_some(Need::HostIfOverlapping(other))?,
            _ if access.is_on_device => Need::Device,
            _ => access.view.filter(is_part).map_or(Need::Host, Need::HostPart),
        };
        Some(Event { before: access.site, need, is_write: access.is_write })
    };
    let raw: Vec<_> = match is_shared {
        true => span.filter_map(event).collect(),
        false => own[start..end].iter().copied().filter_map(event).collect(),
    };
    let mut events = Vec::new();
    hoist(ir, &raw, first.parent(ir), &mut events);
    events.dedup();
    Life { root, first, last, is_fresh, is_final, events }
}

/// Adds `events`, which lie in `parent`, to `placed`, each as far out as it can go.
fn hoist(ir: &Ir, events: &[Event], parent: Option<Op>, placed: &mut Vec<Event>) {
    let child = |event: &Event| {
        let mut around = std::iter::once(event.before).chain(event.before.ancestors(ir));
        around.find(|op| op.parent(ir) == parent).unwrap_or(event.before)
    };
    for group in events.chunk_by(|earlier, later| child(earlier) == child(later)) {
        let (before, is_write) = (child(&group[0]), group.iter().any(|event| event.is_write));
        let on_device = group.iter().filter(|event| event.need == Need::Device).count();
        let is_here = group.iter().all(|event| event.before == before);
        let is_outside = |value: Value| !value.is_defined_inside(ir, before);
        let is_in_no_branch = |event: &Event| {
            let mut around = event.before.ancestors(ir).take_while(|&op| Some(op) != parent);
            around.all(|op| op.interface::<Loop>(ir).is_some())
        };
        if on_device == group.len() && group.iter().any(is_in_no_branch) {
            placed.push(Event { before, need: Need::Device, is_write });
        } else if on_device > 0 && !is_here {
            hoist(ir, group, Some(before), placed);
        } else if group.iter().all(|event| match event.need {
            Need::Host => false,
            Need::HostIfOverlapping(other) => is_outside(other),
            Need::HostPart(_) => is_here && group.iter().all(|other| matches!(other.need, Need::HostPart(_))),
            Need::Device => true,
        }) {
            let mut seen = rustc_hash::FxHashSet::default();
            let is_new = |event: &Event| match event.need {
                Need::HostIfOverlapping(other) => seen.insert((other, event.is_write)),
                _ => true,
            };
            placed.extend(group.iter().map(|&event| Event { before, ..event }).filter(is_new));
        } else {
            placed.push(Event { before, need: Need::Host, is_write });
        }
    }
}
