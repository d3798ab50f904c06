// Intrinsics on scalars and vectors, several of them at two types.
// OUTPUT: 28 3
// OUTPUT: 1 14
// OUTPUT: 127 7
// OUTPUT: 18 22

llvm.mlir.global internal constant @format("%d %g\n\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func @show(%n: i32, %x: f32) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %wide = llvm.fpext %x : f32 to f64
  llvm.call @printf(%format, %n, %wide) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64) -> i32
  llvm.return
}

llvm.func @main() -> i32 {
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %c3 = llvm.mlir.constant(3 : i32) : i32
  %c8 = llvm.mlir.constant(8 : i32) : i32
  %zero = llvm.mlir.zero : i32
  %nine = llvm.mlir.constant(9.0 : f32) : f32
  %leading = "llvm.intr.ctlz"(%c8) <{is_zero_poison = false}> : (i32) -> i32
  %root = llvm.intr.sqrt(%nine) {fastmathFlags = #llvm.fastmath<nnan, ninf>} : (f32) -> f32
  llvm.call @show(%leading, %root) : (i32, f32) -> ()

  %big = llvm.mlir.constant(100 : i8) : i8
  %checked = "llvm.intr.sadd.with.overflow"(%big, %big) : (i8, i8) -> !llvm.struct<(i8, i1)>
  %wrapped = llvm.extractvalue %checked[1] : !llvm.struct<(i8, i1)>
  %flag = llvm.select %wrapped, %c1, %zero {fastmathFlags = #llvm.fastmath<fast>} : i1, i32
  %squares = llvm.mlir.constant(dense<[1.0, 4.0, 9.0, 25.0]> : vector<4xf32>) : vector<4xf32>
  %roots = llvm.intr.sqrt(%squares) : (vector<4xf32>) -> vector<4xf32>
  %total = "llvm.intr.vector.reduce.fadd"(%root, %roots) : (f32, vector<4xf32>) -> f32
  llvm.call @show(%flag, %total) : (i32, f32) -> ()

  %clamped = llvm.intr.sadd.sat(%big, %big) : (i8, i8) -> i8
  %widened = llvm.sext %clamped : i8 to i32
  %cell = llvm.alloca %c1 x vector<4xf32> : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %cell : !llvm.ptr
  %sevens = llvm.mlir.constant(dense<7.0> : vector<4xf32>) : vector<4xf32>
  %mask = llvm.intr.get.active.lane.mask %zero, %c3 : i32, i32 to vector<4xi1>
  llvm.intr.masked.store %roots, %cell, %mask {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
  %read = llvm.intr.masked.load %cell, %mask, %sevens {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  %most = llvm.intr.vector.reduce.fmax(%read) : (vector<4xf32>) -> f32
  llvm.call @show(%widened, %most) : (i32, f32) -> ()

  %steps = llvm.intr.stepvector : vector<4xi32>
  %places = llvm.getelementptr %cell[%steps] : (!llvm.ptr, vector<4xi32>) -> vector<4x!llvm.ptr>, f32
  %gathered = llvm.intr.masked.gather %places, %mask {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>) -> vector<4xf32>
  %swapped = llvm.shufflevector %gathered, %sevens [2, 4, -1] : vector<4xf32>
  %three = llvm.extractelement %swapped[%zero : i32] : vector<3xf32>
  %seven = llvm.extractelement %swapped[%c1 : i32] : vector<3xf32>
  %unit = llvm.sitofp %c1 : i32 to f32
  %fused = llvm.intr.fma(%three, %seven, %unit) : (f32, f32, f32) -> f32
  llvm.intr.lifetime.end %cell : !llvm.ptr
  %threes = llvm.mlir.constant(dense<3> : vector<4xi32>) : vector<4xi32>
  %tripled = llvm.mul %steps, %threes : vector<4xi32>
  %sum = "llvm.intr.vector.reduce.add"(%tripled) : (vector<4xi32>) -> i32
  llvm.intr.assume %wrapped ["align"(%cell, %c8 : !llvm.ptr, i32)] : i1
  llvm.call @show(%sum, %fused) : (i32, f32) -> ()
  llvm.return %zero : i32
}
