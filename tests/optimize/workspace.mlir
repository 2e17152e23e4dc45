// RUN: terrace opt %s --plan-buffers --simplify | FileCheck %s

// The third buffer takes the place of the first, and the loop allocates nothing.
// CHECK-LABEL: @lifetimes
// CHECK: %[[ALL:.*]] = memref.alloc() : memref<512xi8>
// CHECK-NEXT: memref.view %[[ALL]][%c0][] : memref<512xi8> to memref<64xf32>
// CHECK-NEXT: memref.view %[[ALL]][%c256][] : memref<512xi8> to memref<32xf64>
// CHECK-NEXT: memref.view %[[ALL]][%c0][] : memref<512xi8> to memref<16xf64>
// CHECK-NOT: alloc(
// CHECK: memref.dealloc %[[ALL]]
// CHECK-NEXT: return
func.func @lifetimes(%x: f32, %i: index, %out: memref<f64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : memref<64xf32>
  %b = memref.alloc() : memref<32xf64>
  memref.store %x, %a[%i] : memref<64xf32>
  %0 = memref.load %a[%c0] : memref<64xf32>
  %1 = arith.extf %0 : f32 to f64
  memref.store %1, %b[%i] : memref<32xf64>
  memref.dealloc %a : memref<64xf32>
  scf.for %j = %c0 to %i step %c1 {
    %c = memref.alloc() : memref<16xf64>
    %2 = memref.load %b[%j] : memref<32xf64>
    memref.store %2, %c[%i] : memref<16xf64>
    %3 = memref.load %c[%j] : memref<16xf64>
    memref.store %3, %out[] : memref<f64>
    memref.dealloc %c : memref<16xf64>
  }
  memref.dealloc %b : memref<32xf64>
  return
}

// CHECK-LABEL: @result
// CHECK-NEXT: memref.alloc() : memref<64xf32>
func.func @result() -> memref<64xf32> {
  %a = memref.alloc() : memref<64xf32>
  return %a : memref<64xf32>
}
