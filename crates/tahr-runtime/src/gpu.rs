//! The `mgpu*` functions, which `tahr-runtime-cuda` defines. As a dependency it is part of the static library too.

#[cfg(feature = "cuda")]
pub(crate) use tahr_runtime_cuda::symbols;

#[cfg(not(feature = "cuda"))]
pub(crate) fn symbols() -> Vec<crate::export::Symbol> {
    Vec::new()
}

/// Makes a failure of theirs a failed check. Until there is a guard, their own way of ending the process is the same.
pub(crate) fn route_failures() {
    #[cfg(feature = "cuda")]
    // SAFETY: that crate calls the handler with nothing owned, and its callers are compiled code.
    unsafe {
        tahr_runtime_cuda::set_failure_handler(crate::check::raise_message);
    }
}
