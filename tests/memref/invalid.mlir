// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @missing_size() {
  // expected-error @+1 {{needs 1 size operand, one for each `?`}}
  %0 = memref.alloc() : memref<?x4xf32>
  return
}

// -----

func.func @odd_alignment() {
  // expected-error @+1 {{a power of two}}
  %0 = memref.alloca() {alignment = 24} : memref<4xf32>
  return
}

// -----

func.func @missing_index(%m: memref<4x4xf32>, %i: index) {
  // expected-error @+1 {{needs an index for each dimension of `memref<4x4xf32>`, but has 1}}
  %0 = memref.load %m[%i] : memref<4x4xf32>
  return
}

// -----

func.func @forgotten_layout(%m: memref<4x8xf32>) {
  // expected-error @+1 {{gives `memref<4xf32, strided<[1], offset: 18>>`}}
  %0 = memref.subview %m[2, 2] [1, 4] [1, 1] : memref<4x8xf32> to memref<4xf32>
  return
}

// -----

func.func @huge_stride(%m: memref<8xf32>) {
  // expected-error @+1 {{reaches position 18446744073709551614}}
  %0 = memref.subview %m[0] [3] [9223372036854775807] : memref<8xf32> to memref<3xf32>
  return
}

// -----

func.func @gaps(%m: memref<4x4xf32, strided<[8, 1]>>) {
  // expected-error @+1 {{not contiguous}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<4x4xf32, strided<[8, 1]>> into memref<16xf32>
  return
}

// -----

func.func @other_strides(%m: memref<4xf32>) {
  // expected-error @+1 {{to agree wherever both are known}}
  %0 = memref.cast %m : memref<4xf32> to memref<4xf32, strided<[2]>>
  return
}

// -----

func.func @wrong_kind(%m: memref<f32>, %x: f32) {
  // expected-error @+1 {{cannot apply `addi`, which takes integers}}
  %0 = memref.atomic_rmw addi %x, %m[] : (f32, memref<f32>) -> f32
  return
}

// -----

func.func @no_global() {
  // expected-error @+1 {{there is no such `memref.global`}}
  %0 = memref.get_global @table : memref<4xf32>
  return
}
