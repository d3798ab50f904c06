//! The values of a running program.

use std::fmt;
use std::sync::Arc;

use tahr_ir::{Float, FloatKind, IBig, Int, Location, Type};

use crate::library::format::general;
use crate::{Eval, Fault};

/// What an SSA value holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// An integer. An `index`, a pointer and a function are integers of 64 bits.
    Int(Int),
    /// A float of any format.
    Float(Float),
    /// A scalar or a memref with no defined value.
    Poison(Poison),
    /// The lanes of a vector of any rank in row-major order, or the members of an array or a struct.
    List(Arc<[Datum]>),
    /// A ranked tensor.
    Tensor(Arc<Tensor>),
    /// A memref, ranked or not.
    MemRef(Arc<MemRef>),
}

/// Where a value lost its meaning. It spreads through arithmetic and memory, and is a fault once it decides something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Poison {
    cause: &'static str,
    location: Location,
}

/// The sizes of a tensor, and its elements in row-major order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tensor {
    /// The size of each dimension.
    pub shape: Vec<i64>,
    /// As many as the product of the sizes.
    pub elements: Vec<Datum>,
}

/// A view of memory. Element `i` lies `offset + i[0] * strides[0] + ...` elements after `aligned`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MemRef {
    /// The type of an element.
    pub element: Type,
    /// The address to free.
    pub allocated: u64,
    /// The address that positions count from.
    pub aligned: u64,
    /// The position of the first element.
    pub offset: i64,
    /// The size of each dimension.
    pub sizes: Vec<i64>,
    /// The distance in elements between neighbours along each dimension.
    pub strides: Vec<i64>,
}

pub(crate) const UNINITIALISED: &str = "read of uninitialised memory";

impl Poison {
    /// `cause` says in a few words what went wrong at `location`.
    pub fn new(cause: &'static str, location: Location) -> Self {
        Self { cause, location }
    }

    /// The fault of depending on this value.
    pub(crate) fn used(self) -> Fault {
        if self.cause == UNINITIALISED {
            return Fault::undefined(self.cause).at(self.location).note(None, "the value matters here");
        }
        Fault::undefined(format_args!("use of poison, which comes from {}", self.cause))
            .note(Some(self.location), "the poison arises here")
    }
}

impl Datum {
    /// `value`, wrapped to `width` bits.
    pub fn int(width: u32, value: impl Into<IBig>) -> Self {
        Self::Int(Int::new(width, value))
    }

    /// An `index`, an `i64` or a pointer.
    pub fn index(value: impl Into<IBig>) -> Self {
        Self::int(64, value)
    }

    /// An `i1`.
    pub fn bool(value: bool) -> Self {
        Self::int(1, u8::from(value))
    }

    /// `value`, rounded to a float format.
    pub fn float(kind: FloatKind, value: f64) -> Self {
        Self::Float(Float::from_f64(kind, value))
    }

    /// A tensor.
    ///
    /// # Panics
    /// If the elements do not fill the shape.
    pub fn tensor(shape: Vec<i64>, elements: Vec<Datum>) -> Self {
        assert_eq!(crate::shape::count(&shape), elements.len() as u64, "the elements must fill the shape");
        Self::Tensor(Arc::new(Tensor { shape, elements }))
    }

    fn is_not(&self, wanted: &str) -> Fault {
        match self {
            Self::Poison(poison) => poison.used(),
            _ => Fault::unsupported(format_args!("use {self} as {wanted}")),
        }
    }

    /// The integer. Like the other accessors, this is a fault on poison.
    pub fn as_int(&self) -> Eval<&Int> {
        if let Self::Int(value) = self { Ok(value) } else { Err(self.is_not("an integer")) }
    }

    /// The integer as a signed number, wrapped to 64 bits.
    pub fn as_i64(&self) -> Eval<i64> {
        let value = self.as_int()?;
        Ok(value.to_i64().or_else(|| Int::new(64, value.signed().clone()).to_i64()).unwrap_or(0))
    }

    /// The integer as an unsigned number, wrapped to 64 bits.
    pub fn as_u64(&self) -> Eval<u64> {
        let width = self.as_int()?.width();
        Ok(self.as_i64()? as u64 & u64::MAX.unbounded_shr(64u32.saturating_sub(width)))
    }

    /// Whether the integer is not zero.
    pub fn as_bool(&self) -> Eval<bool> {
        Ok(!self.as_int()?.is_zero())
    }

    /// The float.
    pub fn as_float(&self) -> Eval<Float> {
        if let Self::Float(value) = self { Ok(*value) } else { Err(self.is_not("a float")) }
    }

    /// The float, rounded to an `f64`.
    pub fn as_f64(&self) -> Eval<f64> {
        Ok(self.as_float()?.to_f64())
    }

    /// The tensor.
    pub fn as_tensor(&self) -> Eval<&Tensor> {
        if let Self::Tensor(value) = self { Ok(value) } else { Err(self.is_not("a tensor")) }
    }

    /// The memref.
    pub fn as_memref(&self) -> Eval<&MemRef> {
        if let Self::MemRef(value) = self { Ok(value) } else { Err(self.is_not("a memref")) }
    }

    /// The items of a list or a tensor. Anything else is its own single lane.
    pub fn lanes(&self) -> &[Datum] {
        match self {
            Self::List(items) => items,
            Self::Tensor(tensor) => &tensor.elements,
            _ => std::slice::from_ref(self),
        }
    }

    /// Whether this is poison as a whole.
    pub fn is_poison(&self) -> bool {
        matches!(self, Self::Poison(_))
    }
}

impl FromIterator<Datum> for Datum {
    fn from_iter<I: IntoIterator<Item = Datum>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}

impl From<MemRef> for Datum {
    fn from(view: MemRef) -> Self {
        Self::MemRef(Arc::new(view))
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) if value.width() == 1 => write!(out, "{}", !value.is_zero()),
            Self::Int(value) => write!(out, "{}", value.signed()),
            Self::Float(value) => {
                // Enough digits to tell any two values of the format apart.
                let digits = (value.kind().precision() as usize * 31).div_ceil(103) + 1;
                out.write_str(&general(value.to_f64(), digits.min(17)))
            }
            Self::Poison(_) => out.write_str("poison"),
            Self::MemRef(view) => write!(out, "a memref of the sizes {:?}", view.sizes),
            Self::Tensor(tensor) => write!(out, "a tensor of the sizes {:?}", tensor.shape),
            Self::List(_) => {
                write!(out, "[{}]", self.lanes().iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
