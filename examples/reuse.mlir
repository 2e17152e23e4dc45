// pipeline: cse
// view: diff
// stage: 1

// cse keeps one of each repeated computation.
//
// It knows that b + a is a + b, and that two
// loads agree if nothing is stored between them.
// The third load follows a store, so it stays.
func.func @main(%a: i32, %b: i32,
                %cell: memref<i32>) -> i32 {
  %ab = arith.addi %a, %b : i32
  %ba = arith.addi %b, %a : i32
  %square = arith.muli %ab, %ba : i32

  %first = memref.load %cell[] : memref<i32>
  %second = memref.load %cell[] : memref<i32>
  memref.store %square, %cell[] : memref<i32>
  %third = memref.load %cell[] : memref<i32>

  %twice = arith.addi %first, %second : i32
  %sum = arith.addi %twice, %third : i32
  return %sum : i32
}
