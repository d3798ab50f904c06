//! Attributes that hold the elements of a shaped type: dense, sparse and resource.

use super::attrs::Literal;
use super::lexer::{hex_byte, unescape};
use super::{Parser, TokenKind};
use crate::{Attr, AttrKind, DYNAMIC, Dense, Diagnostic, Location, Result, Type, TypeKind};

/// Elements as they were written, before their type is read.
struct Elements<'a> {
    location: Location,
    /// `None` for a single element outside any list.
    shape: Option<Vec<i64>>,
    parts: Vec<Literal<'a>>,
    /// How many elements were pairs in parentheses.
    pairs: usize,
}

/// The bytes that `"0x..."` spells.
pub(super) fn hex_bytes(quoted: &str) -> Option<Vec<u8>> {
    quoted.strip_prefix("\"0x")?.strip_suffix('"')?.as_bytes().chunks(2).map(hex_byte).collect()
}

/// In hexadecimal, `i1` elements are packed eight to a byte, and a byte of equal bits is a splat.
fn unpack_bits(bytes: Vec<u8>, count: usize) -> Option<Vec<u8>> {
    match bytes[..] {
        [splat @ (0 | 0xff)] => Some(vec![splat & 1]),
        _ => {
            (bytes.len() == count.div_ceil(8)).then(|| (0..count).map(|bit| bytes[bit / 8] >> (bit % 8) & 1).collect())
        }
    }
}

