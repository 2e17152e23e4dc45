// pipeline: loop-invariant-code-motion

// y = 2a * x + y, one element at a time.
//
// Step through the stages: your pipeline lifts
// 2a out of the loop, then Terrace finds that no
// iteration depends on another, and handles four
// elements at once. Look for f32x4 in the
// WebAssembly at the end.
func.func @saxpy(%a: f32,
                 %x: memref<10xf32>,
                 %y: memref<10xf32>) {
  affine.for %i = 0 to 10 {
    %two = arith.constant 2.0 : f32
    %scale = arith.mulf %a, %two : f32
    %xi = affine.load %x[%i] : memref<10xf32>
    %yi = affine.load %y[%i] : memref<10xf32>
    %scaled = arith.mulf %scale, %xi : f32
    %sum = arith.addf %scaled, %yi : f32
    affine.store %sum, %y[%i] : memref<10xf32>
  }
  return
}
