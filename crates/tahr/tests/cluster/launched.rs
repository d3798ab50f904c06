//! Under the launchers of Open MPI and MPICH.

use std::process::Command;

use tempfile::TempDir;

use crate::common::{Finished, OPEN_MPI, TAHR, mask_addresses, run, tahr};
use crate::programs::{KERNELS, checksums, kernel, random};
use crate::{check_jacobi_traffic, free_cluster, path};

const MPICH: &str = "env UCX_TLS=self,sm mpirun.mpich -launcher fork -iface lo";

const GPU_LAST: &str = r#"{"cluster": {"node_ids": ["a", "b"], "message_cost": 0, "byte_cost": 0}, "nodes": {"a": {}, "b": {"gpus": [{}]}}}"#;

/// The arguments of `timeout`, whose status 124 tells of a job that hangs.
fn words<'a>(launcher: &'a str, ranks: &'a str, command: &[&'a str]) -> Vec<&'a str> {
    ["300"]
        .into_iter()
        .chain(launcher.split_whitespace())
        .chain(["-np", ranks])
        .chain(command.iter().copied())
        .collect()
}

fn launch(launcher: &str, ranks: usize, command: &[&str]) -> Finished {
    let finished = run("timeout", &words(launcher, &ranks.to_string(), command), "");
    assert_ne!(finished.status, 124, "the job hangs");
    finished
}

fn write(folder: &TempDir, name: &str, text: &str) -> String {
    let file = folder.path().join(name);
    std::fs::write(&file, text).unwrap();
    file.display().to_string()
}

/// Checks that three ranks print what the plain program does.
fn compare(launcher: &str, program: &str, level: &str) {
    let expected = mask_addresses(&tahr(&["run", "-O0", program], "").ok());
    let found = launch(launcher, 3, &[TAHR, "run", level, program, "--system-config", &free_cluster()]).ok();
    assert_eq!(mask_addresses(&found), expected, "{program}");
}

