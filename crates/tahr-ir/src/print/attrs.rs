//! Attributes and locations.

use super::Printer;
use crate::{Attr, AttrKind, Location, LocationKind, NamedAttr, Signedness, Type, with_stack};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ShowType {
    Always,
    /// Not `i64` and `f64`, which a bare number has anyway.
    UnlessImplied,
    Never,
}

impl Printer<'_> {
    /// Writes an attribute.
    pub fn attr(&mut self, attr: Attr) {
        self.aliased_attr(attr, ShowType::Always);
    }

    /// Writes an attribute without the `: type` that it may have.
    pub fn attr_without_type(&mut self, attr: Attr) {
        self.aliased_attr(attr, ShowType::Never);
    }

    pub(super) fn attr_in_list(&mut self, attr: Attr) {
        self.aliased_attr(attr, ShowType::UnlessImplied);
    }

    /// Writes a dialect's attribute without its `#dialect.name`.
    pub fn stripped_attr(&mut self, attr: Attr) {
        match attr.kind() {
            AttrKind::Custom(value) if self.options.local || value.0.alias().is_none() => value.0.print(self),
            _ => self.attr(attr),
        }
    }

    /// Writes `{name = value, flag}`.
    pub fn dictionary(&mut self, entries: &[NamedAttr]) {
        self.list("{", "}", entries, |p, &(name, value)| {
            p.keyword_or_string(name);
            if !matches!(value.kind(), AttrKind::Unit) {
                p.text(" = ");
                p.attr(value);
            }
        });
    }

    fn aliased_attr(&mut self, attr: Attr, show: ShowType) {
        match attr.kind() {
            AttrKind::Integer(..) | AttrKind::Float(..) => self.plain_attr(attr, show),
            _ if self.alias(attr, false) => {}
            _ => with_stack(|| self.plain_attr(attr, show)),
        }
    }

    /// Writes an integer or a float with no type, and says whether a float had to be written as its bits.
    pub(super) fn number(&mut self, number: &AttrKind) -> bool {
        match number {
            AttrKind::Integer(value, ty) if *ty == Type::i1() => {
                self.text(if value.is_zero() { "false" } else { "true" })
            }
            AttrKind::Integer(value, ty) if ty.signedness() == Some(Signedness::Unsigned) => {
                write!(self, "{}", value.unsigned())
            }
            AttrKind::Integer(value, _) => match value.to_i64() {
                Some(small) => self.integer(small),
                None => write!(self, "{}", value.signed()),
            },
            AttrKind::Float(value, _) => match value.decimal() {
                Some(text) => self.text(&text),
                None => {
                    write!(self, "0x{:X}", value.bits());
                    return true;
                }
            },
            _ => {}
        }
        false
    }

    /// Writes an attribute itself, even if it has an alias.
    pub(super) fn plain_attr(&mut self, attr: Attr, mut show: ShowType) {
        match attr.kind() {
            number @ (AttrKind::Integer(_, ty) | AttrKind::Float(_, ty)) => {
                let implied = !self.number(number) && (*ty == Type::i64() || *ty == Type::f64());
                if *ty == Type::i1() || (implied && show == ShowType::UnlessImplied) {
                    show = ShowType::Never;
                }
            }
            AttrKind::Unit => self.text("unit"),
            AttrKind::String(bytes, _) => self.string(bytes),
            AttrKind::Type(ty) => self.ty(*ty),
            AttrKind::Array(elements) => self.list("[", "]", elements.iter().copied(), Self::attr_in_list),
            AttrKind::Dictionary(entries) => self.dictionary(entries),
            AttrKind::Symbol(path) => {
                for (depth, name) in path.iter().enumerate() {
                    self.text(if depth == 0 { "" } else { "::" });
                    self.symbol_name(name);
                }
            }
            AttrKind::AffineMap(map) => self.list("affine_map<", ">", [map], Self::affine_map),
            AttrKind::IntegerSet(set) => self.list("affine_set<", ">", [set], Self::integer_set),
            AttrKind::Strided(layout) => {
                self.list("strided<[", "]", layout.strides.iter().copied(), Self::size);
                if layout.offset != 0 {
                    self.text(", offset: ");
                    self.size(layout.offset);
                }
                self.text(">");
            }
            AttrKind::DenseArray(element, values) => self.dense_array(*element, values),
            AttrKind::Dense(_) | AttrKind::DenseStrings(..) => {
                self.list("dense<", ">", [attr], |p, attr| p.elements(attr, true))
            }
            AttrKind::DenseResource(key, _) => {
                self.resources.push(key);
                self.list("dense_resource<", ">", [*key], Self::keyword_or_string);
            }
            // The one index into a shape of rank 0 has no numbers, which would print as nothing.
            AttrKind::Sparse(_, values, ty)
                if ty.rank() == Some(0) && values.ty().and_then(Type::element_count) == Some(1) =>
            {
                self.list("sparse<[[]], ", ">", [*values], |p, values| p.elements(values, true));
            }
            AttrKind::Sparse(indices, values, _) => {
                let parts = [(*indices, false), (*values, true)];
                let any = values.ty().and_then(Type::element_count) != Some(0);
                self.list("sparse<", ">", parts.into_iter().filter(|_| any), |p, (part, hex)| p.elements(part, hex));
            }
            AttrKind::Distinct(id, inner) => {
                let next = self.distinct.len();
                let number = *self.distinct.entry(*id).or_insert(next);
                write!(self, "distinct[{number}]");
                self.list("<", ">", Some(*inner).filter(|&inner| inner != Attr::unit()), Self::attr);
            }
            AttrKind::Location(location) => self.list("loc(", ")", [*location], Self::location_body),
            AttrKind::Opaque(dialect, text, _) => self.dialect_item("#", dialect, |p| p.text(text)),
            AttrKind::Custom(value) => self.custom("#", value),
        }
        if let Some(ty) = attr.ty().filter(|&ty| show != ShowType::Never && ty != Type::none()) {
            self.text(" : ");
            self.ty(ty);
        }
    }

    pub(super) fn inner_location(&mut self, location: Location) {
        if !self.alias(location.into(), true) {
            with_stack(|| self.location_body(location));
        }
    }

    pub(super) fn location_body(&mut self, location: Location) {
        let (line, column) = location.start();
        match location.kind() {
            LocationKind::Unknown => self.text("unknown"),
            LocationKind::File(file) | LocationKind::Range(file, ..) => {
                self.string(file.as_bytes());
                write!(self, ":{line}:{column}");
                match *location.kind() {
                    LocationKind::Range(_, end, last) if end != line => write!(self, " to {end}:{last}"),
                    LocationKind::Range(_, _, last) if last != column => write!(self, " to :{last}"),
                    _ => {}
                }
            }
            LocationKind::Name(name, child) => {
                self.string(name.as_bytes());
                if *child != Location::unknown() {
                    self.list("(", ")", [*child], Self::inner_location);
                }
            }
            LocationKind::CallSite(callee, caller) => {
                self.list("callsite(", " at ", [*callee], Self::inner_location);
                self.list("", ")", [*caller], Self::inner_location);
            }
            LocationKind::Fused(parts, metadata) => {
                self.text("fused");
                if let Some(metadata) = metadata {
                    self.list("<", ">", [*metadata], Self::attr);
                }
                self.list("[", "]", parts.iter().copied(), Self::inner_location);
            }
        }
    }
}
