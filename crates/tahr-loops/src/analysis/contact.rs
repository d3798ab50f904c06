//! What the memory of two accesses says, before any subscript is compared.

use smallvec::{SmallVec, smallvec};

use super::{Access, Basis, Overlap, Target};

/// How two accesses may touch the same element.
#[derive(Clone, Copy)]
pub(super) enum Contact {
    /// Where their subscripts are equal.
    BySubscripts,
    /// In any iterations.
    Anywhere(Basis),
}

/// The ways in which two accesses may meet in iterations that agree in the first `shared` loops.
pub(super) fn contacts(source: &Access, sink: &Access, shared: usize) -> SmallVec<[Contact; 2]> {
    let assumed = Contact::Anywhere(Basis::Assumed);
    let (ours, theirs) = match (source.target, sink.target) {
        _ if !source.is_write && !sink.is_write => return SmallVec::new(),
        (Target::Anything, _) | (_, Target::Anything) => return smallvec![assumed],
        (Target::Output, Target::Output) => return smallvec![Contact::BySubscripts],
        (Target::Memref(ours), Target::Memref(theirs)) if source.buffer.may_overlap(&sink.buffer, shared) => {
            (ours, theirs)
        }
        _ => return SmallVec::new(),
    };
    let tested =
        |can_test| if can_test { Contact::Anywhere(Basis::Overlap(Overlap::unchecked(ours, theirs))) } else { assumed };
    if ours != theirs {
        smallvec![tested(source.buffer.can_test_against(&sink.buffer))]
    } else if source.buffer.level > shared || source.subscripts.is_none() || sink.subscripts.is_none() {
        smallvec![assumed]
    } else if source.buffer.is_injective {
        smallvec![Contact::BySubscripts]
    } else if source.buffer.can_test_elements() {
        smallvec![Contact::BySubscripts, tested(true)]
    } else {
        smallvec![assumed]
    }
}
