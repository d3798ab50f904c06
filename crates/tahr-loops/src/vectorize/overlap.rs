//! The test, before a loop, that its memrefs do not overlap in a way that vectors would notice.

use tahr_dialects::arith::{self, AddI, CmpI, IntPredicate, MaxUI, MinUI, SubI};
use tahr_ir::{Builder, Value};

use super::access::Access;
use super::body::Body;
use super::dependence::Pair;
use super::round::Scalars;
use crate::analysis::overlap::{self, Span};

/// The address in bytes that `access` has in the round of `scalars`.
fn address(b: &mut Builder, scalars: &mut Scalars, access: &Access) -> Value {
    let memref = scalars.get(b, access.memref);
    let indices: Vec<_> = access.indices.iter().map(|&index| scalars.get(b, index)).collect();
    overlap::address(b, memref, &indices)
}

/// The lowest address that `access` touches in the whole loop, and the address after the highest.
fn range(b: &mut Builder, ends: &mut [Scalars; 2], access: &Access) -> Span {
    let [first, last] = ends.each_mut().map(|round| address(b, round, access));
    let (highest, size) = (MaxUI::emit(b, first, last), arith::index(b, access.element_bytes(b)));
    (MinUI::emit(b, first, last), AddI::emit(b, highest, size))
}

fn is_safe(b: &mut Builder, ends: &mut [Scalars; 2], (first, second): Pair, lanes: u32) -> Value {
    let size = first.element_bytes(b);
    if first.is_contiguous() && second.is_contiguous() && size == second.element_bytes(b) {
        // They keep their distance, which does harm only if `second` is ahead by less than a vector.
        let [ours, theirs] = [first, second].map(|access| address(b, &mut ends[0], access));
        let (lead, one, limit) =
            (SubI::emit(b, theirs, ours), arith::index(b, 1), arith::index(b, size * i64::from(lanes) - 1));
        let lead_less_one = SubI::emit(b, lead, one);
        return CmpI::emit(b, lead_less_one, limit, IntPredicate::Uge);
    }
    let [ours, theirs] = [first, second].map(|access| range(b, ends, access));
    overlap::are_apart(b, ours, theirs)
}

/// Whether every pair is safe, in a loop that has at least one round. `None` if there is nothing to test.
pub(super) fn all_safe(b: &mut Builder, body: &Body, pairs: &[Pair], lanes: u32) -> Option<Value> {
    pairs.first()?;
    let last = SubI::emit(b, body.for_op.upper_bound(b), body.for_op.step(b));
    let mut ends = [body.for_op.lower_bound(b), last].map(|counter| Scalars::new(body, counter));
    overlap::all(b, pairs, |b, &pair| is_safe(b, &mut ends, pair, lanes))
}
