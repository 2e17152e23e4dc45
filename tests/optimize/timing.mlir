// RUN: terrace opt %s --cse --canonicalize --cse --mlir-timing -o /dev/null 2>&1 | FileCheck %s

// CHECK-DAG: {{[0-9.]+}} 2 cse
// CHECK-DAG: {{[0-9.]+}} 1 canonicalize
// CHECK: {{[0-9.]+}} 3 Total
func.func @main() {
  return
}
