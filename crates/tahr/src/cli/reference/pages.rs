//! Definitions as Markdown.

use std::sync::LazyLock;

use regex::Regex;
use tahr::ir::{Arity, CustomDef, DialectDef, EffectDef, OpDef, PartDef, Presence, PropertyDef, Syntax};
use tahr::rewrite::{OptionDef, PassDef};

/// Joins the paragraphs that are not empty.
fn paragraphs(all: impl IntoIterator<Item = String>) -> String {
    let filled: Vec<_> = all.into_iter().filter(|text| !text.trim().is_empty()).collect();
    filled.iter().map(|text| text.trim()).collect::<Vec<_>>().join("\n\n") + "\n"
}

/// A table, or nothing if there is no row.
fn table<const N: usize>(heads: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
    let rows: String = rows.into_iter().map(line).collect();
    if rows.is_empty() { rows } else { format!("{}{}|\n{rows}", line(heads.map(String::from)), "|---".repeat(N)) }
}

/// Plain words, whose angle brackets and stars must not be read as markup.
fn plain(words: impl ToString) -> String {
    words.to_string().replace('<', "\\<").replace('*', "\\*")
}

/// A doc comment without its links to Rust items, which only rustdoc can follow.
fn prose(doc: &str) -> String {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\[(`[^`\]]+`)\](\([\w:!]+\))?|\[([\w ]+)\]\([\w:!]+\)").expect("the expression is valid")
    });
    LINK.replace_all(doc, "$1$3").into()
}

/// `Label: a, b.`, or nothing if there is no item.
fn sentence(label: &str, items: impl IntoIterator<Item = impl Into<String>>) -> Option<String> {
    let items: Vec<String> = items.into_iter().map(Into::into).collect();
    (!items.is_empty()).then(|| format!("{label}: {}.", items.join(", ")))
}

pub fn index(dialects: &[&DialectDef]) -> String {
    let row = |dialect: &&DialectDef| {
        let link = format!("[{0}]({0}.md)", dialect.name());
        [link, dialect.all_ops().count().to_string(), dialect.declared_summary().into()]
    };
    paragraphs([
        "# Reference".into(),
        table(["dialect", "ops", "holds"], dialects.iter().map(row)),
        "[passes.md](passes.md) lists the passes with their options.".into(),
        "An op's syntax is given in MLIR's assembly-format language: what stands in backquotes is written as it is, and \
         `$name` is a part of the op. Every op can also be written in generic form."
            .into(),
    ])
}

pub fn dialect(dialect: &DialectDef) -> String {
    let mut ops: Vec<_> = dialect.all_ops().collect();
    ops.sort_by_key(|op| op.name);
    let section = |title, entries: Vec<String>| match entries.is_empty() {
        true => String::new(),
        false => format!("## {title}\n\n{}", paragraphs(entries)),
    };
    paragraphs([
        format!("# The {} dialect", dialect.name()),
        dialect.declared_summary().into(),
        section("Types", customs('!', dialect.all_types())),
        section("Attributes", customs('#', dialect.all_attributes())),
        section("Ops", ops.into_iter().map(op).collect()),
    ])
}

/// An entry for each one that has a description, and a list of the others.
fn customs<H>(sigil: char, defs: &[CustomDef<H>]) -> Vec<String> {
    let (bare, described): (Vec<_>, Vec<_>) = defs.iter().partition(|def| def.doc().is_empty());
    let list: String = bare.iter().map(|def| format!("- `{sigil}{}`\n", def.name())).collect();
    let entries = described.iter().map(|def| format!("### {sigil}{}\n\n{}", def.name(), prose(def.doc()).trim()));
    Some(list).filter(|list| !list.is_empty()).into_iter().chain(entries).collect()
}

fn op(op: &OpDef) -> String {
    let syntax = match (op.format, &op.syntax) {
        (Some(format), _) => {
            let format = format.replace("`\n`", "`\\n`");
            let words: Vec<_> = [op.name].into_iter().chain(format.split_whitespace()).collect();
            format!("```\n{}\n```", words.join(" "))
        }
        (None, Syntax::Generic) => "It has only the generic form.".into(),
        (None, _) if op.doc.contains("```") => String::new(),
        (None, _) => "Its syntax is hand-written.".into(),
    };
    let values = parts("operand", op.operands, true).chain(parts("result", op.results, true));
    let rows = values.chain(op.properties.iter().map(property)).chain(parts("region", op.regions, false)).chain(parts(
        "successor",
        op.successors,
        false,
    ));
    let effect = |EffectDef(kind, on): &EffectDef| {
        let on = on.map(|side| format!(" `{}`", op.side_name(side))).unwrap_or_default();
        format!("{kind:?}").to_lowercase() + &on
    };
    let facts = [
        sentence("Traits", op.traits.names()),
        sentence("Effects", op.effects.unwrap_or_default().iter().map(effect)),
        sentence("Stands in", op.parents.iter().map(|name| format!("`{name}`"))),
        sentence("Its blocks end with", op.terminator.map(|def| format!("`{}`", def().name))),
    ];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    paragraphs([
        format!("### {}", op.name),
        prose(op.doc),
        syntax,
        table(["part", "name", "is"], rows),
        facts.join(" "),
    ])
}

fn parts(kind: &str, parts: &[PartDef], is_typed: bool) -> impl Iterator<Item = [String; 3]> {
    parts.iter().map(move |part| {
        let kind = match part.arity {
            Arity::One => kind.into(),
            Arity::Optional => format!("optional {kind}"),
            Arity::Variadic => format!("{kind}s"),
        };
        [kind, format!("`{}`", part.name), if is_typed { plain(part.constraint) } else { String::new() }]
    })
}

fn property(property: &PropertyDef) -> [String; 3] {
    let kind = if matches!(property.presence, Presence::Required) { "property" } else { "optional property" };
    let constraint = property.constraint.map(|(words, _)| format!("; {}", plain(words))).unwrap_or_default();
    let default = property.default().map(|value| format!("; `{value}` by default")).unwrap_or_default();
    [kind.into(), format!("`{}`", property.name), plain(property.kind.summary()) + &constraint + &default]
}

pub fn passes(passes: &[&PassDef]) -> String {
    let row = |option: &OptionDef| {
        let default = Some(option.default_value()).filter(|value| !value.is_empty()).map(|value| format!("`{value}`"));
        [format!("`{}`", option.name()), plain(option.accepted()), default.unwrap_or_default(), plain(option.summary())]
    };
    let entry = |pass: &&PassDef| {
        let options = table(["option", "takes", "default", "means"], pass.declared_options().iter().map(row));
        paragraphs([format!("## --{}", pass.name()), plain(pass.summary()) + ".", options])
    };
    let head = "# Passes\n\n`opt` takes each as a flag, with options as in `--pass='a=1 b=2'`, and a pipeline as `pass{a=1 b=2}`.";
    paragraphs([head.into()].into_iter().chain(passes.iter().map(entry)))
}
