//! The runtime's static library, carried inside the compiler so that it can link executables anywhere.

/// The static library of `tahr-runtime` for this machine, to be written to a file and given to
/// [`tahr_runtime::link_command`].
///
/// It is `None` only if this crate was compiled by a tool that makes no machine code, such as
/// `cargo check`; a real build that lacks the archive fails to compile.
pub fn runtime_archive() -> Option<&'static [u8]> {
    static ARCHIVE: Option<&[u8]> = tahr_embed::static_library!(tahr_runtime);
    ARCHIVE
}
