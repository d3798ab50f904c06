//! Simplifying the maps and sets that ops hold.

use tahr_dialects::affine::{self, simplify_expr};
use tahr_ir::AffineBinary::{Add, CeilDiv, FloorDiv, Mod, Mul};
use tahr_ir::{AffineExpr, AffineKind, AffineMap, Attr, AttrKind, Builder, Constraint, IntegerSet, Ir, Op};
use tahr_presburger::{Budget, Conjunction, Space};
use tahr_rewrite::{PassDef, fold};

/// Simplifies affine maps and sets, and the ops that apply them.
pub static AFFINE_SIMPLIFY_STRUCTURES: PassDef =
    PassDef::new("affine-simplify-structures", "Simplifies affine maps and sets", |job| {
        simplify_structures(job.ir, job.root);
        Ok(())
    })
    .on_functions();

/// The most operators, leaves and inputs of a set whose emptiness is tested.
const LARGEST_SET: usize = 400;

/// The most rewrites of one op.
const MOST_REWRITES: usize = 16;

/// Simplifies each map and set of `root` and the ops inside it. A set with no integer point becomes `1 == 0`. Affine
/// loops, conditions and `affine.apply` ops take in the `affine.apply` ops that feed them, and go where that decides
/// them.
pub fn simplify_structures(ir: &mut Ir, root: Op) {
    let ops: Vec<_> = root.walk(ir).collect();
    for &op in &ops {
        if op.is_erased(ir) {
            continue;
        }
        simplify_attributes(ir, op);
        if op != root && (op.is::<affine::For>(ir) || op.is::<affine::If>(ir) || op.is::<affine::Apply>(ir)) {
            (0..MOST_REWRITES).take_while(|_| rewrite(ir, op).is_some()).for_each(drop);
        }
    }
    for op in ops.into_iter().rev() {
        if !op.is_erased(ir) && op.is::<affine::Apply>(ir) && op.is_unused(ir) {
            ir.erase(op);
        }
    }
}

/// Changes `op` once, if it is still there and can be.
fn rewrite(ir: &mut Ir, op: Op) -> Option<()> {
    let b = &mut (!op.is_erased(ir)).then(|| Builder::before(ir, op))?;
    if let Some(values) = fold(b, op).filter(|values| values[..] != *op.results(b)) {
        b.replace(op, &values);
        return None;
    }
    op.def(b).patterns.iter().find_map(|pattern| (pattern.rewrite)(op, b))?;
    (!op.is_erased(b)).then(|| simplify_attributes(b, op))
}

fn simplify_attributes(ir: &mut Ir, op: Op) {
    let names = op.def(ir).properties.iter().map(|property| property.name);
    for name in names.chain(op.attributes(ir).iter().map(|attribute| attribute.0)) {
        let Some(old) = op.attr(ir, name) else { continue };
        let new = match old.kind() {
            AttrKind::AffineMap(map) => Attr::from(simplified_map(map)),
            AttrKind::IntegerSet(set) => Attr::from(simplified_set(set)),
            _ => continue,
        };
        if new != old {
            ir.set_attr(op, name, Some(new));
        }
    }
}

fn simplified_map(map: &AffineMap) -> AffineMap {
    AffineMap::new(map.dims(), map.symbols(), map.results().iter().map(|&result| simplify_expr(result)))
}

fn simplified_set(set: &IntegerSet) -> IntegerSet {
    let (dims, symbols) = (set.map().dims(), set.map().symbols());
    let mut seen = rustc_hash::FxHashSet::default();
    let mut kept: Vec<_> = set.with_map(&simplified_map(set.map())).constraints().collect();
    let always_holds = |(expr, kind): (AffineExpr, Constraint)| {
        expr.as_constant().is_some_and(|number| number == 0 || (number > 0 && kind == Constraint::NonNegative))
    };
    kept.retain(|&constraint| !always_holds(constraint) && seen.insert(constraint));
    if kept.is_empty() || is_empty(set) {
        kept = vec![(i64::from(!kept.is_empty()).into(), Constraint::Zero)];
    }
    IntegerSet::new(dims, symbols, kept)
}

/// Constraints that are not linear are left out, which can only add points.
fn is_empty(set: &IntegerSet) -> bool {
    let size: usize = set.map().results().iter().map(|result| result.size() as usize).sum();
    if size + set.map().inputs() > LARGEST_SET {
        return false;
    }
    let mut points = Conjunction::universe(Space::set(set.map().inputs(), 0));
    for (expr, kind) in set.constraints() {
        match (flatten(expr, set.map().dims(), &mut points), kind) {
            (Some(sum), Constraint::Zero) => points.add_equality(sum.row(points.columns())),
            (Some(sum), Constraint::NonNegative) => points.add_inequality(sum.row(points.columns())),
            (None, _) => {}
        }
    }
    points.is_empty(&mut Budget::default()) == Ok(true)
}

/// Multiples of columns, and a constant.
struct Sum(Vec<(usize, i64)>, i64);

impl Sum {
    fn row(&self, columns: usize) -> Vec<i128> {
        let mut row = vec![0; columns];
        self.0.iter().for_each(|&(column, factor)| row[column] += i128::from(factor));
        row[columns - 1] = self.1.into();
        row
    }

    fn times(self, factor: i64) -> Option<Self> {
        let terms = self.0.into_iter().map(|(column, own)| Some((column, own.checked_mul(factor)?)));
        Some(Self(terms.collect::<Option<_>>()?, self.1.checked_mul(factor)?))
    }
}

fn flatten(expr: AffineExpr, dims: usize, points: &mut Conjunction) -> Option<Sum> {
    let column = |column: usize| Sum(vec![(column, 1)], 0);
    let (operator, lhs, rhs) = match *expr.kind() {
        AffineKind::Constant(number) => return Some(Sum(Vec::new(), number)),
        AffineKind::Dim(position) => return Some(column(position as usize)),
        AffineKind::Symbol(position) => return Some(column(dims + position as usize)),
        AffineKind::Binary(operator, lhs, rhs) => (operator, flatten(lhs, dims, points)?, rhs),
    };
    match (operator, rhs.as_constant()) {
        (Add, _) => {
            flatten(rhs, dims, points).and_then(|rhs| Some(Sum([lhs.0, rhs.0].concat(), lhs.1.checked_add(rhs.1)?)))
        }
        (Mul, Some(factor)) => lhs.times(factor),
        (Mod, Some(modulus @ 1..)) => Some(column(points.add_mod(lhs.row(points.columns()), modulus))),
        (FloorDiv, Some(divisor @ 1..)) => Some(column(points.add_floordiv(lhs.row(points.columns()), divisor))),
        (CeilDiv, Some(divisor @ 1..)) => {
            column(points.add_floordiv(lhs.times(-1)?.row(points.columns()), divisor)).times(-1)
        }
        _ => None,
    }
}
