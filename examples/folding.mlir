// pipeline: canonicalize, cse
// view: rewrites
// stage: 1

// Two passes that every compiler runs often.
// canonicalize does at compile time what it can,
// and cse computes each expression only once.
// Remove either from the pipeline to see which
// work is whose.
func.func @wasteful(%x: i32) -> i32 {
  // Both operands are constants: this folds to 42.
  %six = arith.constant 6 : i32
  %seven = arith.constant 7 : i32
  %answer = arith.muli %six, %seven : i32

  // x + 0 is x.
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32

  // Only after that fold are these two equal.
  %left = arith.muli %x, %answer : i32
  %right = arith.muli %same, %answer : i32

  // Nothing uses this, and it has no effect.
  %unused = arith.subi %left, %six : i32

  %sum = arith.addi %left, %right : i32
  return %sum : i32
}

func.func @main() -> i32 {
  %ten = arith.constant 10 : i32
  %result = call @wasteful(%ten) : (i32) -> i32
  return %result : i32
}
