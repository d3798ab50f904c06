//! Output through the C library's streams.
//!
//! Rust's own `stdout` has a separate buffer, and would reorder the runtime's output against that
//! of a program that calls `printf`.

use std::io;

unsafe extern "C" {
    #[cfg_attr(target_vendor = "apple", link_name = "__stdoutp")]
    static mut stdout: *mut libc::FILE;
    #[cfg_attr(target_vendor = "apple", link_name = "__stderrp")]
    static mut stderr: *mut libc::FILE;
}

/// One of the C library's standard streams.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Output,
    Error,
}

impl Stream {
    fn file(self) -> *mut libc::FILE {
        // SAFETY: the C library sets both variables before any code of ours runs.
        unsafe {
            match self {
                Stream::Output => stdout,
                Stream::Error => stderr,
            }
        }
    }

    /// Writes `bytes`. Compiled code cannot be told of a failure, so the stream remembers it.
    pub(crate) fn write(self, bytes: impl AsRef<[u8]>) {
        let bytes = bytes.as_ref();
        // SAFETY: the stream is open, and the pointer and length are those of a slice.
        unsafe { libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), self.file()) };
    }

    /// Empties the stream's buffer. A failure is remembered as in [`Stream::write`].
    pub(crate) fn flush(self) {
        // SAFETY: the stream is open.
        unsafe { libc::fflush(self.file()) };
    }
}

/// Flushes the C library's `stdout`, where all output of compiled code goes.
///
/// Call it after compiled code returns and before printing from Rust, which buffers separately.
///
/// # Errors
///
/// Fails if this flush or any write since the last call failed, as on a full disk or closed pipe.
pub fn flush_stdout() -> io::Result<()> {
    let file = Stream::Output.file();
    // SAFETY: the stream is open.
    unsafe {
        let result = if libc::fflush(file) != 0 {
            Err(io::Error::last_os_error())
        } else if libc::ferror(file) != 0 {
            Err(io::Error::other("some of the program's output could not be written"))
        } else {
            Ok(())
        };
        libc::clearerr(file);
        result
    }
}
