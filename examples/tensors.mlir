// pipeline: one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}, convert-linalg-to-loops
// view: diff
// stage: 1

// A tensor never changes, so each operation seems
// to make a new one. Bufferization finds out
// which of them may share a buffer.
//
// The sum overwrites %x. But it is returned too,
// so clearing an element needs a copy. Return
// %cleared twice, and the copy goes.
!t = tensor<8xf32>

func.func @sums(%x: !t, %y: !t) -> (!t, !t) {
  %sum = linalg.add ins(%x, %y : !t, !t)
                    outs(%x : !t) -> !t
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %cleared = tensor.insert %zero into %sum[%c0] : !t
  return %sum, %cleared : !t, !t
}
