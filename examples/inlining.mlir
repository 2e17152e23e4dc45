// pipeline: inline{default-pipeline=}, canonicalize
// view: diff
// stage: 1

// Inlining copies a function into its callers.
//
// That saves a call, but the greater gain comes
// in the next stage: each copy has constants for
// arguments, and folds. x * 1 + 0 is just x.
func.func private @line(%x: i32, %m: i32,
                        %c: i32) -> i32 {
  %mx = arith.muli %x, %m : i32
  %y = arith.addi %mx, %c : i32
  return %y : i32
}

func.func @main(%x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c5 = arith.constant 5 : i32
  %same = call @line(%x, %c1, %c0)
      : (i32, i32, i32) -> i32
  %thirty = call @line(%c5, %c5, %c5)
      : (i32, i32, i32) -> i32
  return %same, %thirty : i32, i32
}
