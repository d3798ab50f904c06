//! The report as JSON.

use serde_json::{Value as Json, json};
use tahr_ir::Location;
use tahr_presburger::Int;

use super::super::{Basis, Dependence, Nest, Overlap, Polyhedra};
use super::{Report, Verdict, columns, firm, name_of, overlaps};

impl Report<'_> {
    /// The report as one JSON object.
    pub fn to_json(&self) -> String {
        let warning = |warning: &tahr_ir::Diagnostic| json!({ "location": location(warning.location()), "message": warning.message() });
        let nests: Json = self.nests.iter().map(|nest| self.nest_json(nest)).collect();
        format!("{:#}\n", json!({ "nests": nests, "warnings": self.warnings().iter().map(warning).collect::<Json>() }))
    }

    fn nest_json(&self, nest: &Nest) -> Json {
        let verdicts = self.verdicts(nest);
        json!({
            "function": self.function_of(nest),
            "location": location(nest.roots[0].location(self.ir)),
            "loops": verdicts.iter().enumerate().map(|(at, verdict)| self.loop_json(nest, at, verdict)).collect::<Json>(),
            "accesses": (0..nest.accesses.len()).map(|position| self.access_json(nest, position)).collect::<Json>(),
            "dependences": nest.dependences().ok().map(|_| firm(nest).map(dependence).collect::<Json>()),
            "may_overlap": self.overlaps_json(&overlaps(nest)),
        })
    }

    fn loop_json(&self, nest: &Nest, position: usize, verdict: &Verdict) -> Json {
        let (own, parallelism) = (&nest.loops[position], verdict.parallelism.as_ref());
        let reductions = verdict.reductions.iter().map(|(name, reduction)| {
            json!({ "on": name, "kind": reduction.kind.word(), "may_reorder": reduction.may_reorder() })
        });
        json!({
            "name": nest.counter_name(position),
            "location": location(own.op.location(self.ir)),
            "depth": own.depth,
            "parent": own.parent,
            "parallel": parallelism.is_ok(),
            "unless_overlap": self.overlaps_json(parallelism.map_or(&[], |found| &found.overlaps)),
            "reason": parallelism.err().map(|why| &why.reason),
            "reductions": reductions.collect::<Json>(),
        })
    }

    fn access_json(&self, nest: &Nest, position: usize) -> Json {
        let access = &nest.accesses[position];
        json!({
            "op": access.op.name(self.ir),
            "location": location(access.op.location(self.ir)),
            "kind": if access.is_write { "write" } else { "read" },
            "target": self.target_name(access.target),
            "loops": access.loops,
            "exact": access.is_exact,
            "domain": polyhedra(&nest.domain(position)),
            "relation": self.subscripts(nest, position).as_ref().map(polyhedra),
        })
    }

    fn overlaps_json(&self, overlaps: &[Overlap]) -> Json {
        overlaps.iter().map(|overlap| json!(overlap.memrefs().map(|memref| name_of(self.ir, memref)))).collect()
    }
}

fn location(location: Location) -> Json {
    location.position().map(|place| json!({ "file": place.file, "line": place.line, "column": place.column })).into()
}

fn polyhedra(polyhedra: &Polyhedra) -> Json {
    let number = |entry: &Int| entry.to_i64().map_or_else(|| entry.to_string().into(), Json::from);
    let row = |row: &[Int]| row.iter().map(number).collect::<Json>();
    let matrices = polyhedra.points.parts().iter().map(|piece| {
        json!({
            "columns": columns(polyhedra.points.space(), piece),
            "equalities": piece.equalities().map(row).collect::<Json>(),
            "inequalities": piece.inequalities().map(row).collect::<Json>(),
        })
    });
    json!({ "isl": polyhedra.points.to_string(), "matrices": matrices.collect::<Json>() })
}

fn dependence(dependence: &Dependence) -> Json {
    let distances = dependence.distances.iter();
    json!({
        "source": dependence.source,
        "sink": dependence.sink,
        "kind": dependence.kind.to_string(),
        "carrier": dependence.carrier,
        "distance": distances.clone().map(|range| json!({ "min": range.min, "max": range.max })).collect::<Json>(),
        "direction": distances.map(|range| range.direction().to_string()).collect::<Json>(),
        "exact": dependence.basis == Basis::Exact,
        "reduction": dependence.reduction.map(|reduction| reduction.kind.word()),
    })
}
