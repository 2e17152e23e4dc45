// RUN: terrace opt %s --resolve-shaped-type-result-dims | FileCheck %s

// CHECK-LABEL: @joined
// CHECK-NOT: tensor.concat
// CHECK: %[[FIRST:.*]] = tensor.dim %arg0, %c0
// CHECK-NEXT: %[[SUM:.*]] = affine.apply #{{.*}}()[%[[FIRST]], %arg1]
// CHECK-NEXT: return %[[SUM]], %c5
func.func @joined(%t: tensor<?x?xi8>, %n: index, %x: i8) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %tail = tensor.splat %x[%n] : tensor<?x5xi8>
  %both = tensor.concat dim(0) %t, %tail : (tensor<?x?xi8>, tensor<?x5xi8>) -> tensor<?x?xi8>
  %rows = tensor.dim %both, %c0 : tensor<?x?xi8>
  %columns = tensor.dim %both, %c1 : tensor<?x?xi8>
  return %rows, %columns : index, index
}

// CHECK-LABEL: @expanded
// CHECK: %[[ANY:.*]] = memref.dim %{{.*}}, %arg1
// CHECK-NEXT: return %arg1, %[[ANY]]
func.func @expanded(%m: memref<?xi8>, %n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %grid = memref.expand_shape %m [[0, 1]] output_shape [%n, 4] : memref<?xi8> into memref<?x4xi8>
  %rows = memref.dim %grid, %c0 : memref<?x4xi8>
  %any = memref.dim %grid, %n : memref<?x4xi8>
  return %rows, %any : index, index
}
