//! `tahr reference`.

mod pages;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::{ERROR, Outcome, complain, files, tool};

/// The first line of every page, by which a later run knows what it may replace or remove.
const MARK: &str = "<!-- Written by the `reference` command from the definitions. Do not edit. -->\n";

#[derive(Args)]
pub struct Reference {
    /// The folder for the pages: one for each dialect, `passes.md` and `README.md`
    #[arg(short, value_name = "FOLDER")]
    output: PathBuf,
    /// Also describes what comes with Tahr, in a tool that has dialects or passes of its own
    #[arg(long)]
    all: bool,
    /// Writes nothing, and fails if the folder is out of date
    #[arg(long)]
    check: bool,
}

impl Reference {
    pub fn run(self) -> Outcome {
        let (wanted, present) = (self.wanted_pages(), generated_pages(&self.output));
        let mut stale = wanted.keys().chain(present.keys()).filter(|path| wanted.get(*path) != present.get(*path));
        if self.check {
            let all = if self.all { " --all" } else { "" };
            let command = format!("{} reference -o {}{all}", tool().name, self.output.display());
            let refuse = |path: &PathBuf| format!("'{}' is out of date; run '{command}'", path.display());
            return stale.next().map_or(Ok(()), |path| Err(complain(ERROR, refuse(path))));
        }
        if let Some(path) = wanted.keys().find(|path| path.exists() && !present.contains_key(*path)) {
            let why = "was not written by this command; move it, or choose another folder";
            return Err(complain(ERROR, format_args!("'{}' {why}", path.display())));
        }
        let cannot =
            |what, path: &Path, why| complain(ERROR, format_args!("cannot {what} '{}': {why}", path.display()));
        fs::create_dir_all(&self.output).map_err(|why| cannot("create", &self.output, why))?;
        for path in stale.collect::<BTreeSet<_>>() {
            match wanted.get(path) {
                Some(text) => files::write(path, text.as_bytes())?,
                None => fs::remove_file(path).map_err(|why| cannot("remove", path, why))?,
            }
        }
        Ok(())
    }

    fn wanted_pages(&self) -> BTreeMap<PathBuf, String> {
        let tool = tool();
        let (mut dialects, mut passes) = (tool.dialects.clone(), tool.passes.clone());
        if self.all || (dialects.is_empty() && passes.is_empty()) {
            let known = tool.passes();
            (dialects, passes) =
                (tool.context().dialects().collect(), known.names().filter_map(|name| known.get(name)).collect());
        }
        let general = [("README", pages::index(&dialects)), ("passes", pages::passes(&passes))];
        let pages = dialects.iter().map(|dialect| (dialect.name(), pages::dialect(dialect))).chain(general);
        pages.map(|(name, text)| (self.output.join(format!("{name}.md")), format!("{MARK}{text}"))).collect()
    }
}

/// The pages that an earlier run has left in `folder`.
fn generated_pages(folder: &Path) -> BTreeMap<PathBuf, String> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md") && path.is_file());
    // Git may have checked them out with CRLF.
    let read = |path: PathBuf| Some((path.clone(), fs::read_to_string(path).ok()?.replace("\r\n", "\n")));
    pages.filter_map(read).filter(|page| page.1.starts_with(MARK)).collect()
}
