//! The simulator as a device. It finishes each piece of work at once.

use std::collections::HashMap;
use std::ffi::{CStr, c_void};
use std::fs::File;
use std::io::Write;
use std::{env, fmt, ptr, slice};

use tahr_ptx_sim::{Kernel, Module, Options, is_device_address};

use crate::Launch;
use crate::device::{Device, Error, Handle, Pattern, Result};
use crate::stdio::CStdout;

const STATISTICS: &str = "TAHR_CUDA_SIM_STATS";
const ALLOW: &str = "TAHR_CUDA_SIM_ALLOW";
const LIMIT: &str = "TAHR_CUDA_SIM_LIMIT";

/// The alignment of device memory, which memory that is shared with the host has too.
const ALIGNMENT: usize = 256;

impl From<tahr_ptx_sim::Error> for Error {
    fn from(error: tahr_ptx_sim::Error) -> Self {
        let hint = match error.kind() {
            tahr_ptx_sim::ErrorKind::InstructionLimit => format!("\n  set {LIMIT} to allow more"),
            _ => String::new(),
        };
        Self(format!("GPU simulator: {error}{hint}"))
    }
}

pub(crate) struct Simulator {
    device: tahr_ptx_sim::Device,
    /// Each module, with the handles of its kernels.
    modules: HashMap<Handle, (Module, Vec<Handle>)>,
    kernels: HashMap<Handle, Kernel>,
    last_handle: Handle,
    /// The host memory behind each allocation that the host shares, by the address that was handed out.
    host_shared: HashMap<usize, Vec<u8>>,
    statistics: Option<Box<dyn Write + Send>>,
}

fn options() -> Result<Options> {
    let mut options = Options::default();
    for name in env::var(ALLOW).unwrap_or_default().split(',').filter(|name| !name.is_empty()) {
        *match name {
            "uninitialised" => &mut options.check_uninitialised,
            "races" => &mut options.check_races,
            "barriers" => &mut options.check_barriers,
            _ => return Err(Error(format!("{ALLOW} takes uninitialised, races and barriers, but has '{name}'"))),
        } = false;
    }
    if let Ok(limit) = env::var(LIMIT) {
        options.instruction_limit = limit.parse().map_err(|_| Error(format!("{LIMIT} is not a number: '{limit}'")))?;
    }
    Ok(options)
}

fn statistics() -> Result<Option<Box<dyn Write + Send>>> {
    let Some(path) = env::var_os(STATISTICS).filter(|path| !path.is_empty()) else { return Ok(None) };
    if path == "-" {
        return Ok(Some(Box::new(CStdout)));
    }
    match File::create(&path) {
        Ok(file) => Ok(Some(Box::new(file))),
        Err(error) => Err(Error(format!("cannot write '{}', which {STATISTICS} names: {error}", path.display()))),
    }
}

impl Simulator {
    pub fn open() -> Result<Self> {
        let mut device = tahr_ptx_sim::Device::default();
        device.options = options()?;
        let (modules, kernels, host_shared) = Default::default();
        Ok(Self { device, modules, kernels, last_handle: 0, host_shared, statistics: statistics()? })
    }

    /// Adds a line to the statistics.
    fn note(&mut self, line: fmt::Arguments) -> Result<()> {
        let Some(file) = &mut self.statistics else { return Ok(()) };
        file.write_all(format!("{line}\n").as_bytes())
            .map_err(|error| Error(format!("cannot write {STATISTICS}: {error}")))
    }
}

impl Device for Simulator {
    fn select(&mut self, ordinal: i32) -> Result<()> {
        if ordinal == 0 { Ok(()) } else { Err(Error(format!("GPU simulator: there is no device {ordinal}, only 0"))) }
    }

    fn load(&mut self, image: &[u8], _: Option<u32>) -> Result<Handle> {
        if image.contains(&0) {
            return Err(Error(
                "GPU simulator: the module is machine code; only PTX (the format \"isa\") can run".into(),
            ));
        }
        let module = self.device.load(&String::from_utf8_lossy(image))?;
        self.last_handle += 1;
        self.modules.insert(self.last_handle, (module, Vec::new()));
        self.note(format_args!("load bytes={}", image.len())).map(|()| self.last_handle)
    }

    fn unload(&mut self, module: Handle) -> Result<()> {
        let Some((module, kernels)) = self.modules.remove(&module) else { return Ok(()) };
        kernels.iter().for_each(|kernel| drop(self.kernels.remove(kernel)));
        Ok(self.device.unload(module)?)
    }

