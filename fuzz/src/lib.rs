//! What each parser must do with any text. A function says whether its parser took the text, and panics on a fault.
#![forbid(unsafe_code)]

use std::sync::LazyLock;

use tahr::ir::algebra::RuleSet;
use tahr::ir::{Context, Location, Module, PrintOptions};
use tahr::lit::FileCheck;
use tahr::mg::Purpose;
use tahr::presburger::{Budget, Conjunction, Relation, Space};
use tahr::rewrite::saturate::Rules;
use tahr::rewrite::{Passes, Pipeline};

static CONTEXT: LazyLock<Context> = LazyLock::new(tahr::context);
static PASSES: LazyLock<Passes> = LazyLock::new(tahr::passes);

/// An error must be printable too.
fn accepted<T>(result: Result<T, impl ToString>) -> Option<T> {
    result.map_err(|error| assert!(!error.to_string().is_empty(), "an error says nothing")).ok()
}

/// Both forms of a valid module must be valid text.
fn read_back(module: Module) {
    for options in [PrintOptions::default(), PrintOptions::generic()] {
        let printed = module.print(options);
        if let Err(errors) = Module::parse(&CONTEXT, &printed, "printed.mlir") {
            panic!("the printed module cannot be read: {errors}\n{printed}");
        }
    }
}

/// MLIR's text, with the verifier and the printer.
pub fn mlir(text: &str) -> bool {
    accepted(Module::parse(&CONTEXT, text, "in.mlir")).map(read_back).is_some()
}

/// Mountain Goat, whose translation must verify.
pub fn mg(text: &str) -> bool {
    let start = Location::file("in.mg", 1, 1);
    accepted(tahr::mg::translate(&CONTEXT, text, start, Purpose::Module)).map(read_back).is_some()
}

/// A pass pipeline, which must print as one that prints the same.
pub fn pipeline(text: &str) -> bool {
    let Some(pipeline) = accepted(Pipeline::parse(&PASSES, text)) else { return false };
    let printed = pipeline.to_string();
    let again = Pipeline::parse(&PASSES, &printed).unwrap_or_else(|error| panic!("{printed}: {error}"));
    assert_eq!(again.to_string(), printed);
    true
}

/// Rules for equality saturation.
pub fn rules(text: &str) -> bool {
    accepted(Rules::default().add(&CONTEXT, &RuleSet::new("in.rules", text))).is_some()
}

/// A set or a relation, in isl's notation or as a constraint matrix.
pub fn isl(text: &str) -> bool {
    let matrix = accepted(Conjunction::from_matrix(Space::set(2, 1), text)).map(|set| set.to_string());
    let notation = accepted(Relation::parse(text, &mut Budget::new(200_000))).map(|relation| relation.to_string());
    matrix.or(notation).is_some()
}

/// PTX, as the simulator loads it.
pub fn ptx(text: &str) -> bool {
    accepted(tahr_ptx_sim::Device::default().load(text)).is_some()
}

/// FileCheck's directives. The input is what follows a line `---`, or else the same text.
pub fn filecheck(text: &str) -> bool {
    let (checks, input) = text.split_once("\n---\n").unwrap_or((text, text));
    let checker = FileCheck::with_flags([""; 0]).expect("no flag is needed");
    accepted(checker.check(checks, input)).is_some()
}
