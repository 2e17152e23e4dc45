// pipeline:
// view: native

// Keeps x between two limits.
//
// Each processor does it in its own way. x86-64
// and AArch64 need no branch: they compare, and
// then pick a register with cmov or csel.
func.func @clamp(%x: i32, %low: i32, %high: i32)
    -> i32 {
  %raised = arith.maxsi %x, %low : i32
  %clamped = arith.minsi %raised, %high : i32
  return %clamped : i32
}
