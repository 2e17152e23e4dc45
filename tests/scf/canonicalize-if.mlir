// RUN: terrace opt %s --canonicalize=test-convergence | FileCheck %s

func.func private @make() -> i32
func.func private @use(i32)
func.func private @test(i1)

// CHECK-LABEL: @opposite
// CHECK-NEXT: %[[R:.*]] = scf.if %arg0 -> (i32)
// CHECK-NEXT:   %[[A:.*]] = func.call @make
// CHECK-NEXT:   scf.yield %[[A]]
// CHECK-NEXT: else
// CHECK-NEXT:   func.call @use(%arg1)
// CHECK-NEXT:   scf.yield %arg1
// CHECK-NEXT: }
// CHECK-NEXT: return %[[R]]
func.func @opposite(%c: i1, %x: i32) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %0 = scf.if %c -> i32 {
    %a = func.call @make() : () -> i32
    scf.yield %a : i32
  } else {
    scf.yield %x : i32
  }
  scf.if %not {
    func.call @use(%0) : (i32) -> ()
  }
  return %0 : i32
}

// CHECK-LABEL: @negated
// CHECK-NEXT: scf.if %arg0
// CHECK-NEXT:   @use(%arg2)
func.func @negated(%c: i1, %x: i32, %y: i32) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %not {
    func.call @use(%x) : (i32) -> ()
  } else {
    func.call @use(%y) : (i32) -> ()
  }
  return
}

// CHECK-LABEL: @nested
// CHECK-NEXT: %[[BOTH:.*]] = arith.andi %arg0, %arg1
// CHECK-NEXT: %[[S:.*]] = arith.select %arg0, %arg2, %arg3
// CHECK-NEXT: %[[R:.*]] = scf.if %[[BOTH]] -> (i32)
// CHECK-NOT: scf.if
// CHECK: return %[[R]], %[[S]]
func.func @nested(%c: i1, %d: i1, %x: i32, %y: i32) -> (i32, i32) {
  %0:2 = scf.if %c -> (i32, i32) {
    %1 = scf.if %d -> i32 {
      %a = func.call @make() : () -> i32
      scf.yield %a : i32
    } else {
      scf.yield %y : i32
    }
    scf.yield %1, %x : i32, i32
  } else {
    scf.yield %y, %y : i32, i32
  }
  return %0#0, %0#1 : i32, i32
}

// CHECK-LABEL: @nested_with_other_default
// CHECK-COUNT-2: scf.if
func.func @nested_with_other_default(%c: i1, %d: i1, %x: i32, %y: i32) -> i32 {
  %0 = scf.if %c -> i32 {
    %1 = scf.if %d -> i32 {
      %a = func.call @make() : () -> i32
      scf.yield %a : i32
    } else {
      scf.yield %x : i32
    }
    scf.yield %1 : i32
  } else {
    scf.yield %y : i32
  }
  return %0 : i32
}

// CHECK-LABEL: @known_inside
// CHECK: @test(%true)
// CHECK: @test(%false)
// CHECK: @test(%arg0)
func.func @known_inside(%c: i1) {
  scf.if %c {
    func.call @test(%c) : (i1) -> ()
  } else {
    func.call @test(%c) : (i1) -> ()
  }
  func.call @test(%c) : (i1) -> ()
  return
}

// CHECK-LABEL: @blocks
// CHECK-NOT: scf.execute_region
// CHECK: cf.cond_br
// CHECK: cf.cond_br
// CHECK-NOT: scf.execute_region
func.func @blocks(%c: i1, %d: i1, %x: i32) -> i32 {
  %0 = scf.execute_region -> i32 {
    cf.cond_br %c, ^made, ^given
  ^made:
    %a = func.call @make() : () -> i32
    scf.yield %a : i32
  ^given:
    scf.yield %x : i32
  }
  scf.execute_region {
    cf.cond_br %d, ^used, ^end
  ^used:
    func.call @use(%0) : (i32) -> ()
    scf.yield
  ^end:
    scf.yield
  }
  return %0 : i32
}
