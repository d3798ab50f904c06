//! The lit keywords of a test file, and the substitutions in its commands.

use std::path::Path;

use super::config::Config;
use super::{choice, condition};

/// Stands for `%%` while the other substitutions are made.
const PERCENT: &str = "\0";

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Run,
    Define,
    Redefine,
    Requires,
    Unsupported,
    Xfail,
    AllowRetries,
    End,
}

const KEYWORDS: [(&str, Keyword); 8] = [
    ("RUN:", Keyword::Run),
    ("DEFINE:", Keyword::Define),
    ("REDEFINE:", Keyword::Redefine),
    ("REQUIRES:", Keyword::Requires),
    ("UNSUPPORTED:", Keyword::Unsupported),
    ("XFAIL:", Keyword::Xfail),
    ("ALLOW_RETRIES:", Keyword::AllowRetries),
    ("END.", Keyword::End),
];

/// A line number, and what is wrong there.
pub(super) type Fault = (usize, String);

/// A keyword with its continuation lines joined.
struct Statement {
    keyword: Keyword,
    line: usize,
    text: String,
}

#[derive(Default)]
pub(super) struct Script {
    /// Each command's line, and its text after substitution.
    pub commands: Vec<(usize, String)>,
    /// Why the test cannot run here.
    pub unsupported: Option<String>,
    pub expects_failure: bool,
    /// How often a failed test may run again.
    pub retries: Option<u32>,
}

impl Script {
    /// `scratch` is the value of `%t`.
    pub fn parse(text: &str, config: &Config, path: &Path, scratch: &Path) -> Result<Self, Fault> {
        let mut substitutions = config.substitutions.clone();
        substitutions.extend(path_substitutions(path, scratch));
        let mut script = Self { unsupported: config.unsupported.clone(), ..Self::default() };
        for Statement { keyword, line, text } in statements(text)? {
            let text = text.trim();
            match keyword {
                Keyword::Run => {
                    let replace = |text: String, (name, value): &(String, String)| {
                        text.replace(name, &value.replace("%%", PERCENT))
                    };
                    let chosen = choice::resolve(&text.replace("%%", PERCENT), &config.features);
                    let command = substitutions.iter().fold(chosen.map_err(|message| (line, message))?, replace);
                    script.commands.push((line, command.replace(PERCENT, "%")));
                }
                Keyword::Define | Keyword::Redefine => {
                    define(&mut substitutions, text, keyword == Keyword::Redefine)
                        .map_err(|message| (line, message))?;
                }
                Keyword::AllowRetries => {
                    let count = text.parse().map_err(|_| (line, format!("expected a number, found `{text}`")))?;
                    if script.retries.replace(count).is_some() {
                        return Err((line, "`ALLOW_RETRIES:` is given twice".into()));
                    }
                }
                _ => script.conditions(keyword, text, &config.features).map_err(|message| (line, message))?,
            }
        }
        if script.commands.is_empty() { Err((1, "the test has no `RUN:` line".into())) } else { Ok(script) }
    }

    fn conditions(&mut self, keyword: Keyword, text: &str, features: &[String]) -> Result<(), String> {
        for text in text.split(',').map(str::trim).filter(|text| !text.is_empty()) {
            let holds = (keyword == Keyword::Xfail && text == "*") || condition::evaluate(text, features)?;
            match (keyword, holds) {
                (Keyword::Requires, false) => self.unsupported = Some(format!("the test requires `{text}`\n")),
                (Keyword::Unsupported, true) => {
                    self.unsupported = Some(format!("the test does not support `{text}`\n"))
                }
                (Keyword::Xfail, true) => self.expects_failure = true,
                _ => {}
            }
        }
        Ok(())
    }
}

