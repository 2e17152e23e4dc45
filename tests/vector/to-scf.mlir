// RUN: terrace opt %s --convert-vector-to-scf | FileCheck %s --check-prefixes=CHECK,LOOP
// RUN: terrace opt %s --convert-vector-to-scf='full-unroll lower-tensors lower-scalable' | FileCheck %s --check-prefixes=CHECK,UNROLL

// CHECK-LABEL: @read
// LOOP: %[[BUFFER:.*]] = memref.alloca() : memref<vector<2x4xf32>>
// LOOP: %[[ROWS:.*]] = vector.type_cast %[[BUFFER]] {{.*}} to memref<2xvector<4xf32>>
// LOOP: scf.for %[[ROW:.*]] = %c0 to %c2
// LOOP: scf.if
// LOOP: vector.transfer_read {{.*}} vector<4xf32>
// LOOP: else
// LOOP-NEXT: vector.broadcast %arg2 : f32 to vector<4xf32>
// LOOP-NEXT: memref.store %{{.*}}, %[[ROWS]][%[[ROW]]]
// LOOP: memref.load %[[BUFFER]][]
// UNROLL: vector.broadcast %arg2 : f32 to vector<2x4xf32>
// UNROLL: vector.insert {{.*}} [0] : vector<4xf32>
// UNROLL: vector.insert {{.*}} [1] : vector<4xf32>
func.func @read(%m: memref<?x?xf32>, %i: index, %pad: f32) -> vector<2x4xf32> {
  %0 = vector.transfer_read %m[%i, %i], %pad : memref<?x?xf32>, vector<2x4xf32>
  return %0 : vector<2x4xf32>
}

// CHECK-LABEL: @write_to_tensor
// LOOP-NEXT: vector.transfer_write %arg0, %arg1
// UNROLL: %[[FIRST:.*]] = vector.transfer_write %{{.*}}, %arg1
// UNROLL: vector.transfer_write %{{.*}}, %[[FIRST]]
func.func @write_to_tensor(%v: vector<2x4xf32>, %t: tensor<?x?xf32>, %i: index) -> tensor<?x?xf32> {
  %0 = vector.transfer_write %v, %t[%i, %i] {in_bounds = [true, true]} : vector<2x4xf32>, tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: @strided
// CHECK: scf.for
// CHECK: memref.load %arg0
// CHECK-NEXT: vector.insert
func.func @strided(%m: memref<?xf32, strided<[2]>>, %i: index, %pad: f32) -> vector<4xf32> {
  %0 = vector.transfer_read %m[%i], %pad : memref<?xf32, strided<[2]>>, vector<4xf32>
  return %0 : vector<4xf32>
}

// CHECK-LABEL: @stays_in_its_mask
// CHECK-NEXT: vector.mask %arg3 { vector.transfer_write %arg0
func.func @stays_in_its_mask(%v: vector<2x4xf32>, %m: memref<?x?xf32>, %i: index, %mask: vector<2x4xi1>) {
  vector.mask %mask { vector.transfer_write %v, %m[%i, %i] : vector<2x4xf32>, memref<?x?xf32> } : vector<2x4xi1>
  return
}

// CHECK-LABEL: @too_many_rows
// LOOP: scf.for
// UNROLL-NEXT: vector.transfer_write %arg0
func.func @too_many_rows(%v: vector<1000000x4xf32>, %m: memref<?x?xf32>, %i: index) {
  vector.transfer_write %v, %m[%i, %i] : vector<1000000x4xf32>, memref<?x?xf32>
  return
}

// CHECK-LABEL: @scalable_rows
// LOOP: vector.transfer_write {{.*}} vector<[4]x2xf32>
// UNROLL: scf.for %[[ROW:.*]] = %c0 to %arg2
// UNROLL-NEXT: arith.cmpi slt, %[[ROW]], %c4_vscale
// UNROLL: vector.from_elements
// UNROLL-NEXT: vector.transfer_write {{.*}} vector<2xf32>
func.func @scalable_rows(%v: vector<2x[4]xf32>, %m: memref<?x?xf32>, %n: index) {
  %0 = vector.transpose %v, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  %mask = vector.create_mask %n, %n : vector<[4]x2xi1>
  vector.transfer_write %0, %m[%n, %n], %mask {in_bounds = [true, true]} : vector<[4]x2xf32>, memref<?x?xf32>
  return
}

// CHECK-LABEL: @print
// CHECK: arith.extui %arg0 : vector<2x2xi1> to vector<2x2xi8>
// CHECK: scf.for
// CHECK: scf.for
// CHECK: vector.print %{{.*}} : i8 punctuation <no_punctuation>
func.func @print(%v: vector<2x2xi1>) {
  vector.print %v : vector<2x2xi1>
  return
}
