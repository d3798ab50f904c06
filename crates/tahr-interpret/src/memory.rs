//! Memory as separate allocations of bytes.
//!
//! Each allocation has a large slice of the address space to itself, lies in the middle of it, and is never reused. So a
//! pointer is a plain integer, and yet even a stray or stale one tells which allocation it was made from.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tahr_ir::{Diagnostic, Location, Severity};

use crate::datum::UNINITIALISED;
use crate::{Eval, Fault, FaultKind, Poison};

pub(crate) const SLICE_BITS: u32 = 38;
const MIDDLE: u64 = 1 << (SLICE_BITS - 1);
/// What the record of an allocation counts against the limit. Records stay for ever.
const RECORD_BYTES: u64 = 32;

/// What is known of a byte: one of these two, or the number of its poison after them.
type State = u16;
const NEVER_WRITTEN: State = 0;
const DEFINED: State = 1;

/// Who owns an allocation.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Owner {
    Heap,
    Stack,
    /// A global, a function, or what the host made.
    Program,
    Constant,
}

struct Allocation {
    owner: Owner,
    /// Whether a byte that was never written counts as a zero. The host then need not touch a large global's pages.
    starts_as_zeros: bool,
    origin: Location,
    end: Option<Location>,
    bytes: Box<[u8]>,
    states: Box<[State]>,
}

impl Allocation {
    fn states(&self, range: Range<usize>) -> impl Iterator<Item = State> {
        self.states[range].iter().map(|&state| if self.starts_as_zeros { state.max(DEFINED) } else { state })
    }
}

#[derive(Default)]
pub(crate) struct Memory {
    allocations: Vec<Allocation>,
    stack: Vec<u64>,
    poisons: Vec<Poison>,
    poison_states: FxHashMap<Poison, State>,
    /// How many more bytes may be allocated.
    room: u64,
}

/// The distance of an address from the start of the allocation whose slice it is in.
pub(crate) fn offset_of(address: u64) -> i64 {
    (address % (1 << SLICE_BITS)) as i64 - MIDDLE as i64
}

impl Memory {
    pub fn new(room: u64) -> Self {
        Self { room, ..Self::default() }
    }

    /// The first address beyond those of all allocations so far.
    pub fn end(&self) -> u64 {
        (self.allocations.len() as u64 + 1) << SLICE_BITS
    }

    pub fn allocate(&mut self, size: u64, owner: Owner, origin: Location) -> Eval<u64> {
        let has_slice = size < MIDDLE && self.allocations.len() + 2 < 1 << (64 - SLICE_BITS);
        self.room =
            self.room.checked_sub(size.saturating_add(RECORD_BYTES)).filter(|_| has_slice).ok_or_else(|| {
                Fault::new(
                    FaultKind::Limit,
                    format_args!("out of memory: the interpreter has no room for {size} more bytes"),
                )
            })?;
        let address = self.end() + MIDDLE;
        let (bytes, states) = (vec![0; size as usize].into(), vec![NEVER_WRITTEN; size as usize].into());
        self.allocations.push(Allocation { owner, starts_as_zeros: false, origin, end: None, bytes, states });
        if owner == Owner::Stack {
            self.stack.push(address);
        }
        Ok(address)
    }

    fn number(&self, address: u64, action: &str) -> Eval<usize> {
        match (address >> SLICE_BITS) as usize {
            0 if address < 4096 => Err(Fault::undefined(format_args!("{action} through a null pointer"))),
            slice if (1..=self.allocations.len()).contains(&slice) => Ok(slice - 1),
            _ => Err(Fault::undefined(format_args!("{action} at {address:#x}, which is in no allocation"))),
        }
    }

    /// The allocation and the bytes in it that an access touches.
    fn find(&self, address: u64, size: u64, action: &str) -> Eval<(usize, Range<usize>)> {
        let number = self.number(address, action)?;
        let (allocation, start) = (&self.allocations[number], offset_of(address));
        let length = allocation.bytes.len();
        let fault = match allocation.end {
            Some(end) if allocation.owner == Owner::Stack => {
                Fault::undefined(format_args!("use after free: {action} of stack memory whose scope has ended"))
                    .note(Some(end), "the scope is here")
            }
            Some(end) => {
                Fault::undefined(format_args!("use after free: {action} of freed memory")).note(Some(end), "freed here")
            }
            None if start < 0 || size.saturating_add(start as u64) > length as u64 => Fault::undefined(format_args!(
                "out of bounds: {action} of {size} bytes at offset {start} of an allocation of {length} bytes"
            )),
            None if action == "write" && allocation.owner == Owner::Constant => Fault::undefined("write to a constant"),
            None => return Ok((number, start as usize..start as usize + size as usize)),
        };
        Err(fault.note(Some(allocation.origin), "allocated here"))
    }

    /// Lets the bytes of an allocation that were never written be zeros.
    pub fn start_as_zeros(&mut self, address: u64) -> Eval {
        let number = self.number(address, "write")?;
        self.allocations[number].starts_as_zeros = true;
        Ok(())
    }

