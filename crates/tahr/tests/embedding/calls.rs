//! Arguments and results of each kind, and the calls that do not fit.

use ndarray::{Array1, Array2, Array3, ArrayD, array, s};
use tahr::embed::Error;
use tahr::prelude::*;

use crate::{assert_refused, call, compile, compilers};

fn identity(name: &str, types: &[&str]) -> String {
    let list = |each: fn(usize, &str) -> String| {
        types.iter().enumerate().map(|(number, ty)| each(number, ty)).collect::<Vec<_>>().join(", ")
    };
    let (parameters, values) =
        (list(|number, ty| format!("%v{number}: {ty}")), list(|number, _| format!("%v{number}")));
    format!("func.func @{name}({parameters}) -> ({0}) {{ return {values} : {0} }}\n", types.join(", "))
}

#[test]
fn every_scalar_crosses_both_ways() {
    let text =
        identity("all", &["i1", "i8", "i8", "i16", "i32", "ui32", "si64", "index", "index", "f32", "f64", "i64"])
            + &identity("pair", &["f32", "i8"])
            + &identity("pointer", &["!llvm.ptr"])
            + "llvm.func @lowered(%x: i8) -> i32 { %wide = llvm.sext %x : i8 to i32  llvm.return %wide : i32 }";
    for compiler in compilers() {
        let compiled = compile(&compiler, &text);
        let all =
            (true, -3_i8, 250_u8, -300_i16, i32::MIN, u32::MAX, i64::MIN, -1_isize, 7_usize, 0.1_f32, -0.1, u64::MAX);
        let back: (bool, i8, u8, i16, i32, u32, i64, isize, usize, f32, f64, u64) =
            call(&compiled, "all", all).unwrap();
        assert_eq!(back, all);
        assert_eq!(call::<(f32, i8)>(&compiled, "pair", (1.5_f32, -2_i8)).unwrap(), (1.5, -2));
        assert_eq!(call::<*const u8>(&compiled, "pointer", text.as_ptr()).unwrap(), text.as_ptr());
        assert_eq!(call::<i32>(&compiled, "lowered", -5_i8).unwrap(), -5);
    }
}

#[test]
fn results_may_be_new_or_shared_with_arguments_globals_and_each_other() {
    let text = "memref.global \"private\" constant @table : memref<2xi16> = dense<[7, 8]>
        !tail = memref<2xi16, strided<[1], offset: 1>>
        func.func @f(%given: memref<?xi16>) -> (memref<3xi16>, !tail, i1, memref<?xi16>, memref<2xi16>, memref<f64>) {
          %new = memref.alloc() {alignment = 256} : memref<3xi16>
          %sized = memref.cast %given : memref<?xi16> to memref<3xi16>
          memref.copy %sized, %new : memref<3xi16> to memref<3xi16>
          %tail = memref.subview %new[1] [2] [1] : memref<3xi16> to !tail
          %table = memref.get_global @table : memref<2xi16>
          %cell = memref.alloc() : memref<f64>
          %half = arith.constant 0.5 : f64
          memref.store %half, %cell[] : memref<f64>
          %yes = arith.constant true
          return %new, %tail, %yes, %given, %table, %cell
            : memref<3xi16>, !tail, i1, memref<?xi16>, memref<2xi16>, memref<f64>
        }";
    for compiler in compilers() {
        let (compiled, given) = (compile(&compiler, text), vec![1_i16, 2, 3]);
        for _ in 0..2 {
            let all: (_, _, _, _, _, Array<f64>) = call(&compiled, "f", &given).unwrap();
            let cell = Array::new([], vec![0.5]).unwrap();
            assert_eq!(all, (given.clone(), vec![2_i16, 3], true, given.clone(), vec![7_i16, 8], cell));
        }
    }
}

