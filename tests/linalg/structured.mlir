// RUN: terrace opt %s | FileCheck %s

#row = affine_map<(i, j) -> (i)>
#all = affine_map<(i, j) -> (i, j)>

// CHECK-LABEL: func.func @generic
func.func @generic(%rows: tensor<4x8xindex>, %zeros: tensor<4xindex>) -> tensor<4xindex> {
  // CHECK: linalg.generic {doc = "weighted sums", indexing_maps = [#map, #map1], iterator_types = ["parallel", "reduction"]}
  // CHECK-NEXT: ^bb0(%in: index, %out: index):
  %0 = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"], doc = "weighted sums"}
      ins(%rows : tensor<4x8xindex>) outs(%zeros : tensor<4xindex>) {
  ^bb0(%element: index, %sum: index):
    // CHECK-NEXT: linalg.index 1 : index
    %weight = linalg.index 1 : index
    %term = arith.muli %element, %weight : index
    %next = arith.addi %sum, %term : index
    linalg.yield %next : index
  } -> tensor<4xindex>
  return %0 : tensor<4xindex>
}

// A body of one operation is printed as its name, unless the operands are in another order.
// CHECK-LABEL: func.func @short_bodies
func.func @short_bodies(%a: memref<4x8xf32>, %sums: memref<4xf32>) {
  // CHECK: linalg.reduce { arith.addf } ins(%arg0 : memref<4x8xf32>) outs(%arg1 : memref<4xf32>) dimensions = [1]
  linalg.reduce ins(%a : memref<4x8xf32>) outs(%sums : memref<4xf32>) dimensions = [1] (%x: f32, %sum: f32) {
    %0 = arith.addf %sum, %x : f32
    linalg.yield %0 : f32
  }
  // CHECK: linalg.map ins(
  // CHECK-NEXT: (%in: f32, %in_0: f32, %init: f32) {
  linalg.map ins(%a, %a : memref<4x8xf32>, memref<4x8xf32>) outs(%a : memref<4x8xf32>) (%x: f32, %y: f32, %old: f32) {
    %0 = arith.subf %y, %x : f32
    linalg.yield %0 : f32
  }
  return
}

// CHECK-LABEL: func.func @padded_tiles
func.func @padded_tiles(%a: tensor<5x16xf32>, %b: tensor<2x2x4x8xf32>, %zero: f32) -> tensor<2x2x4x8xf32> {
  // CHECK: %pack = linalg.pack %arg0 padding_value(%arg2 : f32) inner_dims_pos = [0, 1] inner_tiles = [4, 8] into %arg1
  %0 = linalg.pack %a padding_value(%zero : f32) inner_dims_pos = [0, 1] inner_tiles = [4, 8] into %b
      : tensor<5x16xf32> -> tensor<2x2x4x8xf32>
  return %0 : tensor<2x2x4x8xf32>
}
