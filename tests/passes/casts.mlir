// RUN: terrace opt %s --reconcile-unrealized-casts | FileCheck %s
// RUN: terrace opt %s --strip-debuginfo --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix STRIPPED

// CHECK-LABEL: @chain
// CHECK-NEXT: %[[WIDE:.*]] = builtin.unrealized_conversion_cast %arg0 : index to i64
// CHECK-NEXT: return %arg0, %[[WIDE]]
// STRIPPED: @chain(%arg0: index loc(unknown))
// STRIPPED-NOT: loc("
func.func @chain(%x: index) -> (index, i64) {
  %0 = builtin.unrealized_conversion_cast %x : index to i64
  %1:2 = builtin.unrealized_conversion_cast %0 : i64 to i32, i32
  %2 = builtin.unrealized_conversion_cast %1#0, %1#1 : i32, i32 to index
  return %2, %0 : index, i64
}
