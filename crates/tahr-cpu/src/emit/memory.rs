//! Loads and stores, which touch the bytes of their value and no others, and need no alignment.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, MemFlagsData, StackSlotData, StackSlotKind, types};

use super::shape::vector_of;
use super::{Emitter, Shape, Val};

const FLAGS: MemFlagsData = MemFlagsData::new().with_notrap();

/// Splits fewer than 16 bytes into integers, the largest first, and gives the offset of each.
fn pieces(bytes: u32) -> impl Iterator<Item = (u32, clif::Type)> {
    let types = [types::I64, types::I32, types::I16, types::I8];
    types.into_iter().filter(move |ty| bytes & ty.bytes() != 0).map(move |ty| (bytes & !(2 * ty.bytes() - 1), ty))
}

/// Splits a value's bytes into runs of at most `size`, and gives the offset and length of each.
fn runs(shape: Shape, size: u32) -> impl Iterator<Item = (u32, u32)> {
    let bytes = shape.bits().div_ceil(8);
    (0..bytes).step_by(size as usize).map(move |offset| (offset, size.min(bytes - offset)))
}

impl Emitter {
    /// The address of a new place in the function's frame.
    pub fn stack_space(&self, size: u32, align: u32) -> Val<'_> {
        // Cranelift aligns a frame to 16 bytes and no further.
        let slack = align.saturating_sub(16);
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, size.max(1) + slack, align.min(16).ilog2() as u8);
        let slot = self.function().create_sized_stack_slot(slot);
        let address = self.value(Shape::WORD, [ins!(self, stack_addr(types::I64, slot, 0))]);
        if slack == 0 { address } else { address.aligned_up(align.into()) }
    }
}

impl Val<'_> {
    /// The next address that is a multiple of `align`, a power of two.
    pub fn aligned_up(self, align: u64) -> Self {
        (self + (align - 1) as i64) & !(align - 1) as i64
    }

    fn read(self, ty: clif::Type, offset: u32) -> clif::Value {
        ins!(self.emitter, load(ty, FLAGS, self.register(), offset as i32))
    }

    fn write(self, value: clif::Value, offset: u32) {
        ins!(self.emitter, store(FLAGS, value, self.register(), offset as i32));
    }

    /// Reads the value that lies `offset` bytes after this address.
    pub fn load(self, shape: Shape, offset: u32) -> Self {
        let emitter = self.emitter;
        if !shape.is_plain() {
            let word = |(start, length)| {
                let piece = |(at, ty)| {
                    let piece = emitter.fit(self.read(ty, offset + start + at), types::I64, false);
                    emitter.value(Shape::WORD, [piece]) << (8 * at)
                };
                pieces(length).map(piece).reduce(|low, high| low | high).expect("a run is not empty")
            };
            return Self::from_words(shape, &runs(shape, 8).map(word).collect::<Vec<_>>());
        }
        let register = |(start, length)| {
            if length == shape.register().bytes() {
                return self.read(shape.register(), offset + start);
            }
            let vector = pieces(length).fold(None, |vector, (at, ty)| {
                let (piece, lane) = (self.read(ty, offset + start + at), (at / ty.bytes()) as u8);
                Some(match vector {
                    None => ins!(emitter, splat(vector_of(ty), piece)),
                    Some(vector) => ins!(emitter, insertlane(emitter.retype(vector, vector_of(ty)), piece, lane)),
                })
            });
            emitter.retype(vector.expect("a run is not empty"), shape.register())
        };
        emitter.value(shape, runs(shape, shape.register().bytes()).map(register))
    }

    /// Writes `value` at `offset` bytes after this address.
    pub fn store(self, value: Self, offset: u32) {
        let (emitter, shape) = (self.emitter, value.shape);
        if !shape.is_plain() {
            for ((start, length), word) in runs(shape, 8).zip(value.to_words()) {
                for (at, ty) in pieces(length) {
                    self.write(emitter.fit((word >> (8 * at)).register(), ty, false), offset + start + at);
                }
            }
            return;
        }
        for ((start, length), register) in runs(shape, shape.register().bytes()).zip(value.parts()) {
            if length == shape.register().bytes() {
                self.write(register, offset + start);
                continue;
            }
            for (at, ty) in pieces(length) {
                let piece =
                    ins!(emitter, extractlane(emitter.retype(register, vector_of(ty)), (at / ty.bytes()) as u8));
                self.write(piece, offset + start + at);
            }
        }
    }

    /// The lane at a position that is known at run time only. A position past the end gives the last lane.
    pub fn lane_at(self, index: Self) -> Self {
        let (emitter, shape) = (self.emitter, self.shape);
        let last = emitter.word(i64::from(shape.lanes) - 1);
        let index = index.resize(64, false).preferring(IntCC::UnsignedLessThan, last);
        let size = shape.register().bytes();
        let copy = emitter.stack_space(size * shape.registers() as u32, 16);
        (0..).zip(self.parts()).for_each(|(position, register)| copy.write(register, position * size));
        let lane = copy + index * i64::from(shape.container.bytes() * shape.limbs() as u32);
        if shape.is_packed() {
            return self.scalar_from_lane(lane.read(shape.container, 0));
        }
        emitter.value(shape.with_lanes(1), (0..shape.limbs() as u32).map(|limb| lane.read(shape.container, 8 * limb)))
    }

    /// The addresses of the lanes that this mask has set, and that of a scratch place for the others.
    fn redirect(self, scalar: Shape, addresses: impl Iterator<Item = Self>) -> impl Iterator<Item = Self> {
        let scratch = self.emitter.stack_space(8 * scalar.limbs() as u32, 8);
        self.lanes().zip(addresses).map(move |(active, address)| active.select(address, scratch))
    }

    /// Reads each lane that this mask has set from its own address, and takes the others from `fallback`.
    pub fn gather(self, addresses: impl Iterator<Item = Self>, fallback: Self) -> Self {
        let scalar = fallback.shape.with_lanes(1);
        let lanes: Vec<_> = self.redirect(scalar, addresses).map(|address| address.load(scalar, 0)).collect();
        self.select(Self::from_lanes(&lanes), fallback)
    }

    /// Writes each lane that this mask has set to its own address, in order.
    pub fn scatter(self, addresses: impl Iterator<Item = Self>, vector: Self) {
        let addresses = self.redirect(vector.shape.with_lanes(1), addresses);
        addresses.zip(vector.lanes()).for_each(|(address, lane)| address.store(lane, 0));
    }
}
