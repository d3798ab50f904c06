//! Dialects outside Tahr, with `tahr` as their only dependency.

#[path = "../common/mod.rs"]
mod common;
mod mistakes;
mod parameters;
mod rustc;

use common::{in_project, run, tahr};
use tahr::ir::{DialectDef, Location, Module, Syntax};

#[test]
fn the_reference_is_up_to_date() {
    let checked = tahr(&["reference", "--check", "-o", in_project("docs/dialects").to_str().unwrap()], "");
    assert_eq!(checked.status, 0, "{}Regenerate it: cargo run -- reference -o docs/dialects", checked.stderr);
}

#[test]
fn three_ops_and_their_tool_take_under_48_lines() {
    let source = std::fs::read_to_string(in_project("examples/three_ops.rs")).unwrap();
    assert!(source.lines().count() < 48);
    let folder = tempfile::tempdir().unwrap();
    let toy = folder.path().join("toy");
    rustc::compile(&source, &["-o", toy.to_str().unwrap()]).ok();

    let program = "%a = toy.number 3 : i8  %b = toy.number -5 : i8  %c = toy.max %b or %a : i8
        toy.print %c in base 16 : i8";
    assert!(run(&toy, &["opt", "--verify-roundtrip"], program).ok().contains("%2 = toy.max %1 or %0 : i8"));
    let folded = run(&toy, &["opt", "--canonicalize"], program).ok();
    assert_eq!(folded.trim(), "module {\n  %0 = toy.number 3 : i8\n  toy.print %0 in base 16 : i8\n}");
    let refusal = run(&toy, &["opt"], program.replace("16", "37")).failed(1);
    assert!(refusal.starts_with("<stdin>:2:9: error: 'toy.print' op needs a base of 2 to 36"), "{refusal}");
}

#[test]
fn a_tool_reports_a_pipeline_that_names_no_pass() {
    let tool = tahr::Tool::new("toy").optimize_with("canonicalise");
    assert!(tool.pipeline(tahr::Level::O0, Default::default()).is_ok());
    let refusal = tool.pipeline(tahr::Level::O1, Default::default()).err().unwrap().to_string();
    assert!(refusal.contains("there is no pass 'canonicalise'"), "{refusal}");
}

/// An example is a fragment, so it may use values that it does not define, and the blocks `^first` and `^second`.
#[test]
fn hand_written_syntax_has_an_example_that_parses() {
    let context = tahr::context();
    for op in context.dialects().flat_map(DialectDef::all_ops).filter(|op| matches!(op.syntax, Syntax::Hooks(..))) {
        let (_, rest) = op.doc.split_once("```mlir").unwrap_or_else(|| panic!("{} needs an example", op.name));
        let example = rest.split("```").next().unwrap();
        assert!(example.contains(op.name), "{example}");
        let text = format!("module {{ {example} ^first: ^second: }}");
        let errors = Module::parse_unverified(&context, &text, Location::file(op.name, 1, 1)).err();
        for error in errors.iter().flat_map(|errors| &errors.0) {
            assert!(error.message().contains("is not defined here"), "{error}");
        }
    }
}
