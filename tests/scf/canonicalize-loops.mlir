// RUN: terrace opt %s --canonicalize=test-convergence | FileCheck %s

func.func private @next(i32) -> i32
func.func private @test(i1)
func.func private @more() -> i1
func.func private @resize(tensor<?xf32>) -> tensor<?xf32>

// Two values that swap places differ, although each is only ever one of the same two.
// CHECK-LABEL: @carried
// CHECK: %[[R:.*]]:3 = scf.for {{.*}} iter_args(%[[A:.*]] = %arg1, %[[B:.*]] = %arg2, %{{.*}} = %arg1)
// CHECK:   scf.yield %[[B]], %[[A]], %
// CHECK: return %[[R]]#0, %[[R]]#1, %[[R]]#2, %[[R]]#2, %arg2
func.func @carried(%n: index, %x: i32, %y: i32) -> (i32, i32, i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0:5 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %y, %c = %x, %d = %x, %e = %y) -> (i32, i32, i32, i32, i32) {
    %1 = func.call @next(%d) : (i32) -> i32
    scf.yield %b, %a, %1, %1, %e : i32, i32, i32, i32, i32
  }
  return %0#0, %0#1, %0#2, %0#3, %0#4 : i32, i32, i32, i32, i32
}

// CHECK-LABEL: @may_not_run
// CHECK: scf.for
func.func @may_not_run(%n: index, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> i32 {
    scf.yield %y : i32
  }
  return %0 : i32
}

// Without `nsw`, the upper bound may wrap around.
// CHECK-LABEL: @one_more
// CHECK: call @next(%arg0)
// CHECK: scf.for
func.func @one_more(%x: i32) {
  %c1 = arith.constant 1 : i32
  %exact = arith.addi %x, %c1 overflow<nsw> : i32
  scf.for %i = %x to %exact step %c1 : i32 {
    func.call @next(%i) : (i32) -> i32
  }
  %wrapping = arith.addi %x, %c1 : i32
  scf.for %i = %x to %wrapping step %c1 : i32 {
    func.call @next(%i) : (i32) -> i32
  }
  return
}

// CHECK-LABEL: @casts
// CHECK: scf.for {{.*}} -> (tensor<4xf32>, tensor<?xf32>)
func.func @casts(%n: index, %t: tensor<4xf32>, %x: f32) -> (tensor<?xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cast = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %0:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %cast, %b = %cast) -> (tensor<?xf32>, tensor<?xf32>) {
    %same = tensor.insert %x into %a[%i] : tensor<?xf32>
    %other = func.call @resize(%b) : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %same, %other : tensor<?xf32>, tensor<?xf32>
  }
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @known_in_body
// CHECK: } do {
// CHECK: @test(%true)
// CHECK-NEXT: @test(%false)
func.func @known_in_body(%x: i32, %limit: i32) {
  scf.while (%a = %x) : (i32) -> (i32, i1) {
    %below = arith.cmpi slt, %a, %limit : i32
    scf.condition(%below) %a, %below : i32, i1
  } do {
  ^body(%b: i32, %held: i1):
    %above = arith.cmpi sge, %b, %limit : i32
    func.call @test(%held) : (i1) -> ()
    func.call @test(%above) : (i1) -> ()
    %c = func.call @next(%b) : (i32) -> i32
    scf.yield %c : i32
  }
  return
}

// CHECK-LABEL: @aligned
// CHECK: %[[R:.*]]:2 = scf.while (%[[A:.*]] = %arg0, %[[B:.*]] = %arg1)
// CHECK:   scf.condition(%{{.*}}) %[[A]], %[[B]]
// CHECK: return %[[R]]#1, %[[R]]#0
func.func @aligned(%x: i32, %y: i32) -> (i32, i32) {
  %0:2 = scf.while (%a = %x, %b = %y) : (i32, i32) -> (i32, i32) {
    %more = func.call @more() : () -> i1
    scf.condition(%more) %b, %a : i32, i32
  } do {
  ^body(%c: i32, %d: i32):
    %e = func.call @next(%c) : (i32) -> i32
    scf.yield %e, %d : i32, i32
  }
  return %0#0, %0#1 : i32, i32
}

