//! Executables, libraries and the names of their functions.

use std::path::Path;

use crate::common::{in_project, run, tahr};
use crate::{printed, tahr_on};

/// Names that C, C++, the C library, the runtime or the compiler has its own use for, and what they could turn into.
const AWKWARD_NAMES: &str = "main mg_main exp2 tanh malloc free memcpy printf fflush write abort printMemrefF64 class int \
    int64_t INT64_MAX NULL _start _mlir_ciface_plain tahr_check_failed TahrMemRef2 sigaltstack print def plain";

fn in_folder(folder: &Path, name: &str) -> String {
    folder.join(name).display().to_string()
}

/// Functions that each add 1, and a line that calls them all.
fn awkward_program() -> (String, usize) {
    let names: Vec<_> = AWKWARD_NAMES.split(' ').collect();
    let definitions: String = names.iter().map(|name| format!("def {name}(x: tensor[?x1]) = x + 1\n")).collect();
    (format!("{definitions}print {}([[0]]{}\n", names.join("("), ")".repeat(names.len())), names.len())
}

/// Links a caller with the library of `program`, and runs it.
fn call(compiler: &[&str], program: &str, caller: &str) -> crate::Finished {
    let folder = tempfile::tempdir().unwrap();
    let [object, executable] = ["layers.o", "caller"].map(|name| in_folder(folder.path(), name));
    tahr_on(&["build", "--emit", "lib", "-o", &object], program).ok();
    let include = format!("-I{}", folder.path().display());
    let rest = ["-Wall", "-Wextra", "-Werror", &include, "-", "-x", "none", &object, "-lm", "-o", &executable];
    run(compiler[0], &[&compiler[1..], &rest].concat(), caller).ok();
    run(executable, &[], "")
}

const COMPILERS: [[&str; 3]; 2] = [["cc", "-x", "c"], ["c++", "-x", "c++"]];

#[test]
fn a_def_may_have_any_name() {
    let ((program, count), folder) = (awkward_program(), tempfile::tempdir().unwrap());
    let executable = in_folder(folder.path(), "program");
    tahr_on(&["build", "-O0", "-o", &executable], &program).ok();
    let translated = tahr_on(&["build", "--emit", "mlir", "-o", "-"], &program).ok();
    assert!(translated.contains("func.func @plain(") && translated.contains("func.func @mg_mg_main("), "{translated}");
    for output in [run(executable, &[], ""), tahr_on(&["run"], &program), tahr(&["run", "-O0"], translated)] {
        assert_eq!(printed(&output.ok())[0].data, [count as f64]);
    }
}

#[test]
fn a_library_takes_no_name_from_its_caller() {
    let caller = r#"
        #include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        #include "layers.h"
        int main(void) {
          volatile double three = 3;
          double x = 5;
          TahrMemRef2 result = mg_exp2(&x, &x, 0, 1, 1, 1, 1);
          printf("%g %g", exp2(three), *(double *)result.aligned);
          free(result.allocated);
        }"#;
    let (program, _) = awkward_program();
    for compiler in COMPILERS {
        assert_eq!(call(&compiler, &program, caller).ok(), "8 6");
    }
    let folder = tempfile::tempdir().unwrap();
    let build = |program| tahr_on(&["build", "--emit", "lib", "-o", &in_folder(folder.path(), "names.o")], program);
    assert!(build("def free() = [[1]]").stderr.contains("1:5: warning: 'free' could clash"));
    let header = std::fs::read_to_string(folder.path().join("names.h")).unwrap();
    assert!(
        header.contains("/* free() -> tensor[1x1]; the caller frees it */\nTahrMemRef2 mg_free(void);"),
        "{header}"
    );
    assert!(build("def σ() = [[1]]").failed(1).contains("1:5: error: a library's names must be ASCII"));
    assert!(build("print [[1]]").failed(1).contains("has no 'def'"));
}

#[test]
fn the_example_library_serves_c_and_cpp() {
    let read = |name: &str| std::fs::read_to_string(in_project("examples/mg/library").join(name)).unwrap();
    for compiler in COMPILERS {
        assert_eq!(call(&compiler, &read("layers.mg"), &read("caller.c")).ok(), "2x2: 0 2.5 0 5.5\n1x2: 2 3\n");
    }
}

#[test]
fn a_caller_owns_every_result_and_keeps_its_arguments() {
    let program = "
        def same(x: tensor[?x2]) = x
        def fixed() = [[7, 8]]
        def flat(x: tensor[2x1]) = reshape(x, 1, 2)
        def twice(x: tensor[?x2], y: tensor[?x2]) = same(x) + y";
    let caller = r#"
        #include <stdio.h>
        #include <stdlib.h>
        #include "layers.h"
        static void take(TahrMemRef2 result) {
          double *data = (double *)result.aligned + result.offset;
          printf("%g %g, ", data[0], data[1]);
          data[0] = -1;
          free(result.allocated);
        }
        int main(void) {
          double x[] = {1, 2, 3, 4};
          take(same(x, x, 0, 1, 2, 2, 1));
          take(fixed());
          take(fixed());
          take(flat(x, x, 0, 2, 1, 1, 1));
          take(twice(x, x, 0, 1, 2, 2, 1, x, x, 0, 1, 2, 2, 1));
          take(twice(x, x, 0, 1, 2, 2, 1, x, x, 0, 2, 2, 2, 1));
        }"#;
    let finished = call(&COMPILERS[0], program, caller);
    assert_eq!(finished.stdout, "1 2, 7 8, 7 8, 1 2, 2 4, ");
    assert!(finished.failed(134).contains("program.mg:5:"));
}
