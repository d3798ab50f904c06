//! `%if condition %{ text %} %else %{ text %}` in a command.

use super::condition;

const MAX_NESTING: usize = 100;

/// Replaces each `%if` by the branch that the features choose.
pub(super) fn resolve(mut text: &str, features: &[String]) -> Result<String, String> {
    read(&mut text, features, 0)
}

/// Reads to the end of the command, or inside a branch to its `%}`.
fn read(rest: &mut &str, features: &[String], depth: usize) -> Result<String, String> {
    if depth > MAX_NESTING {
        return Err(format!("`%if` nests more than {MAX_NESTING} deep"));
    }
    let mut chosen = String::new();
    loop {
        let is_marker = |&at: &usize| rest[at..].starts_with("%if ") || (depth > 0 && rest[at..].starts_with("%}"));
        let Some(at) = rest.match_indices('%').map(|found| found.0).find(is_marker) else {
            return if depth == 0 { Ok(chosen + rest) } else { Err("a branch of `%if` lacks its `%}`".into()) };
        };
        chosen += &rest[..at];
        if let Some(after) = rest[at..].strip_prefix("%}") {
            *rest = after;
            return Ok(chosen);
        }
        let (test, after) =
            rest[at + "%if ".len()..].split_once("%{").ok_or("expected `%{` after `%if` and its condition")?;
        *rest = after;
        let (then, mut otherwise) = (read(rest, features, depth + 1)?, String::new());
        if let Some(after) = rest.trim_start().strip_prefix("%else") {
            *rest = after.trim_start().strip_prefix("%{").ok_or("expected `%{` after `%else`")?;
            otherwise = read(rest, features, depth + 1)?;
        }
        chosen += if condition::evaluate(test, features)? { &then } else { &otherwise };
    }
}
