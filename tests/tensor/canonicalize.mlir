// RUN: terrace opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: @casts
// CHECK-NEXT: %[[ROWS:.*]] = tensor.cast %arg0 : tensor<?x?xi8> to tensor<3x?xi8>
// CHECK-NEXT: %[[KEPT:.*]] = tensor.cast %[[ROWS]] : tensor<3x?xi8> to tensor<?x?xi8>
// CHECK-NEXT: %[[BOTH:.*]] = tensor.cast %arg0 : tensor<?x?xi8> to tensor<3x5xi8>
// CHECK-NEXT: return %[[KEPT]], %[[BOTH]]
func.func @casts(%t: tensor<?x?xi8>) -> (tensor<?x?xi8>, tensor<3x5xi8>) {
  %rows = tensor.cast %t : tensor<?x?xi8> to tensor<3x?xi8>
  %back = tensor.cast %rows : tensor<3x?xi8> to tensor<?x?xi8>
  %both = tensor.cast %rows : tensor<3x?xi8> to tensor<3x5xi8>
  return %back, %both : tensor<?x?xi8>, tensor<3x5xi8>
}

// CHECK-LABEL: @sizes
// CHECK-NEXT: %[[C3:.*]] = arith.constant 3
// CHECK-NEXT: return %[[C3]], %arg0
func.func @sizes(%n: index, %x: i8) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %empty = tensor.empty(%c3, %n) : tensor<?x?xi8>
  %updated = tensor.insert %x into %empty[%c0, %c0] : tensor<?x?xi8>
  %rows = tensor.dim %updated, %c0 : tensor<?x?xi8>
  %columns = tensor.dim %updated, %c1 : tensor<?x?xi8>
  return %rows, %columns : index, index
}

// CHECK-LABEL: @elements
// CHECK-DAG: %[[SIX:.*]] = arith.constant 6 : i8
// CHECK-DAG: %[[ZERO:.*]] = arith.constant 0 : i8
// CHECK: %[[OUTSIDE:.*]] = tensor.extract
// CHECK-NEXT: return %[[SIX]], %[[ZERO]], %[[OUTSIDE]]
func.func @elements() -> (i8, i8, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %dense = arith.constant dense<[[4, 5], [6, 7]]> : tensor<2x2xi8>
  %sparse = arith.constant sparse<[[0, 1]], [9]> : tensor<2x2xi8>
  %a = tensor.extract %dense[%c1, %c0] : tensor<2x2xi8>
  %b = tensor.extract %sparse[%c1, %c0] : tensor<2x2xi8>
  %outside = tensor.extract %dense[%c0, %c2] : tensor<2x2xi8>
  return %a, %b, %outside : i8, i8, i8
}

// The element was read before the store.
// CHECK-LABEL: @generated_from_memory
// CHECK: tensor.generate
// CHECK: memref.store
// CHECK-NEXT: tensor.extract
func.func @generated_from_memory(%m: memref<4xi8>, %i: index, %x: i8) -> i8 {
  %t = tensor.generate {
  ^bb0(%j: index):
    %element = memref.load %m[%j] : memref<4xi8>
    tensor.yield %element : i8
  } : tensor<4xi8>
  memref.store %x, %m[%i] : memref<4xi8>
  %old = tensor.extract %t[%i] : tensor<4xi8>
  return %old : i8
}

// The dimension that was left out is still the last, though the first is now 1 too.
// CHECK-LABEL: @constant_slice
// CHECK-NEXT: tensor.extract_slice %arg0[0, 0, 0] [1, %arg1, 1] [1, 1, 1] : tensor<4x4x4xi8> to tensor<1x?xi8>
func.func @constant_slice(%t: tensor<4x4x4xi8>, %n: index) -> tensor<?x?xi8> {
  %c1 = arith.constant 1 : index
  %part = tensor.extract_slice %t[0, 0, 0] [%c1, %n, 1] [1, 1, 1] : tensor<4x4x4xi8> to tensor<?x?xi8>
  return %part : tensor<?x?xi8>
}

