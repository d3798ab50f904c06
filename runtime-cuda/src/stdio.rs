//! Output through the C library's `stdout`, which keeps it in order with the host's `printf`.

use std::io;

unsafe extern "C" {
    #[cfg_attr(target_vendor = "apple", link_name = "__stdoutp")]
    static mut stdout: *mut libc::FILE;
}

pub(crate) struct CStdout;

impl io::Write for CStdout {
    /// A failure is remembered by the stream.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the C library opens the stream before any code of ours runs, and the bytes are those of a slice.
        unsafe { libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stdout) };
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        // SAFETY: the stream is open.
        if unsafe { libc::fflush(stdout) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}
