// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @dropped_too_much(%t: tensor<4x8xf32>) {
  // expected-error @+1 {{only sizes of 1 may be left out}}
  %0 = tensor.extract_slice %t[0, 0] [2, 8] [1, 1] : tensor<4x8xf32> to tensor<8xf32>
  return
}

// -----

func.func @past_the_end(%part: tensor<4xf32>, %t: tensor<8xf32>) {
  // expected-error @+1 {{reaches position 8 in dimension 0}}
  %0 = tensor.insert_slice %part into %t[2] [4] [2] : tensor<4xf32> into tensor<8xf32>
  return
}

// -----

func.func @groups_out_of_order(%t: tensor<2x3x4xf32>) {
  // expected-error @+1 {{once each and in order}}
  %0 = tensor.collapse_shape %t [[0, 2], [1]] : tensor<2x3x4xf32> into tensor<8x3xf32>
  return
}

// -----

func.func @wrong_length(%t: tensor<3xf32>) {
  // expected-error @+1 {{gives `tensor<6xf32>`, not `tensor<5xf32>`}}
  %0 = tensor.concat dim(0) %t, %t : (tensor<3xf32>, tensor<3xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @too_few_elements(%x: i32) {
  // expected-error @+1 {{needs an operand for each element}}
  %0 = tensor.from_elements %x : tensor<4294967296x4294967296xi32>
  return
}

// -----

func.func @too_many_coordinates(%t: tensor<4x4xf32>, %at: tensor<3x2xindex>) {
  // expected-error @+1 {{indexes 1 dimension}}
  %0 = tensor.gather %t[%at] gather_dims([0]) : (tensor<4x4xf32>, tensor<3x2xindex>) -> tensor<3x4xf32>
  return
}
