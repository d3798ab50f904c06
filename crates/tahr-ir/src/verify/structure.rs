//! Holding one op against its definition's tables.

use crate::def::even_range;
use crate::{Arity, Ir, Op, OpDef, PartDef, Presence, Result, Side, Traits, Type, TypeRule, Value, ensure};

pub(super) fn check(op: Op, ir: &Ir) -> Result {
    let def = op.def(ir);
    if !op.successors(ir).is_empty() {
        ensure!(op.next(ir).is_none(), op, ir, "has successors, so it must be the last op of its block");
        let is_near = op.successors(ir).iter().all(|block| block.region(ir) == op.parent_region(ir));
        ensure!(is_near, op, ir, "branches to a block of another region");
    }
    if def.is_registered() {
        check_properties(op, ir, def)?;
        check_values(op, ir, def)?;
        check_count(op, ir, "regions", def.regions, op.regions(ir).len())?;
        check_count(op, ir, "successors", def.successors, op.successors(ir).len())?;
        def.type_rules.iter().filter(|rule| !rule.mirror).try_for_each(|rule| check_rule(op, ir, def, rule))?;
        check_place(op, ir, def)?;
        if def.traits.contains(Traits::Elementwise) {
            check_elementwise(op, ir)?;
        }
        if def.traits.contains(Traits::Symbol) {
            check_symbol(op, ir)?;
        }
    }
    if op.regions(ir).is_empty() { Ok(()) } else { super::regions::check_shape(op, ir) }
}

fn check_properties(op: Op, ir: &Ir, def: &OpDef) -> Result {
    for (property, value) in def.properties.iter().zip(op.properties(ir)) {
        let name = property.name;
        match (*value, property.presence) {
            (None, presence) => ensure!(!matches!(presence, Presence::Required), op, ir, "needs the property '{name}'"),
            (Some(value), Presence::Filled(default)) if value == default() => {}
            (Some(value), _) => {
                for (summary, accepts) in
                    [(property.kind.summary, property.kind.accepts)].into_iter().chain(property.constraint)
                {
                    ensure!(accepts(value), op, ir, "needs '{name}' to be {summary}, but it is {value}");
                }
            }
        }
    }
    Ok(())
}

#[inline]
fn check_count(op: Op, ir: &Ir, noun: &str, parts: &[PartDef], count: usize) -> Result {
    let single = parts.iter().filter(|part| part.arity == Arity::One).count();
    let varying = parts.len() - single;
    if varying == 0 {
        ensure!(count == single, op, ir, "needs {single} {noun}, but has {count}");
        return Ok(());
    }
    ensure!(count >= single, op, ir, "needs at least {single} {noun}, but has {count}");
    ensure!((count - single).is_multiple_of(varying), op, ir, "cannot split {count} {noun} into groups of one size");
    let is_bounded = parts.iter().any(|part| part.arity == Arity::Optional);
    ensure!(!is_bounded || count <= parts.len(), op, ir, "takes at most {} {noun}, but has {count}", parts.len());
    Ok(())
}

fn check_segments(op: Op, ir: &Ir, def: &OpDef, slot: usize) -> Result {
    let sizes = op.properties(ir)[slot].and_then(|sizes| sizes.as_dense_array(Type::i32())).unwrap_or_default();
    let (groups, count) = (def.operands.len(), op.operands(ir).len());
    let fits =
        sizes.len() == groups && sizes.iter().all(|&size| size >= 0) && sizes.iter().sum::<i64>() == count as i64;
    ensure!(fits, op, ir, "needs 'operandSegmentSizes' to split its {count} operands into {groups} groups");
    for (part, &size) in def.operands.iter().zip(sizes) {
        let allowed = size == 1 || part.arity == Arity::Variadic || (size == 0 && part.arity == Arity::Optional);
        ensure!(allowed, op, ir, "cannot have {size} values for '{}'", part.name);
    }
    Ok(())
}

