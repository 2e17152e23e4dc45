// pipeline: convert-elementwise-to-linalg, linalg-fuse-elementwise-ops
// view: diff
// stage: 2

// max(w * x + b, 0), on whole tensors.
//
// Each line becomes a linalg.generic: three trips
// through memory. Fusion joins them into one,
// whose body does all three steps to an element.
!t = tensor<4x6xf32>

func.func @layer(%w: !t, %x: !t) -> !t {
  %b = arith.constant dense<-1.0> : !t
  %zero = arith.constant dense<0.0> : !t
  %wx = arith.mulf %w, %x : !t
  %sum = arith.addf %wx, %b : !t
  %y = arith.maximumf %sum, %zero : !t
  return %y : !t
}
