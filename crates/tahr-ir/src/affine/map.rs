//! Lists of affine expressions over shared inputs: maps and sets.

use super::AffineExpr;
use crate::{Attr, AttrKind};

/// A function from dimensions and symbols to a list of integers. Ops pass the dimensions first, then the symbols.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AffineMap {
    dims: u32,
    symbols: u32,
    results: Vec<AffineExpr>,
}

impl AffineMap {
    /// A map with the given numbers of dimensions and symbols.
    pub fn new(dims: usize, symbols: usize, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { dims: dims as u32, symbols: symbols as u32, results: results.into_iter().collect() }
    }

    /// `() -> (value)`.
    pub fn constant(value: i64) -> Self {
        Self::new(0, 0, [value.into()])
    }

    /// `(d0, d1, ...) -> (d0, d1, ...)`.
    pub fn identity(rank: usize) -> Self {
        Self::new(rank, 0, (0..rank as u32).map(AffineExpr::dim))
    }

    /// The permanent copy, which is what an op's property holds.
    pub fn intern(self) -> &'static Self {
        let AttrKind::AffineMap(map) = Attr::from(self).kind() else { unreachable!() };
        map
    }

    /// The number of dimensions.
    pub fn dims(&self) -> usize {
        self.dims as usize
    }

    /// The number of symbols.
    pub fn symbols(&self) -> usize {
        self.symbols as usize
    }

    /// The number of dimensions and symbols together.
    pub fn inputs(&self) -> usize {
        self.dims() + self.symbols()
    }

    /// The expression of each result.
    pub fn results(&self) -> &[AffineExpr] {
        &self.results
    }

    /// Whether the results are the dimensions in order.
    pub fn is_identity(&self) -> bool {
        self.results.len() == self.dims() && (0..).zip(&self.results).all(|(dim, result)| result.as_dim() == Some(dim))
    }

    /// The number, if it is the only result.
    pub fn as_constant(&self) -> Option<i64> {
        if let [result] = self.results[..] { result.as_constant() } else { None }
    }

    /// The dimension that each result is, if all are bare dimensions and none repeats.
    pub fn as_projected_permutation(&self) -> Option<Vec<usize>> {
        let mut unused = vec![true; self.dims()];
        let take = |result: &AffineExpr| {
            let dim = result.as_dim()? as usize;
            std::mem::take(unused.get_mut(dim)?).then_some(dim)
        };
        self.results.iter().map(take).collect()
    }

    /// Replaces dimensions and symbols as [`AffineExpr::substitute`] does; `inputs` counts the new map's.
    pub fn substitute(&self, dims: &[AffineExpr], symbols: &[AffineExpr], inputs: (usize, usize)) -> Self {
        Self::new(inputs.0, inputs.1, self.results.iter().map(|result| result.substitute(dims, symbols)))
    }

    /// The map that applies `inner` and then this one. This map's symbols come before those of `inner`.
    pub fn compose(&self, inner: &Self) -> Self {
        let shifted: Vec<_> = (0..inner.symbols).map(|symbol| AffineExpr::symbol(self.symbols + symbol)).collect();
        let inputs = (inner.dims(), self.symbols() + inner.symbols());
        self.substitute(&inner.substitute(&[], &shifted, inputs).results, &[], inputs)
    }

    /// Every result's value, as [`AffineExpr::evaluate`] gives it.
    pub fn evaluate(&self, inputs: &[Option<i64>]) -> Option<Vec<i64>> {
        let (dims, symbols) = inputs.split_at_checked(self.dims())?;
        self.results.iter().map(|result| result.evaluate(dims, symbols)).collect()
    }
}

/// What a constraint of an [`IntegerSet`] demands of its expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constraint {
    /// `== 0`.
    Zero,
    /// `>= 0`.
    NonNegative,
}

/// The points at which every result of a map meets its constraint.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    map: AffineMap,
    constraints: Vec<Constraint>,
}

impl IntegerSet {
    /// A set with the given numbers of dimensions and symbols.
    pub fn new(dims: usize, symbols: usize, constraints: impl IntoIterator<Item = (AffineExpr, Constraint)>) -> Self {
        let (results, constraints): (Vec<_>, _) = constraints.into_iter().unzip();
        Self { map: AffineMap::new(dims, symbols, results), constraints }
    }

    /// The permanent copy, which is what an op's property holds.
    pub fn intern(self) -> &'static Self {
        let AttrKind::IntegerSet(set) = Attr::from(self).kind() else { unreachable!() };
        set
    }

    /// The constrained expressions and their inputs.
    pub fn map(&self) -> &AffineMap {
        &self.map
    }

    /// The same constraints on the results of another map.
    pub fn with_map(&self, map: &AffineMap) -> Self {
        Self::new(map.dims(), map.symbols(), map.results.iter().copied().zip(self.constraints.iter().copied()))
    }

    /// Each expression with its constraint.
    pub fn constraints(&self) -> impl ExactSizeIterator<Item = (AffineExpr, Constraint)> {
        self.map.results.iter().copied().zip(self.constraints.iter().copied())
    }
}
