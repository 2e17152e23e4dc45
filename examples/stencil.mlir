// pipeline: affine-loop-tile{tile-size=5}
// view: iterations
// stage: 1

// Heat spreads from a hot edge: each cell becomes
// the mean of its four neighbours, in place.
//
// A cell needs the new values above it and to its
// left. No arrow leads back in either i or j, so
// all still point forwards after tiling.
!grid = memref<12x12xf32>

func.func private @sweep(%g: !grid) {
  %quarter = arith.constant 0.25 : f32
  affine.for %i = 1 to 11 {
    affine.for %j = 1 to 11 {
      %n = affine.load %g[%i - 1, %j] : !grid
      %s = affine.load %g[%i + 1, %j] : !grid
      %w = affine.load %g[%i, %j - 1] : !grid
      %e = affine.load %g[%i, %j + 1] : !grid
      %ns = arith.addf %n, %s : f32
      %we = arith.addf %w, %e : f32
      %sum = arith.addf %ns, %we : f32
      %mean = arith.mulf %sum, %quarter : f32
      affine.store %mean, %g[%i, %j] : !grid
    }
  }
  return
}

func.func @main() -> !grid {
  %cold = arith.constant 0.0 : f32
  %hot = arith.constant 100.0 : f32
  %g = memref.alloc() : !grid
  linalg.fill ins(%cold : f32) outs(%g : !grid)
  %edge = vector.broadcast %hot
      : f32 to vector<12xf32>
  affine.vector_store %edge, %g[0, 0]
      : !grid, vector<12xf32>
  affine.for %time = 0 to 40 {
    func.call @sweep(%g) : (!grid) -> ()
  }
  return %g : !grid
}
