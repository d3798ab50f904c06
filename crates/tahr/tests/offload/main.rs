//! Programs must print the same when their loops are offloaded, and move no more data than they need to.

#[path = "../common/mod.rs"]
mod common;
mod hardware_script;
mod kernels;
#[path = "../loop_transforms/nests.rs"]
mod nests;
mod products;
#[path = "../loop_transforms/program.rs"]
mod program;
#[path = "../common/random.rs"]
mod random;
mod random_copies;
mod random_nests;

use std::process::Command;

use common::{TAHR, mask_addresses, tahr};

/// What a program prints on the simulator, and what the simulator counts.
struct Simulated {
    output: String,
    statistics: String,
}

impl Simulated {
    fn new(flags: &[&str], program: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [source, statistics] = ["program.mlir", "statistics"].map(|name| folder.path().join(name));
        std::fs::write(&source, program).unwrap();
        let mut command = Command::new(TAHR);
        command.args(["run", "--target", "cuda-sim"]).args(flags).arg(source).env("TAHR_CUDA_SIM_STATS", &statistics);
        let done = command.output().unwrap();
        assert!(done.status.success(), "{}\n{program}", String::from_utf8_lossy(&done.stderr));
        let output = mask_addresses(&String::from_utf8_lossy(&done.stdout));
        Self { output, statistics: std::fs::read_to_string(statistics).unwrap_or_default() }
    }

    /// How many events of a kind there were, such as `launch` or `copy to_host`.
    fn count(&self, event: &str) -> usize {
        self.statistics.lines().filter(|line| line.starts_with(event)).count()
    }

    /// The sum of a counter over all launches.
    fn total(&self, counter: &str) -> u64 {
        let words = self.statistics.split_whitespace();
        words.filter_map(|word| word.strip_prefix(counter)?.strip_prefix('=')?.parse::<u64>().ok()).sum()
    }
}

fn on_cpu(program: &str) -> String {
    mask_addresses(&tahr(&["run", "-O0", "-"], program).ok())
}

fn offloaded(options: &str, program: &str) -> String {
    tahr(&["opt", &format!("--gpu-offload={options}")], program).ok()
}
