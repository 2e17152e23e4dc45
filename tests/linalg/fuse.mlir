// RUN: terrace opt %s --linalg-generalize-named-ops --linalg-fuse-elementwise-ops | FileCheck %s
// RUN: terrace run %s --engine interp | FileCheck %s --check-prefix VALUES
// RUN: terrace run %s --engine interp --pipeline linalg-generalize-named-ops,linalg-fuse-elementwise-ops | FileCheck %s --check-prefix VALUES

#same = affine_map<(i) -> (i)>

// CHECK-LABEL: @chain(
// CHECK: linalg.generic {{.*}}"reduction"]} ins(%arg0 : tensor<2x3xi32>)
// CHECK: linalg.index
// CHECK: arith.muli
// CHECK-NOT: linalg.generic
func.func private @chain(%t: tensor<2x3xi32>, %sum: tensor<i32>) -> tensor<i32> {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  %0 = linalg.map ins(%flat : tensor<6xi32>) outs(%flat : tensor<6xi32>) (%x: i32, %out: i32) {
    %i = linalg.index 0 : index
    %1 = arith.index_cast %i : index to i32
    %2 = arith.muli %x, %1 : i32
    linalg.yield %2 : i32
  }
  %3 = linalg.reduce { arith.addi } ins(%0 : tensor<6xi32>) outs(%sum : tensor<i32>) dimensions = [0]
  return %3 : tensor<i32>
}

// Fused, each old element would be incremented once for every row.
// CHECK-LABEL: @update_then_broadcast(
// CHECK-COUNT-2: linalg.generic
func.func private @update_then_broadcast(%row: tensor<3xi32>, %t: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %0 = linalg.generic {indexing_maps = [#same], iterator_types = ["parallel"]} outs(%row : tensor<3xi32>) {
  ^bb0(%old: i32):
    %1 = arith.addi %old, %old : i32
    linalg.yield %1 : i32
  } -> tensor<3xi32>
  %2 = linalg.broadcast ins(%0 : tensor<3xi32>) outs(%t : tensor<2x3xi32>) dimensions = [0]
  return %2 : tensor<2x3xi32>
}

// CHECK-LABEL: @partly_overwritten(
// CHECK: outs(%arg1 :
func.func private @partly_overwritten(%row: tensor<3xi32>, %t: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %0 = linalg.generic {indexing_maps = [#same, affine_map<(i) -> (1, i)>], iterator_types = ["parallel"]}
      ins(%row : tensor<3xi32>) outs(%t : tensor<2x3xi32>) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> tensor<2x3xi32>
  return %0 : tensor<2x3xi32>
}

// CHECK-LABEL: @effects_stay_in_order(
// CHECK-COUNT-2: linalg.generic
func.func @effects_stay_in_order(%t: tensor<3xi32>) -> tensor<3xi32> {
  %0 = linalg.map ins(%t : tensor<3xi32>) outs(%t : tensor<3xi32>) (%x: i32, %out: i32) {
    vector.print %x : i32
    linalg.yield %x : i32
  }
  %1 = linalg.mul ins(%0, %t : tensor<3xi32>, tensor<3xi32>) outs(%t : tensor<3xi32>) -> tensor<3xi32>
  return %1 : tensor<3xi32>
}

// CHECK-LABEL: @reshapes_change_places(
// CHECK-NEXT: tensor.expand_shape %arg0 {{.*}} into tensor<2x3x2x2x5xf32>
// CHECK-NEXT: tensor.pad {{.*}} low[0, 0, 0, 0, 1]
// CHECK: tensor.collapse_shape {{.*}} into tensor<6x2x2x6xf32>
func.func @reshapes_change_places(%t: tensor<2x3x4x5xf32>, %x: f32) -> tensor<6x2x2x6xf32> {
  %0 = tensor.collapse_shape %t [[0, 1], [2], [3]] : tensor<2x3x4x5xf32> into tensor<6x4x5xf32>
  %1 = tensor.pad %0 low[0, 0, 1] high[0, 0, 0] {
  ^bb0(%i: index, %j: index, %k: index):
    tensor.yield %x : f32
  } : tensor<6x4x5xf32> to tensor<6x4x6xf32>
  %2 = tensor.expand_shape %1 [[0], [1, 2], [3]] output_shape [6, 2, 2, 6] : tensor<6x4x6xf32> into tensor<6x2x2x6xf32>
  return %2 : tensor<6x2x2x6xf32>
}

// CHECK-LABEL: @main(
// CHECK: arith.constant dense<{{\[\[}}1, 2, 3], [4, 5, 6]]>
// VALUES: = 70
// VALUES: [14, 16, 18],
// VALUES-NEXT: [14, 16, 18]]
// VALUES: [1, 2, 3],
// VALUES-NEXT: [7, 8, 9]]
func.func @main() -> (tensor<i32>, tensor<2x3xi32>, tensor<2x3xi32>) {
  %columns = arith.constant dense<[[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi32>
  %row = arith.constant dense<[7, 8, 9]> : tensor<3xi32>
  %zero = arith.constant dense<0> : tensor<i32>
  %empty = tensor.empty() : tensor<2x3xi32>
  %t = linalg.transpose ins(%columns : tensor<3x2xi32>) outs(%empty : tensor<2x3xi32>) permutation = [1, 0]
  %0 = call @chain(%t, %zero) : (tensor<2x3xi32>, tensor<i32>) -> tensor<i32>
  %1 = call @update_then_broadcast(%row, %t) : (tensor<3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %2 = call @partly_overwritten(%row, %t) : (tensor<3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  return %0, %1, %2 : tensor<i32>, tensor<2x3xi32>, tensor<2x3xi32>
}
