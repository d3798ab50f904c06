//! A GPU, through cudarc's bindings of the driver API.
//!
//! cudarc's safe layer owns its memory and cannot give the JIT's log, so this uses the plain bindings.

use std::collections::hash_map::{Entry, HashMap};
use std::ffi::{CStr, c_void};
use std::ptr::{self, null_mut};

use cudarc::driver::sys::{self, CUjit_option, CUresult};

use crate::Launch;
use crate::device::{Device, Error, Handle, Pattern, Result};

const ADVICE: &str = "use `--target cuda-sim` (or set TAHR_CUDA_SIM=1) to run the kernels in the simulator";
const LOG_BYTES: usize = 16 << 10;

/// Calls a function of the driver, and names it in the error.
///
/// Every use passes live handles and pointers to locals, or what its own caller has vouched for.
macro_rules! driver {
    ($function:ident($($argument:expr),* $(,)?)) => {
        require(stringify!($function)).and_then(|()| {
            // SAFETY: see above.
            check(stringify!($function), unsafe { sys::$function($($argument),*) })
        })
    };
}

/// cudarc panics on a function that the library lacks.
fn require(function: &str) -> Result<()> {
    // SAFETY: a `Driver` is opened only if the library is present, and the symbol is read as a bare address.
    match unsafe { sys::culib().get::<*const c_void>(function.as_bytes()) } {
        Ok(_) => Ok(()),
        Err(_) => Err(Error(format!("the CUDA driver has no function {function}, and may be too old"))),
    }
}

fn check(function: &str, result: CUresult) -> Result<()> {
    if result == CUresult::CUDA_SUCCESS {
        return Ok(());
    }
    let ask = |name, describe: unsafe fn(CUresult, *mut *const std::ffi::c_char) -> CUresult| {
        let mut text = ptr::null();
        require(name).ok()?;
        // SAFETY: the driver gives a static C string, or leaves the pointer null.
        unsafe {
            describe(result, &mut text);
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy())
        }
    };
    let name = ask("cuGetErrorName", sys::cuGetErrorName).unwrap_or_else(|| format!("error {}", result as u32).into());
    let description = ask("cuGetErrorString", sys::cuGetErrorString).map(|text| format!(" ({text})"));
    Err(Error(format!("{function} failed with {name}{}", description.unwrap_or_default())))
}

fn pointer<T>(handle: Handle) -> *mut T {
    ptr::with_exposed_provenance_mut(handle)
}

pub(crate) struct Driver {
    /// The primary context of each device that has been used. They are kept until the process ends.
    contexts: HashMap<i32, Handle>,
    current: Handle,
}

impl Driver {
    pub fn open() -> Result<Self> {
        // SAFETY: this loads the driver's library, whose initialisers are harmless.
        if !unsafe { sys::is_culib_present() } {
            return Err(Error(format!("no CUDA driver was found (libcuda.so cannot be loaded); {ADVICE}")));
        }
        let mut driver = Self { contexts: HashMap::new(), current: 0 };
        match driver!(cuInit(0)).and_then(|()| driver.select(0)) {
            Ok(()) => Ok(driver),
            Err(error) => Err(Error(format!("no CUDA device can be used: {error}; {ADVICE}"))),
        }
    }

    /// The driver's current context belongs to a thread, and any thread may call.
    fn enter(&self) -> Result<()> {
        driver!(cuCtxSetCurrent(pointer(self.current)))
    }
}

impl Device for Driver {
    fn select(&mut self, ordinal: i32) -> Result<()> {
        if let Entry::Vacant(entry) = self.contexts.entry(ordinal) {
            let (mut device, mut context) = (0, null_mut());
            driver!(cuDeviceGet(&mut device, ordinal))?;
            driver!(cuDevicePrimaryCtxRetain(&mut context, device))?;
            entry.insert(context.expose_provenance());
        }
        self.current = self.contexts[&ordinal];
        Ok(())
    }

