// RUN: terrace opt %s --sroa --mem2reg | FileCheck %s
// RUN: terrace run %s --engine interp --entry fibonacci --arg 10 --pipeline sroa,mem2reg | FileCheck %s --check-prefix VALUE

// CHECK-LABEL: @fibonacci
// CHECK-NOT: memref
// CHECK: ^bb1(%{{.*}}: i32, %[[A:.*]]: i32, %[[B:.*]]: i32):
// CHECK: %[[SUM:.*]] = arith.addi %[[A]], %[[B]]
// CHECK: cf.br ^bb1(%{{.*}}, %[[B]], %[[SUM]] : i32, i32, i32)
// CHECK: return %[[A]]
// VALUE: result_0: i32 = 55
func.func @fibonacci(%n: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %pair = memref.alloca() : memref<2xi32>
  memref.store %zero, %pair[%c0] : memref<2xi32>
  memref.store %one, %pair[%c1] : memref<2xi32>
  cf.br ^test(%n : i32)
^test(%left: i32):
  %done = arith.cmpi eq, %left, %zero : i32
  cf.cond_br %done, ^end, ^step
^step:
  %a = memref.load %pair[%c0] : memref<2xi32>
  %b = memref.load %pair[%c1] : memref<2xi32>
  %sum = arith.addi %a, %b : i32
  memref.store %b, %pair[%c0] : memref<2xi32>
  memref.store %sum, %pair[%c1] : memref<2xi32>
  %fewer = arith.subi %left, %one : i32
  cf.br ^test(%fewer : i32)
^end:
  %result = memref.load %pair[%c0] : memref<2xi32>
  return %result : i32
}

// CHECK-LABEL: @partly_set
// CHECK-NEXT: %[[UNSET:.*]] = ub.poison
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb3(%[[UNSET]] : i32)
// CHECK: cf.br ^bb3(%arg1 : i32)
// CHECK: cf.br ^bb3(%[[UNSET]] : i32)
func.func @partly_set(%c: i1, %x: i32) -> i32 {
  %v = memref.alloca() : memref<i32>
  cf.cond_br %c, ^set, ^join
^set:
  memref.store %x, %v[] : memref<i32>
  cf.br ^join
^unreached:
  memref.store %x, %v[] : memref<i32>
  cf.br ^join
^join:
  %y = memref.load %v[] : memref<i32>
  return %y : i32
}

// CHECK-LABEL: @pointer
// CHECK-NEXT: return %arg0
func.func @pointer(%x: i32) -> i32 {
  %v = memref.alloca() : memref<i32>
  %box = memref.alloca() : memref<memref<i32>>
  memref.store %v, %box[] : memref<memref<i32>>
  %same = memref.load %box[] : memref<memref<i32>>
  memref.store %x, %same[] : memref<i32>
  %y = memref.load %v[] : memref<i32>
  return %y : i32
}

// CHECK-LABEL: @declined
// CHECK: memref.alloca() : memref<i32>
// CHECK-NEXT: memref.alloca() : memref<2xi32>
// CHECK-NEXT: memref.alloca() : memref<2xi32, strided<[0]>>
func.func @declined(%c: i1, %i: index, %x: i32) {
  %c1 = arith.constant 1 : index
  %nested = memref.alloca() : memref<i32>
  %indexed = memref.alloca() : memref<2xi32>
  %overlapping = memref.alloca() : memref<2xi32, strided<[0]>>
  scf.if %c {
    memref.store %x, %nested[] : memref<i32>
  }
  memref.store %x, %indexed[%i] : memref<2xi32>
  memref.store %x, %overlapping[%c1] : memref<2xi32, strided<[0]>>
  return
}
