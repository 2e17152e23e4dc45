// RUN: terrace opt %s --convert-linalg-to-loops | FileCheck %s --check-prefixes CHECK,SCF
// RUN: terrace opt %s --convert-linalg-to-affine-loops | FileCheck %s --check-prefixes CHECK,AFFINE
// RUN: terrace opt %s --convert-linalg-to-parallel-loops | FileCheck %s --check-prefixes CHECK,PARALLEL

// CHECK-LABEL: @window(
// CHECK-SAME: %[[SIGNAL:[a-z0-9]+]]: memref<?xf32>, %[[FILTER:[a-z0-9]+]]: memref<3xf32>, %[[OUT:[a-z0-9]+]]: memref<?xf32>
// CHECK: %[[N:.*]] = memref.dim %[[OUT]]
// SCF: scf.for %[[I:.*]] = %c0 to %[[N]] step %c1
// SCF-NEXT: scf.for %[[K:.*]] = %c0 to %c3 step %c1
// AFFINE: affine.for %[[I:.*]] = 0 to %[[N]]
// AFFINE-NEXT: affine.for %[[K:.*]] = 0 to 3
// PARALLEL: scf.parallel (%[[I:.*]]) = (%c0) to (%[[N]])
// PARALLEL-NEXT: scf.for %[[K:.*]] = %c0 to %c3 step %c1
// CHECK-NEXT: %[[AT:.*]] = affine.apply #{{.*}}(%[[I]], %[[K]])
// CHECK-NEXT: load %[[SIGNAL]][%[[AT]]]
// CHECK: store %{{.*}}, %[[OUT]][%[[I]]]
func.func @window(%signal: memref<?xf32>, %filter: memref<3xf32>, %out: memref<?xf32>) {
  linalg.conv_1d ins(%signal, %filter : memref<?xf32>, memref<3xf32>) outs(%out : memref<?xf32>)
  return
}

// CHECK-LABEL: @counters(
// SCF: scf.for
// SCF-NEXT: scf.for %[[J:.*]] =
// AFFINE: affine.for
// AFFINE-NEXT: affine.for %[[J:.*]] =
// PARALLEL: scf.parallel (%{{.*}}, %[[J:.*]]) =
// CHECK-NEXT: store %[[J]]
func.func @counters(%out: memref<2x4xindex>) {
  linalg.map outs(%out : memref<2x4xindex>) (%old: index) {
    %j = linalg.index 1 : index
    linalg.yield %j : index
  }
  return
}

// CHECK-LABEL: @no_loops(
// CHECK-NEXT: store %arg0, %arg1[]
func.func @no_loops(%x: f32, %out: memref<f32>) {
  linalg.fill ins(%x : f32) outs(%out : memref<f32>)
  return
}

// CHECK-LABEL: @size_is_no_symbol(
// CHECK-NOT: affine
// CHECK: memref.store
func.func @size_is_no_symbol(%x: f32, %n: index) {
  scf.for %size = %n to %n step %n {
    %buffer = memref.alloc(%size) : memref<?xf32>
    linalg.fill ins(%x : f32) outs(%buffer : memref<?xf32>)
  }
  return
}

// CHECK-LABEL: @tensors_stay(
// CHECK-NEXT: linalg.fill
func.func @tensors_stay(%x: f32, %t: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
