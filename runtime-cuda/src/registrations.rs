//! Registered host memory. The driver refuses ranges that overlap, so those are registered as their union.

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::with_exposed_provenance_mut as pointer;

use crate::device::{Device, Error, Result};

/// One range that the device knows.
struct Union {
    end: usize,
    /// Where each of the program's registrations within it starts.
    members: Vec<usize>,
}

/// By the start of each union.
#[derive(Default)]
pub(crate) struct Registrations(BTreeMap<usize, Union>);

impl Registrations {
    /// # Safety
    ///
    /// As for [`Runtime::register`](crate::Runtime::register).
    pub unsafe fn add(&mut self, device: &mut dyn Device, Range { mut start, mut end }: Range<usize>) -> Result<()> {
        let mut members = vec![start];
        while let Some((&other, union)) = self.0.range_mut(..end).next_back().filter(|(_, union)| union.end > start) {
            device.unregister(pointer(other))?;
            members.append(&mut union.members);
            (start, end) = (start.min(other), end.max(union.end));
            self.0.remove(&other);
        }
        // SAFETY: the callers vouched for each part.
        unsafe { device.register(pointer(start), end - start) }?;
        self.0.insert(start, Union { end, members });
        Ok(())
    }

    /// A union stays whole until the last of its members goes.
    pub fn remove(&mut self, device: &mut dyn Device, address: usize) -> Result<()> {
        let missing = || Error(format!("the host memory at {address:#x} is not registered"));
        let (&start, Union { members, .. }) = self.0.range_mut(..=address).next_back().ok_or_else(missing)?;
        let index = members.iter().position(|&member| member == address).ok_or_else(missing)?;
        members.swap_remove(index);
        if members.is_empty() {
            self.0.remove(&start);
            device.unregister(pointer(start))?;
        }
        Ok(())
    }
}
