// RUN: terrace opt %s --linalg-generalize-named-ops | FileCheck %s --check-prefix GENERIC
// RUN: terrace opt %s --linalg-generalize-named-ops --linalg-specialize-generic-ops | FileCheck %s

// GENERIC: affine_map<(d0, d1, d2, d3) -> (d0, d1 * 2 + d3 * 3, d2)>
// GENERIC-LABEL: @round_trip(
// GENERIC-COUNT-4: linalg.generic
// CHECK-LABEL: @round_trip(
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: linalg.pooling_nwc_max_unsigned {dilations = dense<3> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
// CHECK-NEXT: linalg.transpose {{.*}} permutation = [2, 0, 1]
// CHECK-NEXT: linalg.broadcast {{.*}} dimensions = [0, 2]
func.func @round_trip(%x: i32, %a: memref<?x?x?xi32>, %b: memref<?x?x?xi32>, %window: memref<?xi32>) {
  linalg.fill ins(%x : i32) outs(%b : memref<?x?x?xi32>)
  linalg.pooling_nwc_max_unsigned {dilations = dense<3> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
      ins(%a, %window : memref<?x?x?xi32>, memref<?xi32>) outs(%b : memref<?x?x?xi32>)
  linalg.transpose ins(%b : memref<?x?x?xi32>) outs(%a : memref<?x?x?xi32>) permutation = [2, 0, 1]
  linalg.broadcast ins(%window : memref<?xi32>) outs(%b : memref<?x?x?xi32>) dimensions = [0, 2]
  return
}

#product = {
  indexing_maps = [affine_map<(k, m, n) -> (m, k)>, affine_map<(k, m, n) -> (n, k)>, affine_map<(k, m, n) -> (m, n)>],
  iterator_types = ["reduction", "parallel", "parallel"]
}

// CHECK-LABEL: @transposed_and_unsigned(
// CHECK-NEXT: linalg.matmul indexing_maps = {{.*}} {cast = #linalg.type_fn<cast_unsigned>}
func.func @transposed_and_unsigned(%a: memref<4x4xi8>, %b: memref<4x4xi8>, %c: memref<4x4xi32>) {
  linalg.generic #product ins(%a, %b : memref<4x4xi8>, memref<4x4xi8>) outs(%c : memref<4x4xi32>) {
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %0 = arith.extui %x : i8 to i32
    %1 = arith.extui %y : i8 to i32
    %2 = arith.muli %1, %0 : i32
    %3 = arith.addi %2, %sum : i32
    linalg.yield %3 : i32
  }
  return
}

// CHECK-LABEL: @more_than_a_product(
// CHECK-NEXT: linalg.generic
func.func @more_than_a_product(%a: memref<4x4xf32>, %b: memref<4x4xf32>, %c: memref<4x4xf32>) {
  linalg.generic #product ins(%a, %b : memref<4x4xf32>, memref<4x4xf32>) outs(%c : memref<4x4xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %0 = arith.negf %x : f32
    %1 = arith.mulf %0, %y : f32
    %2 = arith.addf %sum, %1 : f32
    linalg.yield %2 : f32
  }
  return
}

// CHECK-LABEL: @row_minus_matrix(
// CHECK: %[[ROWS:.*]] = linalg.broadcast ins(%arg1
// CHECK: linalg.sub ins(%[[ROWS]], %arg0
func.func @row_minus_matrix(%a: tensor<2x3xf32>, %row: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]
  } ins(%a, %row : tensor<2x3xf32>, tensor<3xf32>) outs(%a : tensor<2x3xf32>) {
  ^bb0(%x: f32, %y: f32, %out: f32):
    %1 = arith.subf %y, %x : f32
    linalg.yield %1 : f32
  } -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}
