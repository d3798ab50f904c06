//! Which values of a tile differ from row to row, and from lane to lane.

use std::ops::BitOr;

use rustc_hash::FxHashMap;
use tahr_dialects::affine::{Apply, For, If, Load, Store, Yield};
use tahr_ir::{Ir, Op, Traits, Value};

use super::plan::is_defined;
use crate::registers::is_lane_type;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Variation {
    pub by_row: bool,
    pub by_lane: bool,
}

impl BitOr for Variation {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { by_row: self.by_row || other.by_row, by_lane: self.by_lane || other.by_lane }
    }
}

pub(super) struct Variations {
    values: FxHashMap<Value, Variation>,
    /// That of a value which is different everywhere in the tile.
    pub full: Variation,
}

impl Variations {
    /// `None` if `root` holds an op that a tile cannot do. The bounds of the two loops are not looked at.
    pub fn of(ir: &Ir, root: For, rows: Option<For>, columns: For) -> Option<Self> {
        let full = Variation { by_row: rows.is_some(), by_lane: true };
        let mut known = Self { values: FxHashMap::default(), full };
        known.values.insert(columns.induction_variable(ir), Variation { by_row: false, by_lane: true });
        known.values.extend(rows.map(|op| (op.induction_variable(ir), Variation { by_row: true, by_lane: false })));
        for op in root.walk(ir).filter(|&op| op != *columns && Some(op) != rows.map(|rows| *rows)) {
            let (own, results) = (known.among(op.operands(ir)), op.results(ir).iter());
            if let Some(inner) = op.cast::<For>(ir) {
                let has_own_bounds = inner.bounds(ir).iter().any(|bound| known.among(bound.1) != Variation::default());
                let carries_lanes = inner.inits(ir).iter().all(|&value| is_data(ir, value, columns));
                known.values.extend(results.chain(inner.iter_args(ir)).map(|&value| (value, full)));
                (!has_own_bounds && carries_lanes).then_some(())?;
            } else {
                known.values.extend(results.map(|&value| (value, own)));
                known.can_do(ir, op, root, columns).then_some(())?;
            }
        }
        Some(known)
    }

    pub fn among(&self, values: &[Value]) -> Variation {
        values.iter().filter_map(|value| self.values.get(value)).fold(Variation::default(), |all, &own| all | own)
    }

    fn can_do(&self, ir: &Ir, op: Op, root: For, columns: For) -> bool {
        let own = self.among(op.operands(ir));
        let is_fixed = |memref: Value| !memref.is_defined_inside(ir, *root);
        let all_data = |values: &[Value]| values.iter().all(|&value| is_data(ir, value, columns));
        // A vector of `i1` is packed into bits, and a memref of them is not.
        let is_element = |value: Value| all_data(&[value]) && value.ty(ir).width() != Some(1);
        if let Some(load) = op.cast::<Load>(ir) {
            is_fixed(load.memref(ir)) && (!own.by_lane || is_element(load.result(ir)))
        } else if let Some(store) = op.cast::<Store>(ir) {
            is_fixed(store.memref(ir)) && self.among(store.indices(ir)) == self.full && is_element(store.value(ir))
        } else if let Some(choice) = op.cast::<If>(ir) {
            own == Variation::default()
                && choice.else_region(ir).is_empty(ir)
                && choice.condition(ir).constraints().all(|(expr, _)| is_defined(expr))
        } else if op.is::<Yield>(ir) {
            all_data(op.operands(ir))
        } else if own.by_lane && !op.is::<Apply>(ir) {
            // Idle lanes compute on other numbers, so nothing may trap.
            op.has(ir, Traits::Elementwise)
                && op.is_speculatable(ir)
                && all_data(op.operands(ir))
                && all_data(op.results(ir))
        } else {
            op.regions(ir).is_empty() && op.is_speculatable(ir) && (op.is::<Apply>(ir) || !is_affine(ir, op))
        }
    }
}

fn is_affine(ir: &Ir, op: Op) -> bool {
    op.name(ir).starts_with("affine.")
}

/// Whether a value can fill the lanes of a vector. The counter of the columns, and what is computed from counters, cannot.
fn is_data(ir: &Ir, value: Value, columns: For) -> bool {
    is_lane_type(value.ty(ir)) && value != columns.induction_variable(ir) && value.defined_by::<Apply>(ir).is_none()
}
