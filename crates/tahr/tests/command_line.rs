//! The `tahr` program as a user calls it.

mod common;
#[path = "command_line/explore.rs"]
mod explore;
#[path = "command_line/reduce.rs"]
mod reduce;

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use common::{TAHR, examples, in_project, mask_addresses, run, tahr};

const BAD: &str = "func.func @main() {\n  %x = arith.addi %y, %y : i32\n  return\n}\n";

fn returning(value: &str, ty: &str) -> String {
    format!("func.func @main() -> {ty} {{\n  %x = arith.constant {value} : {ty}\n  return %x : {ty}\n}}\n")
}

const FAILING_CHECK: &str = "func.func @main() {
  %no = arith.constant false
  vector.print %no : i1
  cf.assert %no, \"out of luck\"
  return
}";

#[test]
fn examples_print_the_same_at_every_level() {
    for (program, output) in examples() {
        for flags in [&["-O0"][..], &["-O1"], &["-O2"], &["-O3"], &["--threads", "1"]] {
            assert_eq!(mask_addresses(&tahr(&[&["run", "-"], flags].concat(), &program).ok()), output, "{flags:?}");
        }
    }
}

#[test]
fn the_entry_gives_the_status_or_a_last_line() {
    assert_eq!(tahr(&["run"], returning("7", "i32")).status, 7);
    assert_eq!(tahr(&["run"], returning("-5", "i64")).ok(), "-5\n");
    assert_eq!(tahr(&["run"], returning("1.5", "f32")).ok(), "1.500000e+00\n");
    assert_eq!(tahr(&["run", "-e", "start"], returning("3", "i32").replace("main", "start")).status, 3);
    assert!(tahr(&["run", "-e", "start"], returning("3", "i32")).failed(1).contains("start"));
}

#[test]
fn a_failed_check_gives_134_after_the_output() {
    let finished = tahr(&["run"], FAILING_CHECK);
    assert_eq!(finished.stdout, "0\n");
    let message = finished.failed(134);
    assert!(message.contains("<stdin>:4:3") && message.contains("out of luck"), "{message}");
}

#[test]
fn an_error_shows_its_place_and_line() {
    let shown = "<stdin>:2:19: error: '%y' is not defined here; did you mean '%x'?\n  %x = arith.addi %y, %y : i32\n                  ^\n";
    for command in [&["opt"][..], &["run"], &["build", "--emit", "clif", "-o", "-"]] {
        assert_eq!(tahr(command, BAD).failed(1), shown);
    }
    assert!(tahr(&["opt", "no-such-file.mlir"], "").failed(1).contains("cannot read 'no-such-file.mlir'"));
}

#[test]
fn a_type_that_cannot_run_is_named() {
    for ty in ["tf32", "vector<2xf8E5M2>", "tensor<2xf32>"] {
        let program =
            format!("func.func @twice(%x: {ty}) -> {ty} {{\n %y = arith.addf %x, %x : {ty}\n return %y : {ty}\n}}");
        let message = tahr(&["build", "--emit", "obj", "-o", "-"], program).failed(1);
        assert!(message.contains(&format!("2:7: error: 'arith.addf' op computes with {ty}, which")), "{message}");
    }
}

#[test]
fn a_wrong_call_gives_2_and_a_hint() {
    for (arguments, hint) in [
        (&["opt", "--canonicalise"][..], "did you mean 'canonicalize'?"),
        (&["opt", "--canonicalize=max-iteration=1"], "did you mean 'max-iterations'?"),
        (&["opt", "--canonicalize=max-iterations=many"], "takes an integer"),
        (&["opt", "--pass-pipeline=builtin.module(cse"], "expected ')'"),
        (&["opt", "-o"], "needs a value"),
        (&["run", "-O7"], "the levels are"),
        (&["run", "--fast-math=quick"], "'quick' is none of"),
        (&["build", "--triple", "mips-linux-gnu", "-o", "-"], "cannot compile for"),
        (&["build", "-o", "-"], "needs a file name"),
    ] {
        let message = tahr(arguments, "").failed(2);
        assert!(message.contains(hint), "{message}");
    }
}

#[test]
fn a_failed_command_leaves_the_output_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept");
    fs::write(&path, "before").unwrap();
    let unlinkable = "func.func private @nowhere()\nfunc.func @main() {\n call @nowhere() : () -> ()\n return\n}";
    for (command, input) in
        [(&["opt"][..], BAD), (&["build"], BAD), (&["build", "--emit", "obj"], BAD), (&["build"], unlinkable)]
    {
        tahr(&[command, &["-o", path.to_str().unwrap()]].concat(), input).failed(1);
        assert_eq!(fs::read_to_string(&path).unwrap(), "before");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    let below_a_file = path.join("out").display().to_string();
    let message = tahr(&["opt", "-o", &below_a_file], "").failed(1);
    assert_eq!(message, format!("tahr: error: cannot write '{below_a_file}': not a directory\n"));
}

