//! What is the same on every device: handles are checked, and empty work is skipped.

use std::collections::HashMap;
use std::ffi::{CStr, c_void};
use std::ptr;

use crate::Launch;
use crate::device::{Backend, Device, Error, Handle, Pattern, Result};
use crate::driver::Driver;
use crate::modules::Modules;
use crate::registrations::Registrations;
use crate::simulator::Simulator;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(usize);
    )*};
}

handles! {
    /// Loaded kernels.
    Module,
    /// A kernel of a [`Module`].
    Function,
    /// A queue of work that is done in order.
    Stream,
    /// A point in a [`Stream`].
    Event,
}

impl Stream {
    /// The stream that always exists. It is a null pointer in C.
    pub const DEFAULT: Self = Self(0);
}

/// A device, and what has been made on it. A stale or foreign handle is an error, and never reaches the driver.
pub struct Runtime {
    backend: Backend,
    device: Box<dyn Device>,
    ordinal: i32,
    modules: Modules,
    streams: HashMap<usize, Handle>,
    events: HashMap<usize, Handle>,
    registered: Registrations,
}

/// A number that no other handle in the process has.
fn fresh() -> usize {
    use std::sync::atomic::{AtomicUsize, Ordering};
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Runtime {
    /// Opens device 0. With no driver or no GPU, the error says so and points to the simulator.
    pub fn open(backend: Backend) -> Result<Self> {
        let device: Box<dyn Device> = match backend {
            Backend::Driver => Box::new(Driver::open()?),
            Backend::Simulator => Box::new(Simulator::open()?),
        };
        let (modules, streams, events, registered) = Default::default();
        Ok(Self { backend, device, ordinal: 0, modules, streams, events, registered })
    }

    /// What runs the kernels.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    pub(crate) fn has_modules(&self) -> bool {
        self.modules.are_in_use()
    }

    /// Makes another device the current one. A module is loaded there when one of its kernels is first needed.
    pub fn select_device(&mut self, ordinal: i32) -> Result<()> {
        self.device.select(ordinal).map(|()| self.ordinal = ordinal)
    }

    /// Loads PTX, or for the driver also a cubin or a fatbin. `optimisation` is the JIT's level, from 0 to 4.
    pub fn load(&mut self, image: &[u8], optimisation: Option<u32>) -> Result<Module> {
        self.modules.load(&mut *self.device, self.ordinal, image, optimisation, fresh()).map(Module)
    }

    /// Undoes one [`Runtime::load`].
    pub fn unload(&mut self, module: Module) -> Result<()> {
        self.modules.unload(&mut *self.device, module.0)
    }

    /// The kernel called `name`.
    pub fn function(&mut self, module: Module, name: &CStr) -> Result<Function> {
        self.modules.function(&mut *self.device, self.ordinal, module.0, name, fresh()).map(Function)
    }

    /// Queues a kernel.
    ///
    /// # Safety
    ///
    /// There must be an argument for each parameter, which points to a value of its size. The kernel can use all memory
    /// that the host shares or has registered, so the host must leave that alone until the stream is synchronised.
    pub unsafe fn launch(
        &mut self,
        function: Function,
        sizes: Launch,
        stream: Stream,
        arguments: &[*mut c_void],
    ) -> Result<()> {
        let (stream, function) =
            (self.stream(stream)?, self.modules.instance(&mut *self.device, self.ordinal, function.0)?);
        // SAFETY: the caller's promise.
        unsafe { self.device.launch(function, sizes, stream, arguments) }
    }

    /// Device memory, which the host can use too if it is `host_shared`. No bytes give a null pointer.
    pub fn allocate(&mut self, size: usize, host_shared: bool) -> Result<*mut c_void> {
        if size == 0 { Ok(ptr::null_mut()) } else { self.device.allocate(size, host_shared) }
    }

    /// Frees what [`Runtime::allocate`] gave.
    ///
    /// # Safety
    ///
    /// The host must not use the memory again.
    pub unsafe fn free(&mut self, memory: *mut c_void) -> Result<()> {
        // SAFETY: the caller's promise.
        if memory.is_null() { Ok(()) } else { unsafe { self.device.free(memory) } }
    }

    /// Queues a copy; the addresses say in which direction. On the default stream it is complete on return.
    ///
    /// # Safety
    ///
    /// A side that is in host memory must be valid for `size` bytes until the stream is synchronised.
    pub unsafe fn copy(
        &mut self,
        target: *mut c_void,
        source: *const c_void,
        size: usize,
        stream: Stream,
    ) -> Result<()> {
        let handle = self.stream(stream)?;
        if size == 0 {
            return Ok(());
        }
        if target.is_null() || source.is_null() || isize::try_from(size).is_err() {
            return Err(Error(format!("cannot copy {size} bytes from {source:p} to {target:p}")));
        }
        // SAFETY: the caller's promise.
        unsafe { self.device.copy(target, source, size, handle) }?;
        if stream == Stream::DEFAULT { self.device.synchronise_stream(handle) } else { Ok(()) }
    }

    /// Queues the writing of `count` 16-bit values.
    ///
    /// # Safety
    ///
    /// As for [`Runtime::copy`].
    pub unsafe fn fill_16(&mut self, target: *mut c_void, value: u16, count: usize, stream: Stream) -> Result<()> {
        let stream = self.stream(stream)?;
        // SAFETY: the caller's promise.
        if count == 0 { Ok(()) } else { unsafe { self.device.fill(target, Pattern::Half(value), count, stream) } }
    }

    /// Queues the writing of `count` 32-bit values.
    ///
    /// # Safety
    ///
    /// As for [`Runtime::copy`].
    pub unsafe fn fill_32(&mut self, target: *mut c_void, value: u32, count: usize, stream: Stream) -> Result<()> {
        let stream = self.stream(stream)?;
        // SAFETY: the caller's promise.
        if count == 0 { Ok(()) } else { unsafe { self.device.fill(target, Pattern::Word(value), count, stream) } }
    }

    /// Lets kernels use host memory at its own address. Registrations may overlap, as views of one buffer do, and as
    /// happens when a program frees memory that is still registered.
    ///
    /// # Safety
    ///
    /// The memory must be valid whenever a kernel uses it.
    pub unsafe fn register(&mut self, memory: *mut c_void, size: usize) -> Result<()> {
        let start = memory.expose_provenance();
        let range = start..start.saturating_add(size);
        // SAFETY: the caller's promise.
        if size == 0 { Ok(()) } else { unsafe { self.registered.add(&mut *self.device, range) } }
    }

    /// Undoes one [`Runtime::register`].
    pub fn unregister(&mut self, memory: *mut c_void) -> Result<()> {
        self.registered.remove(&mut *self.device, memory.addr())
    }

    fn stream(&self, stream: Stream) -> Result<Handle> {
        let found = if stream == Stream::DEFAULT { Some(&0) } else { self.streams.get(&stream.0) };
        found.copied().ok_or_else(|| Error(format!("{:#x} is not a live GPU stream", stream.0)))
    }

    fn event(&self, event: Event) -> Result<Handle> {
        self.events.get(&event.0).copied().ok_or_else(|| Error(format!("{:#x} is not a live GPU event", event.0)))
    }

    /// A new stream.
    pub fn create_stream(&mut self) -> Result<Stream> {
        let number = fresh();
        self.streams.insert(number, self.device.create_stream()?);
        Ok(Stream(number))
    }

    /// Destroys a stream. What is queued on it is still done.
    pub fn destroy_stream(&mut self, stream: Stream) -> Result<()> {
        self.stream(stream)?;
        self.streams.remove(&stream.0).map_or(Ok(()), |handle| self.device.destroy_stream(handle))
    }

    /// Waits for a stream's work, and reports any fault in it.
    pub fn synchronise_stream(&mut self, stream: Stream) -> Result<()> {
        self.device.synchronise_stream(self.stream(stream)?)
    }

    /// Makes the stream's later work wait for the event.
    pub fn wait_for_event(&mut self, stream: Stream, event: Event) -> Result<()> {
        self.device.wait_for_event(self.stream(stream)?, self.event(event)?)
    }

    /// A new event.
    pub fn create_event(&mut self) -> Result<Event> {
        let number = fresh();
        self.events.insert(number, self.device.create_event()?);
        Ok(Event(number))
    }

    /// Destroys an event.
    pub fn destroy_event(&mut self, event: Event) -> Result<()> {
        let handle = self.event(event)?;
        self.events.remove(&event.0);
        self.device.destroy_event(handle)
    }

    /// Makes the event stand for all that is queued on the stream now.
    pub fn record_event(&mut self, event: Event, stream: Stream) -> Result<()> {
        self.device.record_event(self.event(event)?, self.stream(stream)?)
    }

    /// Waits for an event.
    pub fn synchronise_event(&mut self, event: Event) -> Result<()> {
        self.device.synchronise_event(self.event(event)?)
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        // After a fault the driver refuses everything, and there is nobody to tell.
        self.modules.clear(&mut *self.device).ok();
        self.streams.values().for_each(|&stream| drop(self.device.destroy_stream(stream)));
        self.events.values().for_each(|&event| drop(self.device.destroy_event(event)));
    }
}
