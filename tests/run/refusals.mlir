// RUN: terrace opt %s --lower --split-input-file --allow-unregistered-dialect --verify-diagnostics -o -
// RUN: not terrace opt %s --lower --split-input-file --allow-unregistered-dialect 2>&1 | FileCheck %s

// CHECK: the pass that is missing is `tosa-to-linalg`
func.func @foreign(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{`tosa.abs` cannot be run}}
  %0 = "tosa.abs"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// CHECK: `arith.addi` gives the `index`
// CHECK: `arith.muli` takes the `i64`
// CHECK: `reconcile-unrealized-casts`
func.func @half_converted(%x: index) -> i64 {
  %0 = arith.addi %x, %x : index
  // expected-error @+1 {{from `index` to `i64` is left over from a conversion}}
  %1 = builtin.unrealized_conversion_cast %0 : index to i64
  %2 = arith.muli %1, %1 : i64
  return %2 : i64
}

// -----

// CHECK: at most 4096 elements
func.func @huge(%m: memref<?xf32>, %i: index) {
  // expected-error @+1 {{cannot be run on values of type `vector<1000000000xf32>`}}
  %0 = vector.load %m[%i] : memref<?xf32>, vector<1000000000xf32>
  vector.store %0, %m[%i] : memref<?xf32>, vector<1000000000xf32>
  return
}
