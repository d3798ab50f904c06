//! The functions of the driver API that Tahr's runtime calls.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::Write;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock};
use std::{env, ptr, slice};

use tahr_ptx_sim::{Launch, is_device_address};

use crate::driver::{Driver, Object};
use crate::status::{Result, Status};
use crate::{FAULT, Fault, LOG};

const CONTEXT: usize = 0xc0de;
const JIT_ERROR_LOG_BUFFER: u32 = 5;
const JIT_ERROR_LOG_BUFFER_SIZE: u32 = 6;
const MAX_DYNAMIC_SHARED_SIZE: u32 = 8;
const SHARED_WITHOUT_ASKING: u32 = 48 << 10;

static DRIVER: OnceLock<Mutex<Driver>> = OnceLock::new();

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

fn fault() -> Option<Fault<'static>> {
    static TEXT: LazyLock<String> = LazyLock::new(|| env::var(FAULT).unwrap_or_default());
    Fault::parse(&TEXT)
}

fn log(function: &str) {
    static FILE: LazyLock<Option<File>> = LazyLock::new(|| env::var_os(LOG).map(|path| File::create(path).unwrap()));
    if let Some(mut file) = FILE.as_ref() {
        writeln!(file, "{function}").unwrap();
    }
}

fn require(condition: bool, otherwise: Status) -> Result {
    if condition { Ok(()) } else { Err(otherwise) }
}

fn initialised() -> Result<&'static Mutex<Driver>> {
    DRIVER.get().ok_or(Status::NOT_INITIALIZED)
}

/// The driver, for a function that needs the calling thread to have a context.
fn driver() -> Result<MutexGuard<'static, Driver>> {
    let driver = initialised()?.lock().unwrap();
    require(CURRENT.get() == CONTEXT, Status::INVALID_CONTEXT)?;
    driver.failure.map_or(Ok(driver), Err)
}

macro_rules! api {
    ($(fn $name:ident($($argument:ident: $type:ty),* $(,)?) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(non_snake_case, unused_unsafe)]
        unsafe extern "C" fn $name($($argument: $type),*) -> u32 {
            log(stringify!($name));
            let body = || -> Result {
                // SAFETY: the caller keeps to the driver API, which makes each pointer valid for what is done with it.
                unsafe { $body };
                Ok(())
            };
            body().err().map_or(0, |status| status.0)
        }
    )*};
}

