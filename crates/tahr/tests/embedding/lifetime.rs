//! What a compiled module owns, and when it lets go.

use std::process::Command;
use std::sync::{Arc, Mutex};

use tahr::embed::{Error, Function};
use tahr::prelude::*;

use crate::{call, compile};

#[test]
fn a_module_moves_between_threads_with_globals_of_its_own() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Compiler, Compiled, Function, Error)>();
    let text = "memref.global \"private\" @count : memref<i64> = dense<0>
        func.func @next() -> i64 {
          %count = memref.get_global @count : memref<i64>
          %one = arith.constant 1 : i64
          %before = memref.atomic_rmw addi %one, %count[] : (i64, memref<i64>) -> i64
          return %before : i64
        }";
    let [shared, other] = [(); 2].map(|()| Arc::new(compile(&Compiler::new(), text)));
    let count = |compiled: Arc<Compiled>| move || (0..1000).for_each(|_| _ = call::<i64>(&compiled, "next", ()));
    [(); 4].map(|()| std::thread::spawn(count(shared.clone()))).into_iter().for_each(|thread| thread.join().unwrap());
    assert_eq!([&shared, &other].map(|compiled| call::<i64>(compiled, "next", ()).unwrap()), [4000, 0]);
}

#[test]
fn constructors_run_before_the_first_call_and_destructors_on_drop() {
    let says = |(name, number)| {
        format!(
            "llvm.func @{name}() {{
               %number = llvm.mlir.constant({number} : i32) : i32
               llvm.call @say(%number) : (i32) -> ()
               llvm.return
             }}\n"
        )
    };
    let text = [("start", 1), ("f", 2), ("end", 3)].map(says).concat()
        + "llvm.func @say(i32)
           llvm.mlir.global_ctors ctors = [@start], priorities = [0 : i32], data = [#llvm.zero]
           llvm.mlir.global_dtors dtors = [@end], priorities = [0 : i32], data = [#llvm.zero]";
    let (mut compiler, said) = (Compiler::new(), Arc::new(Mutex::new(Vec::new())));
    let log = said.clone();
    compiler.define("say", move |number: i32| log.lock().unwrap().push(number));
    drop(compile(&compiler, &text));
    let compiled = compile(&compiler, &text);
    (0..2).for_each(|_| call::<()>(&compiled, "f", ()).unwrap());
    drop(compiled);
    assert_eq!(*said.lock().unwrap(), [1, 2, 2, 3]);
}

/// The bytes that are mapped and executable, and those that are resident.
fn memory() -> [usize; 2] {
    let read = |name| std::fs::read_to_string(format!("/proc/self/{name}")).unwrap();
    let size = |line: &str| {
        let bounds: Vec<_> =
            line.split(['-', ' ']).take(2).map(|hex| usize::from_str_radix(hex, 16).unwrap()).collect();
        bounds[1] - bounds[0]
    };
    let kilobytes =
        read("status").lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok());
    [
        read("maps").lines().filter(|line| line.contains(" r-x")).map(size).sum(),
        kilobytes.map(|size: usize| size << 10).unwrap(),
    ]
}

#[test]
fn code_globals_and_results_are_freed() {
    // Other tests would disturb the counts, so this one runs again in a process of its own.
    if std::env::var_os("TAHR_TEST_ALONE").is_none() {
        let mut alone = Command::new(std::env::current_exe().unwrap());
        alone.args(["--exact", "lifetime::code_globals_and_results_are_freed"]).env("TAHR_TEST_ALONE", "1");
        let report = String::from_utf8(alone.output().unwrap().stdout).unwrap();
        return assert!(report.contains("1 passed"), "{report}");
    }
    const BYTES: usize = 40 << 20;
    let text = "!big = memref<5242880xi64>
        memref.global \"private\" @ones : !big = dense<1>
        func.func @f() -> memref<1xi64> {
          %ones = memref.get_global @ones : !big
          %copy = memref.alloc() : !big
          memref.copy %ones, %copy : !big to !big
          %first = memref.reinterpret_cast %copy to offset: [0], sizes: [1], strides: [1] : !big to memref<1xi64>
          return %first : memref<1xi64>
        }";
    let (compiler, mut rounds) = (Compiler::new(), Vec::new());
    for _ in 0..4 {
        let compiled = compile(&compiler, text);
        assert_eq!(call::<Vec<i64>>(&compiled, "f", ()).unwrap(), [1]);
        let alive = memory();
        drop(compiled);
        rounds.push((alive, memory()));
    }
    let [first_code, first_resident] = rounds[0].1;
    for ([code_alive, resident_alive], [code, resident]) in rounds {
        assert!(code < code_alive && code == first_code, "{code_alive}, then {code}; at first {first_code}");
        assert!(resident + BYTES / 2 < resident_alive, "{resident_alive}, then {resident}");
        assert!(resident < first_resident + BYTES / 2, "{resident}; at first {first_resident}");
    }
}
