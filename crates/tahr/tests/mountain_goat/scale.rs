//! Long programs: the code and the memory that they need do not grow with their length.

use crate::common::{in_project, run, tahr};
use crate::expression::joined;
use crate::{printed, tahr_on};

const START: &str = "let w = [[0.5, -1], [0.25, 2]]\nlet x = [[1, 2], [3, 5], [-1, 0.5]]\n";

fn unrolled(steps: usize) -> String {
    let step = "let z = relu(x @ w - row_mean(x))\nlet w = w - transpose(x) @ (z - x) * 0.001\n";
    format!("{START}{}print w\n", step.repeat(steps))
}

/// The same as [`unrolled`], with ten steps in each call.
fn with_calls(steps: usize) -> String {
    let parameters = "(w: tensor[2x2], x: tensor[?x2])";
    let step = format!("def step{parameters} = w - transpose(x) @ (relu(x @ w - row_mean(x)) - x) * 0.001\n");
    let ten = format!("def ten{parameters} = {}w{}\n", "step(".repeat(10), ", x)".repeat(10));
    format!("{step}{ten}{START}{}print w\n", "let w = ten(w, x)\n".repeat(steps / 10))
}

/// The module that `tahr run` would start from.
fn with_private_functions(program: &str) -> String {
    let module = tahr_on(&["opt"], program).ok();
    module.replace("func.func @", "func.func private @").replace("private @main", "@main")
}

/// The most bytes that a module has on the heap. It must free them all.
fn peak_bytes(module: &str) -> u64 {
    let counter = r#"
        #include <stdint.h>
        #include <stdio.h>
        void *__real_malloc(size_t), __real_free(void *);
        static size_t live, peak;
        void *__wrap_malloc(size_t bytes) {
          size_t *block = __real_malloc(bytes + 16);
          *block = bytes;
          if ((live += bytes) > peak) peak = live;
          return block + 2;
        }
        void __wrap_free(size_t *start) { live -= start[-2], __real_free(start - 2); }
        void printMemrefF64(int64_t rank, void *descriptor) {}
        __attribute__((destructor)) static void report(void) { printf("%zu %zu", live, peak); }"#;
    let folder = tempfile::tempdir().unwrap();
    let [object, executable] = ["a.o", "a"].map(|name| folder.path().join(name).display().to_string());
    tahr(&["build", "-O0", "--emit", "obj", "-o", &object], module).ok();
    let wrap = "-Wl,--wrap=malloc,--wrap=free";
    run("cc", &["-x", "c", "-", "-x", "none", &object, wrap, "-o", &executable], counter).ok();
    let report = run(executable, &[], "").ok();
    report.strip_prefix("0 ").unwrap_or_else(|| panic!("a leak: {report}")).parse().unwrap()
}

#[test]
fn code_and_memory_do_not_grow_with_the_steps() {
    for program in [unrolled, with_calls] {
        let [short, long] = [400, 1200].map(|steps| with_private_functions(&program(steps)));
        let lines = |module| tahr(&["opt", "--convert-mg-to-affine"], module).ok().lines().count();
        assert_eq!(lines(&short), lines(&long));
        let peak = peak_bytes(&short);
        assert!((1..1000).contains(&peak), "{peak}");
        assert_eq!(peak, peak_bytes(&long));
    }
}

#[test]
fn tensors_that_pass_through_control_flow_are_freed() {
    assert!(peak_bytes(&std::fs::read_to_string(in_project("testsuite/mg/control-flow.mlir")).unwrap()) > 0);
}

#[test]
fn calls_compute_what_their_bodies_do() {
    let mut w = [[0.5, -1.0], [0.25, 2.0]];
    for _ in 0..400 {
        let mut gradient = [[0.0; 2]; 2];
        for x in [[1.0, 2.0], [3.0, 5.0], [-1.0, 0.5f64]] {
            for (i, j) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                gradient[i][j] += x[i] * ((x[0] * w[0][j] + x[1] * w[1][j] - (x[0] + x[1]) / 2.0).max(0.0) - x[j]);
            }
        }
        w = [0, 1].map(|i| [0, 1].map(|j| w[i][j] - gradient[i][j] * 0.001));
    }
    for (program, level) in [(unrolled(400), "-O3"), (with_calls(400), "-O0"), (with_calls(400), "-O3")] {
        let output = tahr_on(&["run", level], format!("{program}print w - {w:?}\n")).ok();
        assert_eq!(printed(&output)[1].data, [0.0; 4], "{output}");
    }
}