#[test]
fn strided_views_are_read_and_written_in_place() {
    let text = "!view = memref<?x?xf32, strided<[?, ?], offset: ?>>
        func.func @add(%from: !view, %to: !view) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %rows = memref.dim %to, %c0 : !view
          %columns = memref.dim %to, %c1 : !view
          affine.for %i = 0 to %rows { affine.for %j = 0 to %columns {
            %a = affine.load %from[%i, %j] : !view
            %b = affine.load %to[%i, %j] : !view
            %sum = arith.addf %a, %b : f32
            affine.store %sum, %to[%i, %j] : !view
          } }
          return
        }";
    let square = Array2::from_shape_fn((70, 70), |(i, j)| (100 * i + j) as f32);
    let row = square.row(3);
    for compiler in compilers() {
        let compiled = compile(&compiler, text);
        for from in [square.view(), square.t(), square.slice(s![..;-1, ..;-1]), row.broadcast((70, 70)).unwrap()] {
            for part in [s![..70, 5..75], s![..;2, ..;-2]] {
                let (mut found, mut expected) = (Array2::<f32>::ones((140, 140)), Array2::ones((140, 140)));
                call::<()>(&compiled, "add", (from, found.slice_mut(part))).unwrap();
                expected.slice_mut(part).zip_mut_with(&from, |to: &mut f32, from| *to += from);
                assert_eq!(found, expected);
            }
        }
    }
}

#[test]
fn layouts_take_just_the_views_that_they_describe() {
    let text = identity("dense", &["memref<?x?xi32>"])
        + &identity("padded", &["memref<2x2xi32, strided<[3, 1], offset: 5>>"])
        + &identity("cube", &["memref<?x?x?xi32, strided<[?, ?, ?]>>"]);
    let (compiled, matrix) = (compile(&Compiler::new(), &text), array![[1, 2, 3], [4, 5, 6]]);
    let (left, none) = (matrix.slice(s![.., ..2]), matrix.slice(s![.., ..0]));
    for view in [matrix.view(), matrix.slice(s![1.., 1..]), none] {
        assert_eq!(call::<Array2<i32>>(&compiled, "dense", view).unwrap(), view);
    }
    assert_eq!(call::<ArrayD<i32>>(&compiled, "padded", left).unwrap(), left.into_dyn());
    let cube = Array3::from_shape_fn((2, 3, 4), |(i, j, k)| (100 * i + 10 * j + k) as i32).permuted_axes([2, 0, 1]);
    assert_eq!(call::<Array3<i32>>(&compiled, "cube", &cube).unwrap(), cube);
    assert_refused(call::<Array2<i32>>(&compiled, "dense", left), "the strides [3, 1] where it needs [2, 1]");
    assert_refused(call::<Array2<i32>>(&compiled, "dense", matrix.t()), "the strides [1, 3] where it needs [2, 1]");
    assert_refused(call::<Array2<i32>>(&compiled, "padded", Shaped(&[0; 4][..], [2, 2])), "it needs [3, 1]");
    assert_refused(call::<Array1<i32>>(&compiled, "dense", &matrix), "gives (memref<?x?xi32>)");
}

#[test]
fn a_call_that_does_not_fit_is_refused() {
    let text = identity("scalar", &["ui32"])
        + &identity("matrix", &["memref<?x2xf32>"])
        + &identity("lanes", &["vector<4xf32>"])
        + "func.func private @hidden() { return }
           func.func private @elsewhere()
           func.func @bare(%m: memref<2xf32>) attributes {llvm.bareptr} { return }";
    let (compiled, six) = (compile(&Compiler::new(), &text), [0.0_f32; 6]);
    let whole = "test.mlir:1:1: error: 'scalar' takes ui32 as argument 1, but was given i32";
    assert_refused(call::<u32>(&compiled, "scalar", 1), whole);
    assert_refused(call::<u32>(&compiled, "scalar", ()), "takes 1 argument, but was given 0");
    assert_refused(call::<u32>(&compiled, "scalar", (1_u32, 2_u32)), "takes 1 argument, but was given 2");
    assert_refused(call::<u32>(&compiled, "scalar", &[1_u32]), "but was given elements of u32");
    assert_refused(call::<u64>(&compiled, "scalar", 1_u32), "gives (ui32), but was asked for u64");
    assert_refused(call::<()>(&compiled, "scalar", 1_u32), "was asked for ()");
    assert_refused(call::<(u32, u32)>(&compiled, "scalar", 1_u32), "was asked for (u32, u32)");
    let matrix = |sizes| call::<Array<f32>>(&compiled, "matrix", Shaped(&six[..], sizes));
    assert_eq!(matrix([3, 2]).unwrap().shape(), [3, 2]);
    assert_refused(matrix([2, 3]), "takes memref<?x2xf32> as argument 1, but was given the shape [2, 3]");
    assert_refused(matrix([4, 2]), "was given 6 elements for the shape [4, 2]");
    assert_refused(matrix([(1 << 63) + 3, 2]), "was given 6 elements");
    assert_refused(call::<Array<f32>>(&compiled, "matrix", &six), "was given the shape [6]");
    assert_refused(call::<Array<f32>>(&compiled, "matrix", 1.0_f32), "but was given f32");
    assert_refused(call::<Array<f32>>(&compiled, "matrix", Shaped(&[0.0; 2][..], [1, 2])), "elements of f64");
    assert_refused(call::<Vec<f32>>(&compiled, "matrix", Shaped(&six[..], [3, 2])), "was asked for");
    assert_refused(compiled.function("matirx"), "there is no function 'matirx'; did you mean 'matrix'?");
    assert_refused(compiled.function("lanes"), "vector<4xf32>, for which there is no Rust type");
    assert_refused(compiled.function("hidden"), "is private");
    assert_refused(compiled.function("elsewhere"), "has no body");
    assert_refused(compiled.function("bare"), "bare pointers");
    assert_eq!(Vec::from_iter(compiled.function_names()), ["matrix", "scalar"]);
}

