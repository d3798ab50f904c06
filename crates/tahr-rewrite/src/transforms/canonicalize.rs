//! `--canonicalize`.

use tahr_ir::{Result, ensure};

use crate::{Greedy, Job, OptionDef, PassDef};

/// Folds ops, applies their own patterns, and removes what is dead.
pub static CANONICALIZE: PassDef = PassDef::new("canonicalize", "Folds, simplifies and removes what is dead", run)
    .options(&[
        OptionDef::integer("max-iterations", "10", "The most rounds over the program; -1 for no limit"),
        OptionDef::integer("max-num-rewrites", "-1", "The most rewrites in a round; -1 for a hundred for each op"),
        OptionDef::choice(
            "region-simplify",
            &["normal", "disabled", "aggressive"],
            "Whether dead blocks and arguments go",
        ),
        OptionDef::flag("test-convergence", false, "Fails if the last round still changed something"),
        OptionDef::flag("top-down", true, "Accepted for compatibility: the order is always top-down"),
    ]);

/// Stands for "no limit": patterns that undo each other must not hang the compiler.
const MOST_ROUNDS: usize = 1000;

fn run(job: &mut Job) -> Result {
    let mut greedy = Greedy::default();
    greedy.canonicalize = true;
    greedy.simplify_regions = job.text("region-simplify") != "disabled";
    greedy.max_rounds = job.integer("max-iterations").try_into().unwrap_or(MOST_ROUNDS);
    greedy.max_rewrites = job.integer("max-num-rewrites").try_into().ok();
    let at_rest = greedy.run(job);
    ensure!(
        at_rest || !job.flag("test-convergence"),
        job.root,
        job.ir,
        "still changes after {} rounds",
        greedy.max_rounds
    );
    Ok(())
}
