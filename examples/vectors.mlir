// pipeline:
// view: wasm

// A dot product of eight numbers, with no loop.
//
// A vector in the IR may have any size, but one
// in WebAssembly has 128 bits. So split-vectors
// cuts these in half: look for two f32x4.mul.
!row = memref<8xf32>
!v = vector<8xf32>

func.func @dot(%x: !row, %y: !row) -> f32 {
  %c0 = arith.constant 0 : index
  %a = vector.load %x[%c0] : !row, !v
  %b = vector.load %y[%c0] : !row, !v
  %ab = arith.mulf %a, %b : !v
  %sum = vector.reduction <add>, %ab : !v into f32
  return %sum : f32
}
