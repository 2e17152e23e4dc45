// RUN: terrace opt %s | FileCheck %s

// CHECK-LABEL: @there_and_back
// CHECK-SAME: {bufferization.access = "read", bufferization.writable = false}
// CHECK: %0 = bufferization.alloc_tensor() copy(%arg0) size_hint=%arg1 : tensor<?xf32>
// CHECK: %1 = bufferization.to_buffer %0 read_only : tensor<?xf32> to memref<?xf32>
// CHECK: %3 = bufferization.dealloc (%2 : memref<?xf32>) if (%arg2) retain (%1 : memref<?xf32>)
func.func @there_and_back(%t: tensor<?xf32> {bufferization.writable = false, bufferization.access = "read"}, %n: index, %c: i1) {
  %own = bufferization.alloc_tensor() copy(%t) size_hint = %n : tensor<?xf32>
  %buffer = bufferization.to_buffer %own read_only : tensor<?xf32> to memref<?xf32>
  %copy = bufferization.clone %buffer : memref<?xf32> to memref<?xf32>
  %owned = bufferization.dealloc(%copy : memref<?xf32>) if(%c) retain(%buffer : memref<?xf32>)
  return
}
