//! Builtin types.

use super::{Parser, TokenKind};
use crate::{
    Attr, AttrKind, DYNAMIC, Diagnostic, FloatKind, FunctionType, MemRefType, Result, Signedness, TensorType, Type,
    TypeKind, VectorType,
};

const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

/// The digits and the signedness in a word such as `si32`.
fn integer_spelling(word: &str) -> Option<(&str, Signedness)> {
    let prefixes = [("i", Signedness::Signless), ("si", Signedness::Signed), ("ui", Signedness::Unsigned)];
    let (digits, signedness) = prefixes.iter().find_map(|&(prefix, sign)| Some((word.strip_prefix(prefix)?, sign)))?;
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some((digits, signedness))
}

fn is_vector_element(ty: Type) -> bool {
    ty.width().is_some() || matches!(ty.kind(), TypeKind::Custom(custom) if custom.0.is_element())
}

fn is_memref_element(ty: Type) -> bool {
    is_vector_element(ty)
        || ty.is_vector()
        || ty.is_memref()
        || matches!(ty.kind(), TypeKind::Complex(_) | TypeKind::Opaque(..))
}

fn is_tensor_element(ty: Type) -> bool {
    (is_memref_element(ty) && !ty.is_memref()) || matches!(ty.kind(), TypeKind::Custom(_))
}

