//! Types.

use super::Printer;
use super::aliases::LONGEST_PLAIN_TUPLE;
use crate::{CustomValue, DYNAMIC, Signedness, Type, TypeKind, Value, with_stack};

impl Printer<'_> {
    /// Writes a type.
    pub fn ty(&mut self, ty: Type) {
        match ty.kind() {
            TypeKind::Integer(width, signedness) => {
                self.text(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.integer((*width).into());
            }
            TypeKind::Index => self.text("index"),
            TypeKind::Float(kind) => self.text(kind.name()),
            TypeKind::None => self.text("none"),
            kind => with_stack(|| self.composite_type(ty, kind)),
        }
    }

    fn composite_type(&mut self, ty: Type, kind: &TypeKind) {
        let (name, parts) = match kind {
            TypeKind::Complex(part) => return self.list("complex<", ">", [*part], Self::ty),
            TypeKind::Tuple(parts) if parts.len() > LONGEST_PLAIN_TUPLE && self.alias(ty.into(), false) => return,
            TypeKind::Tuple(parts) => return self.tuple(parts),
            TypeKind::Function(function) => return self.functional_type(&function.inputs, &function.results),
            TypeKind::Opaque(dialect, text) => return self.dialect_item("!", dialect, |p| p.text(text)),
            TypeKind::Custom(value) => return self.custom("!", value),
            TypeKind::Vector(_) => ("vector<", [None, None]),
            TypeKind::Tensor(tensor) => ("tensor<", [tensor.encoding, None]),
            TypeKind::UnrankedTensor(_) => ("tensor<*x", [None, None]),
            TypeKind::MemRef(memref) => ("memref<", [memref.layout, memref.memory_space]),
            TypeKind::UnrankedMemRef(_, space) => ("memref<*x", [None, *space]),
            _ => return self.ty(ty),
        };
        self.text(name);
        for (dimension, &size) in ty.shape().unwrap_or_default().iter().enumerate() {
            if ty.as_vector().is_some_and(|vector| vector.scalable[dimension]) {
                self.list("[", "]", [size], Self::integer);
            } else {
                self.size(size);
            }
            self.text("x");
        }
        self.ty(ty.scalar());
        for part in parts.into_iter().flatten() {
            self.text(", ");
            if ty.is_memref() { self.attr_in_list(part) } else { self.attr(part) }
        }
        self.text(">");
    }

    pub(super) fn tuple(&mut self, parts: &[Type]) {
        self.list("tuple<", ">", parts.iter().copied(), Self::ty);
    }

    /// Writes a number, or `?` for [`DYNAMIC`].
    pub fn size(&mut self, size: i64) {
        if size == DYNAMIC { self.text("?") } else { self.integer(size) }
    }

    /// Writes types with commas between them.
    pub fn types(&mut self, types: &[Type]) {
        self.separated(types.iter().copied(), Self::ty);
    }

    /// Writes the types of values with commas between them.
    pub fn types_of(&mut self, values: &[Value]) {
        self.separated(values, |p, value| p.ty(value.ty(p.ir)));
    }

    /// Writes ` -> T` or ` -> (T, ...)`.
    pub fn arrow_types(&mut self, types: &[Type]) {
        match types {
            [only] if only.as_function().is_none() => self.list(" -> ", "", [*only], Self::ty),
            _ => self.list(" -> (", ")", types.iter().copied(), Self::ty),
        }
    }

    /// The same, or nothing if there are no types.
    pub fn optional_arrow_types(&mut self, types: &[Type]) {
        if !types.is_empty() {
            self.arrow_types(types);
        }
    }

    /// Writes `(A, B) -> C`.
    pub fn functional_type(&mut self, inputs: &[Type], results: &[Type]) {
        self.list("(", ")", inputs.iter().copied(), Self::ty);
        self.arrow_types(results);
    }

    pub(super) fn custom(&mut self, sigil: &str, value: &CustomValue) {
        let (dialect, mnemonic) = value.name().split_once('.').unwrap_or((value.name(), ""));
        self.dialect_item(sigil, dialect, |p| {
            p.text(mnemonic);
            value.0.print(p);
        });
    }

    /// Writes `!dialect.body` if the body is a word with at most a `<...>` after it, and else `!dialect<body>`.
    pub(super) fn dialect_item(&mut self, sigil: &str, dialect: &str, body: impl FnOnce(&mut Self)) {
        self.out.extend([sigil, dialect, "."]);
        let start = self.out.len();
        body(self);
        let text = &self.out[start..];
        let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_'));
        if !text.starts_with(|c: char| c.is_ascii_alphabetic())
            || !(rest.is_empty() || (rest.starts_with('<') && rest.ends_with('>')))
        {
            self.out.replace_range(start - 1..start, "<");
            self.text(">");
        }
    }
}