impl<'a> Parser<'a> {
    fn elements(&mut self) -> Result<Elements<'a>> {
        let mut elements = Elements { location: self.location(), shape: None, parts: Vec::new(), pairs: 0 };
        if self.at(">") {
            return Ok(elements);
        }
        let mut shape = self.element_list(&mut elements)?;
        shape.reverse();
        elements.shape = Some(shape).filter(|shape| !shape.is_empty());
        Ok(elements)
    }

    /// Takes an element or a list, and gives its shape from the innermost size out.
    fn element_list(&mut self, elements: &mut Elements<'a>) -> Result<Vec<i64>> {
        if self.at("[") {
            let mut inner: Option<Vec<i64>> = None;
            let items = self.nested(|p| {
                p.list("[", "]", |p| {
                    let shape = p.element_list(elements)?;
                    match inner.replace(shape).is_none_or(|earlier| Some(earlier) == inner) {
                        true => Ok(()),
                        false => Err(p.error("the lists at one depth must all have the same shape")),
                    }
                })
            })?;
            let mut shape = inner.unwrap_or_default();
            shape.push(items.len() as i64);
            return Ok(shape);
        }
        if self.eat("(") {
            elements.parts.extend([self.literal()?, self.between(",", ")", Self::literal)?]);
            elements.pairs += 1;
        } else if self.at_kind(TokenKind::String) {
            elements.parts.push(Literal { token: self.advance(), negative: false });
        } else {
            elements.parts.push(self.literal()?);
        }
        Ok(Vec::new())
    }

    fn elements_type(&mut self, known: Option<Type>, start: Location) -> Result<(Type, &'static [i64])> {
        let ty = known.map_or_else(|| self.colon_type(), Ok)?;
        let shape = ty.shape().filter(|shape| !shape.contains(&DYNAMIC));
        let message = || format!("elements need a vector or tensor type of static shape, not {ty}");
        Ok((ty, shape.ok_or_else(|| Diagnostic::error(start, message()))?))
    }

    fn pack(&self, elements: &Elements, ty: Type) -> Result<Attr> {
        let fail = |message: String| Diagnostic::error(elements.location, message);
        match &elements.shape {
            Some(shape) if Some(&shape[..]) != ty.shape() => {
                return Err(fail(format!("the elements have the shape {shape:?}, which is not that of {ty}")));
            }
            None if elements.parts.is_empty() && ty.element_count() != Some(0) => {
                return Err(fail(format!("there are no elements, but {ty} has some")));
            }
            _ => {}
        }
        let is_string = |part: &Literal| part.token.kind == TokenKind::String;
        let (part_type, pairs) = match ty.scalar().kind() {
            TypeKind::Complex(part) => (*part, elements.parts.len().div_ceil(2)),
            _ => (ty.scalar(), 0),
        };
        let Some(size) = Dense::element_size(part_type) else {
            if !elements.parts.iter().all(is_string) {
                return Err(fail(format!("the elements of {ty} must be strings")));
            }
            let mut strings: Vec<_> = elements.parts.iter().map(|part| unescape(part.token.text)).collect();
            if strings.iter().all(|string| *string == strings[0]) {
                strings.truncate(1);
            }
            return Ok(Attr::new(AttrKind::DenseStrings(strings, ty)));
        };
        let mut bytes = Vec::new();
        match elements.parts[..] {
            [hex] if elements.shape.is_none() && is_string(&hex) => {
                bytes = hex_bytes(hex.token.text)
                    .ok_or_else(|| fail("expected \"0x\" and pairs of hexadecimal digits".into()))?;
                if ty.scalar().width() == Some(1) {
                    let count = ty.element_count().map_or(usize::MAX, |count| count as usize);
                    bytes = unpack_bits(bytes, count).ok_or_else(|| fail(format!("these bits do not fill {ty}")))?;
                }
            }
            _ if elements.pairs != pairs => {
                return Err(fail(format!(
                    "complex elements, and only those, are pairs such as (1.0, 2.0); the type is {ty}"
                )));
            }
            _ => {
                for &part in &elements.parts {
                    match self.number(part, part_type)? {
                        AttrKind::Integer(value, _) => value.write_le_bytes(size, &mut bytes),
                        AttrKind::Float(value, _) => bytes.extend(&value.bits().to_le_bytes()[..size]),
                        _ => unreachable!("a literal is an integer or a float"),
                    }
                }
            }
        }
        let length = bytes.len();
        Dense::from_bytes(ty, bytes).map(Attr::from).ok_or_else(|| fail(format!("{length} bytes do not fill {ty}")))
    }

    pub(super) fn dense(&mut self, known: Option<Type>) -> Result<Attr> {
        let elements = self.between("<", ">", Self::elements)?;
        let (ty, _) = self.elements_type(known, elements.location)?;
        self.pack(&elements, ty)
    }

    pub(super) fn dense_resource(&mut self, known: Option<Type>) -> Result<Attr> {
        let (start, key) = (self.location(), self.between("<", ">", Self::keyword_or_string)?);
        Ok(Attr::new(AttrKind::DenseResource(key, self.elements_type(known, start)?.0)))
    }

    pub(super) fn sparse(&mut self, known: Option<Type>) -> Result<Attr> {
        let (indices, values) = self.between("<", ">", |p| {
            let indices = p.elements()?;
            if !p.at(">") {
                p.expect(",")?;
            }
            Ok((indices, p.elements()?))
        })?;
        let (ty, shape) = self.elements_type(known, indices.location)?;
        let fail = |message: String| Err(Diagnostic::error(indices.location, message));
        let rank = shape.len() as i64;
        let index_shape = indices.shape.clone().unwrap_or_else(|| vec![i64::from(!indices.parts.is_empty()), rank]);
        let value_shape = values.shape.clone().unwrap_or_else(|| vec![index_shape[0]]);
        if value_shape != index_shape[..1] || (index_shape[1..] != [rank] && (rank != 1 || index_shape.len() != 1)) {
            return fail(format!(
                "indices of shape {index_shape:?} and values of shape {value_shape:?} do not fit {ty}"
            ));
        }
        let packed = self.pack(&indices, Type::tensor(&index_shape, Type::i64()))?;
        let positions = packed.as_dense().into_iter().flat_map(Dense::iter).filter_map(Attr::as_i64);
        if let Some((index, size)) =
            positions.zip(shape.iter().cycle()).find(|(index, size)| !(0..**size).contains(index))
        {
            return fail(format!("the index {index} is outside a dimension of size {size}"));
        }
        Ok(Attr::new(AttrKind::Sparse(packed, self.pack(&values, Type::tensor(&value_shape, ty.scalar()))?, ty)))
    }
}
