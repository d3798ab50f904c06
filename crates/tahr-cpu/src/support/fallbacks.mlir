// The part of the runtime that an object carries with it. Each function is weak, so the whole runtime takes its place.

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @dprintf(i32, !llvm.ptr, ...) -> i32
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @clock_gettime(i32, !llvm.ptr) -> i32
llvm.func @_exit(i32)

llvm.mlir.global internal constant @tahr.format.signed("%lld\00")
llvm.mlir.global internal constant @tahr.format.unsigned("%llu\00")
llvm.mlir.global internal constant @tahr.format.float("%g\00")
llvm.mlir.global internal constant @tahr.format.string("%s\00")
llvm.mlir.global internal constant @tahr.format.character("%c\00")
llvm.mlir.global internal constant @tahr.format.line("%s\0A\00")
llvm.mlir.global internal constant @tahr.text.open("( \00")
llvm.mlir.global internal constant @tahr.text.close(" )\00")
llvm.mlir.global internal constant @tahr.text.comma(", \00")
llvm.mlir.global internal constant @tahr.text.newline("\0A\00")

llvm.func weak @tahr_check_failed(%message: !llvm.ptr) {
  %all = llvm.mlir.zero : !llvm.ptr
  %error = llvm.mlir.constant(2 : i32) : i32
  %status = llvm.mlir.constant(134 : i32) : i32
  %line = llvm.mlir.addressof @tahr.format.line : !llvm.ptr
  %0 = llvm.call @fflush(%all) : (!llvm.ptr) -> i32
  %1 = llvm.call @dprintf(%error, %line, %message) vararg(!llvm.func<i32 (i32, ptr, ...)>) : (i32, !llvm.ptr, !llvm.ptr) -> i32
  llvm.call @_exit(%status) : (i32) -> ()
  llvm.return
}

