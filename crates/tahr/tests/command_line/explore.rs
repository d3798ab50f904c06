//! `tahr explore`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::common::{Finished, in_project, run, tahr};

const SMALL: &str = "func.func @f(%x: i32, %y: i32, %z: i32) -> i32 {
  %product = arith.muli %x, %y : i32
  %mixed = arith.xori %product, %z : i32
  return %mixed : i32
}
";

const KERNEL: &str = "def twice(x: tensor[256x256]) = x + x\n";

/// As a path it has a folder, whose name ends with `<`.
const HOSTILE: &str = "<!--<script></script><img src=x onerror=alert(1)>";

fn hostile_program() -> String {
    format!(
        "// {HOSTILE} \"data goes here\" /* page.js */\nfunc.func @\"{HOSTILE}\"() attributes {{a.b = \"{HOSTILE}\"}} {{\n  return\n}}\n"
    )
}

fn explore(file: &Path, source: &str, page: &Path, flags: &[&str]) -> Finished {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, source).unwrap();
    tahr(&[&["explore", file.to_str().unwrap(), "-o", page.to_str().unwrap()], flags].concat(), "")
}

struct Data(Value);

impl Data {
    fn of(page: &str) -> Self {
        let start = page.split_once("type=\"application/json\">").unwrap().1;
        Self(serde_json::from_str(start.split_once("</script>").unwrap().0).unwrap())
    }

    fn steps(&self) -> &[Value] {
        self.0["steps"].as_array().unwrap()
    }

    fn step(&self, title: &str) -> &Value {
        self.steps().iter().find(|step| step["title"] == title).unwrap()
    }

    /// The lines of a step; with a source line, those that came from it.
    fn text(&self, step: &Value, source_line: Option<u32>) -> String {
        let look_up = |list: &'static str| {
            step[list].as_array().unwrap().iter().map(move |at| &self.0[list][at.as_u64().unwrap() as usize])
        };
        let is_chosen =
            |origin: &Value| source_line.is_none_or(|line| origin.as_array().unwrap().contains(&line.into()));
        let lines = look_up("texts").zip(look_up("origins")).filter(|line| is_chosen(line.1));
        lines.map(|line| format!("{}\n", line.0.as_str().unwrap())).collect()
    }
}

#[test]
fn the_steps_end_in_what_build_writes() {
    let config = in_project("examples/dhir/two_cpus.json");
    for (file, flags, emit, title) in [
        ("examples/sum_relu.mlir", &[][..], "asm", "assembly"),
        ("examples/control_flow.mlir", &["-O1", "--triple", "aarch64-linux-gnu"], "asm", "assembly"),
        ("examples/mg/scale_add.mg", &["--target", "cuda", "--chip", "sm_80"], "ptx", "PTX"),
        ("examples/dhir/layers.mg", &["-O0", "--system-config", config.to_str().unwrap()], "asm", "assembly"),
    ] {
        let file = in_project(file);
        let call = |words: &[&str]| tahr(&[words, &[file.to_str().unwrap(), "-o", "-"], flags].concat(), "").ok();
        let data = Data::of(&call(&["explore"]));
        assert_eq!(data.text(data.step(title), None), call(&["build", "--emit", emit]), "{}", file.display());
    }
}

#[test]
fn a_source_line_is_followed_through_every_step() {
    for triple in ["x86_64-linux-gnu", "aarch64-linux-gnu"] {
        let data = Data::of(&tahr(&["explore", "-o", "-", "--triple", triple], SMALL).ok());
        for step in data.steps().iter().filter(|step| step["kind"] != "unchanged") {
            let lit = data.text(step, Some(2));
            assert!(lit.contains("mul") || lit.contains("madd"), "{}: {lit}", step["title"]);
            assert!(!["xor", "eor", "ret"].iter().any(|word| lit.contains(word)), "{}: {lit}", step["title"]);
        }
    }
}

#[test]
fn inlined_code_comes_from_its_line_and_from_the_call() {
    let source = format!(
        "{SMALL}func.func @g(%x: i32) -> i32 {{\n  %y = call @f(%x, %x, %x) : (i32, i32, i32) -> i32\n  return %y : i32\n}}"
    );
    let data = Data::of(&tahr(&["explore", "-o", "-", "-p", "cse,inline"], source).ok());
    assert_eq!(data.steps().iter().map(|step| &step["kind"]).collect::<Vec<_>>(), ["ir", "unchanged", "ir"]);
    let inlined = data.step("inline");
    assert_eq!([2, 7].map(|line| data.text(inlined, Some(line)).matches("muli").count()), [2, 1]);
    assert_eq!(inlined["counts"], serde_json::json!([["arith", 4], ["func", 4]]));
    assert_eq!(inlined["hunks"], serde_json::json!([[7, 8, 7, 9]]));
}

