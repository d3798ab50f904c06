//! Running NVIDIA's `ptxas`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The one in the given toolkit, or in the one that the environment names, or else on the path.
fn program(toolkit: &str) -> PathBuf {
    if !toolkit.is_empty() {
        return Path::new(toolkit).join("bin/ptxas");
    }
    let roots = ["CUDA_ROOT", "CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os);
    roots.map(|root| Path::new(&root).join("bin/ptxas")).find(|path| path.exists()).unwrap_or("ptxas".into())
}

/// The machine code for `ptx`. An error is the rest of a sentence about the module.
pub(super) fn assemble(ptx: &str, toolkit: &str, arguments: &[&str]) -> Result<Vec<u8>, String> {
    let program = program(toolkit);
    let run = || -> io::Result<Result<Vec<u8>, String>> {
        let folder = tempfile::tempdir()?;
        let [input, output] = ["module.ptx", "module.cubin"].map(|name| folder.path().join(name));
        fs::write(&input, ptx)?;
        let finished = Command::new(&program).args(arguments).arg(&input).arg("-o").arg(&output).output()?;
        Ok(match finished.status.success() {
            true => Ok(fs::read(output)?),
            false => Err(format!("was refused by ptxas: {}", String::from_utf8_lossy(&finished.stderr).trim_end())),
        })
    };
    run().map_err(|error| {
        format!(
            "needs '{}' for machine code, but that cannot be run: {error}; the format 'isa' needs no tool",
            program.display()
        )
    })?
}
