// Tensors, structured operations and the boundary with buffers, run as they are.
// RUN: terrace run %s --engine interp --entry slices | FileCheck %s --check-prefix SLICES
// RUN: terrace run %s --engine interp --entry shapes --arg '[1, 2, 3, 4]' | FileCheck %s --check-prefix SHAPES
// RUN: terrace run %s --engine interp --entry indexed | FileCheck %s --check-prefix INDEXED
// RUN: terrace run %s --engine interp --entry structured --arg '[[1, 2], [3, 4]]' | FileCheck %s --check-prefix LINALG
// RUN: terrace run %s --engine interp --entry tiles | FileCheck %s --check-prefix TILES
// RUN: terrace run %s --engine interp --entry boundary | FileCheck %s --check-prefix BOUNDARY
// RUN: terrace run %s --engine interp --entry numbers --arg 1.5 --arg 1+2j | FileCheck %s --check-prefix NUMBERS

// An update leaves the old tensor as it was, even where a loop carries it.
// SLICES: result_0: 4xi32 = [1, 2, 3, 4]
// SLICES: result_1: 4xi32 = [9, 9, 9, 4]
// SLICES: result_2: 4xi32 = [4, 3, 2, 1]
func.func @slices() -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %nine = arith.constant 9 : i32
  %filled = affine.for %i = 0 to 3 iter_args(%old = %t) -> tensor<4xi32> {
    %new = tensor.insert %nine into %old[%i] : tensor<4xi32>
    affine.yield %new : tensor<4xi32>
  }
  %reversed = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xi32> {
    %mirror = affine.apply affine_map<(d0) -> (3 - d0)>(%i)
    %one = tensor.extract_slice %out[%mirror] [1] [1] : tensor<4xi32> to tensor<i32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i] [1] [1] : tensor<i32> into tensor<4xi32>
    }
  }
  return %t, %filled, %reversed : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}

// SHAPES{LITERAL}: [[0, 1, 2, 3, 4],
// SHAPES-NEXT{LITERAL}: [5, 1, 2, 3, 4]]
// SHAPES: result_1: i64 = 2
func.func @shapes(%t: tensor<?xindex>) -> (tensor<2x?xindex>, index) {
  %padded = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<?xindex> to tensor<?xindex>
  %joined = tensor.concat dim(0) %padded, %t : (tensor<?xindex>, tensor<?xindex>) -> tensor<?xindex>
  %c5 = arith.constant 5 : index
  %rows = tensor.expand_shape %joined [[0, 1]] output_shape [2, %c5] : tensor<?xindex> into tensor<2x?xindex>
  %unranked = tensor.cast %rows : tensor<2x?xindex> to tensor<*xindex>
  %rank = tensor.rank %unranked : tensor<*xindex>
  return %rows, %rank : tensor<2x?xindex>, index
}

// INDEXED{LITERAL}: [[3, 6],
// INDEXED-NEXT{LITERAL}: [1, 4]]
// INDEXED{LITERAL}: [[1, 0, 3],
// INDEXED-NEXT{LITERAL}: [4, 7, 6]]
func.func @indexed() -> (tensor<2x2xi8>, tensor<2x3xi8>) {
  %t = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %at = arith.constant dense<[[2], [0]]> : tensor<2x1xi32>
  %seven = arith.constant sparse<[[1, 1]], [7]> : tensor<2x3xi8>
  %columns = tensor.gather %t[%at] gather_dims([1]) : (tensor<2x3xi8>, tensor<2x1xi32>) -> tensor<2x2xi8>
  %back = tensor.scatter %columns into %seven[%at] scatter_dims([1]) unique
    : (tensor<2x2xi8>, tensor<2x3xi8>, tensor<2x1xi32>) -> tensor<2x3xi8>
  return %columns, %back : tensor<2x2xi8>, tensor<2x3xi8>
}