    pub fn make_constant(&mut self, address: u64) -> Eval {
        let number = self.number(address, "write")?;
        self.allocations[number].owner = Owner::Constant;
        Ok(())
    }

    fn retire(&mut self, number: usize, location: Location) {
        let allocation = &mut self.allocations[number];
        self.room += allocation.bytes.len() as u64;
        (allocation.end, allocation.bytes, allocation.states) = (Some(location), Box::default(), Box::default());
    }

    /// The size of the heap allocation that starts at `address`.
    pub fn freeable(&self, address: u64) -> Eval<u64> {
        let allocation = &self.allocations[self.number(address, "free")?];
        let fault = match allocation.end {
            _ if allocation.owner != Owner::Heap => Fault::undefined("free of memory that is not on the heap"),
            Some(end) => Fault::undefined("double free").note(Some(end), "first freed here"),
            None if offset_of(address) != 0 => Fault::undefined("free of a pointer that is not an allocation's start"),
            None => return Ok(allocation.bytes.len() as u64),
        };
        Err(fault.note(Some(allocation.origin), "allocated here"))
    }

    pub fn free(&mut self, address: u64, location: Location) -> Eval {
        if address != 0 {
            self.freeable(address)?;
            self.retire(self.number(address, "free")?, location);
        }
        Ok(())
    }

    pub fn stack_height(&self) -> usize {
        self.stack.len()
    }

    /// Ends the stack allocations above `height`.
    pub fn unwind(&mut self, height: usize, scope: Location) {
        for address in self.stack.split_off(height.min(self.stack.len())) {
            self.retire((address >> SLICE_BITS) as usize - 1, scope);
        }
    }

    /// The bytes, or the poison among them for a read at `location`.
    pub fn read(&self, address: u64, size: u64, location: Location) -> Eval<Result<&[u8], Poison>> {
        let (number, range) = self.find(address, size, "read")?;
        let allocation = &self.allocations[number];
        Ok(match allocation.states(range.clone()).find(|&state| state != DEFINED) {
            None => Ok(&allocation.bytes[range]),
            Some(NEVER_WRITTEN) => Err(Poison::new(UNINITIALISED, location)),
            Some(state) => Err(self.poisons[usize::from(state - DEFINED - 1)]),
        })
    }

    fn writable(&mut self, address: u64, size: u64) -> Eval<(&mut [u8], &mut [State])> {
        if size == 0 {
            return Ok((&mut [], &mut []));
        }
        let (number, range) = self.find(address, size, "write")?;
        let allocation = &mut self.allocations[number];
        Ok((&mut allocation.bytes[range.clone()], &mut allocation.states[range]))
    }

    pub fn write(&mut self, address: u64, data: &[u8]) -> Eval {
        let (bytes, states) = self.writable(address, data.len() as u64)?;
        bytes.copy_from_slice(data);
        states.fill(DEFINED);
        Ok(())
    }

    pub fn fill(&mut self, address: u64, size: u64, byte: u8) -> Eval {
        let (bytes, states) = self.writable(address, size)?;
        bytes.fill(byte);
        states.fill(DEFINED);
        Ok(())
    }

    pub fn write_poison(&mut self, address: u64, size: u64, poison: Poison) -> Eval {
        let state = *self.poison_states.entry(poison).or_insert_with(|| {
            // With no number left, the bytes get the last poison that has one.
            let Ok(state) = State::try_from(self.poisons.len() + usize::from(DEFINED) + 1) else { return State::MAX };
            self.poisons.push(poison);
            state
        });
        self.writable(address, size)?.1.fill(state);
        Ok(())
    }

    /// Copies bytes with what is known of them. The two ranges may overlap.
    pub fn copy(&mut self, target: u64, source: u64, size: u64) -> Eval {
        if size > 0 {
            let (number, range) = self.find(source, size, "read")?;
            let from = &self.allocations[number];
            let copied = (from.bytes[range.clone()].to_vec(), from.states(range).collect::<Vec<_>>());
            let (bytes, states) = self.writable(target, size)?;
            bytes.copy_from_slice(&copied.0);
            states.copy_from_slice(&copied.1);
        }
        Ok(())
    }

    /// A warning for each place whose heap allocations are not all freed.
    pub fn leaks(&self) -> Vec<Diagnostic> {
        let (mut places, mut totals) = (Vec::new(), FxHashMap::<Location, (usize, usize)>::default());
        for leaked in self.allocations.iter().filter(|found| found.owner == Owner::Heap && found.end.is_none()) {
            let total = totals.entry(leaked.origin).or_insert_with(|| {
                places.push(leaked.origin);
                (0, 0)
            });
            *total = (total.0 + 1, total.1 + leaked.bytes.len());
        }
        let warn = |place: Location| {
            let message = match totals[&place] {
                (1, bytes) => format!("leak: an allocation of {bytes} bytes is never freed"),
                (count, bytes) => format!("leak: {count} allocations of {bytes} bytes in all are never freed"),
            };
            Diagnostic::new(Severity::Warning, place, message)
        };
        places.into_iter().map(warn).collect()
    }
}
