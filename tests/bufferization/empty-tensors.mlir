// RUN: terrace opt %s --eliminate-empty-tensors --empty-tensor-to-alloc-tensor | FileCheck %s

// CHECK-LABEL: @into_slice(
// CHECK-NEXT: %[[AT:.*]] = arith.addi
// CHECK-NEXT: %[[SLICE:.*]] = tensor.extract_slice %arg0[%[[AT]]] [4] [1]
// CHECK-NEXT: linalg.fill ins({{.*}}) outs(%[[SLICE]]
func.func @into_slice(%t: tensor<?xf32>, %x: f32, %i: index) -> tensor<?xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %filled = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %at = arith.addi %i, %i : index
  %r = tensor.insert_slice %filled into %t[%at] [4] [1] : tensor<4xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @only_a_part(
// CHECK-NEXT: bufferization.alloc_tensor() : tensor<8xf32>
func.func @only_a_part(%t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %filled = linalg.fill ins(%x : f32) outs(%empty : tensor<8xf32>) -> tensor<8xf32>
  %half = tensor.extract_slice %filled[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %r = bufferization.materialize_in_destination %half in %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
