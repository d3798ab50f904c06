//! The Mountain Goat language, from its source text to what it prints.

#[path = "../common/mod.rs"]
mod common;
mod evaluator;
mod expression;
mod generator;
mod library;
mod manual;
mod programs;
#[path = "../common/random.rs"]
mod random;
mod reading;
mod scale;
mod statements;

use common::{Finished, tahr};

/// Gives `tahr` a program as `program.mg`, after the other arguments.
fn tahr_on(arguments: &[&str], program: impl AsRef<[u8]>) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("program.mg").display().to_string();
    std::fs::write(&path, program).unwrap();
    let mut finished = tahr(&[arguments, &[&path]].concat(), "");
    finished.stderr = finished.stderr.replace(&path, "program.mg");
    finished
}

/// The sizes and the elements of each tensor that a program printed.
fn printed(output: &str) -> Vec<evaluator::Tensor> {
    fn numbers<T: std::str::FromStr<Err: std::fmt::Debug>>(text: &str) -> Vec<T> {
        let words = text.split(['[', ']', ',', ' ', '\n']).filter(|word| !word.is_empty());
        words.map(|word| word.parse().unwrap()).collect()
    }
    let tensor = |text: &str| {
        let (head, data) = text.split_once("data =").unwrap();
        let sizes = head.split_once("sizes =").unwrap().1.split_once("strides").unwrap().0;
        evaluator::Tensor { shape: numbers(sizes), data: numbers(data) }
    };
    output.split("Unranked Memref").skip(1).map(tensor).collect()
}
