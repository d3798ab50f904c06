//! The C functions, with the names and signatures that MLIR 22's lowerings call.

use std::ffi::{CStr, c_char, c_void};
use std::slice;

use crate::device::{Backend, Error, Result};
use crate::process::{self, choose, or_fail, with_runtime};
use crate::{Event, Function, Launch, Module, Stream};

/// Defines C functions whose bodies give a `Result`, and lists them in `symbols`.
macro_rules! exports {
    ($(fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block)*) => {
        $(
            #[unsafe(no_mangle)]
            #[allow(non_snake_case, unused_unsafe)]
            unsafe extern "C" fn $name($($argument: $type),*) $(-> $result)? {
                // SAFETY: the C function has the contract of the functions that its body forwards to.
                or_fail(|| unsafe { $body })
            }
        )*

        /// The name and address of every C function, as a JIT's symbol table wants them.
        pub fn symbols() -> Vec<(&'static str, *const u8)> {
            vec![$((stringify!($name), $name as *const u8)),*]
        }
    };
}

exports! {
    fn tahr_gpu_use_simulator() {
        choose(Backend::Simulator)
    }
    fn tahr_gpu_use_driver() {
        choose(Backend::Driver)
    }
    fn tahr_gpu_set_location(place: *const c_char) {
        string(place, "a location").map(|place| process::set_location(&place.to_string_lossy()))
    }
    fn mgpuSetDefaultDevice(ordinal: i32) {
        with_runtime(|gpu| gpu.select_device(ordinal))
    }

    fn mgpuModuleLoad(image: *const u8, size: usize) -> Module {
        with_runtime(|gpu| gpu.load(array(image, size, "a module")?, None))
    }
    fn mgpuModuleLoadJIT(text: *const c_char, optimisation: i32) -> Module {
        with_runtime(|gpu| gpu.load(string(text, "a module")?.to_bytes(), Some(optimisation.clamp(0, 4) as u32)))
    }
    fn mgpuModuleUnload(module: Module) {
        process::unload(module);
        Ok(())
    }
    fn mgpuModuleGetFunction(module: Module, name: *const c_char) -> Function {
        with_runtime(|gpu| gpu.function(module, string(name, "a kernel's name")?))
    }
    fn mgpuLaunchKernel(
        function: Function, gx: i64, gy: i64, gz: i64, bx: i64, by: i64, bz: i64, shared_bytes: i32,
        stream: Stream, arguments: *const *mut c_void, extra: *const c_void, count: usize,
    ) {
        let sizes = sizes([gx, gy, gz], [bx, by, bz], shared_bytes)?;
        launch(function, sizes, stream, array(arguments, count, "a kernel's arguments")?, extra)
    }
    fn mgpuLaunchClusterKernel(
        function: Function, cx: i64, cy: i64, cz: i64, gx: i64, gy: i64, gz: i64, bx: i64, by: i64, bz: i64,
        shared_bytes: i32, stream: Stream, arguments: *const *mut c_void, extra: *const c_void, count: usize,
    ) {
        if [cx, cy, cz] != [1; 3] {
            return Err(Error(format!("clusters of blocks are not supported, but the launch asks for {cx}x{cy}x{cz}")));
        }
        let sizes = sizes([gx, gy, gz], [bx, by, bz], shared_bytes)?;
        launch(function, sizes, stream, array(arguments, count, "a kernel's arguments")?, extra)
    }

    fn mgpuStreamCreate() -> Stream {
        with_runtime(|gpu| gpu.create_stream())
    }
    fn mgpuStreamDestroy(stream: Stream) {
        with_runtime(|gpu| gpu.destroy_stream(stream))
    }
    fn mgpuStreamSynchronize(stream: Stream) {
        with_runtime(|gpu| gpu.synchronise_stream(stream))
    }
    fn mgpuStreamWaitEvent(stream: Stream, event: Event) {
        with_runtime(|gpu| gpu.wait_for_event(stream, event))
    }
    fn mgpuEventCreate() -> Event {
        with_runtime(|gpu| gpu.create_event())
    }
    fn mgpuEventDestroy(event: Event) {
        with_runtime(|gpu| gpu.destroy_event(event))
    }
    fn mgpuEventSynchronize(event: Event) {
        with_runtime(|gpu| gpu.synchronise_event(event))
    }
    fn mgpuEventRecord(event: Event, stream: Stream) {
        with_runtime(|gpu| gpu.record_event(event, stream))
    }

    fn mgpuMemAlloc(size: usize, _stream: Stream, host_shared: u32) -> *mut c_void {
        // The flag is one byte, and callers leave the rest of its register as it is.
        with_runtime(|gpu| gpu.allocate(size, host_shared & 1 != 0))
    }
    fn mgpuMemFree(memory: *mut c_void, _stream: Stream) {
        with_runtime(|gpu| gpu.free(memory))
    }
    fn mgpuMemcpy(target: *mut c_void, source: *const c_void, size: usize, stream: Stream) {
        with_runtime(|gpu| gpu.copy(target, source, size, stream))
    }
    fn mgpuMemset16(target: *mut c_void, value: u32, count: usize, stream: Stream) {
        with_runtime(|gpu| gpu.fill_16(target, value as u16, count, stream))
    }
    fn mgpuMemset32(target: *mut c_void, value: u32, count: usize, stream: Stream) {
        with_runtime(|gpu| gpu.fill_32(target, value, count, stream))
    }
    fn mgpuMemHostRegister(memory: *mut c_void, size: usize) {
        with_runtime(|gpu| gpu.register(memory, size))
    }
    fn mgpuMemHostUnregister(memory: *mut c_void) {
        with_runtime(|gpu| gpu.unregister(memory))
    }
    fn mgpuMemHostRegisterMemRef(rank: usize, descriptor: *const isize, element_size: isize) {
        let (memory, size) = extent(rank, descriptor, element_size)?;
        with_runtime(|gpu| gpu.register(memory, size))
    }
    fn mgpuMemHostUnregisterMemRef(rank: usize, descriptor: *const isize, element_size: isize) {
        let (memory, size) = extent(rank, descriptor, element_size)?;
        with_runtime(|gpu| if size == 0 { Ok(()) } else { gpu.unregister(memory) })
    }
}

