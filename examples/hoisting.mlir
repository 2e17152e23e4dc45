// pipeline: loop-invariant-code-motion, canonicalize
// view: diff
// stage: 1

// The area of a circle, as a sum of thin strips.
//
// The loop recomputes values that are the same in
// every iteration. The first pass moves those out,
// and leaves what depends on %i or %total.
func.func @area(%r: f64, %strips: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %quarter = scf.for %i = %c0 to %strips step %c1
      iter_args(%total = %zero) -> f64 {
    // The same every time.
    %n = arith.index_cast %strips : index to i32
    %count = arith.sitofp %n : i32 to f64
    %width = arith.divf %r, %count : f64
    %rr = arith.mulf %r, %r : f64

    // Different every time.
    %k = arith.index_cast %i : index to i32
    %position = arith.sitofp %k : i32 to f64
    %x = arith.mulf %position, %width : f64
    %xx = arith.mulf %x, %x : f64
    %yy = arith.subf %rr, %xx : f64
    %y = math.sqrt %yy : f64
    %strip = arith.mulf %y, %width : f64
    %next = arith.addf %total, %strip : f64
    scf.yield %next : f64
  }
  %four = arith.constant 4.0 : f64
  %whole = arith.mulf %quarter, %four : f64
  return %whole : f64
}

func.func @main() -> f64 {
  %r = arith.constant 1.0 : f64
  %n = arith.constant 10000 : index
  %pi = call @area(%r, %n) : (f64, index) -> f64
  return %pi : f64
}
