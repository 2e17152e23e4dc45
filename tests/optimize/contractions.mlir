// RUN: terrace opt %s --lower-affine --distribute-loops --tile-contractions --simplify | FileCheck %s
// RUN: terrace opt %s --lower-affine --distribute-loops --tile-contractions=target=native --simplify \
// RUN:   | FileCheck %s --check-prefix NATIVE

// The sum is carried in a value, and it may be regrouped.
// CHECK-LABEL: @product
// CHECK: memref.alloc() : memref<1x40x8xf32>
// CHECK: iter_args{{.*}} -> ({{(vector<4xf32>, ){11}vector<4xf32>}})
// NATIVE-LABEL: @product
// NATIVE: machine.product
func.func @product(%a: memref<48x40xf32>, %b: memref<40x32xf32>, %c: memref<48x32xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 48 {
    affine.for %j = 0 to 32 {
      %sum = affine.for %k = 0 to 40 iter_args(%s = %zero) -> f32 {
        %x = affine.load %a[%i, %k] : memref<48x40xf32>
        %y = affine.load %b[%k, %j] : memref<40x32xf32>
        %p = arith.mulf %x, %y fastmath<fast> : f32
        %next = arith.addf %s, %p fastmath<fast> : f32
        affine.yield %next : f32
      }
      affine.store %sum, %c[%i, %j] : memref<48x32xf32>
    }
  }
  return
}

// Any operation can be tiled, since each element takes its terms in order. The library would not keep that.
// CHECK-LABEL: @shortest_paths
// CHECK: arith.minimumf {{.*}} : vector<2xf64>
// NATIVE-LABEL: @shortest_paths
// NATIVE-NOT: machine.product
// NATIVE: arith.minimumf {{.*}} : vector<2xf64>
func.func @shortest_paths(%a: memref<48x48xf64>, %c: memref<48x48xf64>) {
  affine.for %k = 0 to 48 {
    affine.for %i = 0 to 48 {
      affine.for %j = 0 to 48 {
        %x = affine.load %a[%i, %k] : memref<48x48xf64>
        %y = affine.load %a[%k, %j] : memref<48x48xf64>
        %old = affine.load %c[%i, %j] : memref<48x48xf64>
        %via = arith.addf %x, %y : f64
        %new = arith.minimumf %old, %via : f64
        affine.store %new, %c[%i, %j] : memref<48x48xf64>
      }
    }
  }
  return
}

// In place, one step needs the one before.
// CHECK-LABEL: @in_place
// CHECK-NOT: vector
func.func @in_place(%a: memref<48x48xf64>) {
  affine.for %k = 0 to 48 {
    affine.for %i = 0 to 48 {
      affine.for %j = 0 to 48 {
        %x = affine.load %a[%i, %k] : memref<48x48xf64>
        %y = affine.load %a[%k, %j] : memref<48x48xf64>
        %old = affine.load %a[%i, %j] : memref<48x48xf64>
        %via = arith.addf %x, %y : f64
        %new = arith.minimumf %old, %via : f64
        affine.store %new, %a[%i, %j] : memref<48x48xf64>
      }
    }
  }
  return
}
