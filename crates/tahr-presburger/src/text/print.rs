//! Prints isl's notation.

use std::collections::HashSet;
use std::fmt::{self, Write};

use super::KEYWORDS;
use crate::row::{self, Row};
use crate::{Conjunction, Int, Relation, Space, VarKind};

/// Prints isl's notation.
impl fmt::Display for Conjunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(f, &self.space, std::slice::from_ref(self))
    }
}

impl fmt::Debug for Conjunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Prints isl's notation.
impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(f, &self.space, &self.parts)
    }
}

impl fmt::Debug for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn print(f: &mut fmt::Formatter<'_>, space: &Space, parts: &[Conjunction]) -> fmt::Result {
    let names = variable_names(space, parts.iter().map(Conjunction::locals).max().unwrap_or(0));
    let list = |kind| names[space.columns(kind)].join(", ");
    let tuple = |kind| format!("{}[{}]", space.tuple_name(kind).map(identifier).unwrap_or_default(), list(kind));
    if space.count(VarKind::Symbol) > 0 {
        write!(f, "[{}] -> ", list(VarKind::Symbol))?;
    }
    f.write_str("{ ")?;
    if space.is_relation() {
        write!(f, "{} -> ", tuple(VarKind::Domain))?;
    }
    f.write_str(&tuple(VarKind::Range))?;
    let conditions: Vec<Vec<String>> = parts.iter().map(|part| conditions(part, &names)).collect();
    if parts.is_empty() {
        f.write_str(" : false")?;
    } else if conditions.iter().all(|terms| !terms.is_empty()) {
        for (index, terms) in conditions.iter().enumerate() {
            f.write_str(if index == 0 { " : " } else { " or " })?;
            let text = terms.join(" and ");
            if parts.len() > 1 && terms.len() > 1 { write!(f, "({text})")? } else { f.write_str(&text)? }
        }
    }
    f.write_str(" }")
}

fn identifier(name: &str) -> String {
    let stem = name.trim_end_matches('\'');
    let mut result: String = stem.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    if result.starts_with(|c: char| c.is_ascii_digit())
        || stem.is_empty()
        || KEYWORDS.contains(&&*result.to_lowercase())
    {
        result.insert(0, '_');
    }
    result + &name[stem.len()..]
}

/// A distinct name for each column. Symbols choose first, because their names matter to whoever reads the text.
fn variable_names(space: &Space, locals: usize) -> Vec<String> {
    let mut names = vec![String::new(); space.variables() + locals];
    let mut taken = HashSet::new();
    let groups = [
        (space.columns(VarKind::Symbol), "p"),
        (space.columns(VarKind::Domain), "i"),
        (space.columns(VarKind::Range), if space.is_relation() { "o" } else { "i" }),
        (space.variables()..names.len(), "e"),
    ];
    for (columns, prefix) in groups {
        for (position, column) in columns.enumerate() {
            let mut name = space.name(column).map_or_else(|| format!("{prefix}{position}"), identifier);
            while !taken.insert(name.clone()) {
                // isl ignores the primes of a symbol's name.
                name = if prefix == "p" { format!("_{name}") } else { name + "'" };
            }
            names[column] = name;
        }
    }
    names
}

/// The terms to join with `and`. Divisions of the space's variables are written in place; other locals are quantified.
fn conditions(part: &Conjunction, names: &[String]) -> Vec<String> {
    let first = part.space.variables();
    let mut names = names[..part.system.variables].to_vec();
    let (mut quantified, mut implied) = (Vec::new(), Vec::new());
    for (column, division) in (first..).zip(&part.divisions) {
        match division.as_ref().filter(|d| row::is_zero(&row::coefficients(&d.numerator)[first..])) {
            Some(division) => {
                let numerator = sum(&division.numerator, &names);
                let (open, close) = if numerator.contains([' ', '-']) { ("(", ")") } else { ("", "") };
                names[column] = format!("floor({open}{numerator}{close}/{})", division.denominator);
                implied.extend(division.bounds(column));
            }
            None => quantified.push(names[column].clone()),
        }
    }
    // A constraint is written as a bound on its innermost variable.
    let symbols = part.space.columns(VarKind::Symbol);
    let order = symbols.clone().chain(0..symbols.start).chain(first..part.system.variables);
    let subject = |row: &Row| order.clone().rfind(|&column| !row[column].is_zero());
    let sides = |row: &Row, column: usize| {
        let mut rest = if row[column].is_positive() { row::negated(row) } else { row.clone() };
        let mut term = row::zero(row.len());
        term[column] = std::mem::take(&mut rest[column]).abs();
        (sum(&term, &names), rest)
    };
    let mut terms = Vec::new();
    for row in &part.system.equalities {
        match subject(row) {
            Some(column) => {
                let (term, rest) = sides(row, column);
                terms.push(format!("{term} = {}", sum(&rest, &names)));
            }
            None => terms.extend((!row::constant(row).is_zero()).then(|| "false".to_owned())),
        }
    }
    let mut rows = part.system.inequalities.iter().filter(|row| !implied.contains(row)).peekable();
    while let Some(row) = rows.next() {
        let Some(column) = subject(row) else {
            terms.extend(row::constant(row).is_negative().then(|| "false".to_owned()));
            continue;
        };
        // Gives `x < N` for `x <= N - 1`.
        let limit = |row: &Row| {
            let (_, mut rest) = sides(row, column);
            let strict = *row::constant(row) == -1;
            if strict {
                *row::constant_mut(&mut rest) = Int::ZERO;
            }
            (if strict { "" } else { "=" }, sum(&rest, &names))
        };
        let (term, is_lower) = (sides(row, column).0, row[column].is_positive());
        let partner = rows.next_if(|next| subject(next) == Some(column) && next[column].is_negation_of(&row[column]));
        terms.push(match partner {
            Some(partner) => {
                let (lower, upper) = if is_lower { (row, partner) } else { (partner, row) };
                let ((low_equal, low), (high_equal, high)) = (limit(lower), limit(upper));
                format!("{low} <{low_equal} {term} <{high_equal} {high}")
            }
            None => {
                let (equal, value) = limit(row);
                format!("{term} {}{equal} {value}", if is_lower { '>' } else { '<' })
            }
        });
    }
    if quantified.is_empty() || terms.is_empty() {
        return terms;
    }
    vec![format!("exists ({} : {})", quantified.join(", "), terms.join(" and "))]
}

/// An affine expression. It starts with a positive term if it has one.
fn sum(row: &[Int], names: &[String]) -> String {
    let names = names.iter().map(String::as_str).chain([""]);
    let mut terms: Vec<(&Int, &str)> = row.iter().zip(names).filter(|(factor, _)| !factor.is_zero()).collect();
    if let Some(positive) = terms.iter().position(|(factor, _)| factor.is_positive()) {
        terms[..=positive].rotate_right(1);
    }
    let mut text = String::new();
    for (factor, name) in terms {
        text += match (text.is_empty(), factor.is_negative()) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        if !factor.is_unit() || name.is_empty() {
            let _ = write!(text, "{}{}", factor.abs(), if name.ends_with(')') { "*" } else { "" });
        }
        text += name;
    }
    if text.is_empty() { "0".to_owned() } else { text }
}