fn check_values(op: Op, ir: &Ir, def: &OpDef) -> Result {
    match def.segments {
        Some(slot) => check_segments(op, ir, def, slot)?,
        None => check_count(op, ir, "operands", def.operands, op.operands(ir).len())?,
    }
    let results = op.results(ir);
    check_count(op, ir, "results", def.results, results.len())?;
    let check_types = |part: &PartDef, values: &[Value]| {
        values.iter().map(|value| value.ty(ir)).try_for_each(|ty| {
            ensure!(
                part.constraint.accepts(ty),
                op,
                ir,
                "needs '{}' to be {}, but it is {ty}",
                part.name,
                part.constraint
            );
            Ok(())
        })
    };
    def.operands.iter().enumerate().try_for_each(|(group, part)| check_types(part, op.operand_group(ir, group)))?;
    let result_group = |group| &results[even_range(def.results, results.len(), group)];
    def.results.iter().enumerate().try_for_each(|(group, part)| check_types(part, result_group(group)))
}

fn check_rule(op: Op, ir: &Ir, def: &OpDef, rule: &TypeRule) -> Result {
    let values = |side| match side {
        Side::Operand(group) => op.operand_group(ir, group),
        Side::Result(group) => op.result_group(ir, group),
        Side::Property(_) => &[],
    };
    let (sources, targets) = (values(rule.source), values(rule.target));
    let (source_name, target_name) = (|| def.side_name(rule.source), || def.side_name(rule.target));
    let one_by_one = def.is_variadic(rule.source) && def.is_variadic(rule.target);
    ensure!(
        !one_by_one || sources.len() == targets.len(),
        op,
        ir,
        "needs as many '{}' as '{}'",
        target_name(),
        source_name()
    );
    for (position, target) in targets.iter().enumerate() {
        let source = match rule.source {
            Side::Property(slot) => op.properties(ir)[slot].and_then(|attr| attr.ty()),
            _ => sources.get(if one_by_one { position } else { 0 }).map(|value| value.ty(ir)),
        };
        let Some(source) = source else { continue };
        let (wanted, found) = (rule.apply(def, source).map_err(|why| op.error(ir, why))?, target.ty(ir));
        ensure!(
            found == wanted,
            op,
            ir,
            "needs '{}' to be {wanted} to go with '{}', but it is {found}",
            target_name(),
            source_name()
        );
    }
    Ok(())
}

fn check_place(op: Op, ir: &Ir, def: &OpDef) -> Result {
    let is_last = || op.next(ir).is_none();
    ensure!(!def.traits.contains(Traits::Terminator) || is_last(), op, ir, "must be the last op of its block");
    let is_home = || op.parent(ir).is_some_and(|parent| def.parents.contains(&parent.name(ir)));
    ensure!(def.parents.is_empty() || is_home(), op, ir, "must stand directly in '{}'", def.parents.join("' or '"));
    Ok(())
}

fn check_elementwise(op: Op, ir: &Ir) -> Result {
    let is_shaped = |ty: &Type| ty.is_vector() || ty.is_tensor();
    let mut operands = op.operands(ir).iter().map(|value| value.ty(ir)).filter(is_shaped);
    let mut results = op.results(ir).iter().map(|value| value.ty(ir));
    let Some(first) = operands.next() else {
        ensure!(
            !results.any(|ty| is_shaped(&ty)),
            op,
            ir,
            "works element by element, so scalars cannot give a vector or tensor"
        );
        return Ok(());
    };
    for ty in operands.chain(results).filter(|&ty| ty != first) {
        let scalable = |ty: Type| ty.as_vector().map(|vector| &vector.scalable);
        let fits = is_shaped(&ty) && scalable(ty) == scalable(first) && ty.has_compatible_shape(first);
        ensure!(fits, op, ir, "works element by element, so {first} and {ty} must have one shape");
    }
    Ok(())
}

fn check_symbol(op: Op, ir: &Ir) -> Result {
    if op.attr(ir, "sym_name").is_none() {
        return Ok(());
    }
    if let Some(visibility) = op.attr(ir, "sym_visibility") {
        let is_known = matches!(visibility.as_str(), Some("public" | "private" | "nested"));
        ensure!(is_known, op, ir, "must be public, private or nested, not {visibility}");
    }
    let may_hold_symbols = |parent: Op| parent.has(ir, Traits::SymbolTable) || !parent.def(ir).is_registered();
    ensure!(
        op.parent(ir).is_none_or(may_hold_symbols),
        op,
        ir,
        "is a symbol, so it must stand directly in a module or another symbol table"
    );
    Ok(())
}
