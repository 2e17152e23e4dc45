// RUN: terrace opt %s | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC

// CHECK-LABEL: func.func @fits
func.func @fits(%count: i32, %limit: index) -> i1 {
  // CHECK: %idx8 = index.constant 8
  %eight = index.constant 8
  // CHECK: %0 = index.castu %arg0 : i32 to index
  %bits = index.castu %count : i32 to index
  // CHECK: %1 = index.ceildivu %0, %idx8
  %bytes = index.ceildivu %bits, %eight
  // CHECK: %2 = index.cmp ule(%1, %arg1)
  // GENERIC: <{pred = #index<cmp_predicate ule>}>
  %fits = index.cmp ule(%bytes, %limit)
  return %fits : i1
}
