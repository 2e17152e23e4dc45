// RUN: terrace opt %s | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | FileCheck %s

// CHECK-LABEL: func.func @transfers
func.func @transfers(%m: memref<?x?xf32>, %t: tensor<?x?xf32>, %i: index, %pad: f32, %mask: vector<4x2xi1>) {
  // CHECK: vector.transfer_read %arg0[%arg2, %arg2], %arg3 : memref<?x?xf32>, vector<4xf32>
  %0 = vector.transfer_read %m[%i, %i], %pad {in_bounds = [false], permutation_map = affine_map<(i, j) -> (j)>}
    : memref<?x?xf32>, vector<4xf32>
  // The mask's dimensions are in the order of the memref's.
  // CHECK: %arg3, %arg4 {permutation_map = #map{{[0-9]*}}} : memref<?x?xf32>, vector<2x4xf32>
  %1 = vector.transfer_read %m[%i, %i], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<?x?xf32>, vector<2x4xf32>
  // CHECK: = vector.transfer_write %0, %arg1[%arg2, %arg2] {in_bounds = [true]} : vector<4xf32>, tensor<?x?xf32>
  %2 = vector.transfer_write %0, %t[%i, %i] {in_bounds = [true]} : vector<4xf32>, tensor<?x?xf32>
  return
}

// CHECK-LABEL: func.func @masked_dot_product
func.func @masked_dot_product(%v: vector<[4]xf32>, %acc: f32, %n: index) -> f32 {
  %mask = vector.create_mask %n : vector<[4]xi1>
  // CHECK: vector.mask %0 { vector.contract {indexing_maps =
  // CHECK-SAME: iterator_types = ["reduction"], kind = #vector.kind<add>} %arg0, %arg0, %arg1
  // CHECK-SAME: into f32 } : vector<[4]xi1> -> f32
  %0 = vector.mask %mask {
    %dot = vector.contract {
      iterator_types = ["reduction"],
      indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
    } %v, %v, %acc : vector<[4]xf32>, vector<[4]xf32> into f32
    vector.yield %dot : f32
  } : vector<[4]xi1> -> f32
  return %0 : f32
}

// CHECK-LABEL: func.func @inferred_results
func.func @inferred_results(%v: vector<2xf32>) -> (vector<3xf32>, vector<2x3xf32>, f32) {
  %0 = vector.shuffle %v, %v [3, -1, 0] : vector<2xf32>, vector<2xf32>
  %1 = vector.outerproduct %v, %0 : vector<2xf32>, vector<3xf32>
  // CHECK: %2:2 = vector.to_elements %arg0 : vector<2xf32>
  %first, %second = vector.to_elements %v : vector<2xf32>
  return %0, %1, %second : vector<3xf32>, vector<2x3xf32>, f32
}

// A bare `vector.print` would take the `%vscale` after it for its operand.
// CHECK-LABEL: func.func @blank_lines
// CHECK-NEXT: vector.print punctuation <newline>
// CHECK-NEXT: %vscale = vector.vscale
// CHECK-NEXT: vector.print{{$}}
func.func @blank_lines() {
  vector.print punctuation <newline>
  %0 = vector.vscale
  vector.print punctuation <newline>
  return
}