    fn function(&mut self, module: Handle, name: &CStr) -> Result<Handle> {
        let (module, kernels) = self.modules.get_mut(&module).expect("the runtime passes live handles");
        self.last_handle += 1;
        self.kernels.insert(self.last_handle, module.kernel(&name.to_string_lossy())?);
        kernels.push(self.last_handle);
        Ok(self.last_handle)
    }

    unsafe fn launch(&mut self, function: Handle, sizes: Launch, _: Handle, arguments: &[*mut c_void]) -> Result<()> {
        let kernel = self.kernels[&function].clone();
        // A surplus argument has no size, and the launch then refuses their number.
        let lengths = kernel.parameter_sizes().chain(std::iter::repeat(0));
        // SAFETY: the caller promises that each argument points to a value of its parameter's size.
        let bytes =
            |(argument, length): (&*mut c_void, _)| unsafe { slice::from_raw_parts(argument.cast::<u8>(), length) };
        let arguments: Vec<_> = arguments.iter().zip(lengths).map(bytes).collect();
        let counters = self.device.launch(&kernel, sizes, &arguments, &mut CStdout)?;
        let Launch { grid: [gx, gy, gz], block: [bx, by, bz], .. } = sizes;
        let counters: String = counters.named().map(|(name, count)| format!(" {name}={count}")).collect();
        self.note(format_args!("launch {} grid={gx},{gy},{gz} block={bx},{by},{bz}{counters}", kernel.name()))
    }

    fn allocate(&mut self, size: usize, host_shared: bool) -> Result<*mut c_void> {
        let memory = if host_shared {
            let (mut bytes, length) = (Vec::<u8>::new(), size.saturating_add(ALIGNMENT));
            bytes
                .try_reserve_exact(length)
                .map_err(|_| Error(format!("GPU simulator: cannot allocate {size} bytes")))?;
            bytes.resize(length, 0);
            let start = bytes.as_mut_ptr().map_addr(|address| address.next_multiple_of(ALIGNMENT));
            // SAFETY: the vector stays as it is until `free` unregisters it, and the host waits while a kernel runs.
            unsafe { self.device.register_host(start, size) };
            self.host_shared.insert(start.addr(), bytes);
            start.cast()
        } else {
            ptr::without_provenance_mut(self.device.allocate(size)? as usize)
        };
        self.note(format_args!("allocate bytes={size}")).map(|()| memory)
    }

    unsafe fn free(&mut self, memory: *mut c_void) -> Result<()> {
        match self.host_shared.remove(&memory.addr()) {
            Some(_bytes) => self.device.unregister_host(memory.cast())?,
            None => self.device.free(memory.addr() as u64)?,
        }
        self.note(format_args!("free"))
    }

    unsafe fn copy(&mut self, target: *mut c_void, source: *const c_void, size: usize, _: Handle) -> Result<()> {
        let (to, from) = (target.addr() as u64, source.addr() as u64);
        let (direction, result) = match (is_device_address(to), is_device_address(from)) {
            (true, true) => ("on_device", self.device.copy(to, from, size)),
            (true, false) => {
                // SAFETY: the caller vouches for the host's side.
                ("to_device", self.device.write(to, unsafe { slice::from_raw_parts(source.cast(), size) }))
            }
            (false, true) => {
                // SAFETY: as above.
                ("to_host", self.device.read(from, unsafe { slice::from_raw_parts_mut(target.cast(), size) }))
            }
            (false, false) => {
                // SAFETY: as above.
                unsafe { ptr::copy(source.cast::<u8>(), target.cast(), size) };
                ("on_host", Ok(()))
            }
        };
        result.map_err(|error| Error(format!("{}\n  in a copy of {size} bytes", Error::from(error))))?;
        self.note(format_args!("copy {direction} bytes={size}"))
    }

    unsafe fn fill(&mut self, target: *mut c_void, pattern: Pattern, count: usize, _: Handle) -> Result<()> {
        let pattern: &[u8] = match pattern {
            Pattern::Half(value) => &value.to_le_bytes(),
            Pattern::Word(value) => &value.to_le_bytes(),
        };
        self.device.fill(target.expose_provenance() as u64, pattern, count)?;
        self.note(format_args!("fill bytes={}", pattern.len() * count))
    }

    unsafe fn register(&mut self, memory: *mut c_void, size: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.device.register_host(memory.cast(), size) };
        self.note(format_args!("register bytes={size}"))
    }

    fn unregister(&mut self, memory: *mut c_void) -> Result<()> {
        Ok(self.device.unregister_host(memory.cast())?)
    }
}