#[test]
fn a_large_function_is_checked_for_each_shape() {
    let program = format!(
        "def f(a: tensor[?x1], b: tensor[?x1]) = a{}\nprint f([[1]], [[2]])\nprint f([[1], [2]], [[1], [0]])\n\
         print f([[1]], [[1], [0]])\n",
        " + b".repeat(50)
    );
    let finished = tahr_on(&["run"], program);
    let data: Vec<_> = printed(&finished.stdout).into_iter().map(|tensor| tensor.data).collect();
    assert_eq!(data, [vec![101.0], vec![51.0, 2.0]]);
    assert_eq!(finished.failed(134), "program.mg:1:43: error: the sizes of axis 0 differ: 1 and 2\n");
}

#[test]
fn calls_that_double_at_each_level_compile() {
    let level = |n: usize| format!("def f{}(x: tensor[?x1]) = f{n}(f{n}(x))\n", n + 1);
    let program = |depth| {
        format!("def f0(x: tensor[?x1]) = x + 1\n{}print f{depth}([[0]])", (0..depth).map(level).collect::<String>())
    };
    assert_eq!(printed(&tahr_on(&["run"], program(16)).ok())[0].data, [65536.0]);
    let lowered = tahr(&["opt", "--convert-mg-to-affine"], with_private_functions(&program(80))).ok();
    assert!(lowered.lines().count() < 2000);
}

#[test]
fn calls_with_ever_new_shapes_share_their_function() {
    let names: Vec<_> = (0..9).map(|index| format!("a{index}")).collect();
    let parameters = joined(names.iter().map(|name| format!("{name}: tensor[?x1]")), ", ");
    let (rotated, swapped) = (format!("{}, a0", names[1..].join(", ")), format!("a1, a0, {}", names[2..].join(", ")));
    let mut program = format!("def f0({parameters}) = col_sum({})\n", names.join(") + col_sum("));
    for n in 0..14 {
        program += &format!("def f{}({parameters}) = f{n}({rotated}) + f{n}({swapped})\n", n + 1);
    }
    program += &format!("print f14({})", joined((1..=9).map(|rows| format!("{:?}", vec![[1]; rows])), ", "));
    let lowered = tahr(&["opt", "--convert-mg-to-affine"], with_private_functions(&program)).ok();
    assert!(lowered.matches("func.func").count() < 30);
    assert_eq!(printed(&tahr(&["run", "-O0"], lowered).ok())[0].data, [45.0 * 16384.0]);
}

#[test]
fn a_tensor_too_large_for_memory_is_an_error_at_its_line() {
    let outer = |name: &str| format!("let {name} = contract({name}, (), {name}, ())\n");
    let start = format!("let v = reshape([[1{}]], 1024)\nprint [[7]]\n{}", ", 2".repeat(1023), outer("v"));
    let refused = tahr_on(&["run"], format!("{start}{}{}", outer("v"), outer("v"))).failed(1);
    assert!(refused.starts_with("program.mg:5:") && refused.contains("too many elements"), "{refused}");
    // The sizes of this one are hidden from the front end, and its bytes are more than an address space has.
    let hidden = "def f(a: tensor[?x?x?x?]) = contract(a, (), [[1, 2]], ())\n\
        def g(a: tensor[?x?]) = contract(a, (), a, ())\n\
        def h(a: tensor[?x?], b: tensor[?]) = f(g(contract(reshape(a, 1048576), (), b, ())))\n";
    let finished = tahr_on(&["run"], format!("{start}{hidden}print h(v, reshape([[1{}]], 8))", ", 3".repeat(7)));
    assert_eq!(printed(&finished.stdout)[0].data, [7.0]);
    let message = finished.failed(134);
    assert!(message.starts_with("program.mg:5:") && message.contains("out of memory"), "{message}");
}
