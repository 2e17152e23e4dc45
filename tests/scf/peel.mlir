// RUN: terrace opt %s --scf-for-loop-peeling | FileCheck %s
// RUN: terrace run %s --engine interp | FileCheck %s --check-prefix VALUE --match-full-lines
// RUN: terrace run %s --engine interp --pipeline scf-for-loop-peeling | FileCheck %s --check-prefix VALUE --match-full-lines
// RUN: terrace run %s --engine interp --pipeline scf-for-loop-peeling{peel-front} | FileCheck %s --check-prefix VALUE --match-full-lines
// RUN: terrace run %s --engine interp --pipeline scf-for-to-while | FileCheck %s --check-prefix VALUE --match-full-lines

// CHECK-LABEL: @covered
// CHECK: scf.for
// CHECK-NOT: affine.min
// CHECK: scf.for
// CHECK-NEXT: scf.if
// CHECK-NOT: affine.min
func.func private @covered(%lower: index, %upper: index, %step: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = scf.for %i = %lower to %upper step %step iter_args(%sum = %c0) -> index {
    %size = affine.min affine_map<(i)[end, step] -> (step, end - i)>(%i)[%upper, %step]
    %next = arith.addi %sum, %size : index
    scf.yield %next : index
  }
  return %0 : index
}

// A size is not negative, so no test is needed. The minimum may be either of its two, in a whole step.
// CHECK-LABEL: @sized
// CHECK: scf.for
// CHECK-NEXT: affine.min
// CHECK: scf.for
// CHECK-NEXT: affine.apply
func.func private @sized(%m: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c4 {
    %size = affine.min affine_map<(i)[end] -> (4, end - i - 1)>(%i)[%n]
    vector.print %size : index
  }
  return
}

// CHECK-LABEL: @even
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK: return
func.func private @even(%n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %end = affine.apply affine_map<()[n] -> (n * 8)>()[%n]
  scf.for %i = %c0 to %end step %c4 {
    vector.print %i : index
  }
  return
}

// VALUE: 11
// VALUE-NEXT: 0
// VALUE-NEXT: 0
// VALUE-NEXT: -100
// VALUE-NEXT: 20
func.func @main() {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c14 = arith.constant 14 : index
  %0 = call @covered(%c3, %c14, %c4) : (index, index, index) -> index
  vector.print %0 : index
  %1 = call @covered(%c14, %c3, %c4) : (index, index, index) -> index
  vector.print %1 : index
  %2 = call @covered(%c3, %c3, %c4) : (index, index, index) -> index
  vector.print %2 : index
  %low = arith.constant -100 : i8
  %high = arith.constant 40 : i8
  %stride = arith.constant 120 : i8
  %c-3 = arith.constant -3 : i8
  scf.for %i = %low to %c-3 step %stride : i8 {
    vector.print %i : i8
  }
  %c20 = arith.constant 20 : i8
  scf.for %i = %c20 to %high step %high : i8 {
    vector.print %i : i8
  }
  return
}
