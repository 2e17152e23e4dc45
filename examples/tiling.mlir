// pipeline: affine-loop-tile{tile-size=4}
// view: iterations
// stage: 1

// A transpose reads along rows but writes down
// columns. Tiling visits the same points a small
// square at a time, so that the pieces of both
// arrays in use stay in the cache.
//
// Compare the order with that of the source, and
// try a size that does not divide 8.
!matrix = memref<8x8xi32>

func.func @transpose(%A: !matrix, %B: !matrix) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %a = affine.load %A[%i, %j] : !matrix
      affine.store %a, %B[%j, %i] : !matrix
    }
  }
  return
}
