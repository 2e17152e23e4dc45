// pipeline: affine-parallelize
// view: iterations
// stage: 0

// Pascal's triangle: each number is the sum of
// two in the row above.
//
// Every dependence leads from one row to the
// next, and none runs along a row. So the pass
// makes the inner loop parallel, not the outer.
!table = memref<9x9xi32>

func.func @main() -> !table {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %t = memref.alloc() : !table
  linalg.fill ins(%zero : i32) outs(%t : !table)
  affine.store %one, %t[0, 1] : !table
  affine.for %i = 1 to 9 {
    affine.for %j = 1 to 9 {
      %a = affine.load %t[%i - 1, %j - 1] : !table
      %b = affine.load %t[%i - 1, %j] : !table
      %sum = arith.addi %a, %b : i32
      affine.store %sum, %t[%i, %j] : !table
    }
  }
  return %t : !table
}
