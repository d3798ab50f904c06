//! Passes that are wrong on purpose are found, and right ones are not blamed.

use tahr::interpret::{Options, PassChecker};
use tahr::ir::{Op, Result};
use tahr::rewrite::{Job, PassDef, PassManager, Pipeline, Report};

use crate::parse;

fn named(job: &Job, name: &str) -> Vec<Op> {
    job.root.walk(job.ir).filter(|op| op.name(job.ir) == name).collect()
}

static COMMUTE: PassDef = PassDef::new("commute-subtraction", "Takes a - b for b - a", |job| {
    for op in named(job, "arith.subi") {
        let swapped = [op.operand(job.ir, 1), op.operand(job.ir, 0)];
        job.ir.set_operands(op, &swapped);
    }
    Ok(())
});

static DROP_STORES: PassDef = PassDef::new("drop-stores", "Takes every store for dead", |job| {
    named(job, "memref.store").into_iter().for_each(|op| job.ir.replace(op, &[]));
    Ok(())
});

fn check(source: &str, pipeline: &str) -> String {
    let (context, mut passes, mut module) = (tahr::context(), tahr::passes(), parse(source));
    passes.register([&COMMUTE, &DROP_STORES]);
    let (pipeline, mut checker) =
        (Pipeline::parse(&passes, pipeline).unwrap(), PassChecker::new(&module, None, Options::default()));
    let result =
        tahr::run_checked(&PassManager::new(&context), &pipeline, &mut module, &mut checker, &mut Report::default());
    assert!(checker.take_warnings().is_empty());
    result.map_or_else(|errors| errors.0[0].message().to_owned(), |()| "right".into())
}

const DECREMENT: &str = "func.func @decrement(%m: memref<?xi32>, %n: index) {
    %one = arith.constant 1 : i32
    affine.for %i = 0 to %n {
        %x = affine.load %m[%i] : memref<?xi32>
        %y = arith.subi %x, %one : i32
        affine.store %y, %m[%i] : memref<?xi32>
    }
    return
}";

#[test]
fn the_first_wrong_pass_is_named() {
    assert_eq!(check(DECREMENT, "cse,lower-affine,convert-scf-to-cf,convert-to-llvm"), "right");
    for (pipeline, culprit) in [
        ("cse,func.func(lower-affine,commute-subtraction),drop-stores", "commute-subtraction"),
        ("drop-stores,lower-affine,cse,drop-stores,commute-subtraction", "drop-stores"),
    ] {
        let message = check(DECREMENT, pipeline);
        assert!(
            message.starts_with(&format!("the pass '{culprit}' changes what @decrement does: argument 0, element ")),
            "{message}"
        );
    }
}

#[test]
fn output_results_and_new_faults_count() {
    let program = |end: &str| {
        format!(
            "func.func @main() -> i32 {{
                %m = memref.alloca() : memref<i32>
                %one = arith.constant 1 : i32
                %five = arith.constant 5 : i32
                %four = arith.subi %five, %one : i32
                memref.store %four, %m[] : memref<i32>
                %x = memref.load %m[] : memref<i32>
                {end} : i32
            }}"
        )
    };
    let (prints, returns) = (program("vector.print %x : i32 \n return %one"), program("return %x"));
    assert!(check(&prints, "commute-subtraction").ends_with(r#"line 1 of the output was "4" and is now "-4""#));
    assert!(check(&prints, "drop-stores").ends_with("it now stops: read of uninitialised memory"));
    assert!(check(&returns, "commute-subtraction").ends_with("result 0 was 4 and is now -4"));
    assert!(check(&returns, "drop-stores").ends_with("result 0 was 4 and is now poison"));
}

/// What the checker says if a pass turns `before` into `after`.
fn replace(before: &str, after: &str) -> Result {
    PassChecker::new(&parse(before), None, Options::default()).check(&parse(after), "rewrite")
}

#[test]
fn floats_may_differ_a_little_only_under_fastmath_flags() {
    let sum = |flags: &str, [a, b, c]: [&str; 3]| {
        format!(
            "!v = vector<64xf32>
            func.func @sum(%a: !v, %b: !v, %c: !v) -> !v {{
                %square = arith.mulf %a, %a : !v
                %0 = arith.addf {a}, {b} {flags} : !v
                %1 = arith.addf %0, {c} {flags} : !v
                return %1 : !v
            }}"
        )
    };
    let (first, reordered, other) = (["%square", "%b", "%c"], ["%c", "%b", "%square"], ["%square", "%b", "%b"]);
    assert!(replace(&sum("", first), &sum("", reordered)).is_err());
    assert!(replace(&sum("fastmath<reassoc>", first), &sum("", reordered)).is_ok());
    assert!(replace(&sum("fastmath<reassoc>", first), &sum("", other)).is_err());
}

#[test]
fn poison_may_become_a_number_and_not_the_reverse() {
    let giving = |op: &str| format!("func.func @f() -> i8 {{ %x = {op} : i8 \n return %x : i8 }}");
    assert!(replace(&giving("ub.poison"), &giving("arith.constant 3")).is_ok());
    assert!(replace(&giving("arith.constant 3"), &giving("ub.poison")).is_err());
}

#[test]
fn addresses_and_clocks_are_no_differences() {
    let program = |start: &str| {
        format!(
            "func.func private @rtclock() -> f64
            func.func private @printMemrefShapeF32(memref<*xf32>) attributes {{llvm.emit_c_interface}}
            func.func @main() -> f64 {{
                {start}
                %m = memref.alloca() : memref<2xf32>
                %unranked = memref.cast %m : memref<2xf32> to memref<*xf32>
                call @printMemrefShapeF32(%unranked) : (memref<*xf32>) -> ()
                %address = memref.extract_aligned_pointer_as_index %m : memref<2xf32> -> index
                vector.print %address : index
                %time = call @rtclock() : () -> f64
                return %time : f64
            }}"
        )
    };
    assert_eq!(check(&program("%idle = memref.alloca() : memref<f32>"), "canonicalize,convert-to-llvm"), "right");
}
