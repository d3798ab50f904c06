//! The interned expression tree and the questions that it answers.

use rustc_hash::FxHashMap;

use crate::intern::{Interner, compare_by_address};
use crate::with_stack;

/// An integer expression over dimensions and symbols. The operators simplify as they build.
///
/// ```
/// use tahr_ir::AffineExpr;
/// let i = AffineExpr::dim(0);
/// assert_eq!((i * 4 + 8).floor_div(2).to_string(), "d0 * 2 + 4");
/// ```
#[derive(Clone, Copy)]
pub struct AffineExpr(&'static Node);
compare_by_address!(AffineExpr);

/// A kind with what its subtree implies, so that those questions take no walk.
#[derive(PartialEq, Eq, Hash)]
struct Node {
    kind: AffineKind,
    has_dims: bool,
    divisor: u64,
    size: u32,
}

/// What an [`AffineExpr`] is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineKind {
    /// A number.
    Constant(i64),
    /// `d0`, `d1`, ...
    Dim(u32),
    /// `s0`, `s1`, ...
    Symbol(u32),
    /// An operator with its left and right side.
    Binary(AffineBinary, AffineExpr, AffineExpr),
}

/// An operator of affine expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineBinary {
    /// `+`.
    Add,
    /// `*`.
    Mul,
    /// `mod`, whose result is never negative.
    Mod,
    /// `floordiv`.
    FloorDiv,
    /// `ceildiv`.
    CeilDiv,
}

impl AffineBinary {
    /// The operator's value, unless it overflows or is undefined.
    pub fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            Self::FloorDiv => Some(lhs.checked_div(rhs)? - i64::from(lhs % rhs != 0 && (lhs < 0) != (rhs < 0))),
            Self::CeilDiv => Some(lhs.checked_div(rhs)? + i64::from(lhs % rhs != 0 && (lhs < 0) == (rhs < 0))),
        }
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl AffineExpr {
    /// Interns an expression as it stands, with no simplification.
    pub fn new(kind: AffineKind) -> Self {
        static NODES: Interner<Node> = Interner::new();
        let (has_dims, divisor, size) = match kind {
            AffineKind::Constant(value) => (false, value.unsigned_abs(), 1),
            AffineKind::Dim(_) => (true, 1, 1),
            AffineKind::Symbol(_) => (false, 1, 1),
            AffineKind::Binary(operator, lhs, rhs) => {
                let (left, right) = (lhs.0.divisor, rhs.0.divisor);
                let divisor = match operator {
                    AffineBinary::Add | AffineBinary::Mod => gcd(left, right),
                    AffineBinary::Mul => left.checked_mul(right).unwrap_or(left),
                    _ if rhs.as_constant().is_some() && right != 0 && left.is_multiple_of(right) => left / right,
                    _ => 1,
                };
                (lhs.0.has_dims || rhs.0.has_dims, divisor, lhs.0.size.saturating_add(rhs.0.size).saturating_add(1))
            }
        };
        Self(NODES.intern(Node { kind, has_dims, divisor, size }))
    }

    /// A number.
    pub fn constant(value: i64) -> Self {
        Self::new(AffineKind::Constant(value))
    }

    /// The dimension at a position.
    pub fn dim(position: u32) -> Self {
        Self::new(AffineKind::Dim(position))
    }

    /// The symbol at a position.
    pub fn symbol(position: u32) -> Self {
        Self::new(AffineKind::Symbol(position))
    }

    /// The parts of the expression.
    pub fn kind(self) -> &'static AffineKind {
        &self.0.kind
    }

    /// The number, if the expression is one.
    pub fn as_constant(self) -> Option<i64> {
        if let AffineKind::Constant(value) = self.0.kind { Some(value) } else { None }
    }

    /// The position, if the expression is a bare dimension.
    pub fn as_dim(self) -> Option<u32> {
        if let AffineKind::Dim(position) = self.0.kind { Some(position) } else { None }
    }

    /// Both sides, if the outermost operator is `operator`.
    pub fn as_binary(self, operator: AffineBinary) -> Option<(Self, Self)> {
        match self.0.kind {
            AffineKind::Binary(found, lhs, rhs) if found == operator => Some((lhs, rhs)),
            _ => None,
        }
    }

    /// Whether any dimension occurs.
    pub fn has_dims(self) -> bool {
        self.0.has_dims
    }

    /// The number of operators and leaves when written out; it saturates.
    pub fn size(self) -> u32 {
        self.0.size
    }

    /// Whether the value is sure to be a multiple of `factor`.
    pub fn is_multiple_of(self, factor: i64) -> bool {
        factor != 0 && self.0.divisor.is_multiple_of(factor.unsigned_abs())
    }

    /// This expression and all inside it, parents first and left to right.
    pub fn nodes(self) -> impl Iterator<Item = Self> {
        let mut pending = smallvec::SmallVec::<[Self; 8]>::from_elem(self, 1);
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            if let AffineKind::Binary(_, lhs, rhs) = next.0.kind {
                pending.extend([rhs, lhs]);
            }
            Some(next)
        })
    }

    /// Replaces each dimension and symbol by what stands at its position, and simplifies. Those past the end stay.
    pub fn substitute(self, dims: &[Self], symbols: &[Self]) -> Self {
        self.substitute_shared(dims, symbols, &mut FxHashMap::default())
    }

    fn substitute_shared(self, dims: &[Self], symbols: &[Self], done: &mut FxHashMap<Self, Self>) -> Self {
        match self.0.kind {
            AffineKind::Constant(_) => self,
            AffineKind::Dim(position) => *dims.get(position as usize).unwrap_or(&self),
            AffineKind::Symbol(position) => *symbols.get(position as usize).unwrap_or(&self),
            AffineKind::Binary(operator, lhs, rhs) => done.get(&self).copied().unwrap_or_else(|| {
                let sides = with_stack(|| [lhs, rhs].map(|side| side.substitute_shared(dims, symbols, done)));
                let result = if sides == [lhs, rhs] { self } else { Self::binary(operator, sides[0], sides[1]) };
                // Only a large tree can hide enough repetition to be worth the table.
                if self.size() > 16 {
                    done.insert(self, result);
                }
                result
            }),
        }
    }

    /// The value, if every dimension and symbol in use is known and nothing overflows or is undefined.
    pub fn evaluate(self, dims: &[Option<i64>], symbols: &[Option<i64>]) -> Option<i64> {
        match self.0.kind {
            AffineKind::Constant(value) => Some(value),
            AffineKind::Dim(position) => *dims.get(position as usize)?,
            AffineKind::Symbol(position) => *symbols.get(position as usize)?,
            AffineKind::Binary(operator, lhs, rhs) => {
                with_stack(|| operator.apply(lhs.evaluate(dims, symbols)?, rhs.evaluate(dims, symbols)?))
            }
        }
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}
