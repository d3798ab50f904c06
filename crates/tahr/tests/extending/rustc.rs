//! Compiles a crate whose only dependency is `tahr`. It takes the library that Cargo has just built, since calling
//! Cargo would build everything again.

use std::path::{Path, PathBuf};

use crate::common::{Finished, run};

/// Cargo may have left several, with other features or from older sources. The newest is up to date.
fn library(folder: &Path) -> PathBuf {
    let is_tahr = |name: &str| name.starts_with("libtahr-") && name.ends_with(".rlib");
    let entries = folder.read_dir().unwrap().flatten().filter(|entry| is_tahr(&entry.file_name().to_string_lossy()));
    entries.max_by_key(|entry| entry.metadata().unwrap().modified().unwrap()).expect("Cargo has built `tahr`").path()
}

pub fn compile(source: &str, flags: &[&str]) -> Finished {
    let test = std::env::current_exe().unwrap();
    let folder = test.parent().unwrap();
    let (tahr, search) =
        (format!("--extern=tahr={}", library(folder).display()), format!("-Ldependency={}", folder.display()));
    let rustc =
        std::env::var_os("RUSTC").map_or_else(|| Path::new(env!("CARGO")).with_file_name("rustc"), PathBuf::from);
    run(rustc, &[&["-", "--edition=2024", "--error-format=short", &tahr, &search], flags].concat(), source)
}
