//! The file that a broken pass leaves behind.

use std::io::{self, Write};
use std::path::PathBuf;

use tahr::ir::{Context, Module};
use tahr::rewrite::{Pipeline, Report, reproducer};

use super::tool;

/// If a pass broke, writes a reproducer into the folder for temporary files, and gives the note that says so.
/// Only then is `input` asked for the program as the pipeline got it.
pub fn keep(
    context: &Context,
    report: &mut Report,
    pipeline: &Pipeline,
    input: impl FnOnce() -> Option<Module>,
) -> String {
    let Some((pass, input)) = report.broken_pass.take().and_then(|pass| Some((pass, input()?))) else {
        return String::new();
    };
    let flag = if context.allow_unregistered { " --allow-unregistered-dialect" } else { "" };
    let advice = match save(&reproducer::write(context, input, pipeline, pass)) {
        Ok(path) => format!("this repeats it:\n  {} opt --run-reproducer{flag} {}", tool().name, path.display()),
        Err(error) => format!("a reproducer could not be written: {error}"),
    };
    format!("note: the pass '{pass}' broke; {advice}\n")
}

fn save(text: &str) -> io::Result<PathBuf> {
    let mut file = tempfile::Builder::new().prefix("reproducer-").suffix(".mlir").tempfile()?;
    file.write_all(text.as_bytes())?;
    Ok(file.keep()?.1)
}
