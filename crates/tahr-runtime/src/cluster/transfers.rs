//! Turning the pieces that nodes lack into few messages.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::ops::Range;

use super::mpi::World;
use super::{UNSURE, launch};
use crate::directory::Piece;

/// A piece of this many bytes travels from and to its place. Smaller ones share a message.
const LEAST_DIRECT: i64 = 1 << 15;

#[derive(Default)]
pub(super) struct Transfers {
    /// By sender and receiver, in an order that both agree on.
    planned: BTreeMap<(usize, usize), Vec<Piece>>,
    /// How many exchanges have moved something.
    count: usize,
    log: Option<File>,
}

fn length(bytes: &Range<i64>) -> usize {
    (bytes.end - bytes.start) as usize
}

impl Transfers {
    pub(super) fn logged() -> Self {
        let open = |path: std::ffi::OsString| {
            let opened = File::options().append(true).create(true).open(&path);
            opened.unwrap_or_else(|error| launch::fail(&format!("cannot write '{}': {error}", path.display())))
        };
        Self { log: std::env::var_os("TAHR_DHIR_STATS").map(open), ..Self::default() }
    }

    /// `pieces` are of one array.
    pub(super) fn add(&mut self, mut pieces: Vec<Piece>, receiver: usize) {
        pieces.dedup_by(|next, piece| {
            let continues = (next.bytes.start, next.owner, next.label) == (piece.bytes.end, piece.owner, piece.label);
            continues.then(|| piece.bytes.end = next.bytes.end).is_some()
        });
        pieces.into_iter().for_each(|piece| self.planned.entry((piece.owner, receiver)).or_default().push(piece));
    }

    /// # Safety
    ///
    /// The pieces must be live memory that nothing else touches.
    pub(super) unsafe fn carry_out(&mut self, world: Option<&World>) {
        let planned = std::mem::take(&mut self.planned);
        self.count += usize::from(!planned.is_empty());
        let (mut requests, mut parcels) = (Vec::new(), Vec::new());
        for ((sender, receiver), pieces) in planned {
            let sends = world.is_none_or(|world| world.rank == sender);
            if let Some(log) = self.log.as_mut().filter(|_| sends) {
                let bytes: usize = pieces.iter().map(|piece| length(&piece.bytes)).sum();
                _ = log
                    .write_all(format!("exchange {}: {sender} -> {receiver}: {bytes} bytes\n", self.count).as_bytes());
            }
            let Some(world) = world.filter(|world| sends || world.rank == receiver) else { continue };
            let is_direct =
                |piece: &Piece| piece.label != UNSURE && piece.bytes.end - piece.bytes.start >= LEAST_DIRECT;
            let (direct, packed): (Vec<_>, Vec<_>) = pieces.into_iter().partition(is_direct);
            let mut parcel = vec![0u8; packed.iter().map(|piece| length(&piece.bytes)).sum()];
            if sends {
                // SAFETY: the caller's promise.
                unsafe { pack(&packed, &mut parcel) };
            }
            let messages = direct.iter().map(|piece| (piece.bytes.start as *mut u8, length(&piece.bytes)));
            for (start, length) in messages.chain([(parcel.as_mut_ptr(), parcel.len())]) {
                // SAFETY: the caller's promise, and the parcel lives until the requests have ended.
                unsafe { world.post(sends, if sends { receiver } else { sender }, start, length, &mut requests) };
            }
            parcels.push((if sends { Vec::new() } else { packed }, parcel));
        }
        world.into_iter().for_each(|world| world.wait(&mut requests));
        // SAFETY: the caller's promise.
        parcels.iter().for_each(|(pieces, parcel)| unsafe { unpack(pieces, parcel) });
    }
}

/// # Safety
///
/// The pieces must be readable, and as long as the parcel.
unsafe fn pack(pieces: &[Piece], parcel: &mut [u8]) {
    let mut next = parcel.as_mut_ptr();
    for Piece { bytes, .. } in pieces {
        // SAFETY: the caller's promise.
        unsafe {
            next.copy_from_nonoverlapping(bytes.start as *const u8, length(bytes));
            next = next.add(length(bytes));
        }
    }
}

/// # Safety
///
/// The pieces must be readable, as long as the parcel, and writable where they differ from it.
unsafe fn unpack(pieces: &[Piece], parcel: &[u8]) {
    let mut next = parcel.as_ptr();
    for Piece { bytes, label, .. } in pieces {
        let (place, length) = (bytes.start as *mut u8, length(bytes));
        // SAFETY: the caller's promise.
        unsafe {
            if *label != UNSURE || libc::memcmp(place.cast(), next.cast(), length) != 0 {
                place.copy_from_nonoverlapping(next, length);
            }
            next = next.add(length);
        }
    }
}
