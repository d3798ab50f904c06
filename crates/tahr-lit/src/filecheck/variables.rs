//! What is known of variables: their kinds while the check file is read, and their values while it is matched.

use std::collections::{HashMap, HashSet};

use super::numeric::{self, Format};

/// Splits a leading variable name, with its `$` or `@`, from the text.
pub(super) fn split_name(text: &str) -> Option<(&str, &str)> {
    let body = text.strip_prefix(['$', '@']).unwrap_or(text);
    let rest = body.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    body.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_').then(|| text.split_at(text.len() - rest.len()))
}

fn check_definable(name: &str) -> Result<(), String> {
    match split_name(name) {
        Some((_, "")) if !name.starts_with('@') => Ok(()),
        _ => Err(format!("`{name}` cannot be the name of a variable")),
    }
}

#[derive(Default)]
pub(super) struct Declarations {
    strings: HashSet<String>,
    /// Each numeric variable's format, and the line that introduced it.
    numbers: HashMap<String, (Format, Option<usize>)>,
}

impl Declarations {
    pub fn define_string(&mut self, name: &str) -> Result<(), String> {
        check_definable(name)?;
        if self.numbers.contains_key(name) {
            return Err(format!("`{name}` is already a numeric variable"));
        }
        self.strings.insert(name.into());
        Ok(())
    }

    pub fn define_number(&mut self, name: &str, format: Format, line: Option<usize>) -> Result<(), String> {
        check_definable(name)?;
        if self.strings.contains(name) {
            return Err(format!("`{name}` is already a string variable"));
        }
        if self.numbers.entry(name.into()).or_insert((format, line)).0 != format {
            return Err(format!("`{name}` had another format before"));
        }
        Ok(())
    }

    pub fn use_number(&mut self, name: &str, line: Option<usize>) -> Result<Format, String> {
        check_definable(name)?;
        let (format, defined_on) = *self.numbers.entry(name.into()).or_insert((Format::UNSIGNED, None));
        if line.is_some() && defined_on == line {
            return Err(format!("the numeric variable `{name}` cannot be used on the line that defines it"));
        }
        Ok(format)
    }
}

#[derive(Default)]
pub(super) struct Values {
    pub strings: HashMap<String, Vec<u8>>,
    /// `None` stands for a captured number too large to compute with.
    pub numbers: HashMap<String, Option<i128>>,
}

impl Values {
    /// Applies one `-D` argument.
    pub fn define(&mut self, definition: &str, names: &mut Declarations) -> Result<(), String> {
        let (name, value) = definition.split_once('=').ok_or("expected `NAME=VALUE`")?;
        if let Some(name) = name.strip_prefix('#') {
            let block = numeric::parse_block(&format!("{name}:{value}"), None, names)?;
            let (name, expression) = block.defines.zip(block.expression).ok_or("expected `#NAME=EXPRESSION`")?;
            self.numbers.insert(name, Some(expression.evaluate(&self.numbers)?));
        } else {
            names.define_string(name)?;
            self.strings.entry(name.into()).or_insert_with(|| value.into());
        }
        Ok(())
    }

    pub fn forget_locals(&mut self) {
        self.strings.retain(|name, _| name.starts_with('$'));
        self.numbers.retain(|name, _| name.starts_with('$'));
    }
}
