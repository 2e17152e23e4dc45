// RUN: terrace opt %s | FileCheck %s

// CHECK-LABEL: func.func @undefined
func.func @undefined() -> i32 {
  // CHECK-NEXT: ub.poison : vector<4xf32>
  %0 = ub.poison <#ub.poison> : vector<4xf32>
  // CHECK-NEXT: ub.unreachable
  ub.unreachable
}
