// pipeline: expand-math
// view: diff
// stage: 1

// WebAssembly has no instruction for e to the x,
// so the compiler has to write one out. It splits
// off a power of two, which is only a matter of
// bits, and a polynomial does the rest.
func.func @exp(%x: f32) -> f32 {
  %y = math.exp %x : f32
  return %y : f32
}
