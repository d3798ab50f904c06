//! Affine expressions over one table of values, so that those of different ops can be compared and combined.

use tahr_dialects::affine::{AppliedMap, Apply, is_induction_variable, simplify_expr};
use tahr_dialects::{arith, memref, mixed};
use tahr_ir::AffineBinary::{Add, Mul};
use tahr_ir::{AffineExpr, AffineKind, AffineMap, Builder, Ir, Mapping, Op, Value};

use crate::queries::size_of;

/// The most operators and leaves of an expression that is read. It bounds the depth of recursion.
const LARGEST_EXPRESSION: u32 = 200;

/// Numbers stay below this, so that adding a tile or a group of rounds to a bound cannot wrap.
const LARGEST_NUMBER: u64 = 1 << 60;

/// What each dimension and symbol stands for.
#[derive(Clone, Default)]
pub(crate) struct Inputs {
    /// `None` for the counter of a loop that is only planned.
    dims: Vec<Option<Value>>,
    symbols: Vec<Value>,
}

fn position_in<T: PartialEq>(list: &mut Vec<T>, entry: T) -> u32 {
    let position = list.iter().position(|known| *known == entry).unwrap_or(list.len());
    list.extend((position == list.len()).then_some(entry));
    position as u32
}

impl Inputs {
    pub(crate) fn dim(&mut self, value: Value) -> AffineExpr {
        AffineExpr::dim(position_in(&mut self.dims, Some(value)))
    }

    pub(crate) fn symbol(&mut self, value: Value) -> AffineExpr {
        AffineExpr::symbol(position_in(&mut self.symbols, value))
    }

    /// A dimension that gets its value later, from [`bind`](Self::bind).
    pub(super) fn planned(&mut self) -> AffineExpr {
        self.dims.push(None);
        AffineExpr::dim(self.dims.len() as u32 - 1)
    }

    pub(super) fn bind(&mut self, dim: AffineExpr, value: Value) {
        self.dims[dim.as_dim().expect("only a dimension is bound") as usize] = Some(value);
    }

    /// The results of a map that `user` applies, with `affine.apply` ops looked through. `None` if one is very large,
    /// or multiplies counters.
    pub(super) fn read(&mut self, ir: &Ir, user: Op, map: &AffineMap, operands: &[Value]) -> Option<Vec<AffineExpr>> {
        let AppliedMap { map, operands } = AppliedMap::new(map, operands).composed(user, ir);
        let (dims, symbols) = operands.split_at(map.dims());
        let is_modest = |node: AffineExpr| node.as_constant().is_none_or(|n| n.unsigned_abs() < LARGEST_NUMBER);
        let is_plain = |result: &AffineExpr| result.size() <= LARGEST_EXPRESSION && result.nodes().all(is_modest);
        if !map.results().iter().all(is_plain) || symbols.iter().any(|&symbol| is_induction_variable(symbol, ir)) {
            return None;
        }
        let dims: Vec<_> = dims.iter().map(|&dim| self.dim(dim)).collect();
        let symbols: Vec<_> = symbols.iter().map(|&symbol| self.size_or_symbol(ir, symbol)).collect();
        Some(map.results().iter().map(|result| result.substitute(&dims, &symbols)).collect())
    }

    /// The memref of an affine load or store, and its subscripts.
    pub(super) fn place(&mut self, ir: &Ir, access: Op) -> Option<(Value, Vec<AffineExpr>)> {
        let map = access.attr(ir, "map")?.as_affine_map()?;
        let (others, operands) = access.operands(ir).split_at(access.operands(ir).len() - map.inputs());
        Some((*others.last()?, self.read(ir, access, map, operands)?))
    }

    /// One leaf for all the ways to ask for the same size of a memref.
    fn size_or_symbol(&mut self, ir: &Ir, mut value: Value) -> AffineExpr {
        if let Some((memref, axis)) = measured(ir, value) {
            match size_of(ir, memref, axis) {
                Some(mixed::Mixed::Static(size)) => return size.into(),
                Some(mixed::Mixed::Dynamic(size)) if size.block(ir) == value.block(ir) => value = size,
                _ => {}
            }
        }
        let is_earlier = |known: &Value| {
            let both = known.op(ir).zip(value.op(ir));
            both.is_some_and(|(known, own)| known.block(ir) == own.block(ir) && known.is_before(ir, own))
        };
        let same = |known: &&Value| measured(ir, **known).is_some_and(|what| Some(what) == measured(ir, value));
        let value = self.symbols.iter().filter(same).copied().find(is_earlier).unwrap_or(value);
        value.constant_int(ir).map_or_else(|| self.symbol(value), AffineExpr::constant)
    }

