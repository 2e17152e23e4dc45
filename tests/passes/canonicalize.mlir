// RUN: terrace opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @offsets
// CHECK-NEXT: %[[THREE:.*]] = arith.constant 3
// CHECK-NEXT: arith.subi %[[THREE]], %arg0
func.func @offsets(%x: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %0 = arith.subi %x, %c1 : i32
  %1 = arith.subi %c2, %0 : i32
  return %1 : i32
}

// Adding +0 would change -0, and these divisions have no value.
// CHECK-LABEL: @left_alone
// CHECK: arith.addf
// CHECK-COUNT-2: arith.divsi
func.func @left_alone(%x: f32) -> (f32, i8, i8) {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : i8
  %least = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %0 = arith.addf %x, %zero : f32
  %1 = arith.divsi %least, %c0 : i8
  %2 = arith.divsi %least, %minus_one : i8
  return %0, %1, %2 : f32, i8, i8
}

// CHECK-LABEL: @structure
// CHECK-NEXT: %[[CHOICE:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: return %[[CHOICE]]
func.func @structure(%c: i1, %a: i32, %b: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %0 = scf.for %i = %c0 to %c1 step %c1 iter_args(%x = %a) -> i32 {
    %1 = scf.if %c -> i32 {
      scf.yield %x : i32
    } else {
      scf.yield %b : i32
    }
    scf.yield %1 : i32
  }
  cf.cond_br %true, ^end(%0 : i32), ^never
^never:
  cf.br ^end(%b : i32)
^end(%result: i32):
  return %result : i32
}