/// # Safety
///
/// Unless it is null, `start` must point to `length` values.
unsafe fn array<'a, T>(start: *const T, length: usize, what: &str) -> Result<&'a [T]> {
    match length {
        0 => Ok(&[]),
        _ if start.is_null() => Err(Error(format!("a null pointer was given for {what}"))),
        // SAFETY: the caller's promise.
        _ => Ok(unsafe { slice::from_raw_parts(start, length) }),
    }
}

/// # Safety
///
/// Unless it is null, `start` must point to a C string.
unsafe fn string<'a>(start: *const c_char, what: &str) -> Result<&'a CStr> {
    // SAFETY: the caller's promise.
    unsafe { array(start, 1, what).map(|_| CStr::from_ptr(start)) }
}

fn sizes(grid: [i64; 3], block: [i64; 3], shared_bytes: i32) -> Result<Launch> {
    if grid.iter().chain(&block).any(|&size| u32::try_from(size).is_err()) || shared_bytes < 0 {
        let asked = format!("the grid {grid:?}, the block {block:?} and {shared_bytes} bytes of shared memory");
        return Err(Error(format!("no GPU can launch {asked}")));
    }
    let narrow = |sizes: [i64; 3]| sizes.map(|size| size as u32);
    Ok(Launch::new(narrow(grid), narrow(block)).with_shared_bytes(shared_bytes as u32))
}

/// # Safety
///
/// As for [`Runtime::launch`](crate::Runtime::launch).
unsafe fn launch(
    function: Function,
    sizes: Launch,
    stream: Stream,
    arguments: &[*mut c_void],
    extra: *const c_void,
) -> Result<()> {
    if !extra.is_null() || arguments.iter().any(|argument| argument.is_null()) {
        return Err(Error("a launch takes a pointer to each argument, and a null `extra`".into()));
    }
    // SAFETY: the caller's promise.
    with_runtime(|gpu| unsafe { gpu.launch(function, sizes, stream, arguments) })
}

/// The start and size of the memory that a memref spans, whatever its strides.
///
/// # Safety
///
/// `descriptor` must point to two pointers, an offset, and `rank` sizes and strides.
unsafe fn extent(rank: usize, descriptor: *const isize, element_size: isize) -> Result<(*mut c_void, usize)> {
    // SAFETY: the caller's promise.
    let words = unsafe { array(descriptor, 3 + 2 * rank, "a memref") }?;
    let (sizes, strides) = words[3..].split_at(rank);
    let (mut first, mut last) = (words[2], words[2]);
    for (size, stride) in sizes.iter().zip(strides) {
        let reach = size.saturating_sub(1).saturating_mul(*stride);
        (first, last) = (first.saturating_add(reach.min(0)), last.saturating_add(reach.max(0)));
    }
    let start = std::ptr::with_exposed_provenance_mut(words[1].wrapping_add(first.wrapping_mul(element_size)) as usize);
    let count = if sizes.iter().any(|&size| size <= 0) { 0 } else { last.abs_diff(first).saturating_add(1) };
    Ok((start, count.saturating_mul(element_size.unsigned_abs())))
}
