// pipeline: convert-complex-to-standard
// view: diff
// stage: 1

// The Mandelbrot set. For each point c, count the
// rounds of z = z * z + c until z escapes. The
// result is best seen as a heat map.
//
// No machine has complex numbers: the pass writes
// them as arithmetic on their two parts.
!z = complex<f32>
!image = memref<61x78xi32>

func.func private @place(%i: index, %from: f32)
    -> f32 {
  %pixel = arith.constant 0.04 : f32
  %n = arith.index_cast %i : index to i32
  %f = arith.sitofp %n : i32 to f32
  %offset = arith.mulf %f, %pixel : f32
  %place = arith.addf %from, %offset : f32
  return %place : f32
}

func.func private @escape(%c: !z) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %most = arith.constant 24 : i32
  %two = arith.constant 2.0 : f32
  %end:2 = scf.while (%z = %c, %n = %c0)
      : (!z, i32) -> (!z, i32) {
    %size = complex.abs %z : !z
    %near = arith.cmpf olt, %size, %two : f32
    %early = arith.cmpi slt, %n, %most : i32
    %more = arith.andi %near, %early : i1
    scf.condition(%more) %z, %n : !z, i32
  } do {
  ^body(%z: !z, %n: i32):
    %zz = complex.mul %z, %z : !z
    %next = complex.add %zz, %c : !z
    %counted = arith.addi %n, %c1 : i32
    scf.yield %next, %counted : !z, i32
  }
  return %end#1 : i32
}

func.func @main() -> !image {
  %left = arith.constant -2.25 : f32
  %top = arith.constant -1.2 : f32
  %image = memref.alloc() : !image
  affine.for %i = 0 to 61 {
    affine.for %j = 0 to 78 {
      %x = func.call @place(%j, %left)
          : (index, f32) -> f32
      %y = func.call @place(%i, %top)
          : (index, f32) -> f32
      %c = complex.create %x, %y : !z
      %n = func.call @escape(%c) : (!z) -> i32
      affine.store %n, %image[%i, %j] : !image
    }
  }
  return %image : !image
}
