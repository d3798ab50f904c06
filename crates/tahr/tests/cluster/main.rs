//! Programs on a cluster: in one process, and in the oracle suite under real MPI.

#[path = "../common/mod.rs"]
mod common;
mod config;
mod launched;
mod programs;

use common::{in_project, tahr};
use programs::{KERNELS, checksums, kernel};

/// A cluster on which messages are free, so that every parallel loop is split however small.
fn free_cluster() -> String {
    path("testsuite/dhir/Inputs/free.json")
}

fn path(in_tree: &str) -> String {
    in_project(in_tree).display().to_string()
}

/// The sizes of the transfers in a log of `TAHR_DHIR_STATS`.
fn transfers(log: &std::path::Path) -> Vec<u64> {
    let text = std::fs::read_to_string(log).unwrap();
    text.lines().map(|line| line.rsplit(' ').nth(1).unwrap().parse().unwrap()).collect()
}

/// Runs `jacobi_2d` on two nodes by `launch`, and checks what they send.
fn check_jacobi_traffic(launch: impl Fn(&[&str]) -> std::process::Command) {
    let folder = tempfile::tempdir().unwrap();
    let (program, log) = (folder.path().join("jacobi.mlir"), folder.path().join("log"));
    let source = std::fs::read_to_string(in_project("benches/kernels/jacobi_2d.mlir")).unwrap();
    // Without the checksums, which gather the arrays.
    let source = source
        .replace("2000", "200")
        .replace("1999", "199")
        .replace("vector.print %4", "// ")
        .replace("vector.print %6", "// ");
    std::fs::write(&program, source).unwrap();
    let arguments = ["run", "-O2", program.to_str().unwrap(), "--system-config", &path("examples/dhir/two_cpus.json")];
    assert!(launch(&arguments).env("TAHR_DHIR_STATS", &log).output().unwrap().status.success());
    // Each of the 20 steps has two sweeps, and the first needs nothing. A sweep reads 198 elements of each neighbour.
    assert_eq!(transfers(&log), [198 * 8; 39 * 2]);
}

#[test]
fn a_jacobi_step_sends_only_its_border_rows() {
    check_jacobi_traffic(|arguments| {
        let mut command = std::process::Command::new(common::TAHR);
        command.args(arguments);
        command
    });
}

#[test]
fn kernels_print_the_same_as_schedules_in_one_process() {
    for name in KERNELS {
        let (source, config) = (kernel(name), free_cluster());
        let expected = checksums(&tahr(&["run", "-O0"], &source).ok());
        assert_eq!(checksums(&tahr(&["run", "-O0", "--system-config", &config], &source).ok()), expected, "{name}");
    }
}

#[test]
fn gemm_and_conv2d_move_nothing_until_their_results_are_read() {
    for name in ["gemm", "conv2d"] {
        let (program, config) = (path(&format!("benches/kernels/{name}.mlir")), path("examples/dhir/two_cpus.json"));
        let graph = tahr(&["deps", &program, "--system-config", &config], "").ok();
        assert_eq!(graph.matches(", iterations ").count(), 2, "{graph}");
        let moved: Vec<_> = graph.lines().filter(|line| line.contains(" -> ") && !line.ends_with(" 0 bytes")).collect();
        let half = if name == "gemm" { "%C, 2100000 bytes" } else { "%Y, 1605632 bytes" };
        assert!(matches!(moved[..], [edge] if edge.ends_with(half)), "{graph}");
    }
}
