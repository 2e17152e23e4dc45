// pipeline: control-flow-sink, convert-scf-to-cf, canonicalize
// view: control-flow
// stage: 3

// The first pass moves the square root and the
// division into the one branch that needs each.
//
// The others turn the scf.if into a diamond of
// four blocks. Its result becomes an argument of
// the block where the two paths meet.
func.func @main(%x: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %root = math.sqrt %x : f64
  %inverse = arith.divf %one, %x : f64
  %large = arith.cmpf ogt, %x, %one : f64
  %y = scf.if %large -> f64 {
    scf.yield %root : f64
  } else {
    scf.yield %inverse : f64
  }
  return %y : f64
}
