//! Runs small kernels.

use tahr_ptx_sim::{Counters, Device, Error, ErrorKind, Launch};

pub const HEADER: &str = ".version 8.1\n.target sm_90\n.address_size 64\n";

/// A module with `items`, and the kernel `k` around `body`.
///
/// In the body `%t` is the thread's number and `%out` the address of its 64-bit result, which is `%d` at the end.
/// `%own` is the shared address of its word of `tile`. `%p`, `%h`, `%r` and `%d` also exist with the numbers 0 to 3.
pub fn module(items: &str, body: &str) -> String {
    format!(
        "{HEADER}{items}
.entry k(.param .u64 out) {{
  .reg .pred %p, %p<4>; .reg .b16 %h, %h<4>; .reg .b32 %t, %own, %r, %r<4>; .reg .b64 %out, %d, %d<4>;
  .shared .align 16 .b32 tile[1024];
  mov.u32 %t, %tid.x; ld.param.u64 %out, [out]; mad.wide.u32 %out, %t, 8, %out; mov.u64 %d, 0;
  mov.u32 %own, tile; mad.lo.u32 %own, %t, 4, %own;
  {body}
  st.global.u64 [%out], %d;
}}"
    )
}

#[derive(Debug)]
pub struct Run {
    pub results: Vec<u64>,
    pub counters: Counters,
    pub printed: String,
}

pub fn read(device: &mut Device, address: u64, count: usize) -> Vec<u64> {
    let mut bytes = vec![0; count * 8];
    device.read(address, &mut bytes).unwrap();
    bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
}

pub fn upload(device: &mut Device, bytes: impl IntoIterator<Item = u8>) -> u64 {
    let bytes: Vec<_> = bytes.into_iter().collect();
    let address = device.allocate(bytes.len()).unwrap();
    device.write(address, &bytes).unwrap();
    address
}

pub fn launch_on(device: &mut Device, text: &str, launch: Launch) -> Result<Run, Error> {
    let (kernel, threads) = (device.load(text)?.kernel("k")?, launch.block[0] as usize);
    let (out, mut printed) = (device.allocate(8 * threads)?, Vec::new());
    let counters = device.launch(&kernel, launch, &[&out.to_le_bytes()], &mut printed)?;
    Ok(Run { results: read(device, out, threads), counters, printed: String::from_utf8_lossy(&printed).into() })
}

pub fn try_run(threads: u32, items: &str, body: &str) -> Result<Run, Error> {
    let mut device = Device::default();
    device.options.instruction_limit = 1 << 20;
    launch_on(&mut device, &module(items, body), Launch::new([1; 3], [threads, 1, 1]))
}

#[track_caller]
pub fn run(threads: u32, body: &str) -> Run {
    try_run(threads, "", body).unwrap_or_else(|error| panic!("{body}\n{error}"))
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: Result<T, Error>, kind: ErrorKind, part: &str) {
    let error = result.expect_err(part);
    assert!(
        error.kind() == kind && error.to_string().contains(part),
        "wanted {part:?}, got {:?}: {error}",
        error.kind()
    );
}

/// The same numbers on every run.
pub fn random_numbers() -> impl FnMut() -> u64 {
    let mut state = 0x9e37_79b9_7f4a_7c15u64;
    move || {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        state
    }
}
