//! How to link an executable against this crate's static library.

use std::path::Path;
use std::process::Command;

/// What Rust's standard library needs on Linux. With glibc 2.34 or later most of it is in `libc`.
const LINUX_LIBRARIES: [&str; 5] = ["-lpthread", "-ldl", "-lrt", "-lutil", "-lm"];

/// The `cc` command that links `inputs` and the runtime's `archive` into the executable `output`.
///
/// `inputs` are the program's objects, one of which defines `main`, then any libraries of its own.
/// Further arguments can be added to the command. The `CC` environment variable is not read.
pub fn link_command(inputs: impl IntoIterator<Item = impl AsRef<Path>>, archive: &Path, output: &Path) -> Command {
    let mut command = Command::new("cc");
    // The prefix keeps a relative path that starts with `-` or `@` from being read as an option.
    let here = Path::new(".");
    command.arg("-o").arg(here.join(output));
    command.args(inputs.into_iter().map(|input| here.join(input)));
    // The archive has its own `cbrt`, `fmod` and more. The JIT calls libm's, so libm comes first.
    command.arg("-lm").arg(here.join(archive));
    if cfg!(target_vendor = "apple") {
        command.args(["-Wl,-dead_strip", "-Wl,-S"]);
    } else {
        // A program may define a function that the runtime also has; the first definition wins.
        command.arg("-Wl,--allow-multiple-definition");
        command.args(["-Wl,--gc-sections", "-Wl,--strip-debug", "-Wl,--as-needed"]);
        command.args(LINUX_LIBRARIES);
    }
    command
}