impl Parser<'_> {
    /// Whether a type is next.
    pub fn at_type(&self) -> bool {
        let word = self.token.text;
        matches!(word, "(" | "index" | "none" | "complex" | "tuple" | "vector" | "tensor" | "memref")
            || self.at_kind(TokenKind::Bang)
            || integer_spelling(word).is_some()
            || FloatKind::from_name(word).is_some()
    }

    /// Takes a type.
    pub fn ty(&mut self) -> Result<Type> {
        let common = match self.token.text {
            "i1" => Type::i1(),
            "i32" => Type::i32(),
            "i64" => Type::i64(),
            "f32" => Type::f32(),
            "f64" => Type::f64(),
            "index" => Type::index(),
            "none" => Type::none(),
            _ => return self.nested(Self::uncommon_type),
        };
        self.advance();
        Ok(common)
    }

    /// Takes `:` and a type.
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// Takes one or more types with commas between them.
    pub fn types(&mut self) -> Result<Vec<Type>> {
        self.separated(Self::ty)
    }

    /// Takes `-> T` or `-> (T, ...)`, if an arrow is next.
    pub fn optional_arrow_types(&mut self) -> Result<Vec<Type>> {
        if self.at("->") { self.arrow_types() } else { Ok(Vec::new()) }
    }

    /// Takes `-> T` or `-> (T, ...)`.
    pub fn arrow_types(&mut self) -> Result<Vec<Type>> {
        self.expect("->")?;
        if self.at("(") { self.list("(", ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// Takes a type that must be a function type.
    pub fn function_type(&mut self) -> Result<&'static FunctionType> {
        let (location, ty) = (self.location(), self.ty()?);
        ty.as_function()
            .ok_or_else(|| Diagnostic::error(location, format_args!("expected a function type, found {ty}")))
    }

    fn uncommon_type(&mut self) -> Result<Type> {
        let word = self.token.text;
        let body: fn(&mut Self) -> Result<Type> = match word {
            "(" => return Ok(Type::function(&self.list("(", ")", Self::ty)?, &self.arrow_types()?)),
            "memref" => Self::memref_body,
            "vector" => Self::vector_body,
            "tensor" => Self::tensor_body,
            "complex" => |p| {
                let part = p.element_type("complex number", |ty| ty.is_integer() || ty.is_float())?;
                Ok(Type::new(TypeKind::Complex(part)))
            },
            "tuple" => |p| Ok(Type::new(TypeKind::Tuple(if p.at(">") { Vec::new() } else { p.types()? }))),
            _ if self.at_kind(TokenKind::Bang) => return self.dialect_type(),
            _ => return self.number_type(),
        };
        self.advance();
        self.between("<", ">", body)
    }

    fn number_type(&mut self) -> Result<Type> {
        let kind = if let Some((digits, signedness)) = integer_spelling(self.token.text) {
            let width = digits.parse().ok().filter(|&width| width <= MAX_INTEGER_WIDTH);
            let too_wide = || self.error(format_args!("an integer type has at most {MAX_INTEGER_WIDTH} bits"));
            TypeKind::Integer(width.ok_or_else(too_wide)?, signedness)
        } else {
            TypeKind::Float(FloatKind::from_name(self.token.text).ok_or_else(|| self.expected("a type"))?)
        };
        self.advance();
        Ok(Type::new(kind))
    }

    fn element_type(&mut self, of: &str, allowed: fn(Type) -> bool) -> Result<Type> {
        let (location, ty) = (self.location(), self.ty()?);
        if allowed(ty) {
            Ok(ty)
        } else {
            Err(Diagnostic::error(location, format_args!("a {of} cannot be made of {ty}")))
        }
    }

    /// Takes a size of a shape. In `0x4xf32` that is the 0.
    pub fn dimension(&mut self) -> Result<i64> {
        if self.token.text.starts_with("0x") {
            self.advance_by(1);
            return Ok(0);
        }
        if self.at_kind(TokenKind::Integer) { self.integer() } else { Err(self.expected("a size")) }
    }

    /// Takes the `x` between sizes, which is also the start of the word `xf32`.
    pub fn dimension_separator(&mut self) -> Result {
        if !self.token.text.starts_with('x') {
            return Err(self.expected("'x' after a size"));
        }
        self.advance_by(1);
        Ok(())
    }

    /// Takes `4x?x`: any number of sizes, each with its `x`.
    pub fn shape(&mut self) -> Result<Vec<i64>> {
        let mut shape = Vec::new();
        while self.at_kind(TokenKind::Integer) || self.at("?") {
            shape.push(if self.eat("?") { DYNAMIC } else { self.dimension()? });
            self.dimension_separator()?;
        }
        Ok(shape)
    }

    fn shape_or_unranked(&mut self) -> Result<Option<Vec<i64>>> {
        if self.eat("*") { self.dimension_separator().map(|()| None) } else { self.shape().map(Some) }
    }

    fn vector_body(&mut self) -> Result<Type> {
        let (mut shape, mut scalable) = (Vec::new(), Vec::new());
        while self.at_kind(TokenKind::Integer) || self.at("[") {
            scalable.push(self.at("["));
            let location = self.location();
            match if self.at("[") { self.between("[", "]", Self::dimension)? } else { self.dimension()? } {
                0 => return Err(Diagnostic::error(location, "a vector's sizes must be positive")),
                size => shape.push(size),
            }
            self.dimension_separator()?;
        }
        Ok(VectorType { shape, scalable, element: self.element_type("vector", is_vector_element)? }.into())
    }

    fn tensor_body(&mut self) -> Result<Type> {
        let (shape, element) = (self.shape_or_unranked()?, self.element_type("tensor", is_tensor_element)?);
        match (shape, self.eat(",")) {
            (None, false) => Ok(Type::new(TypeKind::UnrankedTensor(element))),
            (None, true) => Err(self.error("an unranked tensor cannot have an encoding")),
            (Some(shape), more) => {
                Ok(TensorType { shape, element, encoding: more.then(|| self.attr()).transpose()? }.into())
            }
        }
    }

    fn memref_body(&mut self) -> Result<Type> {
        let (shape, element) = (self.shape_or_unranked()?, self.element_type("memref", is_memref_element)?);
        let (mut layout, mut memory_space) = (None, None);
        while self.eat(",") {
            let (location, attr) = (self.location(), self.attr()?);
            let fail = |message: String| Err(Diagnostic::error(location, message));
            match (layout_rank(attr), &shape) {
                _ if memory_space.is_some() => {
                    return fail("the memory space must be the last part of a memref".into());
                }
                (Some(_), None) => return fail("an unranked memref cannot have a layout".into()),
                (Some(rank), Some(shape)) if rank != shape.len() => {
                    return fail(format!("the layout has {rank} dimensions, but the memref has {}", shape.len()));
                }
                (Some(_), _) => layout = Some(attr),
                (None, _) if is_memory_space(attr) => memory_space = Some(attr),
                (None, _) => return fail(format!("{attr} is neither a layout nor a memory space")),
            }
        }
        Ok(match shape {
            Some(shape) => MemRefType { shape, element, layout, memory_space }.into(),
            None => Type::unranked_memref(element, memory_space),
        })
    }
}

fn layout_rank(attr: Attr) -> Option<usize> {
    match attr.kind() {
        AttrKind::AffineMap(map) => Some(map.dims()),
        AttrKind::Strided(layout) => Some(layout.strides.len()),
        _ => None,
    }
}

fn is_memory_space(attr: Attr) -> bool {
    use AttrKind::{Custom, Dictionary, Integer, Opaque, String};
    matches!(attr.kind(), Integer(..) | String(..) | Dictionary(_) | Opaque(..) | Custom(_))
}
