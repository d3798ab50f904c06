//! Links a program with the system's C compiler.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use tahr_ir::{Diagnostics, Module};

use crate::codegen::Listing;
use crate::entry::Entries;
use crate::jit::Libraries;
use crate::object::{generator, write_object};
use crate::program::Program;
use crate::{Options, Target, general_error, runtime_archive, support};

/// Writes an executable that runs `entry` as `tahr run` does. A failure leaves `output` as it was.
///
/// For this machine it runs `cc` and links the whole runtime. For another it runs the cross compiler, such as
/// `aarch64-linux-gnu-gcc`, and the program has only the part of the runtime that
/// [`emit_object`](crate::emit_object) adds.
pub fn link_executable(
    module: &Module,
    target: &Target,
    options: &Options,
    entry: &str,
    output: &Path,
) -> Result<(), Diagnostics> {
    let generator = generator(target, options, Listing::None)?;
    let mut program = Program::compile(module, &generator)?;
    support::add_main(&mut program, entry, Entries::new(module).result(entry)?, &generator)?;
    let archive = runtime_archive().filter(|_| target.is_host());
    if archive.is_none() {
        support::add_fallbacks(&mut program, &generator)?;
    }
    let object = write_object(&program, &generator)?;

    let cannot = |what: &str, error: io::Error| general_error(format_args!("cannot {what}: {error}"));
    let folder = tempfile::tempdir().map_err(|error| cannot("make a temporary folder", error))?;
    let linked = folder.path().join("program");
    let command = link_command(target, options, &object, archive, &linked);
    let mut command = command.map_err(|error| cannot("prepare the linker's input", error))?;
    let linker = command.get_program().display().to_string();
    let run = command.output().map_err(|error| cannot(&format!("run the C compiler '{linker}' to link"), error))?;
    if !run.status.success() {
        // An undefined symbol is better reported at its use.
        if let Some(Ok(libraries)) = target.is_host().then(|| Libraries::open(&options.shared_libraries)) {
            libraries.resolve(&program)?;
        }
        return Err(general_error(format_args!(
            "'{linker}' failed:\n{}",
            String::from_utf8_lossy(&run.stderr).trim_end()
        )));
    }
    install(&linked, output).map_err(|error| cannot(&format!("write '{}'", output.display()), error))
}

/// Writes the linker's inputs beside `linked`, and gives the command that makes it.
fn link_command(
    target: &Target,
    options: &Options,
    object: &[u8],
    archive: Option<&[u8]>,
    linked: &Path,
) -> io::Result<Command> {
    let [object_path, archive_path] = ["o", "a"].map(|extension| linked.with_extension(extension));
    fs::write(&object_path, object)?;
    let mut command = match archive {
        Some(archive) => {
            fs::write(&archive_path, archive)?;
            tahr_runtime::link_command([&object_path], &archive_path, linked)
        }
        None => {
            let mut command = Command::new(target.cross_compiler());
            command.arg("-o").arg(linked).arg(&object_path).arg("-lm");
            command
        }
    };
    for library in &options.shared_libraries {
        let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", library.display()));
        let library = library.canonicalize().map_err(named)?;
        command.args(["-Xlinker", "-rpath", "-Xlinker"]).args(library.parent()).arg(&library);
    }
    Ok(command)
}

/// Replaces `output` in one step. A device or a pipe is written to instead.
fn install(linked: &Path, output: &Path) -> io::Result<()> {
    let output = output.canonicalize().or_else(|_| std::path::absolute(output))?;
    if output.metadata().is_ok_and(|existing| !existing.is_file()) {
        return fs::write(output, fs::read(linked)?);
    }
    let copy = tempfile::NamedTempFile::new_in(output.parent().unwrap_or(&output))?.into_temp_path();
    fs::copy(linked, &copy)?;
    Ok(copy.persist(output)?)
}
