// RUN: terrace opt %s --lower-affine --fold-views --inline-producers --simplify | FileCheck %s

// CHECK-LABEL: @through_a_slice
// CHECK-NOT: memref<64xf32>{{$}}
// CHECK: scf.for
// CHECK: math.exp
// CHECK-NEXT: arith.negf
// CHECK-NOT: scf.for
func.func @through_a_slice(%a: memref<64xf32>) -> memref<32xf32> {
  %t = memref.alloc() : memref<64xf32>
  affine.for %i = 0 to 64 {
    %0 = affine.load %a[%i] : memref<64xf32>
    %1 = math.exp %0 : f32
    affine.store %1, %t[%i] : memref<64xf32>
  }
  %odd = memref.subview %t[1] [32] [2] : memref<64xf32> to memref<32xf32, strided<[2], offset: 1>>
  %b = memref.alloc() : memref<32xf32>
  affine.for %i = 0 to 32 {
    %0 = affine.load %odd[%i] : memref<32xf32, strided<[2], offset: 1>>
    %1 = arith.negf %0 : f32
    affine.store %1, %b[%i] : memref<32xf32>
  }
  memref.dealloc %t : memref<64xf32>
  return %b : memref<32xf32>
}

// Each exponential would be computed 64 times.
// CHECK-LABEL: @broadcast_of_costly_work
// CHECK: math.exp
// CHECK-NEXT: memref.store
func.func @broadcast_of_costly_work(%a: memref<64xf32>, %b: memref<64x64xf32>) {
  %t = memref.alloc() : memref<64xf32>
  affine.for %i = 0 to 64 {
    %0 = affine.load %a[%i] : memref<64xf32>
    %1 = math.exp %0 : f32
    affine.store %1, %t[%i] : memref<64xf32>
  }
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      %0 = affine.load %t[%j] : memref<64xf32>
      %1 = arith.negf %0 : f32
      affine.store %1, %b[%i, %j] : memref<64x64xf32>
    }
  }
  memref.dealloc %t : memref<64xf32>
  return
}

// The consumer overwrites what the producer has read.
// CHECK-LABEL: @reversal_in_place
// CHECK: memref.alloc
// CHECK-COUNT-2: scf.for
func.func @reversal_in_place(%a: memref<64xf32>) {
  %t = memref.alloc() : memref<64xf32>
  affine.for %i = 0 to 64 {
    %0 = affine.load %a[%i] : memref<64xf32>
    affine.store %0, %t[%i] : memref<64xf32>
  }
  affine.for %i = 0 to 64 {
    %0 = affine.load %t[63 - %i] : memref<64xf32>
    affine.store %0, %a[%i] : memref<64xf32>
  }
  memref.dealloc %t : memref<64xf32>
  return
}
