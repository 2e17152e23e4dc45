// RUN: terrace opt %s --canonicalize=test-convergence --mlir-print-local-scope | FileCheck %s

memref.global "private" constant @table : memref<2xi8> = dense<[5, 6]>

// An even number of swaps is not one swap, and a loop that may not run may give its initial value.
// CHECK-LABEL: @empty_loops
// CHECK: %[[TWICE:.*]]:2 = affine.for %{{.*}} = 0 to 2
// CHECK: %[[MAYBE:.*]] = affine.for
// CHECK: return %arg1, %[[TWICE]]#0, %[[MAYBE]], %arg0
func.func @empty_loops(%x: i8, %y: i8, %n: index) -> (i8, i8, i8, i8) {
  %once:2 = affine.for %i = 0 to 1 iter_args(%a = %x, %b = %y) -> (i8, i8) { affine.yield %b, %a : i8, i8 }
  %twice:2 = affine.for %i = 0 to 2 iter_args(%a = %x, %b = %y) -> (i8, i8) { affine.yield %b, %a : i8, i8 }
  %maybe = affine.for %i = 0 to %n iter_args(%a = %x) -> i8 { affine.yield %y : i8 }
  %never = affine.for %i = 3 to 1 iter_args(%a = %x) -> i8 { affine.yield %y : i8 }
  return %once#0, %twice#0, %maybe, %never : i8, i8, i8, i8
}

// CHECK-LABEL: @constant_loads
// CHECK: %[[OUTSIDE:.*]] = affine.load %{{.*}}[2]
// CHECK: return %c6_i8, %[[OUTSIDE]]
func.func @constant_loads() -> (i8, i8) {
  %m = memref.get_global @table : memref<2xi8>
  %0 = affine.load %m[1] : memref<2xi8>
  %1 = affine.load %m[2] : memref<2xi8>
  return %0, %1 : i8, i8
}

// CHECK-LABEL: @digits
// CHECK-NEXT: %[[SPLIT:.*]]:2 = affine.delinearize_index %arg0 into (2, 15)
// CHECK-NEXT: %[[JOINED:.*]] = affine.linearize_index [%arg1, %[[SPLIT]]#1] by (15)
// CHECK-NEXT: return %[[JOINED]], %arg0
func.func @digits(%i: index, %j: index) -> (index, index) {
  %0:4 = affine.delinearize_index %i into (2, 1, 3, 5) : index, index, index, index
  %1 = affine.linearize_index [%j, %0#2, %0#3] by (3, 5) : index
  %2:2 = affine.delinearize_index %i into (8) : index, index
  %3 = affine.apply affine_map<(d0, d1) -> (d0 * 8 + d1)>(%2#0, %2#1)
  return %1, %3 : index, index
}

// Unless the digits are disjoint, the second may carry into the first.
// CHECK-LABEL: @round_trips
// CHECK: %[[CARRIED:.*]]:2 = affine.delinearize_index
// CHECK: return %arg1, %[[CARRIED]]#1
func.func @round_trips(%i: index, %j: index) -> (index, index) {
  %0 = affine.linearize_index disjoint [%i, %j] by (8) : index
  %1:2 = affine.delinearize_index %0 into (8) : index, index
  %2 = affine.linearize_index [%i, %j] by (8) : index
  %3:2 = affine.delinearize_index %2 into (8) : index, index
  return %1#1, %3#1 : index, index
}

// CHECK-LABEL: @zero_extent
// CHECK: affine.delinearize_index %c1 into (%c0)
func.func @zero_extent() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0:2 = affine.delinearize_index %c1 into (%c0) : index, index
  return %0#0 : index
}
