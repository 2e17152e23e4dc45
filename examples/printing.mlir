// pipeline:
// view: step
// stage: 0

// Prints the first ten Fibonacci numbers.
//
// No value ever changes. Each iteration gets a
// fresh %a and %b, which are what the one before
// it yielded. Step through, and watch them.
func.func @main() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c10 = arith.constant 10 : i32
  vector.print str "Fibonacci:\n"
  scf.for %i = %c0 to %c10 step %c1
      iter_args(%a = %c1, %b = %c1)
      -> (i32, i32) : i32 {
    vector.print %a : i32
    %next = arith.addi %a, %b : i32
    scf.yield %b, %next : i32, i32
  }
  return
}
