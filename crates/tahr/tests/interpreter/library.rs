//! The interpreter as a library.

use tahr::interpret::{Datum, FaultKind, Flow, Interpret, Machine, Options};
use tahr::ir::{DialectDef, FloatKind, Module, Type, ops};

use crate::parse;

fn fault_of(source: &str, options: &Options) -> (FaultKind, String) {
    let fault = Machine::new(&parse(source), options, &mut Vec::new()).run_entry("main").unwrap_err();
    (fault.kind(), fault.diagnostic().message().to_owned())
}

#[test]
fn a_function_takes_buffers_and_gives_results() {
    let module = parse(
        "func.func @swap(%m: memref<?xf32>, %x: f32) -> f32 {
            %old = affine.load %m[1] : memref<?xf32>
            affine.store %x, %m[1] : memref<?xf32>
            return %old : f32
        }",
    );
    let (options, mut output, number) = (Options::default(), Vec::new(), |x| Datum::float(FloatKind::F32, x));
    let mut machine = Machine::new(&module, &options, &mut output);
    let buffer = machine.buffer(Type::memref(&[tahr::ir::DYNAMIC], Type::f32()), &[2], [1.0, 2.0].map(number)).unwrap();
    assert_eq!(machine.call("swap", vec![buffer.clone(), number(7.0)]).unwrap(), [number(2.0)]);
    assert_eq!(machine.elements(buffer.as_memref().unwrap()).unwrap(), [1.0, 7.0].map(number));
    assert_eq!(machine.call("swap", vec![buffer, Datum::index(7)]).unwrap_err().kind(), FaultKind::Unsupported);
}

#[test]
fn an_endless_loop_runs_out_of_steps() {
    let mut options = Options::default();
    options.steps = 1000;
    let fault = fault_of("func.func @main() { cf.br ^again \n ^again: cf.br ^again }", &options);
    assert_eq!(fault, (FaultKind::Limit, "the program takes more than 1000 steps".into()));
}

#[test]
fn endless_recursion_stops_at_the_depth_limit() {
    let mut options = Options::default();
    options.depth = 20_000;
    let fault = fault_of("func.func @main() { call @main() : () -> () \n return }", &options);
    assert_eq!(fault, (FaultKind::Limit, "calls and regions nest more than 20000 deep".into()));
}

#[test]
fn huge_memory_and_huge_values_are_refused() {
    let program = |op: &str| format!("func.func @main() {{ %x = {op} \n return }}");
    let kind = |op| fault_of(&program(op), &Options::default()).0;
    assert_eq!(kind("memref.alloc() : memref<4000000000x4000000000xi64>"), FaultKind::Limit);
    assert_eq!(kind("arith.constant dense<1> : tensor<100000000000xi8>"), FaultKind::Limit);
    assert_eq!(kind("arith.constant dense<1> : vector<2000000000xi8>"), FaultKind::Unsupported);
}

#[test]
fn regions_nest_ten_thousand_deep() {
    let (open, close) = ("scf.if %yes {\n".repeat(10_000), "}\n".repeat(10_000));
    let module = parse(&format!(
        "func.func @main() {{ %yes = arith.constant true \n {open} vector.print %yes : i1 \n {close} return }}"
    ));
    let mut output = Vec::new();
    Machine::new(&module, &Options::default(), &mut output).run_entry("main").unwrap();
    assert_eq!(output, b"1\n");
}

static DIALECT: DialectDef = DialectDef::new("own").ops(&[OPS]);

ops! {
    /// Twice its operand.
    op Double = "own.double" {
        operands: { input = Type::i32() },
        results: { result = Type::i32() },
        format: "$input attr-dict",
        interfaces: [Interpret(|m, op| Ok(Flow::Value(Datum::int(32, 2 * m.operand(op, 0).as_i64()?))))],
    }
    /// An op that does not say what it means.
    op Mystery = "own.mystery" { format: "attr-dict" }
}

#[test]
fn a_dialect_joins_through_the_interface_or_by_name() {
    let mut context = tahr::context();
    context.register(&DIALECT);
    let source = "func.func @f(%x: i32) -> i32 {\n%y = own.double %x\nown.mystery\nreturn %y : i32 }";
    let (module, mut options, mut output) =
        (Module::parse(&context, source, "own.mlir").unwrap(), Options::default(), Vec::new());
    let fault = Machine::new(&module, &options, &mut output).call("f", vec![Datum::int(32, 21)]).unwrap_err();
    assert_eq!(fault.to_string(), "own.mlir:3:1: error: the interpreter cannot run 'own.mystery'");

    options.semantics.define("own.mystery", |m, _| m.print("solved").map(|()| Flow::Values(Vec::new())));
    let results = Machine::new(&module, &options, &mut output).call("f", vec![Datum::int(32, 21)]).unwrap();
    assert_eq!((results, output), (vec![Datum::int(32, 42)], b"solved".to_vec()));
}

#[test]
fn every_op_with_a_meaning_exists() {
    let context = tahr::context();
    let unknown: Vec<_> = Options::default().semantics.names().filter(|name| context.op(name).is_none()).collect();
    assert_eq!(unknown, [""; 0]);
}
