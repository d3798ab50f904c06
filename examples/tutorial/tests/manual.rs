//! `docs/tutorial.md` shows this package's real code, and what its commands really print.

use std::fs::read_to_string;
use std::process::Command;

/// Each code block: the words after its fence, and its text.
fn blocks() -> Vec<(String, String)> {
    let manual = read_to_string("../../docs/tutorial.md").unwrap();
    let blocks = manual.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    blocks.map(|(words, text)| (words.into(), format!("{text}\n"))).collect()
}

#[test]
fn each_block_of_code_is_a_part_of_the_file_that_it_names() {
    let code: Vec<_> = blocks().into_iter().filter(|block| !["console", "sh"].contains(&&*block.0)).collect();
    assert!(code.len() > 10);
    for (words, text) in code {
        let (_language, path) = words.split_once(' ').unwrap_or_else(|| panic!("this block names no file:\n{text}"));
        assert!(read_to_string(path).unwrap().contains(&text), "{path} does not have:\n{text}");
    }
}

#[test]
fn each_command_prints_what_is_shown() {
    let sessions: Vec<_> = blocks().into_iter().filter(|block| block.0 == "console").collect();
    assert!(sessions.len() > 1);
    for (_, text) in sessions {
        let (command, shown) = text.split_once('\n').unwrap();
        let arguments = command.strip_prefix("$ cargo run -q -- ").unwrap().split(' ');
        let output = Command::new(env!("CARGO_BIN_EXE_modular")).args(arguments).output().unwrap();
        let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert_eq!(printed.trim_end(), shown.trim_end(), "{command}");
        assert!(output.status.success(), "{command}");
    }
}
