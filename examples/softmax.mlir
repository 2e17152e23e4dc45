// pipeline: decompose-linalg
// view: diff
// stage: 1

// Softmax turns each row of scores into shares
// that add up to 1.
//
// It takes four steps: find the row's maximum,
// take exp(x - maximum), sum, and divide. Without
// the maximum, exp(1000) would be infinite; with
// it, the last two rows come out alike.
!t = tensor<3x4xf32>

func.func @main() -> !t {
  %scores = arith.constant dense<[
      [5.0, 5.0, 5.0, 5.0],
      [0.0, 1.0, 2.0, 3.0],
      [1000.0, 1001.0, 1002.0, 1003.0]]> : !t
  %empty = tensor.empty() : !t
  %shares = linalg.softmax dimension(1)
      ins(%scores : !t) outs(%empty : !t) -> !t
  return %shares : !t
}
