// RUN: terrace opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @known_bounds
// CHECK-DAG: %[[NONE:.*]] = arith.constant dense<false> : vector<4xi1>
// CHECK-DAG: %[[ALL:.*]] = arith.constant dense<true> : vector<[4]xi1>
// CHECK-DAG: %[[SOME:.*]] = vector.constant_mask [4, 2] : vector<4x3xi1>
// CHECK-DAG: %[[ROW:.*]] = vector.create_mask %arg0 : vector<4xi1>
// CHECK: return %[[SOME]], %[[ROW]], %[[NONE]], %[[ALL]]
func.func @known_bounds(%n: index) -> (vector<4x3xi1>, vector<4xi1>, vector<4xi1>, vector<[4]xi1>) {
  %two = arith.constant 2 : index
  %nine = arith.constant 9 : index
  %clamped = vector.create_mask %two, %nine : vector<3x4xi1>
  %0 = vector.transpose %clamped, [1, 0] : vector<3x4xi1> to vector<4x3xi1>
  %rows = vector.create_mask %two, %n : vector<3x4xi1>
  %1 = vector.extract %rows[1] : vector<4xi1> from vector<3x4xi1>
  %2 = vector.extract %rows[2] : vector<4xi1> from vector<3x4xi1>
  %vscale = vector.vscale
  %length = arith.muli %vscale, %nine : index
  %3 = vector.create_mask %length : vector<[4]xi1>
  return %0, %1, %2, %3 : vector<4x3xi1>, vector<4xi1>, vector<4xi1>, vector<[4]xi1>
}

// CHECK-LABEL: @bound_does_not_wrap
// CHECK: %0 = arith.maxsi %arg0, %c2
// CHECK-NEXT: %1 = arith.subi %0, %c2
// CHECK-NEXT: vector.create_mask %1 : vector<3xi1>
func.func @bound_does_not_wrap(%n: index) -> vector<3xi1> {
  %mask = vector.create_mask %n : vector<8xi1>
  %0 = vector.extract_strided_slice %mask {offsets = [2], sizes = [3], strides = [1]} : vector<8xi1> to vector<3xi1>
  return %0 : vector<3xi1>
}

// CHECK-LABEL: @full_and_empty_masks
// CHECK: %0 = vector.load %arg0[%arg2]
// CHECK-NEXT: %1 = vector.maskedload %arg1[%arg2]
// CHECK-NEXT: %2 = vector.reduction <add>, %0
// CHECK-NEXT: return %1, %2
func.func @full_and_empty_masks(%m: memref<?xf32>, %strided: memref<?xf32, strided<[2]>>, %i: index, %v: vector<4xf32>) -> (vector<4xf32>, f32) {
  %all = vector.constant_mask [4] : vector<4xi1>
  %none = vector.constant_mask [0] : vector<4xi1>
  %0 = vector.maskedload %m[%i], %all, %v : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %1 = vector.maskedload %strided[%i], %all, %v : memref<?xf32, strided<[2]>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i], %none, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>
  %2 = vector.mask %all { vector.reduction <add>, %0 : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %1, %2 : vector<4xf32>, f32
}

// CHECK-LABEL: @gathers
// CHECK: vector.maskedload %arg0[%arg1], %arg2, %arg3
// CHECK-NEXT: vector.mask %arg2 { vector.gather
func.func @gathers(%m: memref<?xf32>, %i: index, %mask: vector<4xi1>, %v: vector<4xf32>) -> (vector<4xf32>, vector<4xf32>) {
  %steps = vector.step : vector<4xindex>
  %0 = vector.gather %m[%i] [%steps], %mask, %v : memref<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %1 = vector.mask %mask {
    vector.gather %m[%i] [%steps], %mask, %v : memref<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  } : vector<4xi1> -> vector<4xf32>
  return %0, %1 : vector<4xf32>, vector<4xf32>
}

// What is masked off leaves the accumulator as it was.
// CHECK-LABEL: @reductions_of_one_element
// CHECK: %2 = arith.addf %arg1, %1
// CHECK-NEXT: arith.select %0, %2, %arg1
// CHECK-NEXT: arith.mulf %arg1, %arg1
// CHECK-NEXT: vector.mask %arg4 { vector.reduction <add>
func.func @reductions_of_one_element(%m: vector<2x1xf32>, %acc: vector<2xf32>, %mask: vector<2x1xi1>, %v: vector<1xf32>, %bit: vector<1xi1>)
    -> (vector<2xf32>, vector<2xf32>, f32) {
  %0 = vector.mask %mask { vector.multi_reduction <add>, %m, %acc [1] : vector<2x1xf32> to vector<2xf32> } : vector<2x1xi1> -> vector<2xf32>
  %1 = vector.multi_reduction <mul>, %acc, %acc [] : vector<2xf32> to vector<2xf32>
  %2 = vector.mask %bit { vector.reduction <add>, %v : vector<1xf32> into f32 } : vector<1xi1> -> f32
  return %0, %1, %2 : vector<2xf32>, vector<2xf32>, f32
}

#dot = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]

// CHECK-LABEL: @only_sums_absorb_an_addition
// CHECK: #vector.kind<add>} %arg0, %arg0, %arg1
// CHECK-NEXT: #vector.kind<maxsi>} %arg0, %arg0, %c0_i32
// CHECK-NEXT: arith.addi
func.func @only_sums_absorb_an_addition(%v: vector<4xi32>, %x: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %sum = vector.contract {indexing_maps = #dot, iterator_types = ["reduction"]} %v, %v, %zero : vector<4xi32>, vector<4xi32> into i32
  %0 = arith.addi %x, %sum : i32
  %most = vector.contract {indexing_maps = #dot, iterator_types = ["reduction"], kind = #vector.kind<maxsi>} %v, %v, %zero
    : vector<4xi32>, vector<4xi32> into i32
  %1 = arith.addi %x, %most : i32
  return %0, %1 : i32, i32
}
