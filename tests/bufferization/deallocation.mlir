// RUN: terrace opt %s --ownership-based-buffer-deallocation | FileCheck %s --check-prefix OWN
// RUN: terrace opt %s --ownership-based-buffer-deallocation --convert-bufferization-to-memref | FileCheck %s --check-prefix LOW
// RUN: terrace opt %s --buffer-deallocation-pipeline | FileCheck %s --check-prefix ALL

// OWN: %[[CLONE:.*]] = bufferization.clone %arg0
// OWN: bufferization.dealloc (%alloc, %alloc_0 : {{.*}}) if (%{{.*}}) retain (%alloc_0, %[[CLONE]] :
// LOW: memref.copy %arg0
// LOW: call @dealloc_helper
// LOW: func.func private @dealloc_helper
// ALL: bufferization.clone %arg0
// ALL-NEXT: memref.dealloc %alloc :
// ALL-NEXT: return
// ALL-NOT: dealloc_helper
func.func @results(%given: memref<4xf32>) -> (memref<4xf32>, memref<4xf32>) {
  %scratch = memref.alloc() : memref<4xf32>
  %new = memref.alloc() : memref<4xf32>
  memref.copy %scratch, %new : memref<4xf32> to memref<4xf32>
  return %new, %given : memref<4xf32>, memref<4xf32>
}
