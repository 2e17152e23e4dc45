// RUN: terrace opt %s | FileCheck %s
// RUN: terrace opt %s --mlir-elide-elementsattrs-if-larger=2 | FileCheck %s --check-prefix=ELEMENTS
// RUN: terrace opt %s --mlir-elide-resource-strings-if-larger=8 | FileCheck %s --check-prefix=RESOURCES
// RUN: terrace opt %s --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=LOCATIONS

func.func @f() {
  // ELEMENTS: dense_resource<__elided__> : tensor<3xi8>
  %0 = arith.constant dense<[1, 2, 3]> : tensor<3xi8>
  // ELEMENTS: sparse<1, 7> : tensor<100xi8>
  %1 = arith.constant sparse<[[1]], [7]> : tensor<100xi8>
  %2 = arith.constant dense_resource<weights> : tensor<2xi8>
  // LOCATIONS: affine.for %arg0 loc("counter") = 0 to 4
  affine.for %i loc("counter") = 0 to 4 {
  }
  return
}

// CHECK: weights: "0x010000000A0B"
// CHECK-NOT: unused
// CHECK: external_resources
// CHECK: checked: true
// RESOURCES-NOT: dialect_resources
// RESOURCES: checked: true
{-#
  external_resources: { tool: { checked: true } },
  dialect_resources: { builtin: { weights: "0x010000000a0b", unused: "0x0100000000" } }
#-}
