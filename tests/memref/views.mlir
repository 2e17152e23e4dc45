// RUN: terrace opt %s --expand-strided-metadata | FileCheck %s --check-prefix METADATA
// RUN: terrace opt %s --fold-memref-alias-ops | FileCheck %s --check-prefix ALIAS
// RUN: terrace run %s --engine interp --entry element --arg 1 | FileCheck %s --check-prefix ELEMENT
// RUN: terrace run %s --engine interp --entry element --arg 1 --pipeline expand-strided-metadata | FileCheck %s --check-prefix ELEMENT
// RUN: terrace run %s --engine interp --entry element --arg 1 --pipeline fold-memref-alias-ops | FileCheck %s --check-prefix ELEMENT
// RUN: terrace run %s --engine interp --entry column --arg 1 --pipeline expand-strided-metadata | FileCheck %s --check-prefix COLUMN

memref.global "private" constant @numbers : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>

// METADATA-LABEL: @element
// METADATA-NOT: memref.subview
// METADATA: memref.reinterpret_cast %{{.*}} to offset: [%{{.*}}], sizes: [2], strides: [2]
// ALIAS-LABEL: @element
// ALIAS: %[[GLOBAL:.*]] = memref.get_global
// ALIAS: affine.delinearize_index
// ALIAS: memref.load %[[GLOBAL]]
// ELEMENT: result_0: i32 = 9
func.func @element(%i: index) -> i32 {
  %m = memref.get_global @numbers : memref<3x4xi32>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<3x4xi32> into memref<12xi32>
  %wide = memref.expand_shape %flat [[0, 1]] output_shape [2, 6] : memref<12xi32> into memref<2x6xi32>
  %row = memref.subview %wide[%i, 1] [1, 2] [1, 2] : memref<2x6xi32> to memref<2xi32, strided<[2], offset: ?>>
  %x = memref.load %row[%i] : memref<2xi32, strided<[2], offset: ?>>
  return %x : i32
}

// With rows of one element, it is the distance between rows that counts.
// COLUMN: result_0: i32 = 4
func.func @column(%one: index) -> i32 {
  %m = memref.get_global @numbers : memref<3x4xi32>
  %left = memref.subview %m[0, 0] [3, %one] [1, 1] : memref<3x4xi32> to memref<3x?xi32, strided<[4, 1]>>
  %flat = memref.collapse_shape %left [[0, 1]] : memref<3x?xi32, strided<[4, 1]>> into memref<?xi32, strided<[?]>>
  %x = memref.load %flat[%one] : memref<?xi32, strided<[?]>>
  return %x : i32
}

// METADATA-LABEL: @two_unknowns
// METADATA: sizes: [%arg1, %arg2], strides: [%arg2, 1]
func.func @two_unknowns(%m: memref<?xi32>, %rows: index, %columns: index) -> memref<?x?xi32> {
  %grid = memref.expand_shape %m [[0, 1]] output_shape [%rows, %columns] : memref<?xi32> into memref<?x?xi32>
  return %grid : memref<?x?xi32>
}

// The rows of the vector are two apart in the source, and the second read is padded at the end of the view.
// ALIAS-LABEL: @vectors
// ALIAS: %[[EVEN:.*]] = memref.subview
// ALIAS: %[[START:.*]] = memref.expand_shape
// ALIAS: vector.load %[[EVEN]]
// ALIAS: vector.load %arg0
// ALIAS: vector.transfer_read %[[START]]
func.func @vectors(%m: memref<8x8xi32>, %i: index, %pad: i32) -> (vector<2x2xi32>, vector<2xi32>, vector<4xi32>) {
  %even = memref.subview %m[0, 0] [4, 8] [2, 1] : memref<8x8xi32> to memref<4x8xi32, strided<[16, 1]>>
  %halves = memref.expand_shape %m [[0], [1, 2]] output_shape [8, 2, 4] : memref<8x8xi32> into memref<8x2x4xi32>
  %square = vector.load %even[%i, %i] : memref<4x8xi32, strided<[16, 1]>>, vector<2x2xi32>
  %pair = vector.load %even[%i, %i] : memref<4x8xi32, strided<[16, 1]>>, vector<2xi32>
  %padded = vector.transfer_read %halves[%i, %i, %i], %pad : memref<8x2x4xi32>, vector<4xi32>
  return %square, %pair, %padded : vector<2x2xi32>, vector<2xi32>, vector<4xi32>
}

// ALIAS-LABEL: @masked
// ALIAS: affine.apply
// ALIAS-NEXT: vector.mask %arg2 { vector.transfer_read %arg0
func.func @masked(%m: memref<8xi32>, %i: index, %mask: vector<2xi1>, %pad: i32) -> vector<2xi32> {
  %tail = memref.subview %m[3] [5] [1] : memref<8xi32> to memref<5xi32, strided<[1], offset: 3>>
  %v = vector.mask %mask {
    vector.transfer_read %tail[%i], %pad {in_bounds = [true]} : memref<5xi32, strided<[1], offset: 3>>, vector<2xi32>
  } : vector<2xi1> -> vector<2xi32>
  return %v : vector<2xi32>
}
