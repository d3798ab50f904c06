//! The values that a loop's counter takes, and making loops that take them.

use tahr_dialects::affine::{For, Max, Min, simplify_expr};
use tahr_ir::{AffineExpr, Attr, Builder, Dense, Ir, Mapping, Type, Value};

use super::Declinable;
use super::inputs::{Inputs, difference};
use crate::analysis::Obstacle;

/// Steps, tile sizes and factors stay at most this, so that their products cannot wrap.
pub(super) const LARGEST_STEP: i64 = 1 << 28;

/// From the greatest of `lower`, in steps, while below the least of `upper`.
#[derive(Clone)]
pub(super) struct Range {
    pub(super) lower: Vec<AffineExpr>,
    pub(super) upper: Vec<AffineExpr>,
    pub(super) step: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Least,
    Greatest,
}

impl End {
    pub(super) fn opposite(self) -> Self {
        if self == Self::Least { Self::Greatest } else { Self::Least }
    }

    /// Drops each candidate that another beats or equals by a number.
    pub(super) fn among(self, candidates: impl IntoIterator<Item = AffineExpr>) -> Vec<AffineExpr> {
        let mut kept: Vec<AffineExpr> = Vec::new();
        for candidate in candidates.into_iter().map(simplify_expr) {
            match kept.iter_mut().find_map(|rival| Some((difference(candidate, *rival)?, rival))) {
                Some((lead, rival)) if lead != 0 && (lead > 0) == (self == Self::Greatest) => *rival = candidate,
                Some(_) => {}
                None => kept.push(candidate),
            }
        }
        kept
    }

    /// A value that is this end of the candidates.
    pub(super) fn emit(self, b: &mut Builder, inputs: &Inputs, candidates: &[AffineExpr]) -> Value {
        let applied = inputs.applied(candidates);
        match (candidates, self) {
            (&[only], _) => inputs.emit(b, only),
            (_, Self::Least) => Min::emit(b, &applied.operands, applied.map.intern()),
            (_, Self::Greatest) => Max::emit(b, &applied.operands, applied.map.intern()),
        }
    }

    /// One expression for candidates that [`can_be_one`].
    pub(super) fn as_one(self, b: &mut Builder, inputs: &mut Inputs, candidates: &[AffineExpr]) -> AffineExpr {
        if let [only] = *candidates {
            return only;
        }
        let value = self.emit(b, inputs, candidates);
        inputs.symbol(value)
    }
}

/// A minimum or maximum may be an operand of a map only if it is a symbol.
pub(super) fn can_be_one(candidates: &[AffineExpr]) -> bool {
    candidates.len() == 1 || !candidates.iter().any(|candidate| candidate.has_dims())
}

impl Range {
    pub(super) fn new(lower: Vec<AffineExpr>, upper: Vec<AffineExpr>, step: i64) -> Self {
        Self { lower: End::Greatest.among(lower), upper: End::Least.among(upper), step }
    }

    pub(super) fn of(ir: &Ir, op: For, inputs: &mut Inputs) -> Declinable<Self> {
        const MOST_BOUNDS: usize = 32;
        let step = op.step(ir) as i64;
        if !(1..=LARGEST_STEP).contains(&step) {
            return Err(Obstacle::new(format!("a step is not from 1 to {LARGEST_STEP}")));
        }
        let [lower, upper] = op.bounds(ir).map(|(map, operands)| {
            let bounds = (map.results().len() <= MOST_BOUNDS).then(|| inputs.read(ir, *op, map, operands));
            bounds.flatten().ok_or_else(|| Obstacle::new("a bound is too large"))
        });
        Ok(Self::new(lower?, upper?, step))
    }

    pub(super) fn bounds(&self) -> impl Iterator<Item = AffineExpr> {
        self.lower.iter().chain(&self.upper).copied()
    }

    /// The range with `change` applied to each bound.
    pub(super) fn map(&self, change: impl Fn(AffineExpr) -> AffineExpr) -> Self {
        let side = |bounds: &[AffineExpr]| bounds.iter().map(|&bound| change(bound)).collect();
        Self::new(side(&self.lower), side(&self.upper), self.step)
    }

