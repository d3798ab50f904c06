//! The programs of the manual and of `examples/mg` do what is said of them.

use std::fs::read_to_string;

use crate::common::{in_project, mask_addresses};
use crate::tahr_on;

/// Each `mg` block is followed by a `text` block with what it writes, less the first line of each printed tensor.
#[test]
fn the_manual_is_right() {
    let manual = read_to_string(in_project("docs/mountain-goat.md")).unwrap();
    let blocks: Vec<_> = manual.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect();
    let programs: Vec<_> = (0..blocks.len()).filter(|&index| blocks[index].0 == "mg").collect();
    assert!(programs.len() >= 5);
    for index in programs {
        let ((_, program), (language, wanted)) = (blocks[index], blocks[index + 1]);
        let arguments: &[_] = if language == "mlir" { &["build", "--emit", "mlir", "-o", "-"] } else { &["run"] };
        let finished = tahr_on(arguments, program);
        let output = finished.stdout + &finished.stderr;
        let lines = output.lines().filter(|line| !line.starts_with("Unranked Memref")).map(str::trim_end);
        assert_eq!(lines.collect::<Vec<_>>().join("\n").trim_end(), wanted.trim_end(), "{program}");
        assert_eq!(finished.status != 0, wanted.contains("error:"), "{program}");
    }
}

#[test]
fn the_examples_print_their_outputs() {
    let paths = in_project("examples/mg").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "mg")).collect();
    assert!(!programs.is_empty());
    for path in programs {
        let (program, wanted) = (read_to_string(&path).unwrap(), read_to_string(path.with_extension("out")).unwrap());
        for level in ["-O0", "-O3"] {
            assert_eq!(mask_addresses(&tahr_on(&["run", level], &program).ok()), wanted, "{} {level}", path.display());
        }
    }
}
