//! Writes CHECK lines from the MLIR that a test's commands printed.

use std::collections::{HashMap, HashSet};

use crate::filecheck::Call;

/// The check lines for one function, or for what lies between two.
struct Section {
    /// The start of the function's first line, up to the end of its name.
    function: Option<String>,
    lines: Vec<String>,
}

/// Replaces the directives of each failed call's prefix.
pub(super) fn regenerate(source: &str, calls: &[Call]) -> Result<String, String> {
    let mut lines: Vec<String> = source.lines().map(String::from).collect();
    if calls.is_empty() {
        return Err("the failing checks are in another file".into());
    }
    let comment = lines.iter().find_map(|line| line.split_once("RUN:")).map_or("//", |(before, _)| before.trim());
    let comment = comment.to_owned();
    for call in calls {
        let [prefix] = call.options.check_prefixes()[..] else {
            return Err("a FileCheck command has several prefixes".into());
        };
        let output = String::from_utf8_lossy(&call.input);
        if !output.lines().any(|line| line.starts_with("module") || line.starts_with("\"builtin.module\"")) {
            return Err(format!("the output that {prefix} checks is not an MLIR module"));
        }
        lines.retain(|line| !is_directive(line, &comment, prefix));
        let start = format!("{comment} {prefix}");
        lines = weave(&lines, sections(&output, start.trim_start()));
    }
    let line_end = if source.contains("\r\n") { "\r\n" } else { "\n" };
    Ok(lines.join(line_end) + line_end)
}

fn is_directive(line: &str, comment: &str, prefix: &str) -> bool {
    let text = line.trim_start().strip_prefix(comment).and_then(|text| text.trim_start().strip_prefix(prefix));
    text.and_then(|text| text.split_once(':')).is_some_and(|(suffix, _)| {
        let suffix = suffix.trim_end_matches("{LITERAL}").trim_end_matches(|c: char| c.is_ascii_digit());
        ["", "-NEXT", "-SAME", "-EMPTY", "-NOT", "-DAG", "-LABEL", "-COUNT-"].contains(&suffix)
    })
}

/// Puts each function's checks above its source, as far as the order of the output allows.
fn weave(source: &[String], sections: Vec<Section>) -> Vec<String> {
    let (mut woven, mut waiting, mut rest) = (Vec::new(), Vec::new(), source);
    for section in sections {
        waiting.extend(section.lines);
        let Some(symbol) = section.function.as_deref().and_then(|header| header.rsplit(' ').next()) else { continue };
        let defines = |line: &String| function_header(line.trim_start()).is_some_and(|header| header.ends_with(symbol));
        if let Some(at) = rest.iter().position(defines) {
            woven.extend_from_slice(&rest[..at]);
            woven.append(&mut waiting);
            woven.push(rest[at].clone());
            rest = &rest[at + 1..];
        }
    }
    woven.extend_from_slice(rest);
    woven.append(&mut waiting);
    woven
}

/// `func.func private @name` of a line that defines a function of any dialect.
fn function_header(line: &str) -> Option<&str> {
    let (before, after) = line.split_once('@')?;
    let operation = before.split(' ').next()?;
    let is_function = operation == "func" || operation.ends_with(".func");
    is_function.then_some(&line[..before.len() + 1 + after.find('(')?])
}

/// `start` is the comment marker and the prefix.
fn sections(output: &str, start: &str) -> Vec<Section> {
    let mut sections = vec![Section { function: None, lines: Vec::new() }];
    let mut names = Names::default();
    let (mut follows, mut in_module, mut function_indent) = (false, false, None);
    for line in output.lines() {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        if text.is_empty() || text == "// -----" || line == "module {" || (in_module && line == "}") {
            in_module = line == "module {" || (in_module && line != "}");
            follows = false;
            continue;
        }
        let header = function_header(text);
        if header.is_some() || function_indent.is_some_and(|own| indent <= own && !text.starts_with(['}', '^'])) {
            function_indent = header.map(|_| indent);
            sections.push(Section { function: header.map(String::from), lines: Vec::new() });
        }
        let margin = " ".repeat(indent.saturating_sub(if in_module { 2 } else { 0 }));
        let directive = |suffix: &str, pattern: &str| format!("{start}{suffix:7} {margin}{pattern}");
        let last = sections.len() - 1;
        let lines = &mut sections[last].lines;
        if let Some(header) = header {
            let (label, signature) = text.split_at(header.len() + 1);
            names = Names::default();
            lines.push(directive("-LABEL:", &names.pattern(label, indent)));
            lines.extend(
                (!signature.is_empty())
                    .then(|| directive("-SAME:", &format!("    {}", names.pattern(signature, indent)))),
            );
        } else {
            lines.push(directive(if follows { "-NEXT:" } else { ":" }, &names.pattern(text, indent)));
        }
        follows = true;
    }
    sections
}

/// The FileCheck variables of one function's SSA names.
#[derive(Default)]
struct Names {
    variables: HashMap<String, String>,
    taken: HashSet<String>,
    /// The names in scope, each with the indentation below which it ends. The printer reuses names across regions.
    visible: HashMap<String, usize>,
}

impl Names {
    fn variable(&mut self, name: &str) -> &str {
        self.variables.entry(name.into()).or_insert_with(|| {
            let mut variable = name.to_ascii_uppercase().replace(['-', '.', '$'], "_");
            if name.starts_with(|c: char| c.is_ascii_digit()) {
                variable.insert(0, 'V');
            }
            while !self.taken.insert(variable.clone()) {
                variable.push('_');
            }
            variable
        })
    }

    fn pattern(&mut self, line: &str, indent: usize) -> String {
        // A block's label is printed to the left of its operations.
        let reach = if line.starts_with('^') { indent + 2 } else { indent };
        self.visible.retain(|_, depth| *depth <= reach);
        let results_end = if line.starts_with('%') { line.find(" = ").unwrap_or(0) } else { 0 };
        let (mut pattern, mut defined_here) = (String::new(), Vec::new());
        let (mut rest, mut in_string, mut escaped) = (line, false, false);
        while let Some(c) = rest.chars().next() {
            let is_result = line.len() - rest.len() < results_end;
            rest = &rest[c.len_utf8()..];
            let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && !"_$.-".contains(c)).next().unwrap_or("");
            match c {
                '%' if !in_string && !name.is_empty() => {
                    rest = &rest[name.len()..];
                    pattern += &if defined_here.contains(&name) {
                        // Back-references within a line are limited to nine.
                        "%{{.+}}".into()
                    } else if self.visible.contains_key(name) {
                        format!("%[[{}]]", self.variable(name))
                    } else {
                        defined_here.push(name);
                        self.visible.insert(name.into(), if is_result { indent } else { indent + 1 });
                        format!("%[[{}:.+]]", self.variable(name))
                    };
                }
                '[' if rest.starts_with('[') => pattern += "{{\\[}}",
                '{' if rest.starts_with('{') || rest.starts_with("[[") => pattern += "{{[{]}}",
                _ => pattern.push(c),
            }
            in_string ^= c == '"' && !escaped;
            escaped = c == '\\' && !escaped;
        }
        pattern
    }
}
