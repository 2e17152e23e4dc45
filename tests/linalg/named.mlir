// The generic form shows the maps and the body that a name implies.
// RUN: terrace opt %s --mlir-print-op-generic | FileCheck %s

// CHECK: #[[IMAGE:.*]] = affine_map<(d0, d1, d2, d3) -> (d0, d1 * 2 + d3 * 3, d2)>

func.func @unsigned_product(%a: memref<4x8xi8>, %b: memref<8x2xi8>, %c: memref<4x2xi32>) {
  // CHECK: "linalg.matmul"
  // CHECK-NEXT: ^bb0(%[[A:.*]]: i8, %[[B:.*]]: i8, %[[OUT:.*]]: i32):
  // CHECK-NEXT: %[[WIDE_A:.*]] = "arith.extui"(%[[A]])
  // CHECK-NEXT: %[[WIDE_B:.*]] = "arith.extui"(%[[B]])
  // CHECK-NEXT: %[[PRODUCT:.*]] = "arith.muli"(%[[WIDE_A]], %[[WIDE_B]])
  // CHECK-NEXT: %[[SUM:.*]] = "arith.addi"(%[[OUT]], %[[PRODUCT]])
  // CHECK-NEXT: "linalg.yield"(%[[SUM]])
  linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : memref<4x8xi8>, memref<8x2xi8>) outs(%c : memref<4x2xi32>)
  return
}

func.func @strided_pooling(%signal: memref<1x10x4xf32>, %window: memref<2xf32>, %peaks: memref<1x4x4xf32>) {
  // CHECK: "linalg.pooling_nwc_max"
  // CHECK: "arith.maximumf"
  // CHECK: linalg.memoized_indexing_maps = [#[[IMAGE]],
  linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%signal, %window : memref<1x10x4xf32>, memref<2xf32>) outs(%peaks : memref<1x4x4xf32>)
  return
}
