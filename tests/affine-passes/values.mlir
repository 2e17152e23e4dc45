// Each pass keeps the result of a program that gives all of them something to do.
// RUN: terrace run %s --engine interp | FileCheck %s --match-full-lines
// RUN: terrace run %s --engine interp --pipeline affine-loop-fusion | FileCheck %s --match-full-lines
// RUN: terrace run %s --engine interp --pipeline affine-loop-fusion{maximal},affine-scalrep | FileCheck %s --match-full-lines
// RUN: terrace run %s --engine interp --pipeline "affine-loop-tile{tile-size=4 separate}" | FileCheck %s --match-full-lines
// RUN: terrace run %s --engine interp --pipeline affine-super-vectorize{virtual-vector-size=4,4} | FileCheck %s --match-full-lines
// RUN: terrace run %s --pipeline affine-loop-invariant-code-motion,affine-parallelize | FileCheck %s --match-full-lines

// CHECK: -1995042920
func.func @main() {
  %zero = arith.constant 0 : i32
  %prime = arith.constant 31 : i32
  %input = memref.alloc() : memref<7x6xi32>
  %blurred = memref.alloc() : memref<6x6xi32>
  %product = memref.alloc() : memref<6x6xi32>
  %hash = memref.alloca() : memref<i32>
  affine.for %i = 0 to 7 {
    affine.for %j = 0 to 6 {
      %0 = affine.apply affine_map<(d0, d1) -> ((d0 * 7 + d1 * 3) mod 11)>(%i, %j)
      %1 = arith.index_cast %0 : index to i32
      affine.store %1, %input[%i, %j] : memref<7x6xi32>
    }
  }
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 6 {
      %0 = affine.load %input[%i, %j] : memref<7x6xi32>
      %1 = affine.load %input[%i + 1, %j] : memref<7x6xi32>
      %2 = arith.addi %0, %1 : i32
      affine.store %2, %blurred[%i, %j] : memref<6x6xi32>
    }
  }
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 6 {
      affine.store %zero, %product[%i, %j] : memref<6x6xi32>
    }
  }
  affine.for %i = 0 to 6 {
    affine.for %k = 0 to 6 {
      affine.for %j = 0 to 6 {
        %0 = affine.load %blurred[%i, %k] : memref<6x6xi32>
        %1 = affine.load %input[%k, %j] : memref<7x6xi32>
        %2 = affine.load %product[%i, %j] : memref<6x6xi32>
        %3 = arith.muli %0, %1 : i32
        %4 = arith.addi %2, %3 : i32
        affine.store %4, %product[%i, %j] : memref<6x6xi32>
      }
    }
  }
  affine.store %zero, %hash[] : memref<i32>
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 6 {
      %0 = affine.load %hash[] : memref<i32>
      %1 = affine.load %product[%j, %i] : memref<6x6xi32>
      %2 = arith.muli %0, %prime : i32
      %3 = arith.addi %2, %1 : i32
      affine.store %3, %hash[] : memref<i32>
    }
  }
  %result = affine.load %hash[] : memref<i32>
  vector.print %result : i32
  return
}
