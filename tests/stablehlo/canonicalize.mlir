// RUN: terrace opt %s --canonicalize=test-convergence | FileCheck %s

// Adding 0.0 changes -0.0, and multiplying by it changes NaN.
// CHECK-LABEL: @zeros
// CHECK: %[[SUM:.*]] = stablehlo.add %arg0,
// CHECK: %[[PRODUCT:.*]] = stablehlo.multiply %arg0,
// CHECK: %[[DIFFERENCE:.*]] = stablehlo.subtract %arg0, %arg0
// CHECK: return %[[SUM]], %[[PRODUCT]], %[[DIFFERENCE]], %arg0, %arg0
func.func @zeros(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<2xf32>
  %negative = stablehlo.constant dense<-0.0> : tensor<f32>
  %all = stablehlo.broadcast_in_dim %negative, dims = [] : (tensor<f32>) -> tensor<2xf32>
  %0 = stablehlo.add %x, %zero : tensor<2xf32>
  %1 = stablehlo.multiply %x, %zero : tensor<2xf32>
  %2 = stablehlo.subtract %x, %x : tensor<2xf32>
  %3 = stablehlo.add %all, %x : tensor<2xf32>
  %4 = stablehlo.subtract %x, %zero : tensor<2xf32>
  return %0, %1, %2, %3, %4 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: @sizes
// CHECK-NEXT: %[[R:.*]] = stablehlo.reshape %arg0 : (tensor<3x4xf32>) -> tensor<6x2xf32>
// CHECK-NEXT: return %[[R]]
func.func @sizes(%x: tensor<3x4xf32>) -> tensor<6x2xf32> {
  %two = stablehlo.constant dense<2> : tensor<1xi32>
  %rows = stablehlo.get_dimension_size %x, dim = 0 : (tensor<3x4xf32>) -> tensor<i32>
  %listed = stablehlo.reshape %rows : (tensor<i32>) -> tensor<1xi32>
  %twice = stablehlo.multiply %listed, %two : tensor<1xi32>
  %shape = stablehlo.concatenate %twice, %two, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %0 = stablehlo.dynamic_reshape %x, %shape : (tensor<3x4xf32>, tensor<2xi32>) -> tensor<6x2xf32>
  return %0 : tensor<6x2xf32>
}

// CHECK-LABEL: @slices
// CHECK-NEXT: stablehlo.slice %arg1 [1:7:4]
// CHECK-NEXT: stablehlo.slice %arg1 [5:8]
// CHECK-NEXT: stablehlo.slice %arg1 [7:8]
// CHECK-NEXT: stablehlo.reshape
// CHECK-NEXT: return
func.func @slices(%x: tensor<2xi8>, %y: tensor<8xi8>) -> (tensor<2xi8>, tensor<3xi8>, tensor<i8>) {
  %far = stablehlo.constant dense<100> : tensor<i32>
  %joined = stablehlo.concatenate %x, %y, dim = 0 : (tensor<2xi8>, tensor<8xi8>) -> tensor<10xi8>
  %odd = stablehlo.slice %joined [3:10:2] : (tensor<10xi8>) -> tensor<4xi8>
  %0 = stablehlo.slice %odd [0:3:2] : (tensor<4xi8>) -> tensor<2xi8>
  %1 = stablehlo.dynamic_slice %y, %far, sizes = [3] : (tensor<8xi8>, tensor<i32>) -> tensor<3xi8>
  %2 = "stablehlo.gather"(%y, %far) {slice_sizes = array<i64: 1>,
    dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0]>} : (tensor<8xi8>, tensor<i32>) -> tensor<i8>
  return %0, %1, %2 : tensor<2xi8>, tensor<3xi8>, tensor<i8>
}

// CHECK-LABEL: @invariant
// CHECK-NEXT: %[[R:.*]] = stablehlo.while(%iterArg = %arg0) : tensor<i32>
// CHECK: stablehlo.compare LT, %iterArg, %arg1
// CHECK: return %[[R]], %arg1
func.func @invariant(%start: tensor<i32>, %end: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %0:2 = stablehlo.while(%i = %start, %n = %end) : tensor<i32>, tensor<i32> cond {
    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %i, %i : tensor<i32>
    stablehlo.return %next, %n : tensor<i32>, tensor<i32>
  }
  return %0#0, %0#1 : tensor<i32>, tensor<i32>
}

// The keys are compared and the second input is wanted, but the third is neither.
// CHECK-LABEL: @sort
// CHECK-NEXT: "stablehlo.sort"(%arg0, %arg1)
func.func @sort(%keys: tensor<4xi8>, %x: tensor<4xf32>, %y: tensor<4xf16>) -> tensor<4xf32> {
  %0:3 = "stablehlo.sort"(%keys, %x, %y) ({
  ^bb0(%a: tensor<i8>, %b: tensor<i8>, %c: tensor<f32>, %d: tensor<f32>, %e: tensor<f16>, %f: tensor<f16>):
    %less = stablehlo.compare LT, %a, %b : (tensor<i8>, tensor<i8>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<4xi8>, tensor<4xf32>, tensor<4xf16>) -> (tensor<4xi8>, tensor<4xf32>, tensor<4xf16>)
  return %0#1 : tensor<4xf32>
}

// CHECK-LABEL: @tuples
// CHECK-NEXT: return %arg0, %arg1
func.func @tuples(%pair: tuple<tensor<i8>, tensor<f32>>, %x: tensor<i1>) -> (tuple<tensor<i8>, tensor<f32>>, tensor<i1>) {
  %a = stablehlo.get_tuple_element %pair[0] : (tuple<tensor<i8>, tensor<f32>>) -> tensor<i8>
  %b = stablehlo.get_tuple_element %pair[1] : (tuple<tensor<i8>, tensor<f32>>) -> tensor<f32>
  %same = stablehlo.tuple %a, %b : tuple<tensor<i8>, tensor<f32>>
  %boxed = stablehlo.tuple %x : tuple<tensor<i1>>
  %unboxed = stablehlo.get_tuple_element %boxed[0] : (tuple<tensor<i1>>) -> tensor<i1>
  return %same, %unboxed : tuple<tensor<i8>, tensor<f32>>, tensor<i1>
}
