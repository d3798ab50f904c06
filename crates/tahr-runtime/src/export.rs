//! Makes Rust functions callable from compiled code.

/// The name and address of a C function.
pub(crate) type Symbol = (&'static str, *const u8);

/// Defines the C function `name`, which forwards to a Rust function, and gives its [`Symbol`].
///
/// One declaration serves the static library and the JIT's table, so that the two cannot differ.
macro_rules! export {
    ($name:expr, fn($($argument:ident: $type:ty),*) $(-> $result:ty)? = $function:expr) => {{
        #[unsafe(export_name = $name)]
        unsafe extern "C" fn exported($($argument: $type),*) $(-> $result)? {
            let function: unsafe fn($($type),*) $(-> $result)? = $function;
            // SAFETY: the C function has the same contract as the function it forwards to.
            unsafe { function($($argument),*) }
        }
        ($name, exported as *const u8)
    }};
}
pub(crate) use export;
