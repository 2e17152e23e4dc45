// pipeline: affine-loop-fusion, affine-scalrep, canonicalize
// view: diff
// stage: 1

// y = x * x + 1, in two loops.
//
// Fusion computes each square just where it is
// read, and the buffer between the loops shrinks
// to one element. The next pass hands that over
// as a value, and the buffer goes.
!row = memref<16xf32>

func.func @squares_plus_one(%x: !row, %y: !row) {
  %squares = memref.alloc() : !row
  %one = arith.constant 1.0 : f32
  affine.for %i = 0 to 16 {
    %xi = affine.load %x[%i] : !row
    %square = arith.mulf %xi, %xi : f32
    affine.store %square, %squares[%i] : !row
  }
  affine.for %i = 0 to 16 {
    %square = affine.load %squares[%i] : !row
    %sum = arith.addf %square, %one : f32
    affine.store %sum, %y[%i] : !row
  }
  return
}
