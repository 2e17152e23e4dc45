// RUN: terrace opt %s --affine-simplify-structures --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @sets
// CHECK-NEXT: affine.if affine_set<()[s0] : (s0 - 2 >= 0)>
// CHECK-NEXT: "tight"
// CHECK-NEXT: }
// CHECK-NEXT: "odd"
// CHECK-NEXT: affine.if affine_set<()[s0] : (s0 * s0 - 4 == 0)>
func.func @sets(%n: index) {
  affine.if affine_set<(d0) : (d0 >= 0, d0 * 2 - 3 >= 0, 1 >= 0)>(%n) {
    vector.print str "tight"
  }
  affine.if affine_set<(d0) : (d0 * 2 - 3 == 0)>(%n) {
    vector.print str "even"
  } else {
    vector.print str "odd"
  }
  // A product of symbols cannot be decided, so it stays.
  affine.if affine_set<()[s0] : (s0 * s0 - 4 == 0)>()[%n] {
    vector.print str "square"
  }
  return
}
