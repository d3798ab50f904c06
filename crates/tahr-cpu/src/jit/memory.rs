//! The memory that a compiled module owns.

use std::sync::Mutex;

use cranelift_jit::JITModule;

/// Code and data that are freed on drop. The lock only makes it `Sync`.
pub(super) struct Loaded(Mutex<Option<JITModule>>);

impl Loaded {
    pub fn new(module: JITModule) -> Self {
        Self(Mutex::new(Some(module)))
    }

    pub fn module(&mut self) -> &mut JITModule {
        self.0.get_mut().ok().and_then(Option::as_mut).expect("never locked, and there until the drop")
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        if let Some(module) = self.0.get_mut().ok().and_then(Option::take) {
            // SAFETY: a run borrows the `Jit`, and its addresses are good only while it lives.
            unsafe { module.free_memory() }
        }
    }
}

/// Zeroed memory that the system provides only as it is used.
pub(super) struct ZeroPages {
    start: usize,
    length: usize,
    alignment: usize,
}

impl ZeroPages {
    pub fn new(size: u64, alignment: u64) -> Option<Self> {
        let length = usize::try_from(size.checked_add(alignment)?).ok()?;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping replaces nothing.
        let start =
            unsafe { libc::mmap(std::ptr::null_mut(), length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        (start != libc::MAP_FAILED).then(|| Self { start: start as usize, length, alignment: alignment as usize })
    }

    pub fn address(&self) -> usize {
        self.start.next_multiple_of(self.alignment)
    }
}

impl Drop for ZeroPages {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made.
        unsafe { libc::munmap(self.start as *mut _, self.length) };
    }
}
