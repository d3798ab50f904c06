//! Cutting and lessening attributes and properties.

use tahr_ir::{AffineExpr, AffineMap, Attr, AttrKind, Ir, Module, Op, Presence};

use crate::search::{Cut, last_to_first};
use crate::values::number;

/// Each attribute and property of each op, with the value that `change` gives it, if it gives one.
fn each(module: &Module, change: impl Fn(Attr, Option<&Presence>) -> Option<Option<Attr>>) -> Vec<Cut> {
    let (ir, mut cuts) = (&module.ir, Vec::new());
    let set = |op: Op, name: &'static str, value: Option<Attr>| {
        Cut::new(op, move |_, ir: &mut Ir| {
            ir.set_attr(op, name, value);
            Some(())
        })
    };
    for op in last_to_first(module).chain([module.root]) {
        let properties = op.def(ir).properties.iter().zip(op.properties(ir));
        let properties = properties.filter_map(|(def, value)| Some((def.name, (*value)?, Some(&def.presence))));
        for (name, old, presence) in properties.chain(op.attributes(ir).iter().map(|&(name, old)| (name, old, None))) {
            cuts.extend(change(old, presence).filter(|new| *new != Some(old)).map(|new| set(op, name, new)));
        }
    }
    cuts
}

/// What an op can do without, or has a default for.
pub(crate) fn drop(module: &Module) -> Vec<Cut> {
    each(module, |_, presence| match presence {
        Some(Presence::Required) => None,
        Some(Presence::Filled(default)) => Some(Some(default())),
        _ => Some(None),
    })
}

/// Numbers, elements and the results of affine maps become what `lesser` makes of them.
pub(crate) fn lessen(module: &Module, lesser: fn(i64) -> i64) -> Vec<Cut> {
    each(module, |old, _| {
        let new = match old.kind() {
            AttrKind::Integer(_, ty) => number(*ty, lesser(old.as_i64().unwrap_or(i64::MAX)))?,
            AttrKind::Float(..) | AttrKind::Dense(_) => number(old.ty()?, lesser(0))?,
            AttrKind::AffineMap(map) => {
                let result = |result: &AffineExpr| AffineExpr::constant(lesser(result.as_constant().unwrap_or(0)));
                Attr::new(AttrKind::AffineMap(AffineMap::new(
                    map.dims(),
                    map.symbols(),
                    map.results().iter().map(result),
                )))
            }
            _ => return None,
        };
        Some(Some(new))
    })
}
