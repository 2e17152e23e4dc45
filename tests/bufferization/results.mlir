// RUN: terrace opt %s --drop-equivalent-buffer-results | FileCheck %s --check-prefix DROP
// RUN: terrace opt %s --buffer-results-to-out-params='hoist-static-allocs add-result-attr' | FileCheck %s --check-prefix OUT

// DROP: @callee(%arg0: memref<4xf32>) -> memref<2xf32>
// OUT: @callee(%arg0: memref<4xf32>, %arg1: memref<4xf32> {bufferize.result}, %arg2: memref<2xf32> {bufferize.result}) {
// OUT-NEXT: memref.copy %arg0, %arg1
// OUT-NEXT: return
func.func private @callee(%a: memref<4xf32>) -> (memref<4xf32>, memref<2xf32>) {
  %new = memref.alloc() : memref<2xf32>
  return %a, %new : memref<4xf32>, memref<2xf32>
}

// DROP: @caller(%arg0: memref<4xf32>) -> memref<4xf32>
// DROP: return %arg0
// OUT: call @callee(%arg0, %alloc, %alloc_0)
// OUT-NEXT: return %alloc
func.func @caller(%a: memref<4xf32>) -> memref<4xf32> {
  %r:2 = call @callee(%a) : (memref<4xf32>) -> (memref<4xf32>, memref<2xf32>)
  return %r#0 : memref<4xf32>
}
