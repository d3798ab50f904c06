//! `lit.toml`, the settings of a suite, and `lit.local.toml`, which changes them for a folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use toml_span::Value;

use super::{SuiteError, condition};

const FILE_NAME: &str = "lit.toml";
const LOCAL_FILE_NAME: &str = "lit.local.toml";

/// A byte offset in the file, and what is wrong there.
type Fault = (usize, String);

#[derive(Clone, Debug)]
pub(super) struct Config {
    pub name: String,
    pub root: PathBuf,
    pub suffixes: Vec<String>,
    pub excludes: Vec<String>,
    pub features: Vec<String>,
    pub substitutions: Vec<(String, String)>,
    pub environment: Vec<(String, String)>,
    /// Zero means no limit.
    pub timeout: Duration,
    /// Why none of the tests can run here.
    pub unsupported: Option<String>,
}

impl Config {
    /// The folder of the nearest `lit.toml` at or above `folder`.
    fn find_root(folder: &Path) -> Option<&Path> {
        folder.ancestors().find(|folder| Self::is_root(folder))
    }

    pub fn is_root(folder: &Path) -> bool {
        folder.join(FILE_NAME).is_file()
    }

    /// Reads the `lit.toml` in `root`; without one, every setting has its default.
    pub fn load(root: &Path) -> Result<Self, SuiteError> {
        let mut config = Self {
            name: root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            root: root.into(),
            suffixes: [".mlir", ".mg", ".test"].map(String::from).into(),
            excludes: vec!["Inputs".into()],
            features: vec![std::env::consts::ARCH.into(), format!("system-{}", system_name())],
            substitutions: Vec::new(),
            environment: Vec::new(),
            timeout: Duration::from_secs(300),
            unsupported: None,
        };
        if Self::is_root(root) {
            config.read_file(&root.join(FILE_NAME))?;
        }
        Ok(config.inside(root)?.unwrap_or(config))
    }

    /// The settings inside `folder`, if it has a `lit.local.toml` that changes these.
    pub fn inside(&self, folder: &Path) -> Result<Option<Self>, SuiteError> {
        let path = folder.join(LOCAL_FILE_NAME);
        let changed = |mut config: Self| config.read_file(&path).map(|()| config);
        path.is_file().then(|| changed(self.clone())).transpose()
    }

    /// The settings that hold in `folder`, from all the files at or above it.
    pub fn of_folder(folder: &Path) -> Result<Self, SuiteError> {
        let root = Self::find_root(folder).unwrap_or(folder);
        let below: Vec<_> = folder.ancestors().take_while(|&ancestor| ancestor != root).collect();
        below.into_iter().try_rfold(Self::load(root)?, |config, folder| Ok(config.inside(folder)?.unwrap_or(config)))
    }

    fn read_file(&mut self, path: &Path) -> Result<(), SuiteError> {
        let text = std::fs::read_to_string(path).map_err(|error| SuiteError::new(path, error))?;
        self.read(&text).map_err(|(at, message)| {
            let before = &text[..text.floor_char_boundary(at)];
            let column = before.rsplit('\n').next().unwrap_or("").len() + 1;
            SuiteError { place: format!("{}:{}:{column}", path.display(), before.split('\n').count()), message }
        })
    }

    fn read(&mut self, text: &str) -> Result<(), Fault> {
        let document = toml_span::parse(text).map_err(|error| (error.span.start, error.to_string()))?;
        let mut requirement = None;
        for (key, value) in document.as_table().into_iter().flatten() {
            match &*key.name {
                "name" => self.name = string(value)?,
                "suffixes" => self.suffixes = strings(value)?,
                "excludes" => self.excludes = strings(value)?,
                "features" => self.features.extend(strings(value)?),
                "requires" => requirement = Some((value.span.start, string(value)?)),
                // They go first, so that they hide those of the same name from further up, and may use the others.
                "substitutions" => {
                    self.substitutions = [pairs(value)?, std::mem::take(&mut self.substitutions)].concat()
                }
                "environment" => self.environment.extend(pairs(value)?),
                "timeout" => {
                    let seconds = value.as_integer().and_then(|seconds| u64::try_from(seconds).ok());
                    self.timeout = Duration::from_secs(seconds.ok_or_else(|| expected(value, "a number of seconds"))?);
                }
                other => {
                    let known = "name, suffixes, excludes, features, requires, timeout, substitutions and environment";
                    return Err((key.span.start, format!("unknown setting `{other}`; there are {known}")));
                }
            }
        }
        if let Some((at, test)) = requirement
            && !condition::evaluate(&test, &self.features).map_err(|message| (at, message))?
        {
            self.unsupported = Some(format!("the test's folder requires `{test}`\n"));
        }
        Ok(())
    }
}

fn system_name() -> &'static str {
    if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS }
}

fn expected(value: &Value, what: &str) -> Fault {
    (value.span.start, format!("expected {what}"))
}

fn string(value: &Value) -> Result<String, Fault> {
    value.as_str().map(String::from).ok_or_else(|| expected(value, "a string"))
}

fn strings(value: &Value) -> Result<Vec<String>, Fault> {
    value.as_array().ok_or_else(|| expected(value, "a list of strings"))?.iter().map(string).collect()
}

/// A table's entries, in the order of the file.
fn pairs(value: &Value) -> Result<Vec<(String, String)>, Fault> {
    let mut entries: Vec<_> = value.as_table().ok_or_else(|| expected(value, "a table"))?.iter().collect();
    entries.sort_by_key(|(key, _)| key.span.start);
    let pair = |(key, value): (&toml_span::value::Key, &Value)| match &*key.name {
        "" => Err((key.span.start, "the name is empty".into())),
        name => Ok((name.into(), string(value)?)),
    };
    entries.into_iter().map(pair).collect()
}
