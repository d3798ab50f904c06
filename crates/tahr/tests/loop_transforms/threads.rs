//! Loops that are cut into shares and handed to the pool.

use std::num::NonZeroUsize;

use tahr::CompileOptions;
use tahr::cpu::{self, Jit, Options, Returned, RunError, Target};
use tahr::ir::Module;

use crate::random::Random;
use crate::{agree, nests, run, seeds, transformed};

#[test]
fn random_nests_keep_their_results_on_threads() {
    let (context, mut shared) = (tahr::context(), 0);
    for seed in seeds() {
        let original = transformed(&context, "", &nests::kernel(&mut Random::new(seed))).unwrap();
        let variants = [
            "share-loops{threads=2 least-work=0},canonicalize,loop-invariant-code-motion,cse,vectorize-loops",
            "affine-parallelize,share-loops{threads=3 least-work=40}",
            "affine-parallelize,lower-affine,share-loops{least-work=0}",
        ]
        .map(|passes| transformed(&context, passes, &original).unwrap_or_else(|why| panic!("seed {seed}: {why}")));
        shared += variants.iter().filter(|variant| variant.contains("tahr.shares")).count();
        let all = [&*original, &variants[0], &variants[1], &variants[2]];
        assert_eq!(agree(&context, &all), Ok(vec![true; 4]), "seed {seed}\n{}", all.join("\n"));
    }
    assert!(shared >= seeds().count(), "only {shared} kernels have shares");
}

const PROGRAM: &str = "
    func.func private @divide(%pole: index) -> i32 {
      %A = memref.alloc() : memref<300000xindex>
      %big = arith.constant 1000000 : index
      affine.parallel (%i) = (0) to (300000) {
        %distance = arith.subi %pole, %i : index
        %zero = arith.constant 0 : index
        %is_apart = arith.cmpi ne, %distance, %zero : index
        cf.assert %is_apart, \"at the pole\"
        %quotient = arith.divsi %big, %distance : index
        affine.store %quotient, %A[%i] : memref<300000xindex>
      }
      %last = affine.load %A[299999] : memref<300000xindex>
      memref.dealloc %A : memref<300000xindex>
      %result = arith.index_cast %last : index to i32
      return %result : i32
    }
    func.func @main() -> i32 {
      %pole = arith.constant 324999 : index
      %result = call @divide(%pole) : (index) -> i32
      return %result : i32
    }
    func.func @fails() -> i32 {
      %pole = arith.constant 150001 : index
      %result = call @divide(%pole) : (index) -> i32
      return %result : i32
    }";

fn compiled() -> Module {
    let mut options = CompileOptions::default();
    options.threads = NonZeroUsize::new(4);
    let module = run(&tahr::context(), &options.pipeline(), PROGRAM).unwrap();
    assert!(module.to_string().contains("llvm.call @tahr_run_shares"));
    module
}

#[test]
fn host_threads_get_results_and_failures_and_live_on() {
    let module = compiled();
    let host = || {
        let jit = Jit::compile(&module, &Options::default()).unwrap();
        for _ in 0..5 {
            // SAFETY: both entries touch only their own allocation.
            let (failed, returned) = unsafe { (jit.run_entry("fails"), jit.run_entry("main")) };
            assert!(matches!(failed, Err(RunError::Check(failure)) if failure.message().contains("at the pole")));
            assert_eq!(returned.unwrap(), Returned::I32(40));
        }
    };
    std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(host)));
}

#[test]
fn an_object_with_shares_needs_only_the_c_library() {
    let folder = tempfile::tempdir().unwrap();
    let (object, program) = (folder.path().join("program.o"), folder.path().join("program"));
    std::fs::write(&object, cpu::emit_object(&compiled(), &Target::host(), &Options::default()).unwrap()).unwrap();
    assert!(std::process::Command::new("cc").arg(object).arg("-o").arg(&program).status().unwrap().success());
    assert_eq!(std::process::Command::new(program).status().unwrap().code(), Some(40));
}
