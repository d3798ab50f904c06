//! Reading the input, and writing results and diagnostics.

use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tahr::ir::{Context, Diagnostic, Diagnostics, Location, Module, Sources};
use tahr::mg::{self, Purpose};

use super::{ERROR, Outcome, WRONG_CALL, complain};

/// A source text with the name that its locations get.
pub struct Input {
    pub name: String,
    pub text: String,
}

impl Input {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path) -> Outcome<Self> {
        let (name, bytes) = if path == "-" {
            let mut bytes = Vec::new();
            ("<stdin>".into(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
        } else {
            (path.display().to_string(), fs::read(path))
        };
        let bytes = bytes.map_err(|error| complain(ERROR, format_args!("cannot read '{name}': {error}")))?;
        if bytes.starts_with(b"ML\xefR") {
            return Err(complain(ERROR, format_args!("'{name}' is MLIR bytecode; 'mlir-opt' turns that into text")));
        }
        Ok(Self { name, text: tahr::decode(bytes) })
    }

    /// Whether the text is Mountain Goat rather than MLIR, which the file's name says.
    pub fn is_mountain_goat(&self) -> bool {
        Path::new(&self.name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mg"))
    }

    /// The program, verified.
    pub fn parse(&self, context: &Context, purpose: Purpose) -> Outcome<Module> {
        self.check(match self.is_mountain_goat() {
            true => mg::translate(context, &self.text, Location::file(&self.name, 1, 1), purpose),
            false => Module::parse(context, &self.text, &self.name),
        })
    }

    /// Shows the errors, if there are any.
    pub fn check<T>(&self, result: Result<T, Diagnostics>) -> Outcome<T> {
        result.inspect_err(|errors| self.show(&errors.0)).map_err(|_| ERROR)
    }

    /// Shows diagnostics on standard error, each with its line of this text.
    pub fn show(&self, diagnostics: &[Diagnostic]) {
        let mut sources = Sources::default();
        sources.add(&self.name, &self.text);
        for diagnostic in diagnostics {
            // What has no place in any file is at least about this one.
            let place =
                if diagnostic.location().position().is_none() { format!("{}:0:0: ", self.name) } else { String::new() };
            to_stderr(&(place + &sources.render(diagnostic)));
        }
    }
}

/// If standard error is closed, there is nobody left to tell.
pub fn to_stderr(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

pub fn to_stdout(bytes: &[u8]) -> Outcome {
    written(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()))
}

/// Reports how a write to standard output went. A reader that stops early, as `head` does, is no error.
pub fn written(result: io::Result<()>) -> Outcome {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(complain(ERROR, format_args!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Refuses an output that is the input.
pub fn check_distinct(input: &Path, output: &Path) -> Outcome {
    match output.canonicalize().is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output)) {
        true => Err(complain(WRONG_CALL, "the output would overwrite the program")),
        false => Ok(()),
    }
}

/// Writes a file whole or not at all, or standard output for `-`.
pub fn write(path: &Path, bytes: &[u8]) -> Outcome {
    if path == "-" {
        return to_stdout(bytes);
    }
    replace(path, bytes).map_err(|error| complain(ERROR, format_args!("cannot write '{}': {error}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming would put a plain file in the place of a device, a pipe or a link.
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let file = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder);
    // The whole error would name the temporary file.
    let mut file = file.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("its folder does not exist"),
        kind => kind.into(),
    })?;
    file.write_all(bytes)?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}