// Both copies of the branch's result get its value.
// CHECK-LABEL: @branch_into_body
// CHECK-NOT: scf.if
// CHECK: ^bb0(%[[A:.*]]: i32):
// CHECK-NEXT: %[[B:.*]] = func.call @next(%[[A]])
// CHECK-NEXT: arith.muli %[[B]], %[[B]]
func.func @branch_into_body(%x: i32) -> i32 {
  %0:2 = scf.while (%a = %x) : (i32) -> (i32, i32) {
    %more = func.call @more() : () -> i1
    %b = scf.if %more -> i32 {
      %next = func.call @next(%a) : (i32) -> i32
      scf.yield %next : i32
    } else {
      scf.yield %a : i32
    }
    scf.condition(%more) %b, %b : i32, i32
  } do {
  ^body(%c: i32, %d: i32):
    %e = arith.muli %c, %d : i32
    scf.yield %e : i32
  }
  return %0#1 : i32
}

// CHECK-LABEL: @forall
// CHECK: %[[R:.*]] = scf.forall (%[[I:.*]]) in (4) shared_outs(%[[S:.*]] = %arg0) -> (tensor<4x2xf32>)
// CHECK:   tensor.parallel_insert_slice %arg1 into %[[S]][%[[I]], 1]
// CHECK: %[[CAST:.*]] = tensor.cast %[[R]]
// CHECK: return %[[CAST]], %arg0, %c4
func.func @forall(%t: tensor<4x2xf32>, %x: tensor<1xf32>) -> (tensor<?x2xf32>, tensor<4x2xf32>, index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %cast = tensor.cast %t : tensor<4x2xf32> to tensor<?x2xf32>
  %0:2 = scf.forall (%i, %j) = (0, 1) to (%c4, 2) step (1, 1) shared_outs(%a = %cast, %b = %t) -> (tensor<?x2xf32>, tensor<4x2xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %a[%i, %j] [1, 1] [1, 1] : tensor<1xf32> into tensor<?x2xf32>
    }
  }
  %size = tensor.dim %0#0, %c0 : tensor<?x2xf32>
  return %0#0, %0#1, %size : tensor<?x2xf32>, tensor<4x2xf32>, index
}

// The results follow the outputs, whatever the order and the number of the insertions.
// CHECK-LABEL: @forall_once
// CHECK-NEXT: %[[B:.*]] = tensor.insert_slice %arg2 into %arg1[0]
// CHECK-NEXT: %[[A0:.*]] = tensor.insert_slice %arg2 into %arg0[1]
// CHECK-NEXT: %[[A1:.*]] = tensor.insert_slice %arg2 into %[[A0]][2]
// CHECK-NEXT: return %[[A1]], %[[B]]
func.func @forall_once(%s: tensor<4xf32>, %t: tensor<4xf32>, %x: tensor<1xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0:2 = scf.forall (%i) in (1) shared_outs(%a = %s, %b = %t) -> (tensor<4xf32>, tensor<4xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %b[0] [1] [1] : tensor<1xf32> into tensor<4xf32>
      tensor.parallel_insert_slice %x into %a[1] [1] [1] : tensor<1xf32> into tensor<4xf32>
      tensor.parallel_insert_slice %x into %a[2] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %0#0, %0#1 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @parallel
// CHECK: scf.parallel (%[[I:.*]], %[[K:.*]]) = (%c0, %c0) to (%arg0, %arg0)
// CHECK-NEXT: scf.parallel (%[[L:.*]]) = (%c0) to (%[[I]])
// CHECK-NEXT: memref.store %arg2, %arg1[%c0, %[[K]], %[[L]]]
func.func @parallel(%n: index, %m: memref<?x?x?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %c1) step (%c1, %c1) {
    scf.parallel (%k) = (%c0) to (%n) step (%c1) {
      %unused = arith.addi %k, %k : index
      scf.parallel (%l) = (%c0) to (%i) step (%c1) {
        memref.store %x, %m[%j, %k, %l] : memref<?x?x?xf32>
      }
    }
  }
  return
}
