//! The simulated device, as the host sees it.

use std::fmt;
use std::io::Write;
use std::sync::Arc;

use crate::error::{Result, bail};
use crate::memory::{GlobalMemory, PARAMETER_WINDOW, is_device_address};
use crate::program::{Function, Operand, Program, Slot};
use crate::region::{Region, Use};
use crate::{Counters, Launch, execute, parse};

/// Which checks a [`Device`] makes beyond those that it cannot run without. All are on by default.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Reports reads of memory that nothing has written.
    pub check_uninitialised: bool,
    /// Reports races in shared memory.
    pub check_races: bool,
    /// Reports a barrier that some threads leave the kernel without reaching, or that a warp reaches in two places.
    /// Without this, threads that have exited count as having arrived.
    pub check_barriers: bool,
    /// The most instructions that the warps of one block may issue. It ends a kernel that never would.
    pub instruction_limit: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { check_uninitialised: true, check_races: true, check_barriers: true, instruction_limit: 1 << 30 }
    }
}

/// A simulated GPU, with memory of its own. It stays usable after any error.
#[derive(Default)]
pub struct Device {
    /// The checks that launches make.
    pub options: Options,
    memory: GlobalMemory,
}

/// PTX that a [`Device`] has loaded.
#[derive(Clone)]
pub struct Module {
    pub(crate) program: Arc<Program>,
    /// The address of each global variable.
    pub(crate) globals: Arc<[u64]>,
}

/// An entry point of a [`Module`].
#[derive(Clone, Debug)]
pub struct Kernel {
    pub(crate) module: Module,
    pub(crate) index: usize,
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Module").field(&self.kernels().map(|(_, kernel)| &kernel.name).collect::<Vec<_>>()).finish()
    }
}

impl Module {
    fn kernels(&self) -> impl Iterator<Item = (usize, &Function)> {
        self.program.functions.iter().enumerate().filter(|(_, function)| function.is_kernel && function.entry.is_some())
    }

    /// The `.entry` called `name`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let Some((index, _)) = self.kernels().find(|(_, kernel)| kernel.name == name) else {
            let names: Vec<_> = self.kernels().take(8).map(|(_, kernel)| kernel.name.as_str()).collect();
            bail!(NotFound, "the module has no kernel '{name}'; its kernels include [{}]", names.join(", "));
        };
        Ok(Kernel { module: self.clone(), index })
    }

    /// The device address of the global or constant variable called `name`.
    pub fn variable(&self, name: &str) -> Option<u64> {
        self.program.globals.iter().position(|variable| variable.name == name).map(|index| self.globals[index])
    }
}

impl Kernel {
    pub(crate) fn function(&self) -> &Function {
        &self.module.program.functions[self.index]
    }

    /// The kernel's name.
    pub fn name(&self) -> &str {
        &self.function().name
    }

    /// The size in bytes of each parameter.
    pub fn parameter_sizes(&self) -> impl ExactSizeIterator<Item = usize> {
        self.function().parameters.iter().map(|slot| slot.size().unwrap_or(0))
    }

    /// Refuses the sizes that hardware would refuse for this kernel. [`Device::launch`] does so too.
    pub fn check(&self, launch: Launch) -> Result<()> {
        launch.check(&self.module.program, self.function())
    }

    fn pack(&self, arguments: &[&[u8]]) -> Result<Region> {
        let parameters = &self.function().parameters;
        if arguments.len() != parameters.len() {
            bail!(InvalidLaunch, "the kernel has {} parameters, but got {}", parameters.len(), arguments.len());
        }
        let mut packed = Region::new(PARAMETER_WINDOW, 0)?;
        for (index, (slot, argument)) in parameters.iter().zip(arguments).enumerate() {
            let Slot::Memory { offset, size } = *slot else { continue };
            if argument.len() != size {
                bail!(InvalidLaunch, "parameter {index} has {size} bytes, but its argument has {}", argument.len());
            }
            packed.renew(offset..offset + size);
            packed.write(offset, argument);
        }
        Ok(packed)
    }
}