    /// The number of rounds is the least of these, or 0 if that is negative.
    pub(super) fn counts(&self) -> Vec<AffineExpr> {
        let pairs = self.upper.iter().flat_map(|&upper| self.lower.iter().map(move |&lower| upper - lower));
        End::Least.among(pairs).into_iter().map(|span| simplify_expr(span.ceil_div(self.step))).collect()
    }

    pub(super) fn constant_count(&self) -> Option<i64> {
        let counts = self.counts();
        let least = counts.iter().filter_map(|count| count.as_constant()).min()?;
        (counts.len() == 1 || least <= 0).then_some(least.max(0))
    }

    /// The counter of the first round, if one expression gives it.
    pub(super) fn first(&self) -> Option<AffineExpr> {
        if let [first] = self.lower[..] { Some(first) } else { None }
    }

    /// Makes this the range of `op`.
    pub(super) fn assign(&self, ir: &mut Ir, inputs: &Inputs, op: For) {
        let (lower, upper) = (inputs.applied(&self.lower), inputs.applied(&self.upper));
        op.set_lower_bound_operands(ir, &lower.operands).set_lower_bound_map(ir, lower.map.intern());
        op.set_upper_bound_operands(ir, &upper.operands).set_upper_bound_map(ir, upper.map.intern());
        op.set_step(ir, self.step as isize);
    }

    /// Creates a loop over this range, as [`For::with_body`] does.
    pub(super) fn emit(
        &self,
        b: &mut Builder,
        inputs: &Inputs,
        inits: &[Value],
        fill: impl FnOnce(&mut Builder, Value, &[Value]) -> Vec<Value>,
    ) -> For {
        For::with_body(b, inputs.applied(&self.lower), inputs.applied(&self.upper), self.step as isize, inits, fill)
    }

    /// Creates ops that do these rounds of `op`, and gives the carried values after them.
    pub(super) fn copy_rounds(
        &self,
        b: &mut Builder,
        inputs: &Inputs,
        op: For,
        mapping: &mut Mapping,
        inits: &[Value],
    ) -> Vec<Value> {
        match (self.constant_count(), self.first()) {
            (Some(0), _) => inits.to_vec(),
            (Some(1), Some(first)) => copy_round(b, op, mapping, |b| inputs.emit(b, first), inits),
            _ => {
                let fill =
                    |b: &mut Builder, counter, carried: &[Value]| copy_round(b, op, mapping, |_| counter, carried);
                self.emit(b, inputs, inits, fill).results(b).to_vec()
            }
        }
    }
}

/// Copies the body of `op` for one round, and gives what it yields. `counter` is asked only if the body uses it.
pub(super) fn copy_round(
    b: &mut Builder,
    op: For,
    mapping: &mut Mapping,
    counter: impl FnOnce(&mut Builder) -> Value,
    carried: &[Value],
) -> Vec<Value> {
    let own = op.induction_variable(b);
    if !own.is_unused(b) {
        mapping.insert(own, counter(b));
    }
    mapping.insert_all(op.iter_args(b), carried);
    super::nests::body_ops(b, op.body(b)).into_iter().for_each(|inner| _ = b.copy(inner, mapping));
    looked_up(mapping, op.yielded(b))
}

pub(super) fn looked_up(mapping: &Mapping, values: &[Value]) -> Vec<Value> {
    values.iter().map(|&value| mapping.lookup(value)).collect()
}

/// `counter + offset`.
pub(super) fn offset_counter(b: &mut Builder, counter: Value, offset: i64) -> Value {
    let mut inputs = Inputs::default();
    let counter = inputs.dim(counter);
    inputs.emit(b, counter + offset)
}

/// The property of an `affine.parallel` that says how many results of a map bound each dimension.
pub(crate) fn group_sizes(sizes: impl IntoIterator<Item = usize>) -> Attr {
    let sizes: Vec<_> = sizes.into_iter().map(|size| Attr::integer(Type::i32(), size)).collect();
    Dense::new(Type::tensor(&[sizes.len() as i64], Type::i32()), sizes).into()
}
