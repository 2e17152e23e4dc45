// pipeline: lower-affine, tile-contractions, simplify
// stage: 2

// The plainest matrix product. The pass copies
// eight columns of %b side by side, and then keeps
// six rows of sums in twelve vector registers for
// the whole of %k. Each sum keeps its order.
!m = memref<48x48xf32>

func.func @main(%a: !m, %b: !m, %c: !m) {
  affine.for %i = 0 to 48 {
    affine.for %j = 0 to 48 {
      affine.for %k = 0 to 48 {
        %x = affine.load %a[%i, %k] : !m
        %y = affine.load %b[%k, %j] : !m
        %old = affine.load %c[%i, %j] : !m
        %p = arith.mulf %x, %y : f32
        %new = arith.addf %old, %p : f32
        affine.store %new, %c[%i, %j] : !m
      }
    }
  }
  return
}
