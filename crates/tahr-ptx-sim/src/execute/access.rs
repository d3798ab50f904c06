//! Loads, stores and atomics, with all their checks.

use std::ops::Range;

use super::Block;
use super::races::Touch;
use super::step::Site;
use super::warp::Warp;
use crate::counters::{bank_conflicts, transactions};
use crate::error::{Error, ErrorKind, Result, bail};
use crate::memory::{SHARED_SLOT_BITS, is_device_address, resolve_generic};
use crate::program::{Access, Lanes, Operand, Register, Row, Update, each_lane};
use crate::region::{Region, Use, from_bytes};
use crate::types::Space;

/// One thread's access.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub site: Site,
    pub lane: usize,
    pub size: usize,
    pub usage: Use,
    pub strong: bool,
    /// What a store writes.
    pub data: &'a [u8],
}

/// A warp's addresses, each in its own space, and which of them are in the spaces that are counted.
struct Footprint {
    addresses: Row,
    global: Lanes,
    shared: Lanes,
}

impl Footprint {
    #[inline]
    fn resolve(&mut self, access: &Access, lane: usize) -> (Space, u64) {
        let address = self.addresses[lane].wrapping_add(access.offset);
        let (space, address) = match access.space {
            Space::Generic => resolve_generic(address),
            Space::Parameter if !is_device_address(address) => (Space::Local, address),
            space => (space, address),
        };
        self.addresses[lane] = address;
        self.global |= Lanes::from(space == Space::Global) << lane;
        self.shared |= Lanes::from(space == Space::Shared) << lane;
        (space, address)
    }
}

/// Checks and notes what an access does to the record of written bytes.
#[inline]
fn use_bytes(region: &mut Region, range: Range<usize>, usage: Use, checks: bool) -> bool {
    if usage == Use::Write {
        region.mark(range, true);
        return true;
    }
    !checks || region.is_written(range)
}

