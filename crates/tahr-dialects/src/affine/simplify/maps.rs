//! Folds and patterns for the ops that apply maps.

use rustc_hash::FxHashSet;
use tahr_ir::{AffineExpr, Attr, Builder, Constraint, Definition, Folded, Ir, Op, Value};

use crate::affine::applied::divisors;
use crate::affine::flatten::coefficients;
use crate::affine::values::map_of;
use crate::affine::{AppliedMap, Apply, For, If, Max, Parallel, Role, Roles, expand_map};
use crate::structured::{is_bare, replace_by_body};

/// The most results that nested `affine.min` or `affine.max` ops are joined into. It keeps long chains linear.
const MAX_JOINED_RESULTS: usize = 16;

/// The value of `affine.apply`, `affine.min` or `affine.max`, if it is a number or an operand. Division by zero
/// gives poison.
pub(crate) fn fold_value(op: Op, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let map = map_of(op, ir);
    if let [result] = map.results()
        && let Some(operand) = AppliedMap::new(map, op.operands(ir)).operand_of(*result)
    {
        return Some(operand.into());
    }
    let inputs: Vec<_> = constants.iter().map(|constant| constant.and_then(Attr::as_i64)).collect();
    let Some(values) = map.evaluate(&inputs).map(Vec::into_iter) else {
        let (dims, symbols) = inputs.split_at(map.dims());
        let is_undefined = |divisor: AffineExpr| divisor.size() == 1 && divisor.evaluate(dims, symbols) == Some(0);
        return divisors(map).any(is_undefined).then(|| crate::ub::poison().into());
    };
    Some(Attr::index(if op.is::<Max>(ir) { values.max()? } else { values.min()? }).into())
}

fn simplified(old: &AppliedMap, user: Op, ir: &Ir) -> AppliedMap {
    let mut new = old.composed(user, ir);
    new.narrow_by_loops(ir);
    new
}

/// Simplifies the map called `name`, whose operands start at `first`.
fn simplify_at(op: Op, ir: &mut Ir, name: &str, first: usize) -> Option<()> {
    let map = op.attr(ir, name)?.as_affine_map()?;
    let range = first..first + map.inputs();
    let old = AppliedMap::new(map, &op.operands(ir)[range.clone()]);
    let new = Some(simplified(&old, op, ir)).filter(|new| *new != old)?;
    let mut operands = op.operands(ir).to_vec();
    operands.splice(range, new.operands);
    ir.set_operands(op, &operands);
    ir.set_attr(op, name, Some(new.map.into()));
    Some(())
}

/// For an op whose last operands are those of its `map`.
pub(crate) fn simplify_map(op: Op, b: &mut Builder) -> Option<()> {
    let first = op.operands(b).len() - op.attr(b, "map")?.as_affine_map()?.inputs();
    simplify_at(op, b, "map", first)
}

/// Other rewrites may make a symbol a loop's counter. If the map is then not affine, `arith` must compute it.
pub(crate) fn expand_non_affine(op: Apply, b: &mut Builder) -> Option<()> {
    let applied = AppliedMap::new(op.map(b), op.operands(b));
    let is_stuck = op.map(b).symbols() > 0 && applied.normalized(*op, b, &mut Roles::quick()).is_none();
    let values = is_stuck.then(|| expand_map(b, &applied.map, &applied.operands))?.ok()?;
    b.replace(op, &values);
    Some(())
}

fn drop_repeats(applied: &mut AppliedMap) {
    let mut seen = FxHashSet::default();
    applied.set_results(applied.map.results().iter().copied().filter(|&result| seen.insert(result)).collect());
}

/// Joins in the ops of its own kind that an `affine.min` or `affine.max` picks among, and sorts the results.
pub(crate) fn tidy_extremum(op: Op, b: &mut Builder) -> Option<()> {
    let old = AppliedMap::new(map_of(op, b), op.operands(b));
    let (mut new, mut own, mut joined) = (old.clone(), Vec::new(), Vec::new());
    for &result in old.map.results() {
        let fits = |inner: &Op| {
            old.map.results().len() + joined.len() + map_of(*inner, b).results().len() <= MAX_JOINED_RESULTS
        };
        let inner = old.operand_of(result).and_then(|operand| operand.op(b));
        match inner.filter(|&inner| inner != op && inner.def(b) == op.def(b)).filter(fits) {
            Some(inner) => joined.extend(new.adopt(&AppliedMap::new(map_of(inner, b), inner.operands(b)))),
            None => own.push(result),
        }
    }
    own.append(&mut joined);
    if let Some(rows) = own.iter().map(|&result| coefficients(result, &new.map)).collect::<Option<Vec<_>>>() {
        let mut sorted: Vec<_> = rows.into_iter().zip(own).collect();
        sorted.sort_by(|a, b| a.0.cmp(&b.0));
        own = sorted.into_iter().map(|(_, result)| result).collect();
    }
    new.set_results(own);
    drop_repeats(&mut new);
    (new != old).then(|| {
        b.set_operands(op, &new.operands);
        b.set_attr(op, "map", Some(new.map.into()));
    })
}