api! {
    fn cuGetErrorName(code: u32, text: *mut *const c_char) {
        *text = Status(code).texts().ok_or(Status::INVALID_VALUE)?[0].as_ptr();
    }
    fn cuGetErrorString(code: u32, text: *mut *const c_char) {
        *text = Status(code).texts().ok_or(Status::INVALID_VALUE)?[1].as_ptr();
    }
    fn cuInit(flags: u32) {
        require(flags == 0, Status::INVALID_VALUE)?;
        require(!matches!(fault(), Some(Fault::NoDevice)), Status::NO_DEVICE)?;
        DRIVER.get_or_init(Mutex::default);
    }
    fn cuDeviceGet(device: *mut i32, ordinal: i32) {
        initialised().and(require(ordinal == 0, Status::INVALID_DEVICE))?;
        *device = 0;
    }
    fn cuDevicePrimaryCtxRetain(context: *mut usize, device: i32) {
        initialised().and(require(device == 0, Status::INVALID_DEVICE))?;
        *context = CONTEXT;
    }
    fn cuCtxSetCurrent(context: usize) {
        initialised().and(require(context == 0 || context == CONTEXT, Status::INVALID_CONTEXT))?;
        CURRENT.set(context);
    }

    fn cuModuleLoadDataEx(
        module: *mut usize, image: *const c_char, count: u32, options: *const u32, values: *const usize,
    ) {
        let (mut driver, mut text) = (driver()?, CStr::from_ptr(image).to_string_lossy());
        if let Some(Fault::DamagePtx(old, new)) = fault() {
            text = text.replace(old, new).into();
        }
        let option = |wanted| (0..count as usize).find(|&at| *options.add(at) == wanted).map(|at| *values.add(at));
        let loaded = driver.device.load(&text).map_err(|error| {
            if let Some((log, size @ 1..)) = option(JIT_ERROR_LOG_BUFFER).zip(option(JIT_ERROR_LOG_BUFFER_SIZE)) {
                let message: Vec<_> = error.to_string().bytes().take(size - 1).chain([0]).collect();
                ptr::copy(message.as_ptr(), log as *mut u8, message.len());
            }
            Status::INVALID_PTX
        })?;
        *module = driver.add(Object::Module(loaded));
    }
    fn cuModuleUnload(handle: usize) {
        let mut driver = driver()?;
        driver.run_all()?;
        let Some(Object::Module(module)) = driver.objects.remove(&handle) else { return Err(Status::INVALID_HANDLE) };
        driver.objects.retain(|_, object| !matches!(object, Object::Function { module, .. } if *module == handle));
        driver.device.unload(module)?;
    }
    fn cuModuleGetFunction(function: *mut usize, module: usize, name: *const c_char) {
        let mut driver = driver()?;
        let Some(Object::Module(loaded)) = driver.objects.get(&module) else { return Err(Status::INVALID_HANDLE) };
        let kernel = loaded.kernel(&CStr::from_ptr(name).to_string_lossy())?;
        *function = driver.add(Object::Function { kernel, module, most_dynamic_shared: SHARED_WITHOUT_ASKING });
    }
    fn cuFuncSetAttribute(function: usize, attribute: u32, value: u32) {
        require(attribute == MAX_DYNAMIC_SHARED_SIZE, Status::INVALID_VALUE)?;
        match driver()?.objects.get_mut(&function) {
            Some(Object::Function { most_dynamic_shared, .. }) => *most_dynamic_shared = value,
            _ => return Err(Status::INVALID_HANDLE),
        }
    }
    fn cuLaunchKernel(
        function: usize, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, shared_bytes: u32,
        stream: usize, arguments: *const *const u8, extra: usize,
    ) {
        let mut driver = driver()?;
        let Some(Object::Function { kernel, most_dynamic_shared, .. }) = driver.objects.get(&function) else {
            return Err(Status::INVALID_HANDLE);
        };
        let has_arguments = !arguments.is_null() || kernel.parameter_sizes().len() == 0;
        require(extra == 0 && has_arguments && shared_bytes <= *most_dynamic_shared, Status::INVALID_VALUE)?;
        let (kernel, sizes) = (kernel.clone(), Launch::new([gx, gy, gz], [bx, by, bz]).with_shared_bytes(shared_bytes));
        kernel.check(sizes)?;
        let value = |(index, size)| slice::from_raw_parts(*arguments.add(index), size).to_vec();
        let arguments: Vec<_> = kernel.parameter_sizes().enumerate().map(value).collect();
        driver.enqueue(stream, move |driver| driver.launch(&kernel, sizes, &arguments))?;
    }

    fn cuMemAlloc_v2(address: *mut u64, size: usize) {
        require(size != 0, Status::INVALID_VALUE)?;
        *address = driver()?.device.allocate(size)?;
    }
    fn cuMemAllocManaged(address: *mut usize, size: usize, flags: u32) {
        require(size != 0 && matches!(flags, 1 | 2), Status::INVALID_VALUE)?;
        let (mut driver, mut memory) = (driver()?, Vec::new());
        memory.try_reserve(size.div_ceil(16)).map_err(|_| Status::OUT_OF_MEMORY)?;
        memory.resize(size.div_ceil(16), 0u128);
        driver.device.register_host(memory.as_mut_ptr().cast(), size);
        *address = memory.as_mut_ptr() as usize;
        driver.managed.insert(*address, memory);
    }
    fn cuMemFree_v2(address: usize) {
        let mut driver = driver()?;
        driver.run_all()?;
        let freed = match driver.managed.remove(&address) {
            Some(_memory) => driver.device.unregister_host(address as *mut u8),
            None => driver.device.free(address as u64),
        };
        freed.map_err(|_| Status::INVALID_VALUE)?;
    }
    fn cuMemcpyAsync(target: u64, source: u64, size: usize, stream: usize) {
        let mut driver = driver()?;
        driver.copies += 1;
        if matches!(fault(), Some(Fault::DropCopy(number)) if number + 1 == driver.copies) {
            return Ok(());
        }
        driver.enqueue(stream, move |Driver { device, .. }| {
            match (is_device_address(target), is_device_address(source)) {
                (true, true) => device.copy(target, source, size)?,
                (true, false) => device.write(target, slice::from_raw_parts(source as *const u8, size))?,
                (false, true) => device.read(source, slice::from_raw_parts_mut(target as *mut u8, size))?,
                (false, false) => ptr::copy(source as *const u8, target as *mut u8, size),
            }
            Ok(())
        })?;
    }
    fn cuMemsetD16Async(target: u64, value: u16, count: usize, stream: usize) {
        driver()?.enqueue(stream, move |driver| Ok(driver.device.fill(target, &value.to_le_bytes(), count)?))?;
    }
    fn cuMemsetD32Async(target: u64, value: u32, count: usize, stream: usize) {
        driver()?.enqueue(stream, move |driver| Ok(driver.device.fill(target, &value.to_le_bytes(), count)?))?;
    }
    fn cuMemHostRegister_v2(memory: *mut u8, size: usize, _flags: u32) {
        let (mut driver, start) = (driver()?, memory.addr());
        require(!memory.is_null() && size != 0, Status::INVALID_VALUE)?;
        let overlaps = driver.registered.iter().any(|(&other, length)| other < start + size && start < other + length);
        require(!overlaps, Status::HOST_MEMORY_ALREADY_REGISTERED)?;
        driver.registered.insert(start, size);
        driver.device.register_host(memory, size);
    }
    fn cuMemHostUnregister(memory: *mut u8) {
        let mut driver = driver()?;
        driver.run_all()?;
        driver.registered.remove(&memory.addr()).ok_or(Status::HOST_MEMORY_NOT_REGISTERED)?;
        driver.device.unregister_host(memory)?;
    }

    fn cuStreamCreate(stream: *mut usize, flags: u32) {
        // Streams that are not in order with the default one are not modelled.
        require(flags == 0, Status::INVALID_VALUE)?;
        *stream = driver()?.add(Object::Stream);
    }
    fn cuStreamDestroy_v2(stream: usize) {
        require(matches!(driver()?.objects.remove(&stream), Some(Object::Stream)), Status::INVALID_HANDLE)?;
    }
    fn cuStreamSynchronize(stream: usize) {
        let mut driver = driver()?;
        driver.enqueue(stream, |_| Ok(()))?;
        driver.run_to((stream, usize::MAX))?;
    }
    fn cuStreamWaitEvent(stream: usize, event: usize, _flags: u32) {
        let mut driver = driver()?;
        let mark = *driver.event(event)?;
        driver.enqueue(stream, move |driver| mark.map_or(Ok(()), |mark| driver.run_to(mark)))?;
    }
    fn cuEventCreate(event: *mut usize, _flags: u32) {
        *event = driver()?.add(Object::Event(None));
    }
    fn cuEventDestroy_v2(event: usize) {
        require(matches!(driver()?.objects.remove(&event), Some(Object::Event(_))), Status::INVALID_HANDLE)?;
    }
    fn cuEventRecord(event: usize, stream: usize) {
        let mut driver = driver()?;
        driver.enqueue(stream, |_| Ok(()))?;
        *driver.event(event)? = Some(driver.mark(stream)?);
    }
    fn cuEventSynchronize(event: usize) {
        let mut driver = driver()?;
        let mark = *driver.event(event)?;
        mark.map_or(Ok(()), |mark| driver.run_to(mark))?;
    }
}
