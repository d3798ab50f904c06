//! Moving lanes about: extraction, insertion, shuffles, and changes of the lanes' container.

use std::ops::Range;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, ConstantData, InstructionData, Opcode, types};

use super::shape::vector_of;
use super::{Element, Emitter, Parts, Shape, Val};

impl Emitter {
    /// Picks each byte from the 32 of two registers. The result is a vector of bytes.
    pub(super) fn pick_bytes(&self, first: clif::Value, second: clif::Value, picks: [u8; 16]) -> clif::Value {
        let picks = self.function().dfg.immediates.push(ConstantData::from(&picks[..]));
        ins!(self, shuffle(self.retype(first, types::I8X16), self.retype(second, types::I8X16), picks))
    }

    /// A register whose lanes of `size` bytes each come from a lane of some register, or do not matter.
    fn pick_lanes(&self, picks: &[Option<(clif::Value, u32)>], size: usize) -> Option<clif::Value> {
        let mut sources = Parts::new();
        for &(source, _) in picks.iter().flatten() {
            if !sources.contains(&source) {
                sources.push(source);
            }
        }
        let first = *sources.first()?;
        let in_place = |(lane, pick): (u32, &Option<(_, u32)>)| pick.is_none_or(|pick| pick.1 == lane);
        if sources.len() == 1 && (0..).zip(picks).all(in_place) {
            return Some(first);
        }
        let mut result = first;
        for (step, &next) in sources[1.min(sources.len() - 1)..].iter().enumerate() {
            let byte = |byte: usize| match picks.get(byte / size).copied().flatten() {
                Some((source, lane)) if step == 0 && source == first => lane as usize * size + byte % size,
                Some((source, lane)) if source == next => 16 + lane as usize * size + byte % size,
                _ => byte,
            };
            result = self.pick_bytes(result, next, std::array::from_fn(|index| byte(index) as u8));
        }
        Some(result)
    }
}

impl<'e> Val<'e> {
    /// This scalar as a lane of the packed shape `vector`.
    fn as_lane_of(self, vector: Shape) -> clif::Value {
        let emitter = self.emitter;
        match self.known_bits() {
            _ if !vector.is_mask() => self.register(),
            Some(bit) => emitter.immediate(vector.container, bit.wrapping_neg()),
            None => ins!(emitter, ineg(emitter.fit(self.register(), vector.container, false))),
        }
    }

    /// This scalar in every lane of `shape`.
    pub fn splat(self, shape: Shape) -> Self {
        if shape.lanes == 1 {
            return self;
        }
        let parts = match shape.is_packed() {
            true => Parts::from_slice(&[ins!(self.emitter, splat(shape.register(), self.as_lane_of(shape)))]),
            false => self.parts(),
        };
        self.emitter.value(shape, parts.into_iter().cycle().take(shape.registers()))
    }

    pub fn lane(self, index: u32) -> Self {
        let (emitter, shape, scalar) = (self.emitter, self.shape, self.shape.with_lanes(1));
        if !shape.is_packed() {
            let first = index as usize * shape.limbs();
            return emitter.value(scalar, (first..first + shape.limbs()).map(|limb| self.part(limb)));
        }
        let (register, position) = self.place_of(index);
        let lane = match emitter.definition(register) {
            Some(InstructionData::Unary { opcode: Opcode::Splat, arg }) => arg,
            Some(InstructionData::TernaryImm8 { args, imm, .. }) if u32::from(imm) == position => args[1],
            _ => ins!(emitter, extractlane(register, position as u8)),
        };
        self.scalar_from_lane(lane)
    }

    pub(super) fn scalar_from_lane(self, lane: clif::Value) -> Self {
        let emitter = self.emitter;
        match self.shape.is_mask() {
            true => emitter.value(Shape::BOOL, [emitter.fit(lane, types::I8, false)]).canonical(),
            false => emitter.value(self.shape.with_lanes(1), [lane]),
        }
    }

    fn place_of(self, lane: u32) -> (clif::Value, u32) {
        let per_register = self.shape.lanes_per_register();
        (self.part((lane / per_register) as usize), lane % per_register)
    }

    pub fn lanes(self) -> impl Iterator<Item = Self> {
        (0..self.shape.lanes).map(move |index| self.lane(index))
    }

    pub fn with_lane(self, index: u32, scalar: Self) -> Self {
        let (shape, mut parts) = (self.shape, self.parts());
        if shape.is_packed() {
            let (register, position) = self.place_of(index);
            parts[(index / shape.lanes_per_register()) as usize] =
                ins!(self.emitter, insertlane(register, scalar.as_lane_of(shape), position as u8));
        } else {
            parts[index as usize * shape.limbs()..][..shape.limbs()].copy_from_slice(&scalar.parts());
        }
        self.emitter.value(shape, parts)
    }

    /// The vector with `scalar` at a position that is known at run time only.
    pub fn with_lane_at(self, index: Self, scalar: Self) -> Self {
        let numbers = self.emitter.lane_numbers(self.shape.with_element(Element::Int(32)));
        let chosen = numbers.compare(IntCC::Equal, index.resize(32, false).splat(numbers.shape));
        chosen.select(scalar.splat(self.shape), self)
    }

