// RUN: terrace opt %s --inline | FileCheck %s
// RUN: terrace opt %s --inline="default-pipeline= inlining-threshold=0" | FileCheck %s --check-prefix NONE
// RUN: terrace opt %s --inline=default-pipeline= --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix WHERE
// RUN: terrace run %s --engine interp --pipeline inline --entry branching --arg -3 | FileCheck %s --check-prefix VALUE

// CHECK-NOT: @square
// NONE: call @square
func.func private @square(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32 loc("square":1:1)
  return %0 : i32
}

func.func private @fourth(%x: i32) -> i32 {
  %0 = call @square(%x) : (i32) -> i32 loc("fourth":2:2)
  %1 = call @square(%0) : (i32) -> i32
  return %1 : i32
}

// CHECK: func private @magnitude
func.func private @magnitude(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %is_negative = arith.cmpi slt, %x, %c0 : i32
  cf.cond_br %is_negative, ^negate, ^keep
^negate:
  %0 = arith.subi %c0, %x : i32
  return %0 : i32
^keep:
  return %x : i32
}

// CHECK-LABEL: @constant
// CHECK-NEXT: arith.constant 81
// WHERE-LABEL: @constant
// WHERE: arith.muli {{.*}} loc(callsite("square":1:1 at callsite("fourth":2:2 at "constant":3:3)))
func.func @constant() -> i32 {
  %c3 = arith.constant 3 : i32
  %0 = call @fourth(%c3) : (i32) -> i32 loc("constant":3:3)
  return %0 : i32
}

// Several blocks cannot go inside `scf.if`.
// CHECK-LABEL: @branching
// CHECK: cf.cond_br
// CHECK: scf.if
// CHECK-NEXT: call @magnitude
// VALUE: 6
func.func @branching(%x: i32) -> i32 {
  %0 = call @magnitude(%x) : (i32) -> i32
  %differs = arith.cmpi ne, %0, %x : i32
  %1 = scf.if %differs -> i32 {
    %2 = func.call @magnitude(%x) : (i32) -> i32
    scf.yield %2 : i32
  } else {
    scf.yield %x : i32
  }
  %3 = arith.addi %0, %1 : i32
  return %3 : i32
}

// CHECK-LABEL: @forever
// CHECK-NEXT: call @forever
// CHECK-NEXT: call @constant() {no_inline}
// CHECK-NEXT: return
func.func @forever() {
  call @forever() : () -> ()
  call @constant() {no_inline} : () -> i32
  return
}

func.func private @put(%m: memref<8xf32>, %i: index, %x: f32) {
  affine.store %x, %m[symbol(%i)] : memref<8xf32>
  return
}

// A counter is no symbol.
// CHECK-LABEL: @symbols
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.store
// CHECK-NEXT: call @put
func.func @symbols(%m: memref<8xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to 8 {
    func.call @put(%m, %n, %x) : (memref<8xf32>, index, f32) -> ()
    func.call @put(%m, %i, %x) : (memref<8xf32>, index, f32) -> ()
  }
  return
}
