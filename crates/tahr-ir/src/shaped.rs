//! Vectors, tensors and memrefs: the types with a shape and an element type.

use crate::{AffineBinary, AffineExpr, AffineKind, Attr, AttrKind, Type, TypeKind};

/// A size, stride or offset that is known only at run time, written `?`.
pub const DYNAMIC: i64 = i64::MIN;

/// The parts of a vector type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    /// The size of each dimension.
    pub shape: Vec<i64>,
    /// For each dimension, whether its size is multiplied by the hardware's vector scale.
    pub scalable: Vec<bool>,
    /// The type of a lane.
    pub element: Type,
}

/// The parts of a ranked tensor type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TensorType {
    /// The size of each dimension, or [`DYNAMIC`].
    pub shape: Vec<i64>,
    /// The type of an element.
    pub element: Type,
    /// What a dialect wants to say about the storage.
    pub encoding: Option<Attr>,
}

/// The parts of a ranked memref type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MemRefType {
    /// The size of each dimension, or [`DYNAMIC`].
    pub shape: Vec<i64>,
    /// The type of an element.
    pub element: Type,
    /// A strided layout or an affine map; `None` is row-major with no gaps.
    pub layout: Option<Attr>,
    /// Where the memory lies; `None` is the default space.
    pub memory_space: Option<Attr>,
}

/// Element `(i, j, ...)` lies at `offset + i * strides[0] + j * strides[1] + ...`; any part may be [`DYNAMIC`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StridedLayout {
    /// The distance in elements between neighbours along each dimension.
    pub strides: Vec<i64>,
    /// The position of the first element.
    pub offset: i64,
}

impl From<VectorType> for Type {
    fn from(vector: VectorType) -> Self {
        Self::new(TypeKind::Vector(vector))
    }
}

impl From<TensorType> for Type {
    fn from(tensor: TensorType) -> Self {
        Self::new(TypeKind::Tensor(tensor))
    }
}

/// Drops an identity layout and memory space 0, so that each type has one spelling.
impl From<MemRefType> for Type {
    fn from(mut memref: MemRefType) -> Self {
        memref.layout = memref.layout.filter(|layout| !layout.as_affine_map().is_some_and(|map| map.is_identity()));
        memref.memory_space = without_default_space(memref.memory_space);
        Self::new(TypeKind::MemRef(memref))
    }
}

fn without_default_space(space: Option<Attr>) -> Option<Attr> {
    space.filter(|space| space.as_i64() != Some(0))
}

impl Type {
    /// A vector type with no scalable dimension.
    pub fn vector(shape: &[i64], element: Type) -> Self {
        VectorType { shape: shape.to_vec(), scalable: vec![false; shape.len()], element }.into()
    }

    /// A ranked tensor type with no encoding.
    pub fn tensor(shape: &[i64], element: Type) -> Self {
        TensorType { shape: shape.to_vec(), element, encoding: None }.into()
    }

    /// A row-major memref type in the default memory space.
    pub fn memref(shape: &[i64], element: Type) -> Self {
        MemRefType { shape: shape.to_vec(), element, layout: None, memory_space: None }.into()
    }

    /// A memref type of unknown rank.
    pub fn unranked_memref(element: Type, memory_space: Option<Attr>) -> Self {
        Self::new(TypeKind::UnrankedMemRef(element, without_default_space(memory_space)))
    }

