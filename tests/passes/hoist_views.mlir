// RUN: terrace opt %s --loop-invariant-code-motion | FileCheck %s
// RUN: terrace opt %s --affine-loop-invariant-code-motion | FileCheck %s
// RUN: terrace run %s | FileCheck %s --check-prefix=OUT

// A view that may be out of bounds stays in a loop that may not run.
// CHECK-LABEL: @rows
//       CHECK: memref.subview %{{.*}}[1, 0]
//  CHECK-NEXT: affine.for
//  CHECK-NEXT:   memref.subview
//       CHECK: memref.subview
//  CHECK-NEXT: affine.for %{{.*}} = 0 to 2
func.func private @rows(%m: memref<2x2xi32>, %trips: index, %far: index, %near: index) {
  affine.for %i = 0 to %trips {
    %known = memref.subview %m[1, 0] [1, 2] [1, 1] : memref<2x2xi32> to memref<2xi32, strided<[1], offset: 2>>
    %unknown = memref.subview %m[%far, 0] [1, 2] [1, 1] : memref<2x2xi32> to memref<2xi32, strided<[1], offset: ?>>
    memref.copy %known, %unknown : memref<2xi32, strided<[1], offset: 2>> to memref<2xi32, strided<[1], offset: ?>>
  }
  affine.for %i = 0 to 2 {
    %row = memref.subview %m[%near, 0] [1, 2] [1, 1] : memref<2x2xi32> to memref<2xi32, strided<[1], offset: ?>>
    %x = arith.index_cast %i : index to i32
    affine.store %x, %row[%i] : memref<2xi32, strided<[1], offset: ?>>
  }
  return
}

// OUT: done
func.func @main() {
  %m = memref.alloca() : memref<2x2xi32>
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  call @rows(%m, %c0, %c9, %c0) : (memref<2x2xi32>, index, index, index) -> ()
  vector.print str "done\n"
  return
}
