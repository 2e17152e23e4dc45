// RUN: terrace opt %s --lower-affine --order-loops --loop-invariant-code-motion --cse --block-loops --split-loops \
// RUN:   --jam-loops --simplify | FileCheck %s

// The rows come outside, four at a time.
// CHECK-LABEL: @column_sums
// CHECK: scf.for %{{.*}} = %c0 to %c512 step %c4
// CHECK: scf.for %{{.*}} = %c0 to %c256 step %c1
// CHECK-COUNT-4: arith.addf
func.func @column_sums(%a: memref<512x256xf64>, %sums: memref<256xf64>) {
  affine.for %j = 0 to 256 {
    affine.for %i = 0 to 512 {
      %0 = affine.load %a[%i, %j] : memref<512x256xf64>
      %1 = affine.load %sums[%j] : memref<256xf64>
      %2 = arith.addf %1, %0 : f64
      affine.store %2, %sums[%j] : memref<256xf64>
    }
  }
  return
}

// An interchange would change the order of the sum.
// CHECK-LABEL: @total_by_columns
// CHECK: scf.for %{{.*}} = %c0 to %c256 step %c1
// CHECK-NEXT: scf.for %{{.*}} = %c0 to %c512 step %c1
func.func @total_by_columns(%a: memref<512x256xf64>, %sum: memref<f64>) {
  affine.for %j = 0 to 256 {
    affine.for %i = 0 to 512 {
      %0 = affine.load %a[%i, %j] : memref<512x256xf64>
      %1 = affine.load %sum[] : memref<f64>
      %2 = arith.addf %1, %0 : f64
      affine.store %2, %sum[] : memref<f64>
    }
  }
  return
}

// CHECK-LABEL: @transpose
// CHECK: step %c16
// CHECK-NEXT: step %c8
// CHECK-NEXT: to %c16
// CHECK: to %c8
func.func @transpose(%a: memref<256x256xf32>, %b: memref<256x256xf32>) {
  affine.for %i = 0 to 256 {
    affine.for %j = 0 to 256 {
      %0 = affine.load %a[%j, %i] : memref<256x256xf32>
      affine.store %0, %b[%i, %j] : memref<256x256xf32>
    }
  }
  return
}

// CHECK-LABEL: @pivot
// CHECK-COUNT-3: scf.for
func.func @pivot(%a: memref<256xf32>, %k: index) {
  affine.for %j = 0 to 256 {
    %0 = affine.load %a[%j] : memref<256xf32>
    %1 = affine.load %a[symbol(%k)] : memref<256xf32>
    %2 = arith.addf %0, %1 : f32
    affine.store %2, %a[%j] : memref<256xf32>
  }
  return
}

// Each row needs the next element of the row above, so it follows one step behind: 126 steps and three more.
// CHECK-LABEL: @sweep
// CHECK: step %c4
// CHECK: scf.for %{{.*}} = %c0 to %c129
// CHECK-COUNT-4: scf.if
func.func @sweep(%a: memref<129x128xf64>) {
  affine.for %i = 1 to 129 {
    affine.for %j = 1 to 127 {
      %0 = affine.load %a[%i, %j - 1] : memref<129x128xf64>
      %1 = affine.load %a[%i - 1, %j + 1] : memref<129x128xf64>
      %2 = arith.addf %0, %1 : f64
      affine.store %2, %a[%i, %j] : memref<129x128xf64>
    }
  }
  return
}
