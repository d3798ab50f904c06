//! The driver's error codes.

use std::ffi::CStr;

use tahr_ptx_sim::{Error, ErrorKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Status(pub u32);

pub(crate) type Result<T = ()> = std::result::Result<T, Status>;

macro_rules! statuses {
    ($($name:ident = $code:literal, $text:literal;)*) => {
        impl Status {
            $(pub const $name: Self = Self($code);)*

            /// The name and the description.
            pub fn texts(self) -> Option<[&'static CStr; 2]> {
                let name = |name: &'static str| CStr::from_bytes_with_nul(name.as_bytes()).ok();
                match self {
                    $(Self::$name => Some([name(concat!("CUDA_ERROR_", stringify!($name), "\0"))?, $text]),)*
                    _ => None,
                }
            }
        }
    };
}

statuses! {
    INVALID_VALUE = 1, c"invalid argument";
    OUT_OF_MEMORY = 2, c"out of memory";
    NOT_INITIALIZED = 3, c"the driver is not initialised";
    NO_DEVICE = 100, c"no device";
    INVALID_DEVICE = 101, c"no such device";
    INVALID_CONTEXT = 201, c"no current context";
    INVALID_PTX = 218, c"the PTX does not compile";
    INVALID_HANDLE = 400, c"invalid handle";
    NOT_FOUND = 500, c"no such symbol";
    ILLEGAL_ADDRESS = 700, c"illegal memory access";
    ASSERT = 710, c"an assertion failed on the device";
    HOST_MEMORY_ALREADY_REGISTERED = 712, c"the memory is registered already";
    HOST_MEMORY_NOT_REGISTERED = 713, c"the memory is not registered";
    MISALIGNED_ADDRESS = 716, c"misaligned address";
    LAUNCH_FAILED = 719, c"the kernel failed";
}

impl From<Error> for Status {
    /// A code says little, so the simulator's report goes to standard error.
    fn from(error: Error) -> Self {
        eprintln!("stand-in driver: {error}");
        match error.kind() {
            ErrorKind::NotFound => Self::NOT_FOUND,
            ErrorKind::InvalidLaunch => Self::INVALID_VALUE,
            ErrorKind::OutOfMemory => Self::OUT_OF_MEMORY,
            ErrorKind::OutOfBounds | ErrorKind::HostPointer => Self::ILLEGAL_ADDRESS,
            ErrorKind::Misaligned => Self::MISALIGNED_ADDRESS,
            ErrorKind::AssertionFailed => Self::ASSERT,
            _ => Self::LAUNCH_FAILED,
        }
    }
}
