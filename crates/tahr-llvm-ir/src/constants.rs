//! Constants: an attribute or an expression, of which some members may have been replaced.

use std::collections::BTreeMap;
use std::rc::Rc;

use tahr_dialects::llvm::{self, PoisonAttr, UndefAttr, ZeroAttr};
use tahr_ir::{Attr, AttrKind, Dense, Type, with_stack};

use crate::{Emitter, Text, spelling, types};

/// The longest text of one constant. LLVM has no short form for an array that repeats anything but zero.
const MAX_BYTES: usize = 1 << 28;

#[derive(Clone)]
pub struct Constant {
    source: Source,
    replaced: BTreeMap<u64, Rc<Constant>>,
}

#[derive(Clone)]
enum Source {
    /// An attribute, and for a part of a string or of dense elements the position of its first element.
    Attr(Attr, u64),
    Expression(Rc<str>),
}

/// The number of members of an array, a struct or a vector of fixed size.
fn member_count(ty: Type) -> Option<u64> {
    let lanes = || ty.element_count().filter(|_| ty.is_vector() && !ty.is_scalable()).map(i64::unsigned_abs);
    llvm::as_array(ty)
        .map(|array| array.len)
        .or(llvm::as_struct(ty).map(|record| record.fields.len() as u64))
        .or_else(lanes)
}

fn member_type(ty: Type, index: u64) -> Type {
    llvm::member_type(ty, &[index.cast_signed()]).unwrap_or(ty.scalar())
}

/// How many numbers nested arrays and vectors hold, and their type.
fn flattened(mut ty: Type) -> (u64, Type) {
    let mut count = 1u64;
    while let Some(members) = member_count(ty).filter(|_| llvm::as_struct(ty).is_none()) {
        (count, ty) = (count.saturating_mul(members), llvm::as_array(ty).map_or(ty.scalar(), |array| array.element));
    }
    (count, ty)
}

/// The one word for `attr` whatever its type, if there is one.
fn filler(attr: Attr) -> Option<&'static str> {
    let is_zero = |dense: &Dense| dense.is_splat() && dense.element_bytes(0).iter().all(|&byte| byte == 0);
    if attr.downcast::<ZeroAttr>().is_some() || attr.as_dense().is_some_and(is_zero) {
        return Some("zeroinitializer");
    }
    attr.downcast::<UndefAttr>().map(|_| "undef").or(attr.downcast::<PoisonAttr>().map(|_| "poison"))
}

fn number(attr: Attr, ty: Type) -> Option<String> {
    let value = llvm::scalar_constant(attr, ty)?;
    match (value.as_bool(), value.as_int()) {
        (Some(truth), _) => Some(truth.to_string()),
        (_, Some(int)) => Some(int.signed().to_string()),
        _ => spelling::float(value.as_float()?),
    }
}

fn misfit(ty: Type) -> String {
    format!("has a value that cannot be written as a constant of type {ty}")
}

impl Constant {
    fn new(source: Source) -> Self {
        Self { source, replaced: BTreeMap::new() }
    }

    pub fn expression(text: String) -> Self {
        Self::new(Source::Expression(text.into()))
    }

    /// The member at `index` of this constant of type `ty`.
    pub fn member(&self, ty: Type, index: u64) -> Result<Rc<Self>, String> {
        if let Some(member) = self.replaced.get(&index) {
            return Ok(member.clone());
        }
        let Source::Attr(attr, start) = self.source else { return Err(misfit(ty)) };
        let source = match attr.as_array() {
            Some(members) if member_count(ty) == Some(members.len() as u64) => {
                Source::Attr(*members.get(index as usize).ok_or_else(|| misfit(ty))?, 0)
            }
            None if filler(attr).is_some() => Source::Attr(attr, 0),
            None if llvm::as_struct(ty).is_none() && (attr.as_dense().is_some() || attr.as_bytes().is_some()) => {
                let stride = if index == 0 { 0 } else { flattened(member_type(ty, index)).0 };
                Source::Attr(attr, start.saturating_add(index.saturating_mul(stride)))
            }
            _ => return Err(misfit(ty)),
        };
        Ok(Rc::new(Self::new(source)))
    }

