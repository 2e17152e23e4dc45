// pipeline: lower-affine, insert-checks
// view: diff
// stage: 2

// This loop runs once too often.
//
// insert-checks puts a test before the load, so
// the run stops at that line and does not read
// whatever lies beyond the buffer. Change the 5
// to 4 to mend it.
func.func @sum(%x: memref<4xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = 0 to 5
      iter_args(%total = %zero) -> i32 {
    %xi = memref.load %x[%i] : memref<4xi32>
    %next = arith.addi %total, %xi : i32
    affine.yield %next : i32
  }
  return %sum : i32
}
