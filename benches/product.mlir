// Prints the seconds of a product of two matrices of 1024 x 1024, and one of its elements.
func.func private @rtclock() -> f64

func.func @main() {
  %A = memref.alloc() : memref<1024x1024xf64>
  %B = memref.alloc() : memref<1024x1024xf64>
  %C = memref.alloc() : memref<1024x1024xf64>
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to 1024 {
      %mixed = affine.apply affine_map<(i, j) -> ((i * 7 + j * 3) mod 16)>(%i, %j)
      %whole = arith.index_cast %mixed : index to i32
      %number = arith.sitofp %whole : i32 to f64
      affine.store %number, %A[%i, %j] : memref<1024x1024xf64>
      affine.store %number, %B[%i, %j] : memref<1024x1024xf64>
      affine.store %number, %C[%i, %j] : memref<1024x1024xf64>
    }
  }
  %start = call @rtclock() : () -> f64
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to 1024 {
      affine.for %k = 0 to 1024 {
        %a = affine.load %A[%i, %k] : memref<1024x1024xf64>
        %b = affine.load %B[%k, %j] : memref<1024x1024xf64>
        %c = affine.load %C[%i, %j] : memref<1024x1024xf64>
        %term = arith.mulf %a, %b fastmath<reassoc,contract> : f64
        %sum = arith.addf %c, %term fastmath<reassoc,contract> : f64
        affine.store %sum, %C[%i, %j] : memref<1024x1024xf64>
      }
    }
  }
  %end = call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  vector.print %seconds : f64
  %corner = affine.load %C[1023, 1023] : memref<1024x1024xf64>
  vector.print %corner : f64
  return
}
