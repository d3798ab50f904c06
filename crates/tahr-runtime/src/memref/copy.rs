//! `memref.copy` between any two layouts.

use std::ptr;

use super::view::{Layout, Unranked};

/// Copies every element of `source` to `target`, one after the other in row-major order.
///
/// # Safety
///
/// Both must be live memrefs of the same sizes, with elements of `element_size` bytes.
pub(super) unsafe fn copy(element_size: usize, source: &Unranked, target: &Unranked) {
    // SAFETY: the caller's promise; only the layouts and the pointers are used.
    let (source, target) = unsafe { (source.view::<u8>(), target.view::<u8>()) };
    let (from, to) = (source.layout(), target.layout());
    if from.sizes.iter().any(|&size| size <= 0) {
        return;
    }

    // The inner dimensions that are contiguous on both sides move as one run.
    let mut outer_rank = from.sizes.len();
    let mut run_length = 1;
    while let Some(inner) = outer_rank.checked_sub(1)
        && (from.sizes[inner] == 1 || [from.strides[inner], to.strides[inner]] == [run_length; 2])
    {
        run_length *= from.sizes[inner];
        outer_rank = inner;
    }
    let run_bytes = run_length as usize * element_size;
    let sizes = &from.sizes[..outer_rank];

    for (from, to) in (Layout { sizes, ..from }).offsets().zip(Layout { sizes, ..to }.offsets()) {
        let from = source.base().wrapping_offset(from as isize * element_size as isize);
        let to = target.base().wrapping_offset(to as isize * element_size as isize);
        // A target that starts inside its source must see the elements copied before.
        let step = if to.addr().wrapping_sub(from.addr()) < run_bytes { element_size } else { run_bytes };
        for start in (0..run_bytes).step_by(step.max(1)) {
            // SAFETY: both ranges lie within a run of elements.
            unsafe { ptr::copy(from.add(start), to.add(start), step) };
        }
    }
}
