// RUN: terrace opt %s --canonicalize=test-convergence | FileCheck %s
// RUN: terrace opt %s --canonicalize=region-simplify=aggressive | FileCheck %s --check-prefix MERGED
// RUN: terrace opt %s --canonicalize=disable-patterns=propagate_condition | FileCheck %s --check-prefix DISABLED
// RUN: not terrace opt %s --canonicalize=enable-patterns=propagate_cases 2>&1 | FileCheck %s --check-prefix UNKNOWN

// UNKNOWN: has no pattern `propagate_cases`

func.func private @use(i32)
func.func private @test(i1)

// CHECK-LABEL: @known_condition
// CHECK: @test(%true)
// CHECK: @test(%arg0)
// DISABLED-LABEL: @known_condition
// DISABLED-COUNT-2: @test(%arg0)
func.func @known_condition(%c: i1) {
  cf.cond_br %c, ^only, ^shared
^only:
  call @test(%c) : (i1) -> ()
  cf.br ^shared
^shared:
  call @test(%c) : (i1) -> ()
  return
}

// CHECK-LABEL: @switches
// CHECK: default: ^[[REST:.*]],
// CHECK-NEXT: 1: ^[[ONE:.*]]
// CHECK-NEXT: ]
// CHECK: ^[[ONE]]:
// CHECK-NEXT: call @use
// CHECK-NEXT: cf.br ^{{.*}}(%arg1 : i32)
// CHECK: ^[[REST]]:
// CHECK: default: ^{{.*}}(%arg0 : i32),
// CHECK-NEXT: 3: ^{{.*}}(%arg2 : i32)
// CHECK-NEXT: ]
func.func @switches(%n: i32, %x: i32, %y: i32) -> i32 {
  cf.switch %n : i32, [default: ^rest, 1: ^one, 2: ^rest]
^one:
  call @use(%n) : (i32) -> ()
  cf.switch %n : i32, [default: ^end(%y : i32), 1: ^end(%x : i32)]
^rest:
  call @use(%n) : (i32) -> ()
  cf.switch %n : i32, [default: ^end(%n : i32), 1: ^end(%x : i32), 3: ^passing(%y : i32)]
^passing(%z: i32):
  cf.br ^end(%z : i32)
^end(%result: i32):
  return %result : i32
}

// CHECK-LABEL: @ring
// CHECK: cf.cond_br
// CHECK: cf.br
func.func @ring(%c: i1) {
  cf.cond_br %c, ^first, ^second
^first:
  cf.br ^second
^second:
  cf.br ^first
}

// CHECK-LABEL: @dead_ends
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @dead_ends(%c: i1, %x: i32) {
  cf.cond_br %c, ^never, ^end
^never:
  ub.unreachable
^end:
  return
^island:
  %itself = arith.addi %itself, %x : i32
  cf.br ^island
}

// CHECK-LABEL: @alike
// CHECK-COUNT-2: call @use
// MERGED-LABEL: @alike
// MERGED-NEXT: %[[V:.*]] = arith.select %arg0, %arg1, %arg2
// MERGED-NEXT: %[[SQUARE:.*]] = arith.muli %[[V]], %[[V]]
// MERGED-NEXT: call @use(%[[SQUARE]])
// MERGED-NEXT: return
func.func @alike(%c: i1, %x: i32, %y: i32) {
  cf.cond_br %c, ^left, ^right
^left:
  %0 = arith.muli %x, %x : i32
  call @use(%0) : (i32) -> ()
  return
^right:
  %1 = arith.muli %y, %y : i32
  call @use(%1) : (i32) -> ()
  return
}
