//! The functions that the driver supplies to kernels.

use super::access::Request;
use super::step::Site;
use super::warp::Warp;
use super::{Block, printf};
use crate::error::{Result, bail};
use crate::memory::resolve_generic;
use crate::program::{Builtin, Slot, each_lane};
use crate::region::{Use, from_bytes};

/// Reads generic addresses as one thread.
pub(super) struct Reader<'r, 'a> {
    block: &'r mut Block<'a>,
    warp: &'r mut Warp,
    site: Site,
    lane: usize,
}

impl Reader<'_, '_> {
    pub fn number(&mut self, address: u64, size: usize) -> Result<u64> {
        let (space, address) = resolve_generic(address);
        let request = Request { site: self.site, lane: self.lane, size, usage: Use::Read, strong: false, data: &[] };
        let checks = self.block.options.check_uninitialised;
        self.block.bytes(self.warp, space, address, &request, checks).map(|bytes| from_bytes(bytes))
    }

    /// The bytes up to a zero, or the first `most`.
    pub fn string(&mut self, address: u64, most: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < most {
            match self.number(address.wrapping_add(bytes.len() as u64), 1)? {
                0 => break,
                byte => bytes.push(byte as u8),
            }
        }
        Ok(bytes)
    }

    fn text(&mut self, address: u64) -> Result<String> {
        let bytes = if address == 0 { Vec::new() } else { self.string(address, usize::MAX)? };
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn run(&mut self, builtin: Builtin, arguments: &[u64]) -> Result<u64> {
        match builtin {
            Builtin::Print if arguments[0] == 0 => Ok(u64::MAX),
            Builtin::Print => {
                let (text, count) = printf::format(self, arguments[0], arguments[1])?;
                // As on a GPU, a kernel does not learn that its output was lost.
                self.block.output.write_all(&text).ok();
                Ok(count)
            }
            Builtin::AssertFail => {
                let (message, file, line) = (self.text(arguments[0])?, self.text(arguments[1])?, arguments[2] as u32);
                if file.is_empty() {
                    bail!(AssertionFailed, "assertion failed: {message}");
                }
                bail!(AssertionFailed, "assertion failed at {file}:{line}: {message}")
            }
            Builtin::Malloc => Ok(self.block.global.allocate(arguments[0] as usize).map_or(0, |new| new.region.base)),
            Builtin::Free if arguments[0] == 0 => Ok(0),
            Builtin::Free => self.block.global.free(arguments[0]).map(|()| 0),
        }
    }
}

impl Block<'_> {
    pub(super) fn call_builtin(
        &mut self,
        warp: &mut Warp,
        site: Site,
        builtin: Builtin,
        arguments: &[Slot],
        results: &[Slot],
    ) -> Result<()> {
        for lane in each_lane(site.lanes) {
            let values: Vec<_> = arguments.iter().map(|&slot| warp.read_slot(site.frame, lane, slot)).collect();
            let result = Reader { block: self, warp, site, lane }.run(builtin, &values);
            let value = result.map_err(|error| self.blame(error, warp.first_thread + lane))?;
            results.iter().for_each(|&slot| warp.write_slot(site.frame, lane, slot, value));
        }
        Ok(())
    }
}
