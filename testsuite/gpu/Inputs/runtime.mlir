// A runtime whose device memory is the heap, and which prints what it is asked to do.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @printString(!llvm.ptr)

func.func @mgpuStreamCreate() -> !llvm.ptr {
  %none = llvm.mlir.zero : !llvm.ptr
  return %none : !llvm.ptr
}
func.func @mgpuStreamSynchronize(%stream: !llvm.ptr) { return }
func.func @mgpuStreamDestroy(%stream: !llvm.ptr) { return }

func.func @mgpuMemAlloc(%bytes: i64, %stream: !llvm.ptr, %shared: i8) -> !llvm.ptr {
  vector.print str "alloc "
  vector.print %bytes : i64
  %memory = llvm.call @malloc(%bytes) : (i64) -> !llvm.ptr
  return %memory : !llvm.ptr
}

func.func @mgpuMemFree(%memory: !llvm.ptr, %stream: !llvm.ptr) {
  llvm.call @free(%memory) : (!llvm.ptr) -> ()
  return
}

func.func @mgpuMemcpy(%to: !llvm.ptr, %from: !llvm.ptr, %bytes: i64, %stream: !llvm.ptr) {
  vector.print str "copy "
  vector.print %bytes : i64
  "llvm.intr.memcpy"(%to, %from, %bytes) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  return
}

func.func @mgpuMemset32(%to: !llvm.ptr, %bits: i32, %count: i64, %stream: !llvm.ptr) {
  vector.print str "set "
  vector.print %count : i64
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  scf.for %i = %zero to %count step %one : i64 {
    %place = llvm.getelementptr %to[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
    llvm.store %bits, %place : i32, !llvm.ptr
  }
  return
}

func.func private @say(%text: !llvm.ptr) {
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  vector.print punctuation <newline>
  return
}

func.func @mgpuModuleLoadJIT(%text: !llvm.ptr, %level: i32) -> !llvm.ptr {
  vector.print str "load at level "
  vector.print %level : i32
  call @say(%text) : (!llvm.ptr) -> ()
  return %text : !llvm.ptr
}

func.func @mgpuModuleUnload(%module: !llvm.ptr) {
  vector.print str "unload\n"
  return
}

func.func @mgpuModuleGetFunction(%module: !llvm.ptr, %name: !llvm.ptr) -> !llvm.ptr {
  vector.print str "find "
  call @say(%name) : (!llvm.ptr) -> ()
  return %name : !llvm.ptr
}

// Prints the sizes, the number of parameters, and the last of them, which must have 64 bits.
func.func @mgpuLaunchKernel(%name: !llvm.ptr, %gx: i64, %gy: i64, %gz: i64, %bx: i64, %by: i64, %bz: i64, %shared: i32,
                            %stream: !llvm.ptr, %parameters: !llvm.ptr, %extra: !llvm.ptr, %count: i64) {
  vector.print str "launch "
  call @say(%name) : (!llvm.ptr) -> ()
  %end = llvm.getelementptr %parameters[%count] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.ptr
  %slot = llvm.getelementptr %end[-1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %address = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  %last = llvm.load %address : !llvm.ptr -> i64
  %bytes = arith.extui %shared : i32 to i64
  %all = vector.from_elements %gx, %gy, %gz, %bx, %by, %bz, %bytes, %count, %last : vector<9xi64>
  vector.print %all : vector<9xi64>
  return
}
