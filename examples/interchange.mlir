// pipeline: interchange-loops
// view: iterations
// stage: 1

// Running sums down each column, one column at a
// time. Rows are what lie together in memory, so
// each step of the inner loop leaps a whole row.
//
// The pass swaps the two loops: compare the order
// with that of the source. Each arrow still points
// forwards, so the result is the same, but the
// inner loop now walks along a row, and none of
// its iterations waits for another.
!matrix = memref<8x8xi32>

func.func @column_sums(%A: !matrix) {
  affine.for %j = 0 to 8 {
    affine.for %i = 1 to 8 {
      %up = affine.load %A[%i - 1, %j] : !matrix
      %here = affine.load %A[%i, %j] : !matrix
      %sum = arith.addi %up, %here : i32
      affine.store %sum, %A[%i, %j] : !matrix
    }
  }
  return
}