// CHECK-LABEL: @slice_outside
// CHECK: tensor.extract_slice %arg0[2] [%c3] [1]
func.func @slice_outside(%t: tensor<4xi8>) -> tensor<?xi8> {
  %c3 = arith.constant 3 : index
  %part = tensor.extract_slice %t[2] [%c3] [1] : tensor<4xi8> to tensor<?xi8>
  return %part : tensor<?xi8>
}

// CHECK-LABEL: @overwritten
// CHECK-NEXT: %[[NEW:.*]] = tensor.insert_slice %arg2 into %arg0[%arg3] [2] [1] : tensor<2xi8> into tensor<8xi8>
// CHECK-NEXT: %[[CAST:.*]] = tensor.cast %[[NEW]]
// CHECK-NEXT: return %[[CAST]], %arg2
func.func @overwritten(%t: tensor<8xi8>, %a: tensor<2xi8>, %b: tensor<2xi8>, %i: index) -> (tensor<?xi8>, tensor<2xi8>) {
  %any = tensor.cast %t : tensor<8xi8> to tensor<?xi8>
  %first = tensor.insert_slice %a into %any[%i] [2] [1] : tensor<2xi8> into tensor<?xi8>
  %second = tensor.insert_slice %b into %first[%i] [2] [1] : tensor<2xi8> into tensor<?xi8>
  %again = tensor.extract_slice %second[%i] [2] [1] : tensor<?xi8> to tensor<2xi8>
  return %second, %again : tensor<?xi8>, tensor<2xi8>
}

// Two unknown sizes may be split in another way than they were merged.
// CHECK-LABEL: @regrouped
// CHECK-NEXT: tensor.collapse_shape %arg0 {{\[\[}}0, 1], [2]] : tensor<?x2x6xi8> into tensor<?x6xi8>
// CHECK-NEXT: tensor.collapse_shape %arg1
// CHECK-NEXT: tensor.expand_shape
func.func @regrouped(%t: tensor<?x2x6xi8>, %u: tensor<?x?xi8>, %n: index) -> (tensor<?x6xi8>, tensor<?x?xi8>) {
  %flat = tensor.collapse_shape %t [[0, 1, 2]] : tensor<?x2x6xi8> into tensor<?xi8>
  %rows = tensor.expand_shape %flat [[0, 1]] output_shape [%n, 6] : tensor<?xi8> into tensor<?x6xi8>
  %line = tensor.collapse_shape %u [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %square = tensor.expand_shape %line [[0, 1]] output_shape [%n, %n] : tensor<?xi8> into tensor<?x?xi8>
  return %rows, %square : tensor<?x6xi8>, tensor<?x?xi8>
}

// CHECK-LABEL: @padded_twice
// CHECK-NEXT: tensor.pad %arg0 low[3] high[1]
// CHECK: tensor<4xi8> to tensor<8xi8>
// CHECK-NEXT: tensor.cast
func.func @padded_twice(%t: tensor<4xi8>, %x: i8) -> tensor<?xi8> {
  %c2 = arith.constant 2 : index
  %once = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<4xi8> to tensor<6xi8>
  %twice = tensor.pad %once low[%c2] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<6xi8> to tensor<?xi8>
  return %twice : tensor<?xi8>
}

// The shape is the same, but the elements move.
// CHECK-LABEL: @shifted
// CHECK-NEXT: tensor.pad
func.func @shifted(%t: tensor<4xi8>, %x: i8) -> tensor<4xi8> {
  %shifted = tensor.pad %t low[1] high[-1] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<4xi8> to tensor<4xi8>
  return %shifted : tensor<4xi8>
}

// CHECK-LABEL: @joined
// CHECK-NEXT: tensor.cast %arg1 : tensor<2x?xi8> to tensor<2x5xi8>
// CHECK-NEXT: tensor.concat {{.*}} -> tensor<3x5xi8>
func.func @joined(%a: tensor<1x5xi8>, %b: tensor<2x?xi8>) -> tensor<?x?xi8> {
  %both = tensor.concat dim(0) %a, %b : (tensor<1x5xi8>, tensor<2x?xi8>) -> tensor<?x?xi8>
  return %both : tensor<?x?xi8>
}
