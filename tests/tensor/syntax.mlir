// RUN: terrace opt %s | FileCheck %s

// CHECK-LABEL: @slices
// CHECK: %extracted_slice = tensor.extract_slice %arg0[%arg1, 0] [1, 8] [1, 1] : tensor<4x8xf32> to tensor<8xf32>
// CHECK: %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[0, 7] [1, 8] [1, -1]
func.func @slices(%matrix: tensor<4x8xf32>, %i: index) -> tensor<4x8xf32> {
  %row = tensor.extract_slice %matrix[%i, 0][1, 8][1, 1] : tensor<4x8xf32> to tensor<8xf32>
  %mirrored = tensor.insert_slice %row into %matrix[0, 7][1, 8][1, -1] : tensor<8xf32> into tensor<4x8xf32>
  return %mirrored : tensor<4x8xf32>
}

// CHECK-LABEL: @grow
// CHECK: %splat = tensor.splat %arg0[%arg1] : tensor<?xf32>
// CHECK: %padded = tensor.pad %splat nofold low[2] high[%arg1] {
// CHECK: %concat = tensor.concat dim(0) %splat, %padded
func.func @grow(%x: f32, %n: index) -> tensor<?xf32> {
  %middle = tensor.splat %x[%n] : tensor<?xf32>
  %wide = tensor.pad %middle nofold low[2] high[%n] {
  ^element(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<16xf32>
  %both = tensor.concat dim(0) %middle, %wide : (tensor<?xf32>, tensor<16xf32>) -> tensor<?xf32>
  return %both : tensor<?xf32>
}
