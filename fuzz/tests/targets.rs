//! Each target reaches its parser: it takes a valid text, and refuses a damaged one.

#[test]
fn each_target_tells_valid_text_from_damaged_text() {
    let cases = [
        (tahr_fuzz::mlir as fn(&str) -> bool, "%0 = arith.constant 1 : i32", "%0 = arith.constant 1 : i32 }"),
        (tahr_fuzz::mg, "print [[1, 2]] * 2", "print [[1, 2]] @ [[3]]"),
        (tahr_fuzz::pipeline, "func.func(cse,canonicalize{max-iterations=2})", "func.func(cse"),
        (tahr_fuzz::rules, include_str!("../../crates/tahr-dialects/src/arith/integers.rules"), "rule"),
        (tahr_fuzz::isl, "[n] -> { [i] : 0 <= i < n }", "{ [i] : i < n }"),
        (tahr_fuzz::ptx, include_str!("../../runtime-cuda/tests/programs/counter.ptx"), ".entry ("),
        (tahr_fuzz::filecheck, "CHECK: a[[#N:]]\n---\na7\n", "CHECK: a[[#N:]]\n---\nab\n"),
    ];
    for (target, valid, damaged) in cases {
        assert!(target(valid) && !target(damaged), "{damaged}");
    }
}
