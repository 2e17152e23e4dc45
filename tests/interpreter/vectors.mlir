// RUN: terrace run %s --engine interp | FileCheck %s

memref.global "private" constant @table : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1 : i32
  %m = memref.get_global @table : memref<2x3xi32>

  // The mask has its dimensions in the order of the buffer's.
  // CHECK: ( ( 2, 5 ), ( 9, 9 ), ( 9, 9 ) )
  // CHECK-NEXT: ( ( 2, 5 ), ( 3, 6 ), ( -1, -1 ) )
  %nines = arith.constant dense<9> : vector<3x2xi32>
  %first = vector.create_mask %c2, %c1 : vector<2x3xi1>
  %masked = vector.mask %first, %nines {
    vector.transfer_read %m[%c0, %c1], %pad {permutation_map = affine_map<(d0, d1) -> (d1, d0)>} : memref<2x3xi32>, vector<3x2xi32>
  } : vector<2x3xi1> -> vector<3x2xi32>
  vector.print %masked : vector<3x2xi32>
  %v = vector.transfer_read %m[%c0, %c1], %pad {permutation_map = affine_map<(d0, d1) -> (d1, d0)>} : memref<2x3xi32>, vector<3x2xi32>
  vector.print %v : vector<3x2xi32>

  // CHECK-NEXT: ( 4, 10 )
  // CHECK-NEXT: ( ( -1, -1 ), ( 1, 4 ), ( 4, 10 ) )
  %start = arith.constant dense<-1> : vector<2xi32>
  %top = vector.constant_mask [2, 2] : vector<3x2xi1>
  %sums = vector.mask %top { vector.multi_reduction <add>, %v, %start [0] : vector<3x2xi32> to vector<2xi32> } : vector<3x2xi1> -> vector<2xi32>
  vector.print %sums : vector<2xi32>
  %scan, %last = vector.scan <add>, %v, %start {inclusive = false, reduction_dim = 0} : vector<3x2xi32>, vector<2xi32>
  vector.print %scan : vector<3x2xi32>

  // From the accumulator upwards, the 1 is lost before the large terms cancel.
  // CHECK-NEXT: 0
  %terms = arith.constant dense<[1.0e10, -1.0e10]> : vector<2xf32>
  %one = arith.constant 1.0 : f32
  %total = vector.reduction <add>, %terms, %one : vector<2xf32> into f32
  vector.print %total : f32

  // Factors are widened before they are multiplied.
  // CHECK-NEXT: 19999
  %bytes = arith.constant dense<[100, -100]> : vector<2xi8>
  %dot = vector.contract {
    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]
  } %bytes, %bytes, %pad : vector<2xi8>, vector<2xi8> into i32
  vector.print %dot : i32

  // CHECK-NEXT: ( 4, 6, -4, -7 )
  %nibbles = vector.bitcast %bytes : vector<2xi8> to vector<4xi4>
  vector.print %nibbles : vector<4xi4>

  // CHECK-NEXT: ( 0, 1, 2, 3 )
  // CHECK-NEXT: ( 2, 3 )
  %steps = vector.step : vector<[4]xindex>
  vector.print %steps : vector<[4]xindex>
  %half = vector.scalable.extract %steps[2] : vector<2xindex> from vector<[4]xindex>
  vector.print %half : vector<2xindex>

  // A lane that is off may point anywhere.
  // CHECK-NEXT: ( 6, -1 )
  %far = arith.constant dense<[5, 1000]> : vector<2xi32>
  %on = vector.constant_mask [1] : vector<2xi1>
  %gathered = vector.gather %m[%c0, %c0] [%far], %on, %start : memref<2x3xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  vector.print %gathered : vector<2xi32>

  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 4, 5, 6 ) )
  %whole = vector.type_cast %m : memref<2x3xi32> to memref<vector<2x3xi32>>
  %all = memref.load %whole[] : memref<vector<2x3xi32>>
  vector.print %all : vector<2x3xi32>
  return
}