fn statements(text: &str) -> Result<Vec<Statement>, Fault> {
    let mut statements: Vec<Statement> = Vec::new();
    for (content, line) in text.lines().zip(1..) {
        let found = KEYWORDS.iter().filter_map(|&(name, keyword)| Some((content.find(name)?, name, keyword)));
        let Some((at, name, keyword)) = found.min_by_key(|&(at, ..)| at) else { continue };
        let text = expand_line_numbers(content[at + name.len()..].trim_end(), line);
        match statements.last_mut() {
            _ if keyword == Keyword::End && text.is_empty() => break,
            _ if keyword == Keyword::End => {}
            Some(last) if last.text.ends_with('\\') => {
                if last.keyword != keyword {
                    return Err((
                        line,
                        format!("line {} ends with `\\`, but `{name}` does not continue it", last.line),
                    ));
                }
                last.text.pop();
                last.text = match keyword {
                    Keyword::Run => format!("{}{text}", last.text),
                    _ => format!("{} {}", last.text.trim_end(), text.trim_start()),
                };
            }
            _ => statements.push(Statement { keyword, line, text }),
        }
    }
    match statements.last() {
        Some(last) if last.text.ends_with('\\') => Err((last.line, "nothing continues the `\\` at the end".into())),
        _ => Ok(statements),
    }
}

/// Replaces `%(line)`, `%(line+n)` and `%(line-n)`.
fn expand_line_numbers(text: &str, line: usize) -> String {
    let mut parts = text.split("%(line");
    let mut expanded = parts.next().unwrap_or("").to_owned();
    for part in parts {
        let number = part.split_once(')').and_then(|(offset, rest)| match offset.replace(' ', "") {
            offset if offset.is_empty() => Some((line as i64, rest)),
            offset if offset.starts_with(['+', '-']) => {
                Some((line as i64 + i64::from(offset.parse::<i32>().ok()?), rest))
            }
            _ => None,
        });
        expanded += &number.map_or_else(|| format!("%(line{part}"), |(number, rest)| format!("{number}{rest}"));
    }
    expanded
}

fn define(substitutions: &mut Vec<(String, String)>, text: &str, again: bool) -> Result<(), String> {
    let (name, value) = text.split_once('=').ok_or("expected `%{name} = value`")?;
    let (name, value) = (name.trim(), value.trim().to_owned());
    let is_name = |inner: &str| {
        inner.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && inner.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
    };
    if !name.strip_prefix("%{").and_then(|name| name.strip_suffix('}')).is_some_and(is_name) {
        return Err(format!("`{name}` is not of the form `%{{name}}`"));
    }
    match (substitutions.iter_mut().find(|(other, _)| other == name), again) {
        (Some((_, old)), true) => *old = value,
        // It goes first, so that its value may use every earlier substitution.
        (None, false) => substitutions.insert(0, (name.into(), value)),
        (Some(_), false) => return Err(format!("`{name}` is already defined; use `REDEFINE:`")),
        (None, true) => return Err(format!("`{name}` is not defined yet; use `DEFINE:`")),
    }
    Ok(())
}

fn path_substitutions(path: &Path, scratch: &Path) -> Vec<(String, String)> {
    let shown = |path: &Path| path.display().to_string();
    let (folder, scratch_folder) = (path.parent().unwrap_or(path), scratch.parent().unwrap_or(scratch));
    let mut substitutions = vec![
        ("%{pathsep}".into(), if cfg!(windows) { ";" } else { ":" }.into()),
        ("%{fs-sep}".into(), std::path::MAIN_SEPARATOR_STR.into()),
    ];
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    substitutions
        .extend(["%basename_t", "%{s:basename}", "%{t:stem}"].map(|name| (name.into(), file_name.to_string())));
    for (letter, path) in [('s', path), ('S', folder), ('p', folder), ('t', scratch), ('T', scratch_folder)] {
        substitutions.push((format!("%{letter}"), shown(path)));
        substitutions.push((format!("%/{letter}"), shown(path).replace('\\', "/")));
        let real = shown(&path.canonicalize().unwrap_or_else(|_| path.into()));
        substitutions.push((format!("%{{/{letter}:real}}"), real.replace('\\', "/")));
        substitutions.push((format!("%{{{letter}:real}}"), real));
    }
    substitutions
}
