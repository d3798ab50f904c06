//! Programs that carry the pipeline that breaks on them, in the form that `mlir-opt --run-reproducer` reads too.
//!
//! A run keeps nothing for this. After a [broken pass](crate::Report::broken_pass), its caller makes the input again.

use tahr_ir::{Attr, Context, Diagnostic, Location, Module, Parser, PrintOptions, Result};

use crate::{PassManager, Passes, Pipeline, Report};

const OWNER: &str = "mlir_reproducer";

/// The text of a reproducer for a run of `pipeline` on `input` in which the pass called `broken_pass` broke.
///
/// It has the program as that pass first got it, and the passes from there to its last turn.
pub fn write(context: &Context, mut input: Module, pipeline: &Pipeline, broken_pass: &str) -> String {
    let (singles, mut before, mut rest) = (pipeline.split(), Pipeline::default(), Pipeline::default());
    let first = singles.iter().position(|single| single.0.name == broken_pass).unwrap_or(0);
    let last = singles.iter().rposition(|single| single.0.name == broken_pass).unwrap_or(singles.len());
    for (position, (_, single)) in singles.into_iter().enumerate().take(last + 1) {
        if position < first { &mut before } else { &mut rest }.append(single);
    }
    let mut later = input.clone();
    // Another function may break an earlier pass, which the first run never came to.
    match PassManager::new(context).run(&before, &mut later, &mut Report::default()) {
        Ok(()) => input = later,
        Err(_) => rest = pipeline.clone(),
    }
    remove(&mut input);
    let quoted = Attr::string(rest.to_string()).to_string();
    let entries = vec![("pipeline", quoted), ("disable_threading", "false".into()), ("verify_each", "true".into())];
    input.external_resources.push((OWNER, entries));
    let mut options = PrintOptions::default();
    options.locations = true;
    input.print(options)
}

/// Takes the pipeline out of a module that was read from a reproducer.
pub fn take_pipeline(module: &mut Module, passes: &Passes) -> Result<Pipeline> {
    let location = module.root.location(&module.ir);
    let entries = remove(module);
    let text = entries.iter().find(|entry| entry.0 == "pipeline").and_then(|entry| unquote(&entry.1));
    let missing =
        || Diagnostic::error(location, format_args!("this is no reproducer: it has no '{OWNER}' with a 'pipeline'"));
    Pipeline::parse(passes, &text.ok_or_else(missing)?)
        .map_err(|error| Diagnostic::error(location, format_args!("the reproducer cannot run: {error}")))
}

fn remove(module: &mut Module) -> Vec<(&'static str, String)> {
    module.external_resources.extract_if(.., |group| group.0 == OWNER).flat_map(|group| group.1).collect()
}

fn unquote(spelling: &str) -> Option<String> {
    String::from_utf8(Parser::new(&Context::new(), spelling, Location::unknown()).string().ok()?).ok()
}
