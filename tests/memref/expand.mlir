// RUN: terrace opt %s --expand-realloc --memref-expand | FileCheck %s
// RUN: terrace opt %s --expand-realloc=emit-deallocs=false | FileCheck %s --check-prefix KEEP
// RUN: terrace run %s --engine interp --entry resized --arg 9 --pipeline expand-realloc | FileCheck %s --check-prefix VALUE

// CHECK-LABEL: @resized
// CHECK: arith.cmpi ult, %c4, %arg0
// CHECK: memref.copy
// CHECK-NEXT: memref.dealloc
// CHECK: memref.reinterpret_cast %{{.*}} to offset: [0], sizes: [%arg0], strides: [1]
// KEEP-NOT: memref.dealloc
// VALUE: result_0: i64 = 9
func.func @resized(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %first = memref.alloc() : memref<4xindex>
  memref.store %n, %first[%c1] : memref<4xindex>
  %longer = memref.realloc %first(%n) : memref<4xindex> to memref<?xindex>
  %shorter = memref.realloc %longer : memref<?xindex> to memref<2xindex>
  %x = memref.load %shorter[%c1] : memref<2xindex>
  return %x : index
}

// CHECK-LABEL: @shrunk
// CHECK: memref.subview %{{.*}}[0] [%c4] [1] : memref<2xi8>
func.func @shrunk(%m: memref<4xi8>) -> memref<2xi8> {
  %shorter = memref.realloc %m : memref<4xi8> to memref<2xi8>
  return %shorter : memref<2xi8>
}

// CHECK-LABEL: @reshaped
// CHECK: %[[SIZE:.*]] = arith.index_cast
// CHECK: %[[STRIDE:.*]] = arith.muli %[[SIZE]], %c3
// CHECK: sizes: [2, %[[SIZE]], 3], strides: [%[[STRIDE]], 3, 1]
func.func @reshaped(%m: memref<?xi8>, %shape: memref<3xi32>) -> memref<2x?x3xi8> {
  %box = memref.reshape %m(%shape) : (memref<?xi8>, memref<3xi32>) -> memref<2x?x3xi8>
  return %box : memref<2x?x3xi8>
}
