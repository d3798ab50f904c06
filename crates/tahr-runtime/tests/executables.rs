//! Links C programs against the embedded static library, as `tahr build` does, and runs them.
//!
//! Each `.expected` file but `beyond_mlir`'s is the output of its program when linked against
//! MLIR 22's runner libraries instead.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

static ARCHIVE: Option<&[u8]> = tahr_embed::static_library!(tahr_runtime);

fn programs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs")
}

fn build_and_run(source: &Path) -> Output {
    build(source, |executable| Command::new(executable).output().unwrap())
}

fn build<T>(source: &Path, inspect: impl FnOnce(&Path) -> T) -> T {
    let directory = tempfile::tempdir().unwrap();
    let (archive, executable) = (directory.path().join("runtime.a"), directory.path().join("program"));
    fs::write(&archive, ARCHIVE.unwrap()).unwrap();
    let linked = tahr_runtime::link_command([source], &archive, &executable).output().unwrap();
    assert!(linked.status.success() && linked.stderr.is_empty(), "{}", String::from_utf8_lossy(&linked.stderr));
    inspect(&executable)
}

fn check_output(name: &str) {
    let output = build_and_run(&programs().join(name).with_extension("c"));
    assert!(output.status.success(), "{output:?}");
    let mut text = String::from_utf8([output.stdout, b"--- stderr\n".to_vec(), output.stderr].concat()).unwrap();
    if let Some(address) = text.lines().next().and_then(|line| line.strip_prefix("buffer ")) {
        text = text.replace(address, "ADDRESS");
    }
    assert_eq!(text, fs::read_to_string(programs().join(name).with_extension("expected")).unwrap());
}

#[test]
fn scalars_print_in_order_with_stdio() {
    check_output("scalars");
}

#[test]
fn memrefs_print() {
    check_output("memrefs");
}

#[test]
fn memrefs_verify() {
    check_output("verify");
}

#[test]
fn memrefs_copy() {
    check_output("copy");
}

#[test]
fn random_numbers_sorting_allocation_and_clocks() {
    check_output("utilities");
}

#[test]
fn cases_that_mlir_leaves_undefined() {
    check_output("beyond_mlir");
}

#[test]
fn unguarded_failure_flushes_reports_and_exits() {
    let output = build_and_run(&programs().join("failed_check.c"));
    assert_eq!(output.status.code(), Some(134));
    assert_eq!(output.stdout, b"1 then 2");
    assert_eq!(output.stderr, b"a.mlir:1:2: error: index -1 is out of bounds for size 4\n");
}

#[test]
fn math_functions_come_from_libm() {
    assert_eq!(build_and_run(&programs().join("libm.c")).stdout, b"1 1\n");
}

#[test]
fn archive_defines_every_symbol_of_the_jit() {
    let names: Vec<_> = tahr_runtime::symbols().map(|(name, _)| name).collect();
    let source = format!(
        "void {}(void);\nvoid (*volatile all[])(void) = {{{}}};\nint main(void) {{ return !all[0]; }}\n",
        names.join("(void), "),
        names.join(", ")
    );
    let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    fs::write(&file, source).unwrap();
    assert!(build_and_run(file.path()).status.success());
}

#[test]
#[cfg(target_os = "linux")]
fn archive_holds_no_debug_information() {
    // With the standard library's, it is larger than this.
    assert!(ARCHIVE.unwrap().len() < 20 << 20);
}

#[test]
#[cfg(feature = "cuda")]
fn executables_carry_the_gpu_runtime_only_if_they_use_it() {
    let has_simulator =
        |executable: &Path| String::from_utf8_lossy(&fs::read(executable).unwrap()).contains("PTX line");
    assert!(!build(&programs().join("failed_check.c"), has_simulator));
    let output = build(&programs().join("gpu.c"), |executable| {
        assert!(has_simulator(executable));
        Command::new(executable).output().unwrap()
    });
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(134), &b"42"[..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("a host pointer"), "{output:?}");
}
