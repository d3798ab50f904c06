//! The packed numbers of a `dense<...>` attribute.

use crate::{Attr, AttrKind, Float, Int, Type, TypeKind};

/// The elements of a constant of static shape, row-major and little-endian, each in a whole number of bytes.
/// Where all are equal only one is stored, so a splat is cheap at any size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dense {
    ty: Type,
    bytes: Vec<u8>,
}

impl Dense {
    /// Packs every element of `ty`, or a single one that stands for all. A complex number is an array of two.
    ///
    /// # Panics
    /// If the elements are not numbers, or not as many as `ty` has.
    pub fn new(ty: Type, elements: impl IntoIterator<Item = Attr>) -> Self {
        let mut bytes = Vec::new();
        for element in elements {
            for part in element.as_array().unwrap_or(&[element]) {
                let size = part.ty().and_then(Self::element_size).expect("dense elements are numbers");
                match part.kind() {
                    AttrKind::Integer(value, _) => value.write_le_bytes(size, &mut bytes),
                    AttrKind::Float(value, _) => bytes.extend(&value.bits().to_le_bytes()[..size]),
                    _ => panic!("dense elements are numbers"),
                }
            }
        }
        Self::from_bytes(ty, bytes).expect("one element, or as many as the type has")
    }

    /// Takes the packed bytes of every element of `ty`, or of a single one; `None` if their number is neither.
    pub fn from_bytes(ty: Type, mut bytes: Vec<u8>) -> Option<Self> {
        let size = Self::element_size(ty.element()?)?;
        let total = ty.element_count().and_then(|count| usize::try_from(count).ok()?.checked_mul(size));
        if bytes.len() != size && Some(bytes.len()) != total {
            return None;
        }
        if bytes.len() > size && bytes.chunks_exact(size).all(|element| element == &bytes[..size]) {
            bytes = bytes[..size].to_vec();
        }
        Some(Self { ty, bytes })
    }

    /// How many bytes an element of an integer, `index`, float or complex type takes.
    pub fn element_size(element: Type) -> Option<usize> {
        match element.kind() {
            TypeKind::Complex(part) => Some(2 * Self::element_size(*part)?),
            _ => Some(element.width()?.div_ceil(8).max(1) as usize),
        }
    }

    /// The shaped type.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The stored bytes: one element's for a splat.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// How many elements the type has; a count beyond `usize` saturates.
    pub fn len(&self) -> usize {
        self.ty.element_count().map_or(usize::MAX, |count| count as usize)
    }

    /// Whether the type has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether one stored element stands for all.
    pub fn is_splat(&self) -> bool {
        Self::element_size(self.ty.scalar()) == Some(self.bytes.len())
    }

    /// The bytes of the element at a row-major position.
    pub fn element_bytes(&self, position: usize) -> &[u8] {
        let size = Self::element_size(self.ty.scalar()).expect("checked on construction");
        if self.bytes.len() == size { &self.bytes } else { &self.bytes[position * size..][..size] }
    }

    /// The element at a row-major position.
    pub fn get(&self, position: usize) -> Attr {
        let (element, bytes) = (self.ty.scalar(), self.element_bytes(position));
        match element.kind() {
            TypeKind::Complex(part) => {
                Attr::array(bytes.chunks(bytes.len() / 2).map(|half| Attr::new(unpack(*part, half))))
            }
            _ => Attr::new(unpack(element, bytes)),
        }
    }

    /// Every element in row-major order; a splat repeats its one.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Attr> {
        (0..self.len()).map(|position| self.get(position))
    }
}

/// Reads one integer or float, without interning it.
pub(crate) fn unpack(ty: Type, bytes: &[u8]) -> AttrKind {
    match ty.as_float() {
        Some(kind) => {
            let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
            AttrKind::Float(Float::from_bits(kind, bits), ty)
        }
        None => AttrKind::Integer(Int::from_le_bytes(ty.width().unwrap_or(0), bytes), ty),
    }
}
