// pipeline: affine-loop-fusion, affine-scalrep, canonicalize

// Fusion computes each square just where it is read, and then the buffer between the loops is not needed.
func.func @squares_plus_one(%x: memref<16xf32>, %y: memref<16xf32>) {
  %squares = memref.alloc() : memref<16xf32>
  %one = arith.constant 1.0 : f32
  affine.for %i = 0 to 16 {
    %0 = affine.load %x[%i] : memref<16xf32>
    %1 = arith.mulf %0, %0 : f32
    affine.store %1, %squares[%i] : memref<16xf32>
  }
  affine.for %i = 0 to 16 {
    %0 = affine.load %squares[%i] : memref<16xf32>
    %1 = arith.addf %0, %one : f32
    affine.store %1, %y[%i] : memref<16xf32>
  }
  return
}
