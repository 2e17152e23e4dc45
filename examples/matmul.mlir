// pipeline: lower-affine, canonicalize
// view: diff
// stage: 1

// C += A * B, on generated inputs.
//
// With j innermost, B and C are read along their
// rows, so neighbouring iterations fit in one
// vector. Every index is provably in range, so no
// bounds check is left in the WebAssembly.
//
// lower-affine shows the plain loops and loads
// that the affine ones stand for.
!matrix = memref<32x32xf64>

func.func @matmul(%A: !matrix, %B: !matrix,
                  %C: !matrix) {
  affine.for %i = 0 to 32 {
    affine.for %k = 0 to 32 {
      affine.for %j = 0 to 32 {
        %a = affine.load %A[%i, %k] : !matrix
        %b = affine.load %B[%k, %j] : !matrix
        %c = affine.load %C[%i, %j] : !matrix
        %product = arith.mulf %a, %b : f64
        %sum = arith.addf %c, %product : f64
        affine.store %sum, %C[%i, %j] : !matrix
      }
    }
  }
  return
}
