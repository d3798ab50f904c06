//! Builtin attributes, apart from elements, affine structures and locations.

use std::sync::atomic::{AtomicU64, Ordering};

use dashu_int::ops::BitTest;
use rustc_hash::FxHashSet;

use super::{Parser, Token, TokenKind, integer_value};
use crate::{
    Attr, AttrKind, DYNAMIC, Diagnostic, Float, Int, NamedAttr, OpState, Result, Signedness, StridedLayout, Type,
};

/// A number or a truth value whose type may not be known yet.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    pub(super) token: Token<'a>,
    pub(super) negative: bool,
}

impl<'a> Parser<'a> {
    /// Takes an attribute.
    pub fn attr(&mut self) -> Result<Attr> {
        self.nested(|p| p.any_attr(None))
    }

    /// Takes an attribute that is written without its type, since that is known.
    pub fn attr_of_type(&mut self, ty: Type) -> Result<Attr> {
        self.nested(|p| p.any_attr(Some(ty)))
    }

    fn any_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let word: fn(&mut Self, Option<Type>) -> Result<Attr> = match (self.token.kind, self.token.text) {
            (TokenKind::Integer | TokenKind::Float, _) | (_, "-") => return self.number_attr(ty),
            (TokenKind::Hash, _) => return self.dialect_attr(),
            (TokenKind::Symbol, _) => return self.symbol_reference(),
            (TokenKind::String, _) => {
                let bytes = self.string()?;
                let ty = if ty.is_some() { ty } else { self.optional_attr_type()? };
                return Ok(Attr::new(AttrKind::String(bytes, ty)));
            }
            (_, "[") => return self.list("[", "]", Self::attr).map(Attr::array),
            (_, "{") => return self.dictionary().map(Attr::dictionary),
            (_, "true") => |_, _| Ok(Attr::bool(true)),
            (_, "false") => |_, _| Ok(Attr::bool(false)),
            (_, "unit") => |_, _| Ok(Attr::unit()),
            (_, "affine_map") => |p, _| p.between("<", ">", Self::affine_map).map(Attr::from),
            (_, "affine_set") => |p, _| p.between("<", ">", Self::integer_set).map(Attr::from),
            (_, "loc") => |p, _| p.between("(", ")", Self::location_body).map(Attr::from),
            (_, "strided") => |p, _| p.between("<", ">", Self::strided_layout),
            (_, "array") => |p, _| p.between("<", ">", Self::dense_array),
            (_, "distinct") => |p, _| p.distinct(),
            (_, "dense") => Self::dense,
            (_, "dense_resource") => Self::dense_resource,
            (_, "sparse") => Self::sparse,
            _ if self.at_type() => return self.ty().map(Attr::from),
            _ => return Err(self.expected("an attribute")),
        };
        self.advance();
        word(self, ty)
    }

    pub(super) fn optional_attr_type(&mut self) -> Result<Option<Type>> {
        Ok(self.eat(":").then(|| self.ty()).transpose()?.filter(|&ty| ty != Type::none()))
    }

    /// Takes `{name = value, flag}`, and gives the entries as they stand.
    pub fn dictionary(&mut self) -> Result<Vec<NamedAttr>> {
        let mut seen = FxHashSet::default();
        self.list("{", "}", |p| {
            let (location, name) = (p.location(), p.keyword_or_string()?);
            if name.is_empty() {
                return Err(Diagnostic::error(location, "an attribute's name cannot be empty"));
            }
            if !seen.insert(name) {
                return Err(Diagnostic::error(location, format_args!("the attribute '{name}' is given twice")));
            }
            Ok((name, if p.eat("=") { p.attr()? } else { Attr::unit() }))
        })
    }

    /// Takes a dictionary if one is next, and gives its entries to the op: as properties where it has such.
    pub fn attr_dict(&mut self, state: &mut OpState) -> Result {
        if !self.at("{") {
            return Ok(());
        }
        let (location, earlier) = (self.location(), state.attributes.len());
        for (name, value) in self.dictionary()? {
            let name = if name == "operand_segment_sizes" && state.def.segments.is_some() {
                "operandSegmentSizes"
            } else {
                name
            };
            let repeated = match state.def.property_slot(name) {
                Some(slot) => state.properties[slot].replace(value).is_some_and(|old| old != value),
                None => {
                    state.attributes.push((name, value));
                    state.attributes[..earlier].iter().any(|entry| entry.0 == name)
                }
            };
            if repeated {
                return Err(Diagnostic::error(location, format_args!("the attribute '{name}' is given twice")));
            }
        }
        Ok(())
    }

    /// The same after the keyword `attributes`, if that is next.
    pub fn attr_dict_with_keyword(&mut self, state: &mut OpState) -> Result {
        match self.eat("attributes") {
            true if !self.at("{") => self.expect("{"),
            true => self.attr_dict(state),
            false => Ok(()),
        }
    }

    fn symbol_reference(&mut self) -> Result<Attr> {
        let mut path = vec![self.symbol_name()?];
        while self.at(":") && self.peek_second().text == ":" {
            self.advance();
            self.advance();
            path.push(self.symbol_name()?);
        }
        Ok(Attr::new(AttrKind::Symbol(path)))
    }

    pub(super) fn literal(&mut self) -> Result<Literal<'a>> {
        let negative = self.eat("-");
        match (self.token.kind, self.token.text) {
            (TokenKind::Integer | TokenKind::Float, _) => {}
            (_, "true" | "false") if !negative => {}
            _ => return Err(self.expected("a number")),
        }
        Ok(Literal { token: self.advance(), negative })
    }

    fn number_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let literal = self.literal()?;
        let ty = match ty {
            Some(ty) => ty,
            None if self.eat(":") => self.ty()?,
            None if literal.token.kind == TokenKind::Float => Type::f64(),
            None => Type::i64(),
        };
        self.number(literal, ty).map(Attr::new)
    }

    /// The integer or float of type `ty` that a literal stands for.
    pub(super) fn number(&self, Literal { token, negative }: Literal, ty: Type) -> Result<AttrKind> {
        let fail = |why: &str| {
            let message = format!(
                "{}{} is not a value of {ty}{why}",
                if negative { "-" } else { "" },
                token.to_string().trim_matches('\'')
            );
            Err(Diagnostic::error(self.file.at(token.line, token.column), message))
        };
        match (token.kind, ty.as_float(), ty.width()) {
            (TokenKind::Float, Some(kind), _) => {
                let magnitude: f64 = token.text.parse().expect("the lexer took a float");
                Ok(AttrKind::Float(Float::from_f64(kind, if negative { -magnitude } else { magnitude }), ty))
            }
            (TokenKind::Integer, Some(_), _) if !token.text.starts_with("0x") => fail("; a float needs a dot"),
            (TokenKind::Integer, Some(_), _) if negative => fail("; the bits of a float take no sign"),
            (TokenKind::Integer, Some(kind), _) => match integer_value(token.text, false) {
                bits if bits.bit_len() > kind.width() as usize => fail(": it has too many bits"),
                bits => {
                    Ok(AttrKind::Float(Float::from_bits(kind, bits.try_into().expect("it has at most 128 bits")), ty))
                }
            },
            (TokenKind::Integer, None, Some(width)) => {
                let value = integer_value(token.text, negative);
                let int = Int::new(width, value.clone());
                let fits = match ty.signedness() {
                    Some(Signedness::Unsigned) => int.unsigned() == value,
                    Some(Signedness::Signless) => *int.signed() == value || int.unsigned() == value,
                    _ => *int.signed() == value,
                };
                match fits {
                    true if negative && int.is_zero() => fail("; zero takes no sign"),
                    true => Ok(AttrKind::Integer(int, ty)),
                    false => fail(": it is out of range"),
                }
            }
            (TokenKind::Word, None, Some(1)) => Ok(AttrKind::Integer(Int::new(1, u8::from(token.text == "true")), ty)),
            _ => fail(""),
        }
    }

    /// Takes one element of an `array<T: ...>`, and gives its value, or the bits of a float.
    pub(crate) fn dense_array_element(&mut self, element: Type) -> Result<i64> {
        let literal = self.literal()?;
        if element.width() == Some(1) && literal.token.kind != TokenKind::Word {
            let location = self.file.at(literal.token.line, literal.token.column);
            return Err(Diagnostic::error(location, format_args!("an array of {element} holds 'true' and 'false'")));
        }
        Ok(match self.number(literal, element)? {
            AttrKind::Float(value, _) => value.bits() as i64,
            AttrKind::Integer(value, _) => value.to_i64().unwrap_or_default(),
            _ => unreachable!("a literal is an integer or a float"),
        })
    }

    fn dense_array(&mut self) -> Result<Attr> {
        let (location, element) = (self.location(), self.ty()?);
        if element.is_index() || !element.width().is_some_and(|width| width == 1 || (width % 8 == 0 && width <= 64)) {
            let message = format!("an array holds i1, or integers or floats of up to 8 whole bytes, not {element}");
            return Err(Diagnostic::error(location, message));
        }
        let values = if self.eat(":") { self.separated(|p| p.dense_array_element(element))? } else { Vec::new() };
        Ok(Attr::dense_array(element, values))
    }

    fn strided_layout(&mut self) -> Result<Attr> {
        let part = |p: &mut Self| match p.eat("?") {
            true => Ok(DYNAMIC),
            false => Some(p.integer()?)
                .filter(|&part| part != DYNAMIC)
                .ok_or_else(|| p.error("this integer is out of range")),
        };
        let (strides, mut offset) = (self.list("[", "]", part)?, 0);
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = part(self)?;
        }
        Ok(StridedLayout { strides, offset }.into())
    }

    fn distinct(&mut self) -> Result<Attr> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let (location, id) = (self.location(), self.between("[", "]", Self::integer)?);
        let inner = self.between("<", ">", |p| if p.at(">") { Ok(Attr::unit()) } else { p.attr() })?;
        let new = || Attr::new(AttrKind::Distinct(NEXT.fetch_add(1, Ordering::Relaxed), inner));
        let attr = *self.distinct.entry(id).or_insert_with(new);
        match attr.kind() {
            AttrKind::Distinct(_, earlier) if *earlier != inner => {
                Err(Diagnostic::error(location, format_args!("distinct[{id}] already stands for {earlier}")))
            }
            _ => Ok(attr),
        }
    }
}
