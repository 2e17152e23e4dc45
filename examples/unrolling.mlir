// pipeline: affine-loop-unroll{unroll-factor=4}, canonicalize
// view: diff
// stage: 1

// Unrolling repeats a loop's body, so that less
// time goes on counting and branching.
//
// Ten is not a multiple of four: a second loop
// takes the two iterations left over. With a
// factor of -1, no loop remains at all.
func.func @sum(%x: memref<10xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = 0 to 10
      iter_args(%total = %zero) -> i32 {
    %xi = affine.load %x[%i] : memref<10xi32>
    %next = arith.addi %total, %xi : i32
    affine.yield %next : i32
  }
  return %sum : i32
}
