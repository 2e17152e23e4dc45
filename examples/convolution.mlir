// pipeline: one-shot-bufferize, convert-linalg-to-affine-loops
// view: diff
// stage: 2

// Finds the edges of a square. The filter slides
// over the image, and gives 0 wherever it is flat.
//
// One operation becomes four loops: two for the
// place in the image, and two for the place in
// the filter. Their sums index the image.
!image = tensor<14x14xf32>
!filter = tensor<3x3xf32>
!edges = tensor<12x12xf32>

func.func @main() -> !edges {
  %dark = arith.constant dense<0.0> : !image
  %light = arith.constant dense<1.0>
      : tensor<6x6xf32>
  %image = tensor.insert_slice %light
      into %dark[4, 4] [6, 6] [1, 1]
      : tensor<6x6xf32> into !image
  %filter = arith.constant dense<[
      [ 0.0, -1.0,  0.0],
      [-1.0,  4.0, -1.0],
      [ 0.0, -1.0,  0.0]]> : !filter
  %zeros = arith.constant dense<0.0> : !edges
  %edges = linalg.conv_2d
      ins(%image, %filter : !image, !filter)
      outs(%zeros : !edges) -> !edges
  return %edges : !edges
}
