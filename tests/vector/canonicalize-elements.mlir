// RUN: terrace opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @extract_finds_its_origin
// CHECK-NEXT: %0 = vector.extract %arg0[0, 2] : f32 from vector<2x3xf32>
// CHECK-NEXT: %1 = vector.extract %arg0[1, 1] : f32 from vector<2x3xf32>
// CHECK-NEXT: %2 = vector.extract %arg0[1, %arg2] : f32 from vector<2x3xf32>
// CHECK-NEXT: %3 = vector.extract %arg0[1, 2] : f32 from vector<2x3xf32>
// CHECK-NEXT: return %arg1, %0, %1, %2, %3
func.func @extract_finds_its_origin(%v: vector<2x3xf32>, %x: f32, %i: index) -> (f32, f32, f32, f32, f32) {
  %inserted = vector.insert %x, %v[1, 2] : f32 into vector<2x3xf32>
  %transposed = vector.transpose %inserted, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %0 = vector.extract %transposed[2, 1] : f32 from vector<3x2xf32>
  %1 = vector.extract %transposed[2, 0] : f32 from vector<3x2xf32>
  %flat = vector.shape_cast %v : vector<2x3xf32> to vector<6xf32>
  %shuffled = vector.shuffle %flat, %flat [0, 10] : vector<6xf32>, vector<6xf32>
  %2 = vector.extract %shuffled[1] : f32 from vector<2xf32>
  %repeated = vector.broadcast %v : vector<2x3xf32> to vector<5x2x3xf32>
  %3 = vector.extract %repeated[%i, 1, %i] : f32 from vector<5x2x3xf32>
  %block = vector.extract_strided_slice %v {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x3xf32> to vector<2x2xf32>
  %4 = vector.extract %block[1, 1] : f32 from vector<2x2xf32>
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

// CHECK-LABEL: @computed_position_may_be_any
// CHECK-NEXT: vector.insert
// CHECK-NEXT: vector.extract %0[1]
func.func @computed_position_may_be_any(%v: vector<4xf32>, %x: f32, %i: index) -> f32 {
  %0 = vector.insert %x, %v[%i] : f32 into vector<4xf32>
  %1 = vector.extract %0[1] : f32 from vector<4xf32>
  return %1 : f32
}

// CHECK-LABEL: @positions_out_of_range
// CHECK: %0 = ub.poison : f32
// CHECK: %1 = vector.extract %arg0[%c4]
// CHECK-NEXT: return %0, %1
func.func @positions_out_of_range(%v: vector<4xf32>) -> (f32, f32) {
  %poison = arith.constant -1 : index
  %beyond = arith.constant 4 : index
  %0 = vector.extract %v[%poison] : f32 from vector<4xf32>
  %1 = vector.extract %v[%beyond] : f32 from vector<4xf32>
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @constants
// CHECK-NEXT: arith.constant dense<[6, 5, 9]> : vector<3xi8>
// CHECK-NEXT: return
func.func @constants() -> vector<3xi8> {
  %table = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi8>
  %nine = arith.constant 9 : i8
  %0 = vector.insert %nine, %table[1, 0] : i8 into vector<2x3xi8>
  %1 = vector.extract %0[1] : vector<3xi8> from vector<2x3xi8>
  %2 = vector.shuffle %1, %1 [2, 4, 0] : vector<3xi8>, vector<3xi8>
  return %2 : vector<3xi8>
}

// CHECK-LABEL: @huge_constant_is_not_listed
// CHECK: vector.insert
func.func @huge_constant_is_not_listed() -> vector<2000000000x2000000000xi8> {
  %zeros = arith.constant dense<0> : vector<2000000000x2000000000xi8>
  %one = arith.constant 1 : i8
  %0 = vector.insert %one, %zeros[7, 7] : i8 into vector<2000000000x2000000000xi8>
  return %0 : vector<2000000000x2000000000xi8>
}

// CHECK-LABEL: @lists_of_elements
// CHECK-NEXT: %0 = vector.from_elements %arg3, %arg2 : vector<2xf32>
// CHECK-NEXT: %1 = vector.extract %arg1[1] : vector<2xf32> from vector<3x2xf32>
// CHECK-NEXT: return %0, %1, %arg0
func.func @lists_of_elements(%v: vector<2xf32>, %m: vector<3x2xf32>, %x: f32, %y: f32) -> (vector<2xf32>, vector<2xf32>, vector<2xf32>) {
  %half = vector.insert %x, %v[1] : f32 into vector<2xf32>
  %full = vector.insert %y, %half[0] : f32 into vector<2xf32>
  %left = vector.extract %m[1, 0] : f32 from vector<3x2xf32>
  %right = vector.extract %m[1, 1] : f32 from vector<3x2xf32>
  %row = vector.from_elements %left, %right : vector<2xf32>
  %parts:2 = vector.to_elements %v : vector<2xf32>
  %same = vector.from_elements %parts#0, %parts#1 : vector<2xf32>
  return %full, %row, %same : vector<2xf32>, vector<2xf32>, vector<2xf32>
}

// The cast repeats the pair in the first, and each element in the second.
// CHECK-LABEL: @shape_cast_of_broadcast
// CHECK-NEXT: vector.broadcast %arg0 : vector<2x1xf32> to vector<6x2x1xf32>
// CHECK-NEXT: vector.broadcast %arg0 : vector<2x1xf32> to vector<2x3x2x1xf32>
// CHECK-NEXT: vector.shape_cast
func.func @shape_cast_of_broadcast(%v: vector<2x1xf32>) -> (vector<6x2x1xf32>, vector<2x6xf32>) {
  %0 = vector.broadcast %v : vector<2x1xf32> to vector<3x2x2x1xf32>
  %1 = vector.shape_cast %0 : vector<3x2x2x1xf32> to vector<6x2x1xf32>
  %2 = vector.broadcast %v : vector<2x1xf32> to vector<2x3x2x1xf32>
  %3 = vector.shape_cast %2 : vector<2x3x2x1xf32> to vector<2x6xf32>
  return %1, %3 : vector<6x2x1xf32>, vector<2x6xf32>
}

// The block starts before the second insertion, but reaches into it.
// CHECK-LABEL: @overlapping_blocks
// CHECK: %1 = vector.insert_strided_slice %arg2
// CHECK-NEXT: vector.extract_strided_slice %1 {offsets = [0]
// CHECK-NEXT: vector.extract_strided_slice %arg1 {offsets = [1], sizes = [1]
func.func @overlapping_blocks(%v: vector<8xf32>, %a: vector<4xf32>, %b: vector<2xf32>) -> (vector<3xf32>, vector<1xf32>) {
  %0 = vector.insert_strided_slice %a, %v {offsets = [0], strides = [1]} : vector<4xf32> into vector<8xf32>
  %1 = vector.insert_strided_slice %b, %0 {offsets = [2], strides = [1]} : vector<2xf32> into vector<8xf32>
  %2 = vector.extract_strided_slice %1 {offsets = [0], sizes = [3], strides = [1]} : vector<8xf32> to vector<3xf32>
  %3 = vector.extract_strided_slice %1 {offsets = [1], sizes = [1], strides = [1]} : vector<8xf32> to vector<1xf32>
  return %2, %3 : vector<3xf32>, vector<1xf32>
}

// CHECK-LABEL: @rearrangements
// CHECK-NEXT: %[[PACKED:.*]] = arith.constant dense<257> : vector<2xi16>
// CHECK-NEXT: %0 = vector.interleave %arg1, %arg2
// CHECK-NEXT: return %arg0, %0, %[[PACKED]]
func.func @rearrangements(%m: vector<2x3xf32>, %a: vector<2xf32>, %b: vector<2xf32>) -> (vector<2x3xf32>, vector<4xf32>, vector<2xi16>) {
  %0 = vector.transpose %m, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %1 = vector.transpose %0, [1, 0] : vector<3x2xf32> to vector<2x3xf32>
  %2 = vector.shuffle %a, %b [0, 2, 1, 3] : vector<2xf32>, vector<2xf32>
  %ones = arith.constant dense<1> : vector<4xi8>
  %3 = vector.bitcast %ones : vector<4xi8> to vector<2xi16>
  return %1, %2, %3 : vector<2x3xf32>, vector<4xf32>, vector<2xi16>
}

// CHECK-LABEL: @scalable_sizes_are_unknown
// CHECK: %[[ALL:.*]] = arith.constant dense<true> : vector<4xi1>
// CHECK: arith.cmpi ult, %{{.*}} : vector<[4]xindex>
// CHECK: vector.insert %arg0, %arg1 [0]
// CHECK: vector.reduction <add>
// CHECK: return %[[ALL]]
func.func @scalable_sizes_are_unknown(%row: vector<4xf32>, %m: vector<[1]x4xf32>, %v: vector<[1]xf32>)
    -> (vector<4xi1>, vector<[4]xi1>, vector<[1]x4xf32>, f32) {
  %steps = vector.step : vector<4xindex>
  %four = arith.constant dense<4> : vector<4xindex>
  %0 = arith.cmpi ult, %steps, %four : vector<4xindex>
  %more = vector.step : vector<[4]xindex>
  %fours = arith.constant dense<4> : vector<[4]xindex>
  %1 = arith.cmpi ult, %more, %fours : vector<[4]xindex>
  %2 = vector.insert %row, %m[0] : vector<4xf32> into vector<[1]x4xf32>
  %3 = vector.reduction <add>, %v : vector<[1]xf32> into f32
  return %0, %1, %2, %3 : vector<4xi1>, vector<[4]xi1>, vector<[1]x4xf32>, f32
}

// The verifier only compares the rank of what is inserted.
// CHECK-LABEL: @ill_sized_insertion
// CHECK: vector.insert
// CHECK: vector.extract %0[0, 3]
func.func @ill_sized_insertion() -> i8 {
  %short = arith.constant dense<[1, 2]> : vector<2xi8>
  %zeros = arith.constant dense<0> : vector<1x4xi8>
  %0 = vector.insert %short, %zeros[0] : vector<2xi8> into vector<1x4xi8>
  %1 = vector.extract %0[0, 3] : i8 from vector<1x4xi8>
  return %1 : i8
}
