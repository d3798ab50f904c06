//! `tahr deps`.

use std::path::PathBuf;

use clap::Args;
use tahr::Level;
use tahr::loops::analysis::Report;
use tahr::mg::Purpose;
use tahr::rewrite::{self, PassManager, Pipeline};

use super::files::{self, Input};
use super::{Outcome, after_own_passes, cluster, tool};

#[derive(Args)]
pub struct Deps {
    /// The program, in MLIR or in Mountain Goat (`.mg`); `-` is MLIR on standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Prints JSON
    #[arg(long, group = "form")]
    json: bool,
    /// Prints the dependence graphs for Graphviz
    #[arg(long, group = "form")]
    dot: bool,
    /// Prints the integer problems that the dependences come from, in isl's notation
    #[arg(long, group = "form")]
    problems: bool,
    /// Prints the tasks on this cluster, each node's share, and the bytes between tasks
    #[arg(long, value_name = "FILE", conflicts_with_all = ["json", "problems"])]
    system_config: Option<PathBuf>,
    /// Promises that no memref argument overlaps another, or a global
    #[arg(long)]
    assume_no_alias: bool,
    /// Accepts ops of unknown dialects, whose effects are then unknown
    #[arg(long)]
    allow_unregistered_dialect: bool,
}

impl Deps {
    pub fn run(self) -> Outcome {
        let (input, mut context) = (Input::read(&self.file)?, tool().context());
        (context.keep_names, context.allow_unregistered) = (true, self.allow_unregistered_dialect);
        let mut module = input.parse(&context, Purpose::Module)?;
        input.show(&module.warnings);
        let mut prepare = |pipeline: Pipeline| {
            input.check(PassManager::new(&context).run(&pipeline, &mut module, &mut rewrite::Report::default()))
        };
        prepare(after_own_passes(Level::O0, Pipeline::default())?)?;

        if self.system_config.is_some() {
            cluster::record(self.system_config.as_deref(), &mut module)?;
            let graph = input.check(cluster::task_graph(&context, &mut module, self.assume_no_alias))?;
            return files::to_stdout(if self.dot { graph.to_dot() } else { graph.to_string() }.as_bytes());
        }
        let steps = format!("convert-mg-to-affine,{}-no-alias", if self.assume_no_alias { "assume" } else { "infer" });
        prepare(Pipeline::parse(&tahr::passes(), &steps).expect("these are built-in passes"))?;

        let report = Report::new(&module.ir, module.root);
        input.show(&report.warnings());
        let text = match (self.json, self.dot, self.problems) {
            (true, ..) => report.to_json(),
            (_, true, _) => report.to_dot(),
            (.., true) => report.to_problems(),
            _ if report.nests().is_empty() => "no loops\n".into(),
            _ => report.to_string(),
        };
        files::to_stdout(text.as_bytes())
    }
}
