//! Values as rows of bits. Lanes follow one another with no gaps, as they do in memory.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types;

use super::{Element, Shape, Val, low_bits};

impl Val<'_> {
    /// The integers with the same bits as these floats.
    pub fn to_bits(self) -> Self {
        self.bitcast(self.shape.with_element(Element::Int(self.width())))
    }

    /// The same bits as another type of the same size.
    pub fn bitcast(self, to: Shape) -> Self {
        let from = self.shape;
        if (from.element, from.lanes) == (to.element, to.lanes) {
            return self;
        }
        if from.is_plain() && to.is_plain() && from.is_packed() == to.is_packed() {
            return self.map(|part| self.emitter.retype(part, to.register())).viewed_as(to);
        }
        Self::from_words(to, &self.to_words())
    }

    /// The bits in words of 64, with zeros after the last.
    pub(super) fn to_words(self) -> Vec<Self> {
        let (emitter, shape) = (self.emitter, self.shape);
        let pieces: Vec<(Self, u32)> = if shape.is_mask() {
            let per_register = shape.lanes_per_register();
            let signs = |(index, part)| {
                let count = per_register.min(shape.lanes - index * per_register);
                let signs = emitter.fit(ins!(emitter, vhigh_bits(types::I32, part)), types::I64, false);
                (emitter.value(Shape::WORD, [signs]) & low_bits(count) as i64, count)
            };
            (0..).zip(self.parts()).map(signs).collect()
        } else {
            let limbs = |lane: Self| {
                let limbs = lane.to_bits().resize(shape.width().next_multiple_of(64), false).limbs();
                (0..).zip(limbs).map(|(index, limb)| (limb, (shape.width() - 64 * index).min(64)))
            };
            self.lanes().flat_map(limbs).collect()
        };
        let (mut words, mut used) = (Vec::<Self>::new(), 64);
        for (piece, count) in pieces {
            if let Some(last) = words.last_mut().filter(|_| used < 64) {
                *last = *last | (piece << used);
            }
            if used + count > 64 {
                words.push(if used == 64 { piece } else { piece >> (64 - used) });
            }
            used = (used + count - 1) % 64 + 1;
        }
        words
    }

    /// The value with the first bits of `words`.
    pub(super) fn from_words(shape: Shape, words: &[Self]) -> Self {
        let emitter = words[0].emitter;
        let word_at = |position: u32| {
            let (index, offset) = ((position / 64) as usize, position % 64);
            match words.get(index + 1) {
                _ if offset == 0 => words[index],
                Some(&next) if offset + shape.width() > 64 => (words[index] >> offset) | (next << (64 - offset)),
                _ => words[index] >> offset,
            }
        };
        if shape.is_mask() {
            // Each lane gets the byte with its own bit, and tests that bit.
            let bytes = shape.with_element(Element::Int(8));
            let packed: Vec<_> = (0..shape.lanes).step_by(8).map(|lane| word_at(lane).resize(8, false)).collect();
            let spread = Self::from_lanes(&packed).pick((0..shape.lanes).map(|lane| lane / 8));
            let own_bits = emitter.constant(bytes, |lane| [1 << (lane % 8)]);
            return (spread & own_bits).compare(IntCC::Equal, own_bits);
        }
        let padded = Shape::new(Element::Int(shape.width().next_multiple_of(64)), 1);
        let lane = |index: u32| {
            let limbs = (0..shape.width()).step_by(64).map(|offset| word_at(index * shape.width() + offset).register());
            emitter.value(padded, limbs).resize(shape.width(), false).bitcast(shape.with_lanes(1))
        };
        Self::from_lanes(&(0..shape.lanes).map(lane).collect::<Vec<_>>())
    }
}
