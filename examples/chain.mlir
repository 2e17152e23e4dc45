// pipeline: lower-affine, tile-and-fuse
// stage: 2

// Each row is divided by its sum. As written, all
// of %a is read twice. In tiles, a few rows are
// read again while they are still in the cache,
// %sums shrinks, and threads can share the tiles.
!m = memref<512x256xf32>
!v = memref<512xf32>

func.func @main(%a: !m) {
  %zero = arith.constant 0.0 : f32
  %sums = memref.alloc() : !v
  affine.for %i = 0 to 512 {
    %sum = affine.for %j = 0 to 256
        iter_args(%s = %zero) -> f32 {
      %x = affine.load %a[%i, %j] : !m
      %next = arith.addf %s, %x
        fastmath<reassoc> : f32
      affine.yield %next : f32
    }
    affine.store %sum, %sums[%i] : !v
  }
  affine.for %i = 0 to 512 {
    affine.for %j = 0 to 256 {
      %x = affine.load %a[%i, %j] : !m
      %sum = affine.load %sums[%i] : !v
      %y = arith.divf %x, %sum : f32
      affine.store %y, %a[%i, %j] : !m
    }
  }
  memref.dealloc %sums : !v
  return
}