    /// The parts, if this is a vector type.
    pub fn as_vector(self) -> Option<&'static VectorType> {
        if let TypeKind::Vector(vector) = self.kind() { Some(vector) } else { None }
    }

    /// The parts, if this is a ranked tensor type.
    pub fn as_tensor(self) -> Option<&'static TensorType> {
        if let TypeKind::Tensor(tensor) = self.kind() { Some(tensor) } else { None }
    }

    /// The parts, if this is a ranked memref type.
    pub fn as_memref(self) -> Option<&'static MemRefType> {
        if let TypeKind::MemRef(memref) = self.kind() { Some(memref) } else { None }
    }

    /// Whether this is a vector type.
    pub fn is_vector(self) -> bool {
        self.as_vector().is_some()
    }

    /// Whether this is a tensor type, ranked or not.
    pub fn is_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor(_) | TypeKind::UnrankedTensor(_))
    }

    /// Whether this is a memref type, ranked or not.
    pub fn is_memref(self) -> bool {
        matches!(self.kind(), TypeKind::MemRef(_) | TypeKind::UnrankedMemRef(..))
    }

    /// Whether this is a vector with a scalable dimension.
    pub fn is_scalable(self) -> bool {
        self.as_vector().is_some_and(|vector| vector.scalable.contains(&true))
    }

    /// The element type of a vector, tensor or memref.
    pub fn element(self) -> Option<Type> {
        match self.kind() {
            TypeKind::Vector(VectorType { element, .. })
            | TypeKind::Tensor(TensorType { element, .. })
            | TypeKind::MemRef(MemRefType { element, .. })
            | TypeKind::UnrankedTensor(element)
            | TypeKind::UnrankedMemRef(element, _) => Some(*element),
            _ => None,
        }
    }

    /// The element type of a vector, tensor or memref, and any other type itself.
    pub fn scalar(self) -> Type {
        self.element().unwrap_or(self)
    }

    /// The type whose [`scalar`](Self::scalar) is `element` and that is otherwise like this one.
    pub fn with_scalar(self, element: Type) -> Type {
        match self.kind() {
            TypeKind::Vector(vector) => VectorType { element, ..vector.clone() }.into(),
            TypeKind::Tensor(tensor) => TensorType { element, ..tensor.clone() }.into(),
            TypeKind::MemRef(memref) => MemRefType { element, ..memref.clone() }.into(),
            TypeKind::UnrankedTensor(_) => Self::new(TypeKind::UnrankedTensor(element)),
            TypeKind::UnrankedMemRef(_, space) => Self::unranked_memref(element, *space),
            _ => element,
        }
    }

    /// The sizes of a vector, ranked tensor or ranked memref.
    pub fn shape(self) -> Option<&'static [i64]> {
        match self.kind() {
            TypeKind::Vector(VectorType { shape, .. })
            | TypeKind::Tensor(TensorType { shape, .. })
            | TypeKind::MemRef(MemRefType { shape, .. }) => Some(shape),
            _ => None,
        }
    }

    /// The number of dimensions of a vector, ranked tensor or ranked memref.
    pub fn rank(self) -> Option<usize> {
        self.shape().map(<[i64]>::len)
    }

    /// The product of the sizes, if all are static and it fits.
    pub fn element_count(self) -> Option<i64> {
        self.shape()?.iter().try_fold(1i64, |count, &size| if size == DYNAMIC { None } else { count.checked_mul(size) })
    }

    /// The memory space of a memref, unless it is the default one.
    pub fn memory_space(self) -> Option<Attr> {
        match self.kind() {
            TypeKind::MemRef(MemRefType { memory_space, .. }) | TypeKind::UnrankedMemRef(_, memory_space) => {
                *memory_space
            }
            _ => None,
        }
    }

    /// Whether both types may have the same shape at run time. Two types without a shape do.
    pub fn has_compatible_shape(self, other: Type) -> bool {
        match (self.shape(), other.shape()) {
            (Some(ours), Some(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(&a, &b)| a == b || a.min(b) == DYNAMIC)
            }
            _ => self.element().is_some() == other.element().is_some(),
        }
    }
}

/// Applies `operation` unless an input is dynamic; an overflow is dynamic too.
fn combine(a: i64, b: i64, operation: fn(i64, i64) -> Option<i64>) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { operation(a, b).unwrap_or(DYNAMIC) }
}

impl StridedLayout {
    /// The layout of a row-major buffer with no gaps. As in MLIR, the strides outside an empty dimension are dynamic.
    pub fn row_major(shape: &[i64]) -> Self {
        let mut strides = vec![1; shape.len()];
        for dimension in (1..shape.len()).rev() {
            let size = if shape[dimension] == 0 { DYNAMIC } else { shape[dimension] };
            strides[dimension - 1] = combine(strides[dimension], size, i64::checked_mul);
        }
        Self { strides, offset: 0 }
    }

    /// Reads the layout off a position that is linear in the dimensions.
    fn of_position(position: AffineExpr, rank: usize) -> Option<Self> {
        let mut layout = Self { strides: vec![0; rank], offset: 0 };
        let mut terms = vec![(position, 1)];
        while let Some((term, factor)) = terms.pop() {
            let value = |expr: AffineExpr| combine(expr.as_constant().unwrap_or(DYNAMIC), factor, i64::checked_mul);
            match *term.kind() {
                AffineKind::Dim(dim) => {
                    let stride = layout.strides.get_mut(dim as usize)?;
                    *stride = combine(*stride, factor, i64::checked_add);
                }
                AffineKind::Constant(_) | AffineKind::Symbol(_) => {
                    layout.offset = combine(layout.offset, value(term), i64::checked_add);
                }
                AffineKind::Binary(AffineBinary::Add, lhs, rhs) => terms.extend([(lhs, factor), (rhs, factor)]),
                AffineKind::Binary(AffineBinary::Mul, lhs, rhs) if !rhs.has_dims() => terms.push((lhs, value(rhs))),
                AffineKind::Binary(AffineBinary::Mul, lhs, rhs) if !lhs.has_dims() => terms.push((rhs, value(lhs))),
                AffineKind::Binary(..) => return None,
            }
        }
        Some(layout)
    }
}

impl MemRefType {
    /// The strides and offset, unless the layout is a map that has none.
    pub fn strided_layout(&self) -> Option<StridedLayout> {
        match self.layout.map(Attr::kind) {
            None => Some(StridedLayout::row_major(&self.shape)),
            Some(AttrKind::Strided(layout)) => Some(layout.clone()),
            Some(AttrKind::AffineMap(map)) => match map.results() {
                [position] => StridedLayout::of_position(*position, self.shape.len()),
                _ => None,
            },
            Some(_) => None,
        }
    }
}
