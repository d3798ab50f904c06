//! Each kind of cut, on a program that only it can bring to the expected end.

use tahr_ir::{Context, Module};
use tahr_reduce::{Verdict, reduce, reduce_lines};

fn context() -> Context {
    let mut context = tahr_dialects::context();
    context.allow_unregistered = true;
    context
}

/// What is left of `source` if all of `needles` must stay, on one line and without the module around it.
fn keeping(needles: &[&str], source: &str) -> String {
    let (context, mut seen) = (context(), std::collections::HashSet::new());
    let small = reduce(&context, Module::parse(&context, source, "test.mlir").unwrap(), |module, text| {
        Module::parse(&context, text, "candidate.mlir").unwrap();
        assert!(module.to_string() == text && seen.insert(text.to_owned()));
        needles.iter().all(|needle| text.contains(needle)).into()
    });
    let words = small.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    words.trim_start_matches("module { ").strip_suffix(" }").unwrap().into()
}

const NEST: &str = "func.func private @unused(i32)
func.func @helper(%x: i32, %unused: f32) -> (f32, i32) {
  %y = arith.divsi %x, %x : i32
  return %unused, %y : f32, i32
}
func.func @main(%flag: i1, %m: memref<100xf32>) -> i32 {
  %seven = arith.constant 7 : i32
  %half = arith.constant 0.5 : f32
  %r:2 = affine.for %i = 0 to 100 iter_args(%a = %seven, %b = %half) -> (i32, f32) {
    %s = scf.if %flag -> i32 {
      %c:2 = func.call @helper(%a, %b) : (i32, f32) -> (f32, i32)
      scf.yield %c#1 : i32
    } else {
      affine.store %b, %m[%i] : memref<100xf32>
      %p = arith.muli %a, %seven overflow<nsw> {note = \"x\"} : i32
      scf.yield %p : i32
    }
    affine.yield %s, %b : i32, f32
  }
  return %r#0 : i32
}";

#[test]
fn an_op_is_hoisted_out_of_its_regions_and_loses_its_attributes() {
    let expected =
        "func.func @main() { %c0_i32 = arith.constant 0 : i32 %0 = arith.muli %c0_i32, %c0_i32 : i32 return }";
    assert_eq!(keeping(&["arith.muli"], NEST), expected);
}

#[test]
fn a_loop_loses_its_trips_and_what_it_carries() {
    assert_eq!(keeping(&["affine.for"], NEST), "func.func @main() { affine.for %arg0 = 0 to 0 { } return }");
    assert_eq!(keeping(&["scf.if"], NEST), "func.func @main() { %true = arith.constant true scf.if %true { } return }");
}

#[test]
fn a_function_and_its_call_lose_arguments_and_results_together() {
    let expected = "func.func private @helper() func.func @main() { call @helper() : () -> () return }";
    assert_eq!(keeping(&["call @helper"], NEST), expected);
}

#[test]
fn a_function_is_inlined_at_its_only_call() {
    let context = context();
    let reaches = |text: &str| text.contains("call @helper") || !text.contains("@helper");
    let test =
        |_: &Module, text: &str| (text.contains("arith.divsi") && text.contains("@main") && reaches(text)).into();
    let small = reduce(&context, Module::parse(&context, NEST, "nest.mlir").unwrap(), test).to_string();
    assert!(!small.contains("@helper"), "{small}");
}

#[test]
fn a_value_with_no_constant_becomes_an_argument() {
    let source =
        "func.func @f() {\n %m = memref.alloc() : memref<4xf32>\n memref.dealloc %m : memref<4xf32>\n return }";
    let expected = "func.func @f(%arg0: memref<4xf32>) { memref.dealloc %arg0 : memref<4xf32> return }";
    assert_eq!(keeping(&["memref.dealloc"], source), expected);
}

#[test]
fn branches_and_blocks_go() {
    let source = "func.func @f(%flag: i1, %x: i32) -> i32 {
      cf.cond_br %flag, ^left(%x : i32), ^right
    ^left(%a: i32):
      %b = arith.xori %a, %x : i32
      cf.cond_br %flag, ^left(%b : i32), ^end(%b : i32)
    ^right:
      cf.br ^end(%x : i32)
    ^dead:
      cf.br ^dead
    ^end(%c: i32):
      return %c : i32
    }";
    let small = keeping(&["arith.xori", "return"], source);
    assert!(!small.contains("^bb") && small.starts_with("func.func @f() {"), "{small}");
    let small = keeping(&["cf.cond_br"], source);
    assert!(!small.contains("i32"), "{small}");
}

#[test]
fn an_unknown_op_loses_operands_results_and_regions() {
    let source = r#"%a:2 = "x.a"() : () -> (i8, i8)
        %b:2 = "x.b"(%a#0, %a#1) ({ "x.c"() : () -> () }) {keep = 4096 : i32, other} : (i8, i8) -> (f32, f32)"#;
    assert_eq!(keeping(&["x.b", "keep"], source), r#""x.b"() ({ }) {keep = 0 : i32} : () -> ()"#);
}

#[test]
fn a_number_is_halved_while_that_is_interesting() {
    let context = context();
    let module = Module::parse(&context, r#""x.a"() {n = 4096} : () -> ()"#, "n.mlir").unwrap();
    let n = |module: &Module| module.body().first(&module.ir)?.attr(&module.ir, "n")?.as_i64();
    assert_eq!(n(&reduce(&context, module, |module, _| (n(module) > Some(50)).into())), Some(64));
}

#[test]
fn tests_grow_with_the_logarithm_of_the_program() {
    let op = |i: usize| format!("%v{} = arith.{} %v{i}, %v{i} : i32\n", i + 1, if i == 1234 { "xori" } else { "addi" });
    let source =
        format!("func.func @f(%v0: i32) -> i32 {{\n{}return %v2000 : i32 }}", (0..2000).map(op).collect::<String>());
    let (context, mut tests) = (context(), 0);
    let small = reduce(&context, Module::parse(&context, &source, "long.mlir").unwrap(), |_, text| {
        tests += 1;
        text.contains("xori").into()
    });
    assert!(small.ir.live_ops() <= 5 && tests < 100, "{tests} tests left {small}");
}

#[test]
fn a_test_can_end_the_search() {
    let (context, mut verdicts, mut best) = (context(), vec![Verdict::Stop, Verdict::Interesting], String::new());
    let small = reduce(&context, Module::parse(&context, NEST, "nest.mlir").unwrap(), |_, text| {
        best = if best.is_empty() { text.into() } else { std::mem::take(&mut best) };
        verdicts.pop().unwrap()
    });
    assert_eq!(small.to_string(), best);
}

#[test]
fn lines_that_can_only_go_together_do() {
    let is_balanced = |text: &str| text.matches('(').count() == text.matches(')').count();
    let test = |text: &str| (text.contains('a') && text.contains('b') && is_balanced(text)).into();
    assert_eq!(reduce_lines("a\n(\n)\nb", test), "a\nb");
}

#[test]
fn a_deep_nest_takes_few_tests() {
    let (context, mut tests) = (context(), 0);
    let (open, close) = ("scf.if %flag {\n".repeat(300), "}\n".repeat(300));
    let source = format!("func.func @main(%flag: i1) {{\n{open}vector.print %flag : i1\n{close}return\n}}");
    let small = reduce(&context, Module::parse(&context, &source, "deep.mlir").unwrap(), |_, text| {
        tests += 1;
        (text.contains("scf.if") && text.contains("vector.print")).into()
    });
    assert_eq!(small.to_string().matches("scf.if").count(), 1);
    assert!(tests < 60, "{tests} tests");
}
