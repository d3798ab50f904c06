//! The values that expressions compute with, and their way to and from attributes.

use tahr_ir::{Attr, AttrKind, Float, IBig, Int, PropertyDef, Type};

/// The widest integer type whose constants rules can read and make.
pub const MAX_WIDTH: u32 = 4096;

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Bool(bool),
    /// Exact: it wraps only when it becomes a constant.
    Int(IBig),
    Float(f64),
    List(Vec<i64>),
    Type(Type),
    /// A constant or a property, as the program has it.
    Attr(Attr),
    /// An optional property that the op lacks.
    Absent,
}

impl Datum {
    /// An attribute as the number, list or type that it holds. Anything else stays as it is.
    pub fn plain(self) -> Self {
        let Self::Attr(attr) = self else { return self };
        let plain = || match attr.uniform().unwrap_or(attr).kind() {
            AttrKind::Integer(value, _) if value.width() > MAX_WIDTH => None,
            AttrKind::Integer(value, _) => Some(Self::Int(value.signed().clone())),
            AttrKind::Float(value, _) if value.kind().width() <= 64 => Some(Self::Float(value.to_f64())),
            AttrKind::Type(ty) => Some(Self::Type(*ty)),
            AttrKind::DenseArray(element, values) if !element.is_float() => Some(Self::List(values.clone())),
            AttrKind::Array(items) => items.iter().map(|item| item.as_i64()).collect::<Option<_>>().map(Self::List),
            _ => None,
        };
        plain().unwrap_or(self)
    }

    pub fn bool(&self) -> Option<bool> {
        match self {
            Self::Bool(value) => Some(*value),
            Self::Attr(attr) => attr.uniform()?.as_bool(),
            _ => None,
        }
    }

    pub fn int(&self) -> Option<IBig> {
        if let Self::Int(value) = self.clone().plain() { Some(value) } else { None }
    }

    pub fn small(&self) -> Option<i64> {
        self.int()?.try_into().ok()
    }

    /// A float, or an integer that a float holds exactly.
    pub fn float(&self) -> Option<f64> {
        match self.clone().plain() {
            Self::Float(value) => Some(value),
            Self::Int(value) => {
                i64::try_from(value).ok().filter(|value| value.unsigned_abs() <= 1 << 53).map(|value| value as f64)
            }
            _ => None,
        }
    }

    pub fn list(&self) -> Option<Vec<i64>> {
        if let Self::List(items) = self.clone().plain() { Some(items) } else { None }
    }

    /// The type that it is, or that it has.
    pub fn ty(&self) -> Option<Type> {
        match self {
            Self::Type(ty) => Some(*ty),
            Self::Attr(attr) => attr.as_type().or_else(|| attr.ty()),
            _ => None,
        }
    }

    /// The language's `==`.
    pub fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bool(flag), other) | (other, Self::Bool(flag)) => other.bool() == Some(*flag),
            _ => match (self.float(), other.float()) {
                (Some(a), Some(b)) => a == b,
                _ => self.clone().plain() == other.clone().plain(),
            },
        }
    }

    /// Whether a pattern that has this literal accepts `found`. Unlike `==`, it tells the two zeros apart.
    pub fn describes(&self, found: Attr) -> bool {
        match (self, found.uniform().and_then(Attr::ty)) {
            (Self::Attr(attr), _) => *attr == found,
            (Self::Int(_), Some(ty)) => self.fits(ty) && self.to_constant(ty) == found.uniform(),
            // A format of a byte or less may lack a sign or a zero, and round 3 to 2, so there the number must be exact.
            (Self::Float(_), Some(ty)) if ty.width() <= Some(8) && !self.fits(ty) => false,
            (Self::Float(_), Some(ty)) => self.to_constant(ty) == found.uniform(),
            _ => self.equals(&Self::Attr(found)),
        }
    }

    /// Whether the elements of `ty` hold this number exactly; an integer may be read as signed or unsigned.
    pub fn fits(&self, ty: Type) -> bool {
        let scalar = ty.scalar();
        match (scalar.as_float(), scalar.width()) {
            (Some(kind), _) => self.float().is_some_and(|value| Float::from_f64(kind, value).to_f64() == value),
            (None, Some(width @ ..=MAX_WIDTH)) => self.int().is_some_and(|value| {
                let wrapped = Int::new(width, value.clone());
                *wrapped.signed() == value || wrapped.unsigned() == value
            }),
            _ => false,
        }
    }

    /// The constant of type `ty` that has this number in every element, wrapped or rounded.
    pub fn to_constant(&self, ty: Type) -> Option<Attr> {
        if let Self::Attr(attr) = self
            && attr.ty() == Some(ty)
        {
            return Some(*attr);
        }
        let scalar = ty.scalar();
        if scalar != ty && (ty.is_memref() || ty.element_count().is_none_or(|count| count == 0)) {
            return None;
        }
        if scalar.is_float() {
            let value = self.float().filter(|value| !value.is_nan())?;
            return Some(Attr::float(ty, value));
        }
        let value = if let Self::Bool(flag) = self { IBig::from(u8::from(*flag)) } else { self.int()? };
        scalar.width().filter(|width| (1..=MAX_WIDTH).contains(width)).map(|_| Attr::integer(ty, value))
    }

    /// The attributes that could stand for it, the most natural first.
    fn spellings(&self) -> Vec<Attr> {
        let exact = |types: &[Type]| {
            types.iter().filter(|&&ty| self.fits(ty)).filter_map(|&ty| self.to_constant(ty)).collect::<Vec<_>>()
        };
        match self {
            Self::Bool(value) => vec![Attr::bool(*value)],
            Self::Int(_) => exact(&[Type::i64(), Type::i32(), Type::index(), Type::f64()]),
            Self::Float(_) => exact(&[Type::f64(), Type::f32()]),
            Self::List(items) => {
                let array = |ty| Attr::dense_array(ty, items.iter().copied());
                let are_narrow = items.iter().all(|&item| i32::try_from(item).is_ok());
                let list = Attr::array(items.iter().map(|&item| Attr::integer(Type::i64(), item)));
                [array(Type::i64()), list].into_iter().chain(are_narrow.then(|| array(Type::i32()))).collect()
            }
            Self::Type(ty) => vec![Attr::from(*ty)],
            Self::Attr(attr) => vec![*attr],
            Self::Absent => Vec::new(),
        }
    }

    pub fn to_attr(&self) -> Option<Attr> {
        self.spellings().first().copied()
    }

    /// The attribute in which `property` holds it.
    pub fn to_property(&self, property: &PropertyDef) -> Option<Attr> {
        let accepted = |datum: &Self| datum.spellings().into_iter().find(|&attr| property.accepts(attr));
        accepted(self).or_else(|| accepted(&self.clone().plain()))
    }
}
