// RUN: terrace opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: func.func @folds_only_what_32_bits_would_agree_with
// CHECK-DAG: index.constant 4294967302
// CHECK: index.divu
func.func @folds_only_what_32_bits_would_agree_with() -> (index, index) {
  %large = index.constant 0x100000000
  %six = index.constant 6
  %0 = index.add %large, %six
  %1 = index.divu %large, %six
  return %0, %1 : index, index
}

// CHECK-LABEL: func.func @bounds
// CHECK: %[[RAISED:.*]] = index.maxs %arg0, %idx9
// CHECK: return %[[RAISED]], %false
func.func @bounds(%x: index) -> (index, i1) {
  %four = index.constant 4
  %nine = index.constant 9
  %0 = index.maxs %nine, %x
  %1 = index.maxs %0, %four
  %2 = index.cmp sle(%1, %four)
  return %1, %2 : index, i1
}

// CHECK-LABEL: func.func @a_difference_may_wrap
// CHECK: %[[DIFFERENCE:.*]] = index.sub
// CHECK: index.cmp ne(%arg0, %arg1)
// CHECK: index.cmp slt(%[[DIFFERENCE]], %idx0)
func.func @a_difference_may_wrap(%x: index, %y: index) -> (i1, i1) {
  %zero = index.constant 0
  %0 = index.sub %x, %y
  %1 = index.cmp ne(%0, %zero)
  %2 = index.cmp slt(%0, %zero)
  return %1, %2 : i1, i1
}
