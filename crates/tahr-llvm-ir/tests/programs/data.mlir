// Globals of every kind, initialiser regions and constructors.
// OUTPUT: 6 0.5
// OUTPUT: 5 2.5
// OUTPUT: 77 0.1
// OUTPUT: 98 -3

!node = !llvm.struct<"Node", (i8, ptr, array<2 x f32>)>

llvm.mlir.global internal constant @format("%d %g\n\00")
llvm.mlir.global internal @table(dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>) {alignment = 64 : i64} : !llvm.array<2 x array<3 x i32>>
llvm.mlir.global private unnamed_addr constant @halves(dense<0.5> : tensor<3xf16>) : !llvm.array<3 x f16>
llvm.mlir.global internal @zeros(dense<0> : tensor<100000xi64>) : !llvm.array<100000 x i64>
llvm.mlir.global internal thread_local @started(0 : i32) : i32
llvm.mlir.global internal @tenth(0.1 : f32) : f32
llvm.mlir.global internal @packed([98 : i8, -3.0 : f64]) : !llvm.struct<packed (i8, f64)>
llvm.mlir.global internal @node() : !node {
  %empty = llvm.mlir.zero : !node
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %five = llvm.getelementptr inbounds %table[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x array<3 x i32>>
  %weight = llvm.mlir.constant(2.5 : f32) : f32
  %linked = llvm.insertvalue %five, %empty[1] : !node
  %whole = llvm.insertvalue %weight, %linked[2, 1] : !node
  llvm.return %whole : !node
}
llvm.mlir.global_ctors ctors = [@start], priorities = [200 : i32], data = [#llvm.zero]
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func @start() {
  %started = llvm.mlir.addressof @started : !llvm.ptr
  %own = "llvm.intr.threadlocal.address"(%started) : (!llvm.ptr) -> !llvm.ptr
  %mark = llvm.mlir.constant(77 : i32) : i32
  llvm.store %mark, %own : i32, !llvm.ptr
  llvm.return
}

llvm.func @show(%at: !llvm.ptr {llvm.readonly, llvm.align = 4 : i64}, %x: f64) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %n = llvm.load %at : !llvm.ptr -> i32
  llvm.call @printf(%format, %n, %x) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64) -> i32
  llvm.return
}

llvm.func @main() -> i32 {
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %last = llvm.getelementptr %table[5] : (!llvm.ptr) -> !llvm.ptr, i32
  %halves = llvm.mlir.addressof @halves : !llvm.ptr
  %all = llvm.load %halves : !llvm.ptr -> !llvm.array<3 x f16>
  %half = llvm.extractvalue %all[2] : !llvm.array<3 x f16>
  %pattern = llvm.bitcast %half : f16 to i16
  %bits = llvm.zext %pattern : i16 to i32
  %scale = llvm.mlir.constant(28672.0 : f64) : f64
  %count = llvm.uitofp %bits : i32 to f64
  %ratio = llvm.fdiv %count, %scale : f64
  llvm.call @show(%last, %ratio) : (!llvm.ptr, f64) -> ()

  %node = llvm.mlir.addressof @node : !llvm.ptr
  %fields = llvm.load %node : !llvm.ptr -> !node
  %link = llvm.extractvalue %fields[1] : !node
  %weight = llvm.extractvalue %fields[2, 1] : !node
  %wide = llvm.fpext %weight : f32 to f64
  llvm.call @show(%link, %wide) : (!llvm.ptr, f64) -> ()

  %started = llvm.mlir.addressof @started : !llvm.ptr
  %tenth = llvm.mlir.addressof @tenth : !llvm.ptr
  %small = llvm.load %tenth : !llvm.ptr -> f32
  %large = llvm.fpext %small : f32 to f64
  llvm.call @show(%started, %large) : (!llvm.ptr, f64) -> ()

  %packed = llvm.mlir.addressof @packed : !llvm.ptr
  %zeros = llvm.mlir.addressof @zeros : !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  "llvm.intr.memcpy"(%zeros, %packed, %one) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %second = llvm.getelementptr %packed[%one] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %unaligned = llvm.load %second {alignment = 1 : i64} : !llvm.ptr -> f64
  llvm.call @show(%zeros, %unaligned) : (!llvm.ptr, f64) -> ()
  %status = llvm.mlir.zero : i32
  llvm.return %status : i32
}
