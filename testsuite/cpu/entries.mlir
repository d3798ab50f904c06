// An executable ends as `tahr run` does.
// DEFINE: %{both} = sh -c 'tahr run $0 -e $2; echo status $?; tahr build $0 -e $2 -o $1 && $1; echo status $?' %s %t

// RUN: %{both} main 2>&1 | FileCheck %s --check-prefix=STATUS
// STATUS-COUNT-2: status 7
llvm.func @main() -> i32 {
  %0 = llvm.mlir.constant(7 : i32) : i32
  llvm.return %0 : i32
}

// RUN: %{both} float 2>&1 | FileCheck %s --check-prefix=FLOAT
// FLOAT-COUNT-2: {{^}}-1.250000e-01{{$}}
llvm.func @float() -> f32 {
  %0 = llvm.mlir.constant(-0.125 : f32) : f32
  llvm.return %0 : f32
}

// RUN: %{both} divide 2>&1 | FileCheck %s --check-prefix=DIVIDE
// DIVIDE:      -128{{.*}}entries.mlir:[[@LINE+12]]:8: error: integer division by zero
// DIVIDE-NEXT: status 134
// DIVIDE-NEXT: -128{{.*}}entries.mlir:[[@LINE+10]]:8: error: integer division by zero
// DIVIDE-NEXT: status 134
llvm.func @printI64(i64)
llvm.func @divide() -> i8 {
  %least = llvm.mlir.constant(-128 : i8) : i8
  %minus = llvm.mlir.constant(-1 : i8) : i8
  %wrapped = llvm.sdiv %least, %minus : i8
  %wide = llvm.sext %wrapped : i8 to i64
  llvm.call @printI64(%wide) : (i64) -> ()
  %zero = llvm.sub %least, %wrapped : i8
  %0 = llvm.udiv %least, %zero : i8
  llvm.return %0 : i8
}

// RUN: %{both} unreachable 2>&1 | FileCheck %s --check-prefix=UNREACHABLE
// UNREACHABLE-COUNT-2: entries.mlir:[[@LINE+2]]:3: error: the program reached code that is marked unreachable
llvm.func @unreachable() {
  llvm.unreachable
}

// RUN: %{both} with_argument 2>&1 | FileCheck %s --check-prefix=ARGUMENT
// ARGUMENT-COUNT-2: entries.mlir:[[@LINE+1]]:1: error: the entry function 'with_argument' must take no arguments
llvm.func @with_argument(%0: i32) {
  llvm.return
}

// RUN: %{both} flaot 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING-COUNT-2: error: there is no entry function 'flaot'; did you mean 'float'?