    /// The vector of one or more scalars.
    pub fn from_lanes(lanes: &[Self]) -> Self {
        let (emitter, shape) = (lanes[0].emitter, lanes[0].shape.with_lanes(lanes.len() as u32));
        if !shape.is_packed() {
            return emitter.value(shape, lanes.iter().flat_map(|lane| lane.parts()));
        }
        let register = |lanes: &[Self]| {
            let first = ins!(emitter, splat(shape.register(), lanes[0].as_lane_of(shape)));
            (1u8..).zip(&lanes[1..]).fold(first, |register, (position, lane)| {
                ins!(emitter, insertlane(register, lane.as_lane_of(shape), position))
            })
        };
        emitter.value(shape, lanes.chunks(shape.lanes_per_register() as usize).map(register))
    }

    /// Applies a scalar operation to each lane.
    pub fn map_lanes(self, change: impl FnMut(Self) -> Self) -> Self {
        Self::from_lanes(&self.lanes().map(change).collect::<Vec<_>>())
    }

    /// Applies a scalar operation to each pair of lanes.
    pub fn zip_lanes(self, other: Self, mut combine: impl FnMut(Self, Self) -> Self) -> Self {
        let mut others = other.lanes();
        self.map_lanes(|lane| combine(lane, others.next().expect("as many lanes")))
    }

    /// The vector whose lanes each come from a lane of one of `sources`, or do not matter.
    pub fn shuffle(sources: &[Self], picks: &[Option<(usize, u32)>]) -> Self {
        let (emitter, shape) = (sources[0].emitter, sources[0].shape.with_lanes(picks.len() as u32));
        let Some(&first) = picks.iter().flatten().next() else { return emitter.integer(shape, 0) };
        let lane = |(source, lane): (usize, u32)| sources[source].lane(lane);
        if picks.iter().flatten().all(|&pick| pick == first) {
            return lane(first).splat(shape);
        }
        if !sources.iter().all(|source| source.shape.is_packed()) {
            return Self::from_lanes(&picks.iter().map(|pick| lane(pick.unwrap_or(first))).collect::<Vec<_>>());
        }
        let sources: Vec<_> = sources.iter().map(|source| source.in_container(shape.container)).collect();
        let register = |picks: &[Option<(usize, u32)>]| {
            let places: Vec<_> =
                picks.iter().map(|pick| pick.map(|(source, lane)| sources[source].place_of(lane))).collect();
            let picked = emitter.pick_lanes(&places, shape.container.bytes() as usize);
            emitter.retype(picked.unwrap_or(sources[0].register()), shape.register())
        };
        emitter.value(shape, picks.chunks(shape.lanes_per_register() as usize).map(register))
    }

    /// The vector of some lanes of this one.
    pub fn pick(self, lanes: impl IntoIterator<Item = u32>) -> Self {
        Self::shuffle(&[self], &lanes.into_iter().map(|lane| Some((0, lane))).collect::<Vec<_>>())
    }

    /// The lanes of several vectors, one after another.
    pub fn concatenate(vectors: &[Self]) -> Self {
        let lanes = |(source, vector): (usize, &Self)| (0..vector.shape.lanes).map(move |lane| Some((source, lane)));
        Self::shuffle(vectors, &vectors.iter().enumerate().flat_map(lanes).collect::<Vec<_>>())
    }

    /// Combines all lanes in any order, by halving the vector.
    pub fn reduce(self, combine: impl Fn(Self, Self) -> Self) -> Self {
        let (mut vector, mut odd_lanes) = (self, Vec::new());
        while vector.shape.lanes > 1 {
            let (lanes, half) = (vector.shape.lanes, vector.shape.lanes / 2);
            odd_lanes.extend((lanes % 2 == 1).then(|| vector.lane(lanes - 1)));
            let [low, high] = [0..half, half..2 * half].map(|range: Range<u32>| vector.pick(range));
            vector = combine(low, high);
        }
        odd_lanes.into_iter().fold(vector, combine)
    }

    /// A mask with lanes of another width. Any other value has one container only.
    pub fn in_container(self, container: clif::Type) -> Self {
        if self.shape.container == container { self } else { self.repack(container, true) }
    }

    /// The value in the usual shape of its type.
    pub fn in_usual_shape(self) -> Self {
        self.in_container(self.shape.with_element(self.shape.element).container)
    }

    /// Cuts or extends the containers of a packed vector of integers, and leaves its element type as it is.
    pub(super) fn repack(self, container: clif::Type, signed: bool) -> Self {
        let (emitter, mut shape, mut parts) = (self.emitter, self.shape, self.parts());
        while shape.container.bits() < container.bits() {
            let halves = match signed {
                true => [Opcode::SwidenLow, Opcode::SwidenHigh],
                false => [Opcode::UwidenLow, Opcode::UwidenHigh],
            };
            let narrow = shape.register();
            shape.container = shape.container.double_width().expect("narrower than another container");
            let half = |index: usize| emitter.unary(halves[index % 2], narrow, parts[index / 2]);
            parts = (0..shape.registers()).map(half).collect();
        }
        while shape.container.bits() > container.bits() {
            shape.container = shape.container.half_width().expect("wider than another container");
            let size = shape.container.bytes() as usize;
            let join = |pair: &[clif::Value]| {
                let (low, high) = (pair[0], pair[pair.len() - 1]);
                if shape.is_mask() && size < 4 {
                    return ins!(emitter, snarrow(low, high));
                }
                let picks = std::array::from_fn(|byte| (byte / size * 2 * size + byte % size) as u8);
                emitter.retype(emitter.pick_bytes(low, high, picks), vector_of(shape.container))
            };
            parts = parts.chunks(2).map(join).collect();
        }
        emitter.value(shape, parts)
    }
}