#[test]
fn a_vector_load_comes_from_the_scalar_one() {
    let data =
        Data::of(&tahr(&["explore", in_project("examples/sum_relu.mlir").to_str().unwrap(), "-o", "-"], "").ok());
    let load = data.0["source"].as_array().unwrap().iter().position(|line| line.to_string().contains("memref.load"));
    let (step, line) = (data.step("vectorize-loops"), load.unwrap() as u32 + 1);
    assert!(data.text(step, Some(line)).contains("vector.load"));
    assert!(step["messages"][0]["text"].as_str().unwrap().starts_with("loop vectorised"));
}

#[test]
fn lines_keep_their_origins_below_aliases() {
    let source = "func.func @f(%i: index) -> index {\n  %j = affine.apply affine_map<(d) -> (d * 3)>(%i)\n  return %j : index\n}";
    let data = Data::of(&tahr(&["explore", "-o", "-", "-p", ""], source).ok());
    assert_eq!(data.text(data.step("input"), Some(2)), "    %0 = affine.apply #map(%arg0)\n");
    assert_eq!(data.text(data.step("input"), Some(1)), "  func.func @f(%arg0: index) -> index {\n  }\n");
}

#[test]
fn text_from_the_program_makes_no_markup() {
    let page = tahr(&["explore", "-o", "-"], hostile_program()).ok();
    assert_eq!(
        [page.matches("</script").count(), page.matches("<img").count(), page.matches("<!--").count()],
        [2, 0, 0]
    );
    assert_eq!(Data::of(&page).0["source"][0], hostile_program().lines().next().unwrap());
}

#[test]
fn a_failure_ends_the_page_and_the_command() {
    let failed = tahr(&["explore", "-o", "-", "-p", "cse,arith.addi(cse),inline"], SMALL);
    let data = Data::of(&failed.stdout);
    assert!(failed.failed(1).contains("cannot be nested"));
    assert_eq!(data.steps().iter().map(|step| &step["kind"]).collect::<Vec<_>>(), ["ir", "unchanged", "failure"]);
    assert!(data.steps()[2]["messages"][0]["text"].as_str().unwrap().contains("cannot be nested"));
    assert!(tahr(&["explore", "-o", "-", "-p", "csee"], SMALL).failed(2).contains("did you mean 'cse'"));
    let unread = tahr(&["explore", "-o", "-"], "func.func");
    assert!(unread.stdout.is_empty() && unread.failed(1).starts_with("<stdin>:1:"));
    assert!(tahr(&["explore", "-o", "-", "--check-passes"], SMALL).failed(2).contains("--check-passes is for"));
}

#[test]
fn a_failure_leaves_the_last_page_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let (source, page) = (folder.path().join("small.mlir"), folder.path().join("page.html"));
    std::fs::write(&page, "before").unwrap();
    assert!(explore(&source, SMALL, &page, &["-p", "arith.addi(cse)"]).failed(1).contains("page.failed.html"));
    assert_eq!(std::fs::read_to_string(&page).unwrap(), "before");
    let data = Data::of(&std::fs::read_to_string(page.with_extension("failed.html")).unwrap());
    assert_eq!(data.steps().last().unwrap()["kind"], "failure");
}

#[test]
#[ignore = "needs Chromium, and `npm install` in crates/tahr-explore"]
fn oracle_the_page_works_in_chromium() {
    let folder = tempfile::tempdir().unwrap();
    let write = |file: &str, source: &str, page: &str, flags: &[&str]| {
        explore(&folder.path().join(file), source, &folder.path().join(page), flags)
    };
    write("small.mlir", SMALL, "small.html", &[]).ok();
    write("kernel.mg", KERNEL, "kernel.html", &["--target", "cuda"]).ok();
    write(HOSTILE, &hostile_program(), "hostile.html", &[]).ok();
    let wrong_triple =
        format!("func.func @f() {{\n  return\n}}\ngpu.module @k [#nvvm.target<triple = \"{HOSTILE}\">] {{\n}}");
    write("failing.mlir", &wrong_triple, "failing.html", &["-p", "cse,gpu-module-to-binary"]).failed(1);
    let filler: String = (0..20_000).map(|i| format!("  %v{i} = arith.addi %x, %y : i32\n")).collect();
    write("large.mlir", &SMALL.replace("  %mixed", &(filler + "  %mixed")), "large.html", &["-p", "inline"]).ok();
    let script = in_project("crates/tahr-explore/web/browser-test.mjs");
    run("node", &[script.to_str().unwrap(), folder.path().to_str().unwrap(), HOSTILE], "").ok();
}
