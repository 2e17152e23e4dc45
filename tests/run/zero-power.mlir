// RUN: not terrace run %s --arg 0 --arg -1 2>&1 | FileCheck %s

// CHECK: zero-power.mlir:5:8: error: integer division by zero
func.func @main(%base: i32, %exponent: i32) -> i32 {
  %0 = math.ipowi %base, %exponent : i32
  return %0 : i32
}
