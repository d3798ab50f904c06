//! `--system-config`.

use std::path::Path;

use tahr::CompileOptions;
use tahr::dhir::{self, Cluster, TaskGraph};
use tahr::ir::{Context, Diagnostics, Module};
use tahr::mg::Purpose;
use tahr::rewrite::{PassManager, Report};

use super::files::Input;
use super::{Outcome, WRONG_CALL, complain};

/// Records on the module the cluster that a file describes.
pub fn record(config: Option<&Path>, module: &mut Module) -> Outcome {
    let Some(input) = config.map(Input::read).transpose()? else { return Ok(()) };
    let cluster = input.check(Cluster::parse(&input.text, &input.name).map_err(Diagnostics::from))?;
    cluster.record(&mut module.ir, module.root);
    Ok(())
}

/// The function that all ranks start with, if the module is for a cluster.
pub fn entry(module: &Module, name: &str, purpose: Purpose) -> Outcome<Option<String>> {
    match dhir::is_distributed(&module.ir, module.root) {
        true if matches!(purpose, Purpose::Library) => {
            Err(complain(WRONG_CALL, "a program for a cluster has one entry, so it cannot be built as a library"))
        }
        is_distributed => Ok(is_distributed.then(|| name.into())),
    }
}

/// The tasks that `tahr run` would make.
pub fn task_graph(context: &Context, module: &mut Module, assume_no_alias: bool) -> Result<TaskGraph, Diagnostics> {
    let mut options = CompileOptions::default();
    (options.cluster_entry, options.assume_no_alias) = (Some("main".into()), assume_no_alias);
    PassManager::new(context).run(&options.task_pipeline(), module, &mut Report::default())?;
    Ok(TaskGraph::new(&module.ir, module.root)?)
}