/// With one result there is nothing to pick. But `affine.apply` is stricter about its symbols.
pub(crate) fn extremum_to_apply(op: Op, b: &mut Builder) -> Option<()> {
    let (map, mut roles) = (Some(map_of(op, b)).filter(|map| map.results().len() == 1)?, Roles::quick());
    let has_dimension = op.operands(b)[map.dims()..].iter().any(|&symbol| roles.of(symbol, op, b) == Role::Dimension);
    if has_dimension || roles.is_exhausted() {
        return None;
    }
    let operands = op.operands(b).to_vec();
    let value = Apply::emit(b, &operands, map);
    b.replace(op, &[value]);
    Some(())
}

pub(crate) fn simplify_bounds(op: For, b: &mut Builder) -> Option<()> {
    let old = op.bounds(b).map(|(map, operands)| AppliedMap::new(map, operands));
    let new = [true, false].map(|is_lower| {
        let mut bound = simplified(&old[usize::from(!is_lower)], *op, b);
        bound.drop_dominated(is_lower, b);
        drop_repeats(&mut bound);
        bound
    });
    let [lower, upper] = Some(new).filter(|new| *new != old)?;
    op.set_lower_bound_operands(b, &lower.operands).set_lower_bound_map(b, lower.map.intern());
    op.set_upper_bound_operands(b, &upper.operands).set_upper_bound_map(b, upper.map.intern());
    Some(())
}

/// Replaces a loop with results that has no round, or whose body only yields, where the results are then known.
pub(crate) fn skip_empty_loop(op: For, b: &mut Builder) -> Option<()> {
    let (count, block) = (op.trip_count(b), op.body(b));
    let result = |(position, &value): (usize, &Value)| match value.definition(b) {
        _ if count == Some(0) => Some(op.inits(b)[position]),
        _ if !is_bare(block, b) => None,
        Definition::Argument(home, slot) if home == block => {
            let source = slot.checked_sub(1).filter(|&source| source == position || count == Some(1))?;
            Some(op.inits(b)[source])
        }
        _ => count.map(|_| value),
    };
    let results: Vec<_> = op.yielded(b).iter().enumerate().map(result).collect::<Option<_>>()?;
    (!results.is_empty()).then(|| b.replace(op, &results))
}

pub(crate) fn simplify_parallel_bounds(op: Parallel, b: &mut Builder) -> Option<()> {
    let upper = op.lower_bounds_map(b).inputs();
    simplify_at(*op, b, "lowerBoundsMap", 0).or_else(|| simplify_at(*op, b, "upperBoundsMap", upper))
}

pub(crate) fn simplify_condition(op: If, b: &mut Builder) -> Option<()> {
    let old = AppliedMap::new(op.condition(b).map(), op.operands(b));
    let new = Some(old.composed(*op, b)).filter(|new| *new != old)?;
    let set = op.condition(b).with_map(&new.map).intern();
    op.set_inputs(b, &new.operands).set_condition(b, set);
    Some(())
}

pub(crate) fn take_known_branch(op: If, b: &mut Builder) -> Option<()> {
    let holds = |(expr, constraint): (AffineExpr, Constraint)| {
        expr.as_constant().map(|number| number == 0 || (number > 0 && constraint == Constraint::NonNegative))
    };
    let outcomes: Vec<_> = op.condition(b).constraints().map(holds).collect();
    let region = match () {
        () if outcomes.contains(&Some(false)) => op.else_region(b),
        () if outcomes.contains(&None) => return None,
        () => op.then_region(b),
    };
    replace_by_body(b, *op, region.entry(b), &[]);
    Some(())
}
