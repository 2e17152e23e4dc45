// RUN: terrace opt %s --control-flow-sink | FileCheck %s

// CHECK-LABEL: @branches
// CHECK-NEXT: memref.load
// CHECK-NEXT: arith.subi
// CHECK-NEXT: scf.if
// CHECK-NEXT:   arith.addi
// CHECK-NEXT:   arith.muli
// CHECK-NEXT:   scf.yield
func.func @branches(%c: i1, %m: memref<i32>) -> i32 {
  %read = memref.load %m[] : memref<i32>
  %sum = arith.addi %read, %read : i32
  %both = arith.subi %read, %read : i32
  %product = arith.muli %sum, %both : i32
  %0 = scf.if %c -> i32 {
    scf.yield %product : i32
  } else {
    scf.yield %both : i32
  }
  return %0 : i32
}

// CHECK-LABEL: @symbol
// CHECK-NEXT: arith.index_cast
func.func @symbol(%c: i1, %n: i32) {
  %bound = arith.index_cast %n : i32 to index
  scf.if %c {
    affine.for %i = 0 to %bound {
    }
  }
  return
}
