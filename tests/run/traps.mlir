// Each entry point stops with a message at its line, after what it printed before.
// RUN: not terrace run %s --entry past_the_end 2>&1 | FileCheck %s --check-prefix END
// RUN: not terrace run %s --entry unused_load 2>&1 | FileCheck %s --check-prefix UNUSED
// RUN: not terrace run %s --entry next_row 2>&1 | FileCheck %s --check-prefix ROW
// RUN: not terrace run %s --entry divide --arg 1 --arg 0 2>&1 | FileCheck %s --check-prefix ZERO
// RUN: not terrace run %s --entry divide --arg -128 --arg -1 2>&1 | FileCheck %s --check-prefix OVERFLOW
// RUN: not terrace run %s --entry asserts 2>&1 | FileCheck %s --check-prefix ASSERT
// RUN: not terrace run %s --entry allocate --arg -1 2>&1 | FileCheck %s --check-prefix ALLOCATE
// RUN: not terrace run %s --entry allocate --arg 4294967296 2>&1 | FileCheck %s --check-prefix ALLOCATE
// RUN: not terrace run %s --entry forever 2>&1 | FileCheck %s --check-prefix FOREVER
// RUN: not terrace run %s --entry frees_twice 2>&1 | FileCheck %s --check-prefix FREE
// RUN: not terrace run %s --entry window --arg 6 2>&1 | FileCheck %s --check-prefix VIEW
// RUN: not terrace run %s --entry wide_load --arg 5 2>&1 | FileCheck %s --check-prefix VECTOR
// RUN: not terrace run %s --entry wrapping_bound --arg 9223372036854775807 2>&1 | FileCheck %s --check-prefix WRAP

func.func @past_the_end() {
  %m = memref.alloc() : memref<2xf32>
  %x = arith.constant 1.0 : f32
  // END: 0
  // END-NEXT: 1
  // END-NEXT: 2
  // END-NEXT: [[@LINE+3]]:5: error: index 2 is out of bounds for a dimension of size 2
  affine.for %i = 0 to 100 {
    vector.print %i : index
    affine.store %x, %m[%i] : memref<2xf32>
  }
  return
}

func.func @unused_load() {
  %m = memref.alloca() : memref<4xi32>
  // UNUSED: [[@LINE+1]]:8: error: index -1 is out of bounds
  %0 = affine.load %m[-1] : memref<4xi32>
  return
}

func.func @next_row(%m: memref<4x4xi32>) -> i32 {
  // ROW: [[@LINE+1]]:8: error: index 4 is out of bounds for a dimension of size 4
  %0 = affine.load %m[0, 4] : memref<4x4xi32>
  return %0 : i32
}

func.func @divide(%a: i8, %b: i8) -> i8 {
  // ZERO: [[@LINE+2]]:8: error: integer division by zero
  // OVERFLOW: [[@LINE+1]]:8: error: integer division overflows
  %0 = arith.divsi %a, %b : i8
  return %0 : i8
}

func.func @asserts() {
  %false = arith.constant false
  // ASSERT: [[@LINE+1]]:3: error: braces {} stay
  cf.assert %false, "braces {} stay"
  return
}

func.func @allocate(%n: index) -> memref<?x?xf32> {
  // ALLOCATE: [[@LINE+1]]:8: error: this buffer cannot be allocated
  %0 = memref.alloc(%n, %n) : memref<?x?xf32>
  return %0 : memref<?x?xf32>
}

func.func @forever() {
  // FOREVER: [[@LINE+1]]:3: error: recursion is more than 4000 calls deep
  call @forever() : () -> ()
  return
}

func.func @frees_twice() {
  %m = memref.alloc() : memref<4xf32>
  memref.dealloc %m : memref<4xf32>
  // FREE: [[@LINE+1]]:3: error: this buffer has been freed already
  memref.dealloc %m : memref<4xf32>
  return
}

func.func @window(%start: index) -> f32 {
  %m = memref.alloc() : memref<8xf32>
  // VIEW: [[@LINE+1]]:8: error: this view reaches outside its source
  %v = memref.subview %m[%start] [3] [1] : memref<8xf32> to memref<3xf32, strided<[1], offset: ?>>
  %0 = affine.load %v[0] : memref<3xf32, strided<[1], offset: ?>>
  return %0 : f32
}

func.func @wide_load(%start: index) {
  %m = memref.alloc() : memref<8xf32>
  // VECTOR: [[@LINE+1]]:8: error: this vector access reaches outside its buffer
  %0 = vector.load %m[%start] : memref<8xf32>, vector<4xf32>
  vector.print %0 : vector<4xf32>
  return
}

// In true integers this loop would be empty, but its lower bound wraps around.
func.func @wrapping_bound(%n: index) {
  %m = memref.alloc() : memref<8xindex>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %is_positive = arith.cmpi sge, %n, %c0 : index
  scf.if %is_positive {
    %start = arith.addi %n, %c1 : index
    scf.for %i = %start to %c8 step %c1 {
      // WRAP: [[@LINE+1]]:7: error: index -9223372036854775808 is out of bounds
      memref.store %i, %m[%i] : memref<8xindex>
    }
  }
  return
}