#[test]
#[ignore = "needs Open MPI"]
fn oracle_kernels_on_one_two_and_three_ranks() {
    let folder = tempfile::tempdir().unwrap();
    let nodes = [r#""a": {}"#, r#""b": {}"#, r#""c": {"cost": 0.5, "gpus": [{}]}"#];
    let mut launching = Vec::new();
    for name in KERNELS {
        let program = write(&folder, "kernel.mlir", &kernel(name));
        let expected = checksums(&tahr(&["run", "-O0", &program], "").ok());
        for (ranks, level, target) in [(1, "-O0", "cpu"), (2, "-O2", "cpu"), (3, "-O3", "cuda-sim")] {
            let (ids, nodes) = (&["a", "b", "c"][..ranks], nodes[..ranks].join(","));
            let text = format!(
                r#"{{"cluster": {{"node_ids": {ids:?}, "message_cost": 0, "byte_cost": 0}}, "nodes": {{{nodes}}}}}"#
            );
            let config = write(&folder, "config.json", &text);
            let command = [TAHR, "run", level, &program, "--system-config", &config, "--target", target, "--remarks"];
            let output = launch(OPEN_MPI, ranks, &command);
            if output.stderr.contains("remark: launch ") {
                launching.push(name);
            }
            assert_eq!(checksums(&output.ok()), expected, "{name} on {ranks} ranks");
        }
    }
    assert!(["conv2d", "gemm", "jacobi_2d", "softmax"].iter().all(|name| launching.contains(name)), "{launching:?}");
}

#[test]
#[ignore = "needs Open MPI"]
fn oracle_only_the_node_with_a_gpu_needs_a_driver() {
    let folder = tempfile::tempdir().unwrap();
    let (program, config) = (write(&folder, "kernel.mlir", &kernel("jacobi_2d")), write(&folder, "c.json", GPU_LAST));
    let log = folder.path().join("log").display().to_string();
    let script =
        format!(r#"[ $OMPI_COMM_WORLD_RANK = 1 ] && export TAHR_CUDA_SIM=1 TAHR_CUDA_SIM_STATS={log}; exec "$@""#);
    let command =
        ["sh", "-c", &script, "sh", TAHR, "run", "-O1", &program, "--system-config", &config, "--target", "cuda"];
    let expected = checksums(&tahr(&["run", "-O0", &program], "").ok());
    assert_eq!(checksums(&launch(OPEN_MPI, 2, &command).ok()), expected);
    // Three steps of two sweeps.
    assert_eq!(std::fs::read_to_string(log).unwrap().matches("launch ").count(), 6);
}

#[test]
#[ignore = "needs Open MPI"]
fn oracle_hazards_print_what_one_process_does() {
    for (name, level) in [("hazards", "-O0"), ("hazards", "-O3"), ("by-hand", "-O1"), ("alone", "-O1")] {
        compare(OPEN_MPI, &path(&format!("testsuite/dhir/run-{name}.mlir")), level);
    }
    compare(OPEN_MPI, &path("examples/dhir/layers.mg"), "-O2");
}

#[test]
#[ignore = "needs Open MPI"]
fn oracle_random_nests_on_three_ranks() {
    let folder = tempfile::tempdir().unwrap();
    for seed in crate::common::seeds(0..2) {
        compare(OPEN_MPI, &write(&folder, &format!("seed{seed}.mlir"), &random(seed, 16)), "-O0");
    }
}

#[test]
#[ignore = "needs Open MPI"]
fn oracle_ranks_send_only_the_border_rows_of_jacobi() {
    check_jacobi_traffic(|arguments| {
        let mut command = Command::new("timeout");
        command.args(words(OPEN_MPI, "2", &[TAHR])).args(arguments);
        command
    });
}

#[test]
#[ignore = "needs Open MPI and MPICH"]
fn oracle_one_executable_runs_under_both_libraries() {
    let (folder, source) = (tempfile::tempdir().unwrap(), path("testsuite/dhir/run-hazards.mlir"));
    let program = folder.path().join("program").display().to_string();
    tahr(&["build", "-O1", &source, "--system-config", &free_cluster(), "-o", &program], "").ok();
    let expected = mask_addresses(&run(&program, &[], "").ok());
    for launcher in [OPEN_MPI, MPICH] {
        assert_eq!(mask_addresses(&launch(launcher, 3, &[&program]).ok()), expected);
        let message = launch(launcher, 2, &[&program]).failed(1);
        assert_eq!(
            message.matches("the number of ranks is 2, but the system configuration has a world_size of 3").count(),
            1
        );
    }
    let message = launch(OPEN_MPI, 3, &["env", "TAHR_MPI_LIBRARY=libmissing.so", &program]).failed(1);
    assert!(message.contains("cannot load an MPI library: libmissing.so"), "{message}");
    let message =
        launch(OPEN_MPI, 3, &["env", "UCX_TLS=self,sm", "TAHR_MPI_LIBRARY=libmpich.so.12", &program]).failed(1);
    assert!(message.contains("has started 3 ranks, but libmpich.so.12 sees 1"), "{message}");
}

#[test]
#[ignore = "needs MPICH 5"]
fn oracle_the_standard_interface_of_mpi_5() {
    let prefix =
        std::env::var("MPICH5_PREFIX").expect("install PyPI's mpich, and set MPICH5_PREFIX to its environment");
    for library in ["libmpi_abi.so.1", "libmpi.so.12"] {
        let launcher = format!(
            "env UCX_TLS=self,sm FI_PROVIDER=shm TAHR_MPI_LIBRARY={prefix}/lib/{library} {prefix}/bin/mpiexec -launcher fork -iface lo"
        );
        compare(&launcher, &path("testsuite/dhir/run-hazards.mlir"), "-O0");
    }
}

#[test]
#[ignore = "needs Open MPI"]
fn oracle_a_failure_ends_the_whole_job() {
    let folder = tempfile::tempdir().unwrap();
    let job = |action: &str| {
        let source = format!(
            "func.func private @exit(i32)
            dhir.schedule @main() {{
                %zero = arith.constant 0 : i32
                %three = arith.constant 3 : i32
                %A = memref.alloc() : memref<i32>
                vector.print %three : i32
                {action}
                %t, %value = dhir.task on 1 -> i32 {{ dhir.yield %zero : i32 }}
                vector.print %value : i32
            }}"
        );
        launch(OPEN_MPI, 2, &[TAHR, "run", "-O0", &write(&folder, "failing.mlir", &source)])
    };
    let failed = job("%no = arith.constant false cf.assert %no, \"out of luck\"");
    assert_eq!(failed.stdout, "3\n");
    assert_eq!(failed.failed(134).matches("out of luck").count(), 1);
    let left = job("func.call @exit(%zero) : (i32) -> ()");
    assert_eq!(left.ok(), "3\n");

    // Rank 1 is killed while rank 0 goes on asking it for values.
    let endless = "dhir.schedule @main() {
        %yes = arith.constant true
        scf.while : () -> () {
            %t, %goes_on = dhir.task on 1 -> i1 { dhir.yield %yes : i1 }
            scf.condition(%goes_on)
        } do { scf.yield }
    }";
    let script = r#"if [ "$OMPI_COMM_WORLD_RANK" = 1 ]; then (sleep 2; kill -9 $$) & fi; exec "$@""#;
    launch(OPEN_MPI, 2, &["sh", "-c", script, "sh", TAHR, "run", "-O0", &write(&folder, "endless.mlir", endless)])
        .failed(137);
}

#[test]
#[ignore = "needs Open MPI, and 2.2 GB of memory"]
fn oracle_a_transfer_of_more_than_two_gibibytes() {
    // Only the sender's marks take memory on its side.
    const TYPE: &str = "memref<2200000000xi8>";
    let each = |line: &str| ["0", "1073741824", "2147483648", "2199999999"].map(|at| line.replace('$', at)).concat();
    let stores = each(&format!("affine.store %mark, %A[$] : {TYPE}\n"));
    let prints = each(&format!("%at$ = affine.load %A[$] : {TYPE}\nvector.print %at$ : i8\n"));
    let source = format!(
        "dhir.schedule @main() {{
            %A = memref.alloc() : {TYPE}
            %mark = arith.constant 42 : i8
            %write = dhir.task on 1 writes(%A : {TYPE}) {{ {stores} }}
            %read = dhir.task on 0 reads(%A : {TYPE}) {{ {prints} }}
        }}"
    );
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        launch(OPEN_MPI, 2, &[TAHR, "run", "-O0", &write(&folder, "huge.mlir", &source)]).ok(),
        "42\n".repeat(4)
    );
}
