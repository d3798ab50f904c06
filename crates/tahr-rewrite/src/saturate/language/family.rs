//! `for f in some.op, other.op`: one rule that stands for several.

use tahr_ir::{Location, OpDef, Result};

use super::{Rule, Setting, Term, TermKind, check};

pub struct Family<'a> {
    pub name: &'a str,
    pub members: Vec<&'static OpDef>,
    /// The places of the terms that have the name for their op.
    pub uses: Vec<Location>,
}

impl Family<'_> {
    /// A copy of each rule for each member.
    pub fn expand(&self, rules: &[Rule]) -> Result<Vec<Rule>> {
        let copy = |member, rule: &Rule| {
            let mut rule = rule.clone();
            self.substitute(&mut rule.pattern, member)?;
            self.substitute(&mut rule.result, member)?;
            Ok(rule)
        };
        self.members.iter().flat_map(|&member| rules.iter().map(move |rule| copy(member, rule))).collect()
    }

    fn substitute(&self, term: &mut Term, member: &'static OpDef) -> Result {
        let TermKind::Op(def, operands, settings) = &mut term.kind else { return Ok(()) };
        if self.uses.contains(&term.location) {
            (*def, *settings) = (member, vec![Setting::Default; member.properties.len()]);
            check::op(member, operands.len(), settings, term.location)?;
        }
        operands.iter_mut().try_for_each(|operand| self.substitute(operand, member))
    }
}
