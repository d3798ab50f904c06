//! A failed check comes back as `Err`, and the module goes on working.

use std::num::NonZeroUsize;
use std::thread;

use tahr::prelude::*;

use crate::{assert_failed, call, compile, compilers};

/// Runs `check` on several threads at once, each of which fails and recovers many times.
fn on_threads(check: impl Fn() + Sync) {
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| (0..20).for_each(|_| check()))));
    check();
}

#[test]
fn an_assertion() {
    let text = "func.func @half(%x: i32) -> i32 {
          %c0 = arith.constant 0 : i32
          %c2 = arith.constant 2 : i32
          %rest = arith.remsi %x, %c2 : i32
          %even = arith.cmpi eq, %rest, %c0 : i32
          cf.assert %even, \"it is odd\"
          %half = arith.divsi %x, %c2 : i32
          return %half : i32
        }";
    for compiler in compilers() {
        let compiled = compile(&compiler, text);
        on_threads(|| {
            assert_failed(call::<i32>(&compiled, "half", 7), "test.mlir:6:11: error: it is odd");
            assert_eq!(call::<i32>(&compiled, "half", 8).unwrap(), 4);
        });
    }
}

#[test]
fn an_assertion_and_a_bounds_check_of_arey() {
    let text = "func.func @at(%row: memref<?xi32>, %i: index) -> i32 {
          %x = memref.load %row[%i] : memref<?xi32>
          arey.assert %x : i32 lt 100
          return %x : i32
        }";
    for mut compiler in compilers() {
        compiler.options.check_bounds = true;
        let compiled = compile(&compiler, text);
        let at = |index: isize| call::<i32>(&compiled, "at", (&[7, 999], index));
        on_threads(|| {
            assert_failed(at(1), "test.mlir:3:11: error: arey.assert expected");
            [-1, 2, 1 << 40].into_iter().for_each(|outside| assert_failed(at(outside), "test.mlir:2:16: error: "));
            assert_eq!(at(0).unwrap(), 7);
        });
    }
}

#[test]
fn a_size_check_of_mountain_goat() {
    for compiler in compilers() {
        let compiled = compile(&compiler, "def plus(a: tensor[?x2], b: tensor[?x2]) = a + b");
        let [one, two] = [1, 2].map(|rows| Array::new([rows, 2], vec![1.5; 2 * rows]).unwrap());
        on_threads(|| {
            assert_failed(call::<Array<f64>>(&compiled, "plus", (&one, &two)), "test.mg:1:46: error: ");
            assert_eq!(call::<Array<f64>>(&compiled, "plus", (&two, &two)).unwrap().into_vec(), [3.0; 4]);
        });
    }
}

#[test]
fn a_division_by_zero_in_the_thread_pool() {
    let text = "func.func @invert(%row: memref<400000xi32>) {
          %big = arith.constant 1000 : i32
          affine.for %i = 0 to 400000 {
            %x = affine.load %row[%i] : memref<400000xi32>
            %y = arith.divsi %big, %x : i32
            affine.store %y, %row[%i] : memref<400000xi32>
          }
          return
        }";
    let mut compiler = Compiler::new();
    compiler.options.threads = NonZeroUsize::new(4);
    let compiled = compile(&compiler, text);
    assert!(compiled.remarks().iter().any(|remark| remark.message().contains("runs on threads")));
    for zero in (0..400_000).step_by(33_333) {
        let mut row = vec![10; 400_000];
        call::<()>(&compiled, "invert", &mut row).unwrap();
        assert!(row.iter().all(|&y| y == 100));
        row[zero] = 0;
        assert_failed(call::<()>(&compiled, "invert", &mut row), "test.mlir:5:18: error: ");
    }
}

/// No literal can write these shapes, so only a caller brings them.
#[test]
fn mountain_goat_is_safe_with_empty_and_enormous_shapes() {
    let text = "def sums(x: tensor[?x?]) = row_sum(x)
        def largest(x: tensor[?x?]) = col_max(x)
        def gram(x: tensor[?x?]) = x @ transpose(x)";
    for compiler in compilers() {
        let compiled = compile(&compiler, text);
        let on_empty = |name, sizes| call::<Array<f64>>(&compiled, name, Shaped::<&[f64], 2>(&[], sizes));
        assert_eq!(on_empty("sums", [2, 0]).unwrap().into_vec(), [0.0; 2]);
        assert_eq!(on_empty("sums", [0, 2]).unwrap().shape(), [0, 1]);
        assert_eq!(on_empty("largest", [0, 2]).unwrap().into_vec(), [f64::NEG_INFINITY; 2]);
        assert_eq!(on_empty("gram", [2, 0]).unwrap().into_vec(), [0.0; 4]);
        assert_failed(on_empty("sums", [1 << 61, 0]), "out of memory");
        assert_failed(on_empty("gram", [1 << 32, 0]), "out of memory");
    }
}
