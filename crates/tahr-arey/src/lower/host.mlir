// Fails a run-time check with a formatted message. The words in capitals are filled in for each list of argument types.

llvm.func @snprintf(!llvm.ptr, i64, !llvm.ptr, ...) -> i32
llvm.func @tahr_check_failed(!llvm.ptr)

llvm.func internal @NAME(%fails: i1, %capacity: i64, %format: !llvm.ptr PARAMETERS) {
  llvm.cond_br %fails, ^report, ^done
^report:
  %text = llvm.alloca %capacity x i8 : (i64) -> !llvm.ptr
  %length = llvm.call @snprintf(%text, %capacity, %format VALUES) vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>)
    : (!llvm.ptr, i64, !llvm.ptr TYPES) -> i32
  llvm.call @tahr_check_failed(%text) : (!llvm.ptr) -> ()
  llvm.unreachable
^done:
  llvm.return
}
