//! Runs PTX text on the CPU, and reports what would go wrong on a GPU.
//!
//! A module is decoded once, when it is loaded. A launch then runs its blocks one after another, a warp at a time.
//!
//! ```
//! use tahr_ptx_sim::{Device, ErrorKind, Launch};
//!
//! let mut device = Device::default();
//! let module = device.load(
//!     ".version 7.0 .target sm_80 .address_size 64
//!      .entry number(.param .u64 out) {
//!        .reg .b32 %r; .reg .b64 %p;
//!        ld.param.u64 %p, [out];
//!        mov.u32 %r, %tid.x;
//!        mad.wide.u32 %p, %r, 1, %p;
//!        st.global.u8 [%p], %r;
//!      }",
//! )?;
//! let (kernel, out) = (module.kernel("number")?, device.allocate(4)?);
//! let arguments: [&[u8]; 1] = [&out.to_le_bytes()];
//!
//! let counters = device.launch(&kernel, Launch::new([1, 1, 1], [4, 1, 1]), &arguments, &mut std::io::stdout())?;
//! let mut numbers = [0; 4];
//! device.read(out, &mut numbers)?;
//! assert_eq!((numbers, counters.global_store_transactions), ([0, 1, 2, 3], 1));
//!
//! let too_many = device.launch(&kernel, Launch::new([1, 1, 1], [5, 1, 1]), &arguments, &mut std::io::stdout());
//! assert_eq!(too_many.unwrap_err().kind(), ErrorKind::OutOfBounds);
//! # Ok::<(), tahr_ptx_sim::Error>(())
//! ```

mod counters;
mod decode;
mod device;
mod error;
mod execute;
mod float;
mod launch;
mod memory;
mod parse;
mod program;
mod reconvergence;
mod region;
mod types;

pub use counters::Counters;
pub use device::{Device, Kernel, Module, Options};
pub use error::{Error, ErrorKind};
pub use launch::Launch;
pub use memory::is_device_address;
