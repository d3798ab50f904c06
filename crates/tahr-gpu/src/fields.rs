//! The `name = value` lists inside attributes.

use tahr_ir::{Attr, Diagnostic, Parser, Result};

/// Reads `name = value, ...`, with each of `names` at most once and in any order. `value` reads what follows `=`.
pub(crate) fn parse(p: &mut Parser, names: &[&str], mut value: impl FnMut(&mut Parser, &str) -> Result) -> Result {
    let mut seen = Vec::new();
    p.separated(|p| {
        let Some(name) = names.iter().find(|name| p.at(name)) else {
            return Err(p.expected(format_args!("one of {}", names.join(", "))));
        };
        if seen.contains(name) {
            return Err(p.error(format_args!("'{name}' is given twice")));
        }
        seen.push(name);
        p.advance();
        p.expect("=")?;
        value(p, name)
    })
    .map(drop)
}

/// Reads an attribute and gives what `view` makes of it. `summary` completes "expected ...".
pub(crate) fn attr<T>(p: &mut Parser, summary: &str, view: impl FnOnce(Attr) -> Option<T>) -> Result<T> {
    let (location, attr) = (p.location(), p.attr()?);
    view(attr).ok_or_else(|| Diagnostic::error(location, format_args!("expected {summary}, found {attr}")))
}

pub(crate) fn string(p: &mut Parser) -> Result<&'static str> {
    attr(p, "a string", Attr::as_str)
}

pub(crate) fn dictionary(p: &mut Parser) -> Result<Attr> {
    attr(p, "a dictionary", |attr| attr.as_dictionary().map(|_| attr))
}

/// Whether `attr` is a list whose elements all pass `test`.
pub(crate) fn is_list_of(attr: Attr, test: impl Fn(Attr) -> bool) -> bool {
    attr.as_array().is_some_and(|elements| elements.iter().all(|&element| test(element)))
}
