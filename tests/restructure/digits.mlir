// RUN: terrace run %s --engine interp --arg -23 --arg 3 | FileCheck %s
// RUN: terrace run %s --engine interp --arg -23 --arg 3 --pipeline affine-expand-index-ops | FileCheck %s
// RUN: terrace run %s --engine interp --arg -23 --arg 3 --pipeline affine-expand-index-ops-as-affine | FileCheck %s
// RUN: terrace run %s --engine interp --arg -23 --arg 3 --pipeline canonicalize | FileCheck %s
// RUN: terrace run %s --arg -23 --arg 3 | FileCheck %s
// RUN: terrace opt %s --affine-expand-index-ops | FileCheck %s --check-prefix GONE

// GONE-NOT: linearize
// CHECK: result_0: i64 = -2
// CHECK: result_1: i64 = 1
// CHECK: result_2: i64 = 2
// CHECK: result_3: i64 = -23
func.func @main(%i: index, %n: index) -> (index, index, index, index) {
  %0:3 = affine.delinearize_index %i into (%n, 5) : index, index, index
  %1 = affine.linearize_index disjoint [%0#0, %0#1, %0#2] by (%n, 5) : index
  return %0#0, %0#1, %0#2, %1 : index, index, index, index
}
