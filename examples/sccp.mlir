// pipeline: canonicalize, sccp, canonicalize
// view: diff
// stage: 2

// %x starts as 1, and 2 - 1 is 1 again.
//
// Folding cannot see that, since %x is not known
// until the loop's body is. sccp guesses that %x
// stays 1, finds nothing to contradict it, and
// so proves it. The whole loop then goes.
func.func @main(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %last = scf.for %i = %c0 to %n step %c1
      iter_args(%x = %one) -> i32 {
    %next = arith.subi %two, %x : i32
    scf.yield %next : i32
  }
  return %last : i32
}
