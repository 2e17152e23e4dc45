// RUN: not terrace run %s --arg 0 --arg 1 2>&1 | FileCheck %s --check-prefix NAMED
// RUN: not terrace run %s --arg 1 --arg 0 2>&1 | FileCheck %s --check-prefix PLACED

func.func @main(%a: i1, %b: i1) {
  // NAMED: nameless-location.mlir:6:3: error: first
  cf.assert %a, "first" loc(#name)
  // PLACED: model.py:70:1: error: second
  cf.assert %b, "second" loc("model.py":70:1)
  return
}
#name = loc("jit(f)/assert")
