//! Dependences in words.

use std::fmt::Display;

use tahr_dialects::memref;
use tahr_ir::{Definition, Diagnostic, Ir, Location, Severity, Traits, Value};

use super::{Basis, Dependence, Kind, Nest, Target};

/// ` at line:column`, if that is known.
pub(crate) fn at(location: Location) -> String {
    location.position().map(|place| format!(" at {}:{}", place.line, place.column)).unwrap_or_default()
}

/// The name that a value has in the source, if it was kept, and else where it comes from.
pub(super) fn name_of(ir: &Ir, value: Value) -> String {
    let global = value.defined_by::<memref::GetGlobal>(ir).and_then(|op| op.attr(ir, "name"));
    match (global, value.source_name(ir), value.definition(ir)) {
        (Some(global), ..) => global.to_string(),
        (_, Some(name), _) => format!("%{name}"),
        (.., Definition::Argument(block, position))
            if block.is_entry(ir) && block.parent(ir).is_some_and(|op| op.has(ir, Traits::FunctionLike)) =>
        {
            format!("%arg{position}")
        }
        _ => format!("the {}{}", if value.ty(ir).is_memref() { "memref" } else { "value" }, at(value.location(ir))),
    }
}

/// Words that can follow what a transform did: ", behind 2 run-time overlap tests", or none.
pub(crate) fn behind_tests(count: usize) -> String {
    match count {
        0 => String::new(),
        1 => ", behind 1 run-time overlap test".into(),
        _ => format!(", behind {count} run-time overlap tests"),
    }
}

pub(crate) fn remark(location: Location, message: impl Display) -> Diagnostic {
    Diagnostic::new(Severity::Remark, location, message)
}

pub(crate) fn listed(items: impl IntoIterator<Item: Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

impl Nest {
    /// Words such as "the affine.load of %A at 4:7".
    fn describe_access(&self, ir: &Ir, access: usize) -> String {
        let access = &self.accesses[access];
        let object = match access.target {
            Target::Memref(memref) => format!(" {} {}", if access.is_write { "to" } else { "of" }, name_of(ir, memref)),
            _ => String::new(),
        };
        format!("the {}{object}{}", access.op.name(ir), at(access.op.location(ir)))
    }

    /// Words such as "a flow dependence from the affine.store to %A at 5:7 to the affine.load of %A at 4:7, with
    /// distance (1, -1)".
    pub fn describe(&self, ir: &Ir, dependence: &Dependence) -> String {
        let ends = [dependence.source, dependence.sink];
        let [source, sink] = ends.map(|access| self.describe_access(ir, access));
        let article = match (dependence.basis, dependence.kind) {
            (Basis::Exact, Kind::Flow) => "a",
            (Basis::Exact, _) => "an",
            _ => "a possible",
        };
        let cause = match (dependence.basis, ends.map(|access| self.accesses[access].target)) {
            (Basis::Overlap(overlap), _) => format!(", since {}", overlap.describe(ir)),
            (_, [Target::Anything, _] | [_, Target::Anything]) => ", through unknown effects".into(),
            (_, [ours, theirs]) if ours != theirs => ", since the memrefs may overlap".into(),
            _ if dependence.distances.is_empty() => String::new(),
            _ => format!(", with distance ({})", listed(&dependence.distances, ", ")),
        };
        format!("{article} {} dependence from {source} to {sink}{cause}", dependence.kind)
    }
}
