// RUN: terrace opt %s --convert-elementwise-to-linalg --convert-tensor-to-linalg | FileCheck %s

// CHECK-LABEL: @new_element_type(
// CHECK: %[[EMPTY:.*]] = tensor.empty(%{{.*}}) : tensor<?xi1>
// CHECK: linalg.generic {{.*}} outs(%arg0, %[[EMPTY]] :
// CHECK: arith.addui_extended %{{.*}} : i32, i1
func.func @new_element_type(%a: tensor<?xi32>, %b: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi1>) {
  %sum, %carry = arith.addui_extended %a, %b : tensor<?xi32>, tensor<?xi1>
  return %sum, %carry : tensor<?xi32>, tensor<?xi1>
}

// CHECK-LABEL: @scalar_condition(
// CHECK: linalg.generic {{.*}} ins(%arg0, %arg1, %arg2 : i1, tensor<4xf32>, tensor<4xf32>)
func.func @scalar_condition(%c: i1, %a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.select %c, %a, %b : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @unranked_stays(
// CHECK-NEXT: math.exp
func.func @unranked_stays(%a: tensor<*xf32>) -> tensor<*xf32> {
  %0 = math.exp %a : tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: @constant_padding(
// CHECK: %[[FILLED:.*]] = linalg.fill ins(%arg1 : f32)
// CHECK: tensor.insert_slice %arg0 into %[[FILLED]][1] [%{{.*}}] [1]
func.func @constant_padding(%t: tensor<?xf32>, %x: f32) -> tensor<?xf32> {
  %0 = tensor.pad %t low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @computed_padding(
// CHECK: %[[ALL:.*]] = tensor.generate
// CHECK: tensor.insert_slice %arg0 into %[[ALL]]
func.func @computed_padding(%t: tensor<4xindex>) -> tensor<5xindex> {
  %0 = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<4xindex> to tensor<5xindex>
  return %0 : tensor<5xindex>
}

// The body would read past the end of %edge for the elements that are not padding.
// CHECK-LABEL: @padding_that_can_fail(
// CHECK: tensor.generate
// CHECK: scf.if
// CHECK-NEXT: tensor.extract %arg0
// CHECK: } else {
// CHECK-NEXT: tensor.extract %arg1
func.func @padding_that_can_fail(%t: tensor<4xf32>, %edge: tensor<2xf32>) -> tensor<6xf32> {
  %0 = tensor.pad %t low[2] high[0] {
  ^bb0(%i: index):
    %x = tensor.extract %edge[%i] : tensor<2xf32>
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<6xf32>
  return %0 : tensor<6xf32>
}
