//! The offset, sizes and strides of a view, worked out from those of its source.
//!
//! The same formulas serve the passes that compute with `index` and the one that computes with `i64`.

use std::ops::Range;

use tahr_dialects::memref::Slice;
use tahr_dialects::mixed::Mixed::{self, Dynamic, Static};
use tahr_dialects::{arith, llvm};
use tahr_ir::{Builder, Type, Value};

type Binary = fn(&mut Builder, Value, Value) -> Value;

/// The ops to compute with. None is created where the answer is known.
pub(crate) struct Arithmetic {
    constant: fn(&mut Builder, i64) -> Value,
    add: Binary,
    mul: Binary,
    equal: Binary,
    select: fn(&mut Builder, Value, Value, Value) -> Value,
}

/// The arith dialect, on `index`.
pub(crate) const INDEX: Arithmetic = Arithmetic {
    constant: arith::index,
    add: arith::AddI::emit,
    mul: arith::MulI::emit,
    equal: |b, lhs, rhs| arith::CmpI::emit(b, lhs, rhs, arith::IntPredicate::Eq),
    select: arith::Select::emit,
};

/// The llvm dialect, on `i64`.
pub(crate) const LLVM: Arithmetic = Arithmetic {
    constant: llvm::constant_index,
    add: llvm::Add::emit,
    mul: llvm::Mul::emit,
    equal: |b, lhs, rhs| llvm::ICmp::emit(b, lhs, rhs, llvm::ICmpPredicate::Eq),
    select: llvm::Select::emit,
};

impl Arithmetic {
    pub(crate) fn value(&self, b: &mut Builder, number: Mixed) -> Value {
        match number {
            Static(number) => (self.constant)(b, number),
            Dynamic(value) => value,
        }
    }

    #[inline]
    fn apply(&self, b: &mut Builder, op: Binary, lhs: Mixed, rhs: Mixed) -> Value {
        let (lhs, rhs) = (self.value(b, lhs), self.value(b, rhs));
        op(b, lhs, rhs)
    }

    pub(crate) fn add(&self, b: &mut Builder, lhs: Mixed, rhs: Mixed) -> Mixed {
        match (lhs, rhs) {
            (Static(0), other) | (other, Static(0)) => other,
            (Static(lhs), Static(rhs)) if let Some(sum) = exact(lhs.checked_add(rhs)) => sum,
            _ => self.apply(b, self.add, lhs, rhs).into(),
        }
    }

    pub(crate) fn mul(&self, b: &mut Builder, lhs: Mixed, rhs: Mixed) -> Mixed {
        match (lhs, rhs) {
            (Static(0), _) | (_, Static(0)) => Static(0),
            (Static(1), other) | (other, Static(1)) => other,
            (Static(lhs), Static(rhs)) if let Some(product) = exact(lhs.checked_mul(rhs)) => product,
            _ => self.apply(b, self.mul, lhs, rhs).into(),
        }
    }

    /// `start + factor * step`.
    pub(crate) fn step(&self, b: &mut Builder, start: Mixed, factor: Mixed, step: Mixed) -> Mixed {
        let distance = self.mul(b, factor, step);
        self.add(b, start, distance)
    }

    pub(crate) fn product(&self, b: &mut Builder, factors: &[Mixed]) -> Mixed {
        factors.iter().fold(Static(1), |product, &factor| self.mul(b, product, factor))
    }

    /// `then` if `lhs` is `rhs`, and else `otherwise`.
    pub(crate) fn if_equal(&self, b: &mut Builder, lhs: Mixed, rhs: i64, then: Mixed, otherwise: Mixed) -> Mixed {
        match lhs {
            Static(lhs) if lhs == rhs => then,
            Dynamic(_) if then != otherwise => {
                let is_equal = self.apply(b, self.equal, lhs, rhs.into());
                let (then, otherwise) = (self.value(b, then), self.value(b, otherwise));
                (self.select)(b, is_equal, then, otherwise).into()
            }
            _ => otherwise,
        }
    }

    /// The strides of dimensions that have no gaps between them, the last having the stride `last`.
    pub(crate) fn dense_strides(&self, b: &mut Builder, sizes: &[Mixed], last: Mixed) -> Vec<Mixed> {
        let mut strides = vec![last; sizes.len()];
        for dimension in (1..sizes.len()).rev() {
            strides[dimension - 1] = self.mul(b, strides[dimension], sizes[dimension]);
        }
        strides
    }
}

