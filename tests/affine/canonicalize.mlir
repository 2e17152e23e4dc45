// RUN: terrace opt %s --canonicalize --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @into_users
func.func @into_users(%data: memref<?x?xf32>, %n: index, %x: f32) {
  %one = arith.constant 1 : index
  %last = affine.apply affine_map<(n) -> (n - 1)>(%n)
  // CHECK-NEXT: affine.for %[[I:.*]] = 0 to affine_map<()[s0] -> (s0 - 1)>()[%arg1] {
  affine.for %i = 0 to %last {
    %row = affine.apply affine_map<(i) -> (i * 4)>(%i)
    // CHECK-NEXT: affine.if affine_set<(d0)[s0] : (d0 * 4 - s0 >= 0)>(%[[I]])[%arg1] {
    affine.if affine_set<(row, n) : (row >= n)>(%row, %n) {
      // CHECK-NEXT: affine.store %arg2, %arg0[%[[I]] * 5, 1]
      affine.store %x, %data[%row + %i, %one] : memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @within_a_tile
func.func @within_a_tile(%data: memref<?x32xf32>, %n: index, %x: f32) {
  // CHECK-NEXT: affine.for %[[TILE:.*]] = 0 to
  affine.for %tile = 0 to %n step 32 {
    // CHECK-NEXT: affine.for %[[I:.*]] = 0 to
    affine.for %i = 0 to 32 {
      // CHECK-NEXT: affine.store %arg2, %arg0[%[[TILE]] floordiv 32, %[[I]]]
      affine.store %x, %data[(%tile + %i) floordiv 32, (%tile + %i) mod 32] : memref<?x32xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @extremes
func.func @extremes(%n: index) -> (index, index) {
  // CHECK-NEXT: %[[SEVEN:.*]] = arith.constant 7 : index
  // CHECK-NEXT: %[[MIN:.*]] = affine.min affine_map<()[s0] -> (16, s0, s0 * 2)>()[%arg0]
  // CHECK-NEXT: return %[[SEVEN]], %[[MIN]]
  %three = arith.constant 3 : index
  %known = affine.max affine_map<(x) -> (x * 2 + 1, 5)>(%three)
  %inner = affine.min affine_map<(n) -> (n * 2, 16)>(%n)
  %outer = affine.min affine_map<(a, n) -> (a, n, 16)>(%inner, %n)
  return %known, %outer : index, index
}

// The product of two dimensions cannot be written, so the factor stays a symbol.
// CHECK-LABEL: func.func @varying_factor
func.func @varying_factor(%data: memref<?xindex>, %n: index) {
  scf.forall (%i) in (%n) {
    // CHECK: %[[NEXT:.*]] = affine.apply affine_map<(d0) -> (d0 + 1)>
    // CHECK: affine.apply affine_map<(d0)[s0] -> (d0 * s0)>(%{{.*}})[%[[NEXT]]]
    %next = affine.apply affine_map<(i) -> (i + 1)>(%i)
    %product = affine.apply affine_map<(i)[next] -> (i * next)>(%i)[%next]
    memref.store %product, %data[%i] : memref<?xindex>
  }
  return
}

// In a module, a value may be defined in terms of itself.
// CHECK: %[[RING:.*]] = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%[[RING]]]
%ring = affine.apply affine_map<(x) -> (x + 1)>(%ring)
