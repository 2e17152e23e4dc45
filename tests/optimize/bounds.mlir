// RUN: terrace opt %s --lower-affine --insert-checks --simplify --prove-bounds --simplify --remarks 2>&1 | FileCheck %s

// CHECK-LABEL: @triangle
// CHECK-NOT: check_access
// CHECK-NOT: scf.if
func.func @triangle(%m: memref<8x8xf32>, %x: f32) {
  affine.for %i = 1 to 8 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      affine.store %x, %m[%i - 1, %i - %j] : memref<8x8xf32>
    }
  }
  return
}

// CHECK-LABEL: @own_size
// CHECK-NOT: check_access
// CHECK-NOT: scf.if
func.func @own_size(%m: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  affine.for %i = 1 to %n {
    affine.store %x, %m[symbol(%n) - %i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @hoisted
// CHECK: scf.if
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.store
// CHECK: else
// CHECK-NEXT: scf.for
// CHECK-NEXT: machine.check_access
func.func @hoisted(%m: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to %n {
    affine.store %x, %m[%i] : memref<?xf32>
  }
  return
}

// A size that has been checked is known from there on, but not before.
// CHECK-LABEL: @stated_size
// CHECK: check_access
// CHECK: machine.check %
// CHECK-NOT: check_access
// CHECK-NOT: scf.if
// CHECK: return
func.func @stated_size(%m: memref<?xf32>, %count: i32, %x: f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = arith.index_cast %count : i32 to index
  %wanted = arith.addi %n, %c2 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %is_right = arith.cmpi eq, %size, %wanted : index
  %is_positive = arith.cmpi sgt, %n, %c0 : index
  scf.if %is_positive {
    memref.store %x, %m[%n] : memref<?xf32>
  }
  cf.assert %is_right, "the size is not n + 2"
  affine.for %i = 0 to %n {
    affine.store %x, %m[%i + 2] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @indirect
// CHECK: %[[INDEX:.*]] = memref.load
// CHECK-NEXT: machine.check_access %arg0[%[[INDEX]]]
func.func @indirect(%m: memref<8xf32>, %indices: memref<8xindex>, %x: f32) {
  affine.for %i = 0 to 8 {
    %j = affine.load %indices[%i] : memref<8xindex>
    // CHECK: [[@LINE+1]]:5: remark: this access is checked in every iteration
    memref.store %x, %m[%j] : memref<8xf32>
  }
  return
}