// Prints the message piece by piece, and leaves the newline and the exit to the function above.
llvm.func weak @tahr_check_failed_values(%format: !llvm.ptr, %first: i64, %second: i64) {
  %all = llvm.mlir.zero : !llvm.ptr
  %error = llvm.mlir.constant(2 : i32) : i32
  %0 = llvm.call @fflush(%all) : (!llvm.ptr) -> i32
  llvm.br ^next(%format, %first : !llvm.ptr, i64)
^next(%at: !llvm.ptr, %value: i64):
  %byte = llvm.load %at : !llvm.ptr -> i8
  %after_one = llvm.getelementptr %at[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %after_two = llvm.getelementptr %at[2] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.switch %byte : i8, ^pair [0: ^end]
^pair:
  // The pairs "{}", "{{" and "}}".
  %pair = llvm.load %at : !llvm.ptr -> i16
  llvm.switch %pair : i16, ^character(%after_one : !llvm.ptr) [
    32123: ^number, 31611: ^character(%after_two : !llvm.ptr), 32125: ^character(%after_two : !llvm.ptr)
  ]
^character(%rest: !llvm.ptr):
  %character = llvm.mlir.addressof @tahr.format.character : !llvm.ptr
  %1 = llvm.call @dprintf(%error, %character, %byte) vararg(!llvm.func<i32 (i32, ptr, ...)>) : (i32, !llvm.ptr, i8) -> i32
  llvm.br ^next(%rest, %value : !llvm.ptr, i64)
^number:
  %signed = llvm.mlir.addressof @tahr.format.signed : !llvm.ptr
  %2 = llvm.call @dprintf(%error, %signed, %value) vararg(!llvm.func<i32 (i32, ptr, ...)>) : (i32, !llvm.ptr, i64) -> i32
  llvm.br ^next(%after_two, %second : !llvm.ptr, i64)
^end:
  llvm.call @tahr_check_failed(%at) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func weak @printI64(%value: i64) {
  %format = llvm.mlir.addressof @tahr.format.signed : !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func weak @printU64(%value: i64) {
  %format = llvm.mlir.addressof @tahr.format.unsigned : !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  llvm.return
}

llvm.func weak @printF64(%value: f64) {
  %format = llvm.mlir.addressof @tahr.format.float : !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, f64) -> i32
  llvm.return
}

llvm.func weak @printString(%value: !llvm.ptr) {
  %format = llvm.mlir.addressof @tahr.format.string : !llvm.ptr
  %0 = llvm.call @printf(%format, %value) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.return
}

llvm.func weak @printF32(%value: f32) {
  %wide = llvm.fpext %value : f32 to f64
  llvm.call @printF64(%wide) : (f64) -> ()
  llvm.return
}

llvm.func weak @printF16(%bits: i16) {
  %value = llvm.bitcast %bits : i16 to f16
  %wide = llvm.fpext %value : f16 to f64
  llvm.call @printF64(%wide) : (f64) -> ()
  llvm.return
}

llvm.func weak @printBF16(%bits: i16) {
  %value = llvm.bitcast %bits : i16 to bf16
  %wide = llvm.fpext %value : bf16 to f64
  llvm.call @printF64(%wide) : (f64) -> ()
  llvm.return
}

llvm.func weak @printOpen() {
  %text = llvm.mlir.addressof @tahr.text.open : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func weak @printClose() {
  %text = llvm.mlir.addressof @tahr.text.close : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func weak @printComma() {
  %text = llvm.mlir.addressof @tahr.text.comma : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func weak @printNewline() {
  %text = llvm.mlir.addressof @tahr.text.newline : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func weak @rtclock() -> f64 {
  %real_time = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i64) : i64
  %units = llvm.mlir.constant(dense<[1.0, 1.0e-9]> : vector<2xf64>) : vector<2xf64>
  %zero = llvm.mlir.constant(0.0 : f64) : f64
  %place = llvm.alloca %one x vector<2xi64> : (i64) -> !llvm.ptr
  %0 = llvm.call @clock_gettime(%real_time, %place) : (i32, !llvm.ptr) -> i32
  %counts = llvm.load %place : !llvm.ptr -> vector<2xi64>
  %floats = llvm.sitofp %counts : vector<2xi64> to vector<2xf64>
  %parts = llvm.fmul %floats, %units : vector<2xf64>
  %seconds = "llvm.intr.vector.reduce.fadd"(%zero, %parts) : (f64, vector<2xf64>) -> f64
  llvm.return %seconds : f64
}

// Gives the address of the first element of an unranked memref, and that of its sizes.
llvm.func internal @tahr.unpack(%element_size: i64, %memref: !llvm.ptr) -> !llvm.struct<(ptr, ptr)> {
  %unranked = llvm.load %memref : !llvm.ptr -> !llvm.struct<(i64, ptr)>
  %descriptor = llvm.extractvalue %unranked[1] : !llvm.struct<(i64, ptr)>
  %head = llvm.load %descriptor : !llvm.ptr -> !llvm.struct<(ptr, ptr, i64)>
  %aligned = llvm.extractvalue %head[1] : !llvm.struct<(ptr, ptr, i64)>
  %offset = llvm.extractvalue %head[2] : !llvm.struct<(ptr, ptr, i64)>
  %bytes = llvm.mul %offset, %element_size : i64
  %first = llvm.getelementptr %aligned[%bytes] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %sizes = llvm.getelementptr %descriptor[3] : (!llvm.ptr) -> !llvm.ptr, i64
  %0 = llvm.mlir.poison : !llvm.struct<(ptr, ptr)>
  %1 = llvm.insertvalue %first, %0[0] : !llvm.struct<(ptr, ptr)>
  %2 = llvm.insertvalue %sizes, %1[1] : !llvm.struct<(ptr, ptr)>
  llvm.return %2 : !llvm.struct<(ptr, ptr)>
}

// Moves such a pair to the slice at `index` of its outermost dimension. The strides lie `rank` words after the sizes.
llvm.func internal @tahr.slice(%element_size: i64, %rank: i64, %view: !llvm.struct<(ptr, ptr)>, %index: i64)
    -> !llvm.struct<(ptr, ptr)> {
  %first = llvm.extractvalue %view[0] : !llvm.struct<(ptr, ptr)>
  %sizes = llvm.extractvalue %view[1] : !llvm.struct<(ptr, ptr)>
  %strides = llvm.getelementptr %sizes[%rank] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %stride = llvm.load %strides : !llvm.ptr -> i64
  %elements = llvm.mul %stride, %index : i64
  %bytes = llvm.mul %elements, %element_size : i64
  %moved = llvm.getelementptr %first[%bytes] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %inner = llvm.getelementptr %sizes[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %0 = llvm.insertvalue %moved, %view[0] : !llvm.struct<(ptr, ptr)>
  %1 = llvm.insertvalue %inner, %0[1] : !llvm.struct<(ptr, ptr)>
  llvm.return %1 : !llvm.struct<(ptr, ptr)>
}

llvm.func internal @tahr.copy(%element_size: i64, %rank: i64, %left: i64, %from: !llvm.struct<(ptr, ptr)>,
                              %to: !llvm.struct<(ptr, ptr)>) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.switch %left : i64, ^test(%zero : i64) [0: ^element]
^element:
  %source = llvm.extractvalue %from[0] : !llvm.struct<(ptr, ptr)>
  %target = llvm.extractvalue %to[0] : !llvm.struct<(ptr, ptr)>
  "llvm.intr.memmove"(%target, %source, %element_size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
^test(%index: i64):
  %sizes = llvm.extractvalue %from[1] : !llvm.struct<(ptr, ptr)>
  %size = llvm.load %sizes : !llvm.ptr -> i64
  %more = llvm.icmp "slt" %index, %size : i64
  llvm.cond_br %more, ^slice, ^end
^slice:
  %0 = llvm.call @tahr.slice(%element_size, %rank, %from, %index)
      : (i64, i64, !llvm.struct<(ptr, ptr)>, i64) -> !llvm.struct<(ptr, ptr)>
  %1 = llvm.call @tahr.slice(%element_size, %rank, %to, %index)
      : (i64, i64, !llvm.struct<(ptr, ptr)>, i64) -> !llvm.struct<(ptr, ptr)>
  %fewer = llvm.sub %left, %one : i64
  llvm.call @tahr.copy(%element_size, %rank, %fewer, %0, %1)
      : (i64, i64, i64, !llvm.struct<(ptr, ptr)>, !llvm.struct<(ptr, ptr)>) -> ()
  %next = llvm.add %index, %one : i64
  llvm.br ^test(%next : i64)
^end:
  llvm.return
}

llvm.func weak @memrefCopy(%element_size: i64, %source: !llvm.ptr, %target: !llvm.ptr) {
  %rank = llvm.load %source : !llvm.ptr -> i64
  %from = llvm.call @tahr.unpack(%element_size, %source) : (i64, !llvm.ptr) -> !llvm.struct<(ptr, ptr)>
  %to = llvm.call @tahr.unpack(%element_size, %target) : (i64, !llvm.ptr) -> !llvm.struct<(ptr, ptr)>
  llvm.call @tahr.copy(%element_size, %rank, %rank, %from, %to)
      : (i64, i64, i64, !llvm.struct<(ptr, ptr)>, !llvm.struct<(ptr, ptr)>) -> ()
  llvm.return
}

// With no pool, the caller runs all shares of a parallel loop.
llvm.func weak @tahr_run_shares(%body: !llvm.ptr, %captures: !llvm.ptr, %shares: i64, %threads: i64) {
  %first = llvm.mlir.constant(0 : i64) : i64
  llvm.call %body(%captures, %first, %shares) : !llvm.ptr, (!llvm.ptr, i64, i64) -> ()
  llvm.return
}