impl Device {
    /// Decodes PTX text, and gives its variables memory. Any instruction that is not known is an error here.
    pub fn load(&mut self, text: &str) -> Result<Module> {
        let program = parse::parse(text).map_err(|error| error.quoting(text))?;
        let mut globals = Vec::new();
        for variable in &program.globals {
            match self.memory.allocate(variable.size) {
                Ok(allocation) => globals.push(allocation.region.base),
                Err(error) => return globals.into_iter().try_for_each(|address| self.free(address)).and(Err(error)),
            }
        }
        for (variable, &address) in program.globals.iter().zip(&globals) {
            self.fill(address, &[0], variable.size)?;
            let (allocation, _) = self.memory.find(address, 0, Use::Write)?;
            (allocation.variable, allocation.constant) = (Some(variable.name.clone()), variable.constant);
            allocation.region.write(0, &variable.initial);
            for &(offset, operand) in &variable.addresses {
                if let Operand::Global(target, addend) = operand {
                    allocation.region.write(offset, &globals[target].wrapping_add(addend).to_le_bytes());
                }
            }
        }
        Ok(Module { program: Arc::new(program), globals: globals.into() })
    }

    /// Frees a module's variables.
    pub fn unload(&mut self, module: Module) -> Result<()> {
        module.globals.iter().try_for_each(|&address| self.free(address))
    }

    /// Gives the address of `size` bytes of uninitialised device memory, aligned to 256 bytes.
    pub fn allocate(&mut self, size: usize) -> Result<u64> {
        Ok(self.memory.allocate(size)?.region.base)
    }

    /// Frees what [`Device::allocate`] gave.
    pub fn free(&mut self, address: u64) -> Result<()> {
        self.memory.free(address)
    }

    /// Copies from the host to the device.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        self.fill(address, bytes, 1)
    }

    /// Writes `count` copies of `pattern` to device memory, or to registered host memory.
    pub fn fill(&mut self, address: u64, pattern: &[u8], count: usize) -> Result<()> {
        let size = pattern.len().saturating_mul(count);
        let bytes = if is_device_address(address) {
            let (allocation, range) = self.memory.find(address, size, Use::Write)?;
            allocation.region.mark(range.clone(), true);
            &mut allocation.region.bytes[range]
        } else {
            self.memory.host(address, size, Use::Write)?
        };
        bytes.chunks_exact_mut(pattern.len().max(1)).for_each(|chunk| chunk.copy_from_slice(pattern));
        Ok(())
    }

    /// Copies from the device to the host. Bytes that were never written read as `0xcd`.
    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<()> {
        let (allocation, range) = self.memory.find(address, bytes.len(), Use::Read)?;
        bytes.copy_from_slice(&allocation.region.bytes[range]);
        Ok(())
    }

    /// Copies within the device. What was uninitialised stays so in the copy.
    pub fn copy(&mut self, target: u64, source: u64, size: usize) -> Result<()> {
        let (from, range) = self.memory.find(source, size, Use::Read)?;
        let bytes = from.region.bytes[range.clone()].to_vec();
        let written: Option<Vec<_>> = (!from.region.is_written(range.clone()))
            .then(|| range.map(|offset| from.region.is_written(offset..offset + 1)).collect());
        let (to, range) = self.memory.find(target, size, Use::Write)?;
        to.region.write(range.start, &bytes);
        range.zip(written.unwrap_or_default()).for_each(|(at, written)| to.region.mark(at..at + 1, written));
        Ok(())
    }

    /// Lets kernels use `size` bytes of host memory at their host address.
    ///
    /// # Safety
    ///
    /// Whenever a kernel accesses the memory, it must be valid for that access, and nothing else may be using it.
    pub unsafe fn register_host(&mut self, start: *mut u8, size: usize) {
        // SAFETY: the caller's promise.
        unsafe { self.memory.register(start, size) }
    }

    /// Undoes [`Device::register_host`].
    pub fn unregister_host(&mut self, start: *mut u8) -> Result<()> {
        if !self.memory.unregister(start.addr() as u64) {
            bail!(HostPointer, "the host memory at {start:p} is not registered");
        }
        Ok(())
    }

    /// Runs a kernel to its end, or to its first fault. Each argument is the bytes of one parameter, and what the
    /// kernel prints goes to `output`.
    pub fn launch(
        &mut self,
        kernel: &Kernel,
        launch: Launch,
        arguments: &[&[u8]],
        output: &mut dyn Write,
    ) -> Result<Counters> {
        let program = &kernel.module.program;
        kernel
            .check(launch)
            .and_then(|()| kernel.pack(arguments))
            .and_then(|parameters| execute::run(kernel, launch, parameters, &mut self.memory, self.options, output))
            .map_err(|error| error.by(format!("kernel '{}'", kernel.name())).quoting(&program.text))
    }
}
