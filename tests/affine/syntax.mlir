// RUN: terrace opt %s --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @tile_sum
func.func @tile_sum(%data: memref<?xf32>, %n: index, %zero: f32) {
  // CHECK: affine.for %[[TILE:.*]] = 0 to %arg1 step 8 {
  affine.for %tile = 0 to %n step 8 {
    // CHECK: to min affine_map<(d0)[s0] -> (d0 + 8, s0)>(%[[TILE]])[%arg1] iter_args(%{{.*}} = %arg2) -> (f32) {
    %sum = affine.for %i = affine_map<(t) -> (t)>(%tile) to min affine_map<(t)[n] -> (8 + t, n)>(%tile)[%n]
        iter_args(%partial = %zero) -> f32 {
      // CHECK: affine.load %arg0[-%{{.*}} + symbol(%arg1) - 1]
      %x = affine.load %data[symbol(%n) - 1 - %i] : memref<?xf32>
      %next = arith.addf %partial, %x : f32
      affine.yield %next : f32
    }
    // CHECK: affine.if affine_set<(d0) : (d0 - 8 >= 0)>(%[[TILE]]) {
    // CHECK-NEXT: affine.prefetch %arg0[%[[TILE]] + 8], read, locality<1>, data : memref<?xf32>
    // CHECK-NEXT: }
    affine.if affine_set<(t) : (t >= 8)>(%tile) {
      affine.prefetch %data[%tile + 8], read, locality<1>, data : memref<?xf32>
      affine.yield
    }
  }
  return
}

// CHECK-LABEL: func.func @largest
func.func @largest(%data: memref<?xf32>, %n: index) -> f32 {
  // CHECK: = (max(0, symbol(%arg1) - 4), 0) to (symbol(%arg1), 4) step (1, 2) reduce ("maximumf") -> (f32) {
  %largest = affine.parallel (%i, %j) = (max(0, symbol(%n) - 4), 0) to (min(symbol(%n)), 4) step (1, 2) reduce ("maximumf") -> f32 {
    // CHECK: affine.linearize_index disjoint [%{{.*}}, %{{.*}}] by (%arg1, 4) : index
    %at = affine.linearize_index disjoint [%i, %j] by (%n, 4) : index
    %x = affine.load %data[%at] : memref<?xf32>
    affine.yield %x : f32
  }
  return %largest : f32
}

// CHECK-LABEL: func.func @fetch
func.func @fetch(%far: memref<64xf32>, %near: memref<8xf32, 1>, %tag: memref<1xi32>, %i: index, %count: index) {
  // CHECK: affine.dma_start %arg0[%arg3 * 8], %arg1[0], %arg2[0], %arg4 : memref<64xf32>, memref<8xf32, 1>, memref<1xi32>
  affine.dma_start %far[8 * %i], %near[0], %tag[0], %count : memref<64xf32>, memref<8xf32, 1>, memref<1xi32>
  // CHECK: affine.dma_wait %arg2[0], %arg4 : memref<1xi32>
  affine.dma_wait %tag[0], %count : memref<1xi32>
  return
}
