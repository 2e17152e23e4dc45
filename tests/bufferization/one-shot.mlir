// RUN: terrace opt %s --one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map' --cse --canonicalize | FileCheck %s
// RUN: terrace opt %s --one-shot-bufferize=bufferize-function-boundaries --remarks 2>&1 | FileCheck %s --check-prefix WHY

// CHECK: memref.global "private" constant @__constant_2xf32 : memref<2xf32> = dense<[1.000000e+00, 2.000000e+00]>

// CHECK-LABEL: @tile_in_place(
// CHECK-NOT: memref.alloc
// CHECK: linalg.fill ins({{.*}}) outs(%subview
// CHECK-NOT: memref.copy
// CHECK: return %arg0
func.func @tile_in_place(%t: tensor<?xf32>, %x: f32, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %n step %c4 iter_args(%whole = %t) -> tensor<?xf32> {
    %part = tensor.extract_slice %whole[%i] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %filled = linalg.fill ins(%x : f32) outs(%part : tensor<4xf32>) -> tensor<4xf32>
    %next = tensor.insert_slice %filled into %whole[%i] [4] [1] : tensor<4xf32> into tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @read_later(
// CHECK: memref.copy %arg0, %alloc
// CHECK: memref.store %arg1, %alloc
// CHECK: memref.load %arg0
func.func @read_later(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  // WHY: [[@LINE+1]]:10: remark: operand #1 is copied: this operation would overwrite elements that the `tensor.extract` on line [[@LINE+2]] has yet to read
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  %old = tensor.extract %t[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// CHECK-LABEL: @other_branch(
// CHECK-NOT: memref.alloc
func.func @other_branch(%t: tensor<4xf32>, %x: f32, %i: index, %c: i1) -> tensor<4xf32> {
  %r = scf.if %c -> tensor<4xf32> {
    %new = tensor.insert %x into %t[%i] : tensor<4xf32>
    scf.yield %new : tensor<4xf32>
  } else {
    scf.yield %t : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @elementwise(
// CHECK-NEXT: linalg.add ins(%arg0, %arg0 : {{.*}}) outs(%arg0
func.func @elementwise(%t: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %sum = linalg.add ins(%t, %t : tensor<4x4xf32>, tensor<4x4xf32>) outs(%t : tensor<4x4xf32>) -> tensor<4x4xf32>
  // CHECK-NEXT: memref.alloc
  // CHECK-NEXT: linalg.transpose ins(%arg0 : {{.*}}) outs(%alloc
  // WHY: [[@LINE+1]]:13: remark: operand #1 gets a new buffer
  %turned = linalg.transpose ins(%sum : tensor<4x4xf32>) outs(%sum : tensor<4x4xf32>) permutation = [1, 0]
  return %turned : tensor<4x4xf32>
}

// CHECK-LABEL: @constant(
// CHECK: memref.get_global @__constant_2xf32
// CHECK: memref.copy
func.func @constant(%x: f32, %i: index) -> tensor<2xf32> {
  %c = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  // WHY: [[@LINE+1]]:10: remark: operand #1 is copied: the buffer that the `arith.constant` on line [[@LINE-1]] gives may not be written
  %new = tensor.insert %x into %c[%i] : tensor<2xf32>
  return %new : tensor<2xf32>
}

// CHECK-LABEL: @threads(
// CHECK-NEXT: scf.forall
// CHECK-NEXT: memref.alloc
func.func @threads(%t: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %scratch = tensor.empty() : tensor<1xf32>
  %r = scf.forall (%i) in (8) shared_outs(%out = %t) -> tensor<8xf32> {
    // WHY: [[@LINE+1]]:12: remark: operand #1 gets a new buffer: the threads of a parallel loop would all write to one buffer
    %own = linalg.fill ins(%x : f32) outs(%scratch : tensor<1xf32>) -> tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %own into %out[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
    }
  }
  return %r : tensor<8xf32>
}

// Rows with gaps between them are not row-major, whatever their strides look like in the type.
// CHECK-LABEL: @gaps(
// CHECK: memref.copy %subview, %alloc
// CHECK: return %alloc
func.func @gaps(%t: tensor<?x?xf32>, %n: index) -> tensor<?x?xf32> {
  %corner = tensor.extract_slice %t[0, 0] [%n, %n] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  return %corner : tensor<?x?xf32>
}
