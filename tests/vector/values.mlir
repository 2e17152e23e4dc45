// RUN: terrace run %s --engine interp | FileCheck %s
// RUN: terrace run %s --engine interp --pipeline canonicalize | FileCheck %s
// RUN: terrace run %s --engine interp --pipeline 'lower-vector-mask,convert-vector-to-scf,lower-vector-multi-reduction' | FileCheck %s
// RUN: terrace run %s --engine interp --pipeline 'convert-vector-to-scf{full-unroll target-rank=0},canonicalize' | FileCheck %s
// RUN: terrace run %s --engine interp --pipeline 'lower-vector-multi-reduction{lowering-strategy=inner-reduction}' | FileCheck %s

// It skips a dimension and reverses the others, so the mask's dimensions are not in the vector's order.
#across = affine_map<(i, j, k) -> (k, i)>

func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %pad = arith.constant -1 : i32
  %mask = arith.constant dense<[[true, false, true], [true, true, true]]> : vector<2x3xi1>
  %all = arith.constant dense<[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]> : vector<2x2x2xi32>
  %m = memref.alloca() : memref<2x2x2xi32>
  vector.transfer_write %all, %m[%zero, %zero, %zero] : vector<2x2x2xi32>, memref<2x2x2xi32>

  // CHECK: ( ( 3, 7 ), ( -1, 8 ), ( -1, -1 ) )
  %read = vector.transfer_read %m[%zero, %one, %zero], %pad, %mask {permutation_map = #across} : memref<2x2x2xi32>, vector<3x2xi32>
  vector.print %read : vector<3x2xi32>

  // CHECK-NEXT: ( ( ( 3, 2 ), ( 3, 4 ) ), ( ( 7, 8 ), ( 7, 8 ) ) )
  vector.mask %mask {
    vector.transfer_write %read, %m[%zero, %zero, %zero] {permutation_map = #across} : vector<3x2xi32>, memref<2x2x2xi32>
  } : vector<2x3xi1>
  %after = vector.transfer_read %m[%zero, %zero, %zero], %pad : memref<2x2x2xi32>, vector<2x2x2xi32>
  vector.print %after : vector<2x2x2xi32>

  // CHECK-NEXT: ( 102, 114 )
  %rows = vector.transpose %read, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
  %acc = arith.constant dense<100> : vector<2xi32>
  %sums = vector.mask %mask { vector.multi_reduction <add>, %rows, %acc [1] : vector<2x3xi32> to vector<2xi32> } : vector<2x3xi1> -> vector<2xi32>
  vector.print %sums : vector<2xi32>
  return
}
