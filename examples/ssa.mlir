// pipeline:
// view: dataflow
// stage: 0

// The length of the vector (x, y).
//
// Each name is given a value once, and keeps it.
// So a function is really a graph, with an arrow
// from each value to its uses. Neither square
// leads to the other, so either could come first.
func.func @length(%x: f64, %y: f64) -> f64 {
  %xx = arith.mulf %x, %x : f64
  %yy = arith.mulf %y, %y : f64
  %sum = arith.addf %xx, %yy : f64
  %length = math.sqrt %sum : f64
  return %length : f64
}