impl Block<'_> {
    fn begin(&mut self, warp: &mut Warp, site: Site, access: &Access, usage: Use) -> Footprint {
        if access.strong && usage != Use::Write {
            warp.poll();
        }
        if access.orders {
            self.races.fence(warp.threads(site.lanes));
        }
        Footprint { addresses: self.row(warp, site.frame, access.base), global: 0, shared: 0 }
    }

    fn count(&mut self, Footprint { addresses, global, shared }: &Footprint, size: usize, usage: Use) {
        let counters = &mut self.counters;
        let (global_count, shared_count) = (u64::from(global.count_ones()), u64::from(shared.count_ones()));
        match usage {
            Use::Read => {
                counters.global_loads += global_count;
                counters.global_load_bytes += global_count * size as u64;
                counters.global_load_transactions += transactions(addresses, *global);
                counters.shared_loads += shared_count;
            }
            Use::Write => {
                counters.global_stores += global_count;
                counters.global_store_transactions += transactions(addresses, *global);
                counters.shared_stores += shared_count;
            }
            Use::Update => counters.atomics += global_count + shared_count,
        }
        if *shared != 0 {
            counters.bank_conflicts += bank_conflicts(addresses, *shared, size);
        }
    }

    pub(super) fn load(&mut self, warp: &mut Warp, site: Site, access: &Access, targets: &[Register]) -> Result<()> {
        let (element, width) = (access.element, access.element.bytes());
        let size = width * targets.len();
        let mut footprint = self.begin(warp, site, access, Use::Read);
        // Arguments may have padding, which nobody writes.
        let checks = self.options.check_uninitialised && access.space != Space::Parameter;
        let mut values = [0; 8];
        for lane in each_lane(site.lanes) {
            let (space, address) = footprint.resolve(access, lane);
            let request = Request { site, lane, size, usage: Use::Read, strong: access.strong, data: &[] };
            let bytes = match self.bytes(warp, space, address, &request, checks) {
                Ok(bytes) => bytes,
                Err(error) => return Err(self.blame(error, warp.first_thread + lane)),
            };
            for (index, value) in values[..targets.len()].iter_mut().enumerate() {
                *value = element.extend(from_bytes(&bytes[index * width..][..width]));
            }
            let frame = &mut warp.frames[site.frame];
            targets.iter().zip(&values).for_each(|(&target, &value)| frame.set(target, lane, value));
        }
        self.count(&footprint, size, Use::Read);
        Ok(())
    }

    pub(super) fn store(&mut self, warp: &mut Warp, site: Site, access: &Access, values: &[Operand]) -> Result<()> {
        let width = access.element.bytes();
        let size = width * values.len();
        let mut footprint = self.begin(warp, site, access, Use::Write);
        // Each element is written whole, and the next one overwrites its excess.
        let mut data = [[0; 40]; 32];
        for (index, &value) in values.iter().enumerate() {
            for (bytes, value) in data.iter_mut().zip(self.row(warp, site.frame, value)) {
                bytes[index * width..][..8].copy_from_slice(&value.to_le_bytes());
            }
        }
        for lane in each_lane(site.lanes) {
            let (space, address) = footprint.resolve(access, lane);
            let data = &data[lane][..size];
            let request = Request { site, lane, size, usage: Use::Write, strong: access.strong, data };
            match self.bytes(warp, space, address, &request, false) {
                Ok(bytes) => bytes.copy_from_slice(data),
                Err(error) => return Err(self.blame(error, warp.first_thread + lane)),
            }
        }
        self.count(&footprint, size, Use::Write);
        Ok(())
    }

    pub(super) fn atomic(
        &mut self,
        warp: &mut Warp,
        site: Site,
        access: &Access,
        target: Option<Register>,
        operands: [Operand; 2],
        update: &Update,
    ) -> Result<()> {
        let size = access.element.bytes();
        let mut footprint = self.begin(warp, site, access, Use::Update);
        let [first, second] = operands.map(|operand| self.row(warp, site.frame, operand));
        for lane in each_lane(site.lanes) {
            let (space, address) = footprint.resolve(access, lane);
            let request = Request { site, lane, size, usage: Use::Update, strong: true, data: &[] };
            let bytes = match self.bytes(warp, space, address, &request, self.options.check_uninitialised) {
                Ok(bytes) => bytes,
                Err(error) => return Err(self.blame(error, warp.first_thread + lane)),
            };
            let old = from_bytes(bytes);
            bytes.copy_from_slice(&update(old, first[lane], second[lane]).to_le_bytes()[..size]);
            target.into_iter().for_each(|target| warp.frames[site.frame].set(target, lane, old));
        }
        self.count(&footprint, size, Use::Update);
        Ok(())
    }

    /// The memory that a request names, once it has passed every check. With `checks` it must have been written.
    #[inline(always)]
    pub(super) fn bytes<'b>(
        &'b mut self,
        warp: &'b mut Warp,
        space: Space,
        address: u64,
        request: &Request,
        checks: bool,
    ) -> Result<&'b mut [u8]> {
        let &Request { size, usage, .. } = request;
        if address & (size as u64 - 1) != 0 {
            return Err(misaligned(space, address, size, usage));
        }
        match space {
            Space::Shared => self.shared_bytes(warp.first_thread + request.lane, address, request, checks),
            Space::Local => self.local_bytes(warp, address, request, checks),
            Space::Parameter => self.parameter_bytes(address, size, usage),
            _ if !is_device_address(address) => self.global.host(address, size, usage),
            _ => {
                let (allocation, range) = self.global.find(address, size, usage)?;
                if allocation.constant && usage != Use::Read {
                    bail!(Undefined, "a write to {}, which is constant", allocation.describe());
                }
                if !use_bytes(&mut allocation.region, range.clone(), usage, checks) {
                    return Err(usage.uninitialised(size, range.start, &allocation.describe()));
                }
                Ok(&mut allocation.region.bytes[range])
            }
        }
    }

    fn parameter_bytes(&mut self, address: u64, size: usize, usage: Use) -> Result<&mut [u8]> {
        let region = &mut self.parameters;
        match region.range(address, size) {
            Some(range) if usage == Use::Read => Ok(&mut region.bytes[range]),
            Some(_) => bail!(Undefined, "a kernel's parameters cannot be written"),
            None => {
                let offset = address.wrapping_sub(region.base);
                Err(usage.out_of_bounds(size, offset, "the kernel's parameters", region.bytes.len()))
            }
        }
    }

    fn describe_shared(&self, slot: usize) -> String {
        let name = &self.program.shared[slot].name;
        if slot == 0 { name.clone() } else { format!("the shared variable '{name}'") }
    }

    #[inline]
    fn shared_bytes(&mut self, thread: usize, address: u64, request: &Request, checks: bool) -> Result<&mut [u8]> {
        let &Request { site, size, usage, strong, data, .. } = request;
        let slot = (address >> SHARED_SLOT_BITS) as usize;
        let Some(region) = self.shared.get(slot).filter(|region| region.base != 0) else {
            bail!(OutOfBounds, "{} of {size} bytes at {address:#x}, which is in no shared variable", usage.name());
        };
        let Some(range) = region.range(address, size) else {
            let offset = address.wrapping_sub(region.base);
            return Err(usage.out_of_bounds(size, offset, &self.describe_shared(slot), region.bytes.len()));
        };
        let changes = usage != Use::Write || region.bytes[range.clone()] != *data;
        let touch = Touch::new(thread, site.pc, usage, strong);
        if let Some(earlier) = self.races.record(slot, range.clone(), touch, changes) {
            bail!(
                Race,
                "shared-memory race at offset {} of {}: no barrier separates this {} from the {} by {} at PTX line {}",
                range.start,
                self.describe_shared(slot),
                usage.name(),
                earlier.usage.name(),
                self.describe_thread(earlier.thread.into()),
                self.program.code[earlier.pc as usize].position.line
            );
        }
        if !use_bytes(&mut self.shared[slot], range.clone(), usage, checks) {
            return Err(usage.uninitialised(size, range.start, &self.describe_shared(slot)));
        }
        Ok(&mut self.shared[slot].bytes[range])
    }

    fn local_bytes<'b>(
        &self,
        warp: &'b mut Warp,
        address: u64,
        request: &Request,
        checks: bool,
    ) -> Result<&'b mut [u8]> {
        let &Request { site, lane, size, usage, .. } = request;
        if usage == Use::Update {
            bail!(Undefined, "local memory has no atomics");
        }
        let mut frame = &warp.frames[site.frame];
        while let Some((caller, _)) = frame.caller.filter(|_| address < frame.base as u64) {
            frame = &warp.frames[caller];
        }
        let locals = &self.program.functions[frame.function].locals;
        let offset = address.wrapping_sub(frame.base as u64) as i64;
        let nearest = locals.partition_point(|(range, _)| range.start as i64 <= offset).saturating_sub(1);
        let Some((variable, name)) = locals.get(nearest) else {
            bail!(OutOfBounds, "{} of {size} bytes at {address:#x}, which is in no local variable", usage.name());
        };
        let inner = (offset as u64).wrapping_sub(variable.start as u64);
        let place = || format!("the local variable '{name}'");
        if inner.saturating_add(size as u64) > variable.len() as u64 {
            return Err(usage.out_of_bounds(size, inner, &place(), variable.len()));
        }
        let (stack, range) = (&mut warp.stacks[lane], address as usize..address as usize + size);
        // Compilers copy a structure together with its padding, so a read of which some part is written passes.
        if !use_bytes(stack, range.clone(), usage, checks) && !stack.is_partly_written(range.clone()) {
            return Err(usage.uninitialised(size, inner as usize, &place()));
        }
        Ok(&mut stack.bytes[range])
    }
}

#[cold]
fn misaligned(space: Space, address: u64, size: usize, usage: Use) -> Error {
    let message = format!("misaligned {} of {size} bytes at the {} address {address:#x}", usage.name(), space.name());
    Error::new(ErrorKind::Misaligned, message)
}
