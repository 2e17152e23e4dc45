// RUN: terrace opt %s --linalg-generalize-named-ops --linalg-fold-unit-extent-dims | FileCheck %s --check-prefixes CHECK,RESHAPES
// RUN: terrace opt %s --linalg-generalize-named-ops --linalg-fold-unit-extent-dims=use-rank-reducing-slices | FileCheck %s --check-prefixes CHECK,SLICES

// CHECK-LABEL: @outer_product(
// RESHAPES: tensor.collapse_shape %arg0 {{.*}} into tensor<?xf32>
// SLICES: tensor.extract_slice %arg0{{.*}} to tensor<?xf32>
// CHECK: linalg.generic {{.*}} iterator_types = ["parallel"]} ins({{.*}} : tensor<?xf32>, tensor<f32>, tensor<?xf32>)
// RESHAPES: tensor.expand_shape
// SLICES: tensor.insert_slice
func.func @outer_product(%a: tensor<?x1xf32>, %b: tensor<1x1xf32>, %c: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<?x1xf32>, tensor<1x1xf32>) outs(%c : tensor<?x1xf32>) -> tensor<?x1xf32>
  return %0 : tensor<?x1xf32>
}

// CHECK-LABEL: @buffers(
// RESHAPES: memref.collapse_shape
// SLICES: memref.subview
// CHECK: iterator_types = ["parallel"]
func.func @buffers(%x: f32, %m: memref<1x8xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<1x8xf32>)
  return
}

// With the window gone, the loop would take its length from the signal, which may be longer.
// CHECK-LABEL: @window_of_one(
// CHECK-NEXT: iterator_types = ["parallel", "reduction"]
func.func @window_of_one(%signal: memref<?xf32>, %filter: memref<1xf32>, %out: memref<?xf32>) {
  linalg.conv_1d ins(%signal, %filter : memref<?xf32>, memref<1xf32>) outs(%out : memref<?xf32>)
  return
}

// CHECK-LABEL: @partly_updated(
// CHECK-NEXT: outs(%arg0 :
func.func @partly_updated(%t: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]} outs(%t : tensor<3x3xf32>) {
  ^bb0(%old: f32):
    %1 = arith.negf %old : f32
    linalg.yield %1 : f32
  } -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// CHECK-LABEL: @padding(
// CHECK: tensor.pad %{{.*}} low[2] high[0]
func.func @padding(%t: tensor<1x1xf32>, %x: f32) -> tensor<1x3xf32> {
  %0 = tensor.pad %t low[0, 2] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<1x1xf32> to tensor<1x3xf32>
  return %0 : tensor<1x3xf32>
}

// CHECK-LABEL: @slice(
// RESHAPES-NEXT: tensor.extract_slice {{.*}} to tensor<3xf32>
// SLICES-NEXT: tensor.extract_slice {{.*}} to tensor<1x3xf32>
func.func @slice(%t: tensor<4x4xf32>) -> tensor<1x3xf32> {
  %0 = tensor.extract_slice %t[1, 0] [1, 3] [1, 1] : tensor<4x4xf32> to tensor<1x3xf32>
  return %0 : tensor<1x3xf32>
}
