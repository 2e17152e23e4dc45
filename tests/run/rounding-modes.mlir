// RUN: terrace run %s --engine interp | FileCheck %s
// RUN: terrace run %s --engine wasm | FileCheck %s
// RUN: terrace run %s --engine native | FileCheck %s

// The ends of formats that have no infinity, or no -0. The numbers are in memory, so that nothing is folded.
memref.global "private" @numbers : memref<4xf32> = dense<[1000.0, -1000.0, -0.0009, -0.0001]>
memref.global "private" @ties : memref<4xf32> = dense<[464.0, -17.0, 1.9, 7.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %numbers = memref.get_global @numbers : memref<4xf32>
  %x = vector.load %numbers[%c0] : memref<4xf32>, vector<4xf32>
  %ties = memref.get_global @ties : memref<4xf32>
  %y = vector.load %ties[%c0] : memref<4xf32>, vector<4xf32>

  // CHECK: ( 240, -240, 0, 0 )
  %0 = arith.truncf %x toward_zero : vector<4xf32> to vector<4xf8E4M3FNUZ>
  %1 = arith.extf %0 : vector<4xf8E4M3FNUZ> to vector<4xf32>
  vector.print %1 : vector<4xf32>

  // CHECK-NEXT: ( 240, {{-?}}nan, -0.000976562, -0.000976562 )
  %2 = arith.truncf %x downward : vector<4xf32> to vector<4xf8E4M3FNUZ>
  %3 = arith.extf %2 : vector<4xf8E4M3FNUZ> to vector<4xf32>
  vector.print %3 : vector<4xf32>

  // CHECK-NEXT: ( 6, -6, -0, -0 )
  %4 = arith.truncf %x upward : vector<4xf32> to vector<4xf4E2M1FN>
  %5 = arith.extf %4 : vector<4xf4E2M1FN> to vector<4xf32>
  vector.print %5 : vector<4xf32>

  // CHECK-NEXT: ( nan, -18, 1.875, 7 )
  %6 = arith.truncf %y to_nearest_away : vector<4xf32> to vector<4xf8E4M3FN>
  %7 = arith.extf %6 : vector<4xf8E4M3FN> to vector<4xf32>
  vector.print %7 : vector<4xf32>

  // A scale is the exponent alone.
  // CHECK-NEXT: ( 256, {{.*}}, 1, 4 )
  %8 = arith.truncf %y : vector<4xf32> to vector<4xf8E8M0FNU>
  %9 = arith.extf %8 : vector<4xf8E8M0FNU> to vector<4xf32>
  vector.print %9 : vector<4xf32>
  return
}
