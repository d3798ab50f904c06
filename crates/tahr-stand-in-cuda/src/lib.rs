//! A stand-in for NVIDIA's `libcuda.so`, backed by the simulator, so that tests run the code that talks to the driver.
//!
//! A test names this crate as a dev-dependency, and calls [`install`] on the command that it is about to run. The
//! stand-in is stricter than a GPU: work on a stream is not done until something waits for it.

mod api;
mod driver;
mod status;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const FAULT: &str = "TAHR_STAND_IN_FAULT";
const LOG: &str = "TAHR_STAND_IN_LOG";

/// A folder that holds the stand-in as `libcuda.so`. It is made beside the running test's own folder.
///
/// # Panics
///
/// If the caller is not a test or a benchmark that depends on this crate.
pub fn folder() -> PathBuf {
    let library = env::current_exe().unwrap().with_file_name("libtahr_stand_in_cuda.so");
    assert!(library.exists(), "{} has not been built", library.display());
    let folder = library.ancestors().nth(2).unwrap().join("stand-in-cuda");
    fs::create_dir_all(&folder).unwrap();
    match std::os::unix::fs::symlink("../deps/libtahr_stand_in_cuda.so", folder.join("libcuda.so")) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => panic!("cannot install the stand-in: {error}"),
        _ => folder,
    }
}

/// Makes `command` find the stand-in before any real driver.
pub fn install(command: &mut Command) -> &mut Command {
    let inherited = env::var_os("LD_LIBRARY_PATH");
    let folders = [folder()].into_iter().chain(inherited.iter().flat_map(env::split_paths));
    command.env("LD_LIBRARY_PATH", env::join_paths(folders).unwrap()).env_remove("TAHR_CUDA_SIM")
}

/// Makes the stand-in in `command` write the name of each function that is called to `file`, one on a line.
pub fn log_calls<'a>(command: &'a mut Command, file: &Path) -> &'a mut Command {
    command.env(LOG, file)
}

/// A way to go wrong on purpose, which shows that a test would notice.
#[derive(Clone, Copy, Debug)]
pub enum Fault<'a> {
    /// The driver is there, but finds no GPU.
    NoDevice,
    /// The copy of this number, counted from 0, succeeds without copying.
    DropCopy(usize),
    /// Each occurrence of the first text in a module is replaced by the second. Neither may hold a line break.
    DamagePtx(&'a str, &'a str),
}

impl<'a> Fault<'a> {
    /// Makes the stand-in in `command` commit the fault.
    pub fn inject(self, command: &mut Command) -> &mut Command {
        let text = match self {
            Self::NoDevice => "no-device".to_owned(),
            Self::DropCopy(number) => format!("drop-copy\n{number}"),
            Self::DamagePtx(old, new) => format!("damage-ptx\n{old}\n{new}"),
        };
        command.env(FAULT, text)
    }

    fn parse(text: &'a str) -> Option<Self> {
        match text.split('\n').collect::<Vec<_>>()[..] {
            ["no-device"] => Some(Self::NoDevice),
            ["drop-copy", number] => number.parse().ok().map(Self::DropCopy),
            ["damage-ptx", old, new] => Some(Self::DamagePtx(old, new)),
            _ => None,
        }
    }
}
