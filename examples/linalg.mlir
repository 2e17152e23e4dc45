// pipeline: linalg-generalize-named-ops, convert-linalg-to-affine-loops
// view: diff
// stage: 1

// C += A * B, as one operation.
//
// The first pass spells out what the name stands
// for: three loops, a map from their counters to
// the element of each operand, and a body. The
// second writes those loops.
func.func @matmul(%A: memref<2x3xi32>,
                  %B: memref<3x4xi32>,
                  %C: memref<2x4xi32>) {
  linalg.matmul
      ins(%A, %B : memref<2x3xi32>, memref<3x4xi32>)
      outs(%C : memref<2x4xi32>)
  return
}
