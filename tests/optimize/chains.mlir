// RUN: terrace opt %s --lower-affine --tile-and-fuse --simplify | FileCheck %s
// RUN: terrace opt %s --lower-affine --tile-and-fuse --share-loops --plan-buffers --simplify \
// RUN:   | FileCheck %s --check-prefix SHARED

// The buffer between the nests shrinks to a tile, and each thread has its own, in a workspace.
// CHECK-LABEL: @rows
// CHECK: scf.for %{{.*}} = %c0 to %c1024 step %c[[ROWS:[0-9]+]]
// CHECK-NEXT: memref.alloc() : memref<[[ROWS]]x256xf32>
// CHECK: } {terrace.{{.*}}independent}
// SHARED-LABEL: @rows
// SHARED: machine.threads
// SHARED: memref.alloc({{.*}}) : memref<?xi8>
// SHARED: memref.view
// SHARED: scf.for
// SHARED-NEXT: machine.thread
// SHARED-NOT: alloc(
func.func @rows(%a: memref<1024x256xf32>, %b: memref<1024x256xf32>) {
  %t = memref.alloc() : memref<1024x256xf32>
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to 256 {
      %0 = affine.load %a[%i, %j] : memref<1024x256xf32>
      affine.store %0, %t[%i, %j] : memref<1024x256xf32>
    }
  }
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to 256 {
      %0 = affine.load %t[%i, 255 - %j] : memref<1024x256xf32>
      affine.store %0, %b[%i, %j] : memref<1024x256xf32>
    }
  }
  memref.dealloc %t : memref<1024x256xf32>
  return
}

// A row of the second nest needs another row of the first.
// CHECK-LABEL: @crossed_rows
// CHECK: memref.alloc() : memref<1024x256xf32>
// SHARED-LABEL: @crossed_rows
func.func @crossed_rows(%a: memref<1024x256xf32>, %b: memref<1024x256xf32>) {
  %t = memref.alloc() : memref<1024x256xf32>
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to 256 {
      %0 = affine.load %a[%i, %j] : memref<1024x256xf32>
      affine.store %0, %t[%i, %j] : memref<1024x256xf32>
    }
  }
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to 256 {
      %0 = affine.load %t[1023 - %i, %j] : memref<1024x256xf32>
      affine.store %0, %b[%i, %j] : memref<1024x256xf32>
    }
  }
  memref.dealloc %t : memref<1024x256xf32>
  return
}

// SHARED-LABEL: @too_small_to_share
// SHARED-NOT: machine.thread
func.func @too_small_to_share(%a: memref<256xf32>, %x: f32) {
  affine.for %i = 0 to 256 {
    affine.store %x, %a[%i] : memref<256xf32>
  }
  return
}

// A buffer that is viewed cannot be given one more index.
// SHARED-LABEL: @viewed_scratch
// SHARED-NOT: machine.thread
func.func @viewed_scratch(%a: memref<100000xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 100000 : index
  scf.for %i = %c0 to %end step %c1 {
    %t = memref.alloca() : memref<4xf32>
    %half = memref.subview %t[0] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1]>>
    %0 = memref.load %a[%i] : memref<100000xf32>
    memref.store %0, %t[%c1] : memref<4xf32>
    %1 = memref.load %half[%c1] : memref<2xf32, strided<[1]>>
    memref.store %1, %a[%i] : memref<100000xf32>
  } {terrace.independent}
  return
}
