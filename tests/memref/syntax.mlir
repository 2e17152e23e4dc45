// RUN: terrace opt %s | FileCheck %s

// CHECK: memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]> {alignment = 16 : i64}
// CHECK: memref.global @scratch : memref<8xf32> = uninitialized
// CHECK: memref.global @elsewhere : memref<f32>
memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]> {alignment = 16}
memref.global @scratch : memref<8xf32> = uninitialized
memref.global @elsewhere : memref<f32>

// CHECK-LABEL: @lifetime
// CHECK: %alloc = memref.alloc(%arg0)[%arg0] : memref<?xf32, strided<[?]>>
// CHECK: memref.load %alloc[%arg0] : memref<?xf32, strided<[?]>>
// CHECK: memref.store %0, %alloc[%arg0] {nontemporal = true}
// CHECK: memref.prefetch %alloc[%arg0], write, locality<0>, data
func.func @lifetime(%n: index) {
  %buffer = memref.alloc(%n)[%n] : memref<?xf32, strided<[?]>>
  %x = memref.load %buffer[%n] {nontemporal = false} : memref<?xf32, strided<[?]>>
  memref.store %x, %buffer[%n] {nontemporal = true} : memref<?xf32, strided<[?]>>
  memref.prefetch %buffer[%n], write, locality<0>, data : memref<?xf32, strided<[?]>>
  memref.dealloc %buffer : memref<?xf32, strided<[?]>>
  return
}

// CHECK-LABEL: @views
// CHECK: %subview = memref.subview %arg0[1, 0, %arg1] [1, 6, 1] [1, 1, 1]
// CHECK: %expand_shape = memref.expand_shape %subview {{\[}}[0, 1], [2]] output_shape [2, 3, 1]
// CHECK: %transpose = memref.transpose %arg0 (d0, d1, d2) -> (d2, d0, d1)
// CHECK: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata
func.func @views(%cube: memref<4x6x8xf32>, %k: index) {
  %column = memref.subview %cube[1, 0, %k][1, 6, 1][1, 1, 1]
    : memref<4x6x8xf32> to memref<6x1xf32, strided<[8, 1], offset: ?>>
  %split = memref.expand_shape %column [[0, 1], [2]] output_shape [2, 3, 1]
    : memref<6x1xf32, strided<[8, 1], offset: ?>> into memref<2x3x1xf32, strided<[24, 8, 1], offset: ?>>
  %turned = memref.transpose %cube (i, j, k) -> (k, i, j) : memref<4x6x8xf32> to memref<8x4x6xf32, strided<[1, 48, 8]>>
  %parts:6 = memref.extract_strided_metadata %column
    : memref<6x1xf32, strided<[8, 1], offset: ?>> -> memref<f32>, index, index, index, index, index
  return
}

// CHECK-LABEL: @background_copy
// CHECK: memref.dma_start %arg0[%arg2], %arg0[%arg2], %arg2, %arg1[], %arg2, %arg2 : memref<8xf32>, memref<8xf32>, memref<i32>
func.func @background_copy(%data: memref<8xf32>, %tag: memref<i32>, %i: index) {
  memref.dma_start %data[%i], %data[%i], %i, %tag[], %i, %i : memref<8xf32>, memref<8xf32>, memref<i32>
  memref.dma_wait %tag[], %i : memref<i32>
  return
}
