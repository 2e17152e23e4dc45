// RUN: terrace opt %s --allow-unregistered-dialect --one-shot-bufferize=allow-unknown-ops | FileCheck %s
// RUN: terrace opt %s --allow-unregistered-dialect --one-shot-bufferize=test-analysis-only | FileCheck %s --check-prefix MARKS
// RUN: not terrace opt %s --allow-unregistered-dialect --one-shot-bufferize 2>&1 | FileCheck %s --check-prefix UNKNOWN
// RUN: not terrace opt %s --allow-unregistered-dialect --one-shot-bufferize=print-conflicts 2>&1 | FileCheck %s --check-prefix OPTION

// CHECK: bufferization.to_buffer %arg0 : tensor<4xf32> to memref<4xf32, strided<[?], offset: ?>>
// CHECK: memref.store %arg1, %alloc
// CHECK: %[[T:.*]] = bufferization.to_tensor %alloc
// CHECK: "other.use"(%[[T]])
// MARKS: __inplace_operands_attr__ = ["none", "false", "none"]
// UNKNOWN: error: `other.use` has no form that works on buffers
// OPTION: error: {{.*}}print-conflicts
func.func @edges(%t: tensor<4xf32>, %x: f32, %i: index) {
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  "other.use"(%new) : (tensor<4xf32>) -> ()
  return
}
