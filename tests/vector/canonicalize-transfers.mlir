// RUN: terrace opt %s --canonicalize=test-convergence | FileCheck %s

#column = affine_map<(i, j) -> (i)>

// CHECK-LABEL: @in_bounds
// CHECK: vector.transfer_read %arg0[%c0], %arg1 {in_bounds = [true]} : memref<8xf32>, vector<4xf32>
// CHECK-NEXT: vector.transfer_read %arg0[%c0], %arg1 : memref<8xf32>, vector<[4]xf32>
// CHECK-NEXT: vector.transfer_read %arg0[%c9223372036854775807], %arg1 : memref<8xf32>
func.func @in_bounds(%m: memref<8xf32>, %pad: f32) -> (vector<4xf32>, vector<[4]xf32>, vector<4xf32>) {
  %zero = arith.constant 0 : index
  %far = arith.constant 9223372036854775807 : index
  %all = vector.constant_mask [4] : vector<4xi1>
  %cast = memref.cast %m : memref<8xf32> to memref<?xf32>
  %0 = vector.transfer_read %cast[%zero], %pad, %all : memref<?xf32>, vector<4xf32>
  %1 = vector.transfer_read %m[%zero], %pad : memref<8xf32>, vector<[4]xf32>
  %2 = vector.transfer_read %m[%far], %pad : memref<8xf32>, vector<4xf32>
  return %0, %1, %2 : vector<4xf32>, vector<[4]xf32>, vector<4xf32>
}

// CHECK-LABEL: @read_after_write
// CHECK: %[[CROSSED:.*]] = vector.transfer_read
// CHECK: %[[MASKED:.*]] = vector.mask %arg4 { vector.transfer_read
// CHECK: %[[REPEATED:.*]] = vector.broadcast %arg1 : vector<4xf32> to vector<2x4xf32>
// CHECK: return %arg1, %[[CROSSED]], %[[MASKED]], %[[REPEATED]]
func.func @read_after_write(%t: tensor<4x4xf32>, %a: vector<4xf32>, %b: vector<4xf32>, %pad: f32, %mask: vector<4xi1>)
    -> (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<2x4xf32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %first = vector.transfer_write %a, %t[%one, %zero] : vector<4xf32>, tensor<4x4xf32>
  %row = vector.transfer_write %b, %first[%zero, %zero] : vector<4xf32>, tensor<4x4xf32>
  %0 = vector.transfer_read %row[%one, %zero], %pad : tensor<4x4xf32>, vector<4xf32>
  // A column starts in another row too, but crosses the one that is read.
  %column = vector.transfer_write %b, %first[%zero, %zero] {permutation_map = #column} : vector<4xf32>, tensor<4x4xf32>
  %1 = vector.transfer_read %column[%one, %zero], %pad : tensor<4x4xf32>, vector<4xf32>
  %2 = vector.mask %mask { vector.transfer_read %first[%one, %zero], %pad : tensor<4x4xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %3 = vector.transfer_read %first[%one, %zero], %pad {permutation_map = affine_map<(i, j) -> (0, j)>} : tensor<4x4xf32>, vector<2x4xf32>
  return %0, %1, %2, %3 : vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<2x4xf32>
}

// CHECK-LABEL: @write_after_write
// CHECK-NEXT: %0 = vector.transfer_write %arg1, %arg0
// CHECK-NEXT: vector.transfer_write %arg2, %arg0
// CHECK-NEXT: vector.mask %arg4 { vector.transfer_write %arg2, %0
func.func @write_after_write(%t: tensor<?xf32>, %a: vector<4xf32>, %b: vector<4xf32>, %i: index, %mask: vector<4xi1>)
    -> (tensor<?xf32>, tensor<?xf32>) {
  %first = vector.transfer_write %a, %t[%i] : vector<4xf32>, tensor<?xf32>
  %0 = vector.transfer_write %b, %first[%i] : vector<4xf32>, tensor<?xf32>
  %1 = vector.mask %mask { vector.transfer_write %b, %first[%i] : vector<4xf32>, tensor<?xf32> } : vector<4xi1> -> tensor<?xf32>
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @copy_of_a_tensor
// CHECK: %1 = vector.transfer_write %0, %arg1[%c0], %arg3
// CHECK-NEXT: return %arg0, %1
func.func @copy_of_a_tensor(%from: tensor<4xf32>, %to: tensor<4xf32>, %pad: f32, %mask: vector<4xi1>) -> (tensor<4xf32>, tensor<4xf32>) {
  %zero = arith.constant 0 : index
  %v = vector.transfer_read %from[%zero], %pad : tensor<4xf32>, vector<4xf32>
  %0 = vector.transfer_write %v, %to[%zero] : vector<4xf32>, tensor<4xf32>
  %1 = vector.transfer_write %v, %to[%zero], %mask : vector<4xf32>, tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @write_into_slice
// CHECK: %[[SLICE:.*]] = tensor.extract_slice %arg2[%arg3] [%arg4] [1]
// CHECK-NEXT: %0 = vector.transfer_write %arg0, %[[SLICE]][%c0] : vector<4xf32>, tensor<?xf32>
// CHECK-NEXT: tensor.insert_slice %0 into %arg2[%arg3] [%arg4] [1]
func.func @write_into_slice(%v: vector<4xf32>, %scratch: tensor<4xf32>, %t: tensor<9xf32>, %i: index, %n: index) -> tensor<9xf32> {
  %zero = arith.constant 0 : index
  %0 = vector.transfer_write %v, %scratch[%zero] : vector<4xf32>, tensor<4xf32>
  %1 = tensor.extract_slice %0[0] [%n] [1] : tensor<4xf32> to tensor<?xf32>
  %2 = tensor.insert_slice %1 into %t[%i] [%n] [1] : tensor<?xf32> into tensor<9xf32>
  return %2 : tensor<9xf32>
}