    /// Puts `value` at `position` in this constant of type `ty`.
    pub fn insert(self: &mut Rc<Self>, mut ty: Type, position: &[i64], value: Rc<Self>) -> Result<(), String> {
        let mut place = self;
        for &index in position {
            let index = index.cast_unsigned();
            let member = place.member(ty, index)?;
            place = Rc::make_mut(place).replaced.entry(index).or_insert(member);
            ty = member_type(ty, index);
        }
        *place = value;
        Ok(())
    }

    /// The text, unless it has to be spelled member by member.
    fn short_form(&self, ty: Type) -> Option<String> {
        let (attr, start) = match &self.source {
            _ if !self.replaced.is_empty() => return None,
            Source::Expression(text) => return Some(text.to_string()),
            Source::Attr(attr, start) => (*attr, usize::try_from(*start).ok()?),
        };
        if let Some(word) = filler(attr) {
            return Some(if word == "zeroinitializer" && llvm::is_ptr(ty) { "null" } else { word }.into());
        }
        match (attr.kind(), llvm::as_array(ty)) {
            (AttrKind::Symbol(path), _) if llvm::is_ptr(ty) => Some(spelling::name('@', path.last()?)),
            (AttrKind::String(bytes, _), Some(array)) if array.element == Type::i8() => {
                Some(format!("c{}", spelling::string(bytes.get(start..)?.get(..array.len as usize)?)))
            }
            (AttrKind::String(bytes, _), None) if ty == Type::i8() => Some(bytes.get(start)?.cast_signed().to_string()),
            (AttrKind::Dense(dense), None) if dense.is_splat() => number(dense.get(0), ty),
            (AttrKind::Dense(dense), None) if start < dense.len() && !ty.is_vector() => number(dense.get(start), ty),
            _ => number(attr, ty),
        }
    }
}

impl Emitter<'_> {
    /// The constant of type `ty` that `attr` stands for.
    pub fn constant_from(&self, mut attr: Attr, ty: Type) -> Result<Constant, String> {
        if let AttrKind::DenseResource(key, shape) = *attr.kind() {
            let bytes = self.module.resources.get(key).and_then(|blob| blob.get(size_of::<u32>()..));
            let dense = bytes.and_then(|bytes| Dense::from_bytes(shape, bytes.to_vec()));
            attr = dense.ok_or_else(|| format!("needs the resource '{key}' to hold {shape}"))?.into();
        }
        if attr.as_dense().is_some_and(|dense| !dense.is_splat() && dense.len() as u64 != flattened(ty).0) {
            return Err(misfit(ty));
        }
        Ok(Constant::new(Source::Attr(attr, 0)))
    }

    /// The text of a constant, without its type.
    pub fn constant(&mut self, constant: &Constant, ty: Type) -> Text {
        let mut text = String::new();
        self.write_constant(&mut text, constant, ty).map(|()| text)
    }

    fn write_constant(&mut self, out: &mut String, constant: &Constant, ty: Type) -> Result<(), String> {
        let too_long = || format!("has a constant that takes more than {MAX_BYTES} bytes to write out");
        if let Some(text) = constant.short_form(ty) {
            *out += &text;
            return if out.len() > MAX_BYTES { Err(too_long()) } else { Ok(()) };
        }
        if let Source::Attr(attr, _) = constant.source
            && let Some(lane) = attr.uniform().filter(|_| ty.is_vector() && constant.replaced.is_empty())
        {
            *out +=
                &format!("splat ({} {})", self.ty(ty.scalar())?, number(lane, ty.scalar()).ok_or_else(|| misfit(ty))?);
            return Ok(());
        }
        let count = member_count(ty).ok_or_else(|| misfit(ty))?;
        // A member takes at least as much as `i8 0, `, so what cannot fit is refused before any of it is written.
        let is_repeated =
            matches!(constant.source, Source::Attr(attr, _) if attr.uniform().is_some() && filler(attr).is_none());
        if (if is_repeated { flattened(ty).0 } else { count }) > MAX_BYTES as u64 / 6 {
            return Err(too_long());
        }
        let (open, close) =
            llvm::as_struct(ty).map_or(if ty.is_vector() { ("<", ">") } else { ("[", "]") }, types::braces);
        *out += open;
        for index in 0..count {
            let (member, member_ty) = (constant.member(ty, index)?, member_type(ty, index));
            out.extend([if index == 0 { "" } else { ", " }, &self.ty(member_ty)?, " "]);
            with_stack(|| self.write_constant(out, &member, member_ty))?;
        }
        *out += close;
        Ok(())
    }
}
