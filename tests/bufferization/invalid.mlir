// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @other_shape(%t: tensor<4xf32>) {
  // expected-error @+1 {{to have one shape}}
  %0 = bufferization.to_buffer %t : tensor<4xf32> to memref<?xf32>
  return
}

// -----

func.func @not_writable(%t: tensor<4xf32>, %m: memref<4xf32>) {
  // expected-error @+1 {{must be marked `writable`}}
  bufferization.materialize_in_destination %t in %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

func.func @extra_condition(%m: memref<4xf32>, %c: i1) {
  // expected-error @+1 {{needs 1 condition}}
  bufferization.dealloc (%m : memref<4xf32>) if (%c, %c)
  return
}

// -----

func.func @nothing_to_free() {
  // expected-error @+1 {{neither allocates nor frees}}
  %0 = arith.constant {bufferization.manual_deallocation} 0 : index
  return
}

// -----

// expected-error @+1 {{needs `bufferization.access` to be}}
func.func @unknown_access(%t: tensor<4xf32> {bufferization.access = "append"}) {
  return
}
