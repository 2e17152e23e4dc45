// RUN: terrace opt %s --buffer-hoisting | FileCheck %s --check-prefix BRANCH
// RUN: terrace opt %s --buffer-loop-hoisting | FileCheck %s --check-prefix LOOP
// RUN: terrace opt %s --promote-buffers-to-stack=max-alloc-size-in-bytes=16 | FileCheck %s --check-prefix STACK

// BRANCH-LABEL: @branch(
// BRANCH-NEXT: memref.alloc()
// BRANCH-NEXT: scf.if
// STACK-LABEL: @branch(
// STACK-NOT: memref.alloca
func.func @branch(%c: i1, %other: memref<4xf32>) -> memref<4xf32> {
  %r = scf.if %c -> memref<4xf32> {
    %new = memref.alloc() : memref<4xf32>
    scf.yield %new : memref<4xf32>
  } else {
    scf.yield %other : memref<4xf32>
  }
  return %r : memref<4xf32>
}

// LOOP-LABEL: @loop(
// LOOP-NEXT: memref.alloc() : memref<1xf32>
// LOOP-NEXT: memref.alloc() : memref<5xf32>
// LOOP-NEXT: scf.for
// STACK-LABEL: @loop(
// STACK: memref.alloca() : memref<1xf32>
// STACK-NOT: memref.alloca
func.func @loop(%n: index, %start: memref<2xf32>) {
  %r = scf.for %i = %n to %n step %n iter_args(%old = %start) -> memref<2xf32> {
    %small = memref.alloc() : memref<1xf32>
    %large = memref.alloc() : memref<5xf32>
    %growing = memref.alloc(%i) : memref<?xf32>
    %carried = memref.alloc() : memref<2xf32>
    %freed = memref.alloc() : memref<3xf32>
    memref.dealloc %freed : memref<3xf32>
    scf.yield %carried : memref<2xf32>
  }
  return
}
