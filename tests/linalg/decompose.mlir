// RUN: terrace opt %s --decompose-linalg | FileCheck %s --check-prefixes CHECK,EXACT
// RUN: terrace opt %s --decompose-linalg=allow-reassociation | FileCheck %s --check-prefixes CHECK,FAST

// CHECK-LABEL: @softmax(
// CHECK-NOT: linalg.softmax
// CHECK: arith.maximumf
// CHECK: math.exp
// CHECK: arith.addf
// CHECK: arith.divf
func.func @softmax(%t: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %0 = linalg.softmax dimension(1) ins(%t : tensor<?x8xf32>) outs(%t : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %0 : tensor<?x8xf32>
}

// CHECK-LABEL: @softmax_in_place(
// CHECK-COUNT-2: memref.alloc() : memref<8xf32>
// CHECK-COUNT-2: memref.dealloc
func.func @softmax_in_place(%m: memref<?x8xf32>) {
  linalg.softmax dimension(0) ins(%m : memref<?x8xf32>) outs(%m : memref<?x8xf32>)
  return
}

// CHECK-LABEL: @pack(
// CHECK: linalg.fill {{.*}} -> tensor<8x3xf32>
// CHECK: tensor.insert_slice
// CHECK: tensor.expand_shape {{.*}} into tensor<2x4x3xf32>
// CHECK: linalg.transpose {{.*}} permutation = [2, 0, 1]
func.func @pack(%t: tensor<7x3xf32>, %x: f32, %d: tensor<3x2x4xf32>) -> tensor<3x2x4xf32> {
  %0 = linalg.pack %t padding_value(%x : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [4]
      into %d : tensor<7x3xf32> -> tensor<3x2x4xf32>
  return %0 : tensor<3x2x4xf32>
}

// CHECK-LABEL: @unpack(
// CHECK: linalg.transpose {{.*}} permutation = [1, 2, 0]
// CHECK: tensor.collapse_shape
// CHECK: tensor.extract_slice {{.*}} to tensor<7x3xf32>
func.func @unpack(%t: tensor<3x?x?xf32>, %n: index, %d: tensor<7x3xf32>) -> tensor<7x3xf32> {
  %0 = linalg.unpack %t outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%n]
      into %d : tensor<3x?x?xf32> -> tensor<7x3xf32>
  return %0 : tensor<7x3xf32>
}

// CHECK-LABEL: @product(
// EXACT: linalg.dot
// FAST: arith.extf %{{[a-z_0-9]+}} : f16 to f32
// FAST: arith.mulf {{.*}} fastmath<reassoc,contract>
// FAST: arith.addf {{.*}} fastmath<reassoc,contract>
func.func @product(%a: memref<8xf16>, %sum: memref<f32>) {
  linalg.dot ins(%a, %a : memref<8xf16>, memref<8xf16>) outs(%sum : memref<f32>)
  return
}
