// RUN: terrace opt %s --suggest-pipeline | FileCheck %s --check-prefix PIPELINE
// RUN: terrace opt %s --lower | terrace run - --engine wasm --arg '[1, 2, 3]' | FileCheck %s
// RUN: terrace opt %s --lower | not terrace run - --engine native 2>&1 | FileCheck %s --check-prefix NATIVE
// RUN: not terrace run %s --engine wasm --pipeline 'one-shot-bufferize{bufferize-function-boundaries}, convert-linalg-to-loops, lower-memrefs' 2>&1 \
// RUN:   | FileCheck %s --check-prefix ORDER
// RUN: terrace run %s --arg '[1, 2, 3]' --check-passes --pipeline linalg-generalize-named-ops 2>&1 | FileCheck %s --check-prefixes CHECK,NOTES

// PIPELINE: builtin.module({{.*}}one-shot-bufferize{{.*}},convert-linalg-to-loops,{{.*}},lower-memrefs{address-bits=32},{{.*}})
// PIPELINE-NOT: complex
// NATIVE: works on raw memory, so it only runs in the sandbox
// ORDER: `export-entries` must run before `lower-memrefs`
// CHECK: result_0: 3xi32 = [2, 4, 6]
// NOTES: note: `linalg-generalize-named-ops` keeps the answer
func.func @main(%x: tensor<3xi32>) -> tensor<3xi32> {
  %empty = tensor.empty() : tensor<3xi32>
  %0 = linalg.add ins(%x, %x : tensor<3xi32>, tensor<3xi32>) outs(%empty : tensor<3xi32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}
