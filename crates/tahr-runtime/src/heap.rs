//! MLIR's names for the C library's allocator. What they allocate may also be passed to `free`.

use std::ffi::c_void;
use std::ptr;

use crate::export::{Symbol, export};

pub(crate) fn symbols() -> Vec<Symbol> {
    vec![
        export!("mlirAlloc", fn(size: usize) -> *mut c_void = allocate),
        export!("mlirAlignedAlloc", fn(align: usize, size: usize) -> *mut c_void = allocate_aligned),
        export!("mlirFree", fn(memory: *mut c_void) = free),
        export!("mlirAlignedFree", fn(memory: *mut c_void) = free),
    ]
}

fn allocate(size: usize) -> *mut c_void {
    // SAFETY: `malloc` takes any size.
    unsafe { libc::malloc(size) }
}

fn allocate_aligned(alignment: usize, size: usize) -> *mut c_void {
    let mut memory = ptr::null_mut();
    // SAFETY: `memory` is writable, and a bad alignment is reported by the result.
    match unsafe { libc::posix_memalign(&mut memory, alignment.max(size_of::<usize>()), size) } {
        0 => memory,
        _ => ptr::null_mut(),
    }
}

/// # Safety
///
/// `memory` must be null or a live allocation of the C library.
unsafe fn free(memory: *mut c_void) {
    // SAFETY: the caller's promise.
    unsafe { libc::free(memory) }
}