#[test]
fn the_printed_pipeline_works_under_opt() {
    let (program, output) = &examples()[0];
    let pipeline = tahr(&["run", "--print-pipeline", "--fast-math=nsz,nnan"], program).stderr;
    let lowered = tahr(&["opt", "--pass-pipeline", &pipeline], program).ok();
    assert!(lowered.contains("llvm.func @main") && !lowered.contains("func.func"));
    assert_eq!(lowered, tahr(&["opt", "--mlir-disable-threading", "--pass-pipeline", &pipeline], program).ok());
    assert_eq!(&mask_addresses(&tahr(&["run"], lowered).ok()), output);
}

#[test]
fn a_moved_binary_builds_executables_that_stand_alone() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (moved, built) = (folder.path().join("tahr"), folder.path().join("program"));
    fs::hard_link(TAHR, &moved).unwrap();
    let build = |program: &str| run(&moved, &["build", "-o", built.to_str().unwrap()], program).ok();
    let (program, output) = &examples()[0];
    build(program);
    assert_eq!(&mask_addresses(&run(&built, &[], "").ok()), output);
    build(&returning("7", "i32"));
    assert_eq!(run(&built, &[], "").status, 7);
    build(FAILING_CHECK);
    assert!(run(&built, &[], "").failed(134).contains("out of luck"));
}

#[test]
fn c_calls_an_object() {
    let folder = tempfile::tempdir().unwrap();
    let [object, header, program] =
        ["add.o", "add.h", "caller"].map(|name| folder.path().join(name).display().to_string());
    let [source, caller] =
        ["add_tensors.mlir", "caller.c"].map(|name| in_project("examples/c-abi").join(name).display().to_string());
    tahr(&["build", &source, "--emit", "lib", "-o", &object], "").ok();
    run("cc", &[&caller, &object, "-o", &program], "").ok();
    assert_eq!(run(&program, &[], "").ok().lines().map(str::trim).collect::<Vec<_>>(), ["6 8 10 12"; 2]);
    assert!(fs::read_to_string(&header).unwrap().contains("_mlir_ciface_"));
    run("cc", &["-fsyntax-only", "-Wall", "-Werror", "-include", &header, "-x", "c", "/dev/null"], "").ok();
}

#[test]
fn a_shared_library_may_lie_in_the_current_folder() {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("libseven.so").display().to_string();
    run("cc", &["-shared", "-x", "c", "-", "-o", &library], "int seven(void) { return 7; }").ok();
    let program = "func.func private @seven() -> i32
        func.func @main() -> i32 {\n %seven = call @seven() : () -> i32\n return %seven : i32\n}";
    fs::write(folder.path().join("a.mlir"), program).unwrap();
    let mut command = Command::new(TAHR);
    command.current_dir(&folder).args(["run", "a.mlir", "--shared-libs=libseven.so"]);
    assert_eq!(command.status().unwrap().code(), Some(7));
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let example = in_project("examples/control_flow.mlir");
    for command in [&["opt"][..], &["run"], &["build", "--emit", "asm", "-o", "-"], &["opt", "--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            Command::new(TAHR).args(command).arg(&example).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        assert!(if command == ["run"] {
            output.status.signal() == Some(libc::SIGPIPE)
        } else {
            output.status.success()
        });
    }
}

#[test]
fn text_may_come_in_any_usual_encoding() {
    let plain = "// caf\u{e9}\nmodule attributes {x.name = \"caf\u{e9}\"} {\n}";
    let printed = tahr(&["opt"], plain).ok();
    assert!(printed.contains(r#""caf\C3\A9""#));
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let windows = format!("\u{feff}{}\r\n", plain.replace('\n', "\r\n"));
    for bytes in [
        windows.clone().into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        plain.replacen('\n', "\r", 1).into_bytes(),
        plain.replace(' ', "\t").into_bytes(),
        plain.replace(' ', "\u{a0}").into_bytes(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        utf16(plain, u16::to_le_bytes),
    ] {
        assert_eq!(tahr(&["opt"], bytes).ok(), printed);
    }
    assert!(tahr(&["opt"], b"// caf\xe9\nmodule attributes {x.name = \"caf\xe9\"} {}").ok().contains(r#""caf\E9""#));
    assert!(tahr(&["opt"], b"ML\xefR\x0dMLIR22").failed(1).contains("is MLIR bytecode"));
    assert!(tahr(&["opt"], "// one\r\rthree").failed(1).starts_with("<stdin>:3:1: error: "));
    let message = tahr(&["opt"], plain.replace('"', "\u{201c}")).failed(1);
    assert!(message.starts_with("<stdin>:2:29: error: ") && message.contains("curly quote"), "{message}");
}
