// pipeline: lower-affine, canonicalize
// view: iterations
// stage: 0

// Two loops that look alike. Only one of them can
// be vectorised without changing its result.
!row = memref<9xf32>

func.func @main(%ahead: !row, %behind: !row) {
  // Each iteration reads an element that a later
  // one overwrites. Loading four before storing
  // four keeps that order, so this is safe.
  affine.for %i = 0 to 8 {
    %here = affine.load %ahead[%i] : !row
    %next = affine.load %ahead[%i + 1] : !row
    %sum = arith.addf %here, %next : f32
    affine.store %sum, %ahead[%i] : !row
  }

  // Each iteration reads what the one before it
  // wrote. This running sum has to stay scalar.
  affine.for %i = 1 to 9 {
    %here = affine.load %behind[%i] : !row
    %last = affine.load %behind[%i - 1] : !row
    %sum = arith.addf %here, %last : f32
    affine.store %sum, %behind[%i] : !row
  }
  return
}
