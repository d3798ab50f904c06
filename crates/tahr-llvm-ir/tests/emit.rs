//! What the emitter writes and refuses, and that clang makes the right programs of it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tahr_ir::{Diagnostics, Module};

fn emit(source: &str) -> Result<String, Diagnostics> {
    let module = Module::parse(&tahr_dialects::context(), source, "test.mlir").expect("the test's source is valid");
    tahr_llvm_ir::emit(&module, &format!("{}-unknown-linux-gnu", env::consts::ARCH))
}

#[track_caller]
fn assert_lines(source: &str, expected: &[&str]) {
    let text = emit(source).unwrap();
    for line in expected {
        assert!(text.lines().any(|found| found.trim() == *line), "no line `{line}` in:\n{text}");
    }
}

#[test]
fn a_second_edge_to_a_block_gets_a_block_of_its_own() {
    let source = "llvm.func @f(%c: i1, %a: i32, %b: i32) -> i32 {
        llvm.cond_br %c, ^join(%a : i32), ^join(%b : i32)
    ^dead:
        llvm.br ^join(%a : i32)
    ^join(%x: i32):
        llvm.return %x : i32
    }";
    assert_lines(source, &["br i1 %v0, label %b1, label %b0.1", "b0.1:", "%v3 = phi i32 [ %v1, %b0 ], [ %v2, %b0.1 ]"]);
}

#[test]
fn floats_keep_their_bits() {
    let source = "llvm.mlir.global @tenth(0.1 : f32) : f32
        llvm.mlir.global @signalling(0xFF800001 : f32) : f32
        llvm.mlir.global @half(1.0 : f16) : f16
        llvm.mlir.global @quad(1.0 : f128) : f128";
    let lines = [
        "@tenth = global float 0x3FB99999A0000000",
        "@signalling = global float 0xFFF0000020000000",
        "@half = global half 0xH3C00",
        "@quad = global fp128 0xL00000000000000003FFF000000000000",
    ];
    assert_lines(source, &lines);
}

#[test]
fn globals_are_spelled_out_from_attributes_and_regions() {
    let lines = [
        "%Node = type { i8, ptr, [2 x float] }",
        "@format = internal constant [7 x i8] c\"%d %g\\0A\\00\"",
        "@table = internal global [2 x [3 x i32]] [[3 x i32] [i32 1, i32 2, i32 3], [3 x i32] [i32 4, i32 5, i32 6]], align 64",
        "@zeros = internal global [100000 x i64] zeroinitializer",
        "@node = internal global %Node { i8 zeroinitializer, \
         ptr getelementptr inbounds ([2 x [3 x i32]], ptr @table, i32 0, i32 1, i32 1), \
         [2 x float] [float zeroinitializer, float 0x4004000000000000] }",
    ];
    assert_lines(include_str!("programs/data.mlir"), &lines);
}

#[test]
fn what_cannot_be_written_is_an_error_at_its_line() {
    let source = "llvm.func @f() {
        %x = arith.constant 1 : i32
        llvm.return
    }
    llvm.mlir.global @short(dense<[1, 2]> : tensor<2xi8>) : !llvm.array<3 x i8>
    llvm.mlir.global @huge(dense<1> : tensor<1000000000000xi8>) : !llvm.array<1000000000000 x i8>
    llvm.mlir.global @unlowered() : !llvm.struct<(index)>
    llvm.mlir.global @quotient() : i32 {
        %one = llvm.mlir.constant(1 : i32) : i32
        %same = llvm.sdiv %one, %one : i32
        llvm.return %same : i32
    }";
    let errors = emit(source).unwrap_err().0;
    let wanted =
        [(2, "must be lowered"), (5, "constant of type"), (6, "more than"), (7, "the type index"), (10, "part of")];
    assert_eq!(errors.len(), wanted.len());
    for (error, (line, words)) in errors.iter().zip(wanted) {
        let text = error.to_string();
        assert!(text.starts_with(&format!("test.mlir:{line}:")) && text.contains(words), "{text}");
    }
}

#[test]
#[ignore = "needs clang 22"]
fn oracle_clang_compiles_the_programs_and_they_print_what_they_should() {
    let clang = PathBuf::from(env::var_os("LLVM_PREFIX").unwrap_or("/usr/lib/llvm-22".into())).join("bin/clang");
    let folder = tempfile::tempdir().unwrap();
    let (text, program) = (folder.path().join("program.ll"), folder.path().join("program"));
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs")).unwrap() {
        let path = entry.unwrap().path();
        let source = fs::read_to_string(&path).unwrap();
        let expected: Vec<_> = source.lines().filter_map(|line| line.strip_prefix("// OUTPUT: ")).collect();
        fs::write(&text, emit(&source).unwrap()).unwrap();
        for level in ["-O0", "-O2"] {
            let mut compile = Command::new(&clang);
            compile.args([level, "-fverify-intermediate-code", "-Wno-override-module"]).arg(&text).args(["-lm", "-o"]);
            let built = compile.arg(&program).output().expect("clang is installed");
            assert!(built.status.success(), "{}: {}", path.display(), String::from_utf8_lossy(&built.stderr));
            let ran = Command::new(&program).output().unwrap();
            assert!(ran.status.success(), "{} failed at {level}", path.display());
            assert_eq!(
                String::from_utf8_lossy(&ran.stdout).lines().collect::<Vec<_>>(),
                expected,
                "{}",
                path.display()
            );
        }
    }
}
