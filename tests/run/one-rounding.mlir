// RUN: terrace run %s --arg 1.5 --arg 90 | FileCheck %s
// Each exact result is just beside a tie, on which it would land if it were first rounded to `f64`.

// CHECK: result_0: f32 = 193.0
// CHECK: result_1: {{.*}} = true
func.func @main(%x: bf16, %shift: i64) -> (f32, i1) {
  %factor = arith.constant 129.0 : bf16
  %tiny = arith.constant -1.0e-30 : bf16
  %fused = math.fma %x, %factor, %tiny : bf16
  %0 = arith.extf %fused : bf16 to f32

  %one = arith.constant 1 : i128
  %digits = arith.constant 257 : i128
  %by = arith.extui %shift : i64 to i128
  %tie = arith.shli %digits, %by : i128
  %unit = arith.shli %one, %by : i128
  %next = arith.addi %tie, %unit : i128
  %above = arith.addi %tie, %by : i128
  %rounded = arith.sitofp %above : i128 to bf16
  %expected = arith.sitofp %next : i128 to bf16
  %1 = arith.cmpf oeq, %rounded, %expected : bf16
  return %0, %1 : f32, i1
}
