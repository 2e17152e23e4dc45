// pipeline: int-range-optimizations, canonicalize
// view: diff
// stage: 1

// Nothing is known of %x, but its last four bits
// are between 0 and 15, and their square is at
// most 225. So the comparison is always true, and
// the next stage drops the other branch.
func.func @main(%x: i32) -> i32 {
  %c15 = arith.constant 15 : i32
  %c255 = arith.constant 255 : i32
  %low = arith.andi %x, %c15 : i32
  %square = arith.muli %low, %low : i32
  %fits = arith.cmpi sle, %square, %c255 : i32
  %byte = scf.if %fits -> i32 {
    scf.yield %square : i32
  } else {
    scf.yield %c255 : i32
  }
  return %byte : i32
}
