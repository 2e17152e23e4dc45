// RUN: terrace run %s --entry views | FileCheck %s --check-prefix VIEWS
// RUN: terrace run %s --entry table | FileCheck %s --check-prefix TABLE
// RUN: terrace run %s --entry column_major --arg '[[1, 2, 3], [4, 5, 6]]' | FileCheck %s --check-prefix LAYOUT
// RUN: terrace run %s --entry reuses_memory | FileCheck %s --check-prefix REUSE
// RUN: terrace run %s --entry narrow --arg '[true, false]' --arg '[-3, 100]' | FileCheck %s --check-prefix NARROW

memref.global "private" constant @numbers : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

// VIEWS: result_0: 2xi32 = [2, 5]
// VIEWS: result_1: 3x2xi32 =
// VIEWS-NEXT{LITERAL}: [[1, 4],
// VIEWS: result_2: 6xi32 = [1, 2, 3, 4, 5, 6]
func.func @views() -> (memref<2xi32, strided<[3], offset: 1>>, memref<3x2xi32, strided<[1, 3]>>, memref<6xi32>) {
  %m = memref.get_global @numbers : memref<2x3xi32>
  %column = memref.subview %m[0, 1] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 1>>
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x3xi32> into memref<6xi32>
  return %column, %turned, %flat : memref<2xi32, strided<[3], offset: 1>>, memref<3x2xi32, strided<[1, 3]>>, memref<6xi32>
}

// TABLE: ( ( 2, 3 ), ( 5, 6 ) )
// TABLE-NEXT: 16
func.func @table() {
  %m = memref.get_global @numbers : memref<2x3xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = vector.load %m[%c0, %c1] : memref<2x3xi32>, vector<2x2xi32>
  vector.print %v : vector<2x2xi32>
  %zero = arith.constant 0 : i32
  %sum = affine.parallel (%i, %j) = (0, 1) to (2, 3) reduce ("addi") -> i32 {
    %0 = affine.load %m[%i, %j] : memref<2x3xi32>
    affine.yield %0 : i32
  }
  vector.print %sum : i32
  return
}

// The host's arrays are row-major whatever the layout.
// LAYOUT: result_0: f64 = 2.0
// LAYOUT{LITERAL}: [[1.0, 2.0, 3.0],
// LAYOUT-NEXT{LITERAL}: [2.0, 5.0, 6.0]]
func.func @column_major(%m: memref<2x3xf64, strided<[1, 2]>>) -> f64 {
  %0 = affine.load %m[0, 1] : memref<2x3xf64, strided<[1, 2]>>
  affine.store %0, %m[1, 0] : memref<2x3xf64, strided<[1, 2]>>
  return %0 : f64
}

// Together these take more memory than there is.
// REUSE: result_0: i64 = 4950
func.func @reuses_memory() -> index {
  %c0 = arith.constant 0 : index
  %sum = affine.for %i = 0 to 100 iter_args(%partial = %c0) -> index {
    %heap = memref.alloc() : memref<8000000xindex>
    %stack = memref.alloca() : memref<1000000xindex>
    affine.store %i, %stack[%i] : memref<1000000xindex>
    %0 = affine.load %stack[%i] : memref<1000000xindex>
    affine.store %0, %heap[%i] : memref<8000000xindex>
    %1 = affine.load %heap[%i] : memref<8000000xindex>
    memref.dealloc %heap : memref<8000000xindex>
    %next = arith.addi %partial, %1 : index
    affine.yield %next : index
  }
  return %sum : index
}

// NARROW: arr_0: 2xbool = [true, true]
// NARROW: arr_1: 2xi8 = [-6, -56]
func.func @narrow(%flags: memref<2xi1>, %bytes: memref<2xi8>) {
  %c0 = arith.constant 0 : i8
  affine.for %i = 0 to 2 {
    %0 = affine.load %bytes[%i] : memref<2xi8>
    %1 = arith.addi %0, %0 : i8
    %is_negative = arith.cmpi slt, %1, %c0 : i8
    affine.store %1, %bytes[%i] : memref<2xi8>
    affine.store %is_negative, %flags[%i] : memref<2xi1>
  }
  return
}
