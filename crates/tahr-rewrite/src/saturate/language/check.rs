//! What can be known to be wrong with a rule before it meets a program.

use tahr_ir::interfaces::DynamicEffects;
use tahr_ir::{Arity, Diagnostic, Location, OpDef, Presence, Result, Traits};

use super::{Clause, Datum, Expr, Rule, Setting, Slot, Term, TermKind};

/// `1 thing` or `2 things`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn fail<T>(location: Location, message: impl std::fmt::Display) -> Result<T> {
    Err(Diagnostic::error(location, message))
}

/// Checks that a term can have this op, with these operands and properties.
pub fn op(def: &OpDef, operands: usize, settings: &[Setting], location: Location) -> Result {
    let (name, has) = (def.name, |traits| def.traits.contains(traits));
    let may_be_pure = has(Traits::NoMemoryEffect) || def.interfaces.iter().any(|&interface| is_dynamic(interface));
    let is_single = matches!(def.results, [result] if result.arity == Arity::One);
    if has(Traits::ConstantLike) {
        return fail(location, format_args!("'{name}' is a constant, which a rule writes as a number or as '#name'"));
    } else if !may_be_pure || !is_single || !def.regions.is_empty() || has(Traits::Terminator) {
        return fail(
            location,
            format_args!("a rule takes pure ops with one result and no region, and '{name}' is none"),
        );
    }
    let fixed = def.operands.iter().filter(|part| part.arity == Arity::One).count();
    if def.operands.len() - fixed > 1 {
        return fail(location, format_args!("'{name}' has several lists of operands, which a rule cannot tell apart"));
    } else if operands < fixed || (operands > fixed && fixed == def.operands.len()) {
        return fail(location, format_args!("'{name}' takes {}, but has {operands}", counted(fixed, "operand")));
    }
    let lacking = def
        .properties
        .iter()
        .zip(settings)
        .find(|(property, setting)| matches!((property.presence, setting), (Presence::Required, Setting::Default)));
    lacking
        .map_or(Ok(()), |(property, _)| fail(location, format_args!("'{name}' needs the property '{}'", property.name)))
}

fn is_dynamic(interface: &dyn std::any::Any) -> bool {
    interface.is::<DynamicEffects>()
}

/// Checks one direction of a rule. `names` has those of its variables.
pub fn rule(rule: &Rule, names: &[&str]) -> Result {
    let mut scope = Scope { names, bound: vec![false; names.len()] };
    if rule.pattern.def().is_none() {
        return fail(rule.pattern.location, "a pattern must be an op");
    } else if rule.needs != 0 && !rule.pattern.has_fast_math() {
        return fail(rule.pattern.location, "the rule needs fastmath flags, but no op of this pattern can have any");
    }
    rule.pattern.walk().try_for_each(|term| scope.pattern(term))?;
    for clause in &rule.clauses {
        let (Clause::If(expression) | Clause::Let(_, expression)) = clause;
        scope.uses(expression)?;
        if let Clause::Let(slot, _) = *clause
            && std::mem::replace(&mut scope.bound[slot], true)
        {
            return fail(rule.location, format_args!("this rule defines '{}' twice", names[slot]));
        }
    }
    rule.result.walk().try_for_each(|term| scope.result(term))
}

struct Scope<'a> {
    names: &'a [&'a str],
    bound: Vec<bool>,
}

impl Scope<'_> {
    fn pattern(&mut self, term: &Term) -> Result {
        if let TermKind::Value(slot) = term.kind {
            self.bound[slot] = true;
        }
        term.name.into_iter().for_each(|slot| self.bound[slot] = true);
        expressions(term)?.try_for_each(|expression| match expression {
            Expr::Variable(slot, _) => {
                self.bound[*slot] = true;
                Ok(())
            }
            Expr::Literal(_) => Ok(()),
            _ => fail(term.location, "a pattern cannot compute; give this a name, and test that with 'if'"),
        })
    }

    fn result(&self, term: &Term) -> Result {
        let is_open = |setting| matches!(setting, &Setting::Any);
        match &term.kind {
            _ if term.name.is_some() => return fail(term.location, "only a pattern can name its parts"),
            TermKind::Any => return fail(term.location, "only a pattern can have '_'"),
            TermKind::Op(.., settings) if settings.iter().any(is_open) => {
                return fail(term.location, "only a pattern can leave a property open with '_'");
            }
            TermKind::Value(slot) => self.require(*slot, term.location)?,
            _ => {}
        }
        expressions(term)?.try_for_each(|expression| self.uses(expression))
    }

    fn uses(&self, expression: &Expr) -> Result {
        expression.try_variables(&mut |slot, location| self.require(slot, location))
    }

    fn require(&self, slot: Slot, location: Location) -> Result {
        match self.bound[slot] {
            true => Ok(()),
            false => fail(location, format_args!("'{}' is not in the pattern or an earlier 'let'", self.names[slot])),
        }
    }
}

/// The expressions of a term itself, unless one is a literal of the wrong kind.
fn expressions(term: &Term) -> Result<impl Iterator<Item = &Expr>> {
    let (constant, settings) = match &term.kind {
        TermKind::Constant(Expr::Literal(Datum::Type(_) | Datum::List(_))) => {
            return fail(term.location, "an operand must be an op, a value or a number");
        }
        TermKind::Constant(expression) => (Some(expression), &[][..]),
        TermKind::Op(.., settings) => (None, &settings[..]),
        _ => (None, &[][..]),
    };
    if matches!(&term.ty, Some(Expr::Literal(literal)) if !matches!(literal, Datum::Type(_))) {
        return fail(term.location, "what follows the ':' must be a type");
    }
    let values =
        settings.iter().filter_map(|setting| if let Setting::Is(value) = setting { Some(value) } else { None });
    Ok(constant.into_iter().chain(values).chain(&term.ty))
}
