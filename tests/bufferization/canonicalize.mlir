// RUN: terrace opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @round_trip(
// CHECK: %[[SIZE:.*]] = memref.dim %arg0
// CHECK: %[[CAST:.*]] = memref.cast %arg0
// CHECK: return %[[SIZE]], %[[CAST]]
func.func @round_trip(%m: memref<?xf32>) -> (index, memref<?xf32, strided<[?], offset: ?>>) {
  %c0 = arith.constant 0 : index
  %t = bufferization.to_tensor %m : memref<?xf32> to tensor<?xf32>
  %size = tensor.dim %t, %c0 : tensor<?xf32>
  %back = bufferization.to_buffer %t : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>>
  return %size, %back : index, memref<?xf32, strided<[?], offset: ?>>
}

// CHECK-LABEL: @loads(
// CHECK: tensor.extract %arg0
// CHECK: memref.load
func.func @loads(%a: tensor<f32>, %b: tensor<f32>) -> f32 {
  %unchanged = bufferization.to_buffer %a : tensor<f32> to memref<f32>
  %changed = bufferization.to_buffer %b : tensor<f32> to memref<f32>
  %x = memref.load %unchanged[] : memref<f32>
  memref.store %x, %changed[] : memref<f32>
  %y = memref.load %changed[] : memref<f32>
  return %y : f32
}

// CHECK-LABEL: @clones(
// CHECK-NEXT: %[[KEPT:.*]] = bufferization.clone %arg1
// CHECK-NEXT: return %arg0, %[[KEPT]]
func.func @clones(%a: memref<2xf32>, %b: memref<2xf32>) -> (memref<2xf32>, memref<2xf32>) {
  %moved = bufferization.clone %a : memref<2xf32> to memref<2xf32>
  memref.dealloc %a : memref<2xf32>
  %kept = bufferization.clone %b : memref<2xf32> to memref<2xf32>
  return %moved, %kept : memref<2xf32>, memref<2xf32>
}

// CHECK-LABEL: @deallocs(
// CHECK-NEXT: %[[EITHER:.*]] = arith.ori %arg2, %arg3
// CHECK-NEXT: %[[R:.*]] = bufferization.dealloc (%arg0 : memref<2xf32>) if (%[[EITHER]]) retain (%arg1 : memref<2xf32>)
// CHECK-NEXT: return %[[R]], %[[R]]
func.func @deallocs(%a: memref<2xf32>, %b: memref<2xf32>, %p: i1, %q: i1) -> (i1, i1) {
  %false = arith.constant false
  %r:2 = bufferization.dealloc (%a, %b, %a : memref<2xf32>, memref<2xf32>, memref<2xf32>) if (%p, %false, %q)
    retain (%b, %b : memref<2xf32>, memref<2xf32>)
  return %r#0, %r#1 : i1, i1
}
