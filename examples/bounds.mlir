// pipeline: lower-affine, insert-checks, prove-bounds
// view: diff
// stage: 3

// Counts how often each number occurs.
//
// Every access gets a bounds check. prove-bounds
// erases that of %i, which is always in range.
// %n comes from the data, so it must be checked,
// but once is enough for the load and the store.
!data = memref<32xindex>
!bins = memref<8xi32>

func.func @histogram(%data: !data) -> !bins {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %bins = memref.alloc() : !bins
  linalg.fill ins(%zero : i32) outs(%bins : !bins)
  affine.for %i = 0 to 32 {
    %n = affine.load %data[%i] : !data
    %old = memref.load %bins[%n] : !bins
    %new = arith.addi %old, %one : i32
    memref.store %new, %bins[%n] : !bins
  }
  return %bins : !bins
}
