//! Finding the accesses that leave their memref.

use tahr_ir::{Diagnostic, Ir, Severity};
use tahr_presburger::VarKind;

use super::domain::Formula;
use super::form::{Form, Meaning};
use super::problem::{Problem, Side};
use super::{Access, Nest, Search};

impl Nest {
    /// A warning for each subscript that leaves its memref whenever its access runs at all, whatever the symbols are.
    pub fn out_of_bounds(&self, ir: &Ir) -> Vec<Diagnostic> {
        let (mut search, mut warnings) = (Search::new(self, 0), Vec::new());
        for access in self.accesses.iter().filter(|access| access.is_exact) {
            search.allow_for_an_access();
            for (dimension, (subscript, size)) in access.own_limits.iter().enumerate() {
                let faults = [
                    (Formula::ordered(subscript, &Form::default(), 1), "falls below 0 in"),
                    (Formula::ordered(size, subscript, 0), "runs past the end of"),
                ];
                let is_exact = self.variables.is_exact(subscript) && self.variables.is_exact(size);
                for (fault, words) in faults.into_iter().filter(|fault| is_exact && fault.0.is_exact) {
                    if self.is_certain(&mut search, access, size, &fault) {
                        let message = format_args!("'{}' {words} dimension {dimension}", access.op.name(ir));
                        warnings.push(Diagnostic::new(Severity::Warning, access.op.location(ir), message));
                    }
                }
            }
        }
        warnings
    }

    fn is_certain(&self, search: &mut Search, access: &Access, size: &Form, fault: &Formula) -> bool {
        let mut problem = Problem::new(self, [access.loops.len(), 0], 0);
        problem.add_domain(access.scope, Side::Source, &[]);
        if size.terms.iter().any(|term| matches!(self.variables[term.0].meaning, Meaning::Size(..))) {
            problem.add_formula(&Formula::ordered(&Form::default(), size, 0), Side::Source);
        }
        // Both sets must have all the symbols.
        fault.pieces.iter().flatten().for_each(|constraint| _ = problem.row(&constraint.form, Side::Source));
        let running = problem.relation(problem.space());
        problem.add_formula(fault, Side::Source);
        let faulty = problem.relation(problem.space());
        let verdict = search.solve(|budget| {
            let symbols = |set: &tahr_presburger::Relation| set.project_out(VarKind::Domain, 0..access.loops.len());
            Ok(!faulty.is_empty(budget)? && symbols(&running).is_subset(&symbols(&faulty), budget)?)
        });
        verdict == Some(true)
    }
}
