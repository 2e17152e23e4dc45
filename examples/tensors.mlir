// pipeline: one-shot-bufferize{bufferize-function-boundaries}, convert-linalg-to-loops

// A tensor never changes, so each operation seems to make a new one. Bufferization finds out which
// may share a buffer. Here the first sum is read again at the end, so one copy is needed.
func.func @sums(%x: tensor<8xf32>, %y: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %once = linalg.add ins(%x, %y : tensor<8xf32>, tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %cleared = tensor.insert %zero into %once[%c0] : tensor<8xf32>
  return %once, %cleared : tensor<8xf32>, tensor<8xf32>
}
