// pipeline:
// view: step
// stage: 0

// n! = n * (n - 1)!
//
// Step through it: each call has an %n of its
// own, and no product is taken until the deepest
// call has returned. 21! no longer fits in an
// i64, and wraps round to a negative number.
func.func @factorial(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %more = arith.cmpi sgt, %n, %one : i64
  %result = scf.if %more -> i64 {
    %m = arith.subi %n, %one : i64
    %rest = func.call @factorial(%m) : (i64) -> i64
    %product = arith.muli %n, %rest : i64
    scf.yield %product : i64
  } else {
    scf.yield %one : i64
  }
  return %result : i64
}
