// RUN: terrace opt %s --loop-invariant-code-motion --tighten-loops --simplify | FileCheck %s
// RUN: terrace run %s --entry window --arg 3 --arg 6 | FileCheck %s --check-prefix WINDOW
// RUN: terrace run %s --entry window --arg 6 --arg 3 | FileCheck %s --check-prefix EMPTY
// RUN: terrace run %s --entry wraps --arg 9223372036854775805 | FileCheck %s --check-prefix WRAPS

// CHECK-LABEL: @tile
// CHECK: %[[ROWS:.*]] = arith.minsi
// CHECK: scf.for {{.*}} to %[[ROWS]]
// CHECK-NOT: scf.if
// CHECK: return
func.func @tile(%m: memref<?x?xf32>, %count: i32, %first: i32, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %n = arith.index_cast %count : i32 to index
  %base = arith.index_cast %first : i32 to index
  scf.for %i = %c0 to %c16 step %c1 {
    scf.for %j = %c0 to %c16 step %c1 {
      %row = arith.addi %base, %i : index
      %column = arith.addi %base, %j : index
      %has_row = arith.cmpi slt, %row, %n : index
      %has_column = arith.cmpi sgt, %n, %column : index
      %has_both = arith.andi %has_row, %has_column : i1
      scf.if %has_both {
        memref.store %x, %m[%row, %column] : memref<?x?xf32>
      }
    }
  }
  return
}

// CHECK-LABEL: @window
// CHECK-DAG: arith.maxsi
// CHECK-DAG: arith.minsi
// CHECK-NOT: scf.if
// CHECK: return
// WINDOW: = 18
// EMPTY: = 0
func.func @window(%from: i32, %to: i32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %first = arith.index_cast %from : i32 to index
  %last = arith.index_cast %to : i32 to index
  %total = scf.for %i = %c0 to %c9 step %c1 iter_args(%sum = %c0) -> index {
    %has_begun = arith.cmpi sge, %i, %first : index
    %goes_on = arith.cmpi sle, %i, %last : index
    %is_inside = arith.andi %has_begun, %goes_on : i1
    %next = scf.if %is_inside -> index {
      %more = arith.addi %sum, %i : index
      scf.yield %more : index
    } else {
      scf.yield %sum : index
    }
    scf.yield %next : index
  }
  return %total : index
}

// The sum becomes negative from the fourth iteration on.
// CHECK-LABEL: @wraps
// CHECK-NOT: arith.minsi
// CHECK: return
// WRAPS: = 6
func.func @wraps(%base: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %total = scf.for %i = %c0 to %c9 step %c1 iter_args(%count = %c0) -> index {
    %at = arith.addi %base, %i : index
    %is_small = arith.cmpi slt, %at, %c9 : index
    %next = scf.if %is_small -> index {
      %more = arith.addi %count, %c1 : index
      scf.yield %more : index
    } else {
      scf.yield %count : index
    }
    scf.yield %next : index
  }
  return %total : index
}

// The store that starts each sum moves before its loops, through both of them.
// CHECK-LABEL: @first_iteration
// CHECK: memref.store
// CHECK: scf.for
// CHECK-NOT: scf.if
// CHECK: return
func.func @first_iteration(%a: memref<64xf32>, %sum: memref<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %c8 step %c1 {
    scf.for %j = %c0 to %c8 step %c1 {
      %base = arith.muli %i, %c8 : index
      %k = arith.addi %base, %j : index
      %starts = arith.cmpi eq, %k, %c0 : index
      scf.if %starts {
        memref.store %zero, %sum[] : memref<f32>
      }
      %0 = memref.load %a[%k] : memref<64xf32>
      %1 = memref.load %sum[] : memref<f32>
      %2 = arith.addf %1, %0 : f32
      memref.store %2, %sum[] : memref<f32>
    }
  }
  return
}
