// What the C `main` of an executable calls after the entry function.

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @perror(!llvm.ptr)

llvm.mlir.global internal constant @tahr.result.integer("%lld\0A\00")
llvm.mlir.global internal constant @tahr.result.finite("%e\0A\00")
llvm.mlir.global internal constant @tahr.result.infinite("%E\0A\00")
llvm.mlir.global internal constant @tahr.result.nan("nan\0A\00")
llvm.mlir.global internal constant @tahr.unwritten("error: cannot write the output\00")

llvm.func internal @tahr.print.i64(%value: i64) {
  %format = llvm.mlir.addressof @tahr.result.integer : !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func internal @tahr.print.f64(%value: f64) {
  %finite = llvm.mlir.addressof @tahr.result.finite : !llvm.ptr
  %infinite = llvm.mlir.addressof @tahr.result.infinite : !llvm.ptr
  %nan = llvm.mlir.addressof @tahr.result.nan : !llvm.ptr
  %is_infinite = "llvm.intr.is.fpclass"(%value) <{bit = 516 : i32}> : (f64) -> i1
  %is_nan = llvm.fcmp "uno" %value, %value : f64
  %number = llvm.select %is_infinite, %infinite, %finite : i1, !llvm.ptr
  %format = llvm.select %is_nan, %nan, %number : i1, !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  llvm.return
}

llvm.func internal @tahr.finish(%status: i32) -> i32 {
  %all = llvm.mlir.zero : !llvm.ptr
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %flushed = llvm.call @fflush(%all) : (!llvm.ptr) -> i32
  %is_written = llvm.icmp "eq" %flushed, %zero : i32
  llvm.cond_br %is_written, ^leave(%status : i32), ^report
^report:
  %message = llvm.mlir.addressof @tahr.unwritten : !llvm.ptr
  llvm.call @perror(%message) : (!llvm.ptr) -> ()
  llvm.br ^leave(%one : i32)
^leave(%final: i32):
  llvm.return %final : i32
}