// LINALG{LITERAL}: [[7.0, 10.0],
// LINALG-NEXT{LITERAL}: [15.0, 22.0]]
// LINALG{LITERAL}: [[0.5, 0.5],
// LINALG: result_2: 3xi64 = [0, 1, 2]
func.func @structured(%a: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>, tensor<3xindex>) {
  %zero = arith.constant 0.0 : f32
  %zeros = linalg.fill ins(%zero : f32) outs(%a : tensor<?x?xf32>) -> tensor<?x?xf32>
  %square = linalg.matmul ins(%a, %a : tensor<?x?xf32>, tensor<?x?xf32>) outs(%zeros : tensor<?x?xf32>) -> tensor<?x?xf32>
  %weights = linalg.softmax dimension(1) ins(%zeros : tensor<?x?xf32>) outs(%a : tensor<?x?xf32>) -> tensor<?x?xf32>
  %empty = tensor.empty() : tensor<3xindex>
  %iota = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%empty : tensor<3xindex>) {
  ^bb0(%unset: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  } -> tensor<3xindex>
  return %square, %weights, %iota : tensor<?x?xf32>, tensor<?x?xf32>, tensor<3xindex>
}

// TILES: result_0: 8xi8 = [1, 2, 4, 5, 3, -1, 6, -1]
// TILES{LITERAL}: [[1, 2, 3],
// TILES-NEXT{LITERAL}: [4, 5, 6]]
func.func @tiles() -> (tensor<8xi8>, tensor<2x3xi8>) {
  %t = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %pad = arith.constant -1 : i8
  %tiles = tensor.empty() : tensor<2x2x2xi8>
  %plain = tensor.empty() : tensor<2x3xi8>
  %packed = linalg.pack %t padding_value(%pad : i8) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
    into %tiles : tensor<2x3xi8> -> tensor<2x2x2xi8>
  %back = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
    into %plain : tensor<2x2x2xi8> -> tensor<2x3xi8>
  %flat = tensor.collapse_shape %packed [[0, 1, 2]] : tensor<2x2x2xi8> into tensor<8xi8>
  return %flat, %back : tensor<8xi8>, tensor<2x3xi8>
}

// A buffer that is listed twice is freed once, and one that is retained is not freed.
// BOUNDARY: result_0: 2xi32 = [1, 2]
// BOUNDARY: result_1: 2xi32 = [1, 2]
// BOUNDARY: result_2: bool = true
func.func @boundary() -> (tensor<2xi32>, memref<2xi32>, i1) {
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %true = arith.constant true
  %m = memref.alloc() : memref<2xi32>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi32>, memref<2xi32>) -> ()
  %copy = bufferization.clone %m : memref<2xi32> to memref<2xi32>
  %snapshot = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  %owned = bufferization.dealloc (%m, %m, %copy : memref<2xi32>, memref<2xi32>, memref<2xi32>) if (%true, %true, %true)
    retain (%copy : memref<2xi32>)
  return %snapshot, %copy, %owned : tensor<2xi32>, memref<2xi32>, i1
}

!per_axis = !quant.uniform<i8:f32:0, {0.5:1, 2.0}>

// NUMBERS: result_0: f16 = 2.25
// NUMBERS: result_1: complex64 = -3.0+4.0j
// NUMBERS: result_2: 2xi8 = [9, 2]
func.func @numbers(%x: f16, %z: complex<f32>) -> (f16, complex<f32>, tensor<2xi8>) {
  %square = arith.mulf %x, %x : f16
  %turned = complex.mul %z, %z : complex<f32>
  %fours = arith.constant dense<4.0> : tensor<2xf32>
  %quantized = quant.qcast %fours : tensor<2xf32> to tensor<2x!per_axis>
  %stored = quant.scast %quantized : tensor<2x!per_axis> to tensor<2xi8>
  return %square, %turned, %stored : f16, complex<f32>, tensor<2xi8>
}
