// RUN: terrace opt %s --lower-vector-mask | FileCheck %s

// CHECK-LABEL: @masks
// CHECK-NEXT: vector.transfer_write %arg3, %arg0[%arg1], %arg4 :
// CHECK-NEXT: %0 = arith.andi %arg4, %arg5
// CHECK-NEXT: vector.transfer_read %arg0[%arg1], %arg2, %0 :
// CHECK-NEXT: vector.mask %arg4, %arg3 { vector.transfer_read
// CHECK-NEXT: vector.mask %arg4 { vector.reduction
func.func @masks(%m: memref<?xf32>, %i: index, %pad: f32, %v: vector<4xf32>, %outer: vector<4xi1>, %own: vector<4xi1>)
    -> (vector<4xf32>, vector<4xf32>, f32) {
  vector.mask %outer { vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<?xf32> } : vector<4xi1>
  %0 = vector.mask %outer { vector.transfer_read %m[%i], %pad, %own : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %1 = vector.mask %outer, %v { vector.transfer_read %m[%i], %pad : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %2 = vector.mask %outer { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %0, %1, %2 : vector<4xf32>, vector<4xf32>, f32
}
