// RUN: terrace opt %s --canonicalize=test-convergence | FileCheck %s

#same = affine_map<(i) -> (i)>
#diagonal = affine_map<(i) -> (i, i)>

// CHECK-LABEL: @sizes_spread(
// CHECK: linalg.matmul ins({{.*}} : tensor<2x3xf32>, tensor<3x5xf32>) outs({{.*}} : tensor<2x5xf32>)
func.func @sizes_spread(%a: tensor<2x3xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<2x5xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = tensor.cast %0 : tensor<?x?xf32> to tensor<2x5xf32>
  return %1 : tensor<2x5xf32>
}

// CHECK-LABEL: @sizes_conflict(
// CHECK: tensor.cast
// CHECK: memref.cast
func.func @sizes_conflict(%a: tensor<3xf32>, %b: tensor<4xf32>, %m: memref<3xf32>, %n: memref<4xf32>) -> tensor<4xf32> {
  %0 = tensor.cast %a : tensor<3xf32> to tensor<?xf32>
  %1 = linalg.exp ins(%0 : tensor<?xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  %2 = memref.cast %m : memref<3xf32> to memref<?xf32>
  linalg.exp ins(%2 : memref<?xf32>) outs(%n : memref<4xf32>)
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @nothing_to_do(
// CHECK-NEXT: return %arg0
func.func @nothing_to_do(%t: tensor<4xf32>, %u: tensor<4xf32>, %m: memref<4xf32>, %none: memref<0xf32>) -> tensor<4xf32> {
  linalg.copy ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  linalg.exp ins(%none : memref<0xf32>) outs(%none : memref<0xf32>)
  %0 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%t : tensor<4xf32>) outs(%u : tensor<4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @diagonal_is_no_copy(
// CHECK-NEXT: linalg.generic
func.func @diagonal_is_no_copy(%t: tensor<2x2xf32>, %u: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]}
      ins(%t : tensor<2x2xf32>) outs(%u : tensor<2x2xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @movements(
// CHECK: linalg.transpose ins(%arg0 : tensor<2x3xf32>) {{.*}} permutation = [1, 0]
// CHECK-NEXT: linalg.broadcast {{.*}} outs(%arg2 : tensor<3x4x2xf32>) dimensions = [1]
func.func @movements(%t: tensor<2x3xf32>, %u: tensor<2x3x4xf32>, %v: tensor<3x4x2xf32>) -> tensor<3x4x2xf32> {
  %0 = linalg.broadcast ins(%t : tensor<2x3xf32>) outs(%u : tensor<2x3x4xf32>) dimensions = [2]
  %1 = linalg.transpose ins(%0 : tensor<2x3x4xf32>) outs(%v : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  return %1 : tensor<3x4x2xf32>
}

// CHECK-LABEL: @still_filled(
// CHECK-NEXT: return %arg0
func.func @still_filled(%x: f32, %t: tensor<2x3xf32>, %i: index) -> f32 {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %2 = tensor.pad %1 low[1] high[%i] {
  ^bb0(%j: index):
    tensor.yield %x : f32
  } : tensor<6xf32> to tensor<?xf32>
  %3 = tensor.concat dim(0) %1, %2 : (tensor<6xf32>, tensor<?xf32>) -> tensor<?xf32>
  %4 = tensor.extract %3[%i] : tensor<?xf32>
  return %4 : f32
}

// CHECK-LABEL: @copy_converts(
// CHECK: linalg.copy
func.func @copy_converts(%x: f32, %t: tensor<4xf32>, %u: tensor<4xi32>) -> tensor<4xi32> {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.copy ins(%0 : tensor<4xf32>) outs(%u : tensor<4xi32>) -> tensor<4xi32>
  return %1 : tensor<4xi32>
}

// The padding that is skipped is as far apart as the other elements.
// CHECK-LABEL: @strided_insertion(
// CHECK: tensor.insert_slice %arg1 into %{{.*}}[7] [2] [3]
func.func @strided_insertion(%x: f32, %t: tensor<2xf32>, %u: tensor<16xf32>) -> tensor<16xf32> {
  %0 = linalg.fill ins(%x : f32) outs(%u : tensor<16xf32>) -> tensor<16xf32>
  %1 = tensor.pad %t low[2] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<2xf32> to tensor<4xf32>
  %2 = tensor.insert_slice %1 into %0[1] [4] [3] : tensor<4xf32> into tensor<16xf32>
  return %2 : tensor<16xf32>
}

// CHECK-LABEL: @there_and_back(
// CHECK-NEXT: return %arg0
func.func @there_and_back(%t: tensor<8xf32>, %x: f32, %p: tensor<2x4xf32>, %u: tensor<8xf32>) -> tensor<8xf32> {
  %0 = linalg.pack %t padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<8xf32> -> tensor<2x4xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [4] into %u : tensor<2x4xf32> -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// CHECK-LABEL: @back_may_be_shorter(
// CHECK: linalg.unpack
func.func @back_may_be_shorter(%t: tensor<?xf32>, %p: tensor<?x4xf32>, %u: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.pack %t inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<?xf32> -> tensor<?x4xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [4] into %u : tensor<?x4xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @unknown_padding(
// CHECK: linalg.pack
func.func @unknown_padding(%x: f32, %p: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %ones = arith.constant dense<1.0> : tensor<7xf32>
  %0 = linalg.pack %ones padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<7xf32> -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// CHECK-LABEL: @tile_becomes_known(
// CHECK: linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [4] {{.*}} -> tensor<6xf32>
// CHECK-NEXT: return
func.func @tile_becomes_known(%p: tensor<2x4xf32>, %n: index, %u: tensor<7xf32>) -> tensor<6xf32> {
  %0 = tensor.cast %p : tensor<2x4xf32> to tensor<2x?xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [%n] into %u : tensor<2x?xf32> -> tensor<7xf32>
  %2 = tensor.extract_slice %1[0] [6] [1] : tensor<7xf32> to tensor<6xf32>
  return %2 : tensor<6xf32>
}
