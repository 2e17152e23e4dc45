// pipeline: affine-super-vectorize{virtual-vector-size=4}
// view: diff
// stage: 1

// Squares sixteen numbers, four at a time.
//
// The loop now steps by 4. Its load and store
// become transfers of a vector, and the product
// is the same operation on a wider type.
!row = memref<16xf32>

func.func @squares(%x: !row, %y: !row) {
  affine.for %i = 0 to 16 {
    %xi = affine.load %x[%i] : !row
    %square = arith.mulf %xi, %xi : f32
    affine.store %square, %y[%i] : !row
  }
  return
}