#[test]
fn mountain_goat_leaves_its_arguments_alone_on_each_processor() {
    let text = "def same(x: tensor[?x2]) = x
        def fixed() = [[7, 8]]
        def dense(x: tensor[?x2], w: tensor[2x2]) = relu(same(x) @ w + fixed()) + 1";
    let mut simulated = Compiler::new();
    simulated.options.processor = Processor::CudaSim;
    for compiler in compilers().into_iter().chain(cfg!(feature = "cuda").then_some(simulated)) {
        let compiled = compile(&compiler, text);
        let (x, w) = (array![[1.0, 2.0], [-9.0, 4.0]], Array::new([2, 2], vec![1.0, 0.0, 0.0, 2.0]).unwrap());
        for _ in 0..2 {
            assert_eq!(call::<Array2<f64>>(&compiled, "dense", (&x, &w)).unwrap(), array![[9.0, 13.0], [1.0, 17.0]]);
            assert_eq!(call::<Array2<f64>>(&compiled, "same", &x).unwrap(), array![[1.0, 2.0], [-9.0, 4.0]]);
            assert_eq!(call::<Array2<f64>>(&compiled, "fixed", ()).unwrap(), array![[7.0, 8.0]]);
        }
    }
}

#[test]
fn built_ir_that_is_wrong_is_an_error_at_the_rust_source() {
    let (compiler, mut module, line) = (Compiler::new(), Module::new(Location::caller()), line!());
    func::Func::with_body(&mut module.builder(), "f", &[Type::i32()], &[Type::f32()], |_, given| given.to_vec());
    assert!(matches!(compiler.run_passes(&mut module, "canonicalise"), Err(Error::Pipeline(_))));
    for error in [compiler.run_passes(&mut module, "cse").err().unwrap(), compiler.compile(module).unwrap_err()] {
        let position = error.diagnostics()[0].location().position().unwrap();
        assert_eq!((position.file, position.line), (file!(), line));
    }
}

#[test]
fn a_tool_brings_its_dialect_and_its_lowering() {
    static DIALECT: DialectDef = DialectDef::new("toy").ops(&[OPS]);
    ops! {
        op Twice = "toy.twice" {
            operands: { x = Type::i32() },
            results: { result = Type::i32() },
            format: "$x attr-dict",
        }
    }
    static LOWER: PassDef = PassDef::new("lower-toy", "Makes sums", |job| {
        for twice in job.root.walk(job.ir).filter_map(|op| op.cast::<Twice>(job.ir)).collect::<Vec<_>>() {
            let (x, b) = (twice.x(job.ir), &mut Builder::before(job.ir, twice));
            let sum = arith::AddI::emit(b, x, x);
            b.replace(twice, &[sum]);
        }
        Ok(())
    });
    let compiler = Tool::new("toy").dialect(&DIALECT).pass(&LOWER).lower_with("lower-toy").into();
    let compiled = compile(&compiler, "func.func @f(%x: i32) -> i32 { %y = toy.twice %x  return %y : i32 }");
    assert_eq!(call::<i32>(&compiled, "f", 21).unwrap(), 42);
}