    /// Whether `expr` is the size of a memref along `axis`.
    pub(super) fn is_size(&mut self, ir: &Ir, user: Op, expr: AffineExpr, memref: Value, axis: usize) -> bool {
        let is_asked = self.value(expr).is_some_and(|value| measured(ir, value) == Some((memref, axis)));
        is_asked
            || match size_of(ir, memref, axis) {
                Some(mixed::Mixed::Static(size)) => expr.as_constant() == Some(size),
                Some(mixed::Mixed::Dynamic(size)) => {
                    let size = AppliedMap::from(size);
                    let size = self.read(ir, user, &size.map, &size.operands);
                    size.is_some_and(|size| difference(size[0], expr) == Some(0))
                }
                None => false,
            }
    }

    /// Whether `expr` is sure not to be negative.
    pub(super) fn is_natural(&self, ir: &Ir, expr: AffineExpr) -> bool {
        expr.as_constant() >= Some(0) || self.value(expr).is_some_and(|value| measured(ir, value).is_some())
    }

    /// The value of a bare dimension or symbol.
    pub(super) fn value(&self, leaf: AffineExpr) -> Option<Value> {
        match *leaf.kind() {
            AffineKind::Dim(position) => self.dims[position as usize],
            AffineKind::Symbol(position) => Some(self.symbols[position as usize]),
            _ => None,
        }
    }

    pub(super) fn values(&self, expr: AffineExpr) -> impl Iterator<Item = Value> {
        expr.nodes().filter_map(|node| self.value(node))
    }

    /// The same table for a copy of the ops.
    pub(super) fn mapped(&self, mapping: &Mapping) -> Self {
        Self {
            dims: self.dims.iter().map(|dim| dim.map(|dim| mapping.lookup(dim))).collect(),
            symbols: self.symbols.iter().map(|&symbol| mapping.lookup(symbol)).collect(),
        }
    }

    /// A map with these results, and only the operands that they use.
    pub(crate) fn applied(&self, results: &[AffineExpr]) -> AppliedMap {
        let results: Vec<_> = results.iter().map(|&result| simplify_expr(result)).collect();
        let mut operands = Vec::new();
        let mut renumber = |count: usize, leaf: fn(u32) -> AffineExpr| {
            let first = operands.len();
            let new = (0..count as u32).map(leaf).map(|old| {
                let new = leaf((operands.len() - first) as u32);
                if results.iter().any(|&result| mentions(result, old)) {
                    operands.push(self.value(old).expect("a planned counter is bound before it is used"));
                }
                new
            });
            (new.collect::<Vec<_>>(), operands.len() - first)
        };
        let dims = renumber(self.dims.len(), AffineExpr::dim);
        let symbols = renumber(self.symbols.len(), AffineExpr::symbol);
        let results = results.iter().map(|result| result.substitute(&dims.0, &symbols.0));
        AppliedMap { map: AffineMap::new(dims.1, symbols.1, results), operands }
    }

    /// A value that equals `expr`.
    pub(super) fn emit(&self, b: &mut Builder, expr: AffineExpr) -> Value {
        let expr = simplify_expr(expr);
        if let Some(number) = expr.as_constant() {
            return arith::index(b, number);
        }
        self.value(expr).unwrap_or_else(|| {
            let applied = self.applied(&[expr]);
            Apply::emit(b, &applied.operands, applied.map.intern())
        })
    }
}

/// The memref and the axis whose size `value` is.
pub(super) fn measured(ir: &Ir, value: Value) -> Option<(Value, usize)> {
    let op = value.defined_by::<memref::Dim>(ir)?;
    Some((op.operand(ir, 0), op.dimension(ir)?))
}

pub(super) fn mentions(expr: AffineExpr, leaf: AffineExpr) -> bool {
    expr.nodes().any(|node| node == leaf)
}

/// `a - b`, if that is a number.
pub(super) fn difference(a: AffineExpr, b: AffineExpr) -> Option<i64> {
    if a == b { Some(0) } else { simplify_expr(a - b).as_constant() }
}

/// `expr` with each dimension on the left of a pair replaced by the right.
pub(super) fn replaced(expr: AffineExpr, pairs: &[(AffineExpr, AffineExpr)]) -> AffineExpr {
    let count = pairs.iter().filter_map(|pair| pair.0.as_dim()).max().map_or(0, |last| last + 1);
    let new = |dim| pairs.iter().find(|pair| pair.0 == dim).map_or(dim, |pair| pair.1);
    expr.substitute(&(0..count).map(AffineExpr::dim).map(new).collect::<Vec<_>>(), &[])
}

/// By how much `expr` grows when `leaf` grows by one, if that is always the same.
pub(super) fn slope(expr: AffineExpr, leaf: AffineExpr) -> Option<i64> {
    match *expr.kind() {
        _ if expr == leaf => Some(1),
        _ if !mentions(expr, leaf) => Some(0),
        AffineKind::Binary(Add, lhs, rhs) => slope(lhs, leaf)?.checked_add(slope(rhs, leaf)?),
        AffineKind::Binary(Mul, lhs, rhs) => slope(lhs, leaf)?.checked_mul(rhs.as_constant()?),
        _ => None,
    }
}
