//! The interface behind which the driver and the simulator stand.

use std::ffi::{CStr, c_void};
use std::fmt;

use crate::Launch;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call of the runtime failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// What runs the kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A GPU, through NVIDIA's driver, which is opened at run time.
    Driver,
    /// `tahr-ptx-sim`, on the calling thread.
    Simulator,
}

/// A device's own name for a module, a function, a stream or an event. The default stream is 0.
pub(crate) type Handle = usize;

/// What [`Device::fill`] repeats.
#[derive(Clone, Copy)]
pub(crate) enum Pattern {
    Half(u16),
    Word(u32),
}

/// The callers pass only live handles of the right kind. The unsafe functions ask what [`Runtime`](crate::Runtime)'s
/// functions of the same names ask.
///
/// A device that finishes all work before it returns needs no streams or events of its own.
pub(crate) trait Device: Send {
    fn select(&mut self, ordinal: i32) -> Result<()>;

    fn load(&mut self, image: &[u8], optimisation: Option<u32>) -> Result<Handle>;
    fn unload(&mut self, module: Handle) -> Result<()>;
    fn function(&mut self, module: Handle, name: &CStr) -> Result<Handle>;
    unsafe fn launch(
        &mut self,
        function: Handle,
        sizes: Launch,
        stream: Handle,
        arguments: &[*mut c_void],
    ) -> Result<()>;

    fn allocate(&mut self, size: usize, host_shared: bool) -> Result<*mut c_void>;
    unsafe fn free(&mut self, memory: *mut c_void) -> Result<()>;
    unsafe fn copy(&mut self, target: *mut c_void, source: *const c_void, size: usize, stream: Handle) -> Result<()>;
    unsafe fn fill(&mut self, target: *mut c_void, pattern: Pattern, count: usize, stream: Handle) -> Result<()>;
    unsafe fn register(&mut self, memory: *mut c_void, size: usize) -> Result<()>;
    fn unregister(&mut self, memory: *mut c_void) -> Result<()>;

    fn create_stream(&mut self) -> Result<Handle> {
        Ok(0)
    }
    fn destroy_stream(&mut self, _stream: Handle) -> Result<()> {
        Ok(())
    }
    fn synchronise_stream(&mut self, _stream: Handle) -> Result<()> {
        Ok(())
    }
    fn wait_for_event(&mut self, _stream: Handle, _event: Handle) -> Result<()> {
        Ok(())
    }
    fn create_event(&mut self) -> Result<Handle> {
        Ok(0)
    }
    fn destroy_event(&mut self, _event: Handle) -> Result<()> {
        Ok(())
    }
    fn record_event(&mut self, _event: Handle, _stream: Handle) -> Result<()> {
        Ok(())
    }
    fn synchronise_event(&mut self, _event: Handle) -> Result<()> {
        Ok(())
    }
}