/// A result that did not overflow, and that cannot be taken for the mark of a dynamic index.
fn exact(result: Option<i64>) -> Option<Mixed> {
    result.filter(|&number| number != tahr_ir::DYNAMIC).map(Static)
}

/// Where the elements of a memref lie in its buffer.
#[derive(Clone)]
pub(crate) struct Geometry {
    pub offset: Mixed,
    pub sizes: Vec<Mixed>,
    pub strides: Vec<Mixed>,
}

impl Geometry {
    /// What a `reinterpret_cast` asks for.
    pub(crate) fn given(slice: Slice) -> Self {
        Self { offset: slice.offsets[0], sizes: slice.sizes, strides: slice.strides }
    }

    pub(crate) fn row_major(b: &mut Builder, math: &Arithmetic, sizes: Vec<Mixed>) -> Self {
        Self { offset: Static(0), strides: math.dense_strides(b, &sizes, Static(1)), sizes }
    }

    pub(crate) fn into_slice(self) -> Slice {
        Slice { offsets: vec![self.offset], sizes: self.sizes, strides: self.strides }
    }

    /// Takes from `ty` all that it says.
    pub(crate) fn sharpened(mut self, ty: Type) -> Self {
        let Some((shape, layout)) = ty.as_memref().and_then(|ty| Some((&ty.shape, ty.strided_layout()?))) else {
            return self;
        };
        let indices = std::iter::once(&mut self.offset).chain(&mut self.sizes).chain(&mut self.strides);
        for (index, &fact) in indices.zip([layout.offset].iter().chain(shape).chain(&layout.strides)) {
            *index = exact(Some(fact)).unwrap_or(*index);
        }
        self
    }

    pub(crate) fn sliced(&self, b: &mut Builder, math: &Arithmetic, slice: &Slice, kept: &[usize]) -> Self {
        let steps = slice.offsets.iter().zip(&self.strides);
        let offset = steps.fold(self.offset, |offset, (&index, &stride)| math.step(b, offset, index, stride));
        let dimension = |&d: &usize| (slice.sizes[d], math.mul(b, self.strides[d], slice.strides[d]));
        let (sizes, strides) = kept.iter().map(dimension).unzip();
        Self { offset, sizes, strides }
    }

    pub(crate) fn permuted(&self, order: &[usize]) -> Self {
        let (sizes, strides) = order.iter().map(|&d| (self.sizes[d], self.strides[d])).unzip();
        Self { offset: self.offset, sizes, strides }
    }

    pub(crate) fn expanded(
        &self,
        b: &mut Builder,
        math: &Arithmetic,
        groups: &[Range<usize>],
        sizes: Vec<Mixed>,
    ) -> Self {
        let mut strides = Vec::new();
        for (group, &stride) in groups.iter().zip(&self.strides) {
            strides.extend(math.dense_strides(b, &sizes[group.clone()], stride));
        }
        strides.resize(sizes.len(), Static(1));
        Self { offset: self.offset, sizes, strides }
    }

    /// `ty` is the type of the result.
    pub(crate) fn collapsed(&self, b: &mut Builder, math: &Arithmetic, groups: &[Range<usize>], ty: Type) -> Self {
        let sizes = groups.iter().map(|group| math.product(b, &self.sizes[group.clone()])).collect();
        if ty.as_memref().is_some_and(|ty| ty.layout.is_none()) {
            return Self::row_major(b, math, sizes);
        }
        let strides = groups.iter().map(|group| self.innermost_stride(b, math, group.clone())).collect();
        Self { offset: self.offset, sizes, strides }
    }

    /// The stride of the last dimension whose size is not 1; that of the others can be anything.
    fn innermost_stride(&self, b: &mut Builder, math: &Arithmetic, group: Range<usize>) -> Mixed {
        let is_sure = |&d: &usize| self.sizes[d].as_static().is_some_and(|size| size != 1);
        let may_count = |&d: &usize| self.sizes[d] != Static(1);
        let first = group.clone().rfind(is_sure).or_else(|| group.clone().find(may_count)).unwrap_or(group.start);
        (first + 1..group.end)
            .fold(self.strides[first], |outer, d| math.if_equal(b, self.sizes[d], 1, outer, self.strides[d]))
    }
}
