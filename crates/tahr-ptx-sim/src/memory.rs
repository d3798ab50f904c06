//! The device's address space, and its global memory.
//!
//! Device addresses are ones that no host maps. Each allocation has a wide slot to itself, so an address names its
//! allocation at once, and an index that is far out of bounds still does not reach a neighbour.

use std::collections::VecDeque;
use std::ops::Range;

use crate::error::{Error, ErrorKind, Result, bail};
use crate::region::{Region, Use};
use crate::types::Space;

const GLOBAL_START: u64 = 0x0080_0000_0000_0000;
const SLOT_BITS: u32 = 36;
const MOST_SLOTS: usize = 0x70 << (48 - SLOT_BITS);
/// Freed slots wait this long for reuse, so that a use after free is seen.
const QUARANTINE: usize = 1 << 14;
const CAPACITY: usize = 16 << 30;

/// Where the other spaces appear among generic addresses.
pub(crate) const SHARED_WINDOW: u64 = 0x00f1_0000_0000_0000;
pub(crate) const LOCAL_WINDOW: u64 = 0x00f2_0000_0000_0000;
pub(crate) const PARAMETER_WINDOW: u64 = 0x00f3_0000_0000_0000;
/// A function's address is this plus its number.
pub(crate) const FUNCTION_WINDOW: u64 = 0x00f4_0000_0000_0000;

/// Shared variables have slots too, within 32 bits.
pub(crate) const SHARED_SLOT_BITS: u32 = 20;

/// Whether `address` is in the part of the address space that simulated devices use, and so is not the host's.
pub fn is_device_address(address: u64) -> bool {
    address >> 55 == 1
}

/// The space that a generic address is in, and its address there.
#[inline]
pub(crate) fn resolve_generic(address: u64) -> (Space, u64) {
    // Rounding keeps an address that is just below a window with that window.
    match address.wrapping_add(1 << 47) >> 48 << 48 {
        SHARED_WINDOW => (Space::Shared, address.wrapping_sub(SHARED_WINDOW)),
        LOCAL_WINDOW => (Space::Local, address.wrapping_sub(LOCAL_WINDOW)),
        PARAMETER_WINDOW => (Space::Parameter, address),
        _ => (Space::Global, address),
    }
}

pub(crate) struct Allocation {
    pub region: Region,
    /// The name, if this is a module's variable.
    pub variable: Option<String>,
    pub constant: bool,
}

impl Allocation {
    pub fn describe(&self) -> String {
        match &self.variable {
            Some(name) => format!("the variable '{name}'"),
            None => format!("the device allocation at {:#x}", self.region.base),
        }
    }
}

#[derive(Default)]
pub(crate) struct GlobalMemory {
    slots: Vec<Option<Allocation>>,
    freed: VecDeque<usize>,
    used: usize,
    /// The host memory that the device may use. Ranges may overlap.
    host: Vec<Range<u64>>,
}

fn slot_of(address: u64) -> usize {
    (address.wrapping_sub(GLOBAL_START) >> SLOT_BITS) as usize
}

impl GlobalMemory {
    pub fn allocate(&mut self, size: usize) -> Result<&mut Allocation> {
        let reuse = self.freed.len() > QUARANTINE || self.slots.len() == MOST_SLOTS;
        let slot = self.freed.front().copied().filter(|_| reuse).unwrap_or(self.slots.len());
        if size > CAPACITY - self.used || slot == MOST_SLOTS {
            bail!(OutOfMemory, "cannot allocate {size} bytes: the device has {CAPACITY}, and {} are in use", self.used);
        }
        let region = Region::new(GLOBAL_START + ((slot as u64) << SLOT_BITS) + (1 << (SLOT_BITS - 1)), size)?;
        if slot == self.slots.len() {
            self.slots.push(None);
        } else {
            self.freed.pop_front();
        }
        self.used += size;
        Ok(self.slots[slot].insert(Allocation { region, variable: None, constant: false }))
    }

    pub fn free(&mut self, address: u64) -> Result<()> {
        let slot = slot_of(address);
        let starts_here = |allocation: &mut Allocation| allocation.region.base == address;
        let Some(allocation) = self.slots.get_mut(slot).and_then(|slot| slot.take_if(starts_here)) else {
            bail!(OutOfBounds, "cannot free {address:#x}: it is not the start of a live device allocation");
        };
        self.used -= allocation.region.bytes.len();
        self.freed.push_back(slot);
        Ok(())
    }

    /// The allocation that holds `size` bytes at `address`, and their offsets in it.
    #[inline]
    pub fn find(&mut self, address: u64, size: usize, usage: Use) -> Result<(&mut Allocation, Range<usize>)> {
        let allocation = match self.slots.get_mut(slot_of(address)) {
            Some(Some(allocation)) => allocation,
            other => return Err(stray(address, size, usage, other.is_some())),
        };
        let region = &allocation.region;
        match region.range(address, size) {
            Some(range) => Ok((allocation, range)),
            None => {
                let offset = address.wrapping_sub(region.base);
                Err(usage.out_of_bounds(size, offset, &allocation.describe(), region.bytes.len()))
            }
        }
    }

    /// # Safety
    ///
    /// As for [`Device::register_host`](crate::Device::register_host).
    pub unsafe fn register(&mut self, start: *mut u8, size: usize) {
        let start = start.expose_provenance() as u64;
        // A range that starts at the same place is memory that was freed and has been handed out again.
        self.unregister(start);
        self.host.push(start..start.saturating_add(size as u64));
    }

    pub fn unregister(&mut self, start: u64) -> bool {
        self.host.extract_if(.., |range| range.start == start).count() > 0
    }

    /// Registered host memory.
    pub fn host(&mut self, address: u64, size: usize, usage: Use) -> Result<&mut [u8]> {
        let end = address.saturating_add(size as u64);
        if self.host.iter().any(|range| range.start <= address && end <= range.end) {
            let start = std::ptr::with_exposed_provenance_mut(address as usize);
            // SAFETY: whoever registered the range keeps it valid and unused while a kernel accesses it.
            return Ok(unsafe { std::slice::from_raw_parts_mut(start, size) });
        }
        Err(match self.host.iter().find(|range| (range.start..=range.end).contains(&address)) {
            Some(Range { start, end }) => {
                let place = format!("the registered host memory at {start:#x}");
                usage.out_of_bounds(size, address - start, &place, (end - start) as usize)
            }
            None => stray(address, size, usage, false),
        })
    }
}

/// The error for a global address that belongs to no allocation.
#[cold]
fn stray(address: u64, size: usize, usage: Use, freed: bool) -> Error {
    let (kind, place) = match (address, resolve_generic(address).0) {
        _ if freed => (ErrorKind::OutOfBounds, "in device memory that has been freed"),
        (..0x1_0000, _) => (ErrorKind::OutOfBounds, "a null pointer, or a local address that lacks its cvta"),
        (_, Space::Shared) => (ErrorKind::OutOfBounds, "in shared memory, not in global memory"),
        (_, Space::Local) => (ErrorKind::OutOfBounds, "in local memory, not in global memory"),
        (..0x40_0000, _) => {
            (ErrorKind::OutOfBounds, "a null pointer with an offset, or a shared address that lacks its cvta")
        }
        (..0x1_0000_0000_0000, _) => {
            (ErrorKind::HostPointer, "a host pointer: copy the data to device memory, or register it")
        }
        _ => (ErrorKind::OutOfBounds, "in no allocation"),
    };
    Error::new(kind, format!("{} of {size} bytes at {address:#x}, which is {place}", usage.name()))
}
