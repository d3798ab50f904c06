//! Runs a suite as a `cargo test` target.

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use super::{Suite, Test, Tools};

/// The whole `main` of a test target with `harness = false`: each file under `path` becomes one test.
///
/// It takes the usual arguments of `cargo test`. A file that `REQUIRES:` or `UNSUPPORTED:` rules out shows as ignored.
pub fn test_main(path: impl AsRef<Path>, tools: &Tools) -> ExitCode {
    let arguments = Arguments::from_args();
    let suite = match Suite::discover([path]) {
        Ok(suite) => suite,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    let trial = |test: &Test| {
        let (owned, tools) = (test.clone(), tools.clone());
        let run = move || {
            let outcome = owned.run(&tools);
            if outcome.status.is_failure() {
                Err(format!("{}\n{}", outcome.status, outcome.log).into())
            } else {
                Ok(())
            }
        };
        Trial::test(test.name(), run).with_ignored_flag(test.is_unsupported())
    };
    libtest_mimic::run(&arguments, suite.tests().iter().map(trial).collect()).exit_code()
}
