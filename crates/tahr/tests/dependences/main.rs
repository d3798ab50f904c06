//! The dependence analysis, and the passes that only need its answers.

#[path = "../common/mod.rs"]
mod common;
mod enumeration;
mod library;
mod limits;
mod passes;
mod program;

/// How many rounds the random tests have, which `TAHR_SEEDS` can raise.
fn effort() -> usize {
    std::env::var("TAHR_SEEDS").map_or(1, |text| text.parse().expect("TAHR_SEEDS is a number"))
}
