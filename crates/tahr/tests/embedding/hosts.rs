//! Rust functions that compiled code calls.

use std::sync::Arc;

use tahr::embed::Error;
use tahr::prelude::*;

use crate::{assert_failed, assert_refused, call, compile, compilers};

/// `@f`, which passes its arguments to `@host` and gives its results.
fn forward(inputs: &[&str], results: &[&str]) -> String {
    let names = |prefix, count| (0..count).map(|number| format!("%{prefix}{number}")).collect::<Vec<_>>();
    let (arguments, values) = (names("a", inputs.len()), names("r", results.len()).join(", "));
    let parameters: Vec<_> = arguments.iter().zip(inputs).map(|(name, ty)| format!("{name}: {ty}")).collect();
    let [parameters, arguments, inputs, results] =
        [parameters.join(", "), arguments.join(", "), inputs.join(", "), results.join(", ")];
    let (equals, colon) = if results.is_empty() { ("", "") } else { ("=", ":") };
    format!(
        "func.func private @host({inputs}) -> ({results}) attributes {{llvm.emit_c_interface}}
         func.func @f({parameters}) -> ({results}) {{
           {values} {equals} func.call @host({arguments}) : ({inputs}) -> ({results})
           return {values} {colon} {results}
         }}"
    )
}

#[test]
fn scalars_and_slices_reach_the_host_and_come_back() {
    for mut compiler in compilers() {
        compiler.define("host", || ());
        call::<()>(&compile(&compiler, &forward(&[], &[])), "f", ()).unwrap();

        compiler.define("host", |a: bool, b: i8, c: f32, d: usize| (d + 1, c * 2.0, b - 1, !a, f64::from(c)));
        let compiled =
            compile(&compiler, &forward(&["i1", "i8", "f32", "index"], &["index", "f32", "i8", "i1", "f64"]));
        let results: (usize, f32, i8, bool, f64) = call(&compiled, "f", (true, -7_i8, 1.5_f32, 9_usize)).unwrap();
        assert_eq!(results, (10, 3.0, -8, false, 1.5));

        compiler.define("host", |from: &[u16], to: &mut [u16]| to.copy_from_slice(from));
        let (compiled, mut to) = (compile(&compiler, &forward(&["memref<?x2xi16>", "memref<?xi16>"], &[])), [0_u16; 4]);
        let from = Shaped(&[1_u16, 2, 3, 4][..], [2, 2]);
        call::<()>(&compiled, "f", (from, &mut to)).unwrap();
        assert_eq!(to, [1, 2, 3, 4]);
        call::<()>(&compiled, "f", (Shaped(&from.0[..0], [0, 2]), &mut to[..0])).unwrap();
        assert_refused(call::<()>(&compiled, "f", (from, &to)), "as argument 2, but may write to it");
    }
}

#[test]
fn a_declaration_of_another_type_does_not_compile() {
    let mut compiler = Compiler::new();
    compiler.define("host", |_: &[f32]| 0_i32);
    let (row, strided) = ("memref<?xf32>", "memref<?xf32, strided<[?]>>");
    let wrong: [(&[_], &[_]); 8] = [
        (&["memref<?xf64>"], &["i32"]),
        (&["memref<*xf32>"], &["i32"]),
        (&[strided], &["i32"]),
        (&[], &["i32"]),
        (&[row, row], &["i32"]),
        (&[row], &["i64"]),
        (&[row], &[]),
        (&[row], &["i32", "i32"]),
    ];
    for (inputs, results) in wrong {
        let error = compiler.compile(compiler.parse(&forward(inputs, results), "test.mlir").unwrap()).unwrap_err();
        let text = error.to_string();
        assert!(matches!(error, Error::Program(_)) && text.starts_with("test.mlir:1:1: error: 'host' is declared as"));
        assert!(text.ends_with("but the host function is fn(&[f32]) -> i32"), "{text}");
    }
}

#[test]
fn an_error_or_a_panic_stops_the_call_and_drops_what_the_host_held() {
    for mut compiler in compilers() {
        let token = Arc::new(());
        let captured = token.clone();
        compiler.define("host", move |x: i32| {
            let _held = captured.clone();
            match x {
                0 => Err("zero \0 {}"),
                1 => panic!("one"),
                2 => panic!("{x} is two"),
                3 => std::panic::panic_any(x),
                _ => Ok(-x),
            }
        });
        let compiled = compile(&compiler, &forward(&["i32"], &["i32"]));
        for (x, words) in (0..).zip(["failed: zero \\0 {}", "panicked: one", "panicked: 2 is two", "no message"]) {
            assert_failed(call::<i32>(&compiled, "f", x), words);
            assert_eq!(call::<i32>(&compiled, "f", 5).unwrap(), -5);
        }
        assert_eq!(Arc::strong_count(&token), 2);
        drop((compiler, compiled));
        assert_eq!(Arc::strong_count(&token), 1);
    }
}

#[test]
fn a_host_function_may_call_compiled_code_that_fails() {
    let mut compiler = Compiler::new();
    let inner = compile(
        &compiler,
        "func.func @divide(%a: i32, %b: i32) -> i32 { %q = arith.divsi %a, %b : i32  return %q : i32 }",
    );
    compiler.define("host", move |x: i32| call::<i32>(&inner, "divide", (12, x)).unwrap_or(-1));
    let outer = compile(&compiler, &forward(&["i32"], &["i32"]));
    assert_eq!([0, 4].map(|x| call::<i32>(&outer, "f", x).unwrap()), [-1, 3]);
}

#[test]
fn a_mutable_slice_overlaps_no_other() {
    let text = "func.func private @host(memref<?xi8>, memref<?xi8>)
        func.func @f(%row: memref<?xi8>) {
          call @host(%row, %row) : (memref<?xi8>, memref<?xi8>) -> ()
          return
        }";
    let mut compiler = Compiler::new();
    compiler.define("host", |a: &[u8], b: &[u8]| assert_eq!(a, b));
    call::<()>(&compile(&compiler, text), "f", b"shared").unwrap();
    compiler.define("host", |_: &[u8], _: &mut [u8]| ());
    assert_failed(call::<()>(&compile(&compiler, text), "f", &mut [0_u8; 2]), "memrefs that overlap");
}
