// RUN: terrace opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @allocations
// CHECK-NEXT: %[[KEPT:.*]] = memref.alloc(%arg0) : memref<3x?xi8>
// CHECK-NEXT: memref.store %arg1, %[[KEPT]]
// CHECK-NEXT: memref.load %[[KEPT]]
// CHECK-NEXT: return
func.func @allocations(%n: index, %x: i8) -> i8 {
  %c3 = arith.constant 3 : index
  %kept = memref.alloc(%c3, %n) : memref<?x?xi8>
  %unread = memref.alloc(%n) : memref<?xi8>
  memref.store %x, %kept[%n, %n] : memref<?x?xi8>
  memref.store %x, %unread[%n] : memref<?xi8>
  memref.dealloc %unread : memref<?xi8>
  %y = memref.load %kept[%n, %n] : memref<?x?xi8>
  return %y : i8
}

// No one cast goes from 3 to 5, and a stored memref keeps its type.
// CHECK-LABEL: @casts
// CHECK-NEXT: %[[ANY:.*]] = memref.cast %arg0
// CHECK-NEXT: memref.cast %[[ANY]]
// CHECK-NEXT: memref.store %[[ANY]], %arg1[]
func.func @casts(%m: memref<3xi8>, %box: memref<memref<?xi8>>) -> memref<5xi8> {
  %any = memref.cast %m : memref<3xi8> to memref<?xi8>
  %wrong = memref.cast %any : memref<?xi8> to memref<5xi8>
  memref.store %any, %box[] : memref<memref<?xi8>>
  memref.copy %any, %m : memref<?xi8> to memref<3xi8>
  return %wrong : memref<5xi8>
}

// CHECK-LABEL: @subview
// CHECK-NEXT: memref.subview %arg0[2, 0] [1, 4] [1, 2] : memref<4x8xi8> to memref<4xi8, strided<[2], offset: 16>>
// CHECK-NEXT: memref.cast
func.func @subview(%m: memref<4x8xi8>) -> memref<?xi8, strided<[?], offset: ?>> {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %any = memref.cast %m : memref<4x8xi8> to memref<?x?xi8>
  %row = memref.subview %any[%c2, 0] [1, %c4] [1, %c2] : memref<?x?xi8> to memref<?xi8, strided<[?], offset: ?>>
  return %row : memref<?xi8, strided<[?], offset: ?>>
}

// CHECK-LABEL: @reassembled
// CHECK-NEXT: %[[OTHER:.*]] = memref.reinterpret_cast %arg0 to offset: [0], sizes: [4], strides: [%arg1]
// CHECK-NEXT: return %arg0, %[[OTHER]]
!spaced = memref<4xi8, strided<[?]>>
func.func @reassembled(%m: !spaced, %step: index) -> (!spaced, !spaced) {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : !spaced -> memref<i8>, index, index, index
  %same = memref.reinterpret_cast %base to offset: [0], sizes: [4], strides: [%stride] : memref<i8> to !spaced
  %other = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [%step] : !spaced to !spaced
  return %same, %other : !spaced, !spaced
}

// CHECK-LABEL: @transposed
// CHECK-NEXT: return %arg0
func.func @transposed(%m: memref<2x3x4xi8>) -> memref<2x3x4xi8> {
  %once = memref.transpose %m (i, j, k) -> (j, k, i) : memref<2x3x4xi8> to memref<3x4x2xi8, strided<[4, 1, 12]>>
  %back = memref.transpose %once (i, j, k) -> (k, i, j) : memref<3x4x2xi8, strided<[4, 1, 12]>> to memref<2x3x4xi8>
  return %back : memref<2x3x4xi8>
}

// CHECK-LABEL: @size_of_reshape
// CHECK-NEXT: %[[SIZE:.*]] = memref.load %arg1[%arg2]
// CHECK-NEXT: memref.store
// CHECK-NEXT: return %[[SIZE]]
func.func @size_of_reshape(%m: memref<?xi8>, %shape: memref<2xindex>, %i: index) -> index {
  %grid = memref.reshape %m(%shape) : (memref<?xi8>, memref<2xindex>) -> memref<?x?xi8>
  memref.store %i, %shape[%i] : memref<2xindex>
  %size = memref.dim %grid, %i : memref<?x?xi8>
  return %size : index
}

func.func private @use(memref<i8>)

// The first buffer would outlive its scope by a call.
// CHECK-LABEL: @scopes
// CHECK-NEXT: memref.alloca_scope
// CHECK: memref.alloca()
// CHECK: memref.alloca()
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.alloca_scope
func.func @scopes(%c: i1) {
  memref.alloca_scope {
    %early = memref.alloca() : memref<i8>
    func.call @use(%early) : (memref<i8>) -> ()
  }
  scf.if %c {
    memref.alloca_scope {
      %late = memref.alloca() : memref<i8>
      func.call @use(%late) : (memref<i8>) -> ()
    }
  }
  return
}