    fn load(&mut self, image: &[u8], optimisation: Option<u32>) -> Result<Handle> {
        self.enter()?;
        let (image, mut log, mut module) = ([image, &[0]].concat(), vec![0u8; LOG_BYTES], null_mut());
        let mut options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
            CUjit_option::CU_JIT_OPTIMIZATION_LEVEL,
        ];
        let mut values = [log.as_mut_ptr().cast(), pointer(LOG_BYTES - 1), pointer(optimisation.unwrap_or(4) as usize)];
        let (count, options, values) = (options.len() as u32, options.as_mut_ptr(), values.as_mut_ptr());
        match driver!(cuModuleLoadDataEx(&mut module, image.as_ptr().cast(), count, options, values)) {
            Ok(()) => Ok(module.expose_provenance()),
            Err(error) => {
                Err(match CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy().trim_end() {
                    "" => error,
                    log => Error(format!("{error}; the driver's JIT says:\n{log}")),
                })
            }
        }
    }

    fn unload(&mut self, module: Handle) -> Result<()> {
        self.enter()?;
        driver!(cuModuleUnload(pointer(module)))
    }

    fn function(&mut self, module: Handle, name: &CStr) -> Result<Handle> {
        self.enter()?;
        let mut function = null_mut();
        driver!(cuModuleGetFunction(&mut function, pointer(module), name.as_ptr()))
            .map_err(|error| Error(format!("cannot find the kernel '{}': {error}", name.to_string_lossy())))?;
        Ok(function.expose_provenance())
    }

    unsafe fn launch(
        &mut self,
        function: Handle,
        sizes: Launch,
        stream: Handle,
        arguments: &[*mut c_void],
    ) -> Result<()> {
        self.enter()?;
        let Launch { grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes, .. } = sizes;
        if shared_bytes > 0 {
            // Beyond 48 KiB, a kernel must ask for its shared memory.
            let attribute = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            driver!(cuFuncSetAttribute(pointer(function), attribute, shared_bytes.try_into().unwrap_or(i32::MAX)))?;
        }
        let arguments = if arguments.is_empty() { null_mut() } else { arguments.as_ptr().cast_mut() };
        let (function, stream) = (pointer(function), pointer(stream));
        driver!(cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared_bytes, stream, arguments, null_mut()))
            .map_err(|error| Error(format!("{error}, for the grid {:?} and the block {:?}", sizes.grid, sizes.block)))
    }

    fn allocate(&mut self, size: usize, host_shared: bool) -> Result<*mut c_void> {
        self.enter()?;
        let mut address = 0;
        let result = match host_shared {
            true => driver!(cuMemAllocManaged(&mut address, size, sys::CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as u32)),
            false => driver!(cuMemAlloc_v2(&mut address, size)),
        };
        result.map_err(|error| Error(format!("cannot allocate {size} bytes: {error}")))?;
        Ok(pointer(address as usize))
    }

    unsafe fn free(&mut self, memory: *mut c_void) -> Result<()> {
        self.enter()?;
        driver!(cuMemFree_v2(memory as u64))
    }

    unsafe fn copy(&mut self, target: *mut c_void, source: *const c_void, size: usize, stream: Handle) -> Result<()> {
        self.enter()?;
        driver!(cuMemcpyAsync(target as u64, source as u64, size, pointer(stream)))
    }

    unsafe fn fill(&mut self, target: *mut c_void, pattern: Pattern, count: usize, stream: Handle) -> Result<()> {
        self.enter()?;
        match pattern {
            Pattern::Half(value) => driver!(cuMemsetD16Async(target as u64, value, count, pointer(stream))),
            Pattern::Word(value) => driver!(cuMemsetD32Async(target as u64, value, count, pointer(stream))),
        }
    }

    unsafe fn register(&mut self, memory: *mut c_void, size: usize) -> Result<()> {
        self.enter()?;
        driver!(cuMemHostRegister_v2(memory, size, 0))
    }

    fn unregister(&mut self, memory: *mut c_void) -> Result<()> {
        self.enter()?;
        driver!(cuMemHostUnregister(memory))
    }

    fn create_stream(&mut self) -> Result<Handle> {
        self.enter()?;
        let mut stream = null_mut();
        // These streams stay in order with the default one.
        driver!(cuStreamCreate(&mut stream, 0))?;
        Ok(stream.expose_provenance())
    }

    fn destroy_stream(&mut self, stream: Handle) -> Result<()> {
        self.enter()?;
        driver!(cuStreamDestroy_v2(pointer(stream)))
    }

    fn synchronise_stream(&mut self, stream: Handle) -> Result<()> {
        self.enter()?;
        driver!(cuStreamSynchronize(pointer(stream)))
    }

    fn wait_for_event(&mut self, stream: Handle, event: Handle) -> Result<()> {
        self.enter()?;
        driver!(cuStreamWaitEvent(pointer(stream), pointer(event), 0))
    }

    fn create_event(&mut self) -> Result<Handle> {
        self.enter()?;
        let mut event = null_mut();
        driver!(cuEventCreate(&mut event, sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32))?;
        Ok(event.expose_provenance())
    }

    fn destroy_event(&mut self, event: Handle) -> Result<()> {
        self.enter()?;
        driver!(cuEventDestroy_v2(pointer(event)))
    }

    fn record_event(&mut self, event: Handle, stream: Handle) -> Result<()> {
        self.enter()?;
        driver!(cuEventRecord(pointer(event), pointer(stream)))
    }

    fn synchronise_event(&mut self, event: Handle) -> Result<()> {
        self.enter()?;
        driver!(cuEventSynchronize(pointer(event)))
    }
}
