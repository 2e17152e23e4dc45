// RUN: terrace opt %s --fold-tensor-subset-ops | FileCheck %s

// Only the read that stays inside the slice may see the rest of the tensor.
// CHECK-LABEL: @reads
// CHECK: %[[PART:.*]] = tensor.extract_slice
// CHECK: vector.transfer_read %arg0[%{{.*}}, %arg1], %arg2 {in_bounds = [true], permutation_map = #{{.*}}}
// CHECK: vector.transfer_read %[[PART]]
func.func @reads(%t: tensor<8x8xi8>, %i: index, %pad: i8) -> (vector<2xi8>, vector<2xi8>) {
  %column = tensor.extract_slice %t[1, %i] [4, 1] [1, 1] : tensor<8x8xi8> to tensor<4xi8>
  %inside = vector.transfer_read %column[%i], %pad {in_bounds = [true]} : tensor<4xi8>, vector<2xi8>
  %padded = vector.transfer_read %column[%i], %pad : tensor<4xi8>, vector<2xi8>
  return %inside, %padded : vector<2xi8>, vector<2xi8>
}

// What the mask leaves out comes from the tile.
// CHECK-LABEL: @writes
// CHECK: vector.transfer_write %arg2, %arg1[%c0], %arg3
// CHECK-NEXT: %[[WHOLE:.*]] = vector.transfer_write %arg2, %arg0[%c3]
// CHECK-NEXT: tensor.insert_slice %{{.*}} into %[[WHOLE]][5]
func.func @writes(%t: tensor<8xi8>, %tile: tensor<2xi8>, %v: vector<2xi8>, %mask: vector<2xi1>) -> tensor<8xi8> {
  %c0 = arith.constant 0 : index
  %all = vector.transfer_write %v, %tile[%c0] {in_bounds = [true]} : vector<2xi8>, tensor<2xi8>
  %some = vector.transfer_write %v, %tile[%c0], %mask {in_bounds = [true]} : vector<2xi8>, tensor<2xi8>
  %first = tensor.insert_slice %all into %t[3] [2] [1] : tensor<2xi8> into tensor<8xi8>
  %second = tensor.insert_slice %some into %first[5] [2] [1] : tensor<2xi8> into tensor<8xi8>
  return %second : tensor<8xi8>
}

// CHECK-LABEL: @insertions
// CHECK-NEXT: tensor.insert_slice %arg2 into %arg0[2, 3] [1, 4] [1, 1] : tensor<4xi8> into tensor<8x8xi8>
func.func @insertions(%t: tensor<8x8xi8>, %tile: tensor<1x4xi8>, %row: tensor<4xi8>) -> tensor<8x8xi8> {
  %first = tensor.insert_slice %row into %tile[0, 0] [1, 4] [1, 1] : tensor<4xi8> into tensor<1x4xi8>
  %second = tensor.insert_slice %first into %t[2, 3] [1, 4] [1, 1] : tensor<1x4xi8> into tensor<8x8xi8>
  return %second : tensor<8x8xi8>
}
