//! The contents of dense attributes.

use super::Printer;
use crate::dense::unpack;
use crate::{Attr, AttrKind, Dense, Type, TypeKind};

/// With more elements than this, the bytes are written in hexadecimal.
const MOST_IN_DECIMAL: usize = 100;

impl Printer<'_> {
    pub(super) fn dense_array(&mut self, element: Type, values: &[i64]) {
        self.list("array<", if values.is_empty() { "" } else { ": " }, [element], Self::ty);
        let size = Dense::element_size(element).unwrap_or(8).min(8);
        self.list("", ">", values, |p, value| _ = p.number(&unpack(element, &value.to_le_bytes()[..size])));
    }

    pub(super) fn elements(&mut self, attr: Attr, allow_hex: bool) {
        match attr.kind() {
            AttrKind::DenseStrings(strings, _) if strings.len() == 1 => self.string(&strings[0]),
            AttrKind::DenseStrings(strings, ty) => {
                self.nested_lists(*ty, strings.len(), |p, at| p.string(&strings[at]))
            }
            AttrKind::Dense(dense) if dense.is_splat() => self.element(dense, 0),
            AttrKind::Dense(dense) if allow_hex && dense.len() > MOST_IN_DECIMAL => match dense.ty().scalar().width() {
                Some(1) => {
                    let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit & 1);
                    self.hex_string(&dense.bytes().chunks(8).map(pack).collect::<Vec<_>>());
                }
                _ => self.hex_string(dense.bytes()),
            },
            AttrKind::Dense(dense) => self.nested_lists(dense.ty(), dense.len(), |p, at| p.element(dense, at)),
            _ => self.attr(attr),
        }
    }

    fn element(&mut self, dense: &Dense, position: usize) {
        let (ty, bytes) = (dense.ty().scalar(), dense.element_bytes(position));
        if let TypeKind::Complex(part) = ty.kind() {
            for (before, half) in ["(", ","].into_iter().zip(bytes.chunks(bytes.len() / 2)) {
                self.text(before);
                self.number(&unpack(*part, half));
            }
            self.text(")");
        } else {
            self.number(&unpack(if ty.width() == Some(1) { Type::i1() } else { ty }, bytes));
        }
    }

    fn nested_lists(&mut self, ty: Type, count: usize, mut element: impl FnMut(&mut Self, usize)) {
        let shape = ty.shape().unwrap_or_default();
        // How many lists start at a position, which is also how many ended just before it.
        let boundaries = |position: usize| {
            let spans =
                shape.iter().rev().scan(1, |span, &size| Some(*span * size as usize).inspect(|&next| *span = next));
            spans.take_while(|&span| position.is_multiple_of(span)).count()
        };
        self.separated(0..count, |p, position| {
            p.out.extend(std::iter::repeat_n('[', boundaries(position)));
            element(p, position);
            p.out.extend(std::iter::repeat_n(']', boundaries(position + 1)));
        });
    }
}
